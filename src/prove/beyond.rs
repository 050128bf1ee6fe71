//! What is checked beyond a proof's own scope before it is called one.

use super::answer::GaveUp;
use super::budget::Budget;
use super::coverage::Coverage;
use super::ladder::{Plan, climb};
use super::{Counterexample, Settings, Verdict};
use crate::ir::Rewrite;
use crate::syntax::Claim;

const LANE_COUNTS_MILLISECONDS: u64 = 1500;
const EXACT_SIZES_MILLISECONDS: u64 = 300;

pub fn check(claim: &Claim, mut coverage: Coverage, settings: Settings, budget: &Budget) -> Verdict {
    let not_smallest =
        |found: Counterexample| Verdict::Refuted(Box::new(Counterexample { is_smallest: false, ..found }));
    if coverage.stops_short && !claim.written.is_empty() {
        match climb(&Claim::of_rule(claim.written.clone()), settings, budget) {
            Verdict::Proved(_) => coverage.text += "; and the widths as written",
            Verdict::Refuted(found) => return not_smallest(*found),
            Verdict::Unknown(reason, _) => return Verdict::Unknown(reason, coverage.text),
            Verdict::Vacuous(_) => {
                return Verdict::Unknown(GaveUp::because("the written widths cannot be lifted"), coverage.text);
            }
        }
    }
    if settings.only_z3 {
        return Verdict::Proved(coverage);
    }
    let search = budget.share(0.5).at_most(LANE_COUNTS_MILLISECONDS);
    let tasks = claim
        .variants
        .iter()
        .filter(|_| !coverage.is_total)
        .flat_map(|rewrite| Plan::at_suggested_lane_counts(rewrite, settings));
    for task in tasks.take_while(|_| !search.is_spent()) {
        match task.search_thoroughly(&search.share(0.5)).map(|failure| task.confirm(failure, budget)) {
            Some(Ok(found)) => return not_smallest(found),
            Some(Err(reason)) => return Verdict::Unknown(reason, coverage.text),
            None => {}
        }
    }
    let exact = Claim::of_rule(claim.variants.iter().filter_map(Rewrite::with_exact_sizes).collect());
    if !exact.variants.is_empty()
        && let Verdict::Refuted(found) = climb(&exact, settings, &budget.share(0.5).at_most(EXACT_SIZES_MILLISECONDS))
    {
        let sizes = Vec::from_iter(found.sizes.iter().map(|(name, size)| format!("{name}={size}"))).join(", ");
        let reason = format!("at {sizes} it is right only because a size wraps in the type that it is compared in");
        return Verdict::Unknown(GaveUp::Other(reason), String::new());
    }
    Verdict::Proved(coverage)
}
