//! Typed SMT-LIB, and Z3 in worker processes that can be killed: it may ignore its limits, or abort.

pub mod bit_vectors;
#[cfg(test)]
pub mod evaluate;
pub mod expression;
mod floats;
mod launch;
pub mod pool;
mod protocol;
pub mod script;
mod solve;
mod worker;

pub use protocol::Strategy;
pub use solve::{is_unsat, solve};
pub use worker::version;
