//! Consecutive bytes. Their bits are one word, so that the word-level provers still see what was stored.

use std::ops::Range;

use super::address::Location;
use crate::ir::memory::PROVENANCE_BITS;
use crate::term::{FALSE, TRUE, Term, Terms, Width};

pub const SHAPE_WIDTH: Width = Width::Fixed(32);

/// All of a byte but its bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Marks {
    pub poison: Term,
    /// It is from one read of a value that is computed from undef.
    pub varies: Term,
    /// It is undef, and yet to be read.
    pub is_blank: Term,
    /// It has come from outside partly undef, and is yet to be read. Its bits are one of its values.
    pub is_partly_undef: Term,
    /// That of a pointer which starts here.
    pub provenance: Term,
    /// The function has written it, and no pointer starts here.
    pub is_number: Term,
    /// The caller or a callee has written it.
    pub is_outside: Term,
    /// The width of the value that it is part of, if that is no whole number of bytes.
    pub shape: Term,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chunk {
    /// As one integer would be loaded.
    pub bits: Term,
    pub marks: Vec<Marks>,
}

/// For which bytes a reader cares about provenance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Provenances {
    None,
    /// The first of each so many, which are read as a pointer of this space.
    Every(crate::ir::Space),
    All,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Request {
    pub at: Location,
    pub length: u32,
    /// So many low bits of the address are zero, or else the result does not matter.
    pub alignment_bits: u32,
    pub provenances: Provenances,
    /// How far it is into the bytes that were first asked for.
    pub position: u32,
    /// The shape that the reader expects, or 0 if it does not care.
    pub shape: u32,
    /// The tag of a `noalias` parameter through which it reads, or 0.
    pub shield: u8,
    /// The `load` whose `!tbaa` tag it has.
    pub typed_as: Option<crate::ir::Value>,
}

/// If `when` holds, the bytes `own` of a request are those of something else from `start` on.
pub struct Overlap {
    pub when: Term,
    pub own: Range<u32>,
    pub start: u32,
}

impl Marks {
    pub fn number(terms: &mut Terms) -> Marks {
        Marks {
            poison: FALSE,
            varies: FALSE,
            is_blank: FALSE,
            is_partly_undef: FALSE,
            provenance: terms.zero(Width::Fixed(PROVENANCE_BITS)),
            is_number: TRUE,
            is_outside: FALSE,
            shape: terms.zero(SHAPE_WIDTH),
        }
    }

    fn pick(terms: &mut Terms, condition: Term, then: Marks, otherwise: Marks) -> Marks {
        let mut pick = |field: fn(&Marks) -> Term| match (field(&then), field(&otherwise)) {
            (then, otherwise) if then == otherwise => then,
            (then, otherwise) => terms.ite(condition, then, otherwise),
        };
        Marks {
            poison: pick(|it| it.poison),
            varies: pick(|it| it.varies),
            is_blank: pick(|it| it.is_blank),
            is_partly_undef: pick(|it| it.is_partly_undef),
            provenance: pick(|it| it.provenance),
            is_number: pick(|it| it.is_number),
            is_outside: pick(|it| it.is_outside),
            shape: pick(|it| it.shape),
        }
    }
}

impl Chunk {
    pub fn length(&self) -> u32 {
        self.marks.len() as u32
    }

    /// Of zeros.
    pub fn uniform(terms: &mut Terms, marks: Marks, length: u32) -> Chunk {
        Chunk { bits: terms.zero(Width::Fixed(8 * length)), marks: vec![marks; length as usize] }
    }

    pub fn blank(terms: &mut Terms, length: u32) -> Chunk {
        let marks = Marks { is_blank: TRUE, ..Marks::number(terms) };
        Chunk::uniform(terms, marks, length)
    }

    pub fn pick(terms: &mut Terms, condition: Term, then: &Chunk, otherwise: &Chunk) -> Chunk {
        let marks =
            then.marks.iter().zip(&otherwise.marks).map(|(&a, &b)| Marks::pick(terms, condition, a, b)).collect();
        Chunk { bits: terms.ite(condition, then.bits, otherwise.bits), marks }
    }

    /// Without the marks that `request` does not care about.
    pub fn fitted(mut self, terms: &mut Terms, request: &Request) -> Chunk {
        let plain = Marks::number(terms);
        for (position, marks) in (0..).zip(&mut self.marks) {
            if !request.wants_provenance(position) {
                (marks.provenance, marks.is_number, marks.is_outside) = (plain.provenance, TRUE, FALSE);
            }
            if request.shape == 0 {
                marks.shape = plain.shape;
            }
        }
        self
    }
}

impl Request {
    pub fn plain(at: Location, length: u32, alignment_bits: u32) -> Request {
        Request {
            at,
            length,
            alignment_bits,
            provenances: Provenances::None,
            position: 0,
            shape: 0,
            shield: 0,
            typed_as: None,
        }
    }

    pub fn wants_provenance(&self, position: u32) -> bool {
        match self.provenances {
            Provenances::None => false,
            Provenances::Every(space) => (self.position + position).is_multiple_of(space.width / 8),
            Provenances::All => true,
        }
    }

    pub fn part(&self, terms: &mut Terms, range: Range<u32>) -> Request {
        Request {
            at: self.at.plus(terms, range.start.into()),
            length: range.len() as u32,
            alignment_bits: self.alignment_bits.min(range.start.trailing_zeros()),
            position: self.position + range.start,
            ..*self
        }
    }

    /// Each way in which it may meet `length` bytes at `other`. At most one holds.
    pub fn overlaps(&self, terms: &mut Terms, other: Location, length: u32, alignment_bits: u32) -> Vec<Overlap> {
        let is_same_allocation = terms.eq(self.at.id, other.id);
        if is_same_allocation == FALSE {
            return Vec::new();
        }
        let distance = self.at.distance_from(terms, other);
        let step = 1i64 << self.alignment_bits.min(alignment_bits);
        let (own_length, length) = (i64::from(self.length), i64::from(length));
        let offsets =
            (1 - own_length..length).filter(|&offset| distance.known().map_or(offset % step == 0, |it| it == offset));
        let overlap = |offset: i64| {
            let is_there = distance.equals(terms, offset);
            let own = (-offset).max(0) as u32..own_length.min(length - offset) as u32;
            Overlap { when: terms.and(is_same_allocation, is_there), own, start: offset.max(0) as u32 }
        };
        offsets.map(overlap).filter(|overlap| overlap.when != FALSE).collect()
    }
}
