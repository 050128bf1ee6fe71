//! What one proof did: the time that each method took, and the queries that it sent.

use std::cell::Cell;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

thread_local! {
    /// The time taken by the steps that ran inside the one that is running.
    static NESTED: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

/// All the runs of one method or step on one rule.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Timing {
    pub method: String,
    pub runs: usize,
    /// Summed over threads, and without the methods that it called.
    pub seconds: f64,
}

/// In the order in which each first ended.
#[derive(Default)]
pub struct Timings(Mutex<Vec<Timing>>);

impl Timings {
    pub fn measure<T>(&self, method: &str, job: impl FnOnce() -> T) -> T {
        let _running = Running { timings: self, method, outer: NESTED.take(), start: Instant::now() };
        job()
    }

    pub fn all(&self) -> Vec<Timing> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

/// It is counted when it is dropped, since a method that overruns is ended by unwinding.
struct Running<'r> {
    timings: &'r Timings,
    method: &'r str,
    outer: Duration,
    start: Instant,
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        let elapsed = self.start.elapsed();
        let seconds = elapsed.saturating_sub(NESTED.replace(self.outer + elapsed)).as_secs_f64();
        let mut all = self.timings.0.lock().unwrap_or_else(PoisonError::into_inner);
        match all.iter_mut().find(|timing| timing.method == self.method) {
            Some(timing) => {
                timing.runs += 1;
                timing.seconds += seconds;
            }
            None => all.push(Timing { method: self.method.to_owned(), runs: 1, seconds }),
        }
    }
}

/// Keeps each query in a file of its own.
#[derive(Debug)]
pub struct QueryLog {
    folder: PathBuf,
    count: AtomicUsize,
    complaint: OnceLock<String>,
}

/// Of a rule's name, in a file's.
const LONGEST_NAME: usize = 80;

impl QueryLog {
    pub fn new(folder: PathBuf) -> QueryLog {
        QueryLog { folder, count: AtomicUsize::new(0), complaint: OnceLock::new() }
    }

    /// Why a query could not be written, if one could not.
    pub fn complaint(&self) -> Option<&str> {
        self.complaint.get().map(String::as_str)
    }

    pub fn keep(&self, rule: &str, method: &str, text: &str) {
        let number = self.count.fetch_add(1, Ordering::Relaxed) + 1;
        let plain = |letter: char| if letter.is_ascii_alphanumeric() || letter == '_' { letter } else { '-' };
        let rule: String = rule.chars().take(LONGEST_NAME).map(plain).collect();
        let path = self.folder.join(format!("{number:06}.{rule}.{method}.smt2"));
        if let Err(cause) = std::fs::create_dir_all(&self.folder).and_then(|()| std::fs::write(path, text)) {
            self.complaint.get_or_init(|| format!("cannot write the queries to {}: {cause}", self.folder.display()));
        }
    }
}
