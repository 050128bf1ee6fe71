//! A SAT solver that knows sums and their comparisons, with no process to start.

use super::method::Method;
use crate::prove::answer::Answer;
use crate::prove::budget::Budget;
use crate::prove::sat;
use crate::term::{Term, Terms};

pub struct ClauseLearning {
    pub steps: usize,
}

impl Method for ClauseLearning {
    fn name(&self) -> &'static str {
        sat::NAME
    }

    fn decide(&self, terms: &mut Terms, formula: Term, budget: &Budget) -> Option<Answer> {
        sat::decide(terms, formula, self.steps, budget)
    }
}
