//! Binary decision diagrams, from the coarsest abstraction of the formula to the finest.

use super::method::{Method, is_model};
use crate::prove::answer::Answer;
use crate::prove::bdd;
use crate::prove::budget::Budget;
use crate::prove::transform::opaque::{self, Hide};
use crate::term::{Term, Terms};

/// What is replaced by variables, and whether those are related to their operands and to each other.
const ABSTRACTIONS: [(Hide, bool); 4] =
    [(Hide::Shifts, false), (Hide::Shifts, true), (Hide::Products, true), (Hide::Floats, true)];

pub struct Diagrams {
    /// For each abstraction.
    pub steps: usize,
}

impl Method for Diagrams {
    fn name(&self) -> &'static str {
        bdd::NAME
    }

    fn decide(&self, terms: &mut Terms, formula: Term, budget: &Budget) -> Option<Answer> {
        let costs: Vec<Hide> =
            terms.reachable(&[formula]).into_iter().filter_map(|term| opaque::cost(terms, term)).collect();
        let mut tried = Vec::new();
        for (hide, related) in ABSTRACTIONS {
            let hidden = costs.iter().filter(|level| **level <= hide).count();
            let attempt = (hidden, related || hidden == 0);
            if tried.contains(&attempt) {
                continue;
            }
            tried.push(attempt);
            let abstracted = if hidden == 0 { formula } else { opaque::abstracted(terms, formula, hide, related) };
            match bdd::decide(terms, abstracted, &[], self.steps, budget) {
                None => {}
                Some(Answer::Sat(model)) if !is_model(terms, formula, &model) => {}
                answer => return answer,
            }
        }
        None
    }
}
