//! The parent's side: starts workers when they are first needed, and kills those that overrun.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::launch;
use super::protocol::{GREETING, Request, Response, WORKER_VARIABLE};
use crate::prove::answer::GaveUp;
use crate::prove::cancel::CancelToken;

/// How long past its own time limit Z3 may take to notice it.
const GRACE: Duration = Duration::from_millis(60);
/// How often a wait for a worker looks at the cancel token.
const POLL: Duration = Duration::from_millis(20);

/// The workers end when it is dropped.
pub struct Pool {
    idle: Mutex<Vec<Worker>>,
    memory_mb: u64,
    program: Option<PathBuf>,
}

impl Pool {
    pub fn new(memory_mb: u64, program: Option<PathBuf>) -> Pool {
        Pool { idle: Mutex::default(), memory_mb, program }
    }

    pub fn memory_mb(&self) -> u64 {
        self.memory_mb
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Worker>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn take(&self) -> Result<Worker, GaveUp> {
        let waiting = self.idle().pop();
        if let Some(mut worker) = waiting
            && matches!(worker.process.try_wait(), Ok(None))
        {
            return Ok(worker);
        }
        Worker::start(self).map_err(|cause| GaveUp::Other(format!("the solver could not be started: {cause}")))
    }

    pub fn give_back(&self, worker: Worker) {
        self.idle().push(worker);
    }
}

pub struct Worker {
    process: Child,
    requests: Sender<String>,
    responses: Receiver<Result<String, GaveUp>>,
}

impl Worker {
    fn start(pool: &Pool) -> std::io::Result<Worker> {
        let mut command = launch::command(pool.program.as_deref())?;
        command.env(WORKER_VARIABLE, pool.memory_mb.to_string());
        // The command line's allocator would set aside a gigabyte, which Z3 may need under `ulimit -v`.
        command.env("MIMALLOC_ARENA_RESERVE", "32MiB");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        // In its own group it does not see the terminal's Ctrl-C, which the parent handles.
        let mut process =
            command.process_group(0).spawn().map_err(|cause| launch::explained(cause, pool.program.as_deref()))?;
        let input = process.stdin.take().expect("it is piped");
        let output = BufReader::new(process.stdout.take().expect("it is piped"));
        let (requests, pending) = mpsc::channel();
        let (done, responses) = mpsc::channel();
        let worker = Worker { process, requests, responses };
        // Writing can block as well as reading, so neither happens on the thread that keeps time.
        std::thread::Builder::new().stack_size(128 << 10).spawn(move || relay(input, output, pending, done))?;
        Ok(worker)
    }

    /// Also gives the steps that Z3 took.
    pub fn ask(
        &mut self,
        request: &Request,
        time: Duration,
        cancel: &CancelToken,
    ) -> Result<(Response, usize), GaveUp> {
        let end = Instant::now() + time + GRACE;
        self.requests.send(serde_json::to_string(request).expect("a request is plain data") + "\n").ok();
        while Instant::now() < end && !cancel.is_cancelled() {
            match self.responses.recv_timeout(POLL) {
                Ok(line) => {
                    return serde_json::from_str(&line?)
                        .map_err(|_| GaveUp::because("the solver's answer could not be read"));
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(GaveUp::because("the solver crashed, or ran out of memory"));
                }
            }
        }
        Err(GaveUp::Time)
    }
}

fn relay(mut input: impl Write, output: impl BufRead, pending: Receiver<String>, done: Sender<Result<String, GaveUp>>) {
    let mut lines = output.lines().map_while(Result::ok);
    if lines.next().as_deref() != Some(GREETING) {
        let reason = format!("the solver could not be started: no worker of this version answered; {}", launch::ADVICE);
        done.send(Err(GaveUp::Other(reason))).ok();
        return;
    }
    for request in pending {
        let response = input.write_all(request.as_bytes()).ok().and_then(|()| lines.next());
        if response.is_none_or(|response| done.send(Ok(response)).is_err()) {
            return;
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}
