//! Makes a counterexample's values as plain as they can be while it still fails.

use num_bigint::BigUint;
use rustc_hash::FxHashSet;

use crate::encode::Obligation;
use crate::ir::word;
use crate::prove::budget::Budget;
use crate::prove::driver::schedule::Effort;
use crate::prove::driver::typings;
use crate::prove::reduce::choices::Witness;
use crate::term::{Assignment, Program, Term, Var};

/// Up to this many words, every combination of plain values is tried.
const FEW_WORDS: usize = 4;

/// Plainest first.
fn plain_values(width: u32) -> Vec<BigUint> {
    let mut values = Vec::new();
    for value in
        [BigUint::ZERO, 1u8.into(), word::ones(width), 2u8.into(), word::power(width - 1), word::ones(width - 1)]
    {
        let value = word::truncate(value, width);
        values.extend((!values.contains(&value)).then_some(value));
    }
    values
}

pub fn simplify(obligation: &mut Obligation, witness: &mut Witness, budget: &Budget) {
    let (problem, terms) = (witness.problem.clone(), &mut obligation.terms);
    let identify = |var: Term| (terms.as_var(var).expect("it is a variable"), terms.bits(var));
    let (flags, words): (Vec<_>, Vec<_>) =
        problem.given(terms).into_iter().map(identify).partition(|(_, width)| *width == 1);
    let returns: FxHashSet<Var> = obligation.returns.iter().map(|&(_, var)| identify(var).0).collect();
    let mut program = Program::new(terms, &[problem.violation()]);
    let mut attempt = |model: &mut Assignment, changes: Vec<(Var, BigUint)>| {
        if budget.is_spent() {
            return false;
        }
        let mut changed = model.clone();
        changed.extend(changes);
        // With the source's choices at zero, a violation is necessary, and cheap to look for.
        let still_fails = program.run_on(&changed).holds(problem.violation())
            && (!problem.has_choices() || problem.escape(terms, &changed, Effort::Quick, budget).is_unsat());
        if still_fails {
            *model = changed;
        }
        still_fails
    };

    let model = &mut witness.model;
    let given: FxHashSet<Var> = flags.iter().chain(&words).map(|(var, _)| *var).collect();
    model.retain(|var, _| given.contains(var));
    let usual = |var: Var| (var, BigUint::from(returns.contains(&var)));
    // A call that does not matter is taken to return.
    model.extend(returns.iter().filter(|var| !given.contains(var)).map(|&var| usual(var)));
    for _ in 0..2 {
        if !attempt(model, flags.iter().map(|&(var, _)| usual(var)).collect()) {
            for &(var, _) in &flags {
                attempt(model, vec![usual(var)]);
            }
        }
        for &(var, _) in &words {
            attempt(model, vec![(var, BigUint::ZERO)]);
        }
        let is_set = |model: &Assignment, var: &Var| model.get(var).is_some_and(|value| *value != BigUint::ZERO);
        let open: Vec<(Var, u32)> =
            words.iter().copied().filter(|(var, _)| words.len() <= FEW_WORDS || is_set(model, var)).collect();
        let lists: Vec<Vec<BigUint>> = open.iter().map(|&(_, width)| plain_values(width)).collect();
        let positions = typings::combinations(lists.iter().map(|list| (0..list.len() as u32).collect()).collect());
        let mut combinations = positions.map(|picks| {
            open.iter()
                .zip(&lists)
                .zip(picks)
                .map(|((&(var, _), list), pick)| (var, list[pick as usize].clone()))
                .collect()
        });
        if open.len() <= FEW_WORDS && combinations.any(|changes| attempt(model, changes)) {
            continue;
        }
        for (&(var, width), list) in open.iter().zip(lists) {
            if !list.into_iter().any(|value| attempt(model, vec![(var, value)])) {
                for bit in (0..width).rev() {
                    let value = model.get(&var).cloned().unwrap_or_default();
                    if value.bit(bit.into()) {
                        attempt(model, vec![(var, value ^ word::power(bit))]);
                    }
                }
            }
        }
    }
}
