//! Proves one variant for all its lane counts, and finds what the proof covers.

use std::collections::BTreeMap;

use super::schedule::{self, LaneRoute};
use super::task::Task;
use super::widths::{self, WidthProof};
use super::{typings, vacuity};
use crate::ir::{Domain, Erased, Lanes, SizeVar, VariantScope, Widths};
use crate::prove::answer::{Answer, GaveUp, ONE_LANE, Provers};
use crate::prove::budget::{Budget, Slice};
use crate::prove::reduce::lanes::LaneSplit;
use crate::prove::reduce::{erasure, lane_index};
use crate::prove::verdict::Verdict;
use crate::prove::witness::confirm::{confirm, confirm_at_fewest_lanes};
use crate::prove::witness::search;

pub struct VariantProof {
    pub scope: VariantScope,
    pub provers: Provers,
}

/// `erased` comes with the time for its proof. `Vacuous` says that there is no typing.
pub fn prove(split: &LaneSplit, erased: Option<(&Erased, Slice)>, budget: &Budget) -> Verdict<VariantProof> {
    let rewrite = split.rewrite;
    let has_typing = typings::first_typing(&rewrite.domain).is_some();
    if !has_typing && vacuity::has_no_typing(&rewrite.domain, budget) {
        return Verdict::Vacuous("no types meet the rule's conditions".to_owned());
    }
    let lanes = match &split.lanes {
        Some(lanes) if has_typing && split.tasks().len() > 0 => lanes,
        _ => return Verdict::unknown(GaveUp::because("the rule's widths or lane counts are past the limits")),
    };
    let general = match erased {
        Some((erased, slice)) if !rewrite.is_for_a_machine() => {
            erasure::prove(erased, split.settings, &budget.slice(slice))
        }
        _ => None,
    };
    // A proof with the annotations erased covers a rule that has no other width.
    let is_covered = general.is_some()
        && !matches!(lanes, Lanes::Listed { .. })
        && split.tasks().all(|task| task.domain().vars.is_empty());
    let verdict =
        if is_covered { Some(proved_at_once(lanes, Provers::default())) } else { by_routes(split, lanes, budget) };
    let mut proof = match verdict {
        Some(Verdict::Proved(proof)) => proof,
        Some(verdict) => return verdict,
        None if split.is_one_lane => return prove(&LaneSplit::by_count(rewrite, split.settings), None, budget),
        None => return Verdict::unknown(GaveUp::Time),
    };
    if let Some((generality, provers)) = general {
        proof.scope.erased = Some(generality);
        proof.provers |= provers;
    }
    if split.is_one_lane {
        proof.provers |= Provers::of(ONE_LANE);
    }
    match vacuity::precondition_holds(split, budget) {
        Answer::Sat(()) => {}
        Answer::Unsat(_) => proof.scope.applies = false,
        Answer::Unknown(reason) => {
            return Verdict::Unknown(reason, "the rewrite, but not that its precondition can hold".to_owned());
        }
    }
    Verdict::Proved(proof)
}

fn proved(widths: Widths, lanes: &Lanes, provers: Provers) -> Verdict<VariantProof> {
    let scope = VariantScope { widths, lanes: lanes.clone(), erased: None, applies: true };
    Verdict::Proved(VariantProof { scope, provers })
}

fn proved_at_once(lanes: &Lanes, provers: Provers) -> Verdict<VariantProof> {
    proved(Widths::Every, lanes, provers)
}

fn by_routes(split: &LaneSplit, lanes: &Lanes, budget: &Budget) -> Option<Verdict<VariantProof>> {
    let by_route = |route: &LaneRoute| match (route, lanes) {
        (LaneRoute::OneLane, _) if split.is_one_lane => each_task(split, lanes, budget),
        (LaneRoute::LaneIndex, Lanes::Listed { is_all, .. }) => {
            let provers = lane_index::prove(split.rewrite, split.settings, &budget.slice(schedule::LANE_INDEX))?;
            // Each count is then tried, so that a fault for partly undef lanes is found.
            (!provers.assumes_whole_lanes).then(|| proved_at_once(if *is_all { lanes } else { &Lanes::Every }, provers))
        }
        (LaneRoute::Search, Lanes::Listed { .. }) => {
            let found = search::in_each_task(split, &budget.slice(schedule::EACH_COUNT_SEARCH))?;
            Some(confirm_at_fewest_lanes(split, found, budget).into())
        }
        (LaneRoute::EachCount, _) if !split.is_one_lane => each_task(split, lanes, budget),
        _ => None,
    };
    split.settings.schedule.lane_routes.iter().find_map(by_route)
}

/// `None` if one lane is wrong, but is no case of the variant.
fn each_task(split: &LaneSplit, lanes: &Lanes, budget: &Budget) -> Option<Verdict<VariantProof>> {
    let mut all = Provers::default();
    let mut limits: Option<BTreeMap<SizeVar, u32>> = None;
    for task in split.tasks() {
        if typings::first_typing(task.domain()).is_none() && vacuity::has_no_typing(task.domain(), budget) {
            continue;
        }
        // Once one lane count has had to assume whole lanes, more would be wasted on the others.
        let by_whole_lanes = all.assumes_whole_lanes.then(|| task.by_whole_lanes());
        match widths::prove(by_whole_lanes.as_ref().unwrap_or(task), budget) {
            Verdict::Proved(WidthProof { provers, is_at_once }) => {
                all |= provers;
                if !is_at_once {
                    lower_limits(limits.get_or_insert_default(), &split.rewrite.domain, task);
                }
            }
            Verdict::Refuted(failure) => return split.can_refute().then(|| confirm(task, *failure, budget).into()),
            Verdict::Vacuous(reason) => return Some(Verdict::Vacuous(reason)),
            Verdict::Unknown(reason, done) => return Some(Verdict::Unknown(reason, done)),
        }
    }
    Some(proved(limits.map_or(Widths::Every, |limits| Widths::UpTo(limits.into_iter().collect())), lanes, all))
}

/// Holds each width of the variant to the last at which `task` was proved, where that is not the last that it has.
fn lower_limits(limits: &mut BTreeMap<SizeVar, u32>, variant: &Domain, task: &Task) {
    let domain = task.domain();
    for own in domain.all_vars().filter(|&var| domain.bound(var).is_none()) {
        let last = typings::values(domain, own).last().copied().unwrap_or(0);
        for var in variant.all_vars().filter(|var| variant.vars[var.0].name == domain.vars[own.0].name) {
            limits.entry(var).and_modify(|limit| *limit = last.min(*limit)).or_insert(last);
        }
    }
}
