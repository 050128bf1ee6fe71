//! The parent's side: starts workers when they are first needed, and kills those that overrun.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use num_bigint::BigUint;
use num_traits::Num;

use super::{Request, Response, Strategy, worker};
use crate::ir::Work;
use crate::prove::answer::{Answer, GaveUp, Provers};
use crate::prove::budget::{Budget, is_interrupted};
use crate::term::Var;

/// How long past its own time limit Z3 may take to notice it.
const GRACE: Duration = Duration::from_millis(60);

static IDLE: Mutex<Vec<Worker>> = Mutex::new(Vec::new());

fn idle() -> MutexGuard<'static, Vec<Worker>> {
    IDLE.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Worker {
    process: Child,
    memory_mb: u64,
    requests: Sender<String>,
    responses: Receiver<String>,
}

impl Worker {
    fn start(memory_mb: u64) -> std::io::Result<Worker> {
        let mut command = Command::new(std::env::current_exe()?);
        command
            .env(worker::VARIABLE, memory_mb.to_string())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        // In its own group it does not see the terminal's Ctrl-C, which the parent handles.
        let mut process = command.process_group(0).spawn()?;
        let (mut input, mut output) =
            (process.stdin.take().expect("it is piped"), BufReader::new(process.stdout.take().expect("it is piped")));
        let ((requests, pending), (done, responses)) = (mpsc::channel::<String>(), mpsc::channel());
        let worker = Worker { process, memory_mb, requests, responses };
        // Writing can block as well as reading, so neither happens on the thread that keeps time.
        std::thread::Builder::new().stack_size(128 << 10).spawn(move || {
            for request in pending {
                let mut response = String::new();
                let is_answered = input
                    .write_all(request.as_bytes())
                    .and_then(|()| output.read_line(&mut response))
                    .is_ok_and(|length| length > 0);
                if !is_answered || done.send(response).is_err() {
                    return;
                }
            }
        })?;
        Ok(worker)
    }

    fn ask(&mut self, request: &Request, budget: &Budget) -> Result<(Response, usize), GaveUp> {
        let end = Instant::now() + budget.wall_time() + GRACE;
        self.requests.send(serde_json::to_string(request).expect("a request is plain data") + "\n").ok();
        while Instant::now() < end && !is_interrupted() {
            match self.responses.recv_timeout(Duration::from_millis(20)) {
                Ok(line) => {
                    return serde_json::from_str(&line)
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

impl Drop for Worker {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

/// Ends the idle workers. They would also end when this process does, but unaccounted for.
pub fn stop_workers() {
    idle().clear();
}

/// Checks an SMT-LIB script. A model has the constants named `v` and a number.
pub fn solve(script: String, strategy: Strategy, budget: &Budget) -> Answer {
    if budget.is_spent() {
        return Answer::Unknown(GaveUp::Time);
    }
    let waiting = idle().pop().and_then(|mut worker| {
        (worker.memory_mb == budget.memory_mb && matches!(worker.process.try_wait(), Ok(None))).then_some(worker)
    });
    let lost = |reason: GaveUp| {
        budget.note_lost_solver();
        Answer::Unknown(reason)
    };
    let mut worker = match waiting.map_or_else(|| Worker::start(budget.memory_mb), Ok) {
        Ok(worker) => worker,
        Err(cause) => return lost(GaveUp::Other(format!("the solver could not be started: {cause}"))),
    };
    let clamped = |number: u128| u32::try_from(number).unwrap_or(u32::MAX);
    let request = Request {
        script,
        strategy,
        milliseconds: clamped(budget.wall_time().as_millis()),
        steps: budget.is_steady().then(|| clamped(Work::SolverStep.count_in(budget.remaining()))),
    };
    let response = worker.ask(&request, budget).map(|(response, steps)| {
        Work::Query.charge(1);
        Work::QueryByte.charge(request.script.len());
        Work::SolverStep.charge(steps);
        response
    });
    let answer = match response {
        Ok(Response::Unsat) => Answer::Unsat(Provers::Z3),
        Ok(Response::Sat(model)) => Answer::Sat(
            model
                .iter()
                .filter_map(|(name, value)| Some((Var(name.strip_prefix('v')?.parse().ok()?), number(value)?)))
                .collect(),
        ),
        Ok(Response::Unknown(reason)) if reason.contains("memory") || reason.contains("alloc") => {
            return lost(GaveUp::Memory);
        }
        Ok(Response::Unknown(reason))
            if ["timeout", "cancel", "resource"].iter().any(|word| reason.contains(word)) || budget.is_spent() =>
        {
            Answer::Unknown(GaveUp::Time)
        }
        // After an error the solver's state is in doubt, so the worker is not kept.
        Ok(Response::Unknown(reason)) => return Answer::Unknown(GaveUp::Other(format!("Z3 gave up: {reason}"))),
        Err(gave_up) => return lost(gave_up),
    };
    idle().push(worker);
    answer
}

fn number(text: &str) -> Option<BigUint> {
    match (text, text.get(..2)) {
        ("true" | "false", _) => Some((text == "true").into()),
        (_, Some("#x")) => BigUint::from_str_radix(&text[2..], 16).ok(),
        (_, Some("#b")) => BigUint::from_str_radix(&text[2..], 2).ok(),
        _ => text.parse().ok(),
    }
}
