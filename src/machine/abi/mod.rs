//! Where arguments and results lie, and which registers a function keeps: the ELF ABIs, as LLVM applies them to IR.

mod convention;
mod deviations;
mod layout;
mod vectors;

pub use convention::Convention;
pub use deviations::target_features;
pub use layout::{Layout, Leaf, Location};
