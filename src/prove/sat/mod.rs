//! Clause learning, with comparisons of sums decided by the simplex method.
//!
//! Bit by bit, a few bounds on 64-bit addresses take a solver long. As inequalities they take a few pivots. So a
//! comparison of words is first only an inequality, and is tied to its bits if that leaves a model. Each clause is true
//! of the words, so `unsat` is a proof at any stage.

mod clauses;
mod linear;
mod simplex;
mod translate;

use batsat::lbool;

use crate::prove::answer::{Answer, Provers};
use crate::prove::budget::Budget;
use crate::prove::transform::lower::lower;
use crate::term::{Term, Terms};
use clauses::Clauses;
use translate::Translator;

pub const NAME: &str = "sat";

/// `None` if it takes more than about so many steps. A model may be only that of an abstraction.
pub fn decide(terms: &mut Terms, formula: Term, steps: usize, budget: &Budget) -> Option<Answer> {
    let formula = lower(terms, formula);
    let mut translator = Translator::new(terms, Clauses::new(steps, budget));
    let goal = translator.truth(formula)?;
    translator.clauses.add(&[goal]);
    loop {
        match translator.clauses.solve() {
            answer if answer == lbool::FALSE => return Some(Answer::Unsat(Provers::of(NAME))),
            answer if answer != lbool::TRUE => return None,
            _ if translator.is_exact() => return Some(Answer::Sat(translator.model())),
            _ => translator.refine()?,
        }
    }
}
