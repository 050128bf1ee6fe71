//! Proves a rule with its width annotations erased, for a domain that includes the widths as written.

use super::lanes::LaneSplit;
use crate::ir::{Erased, Generality, Lanes, Rewrite};
use crate::prove::answer::Provers;
use crate::prove::budget::Budget;
use crate::prove::driver::schedule::{self, Settings};
use crate::prove::driver::typings;
use crate::prove::witness::search;

pub fn prove(erased: &Erased, settings: Settings, budget: &Budget) -> Option<(Generality, Provers)> {
    let domain = &erased.rewrite.domain;
    let written = erased.written_sizes();
    let includes_written = written.iter().flatten().count() >= erased.widths.len()
        && typings::first_typing(&domain.specialise(&written).0).is_some();
    if !includes_written || !domain.has_unbounded_widths() {
        return None;
    }
    [Generality::EveryWidth, Generality::FromWritten].into_iter().find_map(|generality| {
        let rewrite = Rewrite { domain: generality.domain(erased), ..erased.rewrite.clone() };
        let split = LaneSplit::of(&rewrite, settings);
        let Some(Lanes::AsWritten | Lanes::AsOne) = split.lanes else { return None };
        let task = split.tasks().next()?;
        if search::lightly(task, &budget.slice(schedule::ERASED_SEARCH)).is_some() {
            return None;
        }
        let provers = task.prove_all_widths(&budget.slice(schedule::ERASED_PROOF))?;
        (!provers.assumes_whole_lanes).then_some((generality, provers))
    })
}
