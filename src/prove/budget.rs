//! The time and memory that a proof may use.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{GaveUp, Provers};
use crate::ir::{Limit, Overrun, Work};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Ends every budget, now and from now on.
pub fn interrupt() {
    INTERRUPTED.store(true, Ordering::Relaxed);
}

pub fn is_interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}

/// How many times its worth a steady budget may take in wall time, beyond a few seconds of grace.
const BACKSTOP: u32 = 5;
const BACKSTOP_GRACE: Duration = Duration::from_secs(2);
/// An `Instant` cannot hold every `Duration`.
const FOREVER: Duration = Duration::from_secs(1 << 30);
/// How far past its end a step may run that does not watch the budget.
const OVERRUN: Duration = Duration::from_millis(500);

#[derive(Clone)]
pub struct Budget {
    deadline: Instant,
    /// Where a steady budget ends, on this thread's clock of work. Its deadline is only a backstop.
    end_of_work: Option<Duration>,
    pub memory_mb: u64,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    refuted_formulas: Mutex<FxHashMap<Vec<u8>, Provers>>,
    has_lost_solver: AtomicBool,
}

impl Budget {
    pub fn new(time: Duration, memory_mb: u64) -> Budget {
        Budget { deadline: Instant::now() + time.min(FOREVER), end_of_work: None, memory_mb, shared: Arc::default() }
    }

    /// It counts work, so the machine's speed and load change nothing. It must stay on the thread that made it.
    pub fn steady(worth: Duration, memory_mb: u64) -> Budget {
        Budget { end_of_work: Some(Work::done() + worth), ..Budget::new(worth * BACKSTOP + BACKSTOP_GRACE, memory_mb) }
    }

    pub fn is_steady(&self) -> bool {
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
        if is_interrupted() { Duration::ZERO } else { self.deadline.saturating_duration_since(Instant::now()) }
    }

    pub fn is_spent(&self) -> bool {
        self.remaining().is_zero()
    }

    /// Ends `job` by force soon after the budget, however large its input is.
    pub(super) fn enforce<T>(&self, job: impl FnOnce() -> T) -> Result<T, GaveUp> {
        let limit = Limit {
            deadline: self.deadline + OVERRUN,
            end_of_work: self.end_of_work.map(|end| end + OVERRUN),
            bytes: self.memory_mb.saturating_mul(1 << 20),
        };
        limit.enforce(job).map_err(|overrun| if overrun == Overrun::Time { GaveUp::Time } else { GaveUp::Memory })
    }

    /// Whether any machine would have come to the same result with it.
    pub fn is_repeatable(&self) -> bool {
        self.is_steady() && !self.wall_time().is_zero() && !self.shared.has_lost_solver.load(Ordering::Relaxed)
    }

    pub(super) fn note_lost_solver(&self) {
        self.shared.has_lost_solver.store(true, Ordering::Relaxed);
    }

    /// The formulas, up to renaming, that this rule has shown to be unsatisfiable. Lanes repeat them.
    pub(super) fn refuted_formulas(&self) -> MutexGuard<'_, FxHashMap<Vec<u8>, Provers>> {
        self.shared.refuted_formulas.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A fraction of what remains.
    pub fn share(&self, fraction: f64) -> Budget {
        self.cut_to(self.remaining().mul_f64(fraction))
    }

    pub fn at_most(&self, milliseconds: u64) -> Budget {
        self.cut_to(Duration::from_millis(milliseconds))
    }

    /// For a step that is worth more time than may be left.
    pub fn at_least(&self, milliseconds: u64) -> Budget {
        let time = self.remaining().max(Duration::from_millis(milliseconds));
        if self.is_steady() { Budget::steady(time, self.memory_mb) } else { Budget::new(time, self.memory_mb) }
    }

    fn cut_to(&self, time: Duration) -> Budget {
        match self.end_of_work {
            Some(end) => Budget { end_of_work: Some(end.min(Work::done() + time)), ..self.clone() },
            None => Budget { deadline: self.deadline.min(Instant::now() + time), ..self.clone() },
        }
    }

    /// In parallel, unless the budget is steady.
    pub(super) fn map<T: Sync, R: Send>(&self, items: &[T], work: impl Fn(usize, &T) -> R + Sync) -> Vec<R> {
        match self.is_steady() || items.len() == 1 {
            true => items.iter().enumerate().map(|(number, item)| work(number, item)).collect(),
            false => items.par_iter().enumerate().map(|(number, item)| work(number, item)).collect(),
        }
    }
}
