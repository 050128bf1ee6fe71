//! Reads of constant globals.

use super::Worlds;
use super::address::{Distance, Location, Pointer, id_term, known_id};
use super::chunk::{Chunk, Marks, Request, SHAPE_WIDTH};
use crate::encode::Encoder;
use crate::ir::memory::{AllocationId, InitialByte};
use crate::term::{FALSE, TRUE, Width};

/// With more places that a read may be at, the bytes are left unknown.
const MOST_PLACES: usize = 4096;

impl Encoder {
    /// The bytes on entry. `unknown` gives those of anything but a constant.
    pub(super) fn initial_bytes(&mut self, request: &Request, unknown: impl FnOnce(&mut Encoder) -> Chunk) -> Chunk {
        if let Some(id) = known_id(&self.terms, request.at.id) {
            return self.constant_bytes(id, request).unwrap_or_else(|| unknown(self));
        }
        let (mut chunk, memory) = (unknown(self), self.outside.memory.clone());
        let is_loose = self.outside.worlds == Worlds::Loose;
        for (id, _) in memory.each_global().filter(|(_, global)| !is_loose && global.constant_bytes().is_some()) {
            let is_it = self.terms.equals(request.at.id, id.0);
            if let Some(known) = (is_it != FALSE).then(|| self.constant_bytes(id, request)).flatten() {
                chunk = Chunk::pick(&mut self.terms, is_it, &known, &chunk);
            }
        }
        chunk
    }

    fn constant_bytes(&mut self, id: AllocationId, request: &Request) -> Option<Chunk> {
        let memory = self.outside.memory.clone();
        let global = memory.global(id).filter(|it| it.space == request.at.space)?;
        let (bytes, start) = (global.constant_bytes()?, self.extent_of_global(id, global).start);
        let distance = Distance::between(&self.terms, request.at.address, start);
        if let Some(offset) = distance.known() {
            return Some(self.bytes_from(bytes, offset, request));
        }
        // A read that is out of bounds or misaligned is UB, so only some bits of the offset matter.
        let step_bits = request.alignment_bits.min(global.alignment.ilog2());
        let places = (0..bytes.len()).step_by(1 << step_bits);
        if places.len() > MOST_PLACES {
            return None;
        }
        let (offset, mut bit) = (distance.term(&mut self.terms), step_bits);
        let mut chunks = Vec::from_iter(places.map(|place| self.bytes_from(bytes, place as i64, request)));
        while chunks.len() > 1 {
            let is_odd = self.terms.slice(offset, bit, 1);
            chunks = chunks
                .chunks(2)
                .map(|pair| Chunk::pick(&mut self.terms, is_odd, &pair[pair.len() - 1], &pair[0]))
                .collect();
            bit += 1;
        }
        chunks.pop()
    }

    fn bytes_from(&mut self, bytes: &[InitialByte], offset: i64, request: &Request) -> Chunk {
        self.size.add(request.length as usize);
        let plain = Marks { shape: self.terms.constant(request.shape, SHAPE_WIDTH), ..Marks::number(&mut self.terms) };
        let (mut parts, mut done) = (Vec::new(), 0);
        while done < request.length {
            let byte = usize::try_from(offset.wrapping_add(done.into())).ok().and_then(|position| bytes.get(position));
            let part = match byte.copied().unwrap_or(InitialByte::Poison) {
                InitialByte::Number(value) => {
                    Chunk { bits: self.terms.constant(value, Width::Fixed(8)), marks: vec![plain] }
                }
                InitialByte::Undef => Chunk::blank(&mut self.terms, 1),
                InitialByte::Poison => Chunk::uniform(&mut self.terms, Marks { poison: TRUE, ..plain }, 1),
                InitialByte::Pointer { target, offset, position } => {
                    let whole = self.pointer_bytes(target, offset, plain);
                    self.bytes_in(
                        &whole,
                        position.into()..whole.length().min(u32::from(position) + request.length - done),
                    )
                }
            };
            done += part.length();
            parts.push(part);
        }
        self.joined(&parts).fitted(&mut self.terms, request)
    }

    fn pointer_bytes(&mut self, target: AllocationId, offset: i64, plain: Marks) -> Chunk {
        let pointer = self.pointer_to_global(target);
        let mut marks = vec![plain; pointer.at.space.width as usize / 8];
        marks[0] = Marks { provenance: pointer.provenance(&mut self.terms), is_number: FALSE, ..plain };
        Chunk { bits: self.terms.plus(pointer.at.address, offset), marks }
    }

    pub(super) fn pointer_to_global(&mut self, id: AllocationId) -> Pointer {
        let memory = self.outside.memory.clone();
        let global = memory.global(id).expect("the reader has listed it");
        let at = Location {
            address: self.extent_of_global(id, global).start,
            id: id_term(&mut self.terms, id),
            space: global.space,
        };
        Pointer::untagged(&mut self.terms, at)
    }
}
