//! What becomes of a claim.

use super::answer::{GaveUp, Provers};
use super::witness::counterexample::Counterexample;
use crate::ir::Scope;

/// Not knowing is never success. A part of a claim has a verdict too, with a proof and a fault of its own kind.
pub enum Verdict<Proved = Proof, Fault = Counterexample> {
    Proved(Proved),
    /// Only a replay builds a [`Counterexample`].
    Refuted(Box<Fault>),
    /// Why the rule can never apply.
    Vacuous(String),
    /// Why not, and what was proved all the same.
    Unknown(GaveUp, String),
}

pub struct Proof {
    pub scope: Scope,
    pub provers: Provers,
}

impl<Proved, Fault> Verdict<Proved, Fault> {
    pub fn unknown(reason: GaveUp) -> Self {
        Verdict::Unknown(reason, String::new())
    }

    pub fn proof(self) -> Option<Proved> {
        if let Verdict::Proved(proof) = self { Some(proof) } else { None }
    }
}

impl<Proved> From<Result<Counterexample, GaveUp>> for Verdict<Proved> {
    fn from(replayed: Result<Counterexample, GaveUp>) -> Self {
        replayed.map_or_else(Verdict::unknown, |found| Verdict::Refuted(Box::new(found)))
    }
}
