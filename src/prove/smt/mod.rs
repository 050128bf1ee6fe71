//! Z3, in worker processes that can be killed: it may ignore its limits, or abort.

mod pool;
mod print;
mod worker;

use serde::{Deserialize, Serialize};

pub use pool::{solve, stop_workers};
pub use print::{Quantifier, script};

/// How Z3 is set up for a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Strategy {
    Bits,
    Floats,
    Quantified,
    Linear,
    /// Linear arithmetic on the older engine, which succeeds on other problems.
    LinearSimplex,
    /// Integers, with functions and products.
    Arithmetic,
}

#[derive(Serialize, Deserialize)]
struct Request {
    script: String,
    strategy: Strategy,
    milliseconds: u32,
    /// Z3's `rlimit`.
    steps: Option<u32>,
}

#[derive(Debug, Serialize, Deserialize)]
enum Response {
    Unsat,
    /// Each constant's name, and its value as Z3 prints it.
    Sat(Vec<(String, String)>),
    Unknown(String),
}

pub fn version() -> String {
    z3::full_version().trim_start_matches("Z3 ").to_owned()
}
