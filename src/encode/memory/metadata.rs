//! Promises that an access of the target makes, and that only the source's accesses can justify.

use super::address::{Location, Sum, number};
use super::history::{State, Touch, stands_for_loop};
use crate::encode::Encoder;
use crate::encode::execute::Run;
use crate::ir::Side;
use crate::ir::memory::Permit;
use crate::term::{FALSE, Term, Terms};

/// A longer access must lie within one of the source's.
const MOST_BYTES: u64 = 64;
const HIDDEN_READ: &str = "copies or searches memory that may read as poison";

impl Touch<'_> {
    fn is_like(&self, other: &Touch) -> bool {
        (self.happens, self.pointer, self.length, self.writes)
            == (other.happens, other.pointer, other.length, other.writes)
    }

    /// Whether it happens, and has a byte that none of `others` has.
    pub(super) fn exceeds(&self, terms: &mut Terms, others: &[&Touch]) -> Term {
        if others.iter().any(|other| self.is_like(other)) {
            return FALSE;
        }
        let first = self.pointer.at;
        let ranges = match number(terms, self.length).filter(|length| *length <= MOST_BYTES) {
            Some(length) => Vec::from_iter((0..length).map(|byte| [first.plus(terms, byte as i64); 2])),
            None => {
                let address =
                    Sum::of(terms, [(first.address, 1), (self.length, 1)]).term(terms, terms.width(self.length));
                vec![[first, Location { address, ..first }.plus(terms, -1)]]
            }
        };
        let mut exceeds = FALSE;
        for ends in ranges {
            let is_covered = others.iter().fold(FALSE, |any, other| {
                let [first, last] = ends.map(|end| end.is_within(terms, other.pointer.at, other.length));
                let own = terms.all([other.happens, first, last]);
                terms.or(any, own)
            });
            exceeds = terms.implies(is_covered, exceeds);
        }
        terms.and(self.happens, exceeds)
    }
}

impl Run<'_> {
    /// A copy is not followed byte by byte into memory that reads as poison, so the target may not make one from there.
    pub(super) fn suspect_hidden_read(&mut self, encoder: &mut Encoder, read: &Touch) {
        if encoder.side == Side::Target {
            let extent = self.extent(encoder, read.pointer.at);
            let is_unreadable = encoder.forbids(Permit::READ, read.pointer, &extent);
            let is_early = encoder.is_based_on(read.pointer, |it| !it.initializes.is_empty());
            let has_ended = self.history().now.flags.has_ended(&mut encoder.terms, read.pointer.at.id);
            let is_promised = encoder.terms.or(is_unreadable, is_early);
            let [is_dead, is_promised] = [has_ended, is_promised].map(|it| encoder.terms.and(read.happens, it));
            encoder.suspect(is_dead, HIDDEN_READ);
            let position = self.history().touches.len() - 1;
            self.history().hidden_reads.extend((is_promised != FALSE).then_some((position, is_promised)));
        }
    }
}

pub(super) fn suspect_promises(encoder: &mut Encoder, source: &mut Run, target: &mut Run) {
    let has_noalias = encoder.outside.memory.contract(Side::Target).tagged().any(|it| it.is_noalias);
    let spans_iterations = has_noalias && target.body.contains(&stands_for_loop);
    let (old, new) = (&source.history().touches, target.history());
    let has_callee = new.states.iter().any(|state| matches!(state, State::Call(..)));
    let is_same_contract = encoder.outside.memory.contracts[0] == encoder.outside.memory.contracts[1];
    for touch in &new.touches {
        for promise in &touch.metadata.stated {
            let is_alike = |it: &&Touch| it.metadata.implied.contains(promise) && (it.writes || !touch.writes);
            let exceeds = touch.exceeds(&mut encoder.terms, &Vec::from_iter(old.iter().filter(is_alike)));
            encoder.suspect(
                exceeds,
                "has an access with metadata, such as `!tbaa`, that no access of the source bears out",
            );
            encoder.size.add(old.len());
        }
        // The run has only one iteration, so an access that clashes with one of another must do so in the source too.
        if spans_iterations {
            let is_alike = |it: &&Touch| it.pointer.tag == touch.pointer.tag && (it.writes || !touch.writes);
            let exceeds = touch.exceeds(&mut encoder.terms, &Vec::from_iter(old.iter().filter(is_alike)));
            encoder.suspect(exceeds, "has an access beside a `noalias` pointer that the source does not");
            encoder.size.add(old.len());
        }
        // Such a read takes it that no callee writes those bytes.
        if has_callee && !touch.writes && Run::shield_of(encoder, touch.pointer) != 0 {
            let alike = Vec::from_iter(old.iter().filter(|it| it.pointer.tag == touch.pointer.tag));
            let exceeds = touch.exceeds(&mut encoder.terms, &alike);
            encoder.suspect(exceeds, "reads bytes through a `noalias` pointer that the source does not");
        }
    }
    for &(position, happens) in &new.hidden_reads {
        if !(is_same_contract && old.iter().any(|it| new.touches[position].is_like(it))) {
            encoder.suspect(happens, HIDDEN_READ);
        }
    }
}
