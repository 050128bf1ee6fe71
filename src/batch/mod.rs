//! Finds the inputs, and checks their rules and functions in parallel.

pub mod files;
pub mod rewriting;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::prove::{self, Budget, Settings};
use crate::report::Outcome;
use crate::syntax::{Claim, Diagnostic, Entry};

/// How to check. Start from [`Options::default`], and set the fields that should differ.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// For each rule or function.
    pub timeout: Duration,
    /// Whether inputs may be undef.
    pub undef: bool,
    /// Threads to use; 0 is one for each core.
    pub jobs: usize,
    pub(crate) memory_mb: u64,
    pub(crate) all_widths: bool,
    pub(crate) only_z3: bool,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            timeout: Duration::from_secs(30),
            undef: true,
            jobs: 0,
            memory_mb: 400,
            all_widths: false,
            only_z3: false,
        }
    }
}

impl Options {
    pub(crate) fn settings(&self) -> Settings {
        Settings { undef: self.undef, only_z3: self.only_z3 }
    }
}

/// An entry's claim, lifted to all widths if that is asked for and it is a pair of functions.
pub fn claim(entry: &Entry, all_widths: bool) -> Result<Claim, Diagnostic> {
    let mut claim = entry.read()?;
    for variant in claim.variants.iter_mut().filter(|_| all_widths && !entry.is_rule) {
        *variant = variant.lifted().map_err(|obstacle| {
            Diagnostic::unsupported(entry.sides[0].span, format_args!("lifting {obstacle} to all widths"))
        })?;
    }
    Ok(claim)
}

fn check(entry: &Entry, options: &Options) -> Outcome {
    let start = Instant::now();
    let checked = catch_unwind(AssertUnwindSafe(|| match claim(entry, options.all_widths) {
        Err(diagnostic) => Outcome::unread(entry, diagnostic),
        Ok(_) if prove::is_interrupted() => Outcome::undecided(entry, "interrupted".to_owned()),
        Ok(claim) => {
            let verdict = prove::prove(&claim, options.settings(), &Budget::new(options.timeout, options.memory_mb));
            Outcome::checked(entry, verdict, options.all_widths && !entry.is_rule)
        }
    }));
    let outcome = checked.unwrap_or_else(|_| {
        Outcome::undecided(entry, "an internal check failed; this is a bug in foldproof".to_owned())
    });
    Outcome { seconds: (start.elapsed().as_secs_f64() * 1e6).round() / 1e6, ..outcome }
}

/// Checks every entry. `on_done` hears of each as it ends, with those that are now next in order.
pub fn check_all(entries: &[Entry], options: &Options, on_done: impl Fn(&[Outcome]) + Sync) -> Vec<Outcome> {
    let (next, results) = (AtomicUsize::new(0), Mutex::new((Vec::new(), std::collections::BTreeMap::new())));
    let work = || {
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(entry) = entries.get(index) else { return };
            let outcome = check(entry, options);
            let (ordered, early) = &mut *results.lock().unwrap_or_else(PoisonError::into_inner);
            early.insert(index, outcome);
            let reported = ordered.len();
            while let Some(outcome) = early.remove(&ordered.len()) {
                ordered.push(outcome);
            }
            on_done(&ordered[reported..]);
        }
    };
    // Each thread takes whole entries, and helps with another's widths only when none is left.
    // Were entries stolen too, one could run on the clock of another.
    match rayon::ThreadPoolBuilder::new().num_threads(options.jobs).stack_size(8 << 20).build() {
        Ok(pool) => drop(pool.broadcast(|_| work())),
        Err(_) => work(),
    }
    prove::stop_workers();
    results.into_inner().unwrap_or_else(PoisonError::into_inner).0
}
