//! Gives the source's memory the target's terms: for what is stored, and for the choice of a state where paths join.

use super::address::Location;
use super::history::{State, StateId};
use super::joins::Join;
use super::world::Landmark;
use crate::encode::execute::Run;
use crate::encode::{Encoder, Lane, TooLarge};
use crate::ir::{Side, Value};
use crate::term::{Op, TRUE, Term, Terms, Width};

const LABEL: Width = Width::Fixed(24);

impl Run<'_> {
    pub(in crate::encode) fn sweep_join(&mut self, encoder: &mut Encoder) {
        if encoder.sweeper.is_none() {
            return;
        }
        self.label_states(encoder);
        let (reached, history) = (self.reached, self.history());
        let (mut now, mut selector) = (history.now.clone(), history.selectors[history.now.state]);
        if encoder.side == Side::Target {
            encoder.outside.joins.record(&encoder.terms, Join { reached, selector, moment: now.clone() });
        } else {
            let mut sweep = |own: &mut Term, part: &dyn Fn(&Join) -> Term| {
                if encoder.terms.as_const(*own).is_none() {
                    let others = encoder.outside.joins.candidates(reached, *own, part);
                    *own = self.first_equal(encoder, *own, &others, reached).unwrap_or(*own);
                }
            };
            sweep(&mut selector, &|join| join.selector);
            sweep(&mut now.last_call, &|join| join.moment.last_call);
            sweep(&mut now.last_free, &|join| join.moment.last_free);
            sweep(&mut now.last_hidden_write, &|join| join.moment.last_hidden_write);
            for (&flag, holds) in &mut now.flags.0 {
                sweep(holds, &|join| join.moment.flags.get(flag));
            }
        }
        now.state = self.state_for(&encoder.terms, selector);
        self.history().now = now;
    }

    /// Has the source store the target's value where that is only less often poison, so that later loads are the same
    /// terms on both sides. A source that is more defined allows no more.
    pub(super) fn sweep_store(&mut self, encoder: &mut Encoder, store: Value, at: Location) -> Result<(), TooLarge> {
        let (value, key) = (self.body[store].args[1], (self.reached, at.address));
        if encoder.sweeper.is_none() || !self.is_settled(value) {
            return Ok(());
        }
        let own = self.read_steadily(encoder, value)?;
        if encoder.side == Side::Target {
            encoder.outside.stored.entry(key).or_default().push(own);
            return Ok(());
        }
        let bits = |lanes: &[Lane]| Vec::from_iter(lanes.iter().map(|lane| lane.bits));
        let alike = encoder.outside.stored.get(&key).and_then(|all| all.iter().find(|it| bits(it) == bits(&own)));
        let Some(other) = alike.cloned() else { return Ok(()) };
        let mut differing = own.iter().zip(&other).filter(|(own, other)| own.poison != other.poison);
        if differing.all(|(own, other)| self.implies(encoder, other.poison, own.poison)) {
            self.history().adopted.insert(store, other);
        }
        Ok(())
    }

    /// Gives each new state its selector. No two of one side have the same label, and like ones of the two sides do.
    fn label_states(&mut self, encoder: &mut Encoder) {
        let (history, Encoder { terms, outside, side, .. }) = (self.history(), encoder);
        for state in history.selectors.len()..history.states.len() {
            let landmark = match &history.states[state] {
                State::Entry => Landmark::Entry,
                State::Write(_, write) => Landmark::Write(write.happens, write.pointer.at.address),
                State::Call(_, clobber) => Landmark::Call(clobber.numbers.first().map(|(_, number)| *number)),
                State::Merge(ways) => {
                    let last = history.selectors[ways[ways.len() - 1].1];
                    let pick = |other, &(taken, way): &(Term, StateId)| terms.ite(taken, history.selectors[way], other);
                    history.selectors.push(ways.iter().rev().fold(last, pick));
                    continue;
                }
            };
            let free = outside.labels.entry(landmark).or_default();
            let own = terms.constant(2 * state + usize::from(*side == Side::Source), LABEL);
            let label = if *side == Side::Source { free.pop_front().unwrap_or(own) } else { own };
            free.extend((*side == Side::Target).then_some(own));
            if *side == Side::Source {
                outside.joins.share(terms, label);
            }
            history.selectors.push(label);
            history.labelled.insert(label, state);
        }
    }

    /// One that is built as `selector` is.
    fn state_for(&mut self, terms: &Terms, selector: Term) -> StateId {
        let history = self.history();
        for term in
            terms.reachable_until(&[selector], |term| terms.is_bool(term) || history.labelled.contains_key(&term))
        {
            let is_new = !terms.is_bool(term) && !history.labelled.contains_key(&term);
            if let Some([condition, then, otherwise]) = terms.operands(term, Op::Ite).filter(|_| is_new) {
                let ways = vec![(condition, history.labelled[&then]), (TRUE, history.labelled[&otherwise])];
                history.labelled.insert(term, history.states.len());
                history.states.push(State::Merge(ways));
                history.selectors.push(term);
            }
        }
        history.labelled[&selector]
    }
}
