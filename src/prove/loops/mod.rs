//! A pair of functions with loops: proved in step, or unrolled whole, or else checked to a bound.

mod cut;
mod footprint;
mod in_step;
mod invariants;
mod ladder;
mod likeness;
mod pairing;
mod ranking;
mod relation;
mod runs;
mod search;
mod steadiness;
mod sunk;
mod unrolled;

pub use ladder::decide;
#[cfg(test)]
pub use {in_step::prove as prove_in_step, unrolled::prove_whole};
