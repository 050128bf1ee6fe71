//! Cuts and joins chunks, in the machine's byte order.

use std::ops::Range;

use super::chunk::Chunk;
use crate::encode::Encoder;
use crate::term::Term;

impl Encoder {
    pub(super) fn bytes_in(&mut self, chunk: &Chunk, range: Range<u32>) -> Chunk {
        let from_low = if self.big_endian { chunk.length() - range.end } else { range.start };
        let bits = self.terms.slice(chunk.bits, 8 * from_low, 8 * range.len() as u32);
        Chunk { bits, marks: chunk.marks[range.start as usize..range.end as usize].to_vec() }
    }

    /// The lowest address first.
    pub(super) fn joined(&mut self, chunks: &[Chunk]) -> Chunk {
        let mut high_first = Vec::from_iter(chunks.iter().map(|chunk| chunk.bits));
        if !self.big_endian {
            high_first.reverse();
        }
        let marks = chunks.iter().flat_map(|chunk| chunk.marks.iter().copied()).collect();
        Chunk { bits: self.terms.concat_all(&high_first), marks }
    }

    /// `base`, with `piece` from `start` on if `when` holds.
    pub(super) fn overlaid(&mut self, base: &Chunk, when: Term, start: u32, piece: &Chunk) -> Chunk {
        self.size.add(base.marks.len());
        let end = start + piece.length();
        let spread = [0..start, start..end, end..base.length()].into_iter().filter(|range| !range.is_empty());
        let parts = spread.map(|range| {
            let old = self.bytes_in(base, range.clone());
            if range.start == start { piece.clone() } else { old }
        });
        let parts = Vec::from_iter(parts);
        let whole = self.joined(&parts);
        Chunk::pick(&mut self.terms, when, &whole, base)
    }
}
