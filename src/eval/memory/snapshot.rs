//! Memory as a callee or the caller sees it, and whether the target's refines the source's.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::pointer::Location;
use crate::ir::memory::AllocationId;

/// A byte as one read sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seen {
    /// `None` is poison.
    pub bits: Option<u8>,
    pub varies: bool,
    /// It is wholly undef.
    pub is_blank: bool,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Number,
    /// Part of a value of so many bits, which are no whole number of bytes.
    OddSized(u32),
    /// The first byte of a pointer that the function has stored, with its tag.
    Pointer(AllocationId, u8),
    /// The caller or a callee has written it, as a number or as the first byte of such a pointer.
    Outside(AllocationId),
}

/// The bytes that someone can get at.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Reach {
    pub has_all_but_locals: bool,
    pub parts: Vec<(AllocationId, Range<u64>)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Snapshot {
    pub(super) reach: Reach,
    /// Each byte in reach that has been written: what it is, and what it was at first.
    pub(super) written: BTreeMap<Location, [Seen; 2]>,
    /// The allocations that the function has ended.
    pub(super) ended: BTreeSet<AllocationId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mismatch {
    Byte(Location),
    /// Only the target has ended it.
    Ended(AllocationId),
}

impl Seen {
    pub(super) const POISON: Seen = Seen { bits: None, varies: false, is_blank: false, origin: Origin::Number };

    pub fn provenance(&self) -> Option<AllocationId> {
        match self.origin {
            Origin::Pointer(allocation, _) | Origin::Outside(allocation) => Some(allocation),
            Origin::Number | Origin::OddSized(_) => None,
        }
    }

    fn allows(&self, target: &Seen) -> bool {
        let provenances = self.provenance().filter(|own| *own != AllocationId::NONE).zip(target.provenance());
        match (self.bits, target.bits) {
            (None, _) => true,
            (_, None) => false,
            _ if target.is_blank && !self.is_blank && !self.varies => false,
            _ => self.is_blank || self.bits == target.bits && provenances.is_none_or(|(own, other)| own == other),
        }
    }
}

impl Reach {
    pub fn has(&self, at: Location) -> bool {
        self.has_all_but_locals && !at.allocation.is_local()
            || self.parts.iter().any(|(allocation, range)| *allocation == at.allocation && range.contains(&at.address))
    }

    fn has_part_of(&self, id: AllocationId) -> bool {
        self.has_all_but_locals && !id.is_local() || self.parts.iter().any(|(allocation, _)| *allocation == id)
    }
}

impl Snapshot {
    pub fn written(&self) -> impl Iterator<Item = (Location, Seen)> {
        self.written.iter().map(|(at, [now, _])| (*at, *now))
    }

    /// The byte here and in `target`. One of the two must have written it.
    pub fn both(&self, target: &Snapshot, at: Location) -> [Seen; 2] {
        let now =
            |own: &Snapshot, other: &Snapshot| own.written.get(&at).map_or_else(|| other.written[&at][1], |it| it[0]);
        [now(self, target), now(target, self)]
    }

    pub fn mismatch(&self, target: &Snapshot) -> Option<Mismatch> {
        let mut ended = target.ended.difference(&self.ended).filter(|&&id| self.reach.has_part_of(id));
        if let Some(&id) = ended.find(|&&id| target.reach.has_part_of(id)) {
            return Some(Mismatch::Ended(id));
        }
        let written: BTreeSet<Location> = self.written.keys().chain(target.written.keys()).copied().collect();
        let is_seen =
            |at: &Location| self.reach.has(*at) && target.reach.has(*at) && !self.ended.contains(&at.allocation);
        let differs = |at: &Location| {
            let [old, new] = self.both(target, *at);
            !old.allows(&new)
        };
        let all = written.into_iter().filter(is_seen).filter(differs).map(Mismatch::Byte);
        all.min_by_key(|&mismatch| self.may_mend(target, mismatch))
    }

    /// Whether another read of undef might leave the two alike there.
    pub fn may_mend(&self, target: &Snapshot, mismatch: Mismatch) -> bool {
        let Mismatch::Byte(at) = mismatch else { return false };
        let [old, new] = self.both(target, at);
        old.varies && new.bits.is_some()
    }
}
