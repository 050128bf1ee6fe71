//! The core operations on pointers and memory.

use super::AllocationId;
use crate::ir::IntPredicate;

/// Sizes and lengths are unsigned, and of any width.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum MemoryOp {
    /// A pointer to the start of a global.
    Global(AllocationId),
    /// Takes a size. The bytes are undef.
    Allocate(Local),
    /// Each takes the result of an `Allocate`.
    StartLifetime,
    EndLifetime,
    Free,
    /// `getelementptr`. It takes a pointer, and then each index with its stride. `nsw` stands for `nusw`.
    Offset {
        is_in_bounds: bool,
    },
    /// A pointer's bits. `ptrtoint` exposes its provenance, and `ptrtoaddr` does not.
    Address {
        exposes: bool,
    },
    /// `inttoptr`, from an integer of the pointer's width.
    FromAddress,
    Compare(IntPredicate),
    /// The bytes from a pointer to the end of its allocation, or 0 if it is outside that.
    Remaining,
    /// Takes a pointer, and perhaps a condition without which it does nothing. Its type is a scalar or a vector.
    Load(Access),
    /// Takes a pointer and a value, and perhaps such a condition.
    Store(Access),
    /// Takes where to, a byte and a length.
    Fill(Access),
    /// Takes where to, where from and a length. Unless they may overlap, the two must be equal or apart.
    Copy {
        access: Access,
        may_overlap: bool,
    },
    /// Takes a pointer, what to hold its bytes against, and a limit. Gives the first index that stops it and the two
    /// bytes there, or else the limit and zeros.
    Scan(Scan, Access),
    /// UB unless so many bytes at a pointer could be accessed.
    Dereferenceable {
        is_writable: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Local {
    /// A local of the source that stands for one of the target has the same.
    pub id: AllocationId,
    pub alignment: u64,
    pub storage: Storage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Storage {
    Stack,
    /// On the stack, and dead until its lifetime starts.
    Scoped,
    /// The copy that the `byval` parameter at this position points to. The caller has filled it.
    Incoming(usize),
    /// The copy that a `byval` argument points to.
    Outgoing,
    /// The result is null if there is no room.
    Heap,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Access {
    /// How many low bits of the address must be zero.
    pub alignment_bits: u32,
    /// It is made by a `tail` call, which must leave the stack alone.
    pub is_tail: bool,
    pub metadata: Metadata,
}

/// What an access promises of other accesses, as `!tbaa` does. Each promise is a number, the same for both sides.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Metadata {
    pub stated: Vec<usize>,
    /// Those, and the weaker ones that follow from them.
    pub implied: Vec<usize>,
    /// Its `!tbaa` tag, then each weaker one, up to the root.
    pub type_tags: Vec<usize>,
    /// Some promise rules out accesses that have no metadata.
    pub binds_all_accesses: bool,
}

/// Against a byte it stops at an equal one. Against a second pointer it stops where the two differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scan {
    pub stops_at_nul: bool,
    /// It starts at the last byte before the limit, and counts from there.
    pub is_backward: bool,
}

impl Access {
    /// `alignment` is a power of two.
    pub fn aligned(alignment: u64) -> Access {
        Access { alignment_bits: alignment.ilog2(), ..Access::default() }
    }
}

impl Metadata {
    /// Whether `!tbaa` says that the two accesses do not alias.
    pub fn is_apart_from(&self, other: &Metadata) -> bool {
        let (own, other) = (&self.type_tags, &other.type_tags);
        !own.is_empty() && own.last() == other.last() && !own.contains(&other[0]) && !other.contains(&own[0])
    }
}

impl Storage {
    /// Whether it is gone before a `tail` call.
    pub fn is_in_frame(self) -> bool {
        matches!(self, Storage::Stack | Storage::Scoped | Storage::Incoming(_))
    }

    /// Whether it may die before the function returns, and leave its addresses to another.
    pub fn is_mortal(self) -> bool {
        matches!(self, Storage::Scoped | Storage::Heap)
    }
}

impl MemoryOp {
    /// Whether it must run where it is written, whatever becomes of its result.
    pub fn has_effect(&self) -> bool {
        !matches!(self, MemoryOp::Global(_) | MemoryOp::Offset { .. } | MemoryOp::Remaining)
    }

    pub fn access_mut(&mut self) -> Option<&mut Access> {
        match self {
            MemoryOp::Load(access) | MemoryOp::Store(access) | MemoryOp::Fill(access) => Some(access),
            MemoryOp::Copy { access, .. } | MemoryOp::Scan(_, access) => Some(access),
            _ => None,
        }
    }

    pub fn name(&self) -> &'static str {
        match self {
            MemoryOp::Global(_) => "global",
            MemoryOp::Allocate(Local { storage: Storage::Heap, .. }) => "malloc",
            MemoryOp::Allocate(_) => "alloca",
            MemoryOp::StartLifetime => "lifetime.start",
            MemoryOp::EndLifetime => "lifetime.end",
            MemoryOp::Free => "free",
            MemoryOp::Offset { .. } => "getelementptr",
            MemoryOp::Address { exposes: true } => "ptrtoint",
            MemoryOp::Address { exposes: false } => "ptrtoaddr",
            MemoryOp::FromAddress => "inttoptr",
            MemoryOp::Compare(_) => "icmp",
            MemoryOp::Remaining => "objectsize",
            MemoryOp::Load(_) => "load",
            MemoryOp::Store(_) => "store",
            MemoryOp::Fill(_) => "memset",
            MemoryOp::Copy { may_overlap: true, .. } => "memmove",
            MemoryOp::Copy { may_overlap: false, .. } => "memcpy",
            MemoryOp::Scan(..) => "scan",
            MemoryOp::Dereferenceable { .. } => "dereferenceable",
        }
    }
}
