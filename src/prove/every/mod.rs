//! Refutes a formula at every width of its domain. `docs/provers.md` says why each prover is sound.
//!
//! Each works on an abstraction that only adds models, so none of them ever reports one.

mod automaton;
mod bit_index;
mod halves;
mod integers;
mod powers;
mod streams;

use super::answer::{Answer, Provers};
use super::budget::Budget;
use super::cases::Case;
use super::fixed::{self, Effort};
use super::ring;
use super::smt::{self, Strategy};
use crate::ir::{Condition, Size, SizeVar};
use crate::term::{FALSE, Op, Term, Terms};
use integers::{Integers, Products};

/// Below this width, 1, -1, the sign bit and the width itself run into each other.
const ROOMY: u32 = 4;

/// The provers that together show `formula` to have no model at any width.
pub fn refute(terms: &mut Terms, formula: Term, budget: &Budget) -> Option<Provers> {
    let whole = Case::of(terms, formula);
    refute_case(terms, &whole, 4, &budget.share(0.7)).or_else(|| split_widths(terms, whole.formula, budget))
}

/// Treats the narrowest values of one width apart, so that the provers may assume some room.
fn split_widths(terms: &mut Terms, formula: Term, budget: &Budget) -> Option<Provers> {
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
            refute(&mut part, roots[0], budget)
        },
    )
}

fn all<T>(parts: impl IntoIterator<Item = T>, mut refute: impl FnMut(T) -> Option<Provers>) -> Option<Provers> {
    parts.into_iter().try_fold(Provers::empty(), |provers, part| Some(provers | refute(part)?))
}

fn refute_case(terms: &mut Terms, case: &Case, splits: u32, budget: &Budget) -> Option<Provers> {
    let formula = case.formula;
    if formula == FALSE {
        return Some(Provers::empty());
    }
    if budget.is_spent() {
        return None;
    }
    let is_symbolic = |term: Term| terms.width(term).fixed().is_none() || matches!(terms[term].op, Op::Size(_));
    if !terms.contains(formula, is_symbolic) {
        return if let Answer::Unsat(provers) = fixed::decide(terms, formula, Effort::Full, budget) {
            Some(provers)
        } else {
            None
        };
    }
    if let Some(parts) = case.split(terms).filter(|_| splits > 2) {
        return all(parts, |part| refute_case(terms, &part, splits - 1, budget));
    }
    let plain = powers::eliminate(terms, formula);
    if ring::refutes(terms, formula) || plain != formula && ring::refutes(terms, plain) {
        return Some(Provers::RING);
    }
    if automaton::refutes(terms, formula, budget) {
        return Some(Provers::AUTOMATON);
    }
    refute_by_solver(terms, formula, &budget.share(0.5)).or_else(|| {
        let condition = terms
            .reachable(&[formula])
            .into_iter()
            .find_map(|term| terms.operands::<3>(term, Op::Ite))
            .map(|[condition, ..]| condition);
        let parts = case.split(terms).or_else(|| Some(case.split_on(terms, condition?))).filter(|_| splits > 0)?;
        all(parts, |part| refute_case(terms, &part, splits.min(3) - 1, budget))
    })
}

/// The two provers that need Z3. They serve at fixed widths too.
pub fn refute_by_solver(terms: &mut Terms, formula: Term, budget: &Budget) -> Option<Provers> {
    let formula = powers::eliminate(terms, formula);
    if terms.reachable(&[formula]).len() > 600 {
        return None;
    }
    let is_unsat =
        |script: String, strategy, budget: &Budget| matches!(smt::solve(script, strategy, budget), Answer::Unsat(_));
    let by_bits = |terms: &mut Terms, budget: &Budget| {
        is_unsat(bit_index::script(terms, formula), Strategy::Arithmetic, budget).then_some(Provers::BIT_INDEX)
    };
    let by_integers = |terms: &mut Terms, budget: &Budget| {
        let mut tries = [(Products::Assumed, 0.3), (Products::All, 0.5)].into_iter();
        tries
            .any(|(products, share)| {
                is_unsat(Integers::script(terms, formula, products), Strategy::Arithmetic, &budget.share(share))
            })
            .then_some(Provers::INTEGER)
    };
    if fixed::is_nonlinear(terms, formula) {
        by_integers(terms, budget).or_else(|| by_bits(terms, budget))
    } else {
        by_bits(terms, &budget.share(0.6)).or_else(|| by_integers(terms, budget))
    }
}

#[cfg(test)]
pub(super) fn each_prover() -> Vec<(&'static str, fn(&mut Terms, Term, &Budget) -> bool)> {
    fn is_unsat(script: String, budget: &Budget) -> bool {
        matches!(smt::solve(script, Strategy::Arithmetic, budget), Answer::Unsat(_))
    }
    vec![
        ("ring", |terms, formula, _| ring::refutes(terms, formula)),
        ("automaton", automaton::refutes),
        ("bit index", |terms, formula, budget| {
            let formula = powers::eliminate(terms, formula);
            is_unsat(bit_index::script(terms, formula), budget)
        }),
        ("integer", |terms, formula, budget| {
            let formula = powers::eliminate(terms, formula);
            is_unsat(Integers::script(terms, formula, Products::All), budget)
        }),
    ]
}

/// Whether Z3 shows that no sizes meet a domain's conditions.
pub fn is_empty(domain: &crate::ir::Domain, budget: &Budget) -> bool {
    let script = Integers::script(&mut Terms::new(domain.clone()), crate::term::TRUE, Products::None);
    matches!(smt::solve(script, Strategy::Arithmetic, &budget.share(0.5)), Answer::Unsat(_))
}
