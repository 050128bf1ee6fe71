//! What is checked beyond a proof's own scope before it is called one.

use super::claim::decide_claim;
use super::schedule::{self, Settings};
use crate::ir::{Claim, Rewrite};
use crate::prove::answer::GaveUp;
use crate::prove::budget::Budget;
use crate::prove::reduce::lanes::LaneSplit;
use crate::prove::verdict::{Proof, Verdict};
use crate::prove::witness::confirm::confirm;
use crate::prove::witness::counterexample::Counterexample;
use crate::prove::witness::search;

pub fn check(claim: &Claim, mut proof: Proof, settings: Settings, budget: &Budget) -> Verdict {
    let unknown = |reason: GaveUp, proof: &Proof| Verdict::Unknown(reason, proof.scope.describe(claim));
    if proof.scope.stops_short() && !claim.written.is_empty() {
        match decide_claim(&Claim::of_rule(claim.written.clone()), settings, budget) {
            Verdict::Proved(_) => proof.scope.has_written_widths = true,
            Verdict::Refuted(found) => return Verdict::Refuted(found.not_smallest()),
            Verdict::Unknown(reason, _) => return unknown(reason, &proof),
            Verdict::Vacuous(_) => return unknown(GaveUp::because("the written widths cannot be lifted"), &proof),
        }
    }
    if let Some(slice) = settings.schedule.lane_search
        && !proof.scope.is_total()
    {
        match at_suggested_lane_counts(claim, settings, &budget.slice(slice), budget) {
            Some(Ok(found)) => return Verdict::Refuted(found.not_smallest()),
            Some(Err(reason)) => return unknown(reason, &proof),
            None => {}
        }
    }
    match settings.schedule.exact_sizes.and_then(|slice| rests_on_wrapping(claim, settings, &budget.slice(slice))) {
        Some(reason) => Verdict::unknown(reason),
        None => Verdict::Proved(proof),
    }
}

fn at_suggested_lane_counts(
    claim: &Claim,
    settings: Settings,
    searching: &Budget,
    budget: &Budget,
) -> Option<Result<Counterexample, GaveUp>> {
    let splits = claim.variants.iter().flat_map(|rewrite| LaneSplit::at_suggested_counts(rewrite, settings));
    splits.take_while(|_| !searching.is_spent()).find_map(|split| {
        split.tasks().take_while(|_| !searching.is_spent()).find_map(|task| {
            Some(confirm(task, search::thoroughly(task, &searching.slice(schedule::ONE_PROBE))?, budget))
        })
    })
}

fn rests_on_wrapping(claim: &Claim, settings: Settings, budget: &Budget) -> Option<GaveUp> {
    let exact = Claim::of_rule(claim.variants.iter().filter_map(Rewrite::with_exact_sizes).collect());
    if exact.variants.is_empty() {
        return None;
    }
    let Verdict::Refuted(found) = decide_claim(&exact, settings, budget) else { return None };
    let sizes = Vec::from_iter(found.sizes.iter().map(|(name, size)| format!("{name}={size}"))).join(", ");
    Some(GaveUp::Other(format!("at {sizes} it is right only because a size wraps in the type that it is compared in")))
}
