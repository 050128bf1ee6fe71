//! Splits on signs, choices and shift amounts, until each case is easy.

use super::method::{self, Method, Step};
use crate::prove::answer::{Answer, Provers};
use crate::prove::budget::Budget;
use crate::prove::transform::cases::Case;
use crate::prove::transform::lower::unsigned_divisions;
use crate::prove::transform::{opaque, powers};
use crate::term::{FALSE, Op, Term, Terms};

const MOST_CASES: usize = 20_000;
const MOST_DEPTH: u32 = 6;

/// Runs the steps on each case. It only ever answers `Unsat`, and gives up at the first case that is not.
pub struct CaseSplit(pub &'static [Step]);

impl Method for CaseSplit {
    fn name(&self) -> &'static str {
        "case-split"
    }

    fn decide(&self, terms: &mut Terms, formula: Term, budget: &Budget) -> Option<Answer> {
        let formula = powers::eliminate(terms, formula);
        let formula = unsigned_divisions(terms, formula);
        let mut pending = vec![(Case::of(terms, formula), 0)];
        let mut provers = Provers::default();
        for _ in 0..MOST_CASES {
            let Some((case, depth)) = pending.pop() else { return Some(Answer::Unsat(provers)) };
            if case.formula == FALSE {
                continue;
            }
            if budget.is_spent() {
                return None;
            }
            match cases(terms, &case) {
                Some(parts) if depth < MOST_DEPTH => pending.extend(parts.into_iter().map(|part| (part, depth + 1))),
                _ => provers |= method::run(self.0, terms, case.formula, budget).proof()?,
            }
        }
        None
    }
}

/// Splits once, on a choice between shift amounts, which would otherwise spoil the order of a diagram's variables.
pub struct AmountSplit(pub &'static [Step]);

impl Method for AmountSplit {
    fn name(&self) -> &'static str {
        "case-split"
    }

    fn decide(&self, terms: &mut Terms, formula: Term, budget: &Budget) -> Option<Answer> {
        let is_shift = |term: &Term| opaque::cost(terms, *term) == Some(opaque::Hide::Shifts);
        let amounts = terms.reachable(&[formula]).into_iter().filter(is_shift).map(|shift| terms[shift].args()[1]);
        let feeding = terms.reachable_until(&Vec::from_iter(amounts), |term| terms.is_bool(term));
        let [selector, _, _] = feeding.into_iter().find_map(|term| terms.operands(term, Op::Ite))?;
        let mut provers = Provers::default();
        for case in Case::of(terms, formula).split_on(terms, selector) {
            if case.formula != FALSE {
                provers |= method::run(self.0, terms, case.formula, budget).proof()?;
            }
        }
        Some(Answer::Unsat(provers))
    }
}

fn cases(terms: &mut Terms, case: &Case) -> Option<Vec<Case>> {
    let reachable = terms.reachable(&[case.formula]);
    let costly: Vec<Term> = reachable.iter().copied().filter(|&term| opaque::cost(terms, term).is_some()).collect();
    let feeding = terms.reachable_until(&costly, |term| terms.is_bool(term) && !costly.contains(&term));
    let amounts = feeding
        .iter()
        .filter(|&&term| matches!(terms[term].op, Op::Shl | Op::LShr | Op::AShr))
        .map(|&shift| terms[shift].args()[1]);
    let mut amounts: Vec<Term> = amounts.filter(|&amount| terms.as_const(amount).is_none()).collect();
    amounts.sort_by_key(|&amount| (terms.as_var(amount).is_none(), amount));
    let conjuncts = terms.conjuncts(case.formula);
    for amount in amounts {
        let width = terms.bits(amount);
        let limit = terms.constant_like(width, amount);
        let too_far = terms.ule(limit, amount);
        if conjuncts.contains(&too_far) || width > 256 {
            continue;
        }
        let mut parts = vec![case.assuming(terms, too_far)];
        for steps in 0..width {
            let steps = terms.constant_like(steps, amount);
            let (is_so, known) = (terms.eq(amount, steps), terms.replace(case.formula, amount, steps));
            let both = terms.and(is_so, known);
            parts.push(Case::of(terms, both));
        }
        return Some(parts);
    }
    let is_selector =
        |term: Term| matches!(terms[term].op, Op::Ite | Op::SExt | Op::ZExt) && terms.is_bool(terms[term].args()[0]);
    let selector = feeding.into_iter().find(|&term| is_selector(term))?;
    Some(case.split_on(terms, terms[selector].args()[0]))
}
