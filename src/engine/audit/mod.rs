//! What becomes of rules on the engine, for the gate.

pub mod interactions;
pub mod probe;
