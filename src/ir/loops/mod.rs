//! Bodies with loops. Neither the encoder nor the interpreter takes one: it is first unrolled, or cut at its headers.

mod function;
mod graph;
mod nest;
mod unfold;

pub use function::Looping;
pub use graph::Graph;
pub use nest::{Loop, Nest};
pub use unfold::{Past, Treatment, Unfolded};
