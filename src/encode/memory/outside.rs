//! What both sides are given: pointers, and the bytes that the caller and the callees leave in memory.

use super::Worlds;
use super::address::{Location, Pointer, id_term};
use super::chunk::{Chunk, Marks, Provenances, Request, SHAPE_WIDTH};
use super::world::{Function, GivenByte, GivenProvenance, Reading};
use crate::encode::Encoder;
use crate::ir::memory::{ALLOCATION_BITS, AllocationId, PROVENANCE_BITS};
use crate::ir::{Space, Undef};
use crate::term::{FALSE, TRUE, Term, Width};

/// In a small world, each allocation has a zone of two to so many addresses, around a multiple of that.
const ZONE_BITS: u32 = 14;
/// And a pointer's offset from there has so many bits.
const OFFSET_BITS: u32 = 8;
/// So many low bits of an allocation's number may be changed, to make a pointer meet another.
const NEAR_BITS: u32 = 6;

impl Encoder {
    pub(super) fn is_small(&self, space: Space) -> bool {
        self.outside.worlds.are_small() && space.index_width > ZONE_BITS + ALLOCATION_BITS
    }

    /// The middle of an allocation's zone.
    pub(super) fn zone(&mut self, id: Term, space: Space) -> Term {
        let low = self.terms.zero(Width::Fixed(ZONE_BITS));
        let address = self.terms.concat(id, low);
        self.terms.zext(address, Width::Fixed(space.width))
    }

    pub(super) fn id_of_zone(&mut self, address: Term) -> Term {
        let centred = self.terms.plus(address, 1 << (ZONE_BITS - 1));
        self.terms.slice(centred, ZONE_BITS, ALLOCATION_BITS)
    }

    pub(super) fn fresh_bits(&mut self, bits: u32) -> Term {
        self.terms.fresh(Width::Fixed(bits))
    }

    /// Its provenance may be any, until a run admits it. In a small world, zeros make it the start of a new allocation.
    pub(in crate::encode) fn fresh_pointer(&mut self, space: Space) -> Pointer {
        let worlds = self.outside.worlds;
        if !self.is_small(space) {
            let provenance = self.fresh_provenance();
            let address = self.fresh_bits(space.width);
            let bits = self.terms.concat(provenance, address);
            return Pointer::of(&mut self.terms, bits, space);
        }
        self.outside.last_id = self.outside.last_id % (AllocationId::FIRST_LOCAL.0 - 1) + 1;
        let own = id_term(&mut self.terms, AllocationId(self.outside.last_id));
        let (flag, offset) = (self.fresh_bits(1), self.fresh_bits(OFFSET_BITS));
        let offset = self.terms.sext(offset, Width::Fixed(space.width));
        let id = if worlds == Worlds::Apart {
            own
        } else {
            let change = self.fresh_bits(NEAR_BITS);
            let change = self.terms.zext(change, Width::Fixed(ALLOCATION_BITS - 1));
            let change = self.terms.concat(flag, change);
            self.terms.xor(own, change)
        };
        let zone = self.zone(id, space);
        let mut at = Location { id, address: self.terms.add(zone, offset), space };
        if worlds == Worlds::Apart {
            let [none, null] = [at.id, at.address].map(|like| self.terms.constant_like(0, like));
            (at.id, at.address) = (self.terms.ite(flag, none, at.id), self.terms.ite(flag, null, at.address));
        }
        Pointer::untagged(&mut self.terms, at)
    }

    pub(super) fn fresh_provenance(&mut self) -> Term {
        let (is_local, low) = (self.fresh_bits(1), self.fresh_bits(ALLOCATION_BITS - 1));
        let id = self.terms.concat(is_local, low);
        if self.outside.worlds.are_replayable() {
            return self.terms.zext(id, Width::Fixed(PROVENANCE_BITS));
        }
        let tag = self.fresh_bits(PROVENANCE_BITS - ALLOCATION_BITS);
        self.terms.concat(tag, id)
    }

    /// What the call with the number `writer`, or else the caller, has left there.
    pub(super) fn outside_bytes(&mut self, writer: usize, request: &Request) -> Chunk {
        self.outside.omits_undef_bytes |= !self.outside.memory.holds_only_numbers;
        let mut readings = self.outside.readings.remove(&writer).unwrap_or_default();
        let known = readings.iter().find(|it| (it.request.at, it.request.length) == (request.at, request.length));
        let mut chunk = known.map(|it| it.chunk.clone()).unwrap_or_else(|| {
            let chunk = self.agreeing_with(&readings, writer, request);
            readings.push(Reading { request: *request, chunk: chunk.clone(), side: self.side });
            chunk
        });
        self.outside.readings.insert(writer, readings);
        for (position, marks) in (0..).zip(&mut chunk.marks) {
            if request.wants_provenance(position) {
                let at = request.at.plus(&mut self.terms, position.into());
                (marks.provenance, marks.is_number, marks.is_outside) = (self.provenance_at(writer, at), FALSE, TRUE);
            }
            if request.shape != 0 {
                let at = request.at.plus(&mut self.terms, position.into());
                let fresh = |encoder: &mut Encoder| vec![encoder.terms.fresh(SHAPE_WIDTH)];
                marks.shape = self.look_up(Function::Shape(writer), &[at.id, at.address], fresh)[0];
            }
        }
        chunk
    }

    fn agreeing_with(&mut self, readings: &[Reading], writer: usize, request: &Request) -> Chunk {
        let (mut certain, mut possible) = (Vec::new(), Vec::new());
        self.size.add(readings.len());
        for reading in readings {
            let is_related = self.is_related_to(reading.side);
            if !is_related && reading.request.at.id != request.at.id {
                continue;
            }
            // An access that is never made need not be aligned. A proof may miss such a case, and a replay may not.
            let alignment_bits = if self.outside.worlds.are_replayable() { 0 } else { reading.request.alignment_bits };
            for overlap in request.overlaps(&mut self.terms, reading.request.at, reading.request.length, alignment_bits)
            {
                match overlap.when {
                    TRUE => certain.push((overlap, reading)),
                    _ if is_related => possible.push((overlap, reading)),
                    _ => {}
                }
            }
        }
        if (0..request.length).all(|byte| certain.iter().any(|(overlap, _)| overlap.own.contains(&byte))) {
            possible.clear();
        }
        let mut chunk =
            self.fresh_at(&[request.at.id, request.at.address], |encoder| encoder.fresh_bytes(writer, request));
        for (overlap, reading) in possible.into_iter().chain(certain) {
            let piece = self.bytes_in(&reading.chunk, overlap.start..overlap.start + overlap.own.len() as u32);
            chunk = self.overlaid(&chunk, overlap.when, overlap.own.start, &piece);
        }
        for position in (0..request.length).filter(|_| self.outside.worlds.are_replayable()).collect::<Vec<_>>() {
            let Location { id, address, .. } = request.at.plus(&mut self.terms, position.into());
            let Chunk { bits, marks } = self.bytes_in(&chunk, position..position + 1);
            self.outside.given.bytes.push(GivenByte {
                writer,
                id,
                address,
                bits,
                poison: marks[0].poison,
                undef: marks[0].is_blank,
            });
        }
        chunk
    }

    fn fresh_bytes(&mut self, writer: usize, request: &Request) -> Chunk {
        let mut fresh_marks = || {
            if self.outside.memory.holds_only_numbers {
                return Marks::number(&mut self.terms);
            }
            let undef = if self.undef == Undef::Bits { self.fresh_bits(1) } else { FALSE };
            let marks = Marks { poison: self.fresh_bits(1), ..Marks::number(&mut self.terms) };
            if self.is_for_refuting {
                Marks { is_blank: undef, ..marks }
            } else {
                Marks { is_partly_undef: undef, ..marks }
            }
        };
        let marks = Vec::from_iter((0..request.length).map(|_| fresh_marks()));
        match request.provenances {
            Provenances::Every(space) if self.is_small(space) && 8 * request.length == space.width => {
                let pointer = self.fresh_pointer(space);
                self.outside.pointers.insert((writer, request.at), pointer);
                Chunk { bits: pointer.at.address, marks }
            }
            _ => Chunk { bits: self.fresh_bits(8 * request.length), marks },
        }
    }

    fn provenance_at(&mut self, writer: usize, at: Location) -> Term {
        let fresh = |encoder: &mut Encoder| match encoder.outside.pointers.get(&(writer, at)) {
            Some(pointer) => vec![pointer.provenance(&mut encoder.terms)],
            None if encoder.is_small(at.space) => vec![encoder.terms.zero(Width::Fixed(PROVENANCE_BITS))],
            None => vec![encoder.fresh_provenance()],
        };
        let provenance = self.look_up(Function::Provenance(writer), &[at.id, at.address], fresh)[0];
        self.outside.given.provenances.push(GivenProvenance { writer, id: at.id, address: at.address, provenance });
        provenance
    }
}
