//! The target's joins. Each is offered to the source once that has every state which the join may choose.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::history::Moment;
use crate::term::{Op, Term, Terms};

/// How many joins are looked through for candidates.
const MOST_JOINS: usize = 64;
const MOST_CANDIDATES: usize = 3;

/// The start of a block.
pub struct Join {
    pub reached: Term,
    /// A choice among the labels of its memory's states.
    pub selector: Term,
    pub moment: Moment,
}

impl Join {
    fn parts(&self) -> impl Iterator<Item = Term> {
        let Moment { last_call, last_free, last_hidden_write, ref flags, .. } = self.moment;
        [self.selector, last_call, last_free, last_hidden_write].into_iter().chain(flags.0.values().copied())
    }
}

#[derive(Default)]
pub struct Joins {
    count: usize,
    /// For each label or selector, the selectors that have it as an arm.
    users: FxHashMap<Term, Vec<Term>>,
    /// The labels that the source has, and the selectors that choose only among those.
    shared: FxHashSet<Term>,
    /// By their selectors, each with its place in the target.
    waiting: FxHashMap<Term, Vec<(usize, Join)>>,
    /// By when they are reached, and then by place.
    offered: FxHashMap<Term, BTreeMap<usize, Join>>,
    /// Each term of an offered join, after when that is reached.
    offered_parts: FxHashSet<(Term, Term)>,
}

fn arms(terms: &Terms, selector: Term) -> impl Iterator<Item = Term> {
    terms.operands(selector, Op::Ite).into_iter().flat_map(|[_, then, otherwise]| [then, otherwise])
}

impl Joins {
    pub fn record(&mut self, terms: &Terms, join: Join) {
        let is_old = |term: Term| terms.is_bool(term) || self.users.contains_key(&term);
        let mut new = terms.reachable_until(&[join.selector], is_old);
        new.retain(|&term| !is_old(term));
        for selector in new {
            self.users.insert(selector, Vec::new());
            arms(terms, selector).for_each(|arm| self.users.entry(arm).or_default().push(selector));
        }
        self.waiting.entry(join.selector).or_default().push((self.count, join));
        self.count += 1;
    }

    /// Notes that a state of the source has taken `label`.
    pub fn share(&mut self, terms: &Terms, label: Term) {
        let mut pending = vec![label];
        while let Some(selector) = pending.pop() {
            if !arms(terms, selector).all(|arm| self.shared.contains(&arm)) || !self.shared.insert(selector) {
                continue;
            }
            pending.extend(self.users.remove(&selector).unwrap_or_default());
            for (place, join) in self.waiting.remove(&selector).unwrap_or_default() {
                self.offered_parts.extend(join.parts().map(|part| (join.reached, part)));
                self.offered.entry(join.reached).or_default().insert(place, join);
            }
        }
    }

    /// What the source may try in place of `own`, the latest first. There is nothing if the target has `own` too.
    pub fn candidates(&self, reached: Term, own: Term, part: impl Fn(&Join) -> Term) -> Vec<Term> {
        if self.offered_parts.contains(&(reached, own)) {
            return Vec::new();
        }
        let latest = self.offered.get(&reached).into_iter().flat_map(BTreeMap::values).rev().take(MOST_JOINS);
        IndexSet::<Term>::from_iter(latest.map(part)).into_iter().take(MOST_CANDIDATES).collect()
    }
}
