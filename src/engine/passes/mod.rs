//! What changes a graph: the combiner, the legaliser, and the expansion of what LLVM IR lacks.

pub mod combine;
pub mod expand;
pub mod fire;
pub mod legalise;
pub mod stage;
mod transform;
