//! Runs a body with loops, by unrolling each as far as the runs so far have needed.

use super::Ending;
use crate::ir::BlockId;
use crate::ir::loops::{Looping, Past, Treatment, Unfolded};

/// By so much, a loop that was too short is lengthened.
const GROWTH: u32 = 4;

pub struct Unroller<'f> {
    function: &'f Looping,
    repeats: Vec<u32>,
    pub unrolled: Unfolded,
}

impl<'f> Unroller<'f> {
    pub fn new(function: &'f Looping, repeats: u32) -> Option<Unroller<'f>> {
        let unrolled = function.unrolled(repeats, Past::Unexplored)?;
        Some(Unroller { function, repeats: vec![repeats; function.nest.loops.len()], unrolled })
    }

    /// The loop that a run has repeated too often, if that is why it ended in `block`.
    pub fn overrun(&self, ending: &Ending, block: BlockId) -> Option<usize> {
        self.unrolled.overruns.get(&block).copied().filter(|_| *ending == Ending::Exhausted)
    }

    /// False if the loop may be repeated `most` times already, or would be too large.
    pub fn lengthen(&mut self, number: usize, most: u32) -> bool {
        let mut repeats = self.repeats.clone();
        repeats[number] = (repeats[number].max(1) * GROWTH).min(most);
        let treatments = Vec::from_iter(repeats.iter().copied().map(Treatment::Unroll));
        let Looping { body, nest } = self.function;
        let longer =
            (repeats[number] > self.repeats[number]).then(|| body.unfolded(nest, &treatments, Past::Unexplored));
        longer.flatten().map(|unrolled| (self.repeats, self.unrolled) = (repeats, unrolled)).is_some()
    }
}
