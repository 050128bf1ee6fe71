//! The worker's side: reads queries from standard input and answers on standard output.

use std::io::{BufRead, Write};
use std::sync::mpsc;

use z3::{Params, SatResult, Solver, StatisticsValue, Tactic};

use super::protocol::{GREETING, Request, Response, Setting, Strategy, WORKER_VARIABLE};

const STACK_BYTES: u64 = 8 << 20;

/// A worker is the running program, started again. Taking over before `main` lets any
/// program that links this library serve as its own worker, test binaries included.
#[used]
#[cfg_attr(target_vendor = "apple", unsafe(link_section = "__DATA,__mod_init_func"))]
#[cfg_attr(not(target_vendor = "apple"), unsafe(link_section = ".init_array"))]
static TAKE_OVER: extern "C" fn() = {
    extern "C" fn take_over() {
        if let Some(megabytes) = std::env::var(WORKER_VARIABLE).ok().and_then(|text| text.parse().ok()) {
            serve(megabytes);
        }
    }
    take_over
};

pub fn version() -> String {
    z3::full_version().trim_start_matches("Z3 ").to_owned()
}

/// What the limit on data already counts. The program's allocator may have set aside far more than it uses.
fn data_bytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kilobytes = status.split_once("VmData:")?.1.split_whitespace().next()?;
    Some(kilobytes.parse::<u64>().ok()? << 10)
}

fn serve(megabytes: u64) -> ! {
    let limit = |resource, bytes: u64| {
        // SAFETY: the pointer is to a live local.
        unsafe { libc::setrlimit(resource, &libc::rlimit { rlim_cur: bytes, rlim_max: bytes }) };
    };
    limit(libc::RLIMIT_DATA, megabytes.saturating_mul(1 << 20).saturating_add(STACK_BYTES + data_bytes().unwrap_or(0)));
    limit(libc::RLIMIT_CORE, 0);
    // With no memory left, printing a backtrace could hang.
    std::panic::set_hook(Box::new(|_| leave()));
    // Z3 otherwise installs a handler of its own around each query.
    z3::set_global_param("ctrl_c", "false");

    if writeln!(std::io::stdout(), "{GREETING}").is_err() {
        leave();
    }
    let (sender, requests) = mpsc::channel();
    // Standard input closes when the parent dies, however it dies and whatever Z3 is doing.
    let listen = move || {
        for line in std::io::stdin().lock().lines().map_while(Result::ok) {
            sender.send(line).ok();
        }
        leave();
    };
    if std::thread::Builder::new().stack_size(64 << 10).spawn(listen).is_ok() {
        for request in requests.iter().map_while(|line| serde_json::from_str(&line).ok()) {
            let reply = move || {
                let response = serde_json::to_string(&answer(request)).expect("a response is plain data");
                writeln!(std::io::stdout(), "{response}").is_ok()
            };
            // Each thread has a Z3 context of its own, so no earlier query changes the course of this one.
            let thread = std::thread::Builder::new().stack_size(STACK_BYTES as usize).spawn(reply);
            if !thread.is_ok_and(|thread| thread.join().unwrap_or(false)) {
                break;
            }
        }
    }
    leave()
}

fn leave() -> ! {
    // SAFETY: it ends the process without running destructors that Z3 may be racing with.
    unsafe { libc::_exit(0) }
}

fn new_solver(strategy: Strategy) -> Solver {
    let tactics = strategy.tactics().iter().map(|name| Tactic::new(name));
    tactics.reduce(|all, next| all.and_then(&next)).map_or_else(Solver::new, |tactic| tactic.solver())
}

/// Also gives the steps that it took, if they are limited.
fn answer(request: Request) -> (Response, usize) {
    let (solver, is_limited) = (new_solver(request.strategy), request.steps.is_some());
    let response = check(&solver, request);
    let steps = match is_limited.then(|| solver.get_statistics().value("rlimit count")).flatten() {
        Some(StatisticsValue::UInt(steps)) => steps as usize,
        Some(StatisticsValue::Double(steps)) => steps as usize,
        None => 0,
    };
    (response, steps)
}

fn check(solver: &Solver, request: Request) -> Response {
    let mut params = Params::new();
    params.set_u32("timeout", request.milliseconds.max(1));
    // 0 would be no limit.
    request.steps.into_iter().for_each(|steps| params.set_u32("rlimit", steps.max(1)));
    match request.strategy.setting() {
        Some((name, Setting::Number(number))) => params.set_u32(name, number),
        Some((name, Setting::Off)) => params.set_bool(name, false),
        None => {}
    }
    solver.set_params(&params);
    solver.from_string(request.script);
    // Z3 adds nothing from a script that has an error, and reports none.
    if solver.get_assertions().is_empty() {
        return Response::Unknown("Z3 could not read the query".to_owned());
    }
    match (solver.check(), solver) {
        (SatResult::Unsat, _) => Response::Unsat,
        (SatResult::Unknown, solver) => Response::Unknown(solver.get_reason_unknown().unwrap_or_default()),
        (SatResult::Sat, solver) => Response::Sat(solver.get_model().map_or(Vec::new(), |model| {
            let constants = model.iter().filter(|declaration| declaration.arity() == 0);
            constants
                .filter_map(|constant| Some((constant.name(), model.eval(&constant.apply(&[]), true)?.to_string())))
                .collect()
        })),
    }
}
