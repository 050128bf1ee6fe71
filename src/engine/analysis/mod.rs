//! What is known of a node, and what is wanted of it. Each answer is computed afresh, to a
//! bounded depth: a rewrite may turn poison into any value, so a remembered fact could go stale.

mod defined;
mod demand;
mod facts;
mod known;
#[cfg(test)]
mod tests;

pub use facts::Fact;

const DEPTH: u32 = 6;
