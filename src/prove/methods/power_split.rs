//! Tries each value of a divisor that can only be a power of two, or the negative of one.

use num_bigint::BigInt;

use super::method::{self, Method, Step};
use crate::prove::answer::Answer;
use crate::prove::budget::Budget;
use crate::prove::transform::cases::Case;
use crate::prove::transform::opaque::{self, Hide};
use crate::term::{FALSE, Op, Term, Terms};

const WIDEST_DIVISOR: u32 = 128;

/// Runs the steps on each of those values, and on the case that it is none of them. It only ever answers `Unsat`.
pub struct PowerSplit(pub &'static [Step]);

impl Method for PowerSplit {
    fn name(&self) -> &'static str {
        "case-split"
    }

    fn decide(&self, terms: &mut Terms, formula: Term, budget: &Budget) -> Option<Answer> {
        let divisor = counted_divisor(terms, formula)?;
        let powers = (0..terms.bits(divisor)).map(|exponent| BigInt::from(1) << exponent);
        let powers = powers.flat_map(|power| [-power.clone(), power]);
        let values = Vec::from_iter(powers.map(|power| terms.constant_like(power, divisor)));

        let differences = Vec::from_iter(values.iter().map(|&value| terms.ne(divisor, value)));
        let hidden = opaque::abstracted(terms, formula, Hide::Shifts, false);
        let elsewhere = terms.all(differences.into_iter().chain([hidden]));
        let mut provers = method::run(self.0, terms, elsewhere, budget).proof()?;
        for value in values {
            let known = terms.replace(formula, divisor, value);
            let case = Case::of(terms, known).formula;
            if case != FALSE {
                provers |= method::run(self.0, terms, case, budget).proof()?;
            }
        }
        Some(Answer::Unsat(provers))
    }
}

/// A variable that is divided by, and whose trailing zeros are counted.
fn counted_divisor(terms: &Terms, formula: Term) -> Option<Term> {
    let reachable = terms.reachable(&[formula]);
    let counts = Vec::from_iter(reachable.iter().copied().filter(|&term| terms[term].op == Op::Cttz));
    let counted = terms.vars_in(&counts);
    let is_division = |term: &&Term| matches!(terms[**term].op, Op::UDiv | Op::URem | Op::SDiv | Op::SRem);
    let mut divisors = reachable.iter().filter(is_division).map(|&division| terms[division].args()[1]);
    divisors.find(|divisor| counted.contains(divisor) && terms.bits(*divisor) <= WIDEST_DIVISOR)
}
