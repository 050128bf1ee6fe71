//! Other methods, on other forms of the formula.

use super::method::{self, Method, Step};
use crate::prove::answer::Answer;
use crate::prove::budget::Budget;
use crate::prove::transform::forms::Form;
use crate::term::{Term, Terms};

/// Runs the steps on each distinct form in turn.
pub struct Restated(pub &'static [Form], pub &'static [Step]);

impl Method for Restated {
    fn name(&self) -> &'static str {
        "restating"
    }

    fn decide(&self, terms: &mut Terms, formula: Term, budget: &Budget) -> Option<Answer> {
        let Restated(forms, steps) = self;
        let mut tried = Vec::new();
        for form in *forms {
            let Some(restated) = form(terms, formula).filter(|restated| !tried.contains(restated)) else { continue };
            let answer = method::run(steps, terms, restated, budget);
            if !answer.is_unknown() {
                return Some(answer);
            }
            tried.push(restated);
        }
        None
    }
}
