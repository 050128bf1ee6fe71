//! The order in which the methods are tried on a whole claim, and what their results add up to.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::answer::{GaveUp, Provers};
use super::budget::Budget;
use super::coverage::{Coverage, Lanes, Part, Widths};
use super::task::{Failure, Reach, Task};
use super::vacuity::{self, Applies};
use super::{Settings, Undef, Verdict, choices, typings};
use crate::ir::{Choices, Condition, Node, Op, Rewrite, Size, SizeKind, SizeVar, limits};
use crate::syntax::Claim;

/// How many of the smallest lane counts get a full search for faults.
const SHORT_VECTORS: usize = 4;
/// For a rule with one variant. With many it is much less: the proof that follows misses no fault.
const SEARCH_MILLISECONDS: u64 = 10_000;
/// Less again where there are many lane counts, which one proof will often cover.
const LANE_SEARCH_MILLISECONDS: u64 = 40;

/// For proofs with the annotations erased, shared among the variants.
const GENERALISING_MILLISECONDS: u64 = 3000;
/// Enough to see that most false generalisations are not worth that time.
const GENERAL_SEARCH_MILLISECONDS: u64 = 40;

/// The tasks that together prove one variant.
pub struct Plan {
    pub tasks: Vec<Task>,
    lanes: Lanes,
}

impl Plan {
    /// One lane for all, where that is sound.
    pub fn of(rewrite: &Rewrite, settings: Settings) -> Plan {
        let Some(scalar) = rewrite.one_lane().filter(|_| !settings.only_z3) else {
            return Plan::by_lane_count(rewrite, settings);
        };
        let is_free = rewrite.domain.vars.len() > scalar.domain.vars.len();
        Plan {
            tasks: vec![Task { rewrite: scalar, lanes: Vec::new(), settings }],
            lanes: if is_free { Lanes::Every } else { Lanes::AsOne },
        }
    }

    fn by_lane_count(rewrite: &Rewrite, settings: Settings) -> Plan {
        Plan::listing(rewrite, settings, |var| typings::values(&rewrite.domain, var))
    }

    /// Each suggested count of one variable, with the first few counts that the others can then take.
    pub fn at_suggested_lane_counts(rewrite: &Rewrite, settings: Settings) -> impl Iterator<Item = Task> {
        let domain = &rewrite.domain;
        let vars = domain.all_vars().filter(|var| domain.vars[var.0].kind != SizeKind::Width);
        let counts = vars
            .flat_map(|var| typings::suggested_lane_counts(rewrite, var).into_iter().map(move |count| (var, count)));
        counts.flat_map(move |(var, count)| {
            let fixed = domain.with(Condition::equal(&Size::var(var), &Size::of(count)));
            let list = |other: SizeVar| if other == var { vec![count] } else { typings::values(&fixed, other).0 };
            Plan::listing(rewrite, settings, |other| (list(other).into_iter().take(2).collect(), false)).tasks
        })
    }

    /// `values` gives a variable's counts, and whether those are all that it can take.
    fn listing(rewrite: &Rewrite, settings: Settings, values: impl Fn(SizeVar) -> (Vec<u32>, bool)) -> Plan {
        let domain = &rewrite.domain;
        let vars: Vec<_> = domain.all_vars().filter(|var| domain.vars[var.0].kind != SizeKind::Width).collect();
        let (lists, are_complete): (Vec<_>, Vec<_>) = vars.iter().map(|&var| values(var)).unzip();
        let (mut tasks, mut counts) = (Vec::new(), vec![Vec::new(); vars.len()]);
        let mut combinations = typings::combinations(lists);
        let mut is_whole = true;
        for combination in combinations.by_ref().take(limits::VARIANTS) {
            let sizes: Vec<Option<u32>> = domain
                .all_vars()
                .map(|var| vars.iter().position(|own| *own == var).map(|at| combination[at]))
                .collect();
            if domain.specialise(&sizes).0.is_plainly_empty() {
                continue;
            }
            let rewrite = rewrite.specialise(&sizes);
            if rewrite.leaf_types().iter().any(|ty| ty.lanes().offset() > (4 * limits::LANES).into()) {
                is_whole = false;
                continue;
            }
            counts
                .iter_mut()
                .zip(&combination)
                .for_each(|(seen, count)| seen.extend((!seen.contains(count)).then_some(*count)));
            let named = vars
                .iter()
                .zip(combination)
                .filter(|(var, count)| domain.vars[var.0].kind != SizeKind::LanesOrScalar || *count > 1);
            tasks.push(Task {
                rewrite,
                lanes: named.map(|(var, count)| (domain.vars[var.0].name.clone(), count)).collect(),
                settings,
            });
        }
        counts.iter_mut().for_each(|seen| seen.sort_unstable());
        let lanes = match () {
            _ if !is_whole || combinations.next().is_some() => Lanes::TooMany,
            _ if vars.is_empty() => Lanes::AsWritten,
            _ => Lanes::Listed {
                counts: vars.iter().map(|var| domain.vars[var.0].name.clone()).zip(counts).collect(),
                is_all: !are_complete.contains(&false),
            },
        };
        Plan { tasks, lanes }
    }
}

/// The verdict, with no search for safe widths or for a fix.
pub fn climb(claim: &Claim, settings: Settings, budget: &Budget) -> Verdict {
    let mut plans: Vec<Plan> = claim.variants.iter().map(|rewrite| Plan::of(rewrite, settings)).collect();
    let mut doubt = None;
    // Faults are looked for everywhere first, so that a hard variant cannot hide a wrong one.
    let is_single = plans.len() == 1 && plans[0].tasks.len() == 1 && plans[0].tasks[0].domain().vars.is_empty();
    let (search, slice) = (budget.share(0.3), (SEARCH_MILLISECONDS / plans.len().pow(2) as u64).max(4));
    for (plan, rewrite) in plans.iter_mut().zip(&claim.variants).filter(|_| !is_single && !settings.only_z3) {
        let slice = if plan.tasks.len() > SHORT_VECTORS { slice.min(LANE_SEARCH_MILLISECONDS) } else { slice };
        let mut found = plan.search(&search.at_most(slice));
        if found.is_some() && plan.is_reduced() && !plan.stands_for(rewrite) {
            *plan = Plan::by_lane_count(rewrite, settings);
            found = plan.search(&search);
        }
        match found.map(|(task, failure)| plan.tasks[task].confirm(failure, budget)) {
            Some(Ok(counterexample)) => return Verdict::Refuted(Box::new(counterexample)),
            Some(Err(reason)) => doubt = Some(reason),
            None => {}
        }
    }
    if let Some(reason) = doubt {
        return Verdict::Unknown(reason, String::new());
    }

    let (mut parts, mut gave_up, mut vacuous) = (Vec::new(), None, None);
    let patience = GENERALISING_MILLISECONDS / plans.len().min(30) as u64;
    let first_refuted = AtomicUsize::new(usize::MAX);
    let progress = budget.map(&plans, |number, plan| {
        let rewrite = &claim.variants[number];
        let is_wanted = number < first_refuted.load(Ordering::Relaxed);
        let progress = is_wanted.then(|| establish(plan, rewrite, claim.erased.get(number), patience, budget))?;
        if matches!(progress, Progress::Refuted(_)) {
            first_refuted.fetch_min(number, Ordering::Relaxed);
        }
        Some(progress)
    });
    for progress in progress.into_iter().flatten() {
        match progress {
            Progress::Proved(part) => parts.push(part),
            Progress::Vacuous(reason) => vacuous = Some(reason),
            Progress::Refuted(counterexample) => return Verdict::Refuted(counterexample),
            Progress::Open(reason, done) => gave_up = gave_up.or(Some((reason, done))),
        }
    }
    match (gave_up, vacuous) {
        (Some((reason, done)), _) => Verdict::Unknown(reason, done),
        (None, Some(reason)) if parts.is_empty() => Verdict::Vacuous(reason),
        _ => Verdict::Proved(Coverage::of(claim, parts, settings)),
    }
}

enum Progress {
    Proved(Part),
    Vacuous(String),
    Refuted(Box<super::Counterexample>),
    Open(GaveUp, String),
}

impl Plan {
    fn search(&self, budget: &Budget) -> Option<(usize, Box<Failure>)> {
        let mut tasks = self.tasks.iter().enumerate();
        let by = |budget: &Budget, (number, task): (usize, &Task)| Some((number, task.search(budget)?));
        tasks.by_ref().take(SHORT_VECTORS).find_map(|task| by(budget, task)).or_else(|| {
            // Long vectors are slow to test, and the proof that follows misses no fault.
            let brief = budget.at_most(100);
            tasks.find_map(|task| by(&brief, task))
        })
    }

    fn is_reduced(&self) -> bool {
        matches!(self.lanes, Lanes::Every | Lanes::AsOne)
    }

    /// Whether the scalar is itself a case of the rule, so that its counterexample is the rule's.
    fn stands_for(&self, rewrite: &Rewrite) -> bool {
        let kinds = || rewrite.domain.vars.iter().map(|info| info.kind);
        kinds().any(|kind| kind == SizeKind::LanesOrScalar)
            && kinds().all(|kind| matches!(kind, SizeKind::Width | SizeKind::LanesOrScalar))
    }
}

fn establish(
    plan: &Plan,
    rewrite: &Rewrite,
    erased: Option<&(Rewrite, Vec<(String, u32)>)>,
    patience: u64,
    budget: &Budget,
) -> Progress {
    if typings::first_typing(&rewrite.domain).is_none() && vacuity::has_no_typing(&rewrite.domain, budget) {
        return Progress::Vacuous("no types meet the rule's conditions".to_owned());
    }
    if plan.tasks.is_empty() || matches!(plan.lanes, Lanes::TooMany) || typings::first_typing(&rewrite.domain).is_none()
    {
        return Progress::Open(GaveUp::because("the rule's widths or lane counts are past the limits"), String::new());
    }
    let settings = plan.tasks[0].settings;
    let general = erased
        .filter(|_| !settings.only_z3 && !rewrite.is_for_a_machine())
        .and_then(|(erased, widths)| generalise(erased, widths, settings, &budget.share(0.3).at_most(patience)));
    let mut part = Part {
        domain: plan.tasks[0].domain().clone(),
        widths: Widths::Every,
        lanes: plan.lanes.clone(),
        provers: Provers::empty(),
        is_of_floats: rewrite.domain.vars.iter().all(|var| var.kind != SizeKind::Width)
            && rewrite.leaf_types().iter().any(|ty| ty.element().is_some_and(|it| it.format().is_some())),
        general: None,
    };
    if plan.tasks.len() > 1 {
        part.domain = rewrite.domain.clone();
    }
    part.provers.set(Provers::ONE_LANE, plan.is_reduced());

    // A proof with the annotations erased covers a rule that has no other width.
    let is_covered = general.is_some()
        && plan.tasks.iter().all(|task| task.domain().vars.is_empty())
        && !matches!(plan.lanes, Lanes::Listed { .. });
    let is_listed = matches!(plan.lanes, Lanes::Listed { .. }) && !settings.only_z3;
    let by_index = is_listed.then(|| prove_any_lane(rewrite, settings, &budget.share(0.3).at_most(4000))).flatten();
    // Each lane count is then tried, so that a fault for partly undef lanes is found.
    let by_index = by_index.filter(|provers| !provers.assumes_whole_lanes());
    if let Some(provers) = by_index {
        part.provers |= provers | Provers::LANE_INDEX;
        if let Lanes::Listed { is_all: false, .. } = plan.lanes {
            part.lanes = Lanes::Every;
        }
    }
    for task in plan.tasks.iter().filter(|_| !is_covered && by_index.is_none()) {
        if plan.tasks.len() > 1
            && typings::first_typing(task.domain()).is_none()
            && vacuity::has_no_typing(task.domain(), budget)
        {
            continue;
        }
        // Once one lane count has had to assume whole lanes, more would be wasted on the others.
        let by_whole_lanes = part.provers.assumes_whole_lanes().then(|| task.by_whole_lanes());
        match by_whole_lanes.as_ref().unwrap_or(task).establish(budget) {
            Reach::EveryWidth(provers) => part.provers |= provers,
            Reach::EachTyping(provers) => {
                part.provers |= provers;
                part.widths = Widths::Each;
            }
            Reach::Partly(count, reason) => return Progress::Open(reason, Coverage::partial(task, count)),
            Reach::Refuted(_) if plan.is_reduced() && !plan.stands_for(rewrite) => {
                return establish(&Plan::by_lane_count(rewrite, settings), rewrite, None, 0, budget);
            }
            Reach::Refuted(failure) => {
                return task
                    .confirm(failure, budget)
                    .map_or_else(|reason| Progress::Open(reason, String::new()), |it| Progress::Refuted(Box::new(it)));
            }
        }
    }
    if let Some((domain, provers)) = general {
        part.provers |= provers;
        part.general = Some(domain);
    }

    let mut gave_up = None;
    let unsure =
        |reason: GaveUp| Progress::Open(reason, "the rewrite, but not that its precondition can hold".to_owned());
    for task in &plan.tasks {
        match vacuity::applies(task, budget) {
            Applies::Sometimes => return Progress::Proved(part),
            Applies::Unknown(reason) if budget.is_spent() => return unsure(reason),
            Applies::Unknown(reason) => gave_up = Some(reason),
            Applies::Never => {}
        }
    }
    gave_up.map_or_else(|| Progress::Vacuous("the precondition never holds".to_owned()), unsure)
}

/// Proves a rule that moves lanes for every lane count and width, by the lane at an unknown index.
pub fn prove_any_lane(rewrite: &Rewrite, settings: Settings, budget: &Budget) -> Option<Provers> {
    let by_scalars = |scalars: Vec<Rewrite>, settings: Settings| {
        scalars.into_iter().try_fold(Provers::empty(), |provers, rewrite| {
            Some(provers | Task { rewrite, lanes: Vec::new(), settings }.prove_every_width(budget)?)
        })
    };
    // What only the precondition chooses, it claims of every choice.
    let is_determined = !rewrite.source.results_contain(&Node::chooses)
        && (settings.undef == Undef::None || choices::reads_inputs_once(rewrite));
    let has_undef = rewrite.source.results_contain(&|node| node.op == Op::Undef);
    let ways = [(Choices::Own, is_determined && has_undef), (Choices::None, is_determined), (Choices::All, true)];
    ways.into_iter().filter(|(_, is_open)| *is_open).find_map(|(choices, _)| {
        let undef = if choices == Choices::All { settings.undef } else { Undef::None };
        let mut provers =
            by_scalars(rewrite.at_any_lane(choices, &|| budget.is_spent())?, Settings { undef, ..settings })?;
        if undef == Undef::Bits && !choices::undef_indices_are_harmless(rewrite) {
            provers |= Provers::WHOLE_LANES;
        }
        Some(provers)
    })
}

/// Proves a rule with its annotations erased, for a domain that includes the annotated widths.
pub fn generalise(
    erased: &Rewrite,
    widths: &[(String, u32)],
    settings: Settings,
    budget: &Budget,
) -> Option<(crate::ir::Domain, Provers)> {
    let written = |name: &str| widths.iter().find(|(own, _)| own == name).map(|(_, width)| *width);
    let sizes: Vec<Option<u32>> = erased.domain.vars.iter().map(|info| written(&info.name)).collect();
    let rest = erased.domain.specialise(&sizes).0;
    if sizes.iter().flatten().count() < widths.len()
        || typings::first_typing(&rest).is_none()
        || !Coverage::is_unbounded(&erased.domain)
    {
        return None;
    }
    let from_written = erased
        .domain
        .all_vars()
        .zip(&sizes)
        .filter_map(|(var, size)| Some(Condition::at_least(&Size::var(var), &Size::of((*size)?))));
    let narrowed = from_written.fold(erased.domain.clone(), |domain, condition| domain.with(condition));
    [erased.domain.clone(), narrowed].into_iter().find_map(|domain| {
        let plan = Plan::of(&Rewrite { domain, ..erased.clone() }, settings);
        let [task] = plan.tasks.as_slice() else { return None };
        let is_general = !matches!(plan.lanes, Lanes::Listed { .. } | Lanes::TooMany)
            && task.search(&budget.at_most(GENERAL_SEARCH_MILLISECONDS)).is_none();
        let provers = is_general.then(|| task.prove_every_width(&budget.share(0.7)))??;
        (!provers.assumes_whole_lanes()).then(|| (task.domain().clone(), provers))
    })
}
