//! What a proof method is, and how a list of them is run.

use crate::prove::answer::{Answer, GaveUp, Provers};
use crate::prove::budget::{Budget, Slice};
use crate::term::{Assignment, Program, Term, Terms};

pub trait Method: Sync {
    /// For reports, `-v` and the names of dumped queries.
    fn name(&self) -> &'static str;

    /// `None` if it has nothing to say. `Unsat` is trusted. A model is not, and needs fixed widths.
    fn decide(&self, terms: &mut Terms, formula: Term, budget: &Budget) -> Option<Answer>;

    fn proof_if(&self, is_unsat: bool) -> Option<Answer> {
        is_unsat.then(|| Answer::Unsat(Provers::of(self.name())))
    }
}

/// One line of the schedule.
#[derive(Clone, Copy)]
pub struct Step {
    pub method: &'static dyn Method,
    /// Of what the earlier steps leave.
    slice: Slice,
    applies: fn(&Terms, Term) -> bool,
}

pub const fn step(method: &'static dyn Method, slice: Slice) -> Step {
    Step { method, slice, applies: |_, _| true }
}

impl Step {
    pub const fn when(self, applies: fn(&Terms, Term) -> bool) -> Step {
        Step { applies, ..self }
    }
}

/// The first answer of any step. A model has been checked against `formula`.
pub fn run(steps: &[Step], terms: &mut Terms, formula: Term, budget: &Budget) -> Answer {
    let mut gave_up = GaveUp::Time;
    for step in steps {
        if budget.is_spent() {
            break;
        }
        if !(step.applies)(terms, formula) {
            continue;
        }
        match budget.traced(step.method.name(), || step.method.decide(terms, formula, &budget.slice(step.slice))) {
            None => {}
            Some(Answer::Unknown(reason)) => gave_up = reason,
            // It is a model only of an abstraction.
            Some(Answer::Sat(model)) if !is_model(terms, formula, &model) => {}
            Some(answer) => return answer,
        }
    }
    Answer::Unknown(gave_up)
}

pub fn is_model(terms: &Terms, formula: Term, model: &Assignment) -> bool {
    Program::new(terms, &[formula]).run_on(model).holds(formula)
}
