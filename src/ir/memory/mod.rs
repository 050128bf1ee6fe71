//! Pointers and memory: the operations, and what a rewrite knows of globals and promises of its pointers.
//!
//! A pointer's lane is its address under its provenance. That is the allocation which it may access, under a tag
//! that names the parameter on which it is based.

mod effects;
mod operations;
mod setting;

pub use effects::{ArgumentEffects, Effects, Permit, Root};
pub use operations::{Access, Local, MemoryOp, Metadata, Scan, Storage};
pub use setting::{Contract, Global, InitialByte, Memory, ParameterContract};

pub const ALLOCATION_BITS: u32 = 16;
pub const TAG_BITS: u32 = 8;
pub const PROVENANCE_BITS: u32 = ALLOCATION_BITS + TAG_BITS;
/// How many locals may be made in loops, and how many times. Together they fill what the two sides' own leave.
const COPIED_LOCALS: u16 = 64;
const COPIES: u16 = ((1 << (ALLOCATION_BITS - 1)) - 2 * super::limits::ALLOCATIONS as u16) / COPIED_LOCALS;

/// The globals come first, then what else the caller and the callees provide. The upper half is the function's own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct AllocationId(pub u16);

impl AllocationId {
    /// That of null and of undef. It has no bytes.
    pub const NONE: AllocationId = AllocationId(0);
    pub const FIRST_LOCAL: AllocationId = AllocationId(1 << (ALLOCATION_BITS - 1));

    pub fn is_local(self) -> bool {
        self >= AllocationId::FIRST_LOCAL
    }

    /// That of a local which a loop makes again. The copies count down from the top, apart from all that are written.
    pub fn copy(self, number: u16) -> Option<AllocationId> {
        let own = self.0 - AllocationId::FIRST_LOCAL.0;
        match number {
            0 => Some(self),
            _ if own >= COPIED_LOCALS || number > COPIES => None,
            _ => Some(AllocationId(u16::MAX - (number - 1) * COPIED_LOCALS - own)),
        }
    }
}

/// An address space, as the data layout has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Space {
    pub number: u32,
    pub width: u32,
    /// The low bits, in which offsets are added and addresses compared.
    pub index_width: u32,
    pub has_provenance: bool,
}

impl Space {
    /// For pointers that are only passed on.
    pub const OPAQUE: Space = Space { number: 0, width: 64, index_width: 64, has_provenance: false };

    /// That of a rule's pointers.
    pub const OF_RULES: Space = Space { has_provenance: true, ..Space::OPAQUE };

    pub fn lane_width(self) -> u32 {
        self.width + if self.has_provenance { PROVENANCE_BITS } else { 0 }
    }

    /// The size of the largest allocation.
    pub fn largest_size(self) -> u64 {
        (1 << (self.index_width - 1)) - 1
    }
}
