//! Finds the inputs, and checks their rules and functions in parallel.

mod audit;
mod cache;
pub mod corpus;
mod decide;
mod digest;
pub mod files;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
pub mod gate;
pub mod library;
pub mod rewriting;
mod schedule;
mod shell;

use std::hash::Hash;
use std::sync::Arc;
use std::time::Duration;

pub use cache::Cache;
pub use decide::was_interrupted;

use crate::engine::Proving;
use crate::ir::Rewrite;
use crate::prove::{Settings, Undef};
use crate::report::{Fault, Outcome};
use crate::syntax::{Claim, Diagnostic, Entry};

const BUG: &str = "an internal check failed; this is a bug in foldproof";

/// Why a whole run cannot go on.
pub enum Refusal {
    Said(String),
    At(Box<Fault>),
}

impl Refusal {
    fn at(file: &crate::syntax::Source) -> impl Fn(Diagnostic) -> Refusal {
        |fault| Refusal::At(Box::new(Fault::new(file, fault)))
    }

    pub fn to_write(path: &std::path::Path) -> impl Fn(std::io::Error) -> Refusal {
        |cause| Refusal::Said(format!("cannot write {}: {}", path.display(), cause.kind()))
    }
}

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
    /// How much of an input may be undef, if `undef` is set.
    pub(crate) undef_model: Undef,
    pub(crate) memory_mb: u64,
    pub(crate) all_widths: bool,
    pub(crate) only_z3: bool,
    /// Whether `timeout` is counted in work, which is the same on every machine.
    pub(crate) is_steady: bool,
    pub(crate) cache: Option<Arc<Cache>>,
    /// Whether each proof is checked again by other routes.
    pub(crate) audits: bool,
    /// A shell command that the audit gives its queries to as well.
    pub(crate) second_solver: Option<String>,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            timeout: Duration::from_secs(30),
            undef: true,
            undef_model: Undef::Bits,
            jobs: 0,
            memory_mb: 400,
            all_widths: false,
            only_z3: false,
            is_steady: false,
            cache: None,
            audits: false,
            second_solver: None,
        }
    }
}

impl Options {
    pub(crate) fn settings(&self) -> Settings {
        Settings { undef: if self.undef { self.undef_model } else { Undef::None }, only_z3: self.only_z3 }
    }

    pub(crate) fn proving(&self) -> Proving {
        Proving {
            settings: self.settings(),
            timeout: self.timeout,
            memory_mb: self.memory_mb,
            is_steady: self.is_steady,
        }
    }

    /// All that can change a proof. An audit comes after that, and is never kept.
    fn key(&self) -> impl Hash + Copy + use<> {
        let Options {
            timeout,
            undef,
            undef_model,
            jobs: _,
            memory_mb,
            all_widths,
            only_z3,
            is_steady,
            cache: _,
            audits: _,
            second_solver: _,
        } = *self;
        (timeout, undef, undef_model, memory_mb, all_widths, only_z3, is_steady)
    }
}

/// An entry's claim, lifted to all widths if that is asked for and it is a pair of functions.
pub fn claim(entry: &Entry, all_widths: bool) -> Result<Claim, Diagnostic> {
    let mut claim = entry.read()?;
    for variant in claim.variants.iter_mut().filter(|_| all_widths && !entry.is_rule) {
        let (lifted, written) = variant.lifted().map_err(|obstacle| {
            Diagnostic::unsupported(entry.sides[0].span, format_args!("lifting {obstacle} to all widths"))
        })?;
        claim.written.push(Rewrite { domain: written, ..lifted.clone() });
        *variant = lifted;
    }
    Ok(claim)
}

/// Checks every entry. `on_done` hears of each as it ends, with those that are now next in order.
pub fn check_all(entries: &[Entry], options: &Options, on_done: impl Fn(&[Outcome]) + Sync) -> Vec<Outcome> {
    schedule::map(entries.len(), options.jobs, |number| decide::check(&entries[number], options), on_done)
}

/// A file that cannot be read might have held a match, so its fault passes any filter.
pub fn is_wanted(entry: &Entry, filter: Option<&regex_lite::Regex>) -> bool {
    filter.is_none_or(|filter| filter.is_match(&entry.name) || entry.name.is_empty() && !entry.is_rule)
}

pub fn timeout(seconds: f64) -> Result<Duration, &'static str> {
    let is_allowed = seconds > 0.0 && seconds <= 1e7;
    is_allowed
        .then(|| Duration::from_secs_f64(seconds))
        .ok_or("expected a number of seconds above 0, and at most 10000000")
}
