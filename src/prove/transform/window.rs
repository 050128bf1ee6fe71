//! Keeps a formula's Boolean structure, and of its words only those near a change. All others become variables.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::term::{FALSE, Op, Substitution, TRUE, Term, Terms};

/// How many terms are looked at to find where two meet.
const MOST_DIFFERENT: usize = 48;
/// How many operations may lie between a kept word and a condition on it.
const MOST_HEIGHT: u32 = 4;
const MOST_PURE_ROUNDS: usize = 4;

#[derive(Clone, Copy)]
pub struct Window {
    /// How many more operations are kept under the change.
    pub depth: u32,
    /// How many operations may lie between a kept word and a condition that is on other words too. With 0 none is kept.
    pub reach: u32,
}

/// The variable for each term that has been left out. They are used again, so that the structure is built only once.
#[derive(Default)]
pub struct StandIns(Substitution);

pub fn is_connective(terms: &Terms, term: Term) -> bool {
    let node = terms[term];
    matches!(node.op, Op::Not | Op::And | Op::Or | Op::Xor | Op::Ite | Op::Eq)
        && node.args().iter().all(|&arg| terms.is_bool(arg))
}

/// The nearest terms that are under only one of the two.
pub fn difference(terms: &Terms, [first, second]: [Term; 2]) -> Vec<Term> {
    let (mut sides, mut own) = (BTreeMap::from([(first, [true, false]), (second, [false, true])]), Vec::new());
    while let Some((term, side)) = sides.pop_last().filter(|_| own.len() < MOST_DIFFERENT) {
        let is_shared = side == [true; 2];
        for &arg in terms[term].args() {
            let known = sides.entry(arg).or_default();
            *known = [known[0] || side[0], known[1] || side[1]];
        }
        own.extend((!is_shared && !terms[term].args().is_empty()).then_some(term));
        if sides.values().all(|side| *side == [true; 2]) {
            break;
        }
    }
    own
}

impl StandIns {
    /// `formula` with only connectives, and the terms that `is_kept` picks.
    pub fn keeping(&mut self, terms: &mut Terms, formula: Term, is_kept: impl Fn(&Terms, Term) -> bool) -> Term {
        let mut others = terms.reachable_until(&[formula], |term| !is_kept(terms, term));
        others.retain(|&term| !is_kept(terms, term) && !terms[term].args().is_empty());
        let mut stand_in = |term: Term| *self.0.entry(term).or_insert_with(|| terms.fresh(terms.width(term)));
        let substitution = others.into_iter().map(|term| (term, stand_in(term))).collect();
        terms.substitute(formula, &substitution)
    }

    pub fn through(&mut self, terms: &mut Terms, formula: Term, change: &[Term], window: Window) -> Term {
        let kept = kept(terms, formula, change, window);
        let formula = self.keeping(terms, formula, |terms, term| is_connective(terms, term) || kept.contains(&term));
        (0..MOST_PURE_ROUNDS).fold(formula, |formula, _| without_pure_literals(terms, formula))
    }
}

fn kept(terms: &Terms, formula: Term, change: &[Term], window: Window) -> FxHashSet<Term> {
    let (mut kept, all) = (FxHashSet::from_iter(change.iter().copied()), terms.reachable(&[formula]));
    for _ in 0..window.depth {
        kept.extend(Vec::from_iter(kept.iter().flat_map(|&term| words_of(terms, term))));
    }
    if window.reach > 0 {
        keep_conditions(terms, &all, &mut kept, window.reach);
    }
    keep_conditions(terms, &all, &mut kept, 0);
    kept
}

fn words_of(terms: &Terms, term: Term) -> impl Iterator<Item = Term> + Clone {
    terms[term].args().iter().copied().filter(|&arg| !terms.is_bool(arg) && terms.as_const(arg).is_none())
}

/// Adds the conditions on the operands of what is kept: those on no other words, and the others within `reach`.
fn keep_conditions(terms: &Terms, all: &[Term], kept: &mut FxHashSet<Term>, reach: u32) {
    let mut heights = FxHashMap::from_iter(kept.iter().flat_map(|&term| words_of(terms, term)).map(|word| (word, 0)));
    let mut pending = Vec::new();
    for &term in all {
        let known = words_of(terms, term).map(|word| heights.get(&word).copied());
        let most = if known.clone().all(|height| height.is_some()) { MOST_HEIGHT } else { reach };
        match known.flatten().min().filter(|height| *height < most) {
            Some(_) if terms.is_bool(term) => pending.push(term),
            Some(height) => drop(heights.entry(term).or_insert(height + 1)),
            None => {}
        }
    }
    while let Some(term) = pending.pop() {
        if kept.insert(term) {
            pending.extend(words_of(terms, term).filter(|word| heights.get(word).is_some_and(|height| *height > 0)));
        }
    }
}

/// A Boolean variable that only helps the formula by being true, or only by being false, may as well be so.
fn without_pure_literals(terms: &mut Terms, formula: Term) -> Term {
    let mut signs = FxHashMap::from_iter([(formula, [true, false])]);
    let mut pure = Substitution::default();
    for term in terms.reachable(&[formula]).into_iter().rev() {
        let [is_positive, is_negative] = signs[&term];
        if terms.is_bool(term) && terms.as_var(term).is_some() && is_positive != is_negative {
            pure.insert(term, if is_positive { TRUE } else { FALSE });
        }
        for (position, &arg) in terms[term].args().iter().enumerate() {
            let own = match terms[term].op {
                _ if !terms.is_bool(term) => [true; 2],
                Op::And | Op::Or => [is_positive, is_negative],
                Op::Ite if position > 0 => [is_positive, is_negative],
                Op::Not => [is_negative, is_positive],
                _ => [true; 2],
            };
            let known = signs.entry(arg).or_default();
            *known = [known[0] || own[0], known[1] || own[1]];
        }
    }
    terms.substitute(formula, &pure)
}
