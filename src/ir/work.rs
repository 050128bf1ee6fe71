//! A clock that counts work instead of time, so that it reads the same on every machine. Each thread has its own.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::{Duration, Instant};

#[cfg(panic = "abort")]
compile_error!("foldproof ends work that overruns by unwinding, so it cannot be built with `panic = \"abort\"`");

/// How many nanoseconds of work pass between two looks at the limit.
const LOOK_EVERY: u64 = 1 << 20;

thread_local! {
    static NANOSECONDS: Cell<u64> = const { Cell::new(0) };
    static NEXT_LOOK: Cell<u64> = const { Cell::new(u64::MAX) };
    static LIMIT: Cell<Option<Limit>> = const { Cell::new(None) };
}

/// Where work is abandoned.
#[derive(Clone, Copy)]
pub struct Limit {
    pub deadline: Instant,
    pub end_of_work: Option<Duration>,
    /// For any one structure.
    pub bytes: u64,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Overrun {
    Time,
    Memory,
}

impl Limit {
    fn is_passed(self) -> bool {
        Instant::now() > self.deadline || self.end_of_work.is_some_and(|end| Work::done() > end)
    }

    /// A job that passes the limit unwinds from wherever it is, so no loop in it needs a check of its own.
    pub fn enforce<T>(self, job: impl FnOnce() -> T) -> Result<T, Overrun> {
        if self.is_passed() {
            return Err(Overrun::Time);
        }
        let outer = LIMIT.replace(Some(self));
        // Counted from the job's start, so that what the thread did before changes nothing.
        let outer_look = NEXT_LOOK.replace(NANOSECONDS.get().saturating_add(LOOK_EVERY));
        let ending = catch_unwind(AssertUnwindSafe(job));
        LIMIT.set(outer);
        NEXT_LOOK.set(outer_look);
        ending.map_err(|cause| *cause.downcast().unwrap_or_else(|panic| resume_unwind(panic)))
    }

    /// Tells the limit that is in force, if any, that a structure has grown to this size.
    pub fn note_size(bytes: usize) {
        if LIMIT.get().is_some_and(|limit| bytes as u64 > limit.bytes) {
            resume_unwind(Box::new(Overrun::Memory));
        }
    }
}

/// Each is worth about the nanoseconds that it takes on a recent server.
#[derive(Clone, Copy)]
pub enum Work {
    TermMade = 300,
    TermVisited = 70,
    TermComputed = 60,
    AccessCompared = 15,
    LaneInterpreted = 200,
    DiagramStep = 50,
    /// A literal that is set, or a few numbers of a pivot.
    SatStep = 40,
    /// On 1,024 inputs.
    GateOnBlock = 10,
    /// On 512 inputs of 32 bits.
    StepOnLanes = 45,
    IntervalStep = 55,
    /// One machine word at one point of a search.
    WordComputed = 3,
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
        let now = NANOSECONDS.get().saturating_add((self as u64).saturating_mul(count as u64));
        NANOSECONDS.set(now);
        if now >= NEXT_LOOK.get() {
            Work::look_at_limit(now);
        }
    }

    #[cold]
    fn look_at_limit(now: u64) {
        NEXT_LOOK.set(now.saturating_add(LOOK_EVERY));
        if LIMIT.get().is_some_and(Limit::is_passed) {
            resume_unwind(Box::new(Overrun::Time));
        }
    }

    /// How many fit in `time`.
    pub fn count_in(self, time: Duration) -> u128 {
        time.as_nanos() / self as u128
    }

    pub fn done() -> Duration {
        Duration::from_nanos(NANOSECONDS.get())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_job_ends_at_its_limit_and_a_panic_is_not_taken_for_that() {
        let limit = Limit {
            deadline: Instant::now() + Duration::from_secs(3600),
            end_of_work: Some(Work::done() + Duration::from_secs(1)),
            bytes: 100,
        };
        assert_eq!(limit.enforce(|| 7), Ok(7));
        assert_eq!(limit.enforce(|| Limit::note_size(101)), Err(Overrun::Memory));
        assert!(catch_unwind(|| limit.enforce(|| resume_unwind(Box::new("a fault")))).is_err());
        assert_eq!(limit.enforce(|| (0..1 << 30).for_each(|_| Work::TermMade.charge(1))), Err(Overrun::Time));
        assert_eq!(limit.enforce(|| 7), Err(Overrun::Time));
        Work::Query.charge(1);
    }
}
