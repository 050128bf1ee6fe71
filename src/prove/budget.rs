//! The time and memory that a proof may use.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::Provers;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Ends every budget, now and from now on.
pub fn interrupt() {
    INTERRUPTED.store(true, Ordering::Relaxed);
}

pub fn is_interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}

#[derive(Clone)]
pub struct Budget {
    deadline: Instant,
    pub memory_mb: u64,
    /// The formulas, up to renaming, that this rule has shown to be unsatisfiable. Lanes repeat them.
    pub(super) refuted_formulas: Arc<Mutex<FxHashMap<Vec<u8>, Provers>>>,
}

impl Budget {
    pub fn new(time: Duration, memory_mb: u64) -> Budget {
        Budget { deadline: Instant::now() + time, memory_mb, refuted_formulas: Arc::default() }
    }

    pub fn remaining(&self) -> Duration {
        if is_interrupted() { Duration::ZERO } else { self.deadline.saturating_duration_since(Instant::now()) }
    }

    pub fn is_spent(&self) -> bool {
        self.remaining().is_zero()
    }

    /// A fraction of what remains.
    pub fn share(&self, fraction: f64) -> Budget {
        Budget { deadline: Instant::now() + self.remaining().mul_f64(fraction), ..self.clone() }
    }

    pub fn at_most(&self, milliseconds: u64) -> Budget {
        Budget { deadline: self.deadline.min(Instant::now() + Duration::from_millis(milliseconds)), ..self.clone() }
    }
}
