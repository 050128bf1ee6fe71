//! The parts of a pointer's lane.

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use crate::ir::Space;
use crate::ir::memory::{ALLOCATION_BITS, AllocationId};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Location {
    pub allocation: AllocationId,
    pub address: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pointer {
    pub at: Location,
    pub tag: u8,
}

impl Location {
    pub fn plus(self, offset: u64) -> Location {
        Location { address: self.address.wrapping_add(offset), ..self }
    }
}

impl Pointer {
    pub fn to(allocation: AllocationId, address: u64) -> Pointer {
        Pointer { at: Location { allocation, address }, tag: 0 }
    }

    pub fn of(bits: &BigUint, space: Space) -> Pointer {
        let bits = bits.to_u128().expect("a pointer with provenance is narrow");
        let provenance = bits >> space.width;
        let address = (bits - (provenance << space.width)) as u64;
        Pointer { tag: (provenance >> ALLOCATION_BITS) as u8, ..Pointer::to(AllocationId(provenance as u16), address) }
    }

    pub fn bits(self, space: Space) -> BigUint {
        let provenance = u128::from(self.tag) << ALLOCATION_BITS | u128::from(self.at.allocation.0);
        (provenance << space.width | u128::from(self.at.address) & ((1 << space.width) - 1)).into()
    }

    /// Whether `target` may stand for it. Tags belong to one side, and null has no provenance to lose.
    pub fn allows(self, target: Pointer) -> bool {
        let has_none = self.at.allocation == AllocationId::NONE || self.at.address == 0;
        self.at.address == target.at.address && (has_none || self.at.allocation == target.at.allocation)
    }
}
