//! Splits a variant into tasks whose lane counts are fixed.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use crate::ir::{Condition, Domain, Lanes, Rewrite, Size, SizeKind, SizeVar, limits};
use crate::prove::driver::schedule::{LaneRoute, Settings};
use crate::prove::driver::task::Task;
use crate::prove::driver::typings;

/// The tasks that together prove one variant. Each is made when it is first needed.
pub struct LaneSplit<'r> {
    pub rewrite: &'r Rewrite,
    pub settings: Settings,
    /// What they cover. `None` if some counts that a proof must cover are past the limits.
    pub lanes: Option<Lanes>,
    pub is_one_lane: bool,
    /// Each with the counts that it fixes, by size variable.
    tasks: Vec<(Vec<Option<u32>>, OnceLock<Task>)>,
}

impl<'r> LaneSplit<'r> {
    /// One lane for all, where that is sound and the schedule has it.
    pub fn of(rewrite: &'r Rewrite, settings: Settings) -> Self {
        let has_route = settings.schedule.lane_routes.contains(&LaneRoute::OneLane);
        match has_route.then(|| rewrite.one_lane()).flatten() {
            Some(scalar) if scalar.domain.lane_counts().next().is_none() => {
                let is_free = rewrite.domain.vars.len() > scalar.domain.vars.len();
                let lanes = Some(if is_free { Lanes::AsOne } else { Lanes::AsWritten });
                let tasks = vec![(Vec::new(), Task::new(scalar, settings).into())];
                LaneSplit { rewrite, settings, lanes, is_one_lane: true, tasks }
            }
            _ => LaneSplit::by_count(rewrite, settings),
        }
    }

    pub fn by_count(rewrite: &'r Rewrite, settings: Settings) -> Self {
        LaneSplit::listing(rewrite, settings, |var| typings::values(&rewrite.domain, var))
    }

    /// Each suggested count of one variable, with the first few counts that the others can then take.
    pub fn at_suggested_counts(rewrite: &'r Rewrite, settings: Settings) -> impl Iterator<Item = Self> {
        let domain = &rewrite.domain;
        let counts = domain
            .lane_counts()
            .flat_map(|var| typings::suggested_lane_counts(rewrite, var).into_iter().map(move |count| (var, count)));
        counts.map(move |(var, count)| {
            let fixed = domain.with(Condition::equal(&Size::var(var), &Size::of(count)));
            let list = |other: SizeVar| if other == var { vec![count] } else { typings::values(&fixed, other) };
            LaneSplit::listing(rewrite, settings, |other| list(other).into_iter().take(2).collect())
        })
    }

    fn listing(rewrite: &'r Rewrite, settings: Settings, values: impl Fn(SizeVar) -> Vec<u32>) -> Self {
        let domain = &rewrite.domain;
        let vars: Vec<SizeVar> = domain.lane_counts().collect();
        let lengths: BTreeSet<Size> = rewrite.leaf_types().iter().map(|ty| ty.lanes()).collect();
        let mut combinations = typings::combinations(vars.iter().map(|&var| values(var)).collect());
        let mut counts = vec![BTreeSet::new(); vars.len()];
        let mut tasks = Vec::new();
        let mut is_whole = true;
        for combination in combinations.by_ref().take(limits::VARIANTS) {
            let mut sizes = vec![None; domain.vars.len()];
            for (var, &count) in vars.iter().zip(&combination) {
                sizes[var.0] = Some(count);
            }
            let (rest, fixed) = domain.specialise(&sizes);
            if rest.is_plainly_empty() {
                continue;
            }
            let is_too_long =
                |lanes: &Size| lanes.substitute(&|var| fixed[var.0].clone()).offset() > (4 * limits::LANES).into();
            if lengths.iter().any(is_too_long) {
                is_whole = false;
                continue;
            }
            for (seen, count) in counts.iter_mut().zip(combination) {
                seen.insert(count);
            }
            tasks.push((sizes, OnceLock::new()));
        }
        let lanes = if vars.is_empty() {
            Lanes::AsWritten
        } else {
            let is_all = vars.iter().all(|&var| domain.bound(var).is_some());
            Lanes::Listed { counts: vars.into_iter().zip(counts.into_iter().map(Vec::from_iter)).collect(), is_all }
        };
        let lanes = (is_whole && combinations.next().is_none()).then_some(lanes);
        LaneSplit { rewrite, settings, lanes, is_one_lane: false, tasks }
    }

    /// Shortest vectors first.
    pub fn tasks(&self) -> impl ExactSizeIterator<Item = &Task> {
        self.tasks.iter().map(|(sizes, task)| {
            task.get_or_init(|| Task {
                rewrite: self.rewrite.specialise(sizes),
                lanes: named_counts(&self.rewrite.domain, sizes),
                settings: self.settings,
            })
        })
    }

    /// Whether a counterexample to a task is one to the variant. One lane need not be a case of it.
    pub fn can_refute(&self) -> bool {
        let kinds = || self.rewrite.domain.vars.iter().map(|info| info.kind);
        !self.is_one_lane
            || kinds().any(|kind| kind == SizeKind::LanesOrScalar)
                && kinds().all(|kind| matches!(kind, SizeKind::Width | SizeKind::LanesOrScalar))
    }
}

/// Those that a user would see: a scalar has none.
fn named_counts(domain: &Domain, sizes: &[Option<u32>]) -> Vec<(String, u32)> {
    let fixed = domain.vars.iter().zip(sizes).filter_map(|(info, size)| Some((info, (*size)?)));
    let shown = fixed.filter(|(info, count)| info.kind != SizeKind::LanesOrScalar || *count > 1);
    shown.map(|(info, count)| (info.name.clone(), count)).collect()
}
