//! Counterexamples: the search for one, its shrinking, and its replay on the interpreter.

mod caveats;
pub mod confirm;
pub mod counterexample;
pub mod needs;
pub mod replay;
pub mod sample;
pub mod scene;
pub mod search;
pub mod shrink;
mod world;
