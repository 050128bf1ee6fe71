//! From what a prover found to a counterexample: at the narrowest typing, with the plainest values, and replayed.

use super::counterexample::{Counterexample, Needs};
use super::{needs, replay, search, shrink};
use crate::encode::Obligation;
use crate::ir::{Rewrite, Typing};
use crate::prove::answer::{Answer, GaveUp};
use crate::prove::budget::Budget;
use crate::prove::driver::schedule::{self, Effort};
use crate::prove::driver::task::{Failure, Task};
use crate::prove::driver::typings;
use crate::prove::reduce::choices::{self, Violation, Witness};
use crate::prove::reduce::lanes::LaneSplit;

pub fn confirm(task: &Task, failure: Failure, budget: &Budget) -> Result<Counterexample, GaveUp> {
    let (Failure { typing, violation }, is_smallest) = narrowest(task, failure, &budget.slice(schedule::NARROWING));
    let mut counterexample = plainest(&task.rewrite.at(&typing), *violation, budget)?;
    let widths = task.domain().vars.iter().map(|info| info.name.clone()).zip(typing);
    counterexample.sizes = widths.chain(task.lanes.iter().cloned()).collect();
    counterexample.is_smallest = is_smallest && !task.domain().vars.is_empty();
    Ok(counterexample)
}

/// As [`confirm`], for what a brief search has found in the task at `position`.
pub fn confirm_at_fewest_lanes(
    split: &LaneSplit,
    (position, failure): (usize, Failure),
    budget: &Budget,
) -> Result<Counterexample, GaveUp> {
    let searching = budget.slice(schedule::FEWER_LANES);
    let mut shorter = split.tasks().take(position).take_while(|_| !searching.is_spent());
    let earlier = shorter.find_map(|task| confirm(task, search::lightly(task, &searching)?, budget).ok());
    earlier.map_or_else(|| confirm(split.tasks().nth(position).expect("it was searched"), failure, budget), Ok)
}

/// Failure is not monotone in the width, so the narrower typings are tried in turn. Also gives whether all were decided.
fn narrowest(task: &Task, failure: Failure, budget: &Budget) -> (Failure, bool) {
    let domain = task.domain();
    let minima = domain.minima();
    let found_at = failure.typing.clone();
    let order = |typing: &Typing| typing.iter().zip(&minima).map(|(width, least)| width - least).max();
    let past_the_limit = match found_at[..] {
        [width] => typings::WIDEST + 1..width,
        _ => 0..0,
    };
    let mut is_smallest = found_at.len() == 1
        || typings::is_bounded(domain)
        || found_at.iter().all(|width| *width <= typings::WIDEST + 1);
    let past_the_limit = past_the_limit.map(|width| vec![width]).filter(|typing| domain.admits(typing));
    let all = typings::ascending(domain, budget).chain(past_the_limit);
    for typing in all.take_while(|typing| *typing != found_at && order(typing) <= order(&found_at)) {
        match task.check(&typing, Effort::Full, &budget.slice(schedule::ONE_NARROWER_TYPING)) {
            Answer::Unsat(_) => {}
            Answer::Unknown(_) => is_smallest = false,
            Answer::Sat(narrower) => return (narrower, is_smallest),
        }
        if budget.is_spent() {
            return (failure, false);
        }
    }
    (failure, is_smallest)
}

/// Replays the violation or, if there is one at the same typing, a counterexample that needs less.
fn plainest(rewrite: &Rewrite, violation: Violation, budget: &Budget) -> Result<Counterexample, GaveUp> {
    let Violation { mut obligation, witness } = violation;
    let mut best = shrink_and_replay(rewrite, &mut obligation, witness, budget);
    for (least, restriction) in needs::restrictions(rewrite, &obligation) {
        // One that is in doubt may have a plainer one that is not.
        let is_better = |needs: Needs| best.as_ref().map_or(true, |best| needs < best.needs);
        if !is_better(least) {
            continue;
        }
        let searching = budget.slice(schedule::PLAINER_COUNTEREXAMPLE);
        let mut restricted = restriction();
        if let Ok(Answer::Sat(witness)) =
            searching.enforce(|| choices::decide(&mut restricted, Effort::Full, &searching))
            && let Ok(found) = shrink_and_replay(rewrite, &mut restricted, witness, budget)
            && is_better(found.needs)
        {
            best = Ok(found);
        }
    }
    best
}

fn shrink_and_replay(
    rewrite: &Rewrite,
    obligation: &mut Obligation,
    mut witness: Witness,
    budget: &Budget,
) -> Result<Counterexample, GaveUp> {
    let shrinking = budget.slice(schedule::SHRINKING);
    // The witness is a whole one after each step, so it may be left at any.
    budget.traced("shrinking", || shrinking.enforce(|| shrink::simplify(obligation, &mut witness, &shrinking))).ok();
    witness.model = witness.problem.complete(&obligation.terms, witness.model);
    let replaying = budget.at_least(schedule::REPLAY);
    budget.traced("replay", || replaying.enforce(|| replay::replay(rewrite.clone(), obligation, &witness)))?
}
