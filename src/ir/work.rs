//! A clock that counts work instead of time, so that it reads the same on every machine. Each thread has its own.

use std::cell::Cell;
use std::time::Duration;

thread_local! {
    static NANOSECONDS: Cell<u64> = const { Cell::new(0) };
}

/// Each is worth about the nanoseconds that it takes on a recent server.
#[derive(Clone, Copy)]
pub enum Work {
    TermMade = 300,
    TermVisited = 70,
    TermComputed = 60,
    DiagramStep = 50,
    Monomial = 150,
    /// It stands for what no other kind counts, so every loop that watches a budget ends.
    BudgetCheck = 1000,
    Query = 3_000_000,
    QueryByte = 100,
    /// One of Z3's `rlimit`.
    SolverStep = 400,
    /// A cell of a multiplier or divider that Z3 builds, which its `rlimit` does not count.
    ProductCell = 3000,
}

impl Work {
    pub fn charge(self, count: usize) {
        NANOSECONDS.set(NANOSECONDS.get().saturating_add((self as u64).saturating_mul(count as u64)));
    }

    /// How many fit in `time`.
    pub fn count_in(self, time: Duration) -> u128 {
        time.as_nanos() / self as u128
    }

    pub fn done() -> Duration {
        Duration::from_nanos(NANOSECONDS.get())
    }
}
