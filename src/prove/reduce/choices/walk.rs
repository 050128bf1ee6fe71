//! Looks for a counterexample in memory by small steps from the plainest world, since a random one is nearly always UB.

use num_bigint::BigUint;
use rustc_hash::FxHashSet;

use super::problem::{Problem, Witness};
use crate::encode::Obligation;
use crate::ir::word;
use crate::prove::budget::Budget;
use crate::prove::driver::schedule::Effort;
use crate::term::Program;

const WALKS: usize = 12;
const STEPS: usize = 40;
/// How many models are held against all that the source can choose.
const MOST_CHECKS: usize = 2;

/// A step is kept unless fewer of the premises hold after it.
pub fn walk(obligation: &mut Obligation, budget: &Budget) -> Option<Witness> {
    let problem = Problem { hidden: Vec::new(), ..Problem::whole(obligation) };
    let terms = &mut obligation.terms;
    let premises = terms.conjuncts(obligation.applies);
    let returns = FxHashSet::from_iter(obligation.returns.iter().filter_map(|&(_, var)| terms.as_var(var)));
    let bound = FxHashSet::from_iter(terms.vars_in(&premises).into_iter().filter_map(|var| terms.as_var(var)));
    let mut program = Program::new(terms, &[&premises[..], &[obligation.violation]].concat());
    let (inputs, rng, mut checks) = (program.inputs(), &mut fastrand::Rng::with_seed(0), 0);
    let held = |program: &mut Program| {
        let program = program.run();
        premises.iter().filter(|&&premise| program.holds(premise)).count()
    };
    for _ in (0..WALKS).take_while(|_| !budget.is_spent() && !inputs.is_empty()) {
        for (position, &(var, width)) in inputs.iter().enumerate() {
            let is_data = width > 1 && !bound.contains(&var);
            program.set(position, if is_data { word::corner(rng, width) } else { returns.contains(&var).into() });
        }
        let mut best = held(&mut program);
        for _ in 0..STEPS {
            if program.holds(obligation.violation) {
                let model = program.assignment();
                checks += 1;
                if !problem.has_choices() || problem.escape(terms, &model, Effort::Quick, budget).is_unsat() {
                    return Some(Witness { model, problem, second_use: Vec::new() });
                } else if checks == MOST_CHECKS {
                    return None;
                }
                break;
            }
            // Most single bits say that something is poison, which hides faults.
            let position = (0..3)
                .map(|_| rng.usize(..inputs.len()))
                .reduce(|one, other| if inputs[one].1 > 1 { one } else { other })?;
            let (old, width) = (program.get(position).clone(), inputs[position].1);
            let new = if rng.bool() { BigUint::from(rng.u8(..4) << rng.u8(..3)) } else { word::corner(rng, width) };
            program.set(position, word::truncate(new, width));
            match held(&mut program) {
                count if count >= best => best = count,
                _ => {
                    program.set(position, old);
                    program.run();
                }
            }
        }
    }
    None
}
