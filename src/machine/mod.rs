//! Lifts a function's assembly to the target of a rewrite whose source is its IR. `docs/assembly.md` has the model.

mod abi;
mod compiled;
mod forms;
mod graph;
mod lift;
mod replay;
#[cfg(test)]
mod tests;

pub use compiled::compiled;
pub use graph::{Graph, LOADED};
