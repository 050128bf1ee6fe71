//! Decides a quantifier-free formula at fixed widths.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::fingerprint;
use super::schedule::{self, Effort, Round};
use crate::prove::answer::{Answer, GaveUp, Provers};
use crate::prove::budget::Budget;
use crate::prove::methods::method::{self, Step};
use crate::prove::methods::z3::FAST_MATH;
use crate::prove::transform::cases::Case;
use crate::prove::transform::{indices, opaque};
use crate::term::{Assignment, FALSE, TRUE, Term, Terms};

/// How many times a formula is split into the cases of a disjunction.
const SPLITS: u32 = 2;

/// A model has been checked against `formula`.
pub fn decide(terms: &mut Terms, formula: Term, effort: Effort, budget: &Budget) -> Answer {
    let answer = budget.traced("cases", || {
        let whole = Case::of(terms, formula);
        if effort == Effort::Test {
            return method::run(schedule::TEST, terms, whole.formula, budget)
                .map_model(|model| whole.complete(terms, model));
        }
        let mut open = Vec::new();
        match decide_quickly(terms, whole, SPLITS, &mut open, budget) {
            Answer::Unknown(_) if effort == Effort::Full => decide_in_rounds(terms, formula, open, budget),
            answer => answer,
        }
    });
    match answer {
        Answer::Sat(model) if !method::is_model(terms, formula, &model) => Answer::Unknown(GaveUp::because(FAST_MATH)),
        answer => answer,
    }
}

/// Unknown if any case is left in `open`.
fn decide_quickly(terms: &mut Terms, case: Case, splits: u32, open: &mut Vec<Case>, budget: &Budget) -> Answer {
    let answer = match case.formula {
        FALSE => Answer::Unsat(Provers::default()),
        TRUE => Answer::Sat(case.complete(terms, Assignment::default())),
        _ if budget.is_spent() => Answer::Unknown(GaveUp::Time),
        _ => {
            if let Some(parts) = split(terms, &case, splits > 0, budget) {
                let splits = splits.saturating_sub(1);
                return Answer::any(parts.into_iter().map(|part| decide_quickly(terms, part, splits, open, budget)));
            }
            decide_quickly_once(terms, &case, budget)
        }
    };
    if answer.is_unknown() {
        open.push(case);
        return Answer::Unknown(GaveUp::Time);
    }
    answer
}

fn split(terms: &mut Terms, case: &Case, splits_disjunction: bool, budget: &Budget) -> Option<Vec<Case>> {
    match indices::split(terms, case.formula, indices::LEAST_CHOICES, &budget.slice(schedule::INDEX_SPLIT)) {
        Some((index, cases)) => {
            Some(cases.into_iter().map(|(value, rest)| case.at(terms, index, value, rest)).collect())
        }
        None if splits_disjunction => case.split(terms, false),
        None => None,
    }
}

/// The quick steps are limited by work and not by time, so where they have failed they would again.
fn decide_quickly_once(terms: &mut Terms, case: &Case, budget: &Budget) -> Answer {
    let key = fingerprint::of(terms, case.formula);
    let hash = FxBuildHasher.hash_one(&key);
    if budget.failed_queries().contains(&hash) && !budget.unsat_formulas().contains_key(&key) {
        return Answer::Unknown(GaveUp::Time);
    }
    let answer = decide_case(schedule::QUICK, terms, case, key, budget);
    if answer.is_unknown() && budget.remaining() > schedule::QUICK_AT_EASE {
        budget.failed_queries().insert(hash);
    }
    answer
}

/// `key` is the case's fingerprint.
fn decide_case(steps: &[Step], terms: &mut Terms, case: &Case, key: Vec<u8>, budget: &Budget) -> Answer {
    if let Some(provers) = budget.unsat_formulas().get(&key) {
        return Answer::Unsat(provers.clone());
    }
    let answer = method::run(steps, terms, case.formula, budget);
    if let Answer::Unsat(provers) = &answer {
        budget.unsat_formulas().insert(key, provers.clone());
    }
    answer.map_model(|model| case.complete(terms, model))
}

fn decide_in_rounds(terms: &mut Terms, whole: Term, mut open: Vec<Case>, budget: &Budget) -> Answer {
    let mut provers = Provers::default();
    let mut gave_up = GaveUp::Time;
    for (number, round) in schedule::ROUNDS.iter().enumerate() {
        if !round.whole.is_empty() && open.iter().any(|case| opaque::has_floats(terms, case.formula)) {
            let answer = method::run(round.whole, terms, whole, budget);
            if !answer.is_unknown() {
                return answer;
            }
        }
        let is_last = number + 1 == schedule::ROUNDS.len();
        let mut waiting = std::mem::take(&mut open).into_iter();
        while let Some(case) = waiting.next() {
            let slice = if is_last { round.slice } else { round.slice.leaving_room_for(waiting.len()) };
            let key = fingerprint::of(terms, case.formula);
            match decide_case(steps_for(round, terms, case.formula), terms, &case, key, &budget.slice(slice)) {
                Answer::Unsat(used) => provers |= used,
                Answer::Sat(model) => return Answer::Sat(model),
                Answer::Unknown(reason) => {
                    gave_up = reason;
                    open.push(case);
                }
            }
        }
    }
    if open.is_empty() { Answer::Unsat(provers) } else { Answer::Unknown(gave_up) }
}

fn steps_for(round: &Round, terms: &Terms, formula: Term) -> &'static [Step] {
    if opaque::has_floats(terms, formula) {
        round.floats
    } else if opaque::is_nonlinear(terms, formula) {
        round.nonlinear
    } else {
        round.linear
    }
}
