//! Refutes a formula at every width of its domain. `docs/provers.md` says why each prover is sound.
//!
//! Each works on an abstraction that only adds models, so none of them ever reports one.

mod automaton;
mod bit_index;
mod halves;
mod integers;
mod powers;
mod restate;
mod streams;

pub use powers::eliminate as eliminate_powers;

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::answer::{Answer, Provers};
use super::budget::Budget;
use super::cases::Case;
use super::fixed::{self, Effort};
use super::lower::unsigned_divisions;
use super::ring;
use super::smt::{self, Strategy};
use crate::ir::{Condition, Size, SizeVar};
use crate::term::{FALSE, Op, Term, Terms};
use integers::{Integers, Products};

/// Below this width, 1, -1, the sign bit and the width itself run into each other.
const ROOMY: u32 = 4;
/// How deep cases are split. The first two levels are always taken: they part the faults.
const SPLITS: u32 = 5;

/// How long one query may take, in milliseconds, in each pass. Most that succeed do so at once.
const PASSES: [u64; 2] = [150, 1200];

/// The provers that together show `formula` to have no model at any width.
pub fn refute(terms: &mut Terms, formula: Term, budget: &Budget) -> Option<Provers> {
    if let Some(tokens) = restate::as_tokens(terms, formula)
        && let Answer::Unsat(provers) = fixed::decide(terms, tokens, Effort::Full, &budget.share(0.9))
    {
        return Some(provers | if tokens == formula { Provers::empty() } else { Provers::TOKENS });
    }
    let formula = restate::with_width_masks(terms, formula);
    let whole = Case::of(terms, formula);
    let mut search = Search { budget, patience: 0, refuted: FxHashMap::default(), tried: FxHashSet::default() };
    PASSES.into_iter().find_map(|patience| {
        search.patience = patience;
        search.tried.clear();
        search.case(terms, &whole, SPLITS).or_else(|| split_widths(terms, whole.formula, patience, budget))
    })
}

/// Treats the narrowest values of one width apart, so that the provers may assume some room.
fn split_widths(terms: &mut Terms, formula: Term, patience: u64, budget: &Budget) -> Option<Provers> {
    let (domain, minima) = (terms.domain().clone(), terms.domain().minima());
    let var = domain.all_vars().filter(|var| minima[var.0] < ROOMY).min_by_key(|var| minima[var.0])?;
    let roomy = (
        domain.with(Condition::at_least(&Size::var(var), &Size::of(ROOMY))),
        domain.all_vars().map(Size::var).collect(),
    );
    let narrow = (minima[var.0]..ROOMY).map(|width| {
        domain.specialise(&domain.all_vars().map(|each| (each == var).then_some(width)).collect::<Vec<_>>())
    });
    all(
        [roomy].into_iter().chain(narrow).filter(|(domain, _)| !domain.is_plainly_empty()),
        |(domain, sizes): (_, Vec<Size>)| {
            let (mut part, roots) = terms.copy(domain, &|var: SizeVar| sizes[var.0].clone(), &[formula]);
            let whole = Case::of(&mut part, roots[0]);
            let mut search = Search { budget, patience, refuted: FxHashMap::default(), tried: FxHashSet::default() };
            search.case(&mut part, &whole, SPLITS).or_else(|| split_widths(&mut part, whole.formula, patience, budget))
        },
    )
}

fn all<T>(parts: impl IntoIterator<Item = T>, mut refute: impl FnMut(T) -> Option<Provers>) -> Option<Provers> {
    parts.into_iter().try_fold(Provers::empty(), |provers, part| Some(provers | refute(part)?))
}

struct Search<'b> {
    budget: &'b Budget,
    patience: u64,
    refuted: FxHashMap<Term, Provers>,
    /// The formulas on which the provers that need no solver have failed in this pass.
    tried: FxHashSet<Term>,
}

impl Search<'_> {
    fn case(&mut self, terms: &mut Terms, case: &Case, splits: u32) -> Option<Provers> {
        let formula = case.formula;
        if formula == FALSE || self.refuted.contains_key(&formula) || self.budget.is_spent() {
            return self.refuted.get(&formula).copied().or((formula == FALSE).then(Provers::empty));
        }
        let is_symbolic = |term: Term| terms.width(term).fixed().is_none() || matches!(terms[term].op, Op::Size(_));
        let provers = if !terms.contains(formula, is_symbolic) {
            let Answer::Unsat(provers) = fixed::decide(terms, formula, Effort::Full, self.budget) else { return None };
            provers
        } else if let Some(parts) = case.split(terms, true).filter(|_| splits + 2 > SPLITS) {
            all(parts, |part| self.case(terms, &part, splits - 1))?
        } else {
            self.whole(terms, formula).or_else(|| self.in_parts(terms, case, splits.min(SPLITS - 2).checked_sub(1)?))?
        };
        self.refuted.insert(formula, provers);
        Some(provers)
    }

    fn whole(&mut self, terms: &mut Terms, formula: Term) -> Option<Provers> {
        let (plain, is_new) = (powers::eliminate(terms, formula), self.tried.insert(formula));
        let narrow = restate::narrowed(terms, formula);
        let narrow = Case::of(terms, narrow).formula;
        let forms: IndexSet<Term> = [formula, plain, narrow, restate::with_low_products(terms, formula)].into();
        if forms.contains(&FALSE) || is_new && forms.iter().any(|&form| ring::refutes(terms, form)) {
            return Some(Provers::RING);
        }
        let (patience, budget) = (self.patience, self.budget);
        let by_automaton = |terms: &mut Terms| {
            (is_new && forms.iter().any(|&form| automaton::refutes(terms, form, patience, budget)))
                .then_some(Provers::AUTOMATON)
        };
        let is_easier = narrow != formula
            && (fixed::is_nonlinear(terms, formula)
                || terms.vars_in(&[narrow]).len() < terms.vars_in(&[formula]).len());
        by_automaton(terms)
            .or_else(|| is_easier.then(|| refute_by_solver(terms, narrow, patience, budget))?)
            .or_else(|| refute_by_solver(terms, formula, patience, budget))
    }

    /// Splits on the signs of a signed division, else on a choice, else on a disjunction.
    fn in_parts(&mut self, terms: &mut Terms, case: &Case, splits: u32) -> Option<Provers> {
        let unsigned = unsigned_divisions(terms, case.formula);
        let case = Case::of(terms, unsigned);
        let choices =
            terms.reachable(&[case.formula]).into_iter().filter_map(|term| terms.operands::<3>(term, Op::Ite));
        let conditions: Vec<Term> = choices.map(|[condition, ..]| condition).take(2).collect();
        let parts = match conditions.is_empty() {
            true => case.split(terms, true)?,
            false => conditions.into_iter().fold(vec![case], |cases, condition| {
                cases.iter().flat_map(|case| case.split_on(terms, condition)).collect()
            }),
        };
        all(parts, |part| self.case(terms, &part, splits.min(1)))
    }
}

/// The two provers that need Z3, with `patience` milliseconds for each query. They serve at fixed widths too.
pub fn refute_by_solver(terms: &mut Terms, formula: Term, patience: u64, budget: &Budget) -> Option<Provers> {
    let formula = powers::eliminate(terms, formula);
    if terms.reachable(&[formula]).len() > 600 {
        return None;
    }
    let order = match fixed::is_nonlinear(terms, formula) {
        true => [Products::Assumed, Products::None, Products::All],
        false => [Products::None, Products::Assumed, Products::All],
    };
    order.into_iter().find_map(|products| {
        let (script, prover) = match products {
            Products::None => (bit_index::script(terms, formula), Provers::BIT_INDEX),
            _ => (Integers::script(terms, formula, products), Provers::INTEGER),
        };
        // The linear query is decidable, so it is given longer.
        let slice = budget.at_most(if products == Products::None { 4 * patience } else { patience });
        matches!(smt::solve(script, Strategy::Arithmetic, &slice), Answer::Unsat(_)).then_some(prover)
    })
}

/// The restatements that keep every variable, and so keep a model as it is.
#[cfg(test)]
pub(super) const RESTATEMENTS: [fn(&mut Terms, Term) -> Term; 5] = [
    restate::narrowed,
    restate::with_low_products,
    restate::with_width_masks,
    ring::normalise,
    fixed::with_congruences,
];

/// Those that bring in variables of their own.
#[cfg(test)]
pub(super) const ABSTRACTIONS: [fn(&mut Terms, Term) -> Term; 3] = [halves::split, streams::restate, powers::eliminate];

#[cfg(test)]
pub(super) fn each_prover() -> Vec<(&'static str, super::tests::Refuter)> {
    fn is_unsat(script: String, budget: &Budget) -> bool {
        matches!(smt::solve(script, Strategy::Arithmetic, budget), Answer::Unsat(_))
    }
    vec![
        ("ring", |terms, formula, _| ring::refutes(terms, formula)),
        ("automaton", |terms, formula, budget| automaton::refutes(terms, formula, 50, budget)),
        ("tokens", |terms, formula, budget| {
            restate::as_tokens(terms, formula)
                .is_some_and(|tokens| matches!(fixed::decide(terms, tokens, Effort::Full, budget), Answer::Unsat(_)))
        }),
        ("all", |terms, formula, budget| refute(terms, formula, &budget.share(0.4)).is_some()),
        ("bit index", |terms, formula, budget| {
            let formula = powers::eliminate(terms, formula);
            is_unsat(bit_index::script(terms, formula), budget)
        }),
        ("integer", |terms, formula, budget| {
            let formula = powers::eliminate(terms, formula);
            [Products::Assumed, Products::All]
                .into_iter()
                .any(|products| is_unsat(Integers::script(terms, formula, products), budget))
        }),
    ]
}

/// Whether Z3 shows that no sizes meet a domain's conditions.
pub fn is_empty(domain: &crate::ir::Domain, budget: &Budget) -> bool {
    let script = Integers::script(&mut Terms::new(domain.clone()), crate::term::TRUE, Products::None);
    matches!(smt::solve(script, Strategy::Arithmetic, &budget.share(0.5)), Answer::Unsat(_))
}
