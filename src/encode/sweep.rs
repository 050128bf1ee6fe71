//! Gives the source the target's terms for the values that the two share, so that the formula keeps only the change.

use super::execute::Run;
use super::memory::Pointer;
use super::{Encoder, Lane, TooLarge};
use crate::ir::{Scalar, Side, Value};
use crate::term::{FALSE, TRUE, Term};

/// A value with more lanes is left as it is.
const MOST_LANES: usize = 4;

impl Run<'_> {
    /// A lane's bits do not matter where it is poison, where it is not reached, or after UB.
    pub(super) fn sweep(&mut self, encoder: &mut Encoder, value: Value, lanes: &mut [Lane]) {
        if encoder.sweeper.is_none() || lanes.len() > MOST_LANES {
            return;
        }
        for (lane, scalar) in lanes.iter_mut().zip(self.body[value].ty.scalars()) {
            match (scalar.tracked_space(), scalar) {
                (Some(space), _) => {
                    let mut pointer = Pointer::of(&mut encoder.terms, lane.bits, space);
                    let before = pointer;
                    for part in [&mut pointer.at.address, &mut pointer.at.id] {
                        self.sweep_word(encoder, value, part, &mut lane.poison);
                    }
                    lane.bits = if pointer == before { lane.bits } else { pointer.bits(&mut encoder.terms) };
                }
                (None, Scalar::Int(_)) => self.sweep_word(encoder, value, &mut lane.bits, &mut lane.poison),
                _ => {}
            }
        }
    }

    fn sweep_word(&mut self, encoder: &mut Encoder, value: Value, bits: &mut Term, poison: &mut Term) {
        let Encoder { sweeper: Some(sweeper), terms, .. } = encoder else { return };
        if encoder.side == Side::Target {
            return sweeper.note(terms, *bits);
        }
        let candidates = sweeper.candidates(terms, *bits);
        let matters = terms.and_not(self.reached_at[value.0], *poison);
        if let Some(other) = self.first_equal(encoder, *bits, &candidates, matters) {
            // Without poison the two are equal, so this says no more. It is how the target says it.
            let restated = encoder.terms.replace(*poison, *bits, other);
            (*bits, *poison) = (other, encoder.terms.or(*poison, restated));
        }
    }

    pub(super) fn sweep_path(&mut self, encoder: &mut Encoder) {
        let Encoder { sweeper: Some(sweeper), terms, .. } = encoder else { return };
        if encoder.side == Side::Target {
            return sweeper.note_path(terms, self.reached);
        }
        let candidates = sweeper.candidate_paths(terms, self.reached);
        self.reached = self.first_equal(encoder, self.reached, &candidates, TRUE).unwrap_or(self.reached);
    }

    /// `read` makes one use of `value`, which may vary. The source makes it with the target's choices.
    pub(super) fn following<T>(
        &mut self,
        encoder: &mut Encoder,
        value: Value,
        read: impl FnOnce(&mut Self, &mut Encoder) -> Result<T, TooLarge>,
    ) -> Result<T, TooLarge> {
        if encoder.sweeper.is_none() || self.is_steady || self.depth > 0 {
            return read(self, encoder);
        }
        let steady = self.read_steadily(encoder, value)?;
        let looks = steady.iter().map(|lane| encoder.terms.positive(lane.bits)).collect();
        let (key, known) = ((self.reached, looks), encoder.choices.len());
        if encoder.side == Side::Source {
            encoder.following.start(&encoder.terms, key);
            return read(self, encoder).inspect(|_| encoder.following.end());
        }
        read(self, encoder).inspect(|_| encoder.following.record(key, &encoder.choices[known..]))
    }

    /// Whether it is shown for each run that is here, and has had no UB so far.
    pub(super) fn implies(&self, encoder: &mut Encoder, condition: Term, consequence: Term) -> bool {
        let Encoder { sweeper: Some(sweeper), terms, outside, .. } = encoder else { return false };
        let known = terms.disjuncts(consequence);
        let mut cases = terms.disjuncts(condition);
        cases.retain(|case| *case != FALSE && !known.contains(case));
        cases.is_empty() || {
            let (facts, case) = (terms.all(outside.facts.iter().copied()), terms.any(cases));
            let conditions = [facts, terms.not(self.ub), self.reached, terms.not(consequence)];
            let premise = terms.all(conditions);
            sweeper.rules_out(terms, case, premise)
        }
    }

    /// The first that equals `own` in each run that has had no UB so far, and in which `matters` holds.
    pub(super) fn first_equal(&self, encoder: &mut Encoder, own: Term, others: &[Term], matters: Term) -> Option<Term> {
        let Encoder { sweeper, terms, outside, .. } = encoder;
        let sweeper = sweeper.as_mut().filter(|_| !others.is_empty())?;
        let facts = terms.all(outside.facts.iter().copied());
        let applies = terms.and_not(facts, self.ub);
        let premise = terms.and(applies, matters);
        others.iter().copied().find(|&other| sweeper.are_equal(terms, [own, other], premise))
    }
}
