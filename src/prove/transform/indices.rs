//! Splits on the one variable that decides where lanes go, such as an immediate or an address.

use indexmap::IndexSet;
use num_bigint::BigUint;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::prove::bdd::Values;
use crate::prove::budget::Budget;
use crate::term::{FALSE, Op, TRUE, Term, Terms};

/// With fewer choices than this to settle, the other methods need no help.
pub const LEAST_CHOICES: usize = 30;
const MOST_CASES: usize = 600;
const MOST_STEPS: usize = 3_000_000;

/// The variables that a term reads.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Support {
    None,
    One(Term),
    Several,
}

/// The variable, and some of its values, each with what is left of the formula.
/// Any other value leaves what one of those does.
pub fn split(
    terms: &mut Terms,
    formula: Term,
    least_choices: usize,
    budget: &Budget,
) -> Option<(Term, Vec<(BigUint, Term)>)> {
    let order = terms.reachable(&[formula]);
    if order.iter().filter(|&&term| terms[term].op == Op::Ite).count() < least_choices {
        return None;
    }
    let mut supports = vec![Support::None; formula.number() + 1];
    let mut counts = FxHashMap::<Term, usize>::default();
    for term in order {
        let own = terms.as_var(term).map_or(Support::None, |_| Support::One(term));
        let support = terms[term].args().iter().fold(own, |all, arg| match (all, supports[arg.number()]) {
            (Support::None, other) | (other, Support::None) => other,
            (first, second) if first == second => first,
            _ => Support::Several,
        });
        if let Some([condition, ..]) = terms.operands::<3>(term, Op::Ite)
            && let (Support::One(var), Support::Several) = (supports[condition.number()], support)
            && !terms.is_bool(var)
        {
            *counts.entry(var).or_default() += 1;
        }
        supports[term.number()] = support;
    }
    let all: usize = counts.values().sum();
    let (index, _) = counts.into_iter().find(|&(_, count)| count >= least_choices && 2 * count > all)?;
    let is_settled = |term: Term| supports.get(term.number()) == Some(&Support::One(index));
    let conjuncts = terms.conjuncts(formula);
    let premise = terms.all(conjuncts.into_iter().filter(|term| is_settled(*term)));
    let (mut values, mut cases) = (Values::of(terms, index, premise, MOST_STEPS)?, Vec::new());
    let mut run = Run { is_settled, done: vec![None; supports.len()], visited: Vec::new(), read: IndexSet::default() };
    while let Some(value) = values.least()? {
        run.restart();
        run.done[index.number()] = Some(terms.constant_like(value.clone(), index));
        cases.push((value, run.specialise(terms, formula, false)));
        // An equation that holds often leaves one value, and then the rest need not be looked at.
        let (holding, others): (Vec<Term>, Vec<Term>) =
            run.read.iter().partition(|term| run.done[term.number()] == Some(TRUE));
        values.remove_alike(terms, holding.into_iter().chain(others))?;
        if cases.len() > MOST_CASES || budget.is_spent() {
            return None;
        }
    }
    Some((index, cases))
}

/// The formula at one value of the index. It does not look into an arm or an operand that cannot matter.
struct Run<F> {
    is_settled: F,
    /// By each term's number.
    done: Vec<Option<Term>>,
    visited: Vec<Term>,
    /// The terms of the index alone on which the result rests.
    read: IndexSet<Term, FxBuildHasher>,
}

impl<F: Fn(Term) -> bool> Run<F> {
    fn restart(&mut self) {
        self.visited.drain(..).for_each(|term| self.done[term.number()] = None);
        self.read.clear();
    }

    /// `is_within` is set below a term of the index alone.
    fn specialise(&mut self, terms: &mut Terms, term: Term, is_within: bool) -> Term {
        let is_read = (self.is_settled)(term) && !is_within;
        if is_read {
            self.read.insert(term);
        }
        if let Some(known) = self.done[term.number()] {
            return known;
        }
        let is_within = is_within || is_read;
        let node = terms[term];
        let new = stacker::maybe_grow(64 << 10, 1 << 20, || match (node.op, node.args()) {
            (_, []) => term,
            (op, [first, rest @ ..]) => match (op, self.specialise(terms, *first, is_within)) {
                (Op::Ite, truth @ (TRUE | FALSE)) => {
                    self.specialise(terms, rest[usize::from(truth == FALSE)], is_within)
                }
                (Op::And, FALSE) => FALSE,
                (Op::Or, TRUE) => TRUE,
                (_, first) => {
                    let mut args = [first; 3];
                    for (new, &old) in args[1..].iter_mut().zip(rest) {
                        *new = self.specialise(terms, old, is_within);
                    }
                    terms.apply(op, &args[..=rest.len()], node.width)
                }
            },
        });
        self.visited.push(term);
        *self.done[term.number()].insert(new)
    }
}
