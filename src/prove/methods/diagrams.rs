//! Binary decision diagrams, from the coarsest abstraction of the formula to the finest.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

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
            match self.unless_outgrown(terms, abstracted, budget) {
                None => {}
                Some(Answer::Sat(model)) if !is_model(terms, formula, &model) => {}
                answer => return answer,
            }
        }
        None
    }
}

impl Diagrams {
    /// A formula that was too large at one width is not tried again at wider ones.
    fn unless_outgrown(&self, terms: &mut Terms, formula: Term, budget: &Budget) -> Option<Answer> {
        let (key, bits) = ((shape(terms, formula), self.steps), input_bits(terms, formula));
        if budget.outgrown_diagrams().get(&key).is_some_and(|&least| bits > least) {
            return None;
        }
        let has_all_steps = bdd::steps_in(budget) >= self.steps;
        let answer = bdd::decide(terms, formula, &[], self.steps, budget);
        if answer.is_none() && has_all_steps {
            budget.outgrown_diagrams().entry(key).and_modify(|least| *least = bits.min(*least)).or_insert(bits);
        }
        answer
    }
}

/// A hash of the operations alone, which the widths of one rule share. A collision would only lose a try.
fn shape(terms: &Terms, formula: Term) -> u64 {
    let mut hasher = FxHasher::default();
    for term in terms.reachable(&[formula]).into_iter().filter(|&term| terms.as_const(term).is_none()) {
        std::mem::discriminant(&terms[term].op).hash(&mut hasher);
    }
    hasher.finish()
}

fn input_bits(terms: &Terms, formula: Term) -> u64 {
    terms.vars_in(&[formula]).into_iter().map(|var| u64::from(terms.bits(var))).sum()
}
