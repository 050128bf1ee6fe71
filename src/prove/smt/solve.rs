//! One query to Z3, within a budget.

use std::hash::BuildHasher;
use std::time::Instant;

use num_bigint::BigUint;
use num_traits::Num;
use rustc_hash::FxBuildHasher;

use super::protocol::{Request, Response, Setting, Strategy};
use super::script::Script;
use crate::ir::Work;
use crate::prove::answer::{Answer, GaveUp, Provers};
use crate::prove::budget::Budget;
use crate::term::{Assignment, Var};

/// A proof is credited to `method`. A model has the constants that are named `v` and a number.
pub fn solve(method: &'static str, script: &Script, strategy: Strategy, budget: &Budget) -> Answer {
    if budget.is_spent() {
        return Answer::Unknown(GaveUp::Time);
    }
    let clamped = |number: u128| u32::try_from(number).unwrap_or(u32::MAX);
    let request = Request {
        script: script.to_string(),
        strategy,
        milliseconds: clamped(budget.wall_time().as_millis()),
        steps: budget.is_deterministic().then(|| clamped(Work::SolverStep.count_in(budget.remaining()))),
    };
    let start = Instant::now();
    let (answer, steps) = ask(method, &request, budget).unwrap_or_else(|reason| {
        budget.note_lost_solver();
        (Answer::Unknown(reason), 0)
    });
    if let Some(log) = &budget.resources().queries {
        log.keep(budget.rule(), method, &transcript(&request, &answer, start));
    }
    Work::Query.charge(1);
    Work::QueryByte.charge(request.script.len());
    Work::SolverStep.charge(steps);
    answer
}

/// For a query about integers whose model would mean nothing.
pub fn is_unsat(method: &'static str, script: &Script, strategy: Strategy, budget: &Budget) -> bool {
    // A collision would only lose a proof.
    let hash = FxBuildHasher.hash_one(script);
    if budget.failed_queries().contains(&hash) {
        return false;
    }
    let answer = solve(method, script, strategy, budget);
    if let Answer::Sat(_) = answer {
        budget.failed_queries().insert(hash);
    }
    answer.is_unsat()
}

/// With the steps that Z3 took. `Err` if the worker is lost.
fn ask(method: &'static str, request: &Request, budget: &Budget) -> Result<(Answer, usize), GaveUp> {
    let resources = budget.resources();
    let mut worker = resources.workers.take()?;
    let (response, steps) = worker.ask(request, budget.wall_time(), &resources.cancel)?;
    let mentions = |reason: &str, words: &[&str]| words.iter().any(|word| reason.contains(word));
    let answer = match response {
        Response::Unsat => Answer::Unsat(Provers::of(method)),
        Response::Sat(constants) => Answer::Sat(model(&constants)),
        Response::Unknown(reason) if mentions(&reason, &["memory", "alloc"]) => return Err(GaveUp::Memory),
        Response::Unknown(reason) if mentions(&reason, &["timeout", "cancel", "resource"]) => {
            Answer::Unknown(GaveUp::Time)
        }
        Response::Unknown(_) if budget.is_spent() || request.steps.is_some_and(|most| steps >= most as usize) => {
            Answer::Unknown(GaveUp::Time)
        }
        // After an error the solver's state is in doubt, so the worker is not kept.
        Response::Unknown(reason) => {
            return Ok((Answer::Unknown(GaveUp::Other(format!("Z3 gave up: {reason}"))), steps));
        }
    };
    resources.workers.give_back(worker);
    Ok((answer, steps))
}

fn model(constants: &[(String, String)]) -> Assignment {
    let entry = |(name, value): &(String, String)| Some((Var(name.strip_prefix('v')?.parse().ok()?), number(value)?));
    constants.iter().filter_map(entry).collect()
}

fn number(text: &str) -> Option<BigUint> {
    match (text, text.get(..2)) {
        ("true" | "false", _) => Some((text == "true").into()),
        (_, Some("#x")) => BigUint::from_str_radix(&text[2..], 16).ok(),
        (_, Some("#b")) => BigUint::from_str_radix(&text[2..], 2).ok(),
        _ => text.parse().ok(),
    }
}

/// The query as a file that Z3 can run, under a note of what came of it.
fn transcript(request: &Request, answer: &Answer, start: Instant) -> String {
    let word = match answer {
        Answer::Unsat(_) => "unsat",
        Answer::Sat(_) => "sat",
        Answer::Unknown(_) => "unknown",
    };
    let option = match request.strategy.setting() {
        Some((name, Setting::Number(number))) => format!("(set-option :smt.{name} {number})\n"),
        Some((name, Setting::Off)) => format!("(set-option :smt.{name} false)\n"),
        None => String::new(),
    };
    let check = match request.strategy.tactics() {
        [] => "(check-sat)".to_owned(),
        tactics => format!("(check-sat-using (then {}))", tactics.join(" ")),
    };
    format!("; {word} after {:.3} s\n{option}{}{check}\n", start.elapsed().as_secs_f64(), request.script)
}
