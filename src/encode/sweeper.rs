//! What the encoder asks of a prover while it runs the source.

use crate::term::{Term, Terms};

/// Finds equal terms. What it says is trusted.
pub trait Sweeper {
    /// The target has a value with these bits.
    fn note(&mut self, terms: &Terms, bits: Term);

    /// Those of the target's values that look equal to `bits`, unless that is one of them.
    fn candidates(&mut self, terms: &mut Terms, bits: Term) -> Vec<Term>;

    /// The target has a block that is reached just when this holds.
    fn note_path(&mut self, terms: &Terms, reached: Term);

    /// Those of the target's paths that look equal to `reached`, unless that is one of them.
    fn candidate_paths(&mut self, terms: &Terms, reached: Term) -> Vec<Term>;

    /// Whether the two are equal wherever `premise` holds.
    fn are_equal(&mut self, terms: &mut Terms, both: [Term; 2], premise: Term) -> bool;
    /// Whether it is proved that `case` and `premise` never hold together.
    fn rules_out(&mut self, terms: &mut Terms, case: Term, premise: Term) -> bool;
}
