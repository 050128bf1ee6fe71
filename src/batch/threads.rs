//! Shares numbered jobs among threads.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

/// Starts the jobs in order, on `threads` threads or, with 0, on one for each core.
pub fn each(count: usize, threads: usize, job: impl Fn(usize) + Sync) {
    let next = AtomicUsize::new(0);
    let numbers = || std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|it| *it < count);
    // Each thread takes whole jobs, and helps with another's widths only when none is left.
    // Were jobs stolen too, one could run on the clock of another.
    on_each(threads, || numbers().for_each(&job));
}

/// Runs `work` once on each thread.
pub fn on_each(threads: usize, work: impl Fn() + Sync) {
    match rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(8 << 20).build() {
        Ok(pool) => drop(pool.broadcast(|_| work())),
        Err(_) => work(),
    }
}

/// `on_done` hears of each job as it ends, with the results that are now next in order.
pub fn map<T: Send>(
    count: usize,
    threads: usize,
    job: impl Fn(usize) -> T + Sync,
    on_done: impl Fn(&[T]) + Sync,
) -> Vec<T> {
    let results = Mutex::new((Vec::new(), BTreeMap::new()));
    each(count, threads, |number| {
        let result = job(number);
        let (ordered, early) = &mut *results.lock().unwrap_or_else(PoisonError::into_inner);
        early.insert(number, result);
        let reported = ordered.len();
        while let Some(result) = early.remove(&ordered.len()) {
            ordered.push(result);
        }
        on_done(&ordered[reported..]);
    });
    results.into_inner().unwrap_or_else(PoisonError::into_inner).0
}
