//! From values to bytes, and back.

use std::ops::Range;

use super::address::Pointer;
use super::chunk::{Chunk, Marks, SHAPE_WIDTH};
use super::history::Flags;
use crate::encode::{Encoder, Lane, Place};
use crate::ir::{Side, Type};
use crate::term::{FALSE, TRUE, Term, Width};

impl Chunk {
    pub fn poisoned(mut self) -> Chunk {
        self.marks.iter_mut().for_each(|marks| (marks.poison, marks.is_blank) = (TRUE, FALSE));
        self
    }
}

/// The width of a type that is no whole number of bytes, or else 0.
pub fn shape_of(ty: &Type) -> u32 {
    if ty.stored_bits().is_multiple_of(8) { 0 } else { ty.stored_bits() }
}

impl Encoder {
    /// Where a lane's lowest bit is in the word, and the bytes that it meets.
    fn place_of_lane(&self, ty: &Type, lane: usize) -> (u32, Range<usize>) {
        let (count, length) = (ty.lane_count(), ty.stored_bits().div_ceil(8) as usize);
        let width = ty.stored_bits() as usize / count;
        let lowest = if self.big_endian { count - 1 - lane } else { lane } * width;
        let from_low = lowest / 8..(lowest + width).div_ceil(8);
        (lowest as u32, if self.big_endian { length - from_low.end..length - from_low.start } else { from_low })
    }

    pub(super) fn packed(&mut self, lanes: &[Lane], ty: &Type) -> Chunk {
        let (shape, length) = (shape_of(ty), ty.stored_bits().div_ceil(8));
        let plain = Marks { shape: self.terms.constant(shape, SHAPE_WIDTH), ..Marks::number(&mut self.terms) };
        // Where lanes share a byte, LangRef does not say how far poison spreads. A proof must hold either way.
        let spreads_poison = self.side == Side::Target || self.outside.worlds.are_replayable();
        let mut marks = vec![Marks { poison: if spreads_poison { FALSE } else { TRUE }, ..plain }; length as usize];
        let mut words = Vec::new();
        for (number, lane) in lanes.iter().enumerate() {
            let (_, bytes) = self.place_of_lane(ty, number);
            for own in &mut marks[bytes.clone()] {
                own.poison = if spreads_poison {
                    self.terms.or(own.poison, lane.poison)
                } else {
                    self.terms.and(own.poison, lane.poison)
                };
                own.varies = self.terms.or(own.varies, lane.undef);
            }
            let pointer = ty.space().map(|space| Pointer::of(&mut self.terms, lane.bits, space));
            if let Some(pointer) = pointer {
                (marks[bytes.start].provenance, marks[bytes.start].is_number) =
                    (pointer.provenance(&mut self.terms), FALSE);
            }
            words.push(pointer.map_or(lane.bits, |it| it.at.address));
        }
        if !self.big_endian {
            words.reverse();
        }
        words.splice(0..0, (shape != 0).then(|| self.padding(8 * length - shape)));
        Chunk { bits: self.terms.concat_all(&words), marks }
    }

    fn padding(&mut self, bits: u32) -> Term {
        if self.outside.worlds.are_replayable() {
            return self.terms.zero(Width::Fixed(bits));
        }
        let any = *self.outside.padding.get_or_insert_with(|| self.terms.fresh(Width::Fixed(7)));
        self.terms.slice(any, 0, bits)
    }

    /// One read of the bytes that are undef. `any` has the bits for the blank ones.
    pub(super) fn settled(&mut self, chunk: &Chunk, any: impl FnOnce(&mut Encoder) -> Term, place: Place) -> Chunk {
        let mut settled = chunk.clone();
        for (position, marks) in (0..).zip(&chunk.marks).filter(|(_, marks)| marks.is_partly_undef != FALSE) {
            let own = self.bytes_in(chunk, position..position + 1);
            let bits = self.read_any(own.bits, place.map(|site| site.lane(position as usize)));
            let read = Chunk { bits, marks: vec![Marks { varies: TRUE, ..*marks }] };
            settled = self.overlaid(&settled, marks.is_partly_undef, position, &read);
        }
        if chunk.marks.iter().any(|marks| marks.is_blank != FALSE) {
            let marks = settled.marks.iter().map(|&marks| Marks { varies: TRUE, ..marks }).collect();
            let (any, mut start) = (Chunk { bits: any(self), marks }, 0);
            for run in chunk.marks.chunk_by(|a, b| a.is_blank == b.is_blank) {
                let read = self.bytes_in(&any, start..start + run.len() as u32);
                settled = self.overlaid(&settled, run[0].is_blank, start, &read);
                start += run.len() as u32;
            }
        }
        settled
    }

    /// `flags` say what an address that is read as a pointer may be based on.
    pub(super) fn unpacked(&mut self, chunk: &Chunk, ty: &Type, shape: u32, flags: &Flags) -> Vec<Lane> {
        let width = ty.stored_bits() / ty.lane_count() as u32;
        let lane = |number: usize| {
            let (lowest, bytes) = self.place_of_lane(ty, number);
            let (marks, mut bits) = (&chunk.marks[bytes], self.terms.slice(chunk.bits, lowest, width));
            let mut poison = self.terms.any(marks.iter().map(|it| it.poison));
            for own in marks.iter().filter(|_| shape != 0) {
                let fits = [self.terms.equals(own.shape, shape), own.is_blank];
                let fits = self.terms.any(fits);
                poison = self.terms.implies(fits, poison);
            }
            if let Some(space) = ty.space() {
                let (first, mut provenance) = (marks[0], marks[0].provenance);
                let is_cast = self.terms.and_not(first.is_number, first.is_blank);
                if is_cast != FALSE {
                    let owner = self.owner_of(bits, space, flags);
                    provenance = self.terms.ite(is_cast, owner, provenance);
                }
                bits = self.terms.concat(provenance, bits);
            }
            Lane { bits, poison, undef: self.terms.any(marks.iter().map(|it| it.varies)) }
        };
        (0..ty.lane_count()).map(lane).collect()
    }
}
