//! Wide multiplication and division, as polynomials over bounded integers.
//!
//! Each word gets a polynomial that is congruent to it. Give every atom and monomial the value
//! that defines it, and every interval and assertion holds; so a model of the formula is a model
//! of the linear problem, and `unsat` excludes it. Intervals hold unconditionally: none is ever
//! learned from a hypothesis or from one arm of a choice.

mod algebra;
mod translate;

use crate::prove::answer::{Answer, Provers};
use crate::prove::budget::Budget;
use crate::prove::cases::Case;
use crate::prove::lower::lower;
use crate::prove::smt::{self, Strategy};
use crate::term::{Op, Term, Terms};
use translate::Translator;

/// A model may be spurious, since products are only bounded. Later rounds also split on the inputs' signs.
pub fn decide(terms: &mut Terms, formula: Term, round: usize, budget: &Budget) -> Option<Answer> {
    let formula = lower(terms, formula);
    let signs = |&term: &Term| {
        terms.is_bool(term) && matches!(terms[term].op, Op::Extract(_)) && terms.as_var(terms[term].args()[0]).is_some()
    };
    let signs: Vec<Term> =
        terms.reachable(&[formula]).into_iter().filter(signs).take(if round == 0 { 0 } else { 3 }).collect();
    let whole = vec![Case::of(terms, formula)];
    let cases =
        signs.into_iter().fold(whole, |cases, sign| cases.iter().flat_map(|case| case.split_on(terms, sign)).collect());
    let strategies = if round == 0 {
        [Strategy::LinearSimplex, Strategy::Linear]
    } else {
        [Strategy::Linear, Strategy::LinearSimplex]
    };
    for case in cases {
        if let Answer::Sat(model) = solve(terms, case.formula, strategies, budget)? {
            return Some(Answer::Sat(case.complete(terms, model)));
        }
    }
    Some(Answer::Unsat(Provers::POLYNOMIAL))
}

/// Whether the polynomials alone, with no solver, show that there is no model.
pub fn refutes_outright(terms: &mut Terms, formula: Term) -> bool {
    let formula = lower(terms, formula);
    Translator::new(terms).truth(formula).is_some_and(|truth| truth == "false")
}

fn solve(terms: &mut Terms, formula: Term, strategies: [Strategy; 2], budget: &Budget) -> Option<Answer> {
    let mut translator = Translator::new(terms);
    let goal = translator.truth(formula)?;
    if goal == "false" {
        return Some(Answer::Unsat(Provers::POLYNOMIAL));
    }
    let script = translator.algebra.script(&goal);
    strategies
        .into_iter()
        .zip([0.5, 1.0])
        .map(|(strategy, share)| smt::solve(script.clone(), strategy, &budget.share(share)))
        .find(|answer| !answer.is_unknown())
}
