//! Decides a quantifier-free formula at fixed widths, cheapest method first.

mod fingerprint;
mod float_facts;
mod indices;
mod opaque;
mod ranges;
mod rounding;
mod split;
mod wide;

use super::answer::{Answer, GaveUp, Provers};
use super::budget::Budget;
use super::cases::Case;
use super::sample::{enumerate, enumerate_needed, sample};
use super::smt::{self, Strategy};
use super::{bdd, every, ring};
use crate::ir::Work;
use crate::term::{Assignment, FALSE, FloatOp, Op, Program, TRUE, Term, Terms};
use opaque::Hide;
pub use opaque::with_congruences;

/// How many times a formula is split into the cases of a disjunction.
const SPLITS: u32 = 2;

/// How long one method may take, in milliseconds, in each round but the last.
const PATIENCE: [u64; 2] = [200, 1500];

const FAST_MATH: &str = "the result depends on what fast-math flags allow";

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
        let brief = budget.share(0.1);
        answer = match open.iter().find_map(|case| {
            Some(case.complete(terms, sample(terms, case.formula, trials(terms, case.formula), &brief)?))
        }) {
            Some(model) => Answer::Sat(model),
            None => decide_slowly(terms, formula, open, budget),
        };
    }
    match answer {
        Answer::Sat(model) if !is_model(terms, formula, &model) => Answer::Unknown(GaveUp::because(FAST_MATH)),
        answer => answer,
    }
}

fn is_model(terms: &Terms, formula: Term, model: &Assignment) -> bool {
    Program::new(terms, &[formula]).run_on(model).holds(formula)
}

fn has(terms: &Terms, formula: Term, level: Hide) -> bool {
    terms.contains(formula, |term| opaque::cost(terms, term) == Some(level))
}

fn has_floats(terms: &Terms, formula: Term) -> bool {
    has(terms, formula, Hide::Floats)
}

/// Whether there is a product or quotient that bit-blasting would struggle with.
pub fn is_nonlinear(terms: &Terms, formula: Term) -> bool {
    has(terms, formula, Hide::Products)
}

/// Charges for the multipliers and float units that Z3 would build. False if a steady budget cannot afford them.
pub fn pay_for_circuits(terms: &Terms, formula: Term, budget: &Budget) -> bool {
    let cells = terms.reachable(&[formula]).into_iter().map(|term| match terms[term].op {
        Op::Float(FloatOp::Div | FloatOp::Rem, format) => 24 * (format.width() as usize).pow(2),
        Op::Float(FloatOp::Mul | FloatOp::Fma | FloatOp::Sqrt, format) => 12 * (format.width() as usize).pow(2),
        Op::Float(_, format) => (format.width() as usize).pow(2),
        _ if opaque::cost(terms, term) == Some(Hide::Products) => (terms.bits(term) as usize).pow(2),
        _ => 0,
    });
    let cells: usize = cells.sum();
    let is_affordable = !budget.is_steady() || cells as u128 <= Work::ProductCell.count_in(budget.remaining());
    Work::ProductCell.charge(if is_affordable { cells } else { 0 });
    is_affordable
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
        formula => match split_by_index(terms, &case, budget)
            .or_else(|| (splits > 0).then(|| case.split(terms, false))?)
        {
            Some(parts) => {
                return Answer::any(
                    parts.into_iter().map(|part| decide_quickly(terms, part, splits.saturating_sub(1), open, budget)),
                );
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

fn split_by_index(terms: &mut Terms, case: &Case, budget: &Budget) -> Option<Vec<Case>> {
    let (index, cases) = indices::split(terms, case.formula, indices::LEAST_CHOICES, &budget.share(0.5))?;
    Some(cases.into_iter().map(|(value, rest)| case.at(terms, index, value, rest)).collect())
}

fn remembering(
    terms: &mut Terms,
    formula: Term,
    budget: &Budget,
    decide: impl FnOnce(&mut Terms) -> Option<Answer>,
) -> Option<Answer> {
    let key = fingerprint::of(terms, formula);
    if let Some(&provers) = budget.refuted_formulas().get(&key) {
        return Some(Answer::Unsat(provers));
    }
    let answer = decide(terms);
    if let Some(Answer::Unsat(provers)) = answer {
        budget.refuted_formulas().insert(key, provers);
    }
    answer
}

fn without_solver(terms: &mut Terms, formula: Term, budget: &Budget) -> Option<Answer> {
    let is_nonlinear = is_nonlinear(terms, formula);
    if is_nonlinear && ring::refutes(terms, formula) {
        return Some(Answer::Unsat(Provers::RING));
    }
    by_diagrams(terms, formula, 30_000, budget).or_else(|| sample(terms, formula, 32, budget).map(Answer::Sat)).or_else(
        || (is_nonlinear && wide::refutes_outright(terms, formula)).then_some(Answer::Unsat(Provers::POLYNOMIAL)),
    )
}

/// From the coarsest abstraction to the finest. A model of one may be spurious.
fn by_diagrams(terms: &mut Terms, formula: Term, steps: usize, budget: &Budget) -> Option<Answer> {
    let mut tried = Vec::new();
    [(Hide::Shifts, false), (Hide::Shifts, true), (Hide::Products, true), (Hide::Floats, true)].into_iter().find_map(
        |(hide, related)| {
            let hidden: Vec<Term> = terms
                .reachable(&[formula])
                .into_iter()
                .filter(|&term| opaque::cost(terms, term).is_some_and(|level| level <= hide))
                .collect();
            let attempt = (hidden.len(), related || hidden.is_empty());
            if tried.contains(&attempt) {
                return None;
            }
            tried.push(attempt);
            let abstracted = opaque::abstracted(terms, formula, hide, related);
            bdd::decide(terms, abstracted, &[], steps, budget)
                .filter(|answer| !matches!(answer, Answer::Sat(model) if !is_model(terms, formula, model)))
        },
    )
}

/// Each round gives every open case more time, so a hard one cannot hide a model of another.
fn decide_slowly(terms: &mut Terms, whole: Term, mut open: Vec<Case>, budget: &Budget) -> Answer {
    let (mut provers, mut gave_up) = (Provers::empty(), GaveUp::Time);
    for round in 0..3 {
        // Trying every input costs as much for one case as for all.
        let is_hard = round == 1 && open.iter().any(|case| has_floats(terms, case.formula));
        if let Some(answer) = is_hard.then(|| enumerate_needed(terms, whole, 20, &budget.share(0.6))).flatten()
            && !answer.is_unknown()
        {
            return answer;
        }
        let mut still_open = Vec::new();
        for (position, case) in open.iter().enumerate() {
            let slice = budget.share(
                [0.25, 0.45, 1.0][round] / if round == 2 { 1.0 } else { ((open.len() - position) as f64).sqrt() },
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
        if !pay_for_circuits(terms, formula, budget) {
            return Answer::Unknown(GaveUp::Time);
        }
        smt::solve(smt::script(terms, formula, &[]), strategy, budget)
    };
    let diagrams: Method = &|terms, budget| by_diagrams(terms, formula, [150_000, 1_000_000, 5_000_000][round], budget);
    let testing: Method = &|terms, budget| sample(terms, formula, 20_000, budget).map(Answer::Sat);
    let all_inputs: Method =
        &|terms, budget| enumerate(terms, formula, if round == 0 { 300_000 } else { 40_000_000 }, budget);
    let bits: Method = &|terms, budget| Some(blast(terms, formula, budget));
    let polynomials: Method = &|terms, budget| {
        wide::decide(terms, formula, round, budget)
            .filter(|answer| !matches!(answer, Answer::Sat(model) if !is_model(terms, formula, model)))
    };
    let any_width: Method =
        &|terms, budget| every::refute_by_solver(terms, formula, PATIENCE[round] / 2, budget).map(Answer::Unsat);
    let in_range: Method = &|terms, budget| {
        let narrow = Some(ranges::narrowed(terms, formula)).filter(|narrow| *narrow != formula)?;
        let narrow = Case::of(terms, narrow).formula;
        wide::decide(terms, narrow, round, budget).filter(|answer| matches!(answer, Answer::Unsat(_)))
    };
    let by_cases: Method = &|terms, budget| split::decide(terms, formula, budget);
    let abstractly: Method = &|terms, budget| {
        let abstracted = opaque::abstracted(
            terms,
            formula,
            if has_floats(terms, formula) { Hide::Floats } else { Hide::Products },
            true,
        );
        Some(blast(terms, abstracted, budget))
            .filter(|answer| !matches!(answer, Answer::Sat(model) if !is_model(terms, formula, model)))
    };

    let by_theorem: Method = &|terms, budget| {
        let known = rounding::with_theorem(terms, formula)?;
        let abstracted = opaque::abstracted(terms, known, Hide::Floats, true);
        matches!(blast(terms, abstracted, budget), Answer::Unsat(_))
            .then_some(Answer::Unsat(Provers::Z3 | Provers::DOUBLE_ROUNDING))
    };

    // Each method has a share of what the earlier ones leave.
    let briefly: Method = &|terms, budget| bits(terms, &budget.at_most(25));
    let is_approximate =
        terms.contains(formula, |term| matches!(terms[term].op, Op::Float(FloatOp::Approximate(_), _)));
    let plan: &[(Method, f64)] = match (round, has_floats(terms, formula), is_nonlinear(terms, formula)) {
        (0, true, _) => &[(all_inputs, 1.0), (by_theorem, 0.5), (abstractly, 0.8), (testing, 1.0)],
        (1, true, _) => &[(all_inputs, 1.0), (by_theorem, 0.5), (abstractly, 0.5)],
        // Exact arithmetic says nothing of what fast-math flags allow.
        _ if is_approximate => return Answer::Unknown(GaveUp::because(FAST_MATH)),
        (0, _, true) => &[
            (all_inputs, 1.0),
            (in_range, 0.4),
            (by_cases, 0.5),
            (polynomials, 0.4),
            (briefly, 0.5),
            (any_width, 0.6),
            (abstractly, 1.0),
        ],
        (1, _, true) => {
            &[(testing, 0.1), (any_width, 0.4), (polynomials, 0.4), (by_cases, 0.5), (bits, 0.5), (all_inputs, 1.0)]
        }
        (0, ..) => &[(diagrams, 1.0), (by_cases, 0.3), (bits, 1.0)],
        (1, ..) => &[(any_width, 0.3), (testing, 0.1), (by_cases, 0.5), (diagrams, 1.0)],
        (_, true, _) => &[(bits, 1.0)],
        _ => &[(diagrams, 0.3), (bits, 1.0)],
    };
    let mut answer = Answer::Unknown(GaveUp::Time);
    for (method, share) in plan {
        if answer.is_unknown() && !budget.is_spent() {
            let slice = budget.share(*share);
            answer = method(terms, &PATIENCE.get(round).map_or(slice.clone(), |&most| slice.at_most(most)))
                .unwrap_or(answer);
        }
    }
    answer
}

/// Each method alone, as a test of whether it takes a formula to have no model.
#[cfg(test)]
pub(super) fn each_method() -> Vec<(&'static str, super::tests::Refuter)> {
    fn is_unsat(answer: Option<Answer>) -> bool {
        matches!(answer, Some(Answer::Unsat(_)))
    }
    vec![
        ("diagrams", |terms, formula, budget| is_unsat(by_diagrams(terms, formula, 30_000, budget))),
        ("polynomial", |terms, formula, budget| is_unsat(wide::decide(terms, formula, 0, budget))),
        ("all inputs", |terms, formula, budget| is_unsat(enumerate(terms, formula, 300_000, budget))),
        ("theorem", |terms, formula, budget| {
            rounding::with_theorem(terms, formula).is_some_and(|known| {
                let abstracted = opaque::abstracted(terms, known, Hide::Floats, true);
                is_unsat(Some(smt::solve(smt::script(terms, abstracted, &[]), Strategy::Floats, budget)))
            })
        }),
        ("needed inputs", |terms, formula, budget| is_unsat(enumerate_needed(terms, formula, 12, budget))),
        ("indices", |terms, formula, budget| {
            indices::split(terms, formula, 1, budget).is_some_and(|(_, cases)| {
                cases.into_iter().all(|(_, rest)| rest == FALSE || is_unsat(by_diagrams(terms, rest, 3000, budget)))
            })
        }),
        ("ranges", |terms, formula, budget| {
            let narrow = ranges::narrowed(terms, formula);
            is_unsat(by_diagrams(terms, narrow, 30_000, budget))
        }),
        ("cases", |terms, formula, budget| is_unsat(split::decide(terms, formula, budget))),
        ("Z3", |terms, formula, budget| {
            is_unsat(Some(smt::solve(smt::script(terms, formula, &[]), Strategy::Floats, budget)))
        }),
    ]
}
