//! Unknown functions. A new key gets the value of an earlier one that it equals, and otherwise a fresh one.

use super::Worlds;
use super::address::Distance;
use super::world::Function;
use crate::encode::{Choice, Encoder};
use crate::ir::{ChoiceId, Side};
use crate::term::{FALSE, TRUE, Term, Width};

impl Encoder {
    /// Whether what `side` has found out is held against what the present side finds out.
    pub(super) fn is_related_to(&self, side: Side) -> bool {
        self.outside.worlds != Worlds::Loose || side != self.side
    }

    /// `fresh` makes the variables of a new row.
    pub(super) fn look_up(
        &mut self,
        function: Function,
        key: &[Term],
        fresh: impl FnOnce(&mut Encoder) -> Vec<Term>,
    ) -> Vec<Term> {
        let mut table = self.outside.tables.remove(&function).unwrap_or_default();
        if !table.rows.contains_key(key) {
            let mut values = self.fresh_at(key, fresh);
            self.size.add(table.rows.len());
            for (other, (known, _)) in
                table.rows.iter().rev().filter(|(_, (_, side))| self.is_related_to(*side)).collect::<Vec<_>>()
            {
                let is_same = self.are_equal(key, other);
                for (value, &known) in values.iter_mut().zip(known).filter(|_| is_same != FALSE) {
                    *value = self.terms.ite(is_same, known, *value);
                }
            }
            table.rows.insert(key.to_vec(), (values, self.side));
        }
        let values = table.rows[key].0.clone();
        self.outside.tables.insert(function, table);
        values
    }

    fn are_equal(&mut self, own: &[Term], other: &[Term]) -> Term {
        let mut all = if own.len() == other.len() { TRUE } else { FALSE };
        for (&own, &other) in own.iter().zip(other).filter(|(own, other)| own != other) {
            let is_equal = match self.terms.width(own) {
                width if all == FALSE || width != self.terms.width(other) => return FALSE,
                Width::Fixed(2..=64) => Distance::between(&self.terms, own, other).equals(&mut self.terms, 0),
                _ => self.terms.eq(own, other),
            };
            all = self.terms.and(all, is_equal);
        }
        all
    }

    /// The source must not see a function's value before it chooses the key. So if the key depends on such a choice,
    /// the value is chosen later, as the target's live choices are.
    pub(in crate::encode) fn fresh_at<T>(&mut self, key: &[Term], fresh: impl FnOnce(&mut Encoder) -> T) -> T {
        let first = self.terms.count();
        let value = fresh(self);
        let is_committed = |choice: &Choice| choice.side == Side::Source && !choice.live;
        if self.side == Side::Source && !self.outside.worlds.are_replayable() && self.choices.iter().any(is_committed) {
            let used = self.terms.vars_in(key);
            if self.choices.iter().any(|choice| is_committed(choice) && used.binary_search(&choice.var).is_ok()) {
                self.terms.vars_since(first).into_iter().for_each(|var| self.choose_late(var));
            }
        }
        value
    }

    /// Makes a variable one that the source's once-made choices cannot depend on.
    pub(super) fn choose_late(&mut self, var: Term) {
        let site = ChoiceId::ONCE.observed().slot(self.choices.len());
        let origin = self.running;
        self.choices.push(Choice {
            var,
            side: Side::Target,
            site,
            live: true,
            reads: Some(var),
            is_operations: false,
            keeps: None,
            origin,
        });
    }
}
