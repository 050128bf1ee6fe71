//! The ways in to an obligation: at fixed widths, at all widths, and as one query.

use super::instances::Instances;
use super::problem::{Problem, Witness};
use super::{carried, one_run};
use crate::encode::Obligation;
use crate::ir::Typing;
use crate::prove::answer::{Answer, GaveUp, Provers};
use crate::prove::budget::Budget;
use crate::prove::driver::formula;
use crate::prove::driver::schedule::{self, Effort};
use crate::prove::methods::{method, z3};
use crate::prove::reduce::local;
use crate::prove::smt::{self, Strategy, bit_vectors};
use crate::prove::transform::opaque;
use crate::term::{FALSE, Term};

/// Widths must be fixed.
pub fn decide(obligation: &mut Obligation, effort: Effort, budget: &Budget) -> Answer<Witness> {
    match obligation.repetition.clone() {
        Some(repetition) => carried::decide(obligation, &repetition, effort, budget),
        None => one_run::decide(obligation, effort, budget),
    }
}

/// Tries for a proof in which the source chooses in the likeliest way, fault by fault. Widths must be fixed.
pub fn prove_locally(obligation: &mut Obligation, effort: Effort, budget: &Budget) -> Option<Provers> {
    if obligation.violation == FALSE {
        return Some(Provers::default());
    }
    let problem = Problem::whole(obligation);
    let instances = problem.has_choices().then(|| Instances::new(obligation, &problem));
    let (way, assumption) = instances.map(|it| (it.first_way(), it.assumption())).unwrap_or_default();
    let terms = &mut obligation.terms;
    let [applies, fault] = [obligation.applies, obligation.fault].map(|term| terms.substitute(term, &way));
    let whole = terms.and(applies, fault);
    match method::run(schedule::ALL_FAULTS[usize::from(effort == Effort::Full)], terms, whole, budget) {
        Answer::Unknown(_) => {}
        answer => return Some(answer.proof()? | assumption),
    }
    let (left, provers) = local::rule_out(terms, applies, fault, effort, &budget.slice(schedule::FAULT_BY_FAULT));
    let rest = if left == FALSE { FALSE } else { terms.and(applies, left) };
    Some(formula::decide(terms, rest, effort, budget).proof()? | provers | assumption)
}

/// Formulas with no choices of the source, which prove the obligation if none has a model.
/// The choices are learned at `typings`, but as terms, so they serve at any width.
/// Each comes with what it assumes.
pub fn eliminate(obligation: &mut Obligation, typings: &[Typing], budget: &Budget) -> Option<Vec<(Term, Provers)>> {
    let formulas = Problem::parts(obligation).into_iter().map(|problem| {
        if !problem.has_choices() {
            return Some((problem.violation, Provers::default()));
        }
        budget.traced("choices", || {
            let mut instances = Instances::new(obligation, &problem);
            let terms = &mut obligation.terms;
            instances.first_guesses(terms);
            let is_learned =
                typings.iter().all(|typing| instances.refine(terms, typing, Effort::Full, budget).is_unsat());
            is_learned.then(|| (instances.formula(terms), instances.assumption()))
        })
    });
    formulas.collect()
}

/// With no preparation.
pub fn decide_in_one_query(obligation: &mut Obligation, budget: &Budget) -> Answer<Witness> {
    if obligation.repetition.is_some() {
        return Answer::Unknown(GaveUp::because("Z3 alone is not asked about loops"));
    }
    let problem = Problem::whole(obligation);
    let terms = &mut obligation.terms;
    let is_of_bits = !problem.has_choices() && !opaque::has_floats(terms, problem.violation);
    let strategy = if is_of_bits { Strategy::Bits } else { Strategy::Quantified };
    let script = bit_vectors::script(terms, problem.violation, &problem.prefix());
    match budget.traced(z3::NAME, || smt::solve(z3::NAME, &script, strategy, budget)) {
        Answer::Sat(_) if !problem.hidden.is_empty() => {
            Answer::Unknown(GaveUp::because("Z3 alone gives no counterexample that can be replayed"))
        }
        answer => answer.map_model(|model| Witness { model, problem, second_use: Vec::new() }),
    }
}
