//! Proofs that assume a published theorem on rounding twice.

use super::method::{self, Method, Step};
use crate::prove::answer::{Answer, Provers};
use crate::prove::budget::Budget;
use crate::prove::transform::rounding;
use crate::term::{Term, Terms};

/// Adds the theorem's instances, and runs the steps on that.
pub struct DoubleRounding(pub &'static [Step]);

impl Method for DoubleRounding {
    fn name(&self) -> &'static str {
        "double-rounding"
    }

    fn decide(&self, terms: &mut Terms, formula: Term, budget: &Budget) -> Option<Answer> {
        let with_theorem = rounding::with_theorem(terms, formula)?;
        let provers = method::run(self.0, terms, with_theorem, budget).proof()?;
        Some(Answer::Unsat(provers | Provers::of(self.name())))
    }
}
