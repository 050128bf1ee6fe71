//! Whether a rule can ever apply. One that cannot is not called proved.

use super::schedule::{self, Effort};
use super::task::Task;
use super::{all_widths, formula, typings};
use crate::encode::encode;
use crate::ir::{Domain, Typing, Undef};
use crate::prove::answer::{Answer, GaveUp};
use crate::prove::budget::Budget;
use crate::prove::methods::integer;
use crate::prove::reduce::lanes::LaneSplit;
use crate::term::{FALSE, Substitution, Terms};

/// How many typings are tried before a proof that none works.
const FIRST_TRIES: usize = 12;

pub fn has_no_typing(domain: &Domain, budget: &Budget) -> bool {
    domain.is_plainly_empty()
        || typings::is_bounded(domain) && typings::ascending(domain, budget).next().is_none() && !budget.is_spent()
        || integer::is_empty(domain, &budget.slice(schedule::NO_TYPING))
}

/// `Sat` if it does for some input of some task.
pub fn precondition_holds(split: &LaneSplit, budget: &Budget) -> Answer<()> {
    if split.rewrite.precondition.is_none() {
        return Answer::Sat(());
    }
    Answer::any(split.tasks().map(|task| budget.enforce(|| holds_in(task, budget)).unwrap_or_else(Answer::Unknown)))
}

fn holds_in(task: &Task, budget: &Budget) -> Answer<()> {
    if task.rewrite.memory.is_some() && !task.domain().vars.is_empty() {
        // Memory is encoded only at fixed widths.
        let in_time = typings::ascending(task.domain(), budget).take_while(|_| !budget.is_spent());
        let each = in_time.map(|typing| holds_in(&Task::new(task.rewrite.at(&typing), task.settings), budget));
        return Some(Answer::any(each))
            .filter(|it| !it.is_unsat() || !budget.is_spent())
            .unwrap_or(Answer::Unknown(GaveUp::Time));
    }
    let mut obligation = match encode(&task.rewrite, Undef::None) {
        Ok(obligation) => obligation,
        Err(too_large) => return Answer::Unknown(too_large.into()),
    };
    // Anything is true of poison, so a rule that applies only to poison applies to nothing.
    let not_poison: Substitution = obligation.inputs.iter().flatten().map(|lane| (lane.poison, FALSE)).collect();
    let precondition = obligation.terms.substitute(obligation.precondition, &not_poison);
    let terms = &mut obligation.terms;
    let at = |terms: &Terms, typing: Typing, effort: Effort| {
        let (mut fixed, roots) = terms.at(&typing, &[precondition]);
        formula::decide(&mut fixed, roots[0], effort, budget).map_model(drop)
    };

    let first = typings::ascending(task.domain(), budget).take(FIRST_TRIES).chain(typings::probes(&task.rewrite));
    if let Answer::Sat(()) = Answer::any(first.map(|typing| at(terms, typing, Effort::Quick))) {
        return Answer::Sat(());
    }
    if let Some(provers) = all_widths::is_unsat(terms, precondition, &budget.slice(schedule::NEVER_APPLIES)) {
        return Answer::Unsat(provers);
    }
    let in_time = typings::ascending(task.domain(), budget).take_while(|_| !budget.is_spent());
    match Answer::any(in_time.map(|typing| at(terms, typing, Effort::Full))) {
        Answer::Unsat(_) if budget.is_spent() => Answer::Unknown(GaveUp::Time),
        answer => answer,
    }
}
