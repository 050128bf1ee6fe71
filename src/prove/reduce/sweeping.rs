//! Finds the target's value that one of the source equals: by the terms near it, then by tests, then by a proof.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::rc::Rc;

use indexmap::IndexSet;
use num_bigint::BigUint;
use rustc_hash::{FxHashMap, FxHashSet};

use super::local;
use super::signatures::{Signature, Signatures};
use crate::encode::Sweeper;
use crate::ir::word;
use crate::prove::answer::Provers;
use crate::prove::budget::Budget;
use crate::prove::driver::schedule::{self, Effort};
use crate::prove::methods::method;
use crate::prove::transform::window::{self, StandIns};
use crate::term::{FALSE, Program, Term, Terms};

const NEIGHBOURS: usize = 16;
const MOST_TESTED: usize = 8;
const MOST_PROVED: usize = 2;
const TRIALS: usize = 32;
/// On so many tests two words may differ, as they do where a flag makes one poison.
const MOST_MISSES: usize = 6;

pub struct Sweeping {
    budget: Budget,
    /// What the equalities rest on.
    provers: Rc<RefCell<Provers>>,
    values: FxHashSet<Term>,
    /// For each term, the values that it is near, and how near.
    users: FxHashMap<Term, Vec<(Term, usize)>>,
    candidates: FxHashMap<Term, Vec<Term>>,
    /// Whether each pair is equal whatever the premise.
    identities: FxHashMap<[Term; 2], bool>,
    stand_ins: StandIns,
    signatures: Signatures,
    paths: FxHashMap<Signature, IndexSet<Term>>,
}

impl Sweeping {
    pub fn new(budget: Budget, provers: Rc<RefCell<Provers>>) -> Sweeping {
        Sweeping {
            budget,
            provers,
            values: FxHashSet::default(),
            users: FxHashMap::default(),
            candidates: FxHashMap::default(),
            identities: FxHashMap::default(),
            stand_ins: StandIns::default(),
            signatures: Signatures::default(),
            paths: FxHashMap::default(),
        }
    }

    fn nearest(&self, terms: &Terms, own: Term) -> Vec<Term> {
        let mut scores: FxHashMap<Term, usize> = FxHashMap::default();
        for (rank, neighbour) in neighbours(terms, own).iter().enumerate() {
            let users = self.users.get(neighbour).into_iter().flatten();
            for &(value, distance) in users.filter(|(value, _)| terms.width(*value) == terms.width(own)) {
                *scores.entry(value).or_default() += 4 * NEIGHBOURS / (1 + rank + distance);
            }
        }
        let mut nearest = Vec::from_iter(scores);
        nearest.sort_unstable_by_key(|&(value, score)| (Reverse(score), value));
        nearest.into_iter().take(MOST_TESTED).map(|(value, _)| value).collect()
    }

    /// That the two differ, with a variable for each term that they share.
    fn differ_locally(&mut self, terms: &mut Terms, both: [Term; 2], change: &[Term]) -> Term {
        let differ = terms.ne(both[0], both[1]);
        let is_kept = |term: Term| change.contains(&term) || term > both[0].max(both[1]);
        let is_equation = |terms: &Terms, term: Term| term == differ || terms[differ].args() == [term];
        self.stand_ins.keeping(terms, differ, |terms, term| is_equation(terms, term) || is_kept(term))
    }

    /// On how many tests they differ. The numbers are small, or near a constant of theirs, since most flags allow those.
    fn misses(&mut self, terms: &mut Terms, both: [Term; 2]) -> usize {
        let change = window::difference(terms, both);
        let differ = self.differ_locally(terms, both, &change);
        let constants =
            change.iter().flat_map(|&term| terms[term].args()).filter_map(|&arg| terms.as_const(arg)?.to_biguint());
        let constants = Vec::from_iter(constants);
        let (mut program, rng) = (Program::new(terms, &[differ]), &mut fastrand::Rng::with_seed(0));
        let inputs = program.inputs();
        let misses = (0..TRIALS).filter(|_| {
            for (position, &(_, width)) in inputs.iter().enumerate() {
                let value = match rng.choice(&constants) {
                    Some(constant) if rng.bool() => (constant + rng.u8(..3)).max(1u8.into()) - 1u8,
                    _ => BigUint::from(rng.u32(..1 << 20) >> [18, 16, 13, 0][rng.usize(..4)]),
                };
                program.set(position, word::truncate(value, width));
            }
            program.run().holds(differ)
        });
        misses.count()
    }

    fn is_identity(&mut self, terms: &mut Terms, both: [Term; 2], change: &[Term], budget: &Budget) -> bool {
        if !self.identities.contains_key(&both) {
            let differ = self.differ_locally(terms, both, change);
            let proof = match differ {
                FALSE => Some(Provers::default()),
                _ => method::run(schedule::QUICK, terms, differ, budget).proof(),
            };
            self.identities.insert(both, proof.map(|used| *self.provers.borrow_mut() |= used).is_some());
        }
        self.identities[&both]
    }
}

/// Itself and the terms under it, the nearest first.
fn neighbours(terms: &Terms, term: Term) -> IndexSet<Term> {
    let (mut near, mut next) = (IndexSet::from([term]), 0);
    while let Some(&term) = near.get_index(next).filter(|_| near.len() < NEIGHBOURS) {
        near.extend(terms[term].args().iter().filter(|&&arg| terms.as_const(arg).is_none()));
        next += 1;
    }
    near
}

impl Sweeper for Sweeping {
    fn note(&mut self, terms: &Terms, bits: Term) {
        let value = terms.positive(bits);
        if terms.as_const(value).is_none() && self.values.insert(value) {
            for (rank, neighbour) in neighbours(terms, value).into_iter().enumerate() {
                self.users.entry(neighbour).or_default().push((value, rank));
            }
        }
    }

    fn candidates(&mut self, terms: &mut Terms, bits: Term) -> Vec<Term> {
        let own = terms.positive(bits);
        if terms[own].args().is_empty() || self.values.contains(&own) || self.budget.is_spent() {
            return Vec::new();
        } else if let Some(known) = self.candidates.get(&bits) {
            return known.clone();
        }
        let mut likely = Vec::new();
        for other in self.nearest(terms, own) {
            match (self.misses(terms, [bits, other]), terms.is_bool(bits)) {
                (TRIALS, true) => likely.push((0, terms.not(other))),
                (misses @ 0, true) | (misses @ ..=MOST_MISSES, false) => likely.push((misses, other)),
                _ => {}
            }
        }
        likely.sort_by_key(|(misses, _)| *misses);
        let likely = Vec::from_iter(likely.into_iter().take(MOST_PROVED).map(|(_, other)| other));
        self.candidates.insert(bits, likely.clone());
        likely
    }

    fn note_path(&mut self, terms: &Terms, reached: Term) {
        self.paths.entry(self.signatures.of(terms, reached)).or_default().insert(reached);
    }

    fn candidate_paths(&mut self, terms: &Terms, reached: Term) -> Vec<Term> {
        let alike = self.paths.get(&self.signatures.of(terms, reached));
        alike.filter(|all| !all.contains(&reached)).into_iter().flatten().take(MOST_PROVED).copied().collect()
    }

    fn are_equal(&mut self, terms: &mut Terms, both: [Term; 2], premise: Term) -> bool {
        let (budget, mut change) = (self.budget.slice(schedule::ONE_EQUALITY), window::difference(terms, both));
        if self.is_identity(terms, both, &change, &budget) {
            return true;
        }
        let differ = terms.ne(both[0], both[1]);
        change.push(terms.positive(differ));
        let question = (terms.and(premise, differ), &change[..]);
        let windows = schedule::WINDOWS_OF_AN_EQUALITY;
        let proof = local::is_impossible(terms, question, windows, &mut self.stand_ins, Effort::Full, &budget);
        proof.map(|used| *self.provers.borrow_mut() |= used).is_some()
    }

    fn rules_out(&mut self, terms: &mut Terms, case: Term, premise: Term) -> bool {
        let budget = self.budget.slice(schedule::ONE_EQUALITY);
        let (left, used) = local::rule_out(terms, premise, case, Effort::Full, &budget);
        *self.provers.borrow_mut() |= used;
        left == FALSE
    }
}
