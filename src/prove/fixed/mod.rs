//! Decides a quantifier-free formula at fixed widths, cheapest method first.

mod fingerprint;
mod floats;
mod wide;

use super::answer::{Answer, GaveUp, Provers};
use super::budget::Budget;
use super::cases::Case;
use super::sample::{enumerate, sample};
use super::smt::{self, Strategy};
use super::{bdd, every, ring};
use crate::term::{Assignment, FALSE, Op, Program, TRUE, Term, Terms};

/// How many times a formula is split into the cases of a disjunction.
const SPLITS: u32 = 2;

/// How hard to try.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// About a millisecond, and no solver.
    Quick,
    Full,
}

/// A model has been checked against `formula`.
pub fn decide(terms: &mut Terms, formula: Term, effort: Effort, budget: &Budget) -> Answer {
    let whole = Case::of(terms, formula);
    let mut open = Vec::new();
    let mut answer = decide_quickly(terms, whole, SPLITS, &mut open, budget);
    if answer.is_unknown() && effort == Effort::Full {
        answer = match sample(terms, formula, trials(terms, formula), &budget.share(0.05)) {
            Some(model) => Answer::Sat(model),
            None => decide_slowly(terms, open, budget),
        };
    }
    match answer {
        Answer::Sat(model) if !is_model(terms, formula, &model) => {
            Answer::Unknown(GaveUp::because("the result depends on what fast-math flags allow"))
        }
        answer => answer,
    }
}

fn is_model(terms: &Terms, formula: Term, model: &Assignment) -> bool {
    Program::new(terms, &[formula]).run_on(model).holds(formula)
}

fn has_floats(terms: &Terms, formula: Term) -> bool {
    terms.contains(formula, |term| matches!(terms[term].op, Op::Float(..)))
}

/// Whether there is a product or quotient that bit-blasting would struggle with.
pub fn is_nonlinear(terms: &Terms, formula: Term) -> bool {
    terms.contains(formula, |term| {
        let is_product = matches!(
            terms[term].op,
            Op::Mul
                | Op::UDiv
                | Op::URem
                | Op::SDiv
                | Op::SRem
                | Op::Overflows(crate::term::Overflow::UMul | crate::term::Overflow::SMul)
        );
        is_product && terms.width(terms[term].args()[0]).fixed().is_none_or(|width| width > 6)
    })
}

/// Testing pays most where solving is dear.
fn trials(terms: &Terms, formula: Term) -> usize {
    if is_nonlinear(terms, formula) || has_floats(terms, formula) { 400 } else { 100 }
}

/// Unknown if any case is left in `open`.
fn decide_quickly(terms: &mut Terms, case: Case, splits: u32, open: &mut Vec<Case>, budget: &Budget) -> Answer {
    let answer = match case.formula {
        FALSE => Some(Answer::Unsat(Provers::empty())),
        TRUE => Some(Answer::Sat(Assignment::default())),
        _ if budget.is_spent() => None,
        formula => match if splits > 0 { case.split(terms) } else { None } {
            Some(parts) => {
                return Answer::any(parts.into_iter().map(|part| decide_quickly(terms, part, splits - 1, open, budget)));
            }
            None => remembering(terms, formula, budget, |terms| without_solver(terms, formula, budget)),
        },
    };
    match answer {
        Some(Answer::Sat(model)) => Answer::Sat(case.complete(terms, model)),
        Some(unsat @ Answer::Unsat(_)) => unsat,
        _ => {
            open.push(case);
            Answer::Unknown(GaveUp::Time)
        }
    }
}

fn remembering(
    terms: &mut Terms,
    formula: Term,
    budget: &Budget,
    decide: impl FnOnce(&mut Terms) -> Option<Answer>,
) -> Option<Answer> {
    let key = fingerprint::of(terms, formula);
    let known = || budget.refuted_formulas.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    if let Some(&provers) = known().get(&key) {
        return Some(Answer::Unsat(provers));
    }
    let answer = decide(terms);
    if let Some(Answer::Unsat(provers)) = answer {
        known().insert(key, provers);
    }
    answer
}

fn without_solver(terms: &mut Terms, formula: Term, budget: &Budget) -> Option<Answer> {
    if is_nonlinear(terms, formula) && ring::refutes(terms, formula) {
        return Some(Answer::Unsat(Provers::RING));
    }
    let by_polynomials = |terms: &mut Terms| is_nonlinear(terms, formula) && wide::refutes_outright(terms, formula);
    by_diagrams(terms, formula, 30_000)
        .or_else(|| sample(terms, formula, 32, budget).map(Answer::Sat))
        .or_else(|| by_polynomials(terms).then_some(Answer::Unsat(Provers::POLYNOMIAL)))
}

/// With floats abstracted, a model may be spurious.
fn by_diagrams(terms: &mut Terms, formula: Term, steps: usize) -> Option<Answer> {
    let abstracted = floats::abstracted(terms, formula);
    bdd::decide(terms, abstracted, &[], steps)
        .filter(|answer| !matches!(answer, Answer::Sat(model) if !is_model(terms, formula, model)))
}

/// Each round gives every open case more time, so a hard one cannot hide a model of another.
fn decide_slowly(terms: &mut Terms, mut open: Vec<Case>, budget: &Budget) -> Answer {
    let (mut provers, mut gave_up) = (Provers::empty(), GaveUp::Time);
    for round in 0..3 {
        let mut still_open = Vec::new();
        for (position, case) in open.iter().enumerate() {
            let slice = budget.share(
                [0.15, 0.4, 1.0][round] / if round == 2 { 1.0 } else { ((open.len() - position) as f64).sqrt() },
            );
            match remembering(terms, case.formula, budget, |terms| {
                Some(with_solver(terms, case.formula, round, &slice))
            }) {
                Some(Answer::Unsat(used)) => provers |= used,
                Some(Answer::Sat(model)) => return Answer::Sat(case.complete(terms, model)),
                Some(Answer::Unknown(reason)) if round == 2 => {
                    gave_up = reason;
                    still_open.push(case.clone());
                }
                _ => still_open.push(case.clone()),
            }
        }
        open = still_open;
    }
    if open.is_empty() { Answer::Unsat(provers) } else { Answer::Unknown(gave_up) }
}

fn with_solver(terms: &mut Terms, formula: Term, round: usize, budget: &Budget) -> Answer {
    type Method<'m> = &'m dyn Fn(&mut Terms, &Budget) -> Option<Answer>;
    let blast = |terms: &mut Terms, formula: Term, budget: &Budget| {
        let strategy = if has_floats(terms, formula) { Strategy::Floats } else { Strategy::Bits };
        smt::solve(smt::script(terms, formula, &[]), strategy, budget)
    };
    let diagrams: Method = &|terms, _| by_diagrams(terms, formula, if round == 0 { 300_000 } else { 3_000_000 });
    let testing: Method = &|terms, budget| sample(terms, formula, 20_000, budget).map(Answer::Sat);
    let all_inputs: Method =
        &|terms, budget| enumerate(terms, formula, if round == 0 { 300_000 } else { 40_000_000 }, budget);
    let bits: Method = &|terms, budget| Some(blast(terms, formula, budget));
    let polynomials: Method = &|terms, budget| wide::decide(terms, formula, round, budget);
    let any_width: Method = &|terms, budget| every::refute_by_solver(terms, formula, budget).map(Answer::Unsat);
    let abstractly: Method = &|terms, budget| {
        let abstracted = floats::abstracted(terms, formula);
        Some(blast(terms, abstracted, budget))
            .filter(|answer| !matches!(answer, Answer::Sat(model) if !is_model(terms, formula, model)))
    };

    // Each method has a share of what the earlier ones leave.
    let plan: &[(Method, f64)] = match (round, has_floats(terms, formula), is_nonlinear(terms, formula)) {
        (0, true, _) => &[(all_inputs, 1.0), (abstractly, 0.7), (testing, 1.0)],
        (1, true, _) => &[(abstractly, 0.3), (all_inputs, 1.0)],
        (0, _, true) => &[(all_inputs, 1.0), (polynomials, 0.4), (bits, 0.4), (testing, 1.0)],
        (1, _, true) => &[(any_width, 0.3), (polynomials, 0.6), (all_inputs, 1.0), (diagrams, 1.0)],
        (0, ..) => &[(diagrams, 1.0), (bits, 1.0)],
        (1, ..) => &[(any_width, 0.3), (diagrams, 1.0), (testing, 0.3)],
        _ => &[(bits, 1.0)],
    };
    let mut answer = Answer::Unknown(GaveUp::Time);
    for (method, share) in plan {
        if answer.is_unknown() && !budget.is_spent() {
            answer = method(terms, &budget.share(*share)).unwrap_or(answer);
        }
    }
    answer
}
