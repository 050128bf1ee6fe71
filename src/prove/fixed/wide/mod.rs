//! Wide multiplication and division, as polynomials over bounded integers.
//!
//! Each word gets a polynomial that is congruent to it. Give every atom and monomial the value
//! that defines it, and every interval and assertion holds; so a model of the formula is a model
//! of the linear problem, and `unsat` excludes it. Intervals hold unconditionally: none is ever
//! learned from a hypothesis or from one arm of a choice.

mod algebra;
mod translate;

use super::super::answer::{Answer, Provers};
use super::super::budget::Budget;
use super::super::cases::Case;
use super::super::lower::lower;
use super::super::smt::{self, Strategy};
use crate::term::{Op, Term, Terms};
use translate::Translator;

/// Only ever answers `Unsat`. Later rounds also split on the inputs' signs.
pub fn decide(terms: &mut Terms, formula: Term, round: usize, budget: &Budget) -> Option<Answer> {
    let formula = lower(terms, formula);
    let is_refuted = if round == 0 {
        refutes(terms, formula, &[Strategy::Linear, Strategy::LinearSimplex], budget)
    } else {
        let signs = |&term: &Term| {
            terms.is_bool(term)
                && matches!(terms[term].op, Op::Extract(_))
                && terms.as_var(terms[term].args()[0]).is_some()
        };
        let signs: Vec<Term> = terms.reachable(&[formula]).into_iter().filter(signs).take(3).collect();
        let whole = vec![Case::of(terms, formula)];
        let cases = signs
            .into_iter()
            .fold(whole, |cases, sign| cases.iter().flat_map(|case| case.split_on(terms, sign)).collect());
        cases.iter().all(|case| refutes(terms, case.formula, &[Strategy::LinearSimplex, Strategy::Linear], budget))
    };
    is_refuted.then_some(Answer::Unsat(Provers::POLYNOMIAL))
}

/// Whether the polynomials alone, with no solver, show that there is no model.
pub fn refutes_outright(terms: &mut Terms, formula: Term) -> bool {
    let formula = lower(terms, formula);
    Translator::new(terms).truth(formula).is_some_and(|truth| truth == "false")
}

fn refutes(terms: &mut Terms, formula: Term, strategies: &[Strategy], budget: &Budget) -> bool {
    let mut translator = Translator::new(terms);
    let Some(goal) = translator.truth(formula) else { return false };
    if goal == "false" {
        return true;
    }
    let script = translator.algebra.script(&goal);
    let mut answers = strategies.iter().enumerate().map(|(tried, &strategy)| {
        smt::solve(script.clone(), strategy, &budget.share(1.0 / (strategies.len() - tried) as f64))
    });
    matches!(answers.find(|answer| !answer.is_unknown()), Some(Answer::Unsat(_)))
}
