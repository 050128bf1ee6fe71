//! Rules out each fault by what is near it, so that the cost follows the change and not the function.

use rustc_hash::FxHashSet;

use crate::prove::answer::{Answer, Provers};
use crate::prove::budget::Budget;
use crate::prove::driver::schedule::{self, Effort};
use crate::prove::methods::method;
use crate::prove::transform::window::{self, StandIns, Window};
use crate::term::{FALSE, Op, Term, Terms};

/// How many terms under a new condition count as part of the change.
const MOST_NEW_TERMS: usize = 12;

/// Whether `formula` has no model, as seen through one of the windows around `change`.
pub fn is_impossible(
    terms: &mut Terms,
    (formula, change): (Term, &[Term]),
    windows: &[Window],
    stand_ins: &mut StandIns,
    effort: Effort,
    budget: &Budget,
) -> Option<Provers> {
    let steps = if effort == Effort::Full { schedule::IN_A_WINDOW } else { schedule::QUICKLY_IN_A_WINDOW };
    let mut tried = Vec::new();
    for &window in windows.iter().take_while(|_| !budget.is_spent()) {
        let seen = stand_ins.through(terms, formula, change, window);
        if seen == FALSE {
            return Some(Provers::default());
        } else if !tried.contains(&seen)
            && let Answer::Unsat(provers) = method::run(steps, terms, seen, budget)
        {
            return Some(provers);
        }
        tried.push(seen);
    }
    None
}

/// What is left of `fault`, of which `applies` rules out the rest, and what that rests on.
pub fn rule_out(terms: &mut Terms, applies: Term, fault: Term, effort: Effort, budget: &Budget) -> (Term, Provers) {
    let (premises, mut faults) = (FxHashSet::from_iter(terms.conjuncts(applies)), terms.disjuncts(fault));
    faults.retain(|&fault| !premises.contains(&terms.not(fault)));
    faults.sort_unstable();
    let old = FxHashSet::from_iter(terms.reachable(&[applies]));
    let (stand_ins, mut provers, mut met) = (&mut StandIns::default(), Provers::default(), FxHashSet::default());
    let mut is_ruled_out = |terms: &mut Terms, fault: Term, atoms: &[Term], windows: &[Window]| {
        let (formula, change) = (terms.and(applies, fault), change_at(terms, atoms, &old));
        let budget = &budget.slice(schedule::ONE_FAULT);
        is_impossible(terms, (formula, &change), windows, stand_ins, effort, budget)
            .map(|used| provers |= used)
            .is_some()
    };
    // If any fault happens, there is a first. One with no condition of its own often follows from those before.
    let (mut earlier, mut plain, mut left) = (FALSE, Vec::new(), Vec::new());
    for fault in faults {
        let is_new = |term: Term| !old.contains(&term) && !met.contains(&term);
        let structure = terms.reachable_until(&[fault], |term| !is_new(term) || !window::is_connective(terms, term));
        let atoms = Vec::from_iter(structure.iter().copied().filter(|&term| is_new(term) && is_atom(terms, term)));
        met.extend(structure);
        let first = terms.and_not(fault, earlier);
        earlier = terms.or(earlier, fault);
        if atoms.is_empty() {
            plain.push((first, fault));
        } else if left.len() >= schedule::MOST_OPEN_FAULTS || !is_ruled_out(terms, first, &atoms, schedule::WINDOWS) {
            left.push(first);
        }
    }
    let mut groups = vec![&plain[..]];
    while let Some(group) = groups.pop() {
        let any = terms.any(group.iter().map(|(first, _)| *first));
        let is_settled = match group {
            [] => true,
            _ if left.len() >= schedule::MOST_OPEN_FAULTS || budget.is_spent() => false,
            _ if is_ruled_out(terms, any, &[], &schedule::WINDOWS[..1]) => true,
            [(_, fault)] => {
                let atoms = newest_atoms(terms, *fault);
                is_ruled_out(terms, any, &atoms, schedule::WINDOWS)
            }
            _ => {
                groups.extend(<[_; 2]>::from(group.split_at(group.len() / 2)));
                continue;
            }
        };
        left.extend((!is_settled).then_some(any));
    }
    (terms.any(left), provers)
}

fn is_atom(terms: &Terms, term: Term) -> bool {
    !window::is_connective(terms, term) && !terms[term].args().is_empty()
}

fn newest_atoms(terms: &Terms, fault: Term) -> Vec<Term> {
    let structure = terms.reachable_until(&[fault], |term| !window::is_connective(terms, term));
    structure.into_iter().rev().filter(|&term| is_atom(terms, term)).take(MOST_NEW_TERMS).collect()
}

/// The atoms, and the terms under them that are not `old`, or in which two sides of an equation differ.
fn change_at(terms: &Terms, atoms: &[Term], old: &FxHashSet<Term>) -> Vec<Term> {
    let mut change = atoms.to_vec();
    for &atom in atoms {
        match terms.operands(atom, Op::Eq) {
            Some(both) if both.iter().all(|&side| terms.as_const(side).is_none()) => {
                change.extend(window::difference(terms, both));
            }
            _ => {
                let under = terms.reachable_until(&[atom], |term| old.contains(&term));
                change.extend(under.into_iter().rev().filter(|term| !old.contains(term)).take(MOST_NEW_TERMS));
            }
        }
    }
    change
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::Domain;
    use crate::prove::tests::budget;
    use crate::term::{TRUE, Width};

    #[test]
    fn with_no_time_every_fault_is_left_at_once() {
        let mut terms = Terms::new(Domain::default());
        let [x, y] = [(); 2].map(|()| terms.fresh(Width::Fixed(8)));
        let fault = terms.ult(x, y);
        assert_eq!(rule_out(&mut terms, TRUE, fault, Effort::Quick, &budget(0)).0, fault);
    }
}
