//! Words as integers below an abstract power of two.
//!
//! Real powers of two satisfy every axiom that is stated, and each word's real value satisfies its
//! definition. So a model of the formula, at any width, is a model of the script.

mod operations;
mod powers;
pub mod view;

use super::method::Method;
use crate::ir::Domain;
use crate::prove::answer::Answer;
use crate::prove::budget::Budget;
use crate::prove::smt::{self, Strategy};
use crate::term::{TRUE, Term, Terms};
use view::{IntegerView, Products};

pub struct Integer(pub Products, pub Strategy);

impl Method for Integer {
    fn name(&self) -> &'static str {
        "integer"
    }

    fn decide(&self, terms: &mut Terms, formula: Term, budget: &Budget) -> Option<Answer> {
        let script = IntegerView::of(terms, formula, self.0).finish();
        self.proof_if(smt::is_unsat(self.name(), &script, self.1, budget))
    }
}

/// Whether Z3 shows that no sizes meet a domain's conditions.
pub fn is_empty(domain: &Domain, budget: &Budget) -> bool {
    Integer(Products::None, Strategy::Arithmetic).decide(&mut Terms::new(domain.clone()), TRUE, budget).is_some()
}
