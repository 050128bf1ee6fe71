//! Where an allocation is, and what may be done to it.

use super::address::Distance;
use crate::term::{FALSE, TRUE, Term, Terms, Width};

/// Wide enough for the number of any call.
pub const CALL_NUMBER: Width = Width::Fixed(20);

#[derive(Clone, Copy, Debug)]
pub struct Extent {
    pub start: Term,
    pub end: Term,
    pub is_constant: Term,
    pub is_heap: Term,
    /// Whether it is ever freed from outside: by the call with the number `freed_by`, or before entry if that is 0.
    pub is_freed: Term,
    pub freed_by: Term,
    /// It may share its addresses with a constant.
    pub may_be_merged: Term,
}

impl Extent {
    /// Alive for ever, and writable.
    pub fn plain(terms: &mut Terms, start: Term, size: Term) -> Extent {
        let (end, freed_by) = (terms.add(start, size), terms.zero(CALL_NUMBER));
        Extent { start, end, is_constant: FALSE, is_heap: FALSE, is_freed: FALSE, freed_by, may_be_merged: FALSE }
    }

    pub fn fields(self) -> Vec<Term> {
        vec![self.start, self.end, self.is_constant, self.is_heap, self.is_freed, self.freed_by, self.may_be_merged]
    }

    pub fn of(fields: &[Term]) -> Extent {
        let [start, end, is_constant, is_heap, is_freed, freed_by, may_be_merged] =
            fields.try_into().expect("it has seven");
        Extent { start, end, is_constant, is_heap, is_freed, freed_by, may_be_merged }
    }

    pub fn pick(terms: &mut Terms, condition: Term, then: Extent, otherwise: Extent) -> Extent {
        let both = then.fields().into_iter().zip(otherwise.fields());
        Extent::of(&Vec::from_iter(both.map(|(then, otherwise)| terms.ite(condition, then, otherwise))))
    }

    /// The end counts. No allocation spans half of all addresses, so a range whose ends it holds is inside it.
    pub fn holds(&self, terms: &mut Terms, address: Term) -> Term {
        let [offset, size] = [address, self.end].map(|it| Distance::between(terms, it, self.start));
        if !offset.mentions(self.start) {
            let [offset, size] = [offset, size].map(|it| it.term(terms));
            return terms.ule(offset, size);
        }
        let bounds = [terms.ule(self.start, address), terms.ule(address, self.end)];
        terms.all(bounds)
    }

    pub fn is_apart_from(&self, terms: &mut Terms, other: &Extent) -> Term {
        if terms.width(self.start) != terms.width(other.start) {
            return TRUE;
        }
        let is_empty = [self, other].map(|it| terms.eq(it.start, it.end));
        let is_before = [terms.ule(self.end, other.start), terms.ule(other.end, self.start)];
        terms.any(is_before.into_iter().chain(is_empty))
    }
}
