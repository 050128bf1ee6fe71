//! Runs a body with loops, by unrolling each as far as the runs so far have needed.

use crate::ir::loops::{Looping, Past, Treatment, Unfolded};
use crate::ir::{BlockId, Body};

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

    /// Runs the unrolled body until it is long enough, or until its loop is repeated `most` times.
    /// `run` gives its result, and the block in which it was [exhausted](super::Ending::Exhausted), if it is to go on.
    pub fn run<T>(&mut self, most: u32, mut run: impl FnMut(&Body) -> (T, Option<BlockId>)) -> T {
        loop {
            let (result, exhausted_in) = run(&self.unrolled.body);
            let overrun = exhausted_in.and_then(|block| self.unrolled.overruns.get(&block).copied());
            if !overrun.is_some_and(|number| self.lengthen(number, most)) {
                return result;
            }
        }
    }

    /// False if the loop may be repeated `most` times already, or would be too large.
    fn lengthen(&mut self, number: usize, most: u32) -> bool {
        let mut repeats = self.repeats.clone();
        repeats[number] = (repeats[number].max(1) * GROWTH).min(most);
        let treatments = Vec::from_iter(repeats.iter().copied().map(Treatment::Unroll));
        let Looping { body, nest } = self.function;
        let longer =
            (repeats[number] > self.repeats[number]).then(|| body.unfolded(nest, &treatments, Past::Unexplored));
        longer.flatten().map(|unrolled| (self.repeats, self.unrolled) = (repeats, unrolled)).is_some()
    }
}
