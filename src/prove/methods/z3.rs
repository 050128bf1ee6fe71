//! Z3's own theories of bit vectors and floats.

use super::method::Method;
use crate::ir::Work;
use crate::prove::answer::{Answer, GaveUp};
use crate::prove::budget::Budget;
use crate::prove::smt::bit_vectors::{self, Prefix};
use crate::prove::smt::{self, Strategy};
use crate::prove::transform::opaque::{self, Hide};
use crate::term::{FloatOp, Op, Term, Terms};

pub const NAME: &str = "z3";
pub const FAST_MATH: &str = "the result depends on what fast-math flags allow";

pub struct Z3;

impl Method for Z3 {
    fn name(&self) -> &'static str {
        NAME
    }

    fn decide(&self, terms: &mut Terms, formula: Term, budget: &Budget) -> Option<Answer> {
        // Exact arithmetic says nothing of what fast-math flags allow.
        if opaque::is_approximate(terms, formula) {
            return Some(Answer::Unknown(GaveUp::because(FAST_MATH)));
        }
        let strategy = if opaque::has_floats(terms, formula) { Strategy::Floats } else { Strategy::Bits };
        Some(decide(terms, formula, &[], strategy, budget))
    }
}

pub fn decide(terms: &mut Terms, formula: Term, prefix: &Prefix, strategy: Strategy, budget: &Budget) -> Answer {
    if !pay_for_circuits(terms, formula, budget) {
        return Answer::Unknown(GaveUp::Time);
    }
    smt::solve(NAME, &bit_vectors::script(terms, formula, prefix), strategy, budget)
}

/// Charges for the multipliers and float units that Z3 would build. False if a budget of work cannot afford them.
fn pay_for_circuits(terms: &Terms, formula: Term, budget: &Budget) -> bool {
    let cells = terms.reachable(&[formula]).into_iter().map(|term| match terms[term].op {
        Op::Float(FloatOp::Div | FloatOp::Rem, format) => 24 * (format.width() as usize).pow(2),
        Op::Float(FloatOp::Mul | FloatOp::Fma | FloatOp::Sqrt, format) => 12 * (format.width() as usize).pow(2),
        Op::Float(_, format) => (format.width() as usize).pow(2),
        _ if opaque::cost(terms, term) == Some(Hide::Products) => (terms.bits(term) as usize).pow(2),
        _ => 0,
    });
    let cells: usize = cells.sum();
    let is_affordable = !budget.is_deterministic() || cells as u128 <= Work::ProductCell.count_in(budget.remaining());
    if is_affordable {
        Work::ProductCell.charge(cells);
    }
    is_affordable
}
