//! Whether a rule can ever apply. One that cannot is not called proved.

use super::answer::{Answer, GaveUp};
use super::budget::Budget;
use super::fixed::{self, Effort};
use super::task::Task;
use super::{every, typings};
use crate::encode::{Undef, encode};
use crate::ir::{Domain, Typing};
use crate::term::{FALSE, Substitution};

/// How many typings are tried before a proof that none works.
const FIRST_TRIES: usize = 12;

pub enum Applies {
    Sometimes,
    Never,
    Unknown(GaveUp),
}

pub fn has_no_typing(domain: &Domain, budget: &Budget) -> bool {
    domain.is_plainly_empty()
        || typings::is_bounded(domain) && typings::ascending(domain, budget).next().is_none() && !budget.is_spent()
        || every::is_empty(domain, budget)
}

pub fn applies(task: &Task, budget: &Budget) -> Applies {
    if task.rewrite.precondition.is_none() {
        return Applies::Sometimes;
    }
    budget.enforce(|| meets_precondition(task, budget)).unwrap_or_else(Applies::Unknown)
}

fn meets_precondition(task: &Task, budget: &Budget) -> Applies {
    let mut obligation = match encode(&task.rewrite, Undef::None) {
        Ok(obligation) => obligation,
        Err(too_large) => return Applies::Unknown(too_large.into()),
    };
    // Anything is true of poison, so a rule that applies only to poison applies to nothing.
    let not_poison: Substitution = obligation.inputs.iter().flatten().map(|lane| (lane.poison, FALSE)).collect();
    let precondition = obligation.terms.substitute(obligation.precondition, &not_poison);
    let terms = &mut obligation.terms;
    let at = |terms: &crate::term::Terms, typing: Typing, effort: Effort| {
        let (mut fixed, roots) = terms.at(&typing, &[precondition]);
        fixed::decide(&mut fixed, roots[0], effort, budget)
    };

    let first = typings::ascending(task.domain(), budget).take(FIRST_TRIES).chain(typings::probes(&task.rewrite));
    if let Answer::Sat(_) = Answer::any(first.map(|typing| at(terms, typing, Effort::Quick))) {
        return Applies::Sometimes;
    }
    if every::refute(terms, precondition, &budget.share(0.4)).is_some() {
        return Applies::Never;
    }
    match Answer::any(
        typings::ascending(task.domain(), budget)
            .take_while(|_| !budget.is_spent())
            .map(|typing| at(terms, typing, Effort::Full)),
    ) {
        Answer::Sat(_) => Applies::Sometimes,
        Answer::Unknown(reason) => Applies::Unknown(reason),
        Answer::Unsat(_) if budget.is_spent() => Applies::Unknown(GaveUp::Time),
        Answer::Unsat(_) => Applies::Never,
    }
}
