//! What a proof covers.

mod describe;
mod extent;

pub use describe::ranges;
pub use extent::{Generality, Lanes, Scope, VariantScope, Widths};
