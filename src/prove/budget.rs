//! The time and memory that a proof may use, and what all its steps share.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::answer::{GaveUp, Provers};
use super::cancel::CancelToken;
use super::smt::pool::Pool;
use super::trace::{QueryLog, Timing, Timings};
use crate::ir::{Limit, Overrun, Work};

/// How many times its worth a deterministic budget may take in wall time, beyond a few seconds of grace.
const BACKSTOP: u32 = 5;
const BACKSTOP_GRACE: Duration = Duration::from_secs(2);
/// An `Instant` cannot hold every `Duration`.
const FOREVER: Duration = Duration::from_secs(1 << 30);
/// How far past its end a step may run that does not watch the budget.
const OVERRUN: Duration = Duration::from_millis(500);

/// What the proofs of one verifier share.
pub struct Resources {
    pub workers: Pool,
    pub cancel: CancelToken,
    pub queries: Option<QueryLog>,
    pub keeps_timings: bool,
}

/// A part of a budget: a share of what remains, up to a time.
#[derive(Clone, Copy, Debug)]
pub struct Slice {
    share: f64,
    most: Duration,
}

impl Slice {
    pub const ALL: Slice = Slice::share(1.0);

    pub const fn share(share: f64) -> Slice {
        Slice { share, most: Duration::MAX }
    }

    pub const fn millis(most: u64) -> Slice {
        Slice::ALL.up_to_millis(most)
    }

    pub const fn up_to_millis(self, most: u64) -> Slice {
        Slice { most: Duration::from_millis(most), ..self }
    }

    /// With its time, but not its share, divided among `parts`.
    pub fn among(self, parts: usize) -> Slice {
        Slice { most: self.most / parts.clamp(1, u32::MAX as usize) as u32, ..self }
    }

    /// With a smaller share, the more `others` there are to come.
    pub fn leaving_room_for(self, others: usize) -> Slice {
        Slice { share: self.share / (others as f64 + 1.0).sqrt(), ..self }
    }

    pub fn at_least(self, least: Duration) -> Slice {
        Slice { most: self.most.max(least), ..self }
    }
}

#[derive(Clone)]
pub struct Budget {
    deadline: Instant,
    /// Where a deterministic budget ends, on this thread's clock of work. Its deadline is only a backstop.
    end_of_work: Option<Duration>,
    shared: Arc<Shared>,
}

/// What the steps of one proof share.
struct Shared {
    resources: Arc<Resources>,
    rule: String,
    unsat_formulas: Mutex<FxHashMap<Vec<u8>, Provers>>,
    failed_queries: Mutex<FxHashSet<u64>>,
    outgrown_diagrams: Mutex<FxHashMap<(u64, usize), u64>>,
    has_lost_solver: AtomicBool,
    timings: Timings,
}

impl Budget {
    /// A deterministic one counts work, so the machine's speed and load change nothing. It must stay on the thread
    /// that made it.
    pub fn new(resources: Arc<Resources>, rule: &str, time: Duration, deterministic: bool) -> Budget {
        let shared = Shared {
            resources,
            rule: rule.to_owned(),
            unsat_formulas: Mutex::default(),
            failed_queries: Mutex::default(),
            outgrown_diagrams: Mutex::default(),
            has_lost_solver: AtomicBool::new(false),
            timings: Timings::default(),
        };
        Budget::starting_now(Arc::new(shared), time, deterministic)
    }

    fn starting_now(shared: Arc<Shared>, time: Duration, deterministic: bool) -> Budget {
        let time = time.min(FOREVER);
        let wall_time = if deterministic { time * BACKSTOP + BACKSTOP_GRACE } else { time };
        Budget { deadline: Instant::now() + wall_time, end_of_work: deterministic.then(|| Work::done() + time), shared }
    }

    pub fn is_deterministic(&self) -> bool {
        self.end_of_work.is_some()
    }

    pub fn remaining(&self) -> Duration {
        Work::BudgetCheck.charge(1);
        match (self.wall_time(), self.end_of_work) {
            (time, Some(end)) if !time.is_zero() => end.saturating_sub(Work::done()),
            (time, _) => time,
        }
    }

    pub fn wall_time(&self) -> Duration {
        if self.is_cancelled() { Duration::ZERO } else { self.deadline.saturating_duration_since(Instant::now()) }
    }

    pub fn is_spent(&self) -> bool {
        self.remaining().is_zero()
    }

    pub fn is_cancelled(&self) -> bool {
        self.resources().cancel.is_cancelled()
    }

    /// What has cut the work short from outside, if anything has.
    pub fn interruption(&self) -> Option<GaveUp> {
        if self.is_cancelled() {
            return Some(GaveUp::Cancelled);
        }
        (self.is_deterministic() && self.wall_time().is_zero()).then_some(GaveUp::Backstop)
    }

    /// Whether any machine would have come to the same result with it.
    pub fn is_repeatable(&self) -> bool {
        self.is_deterministic() && !self.wall_time().is_zero() && !self.shared.has_lost_solver.load(Ordering::Relaxed)
    }

    pub fn slice(&self, slice: Slice) -> Budget {
        let time = self.remaining().mul_f64(slice.share).min(slice.most);
        match self.end_of_work {
            Some(end) => Budget { end_of_work: Some(end.min(Work::done() + time)), ..self.clone() },
            None => Budget { deadline: self.deadline.min(Instant::now() + time), ..self.clone() },
        }
    }

    /// For a step that is worth more time than may be left.
    pub fn at_least(&self, time: Duration) -> Budget {
        Budget::starting_now(self.shared.clone(), self.remaining().max(time), self.is_deterministic())
    }

    /// Ends `job` by force soon after the budget, however large its input is.
    pub fn enforce<T>(&self, job: impl FnOnce() -> T) -> Result<T, GaveUp> {
        let limit = Limit {
            deadline: self.deadline + OVERRUN,
            end_of_work: self.end_of_work.map(|end| end + OVERRUN),
            bytes: self.resources().workers.memory_mb().saturating_mul(1 << 20),
        };
        limit.enforce(job).map_err(|overrun| if overrun == Overrun::Time { GaveUp::Time } else { GaveUp::Memory })
    }

    /// Runs a method or a step under its name, for `-v` and for a `tracing` subscriber.
    pub fn traced<T>(&self, method: &'static str, job: impl FnOnce() -> T) -> T {
        let _span = tracing::debug_span!("method", method, rule = self.rule()).entered();
        if self.resources().keeps_timings { self.shared.timings.measure(method, job) } else { job() }
    }

    pub fn timings(&self) -> Vec<Timing> {
        self.shared.timings.all()
    }

    pub fn resources(&self) -> &Resources {
        &self.shared.resources
    }

    pub fn rule(&self) -> &str {
        &self.shared.rule
    }

    pub fn note_lost_solver(&self) {
        self.shared.has_lost_solver.store(true, Ordering::Relaxed);
    }

    /// The formulas, up to renaming, that this rule has shown to be unsatisfiable. Lanes repeat them.
    pub fn unsat_formulas(&self) -> MutexGuard<'_, FxHashMap<Vec<u8>, Provers>> {
        self.shared.unsat_formulas.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Hashes of the queries that have failed for another cause than time, so that a second try would not help.
    pub fn failed_queries(&self) -> MutexGuard<'_, FxHashSet<u64>> {
        self.shared.failed_queries.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// By a formula's shape and a number of steps, the fewest input bits at which those were not enough.
    pub fn outgrown_diagrams(&self) -> MutexGuard<'_, FxHashMap<(u64, usize), u64>> {
        self.shared.outgrown_diagrams.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// In parallel, unless the budget is deterministic.
    pub fn map<T: Sync, R: Send>(&self, items: &[T], work: impl Fn(usize, &T) -> R + Sync) -> Vec<R> {
        if self.is_deterministic() || items.len() == 1 {
            items.iter().enumerate().map(|(number, item)| work(number, item)).collect()
        } else {
            items.par_iter().enumerate().map(|(number, item)| work(number, item)).collect()
        }
    }
}
