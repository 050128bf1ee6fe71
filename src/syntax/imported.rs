//! A rule in another compiler's language, whose claim is made of many cases.

use std::time::Duration;

use num_bigint::BigUint;

use super::Parsed;
use crate::ir::{Claim, Rewrite, Span, Type};

pub trait Imported: Send + Sync {
    /// All that its verdict depends on, found without making its claim.
    fn identity(&self) -> Vec<String>;

    /// A compiler has thousands of rules, and each of the few that stay open takes all of its time.
    fn usual_timeout(&self) -> Duration;

    /// The claim where the rules before it have not matched, if there are any that could.
    fn claim_after_earlier_rules(&self) -> Option<Parsed<Claim>>;

    /// Takes a variant of either claim, and the lanes of its inputs.
    fn account(&self, variant: &Rewrite, inputs: &[Vec<BigUint>]) -> Account;
}

/// What the rule does on some inputs, in its own terms, which its claim has lost.
#[derive(Default)]
pub struct Account {
    pub variables: Vec<Shown>,
    /// The operations of the pattern, and then those of the result, each after its operands.
    pub operations: [Vec<Shown>; 2],
    /// What goes wrong, if it is more than that the results differ.
    pub mistake: Option<(Span, String)>,
}

pub struct Shown {
    pub name: String,
    pub span: Span,
    /// As the compiler calls it.
    pub sort: String,
    pub ty: Type,
    pub lanes: Vec<BigUint>,
    /// For a value whose number would say nothing.
    pub words: Option<String>,
}
