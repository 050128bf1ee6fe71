//! The memory that a run is given, and what its callees do to it.

use std::collections::BTreeMap;

use super::pointer::Location;
use crate::eval::Datum;
use crate::ir::memory::AllocationId;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct World {
    /// Of a local, only the start is read, and of a global only that and a larger size. Either finds its own place if
    /// it is not here. A heap allocation that starts at 0 fails.
    pub allocations: BTreeMap<AllocationId, Allocation>,
    /// By the number of the call that writes them, from 1, or under 0 if they are there on entry.
    /// Any other is a global's initial byte, or 0.
    pub bytes: BTreeMap<(usize, Location), Byte>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Allocation {
    pub start: u64,
    pub size: u64,
    pub is_constant: bool,
    /// It may be passed to `free`.
    pub is_heap: bool,
    /// The first call with this number or a later one frees it, if it may. With 0 it is dead on entry.
    pub freed_by: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Byte {
    pub datum: Datum,
    /// That of a pointer which starts at this byte.
    pub provenance: AllocationId,
}

impl Allocation {
    pub fn end(&self) -> u128 {
        u128::from(self.start) + u128::from(self.size)
    }

    /// The end counts as inside.
    pub fn holds(&self, address: u64, length: u128) -> bool {
        address >= self.start && u128::from(address).saturating_add(length) <= self.end()
    }

    pub fn overlaps(&self, other: &Allocation) -> bool {
        u128::from(self.start.max(other.start)) < self.end().min(other.end())
    }
}

impl Byte {
    pub fn number(value: u8) -> Byte {
        Byte { datum: Datum::Bits(value.into()), provenance: AllocationId::NONE }
    }
}
