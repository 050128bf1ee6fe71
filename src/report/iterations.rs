//! Where in its loops a counterexample goes wrong, and which of the many values of each line are worth showing.

use crate::eval::Difference;
use crate::ir::{BlockId, Body, Side, Value};
use crate::prove::{Counterexample, Run};

/// One side's run, up to the block in which the sides differ.
pub struct Focus<'c> {
    body: &'c Body,
    iterations: &'c [Vec<u32>],
    last: BlockId,
    /// The last block before that one which is in a loop.
    last_in_loop: Option<BlockId>,
}

impl<'c> Focus<'c> {
    /// `None` if there is no loop.
    pub fn of(found: &'c Counterexample, side: Side) -> Option<Focus<'c>> {
        let (iterations, body) =
            (&found.iterations.as_ref()?[usize::from(side == Side::Target)], found.rewrite.body(side));
        let run: &Run = if side == Side::Source { &found.source } else { &found.target };
        let call = match found.difference {
            Difference::Call(call) | Difference::Argument { call, .. } | Difference::Memory(Some(call), _) => {
                run.outcome.calls.get(call)
            }
            Difference::Query(query) if side == Side::Target => run.outcome.queries.get(query),
            _ => None,
        };
        let last = call.map_or(run.last_block, |call| body.block_of(call.node));
        let before = &run.path[..run.path.partition_point(|block| *block < last)];
        let each =
            before.chunk_by(|a, b| iterations[a.0] == iterations[b.0]).filter(|it| !iterations[it[0].0].is_empty());
        // A loop that tests first ends with a pass through its header alone, which is no iteration.
        let last_in_loop = match Vec::from_iter(each)[..] {
            [.., &[.., _, previous], &[header]] if iterations[header.0].last() > Some(&0) => Some(previous),
            [.., &[.., block]] => Some(block),
            _ => None,
        };
        Some(Focus { body, iterations, last, last_in_loop })
    }

    pub fn includes(&self, value: Value) -> bool {
        self.body.block_of(value) <= self.last
    }

    /// From 1, of each loop that the sides differ in or, failing that, have last left. The outermost is first.
    pub fn iteration(&self) -> Vec<u32> {
        let block = Some(self.last).filter(|it| !self.iterations[it.0].is_empty()).or(self.last_in_loop);
        block.map_or(Vec::new(), |block| self.iterations[block.0].iter().map(|iteration| iteration + 1).collect())
    }

    /// As `in iteration 3, `.
    pub fn preamble(&self) -> String {
        let word = if self.iterations[self.last.0].is_empty() { "after" } else { "in" };
        in_words(&self.iteration()).map_or(String::new(), |it| format!("{word} {it}, "))
    }

    /// As ` in iteration 3`, for a value in a loop.
    pub fn label(&self, value: Value) -> String {
        let iteration = Vec::from_iter(self.iterations[self.body.block_of(value).0].iter().map(|it| it + 1));
        in_words(&iteration).map_or(String::new(), |words| format!(" in {words}"))
    }
}

fn in_words(iteration: &[u32]) -> Option<String> {
    (!iteration.is_empty())
        .then(|| format!("iteration {}", Vec::from_iter(iteration.iter().map(u32::to_string)).join(".")))
}
