//! Memory as terms. It is a graph of writes, against which each read is resolved as far as the simplifier can.
//! Only true aliasing is left in the formula, as conditions on allocations and addresses.

mod access;
mod added_accesses;
mod address;
mod allocation;
mod chunk;
mod compare;
mod constants;
mod extent;
mod fetch;
mod history;
mod joins;
mod loops;
mod metadata;
mod operations;
mod outside;
mod packing;
mod pointers;
mod reach;
mod scan;
mod splice;
mod sweep;
mod table;
mod version;
mod world;

pub(super) use address::Pointer;
pub(super) use compare::{TAIL_CALL, memory_differs};
pub(super) use history::{History, View};
pub use world::GivenWorld;
pub(super) use world::Outside;

/// The memories for which a formula speaks. The first two hold every real one, so that no model is a proof.
/// The others hold only some, which the interpreter can replay.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Worlds {
    /// What is read at places that are written differently is mostly unrelated.
    Loose,
    All,
    /// Each pointer from outside is null, or near the start of a small allocation of its own.
    Apart,
    /// As those, in any of the small allocations.
    Near,
    /// Allocations have any size and any address.
    Anywhere,
}

impl Worlds {
    pub fn are_replayable(self) -> bool {
        !matches!(self, Worlds::Loose | Worlds::All)
    }

    fn are_small(self) -> bool {
        matches!(self, Worlds::Apart | Worlds::Near)
    }
}
