//! The values that machine code computes, as one straight line of core operations.

mod addresses;
mod bytes;
mod inline;
mod nodes;
mod prune;
mod simplify;
mod transfers;

pub use addresses::Sum;
pub use bytes::Byte;
pub use inline::LEFT_UNDEFINED;
pub use nodes::{Graph, bits_of, lanes_of};
pub use transfers::LOADED;
