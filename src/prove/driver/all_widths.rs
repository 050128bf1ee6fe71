//! Shows that a formula has no model at any width of its domain.
//!
//! Each method works on an abstraction that only adds models, so none of them ever reports one.

use rustc_hash::{FxHashMap, FxHashSet};

use super::formula;
use super::schedule::{self, Effort};
use crate::ir::{Condition, Domain, Size, SizeVar};
use crate::prove::answer::{Provers, prove_each};
use crate::prove::budget::Budget;
use crate::prove::methods::method::{self, Step};
use crate::prove::transform::cases::Case;
use crate::prove::transform::lower::unsigned_divisions;
use crate::prove::transform::restate;
use crate::term::{FALSE, Op, Term, Terms};

/// Below this width, 1, -1, the sign bit and the width itself run into each other.
const ROOMY: u32 = 4;
/// How deep cases are split. The first two levels are always taken: they part the faults.
const SPLITS: u32 = 5;

/// The provers that together show it, if they can.
pub fn is_unsat(terms: &mut Terms, formula: Term, budget: &Budget) -> Option<Provers> {
    budget.traced("cases", || by_tokens(terms, formula, budget).or_else(|| in_passes(terms, formula, budget)))
}

pub fn by_tokens(terms: &mut Terms, formula: Term, budget: &Budget) -> Option<Provers> {
    let tokens = restate::as_tokens(terms, formula)?;
    let provers = formula::decide(terms, tokens, Effort::Full, &budget.slice(schedule::TOKENS)).proof()?;
    Some(if tokens == formula { provers } else { provers | Provers::of("tokens") })
}

fn in_passes(terms: &mut Terms, formula: Term, budget: &Budget) -> Option<Provers> {
    let formula = restate::with_width_masks(terms, formula);
    let whole = Case::of(terms, formula);
    let mut proved = FxHashMap::default();
    schedule::ALL_WIDTH_PASSES
        .iter()
        .find_map(|&(slice, steps)| Pass::run(steps, terms, &whole, &mut proved, &budget.slice(slice)))
}

/// One list of methods, on a formula and on its cases.
struct Pass<'p> {
    steps: &'p [Step],
    budget: &'p Budget,
    proved: &'p mut FxHashMap<Term, Provers>,
    failed: FxHashSet<Term>,
}

impl Pass<'_> {
    fn run(
        steps: &[Step],
        terms: &mut Terms,
        whole: &Case,
        proved: &mut FxHashMap<Term, Provers>,
        budget: &Budget,
    ) -> Option<Provers> {
        let mut pass = Pass { steps, budget, proved, failed: FxHashSet::default() };
        pass.case(terms, whole, SPLITS).or_else(|| {
            prove_each(narrow_widths_apart(terms.domain())?, |(domain, sizes)| {
                let (mut part, roots) = terms.copy(domain, &|var: SizeVar| sizes[var.0].clone(), &[whole.formula]);
                let case = Case::of(&mut part, roots[0]);
                Pass::run(steps, &mut part, &case, &mut FxHashMap::default(), budget)
            })
        })
    }

    fn case(&mut self, terms: &mut Terms, case: &Case, splits: u32) -> Option<Provers> {
        let formula = case.formula;
        if formula == FALSE {
            return Some(Provers::default());
        }
        if self.proved.contains_key(&formula) || self.budget.is_spent() {
            return self.proved.get(&formula).cloned();
        }
        let is_symbolic = |term: Term| terms.width(term).fixed().is_none() || matches!(terms[term].op, Op::Size(_));
        let provers = if !terms.contains(formula, is_symbolic) {
            formula::decide(terms, formula, Effort::Full, self.budget).proof()?
        } else if splits + 2 > SPLITS
            && let Some(parts) = case.split(terms, true)
        {
            prove_each(parts, |part| self.case(terms, &part, splits - 1))?
        } else {
            self.whole(terms, formula).or_else(|| self.in_parts(terms, case, splits.min(SPLITS - 2).checked_sub(1)?))?
        };
        self.proved.insert(formula, provers.clone());
        Some(provers)
    }

    fn whole(&mut self, terms: &mut Terms, formula: Term) -> Option<Provers> {
        // A formula that is proved does not come here again.
        if !self.failed.insert(formula) {
            return None;
        }
        method::run(self.steps, terms, formula, self.budget).proof()
    }

    /// Splits on the signs of a signed division, else on a choice, else on a disjunction.
    fn in_parts(&mut self, terms: &mut Terms, case: &Case, splits: u32) -> Option<Provers> {
        let unsigned = unsigned_divisions(terms, case.formula);
        let case = Case::of(terms, unsigned);
        let choices =
            terms.reachable(&[case.formula]).into_iter().filter_map(|term| terms.operands::<3>(term, Op::Ite));
        let conditions: Vec<Term> = choices.map(|[condition, ..]| condition).take(2).collect();
        let mut parts = if conditions.is_empty() { case.split(terms, true)? } else { vec![case] };
        for condition in conditions {
            parts = parts.iter().flat_map(|part| part.split_on(terms, condition)).collect();
        }
        prove_each(parts, |part| self.case(terms, &part, splits.min(1)))
    }
}

/// Parts that together are the domain, so that in the first the methods may assume some room in one width.
/// Each comes with what the old variables are in it.
fn narrow_widths_apart(domain: &Domain) -> Option<Vec<(Domain, Vec<Size>)>> {
    let minima = domain.minima();
    let var = domain.all_vars().filter(|var| minima[var.0] < ROOMY).min_by_key(|var| minima[var.0])?;
    let roomy = domain.with(Condition::at_least(&Size::var(var), &Size::of(ROOMY)));
    let mut parts = vec![(roomy, domain.all_vars().map(Size::var).collect())];
    for width in minima[var.0]..ROOMY {
        parts.push(domain.specialise(&Vec::from_iter(domain.all_vars().map(|each| (each == var).then_some(width)))));
    }
    parts.retain(|(domain, _)| !domain.is_plainly_empty());
    Some(parts)
}
