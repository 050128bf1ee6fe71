//! Runs one process, and says what it and its children used.

use std::io::Read;
use std::process::{Command, Stdio};
use std::time::Instant;

pub struct Measured {
    pub output: String,
    pub cpu_seconds: f64,
    pub wall_seconds: f64,
    /// Of the largest process, not of their sum.
    pub peak_mb: f64,
}

#[expect(clippy::zombie_processes, reason = "`wait4` reaps the child")]
pub fn measure(command: &mut Command) -> Measured {
    let start = Instant::now();
    let spawned = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
    let mut child = spawned.unwrap_or_else(|cause| panic!("cannot run {command:?}: {cause}"));
    let mut output = String::new();
    child.stdout.take().expect("it is piped").read_to_string(&mut output).expect("the output is text");
    // SAFETY: `rusage` is plain data, and the process is a child that nothing else waits for.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::wait4(child.id() as libc::pid_t, std::ptr::null_mut(), 0, &mut usage);
        usage
    };
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    Measured {
        output,
        cpu_seconds: seconds(usage.ru_utime) + seconds(usage.ru_stime),
        wall_seconds: start.elapsed().as_secs_f64(),
        peak_mb: usage.ru_maxrss as f64 / 1024.0,
    }
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(f64::NAN)
}
