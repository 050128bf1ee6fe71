//! Proves a task for all its widths: at once, or else one at a time.

use super::schedule::{self, Effort, WidthRoute};
use super::task::{Failure, Task};
use super::typings;
use crate::ir::{SizeVar, Typing};
use crate::prove::answer::{Answer, GaveUp, Provers};
use crate::prove::budget::{Budget, Slice};
use crate::prove::verdict::Verdict;
use crate::prove::witness::search;

/// How many typings are checked side by side.
const BATCH: usize = 16;
const FEW_WIDTHS: u32 = 32;

pub struct WidthProof {
    pub provers: Provers,
    /// Otherwise it is of each typing up to the usual limit, or of all if there is a bound.
    pub is_at_once: bool,
}

pub fn prove(task: &Task, budget: &Budget) -> Verdict<WidthProof, Failure> {
    let by_route = |route: &WidthRoute| match route {
        WidthRoute::Unchanged => task.rewrite.changes_nothing().then(|| at_once(Provers::default())),
        WidthRoute::EachOfFew if !has_few_widths(task) => None,
        WidthRoute::EachOfFew => match each_width(task, &budget.slice(schedule::EACH_OF_FEW_WIDTHS)) {
            Verdict::Proved(proof) if proof.provers.assumes_whole_lanes => None,
            Verdict::Unknown(..) => None,
            verdict => Some(verdict),
        },
        WidthRoute::AllAtOnce => all_at_once(task, budget),
        WidthRoute::Search if task.domain().vars.is_empty() => None,
        WidthRoute::Search => {
            search::quickly(task, &budget.slice(schedule::EACH_WIDTH_SEARCH)).map(Box::new).map(Verdict::Refuted)
        }
        WidthRoute::EachWidth => Some(each_width(task, budget)),
    };
    task.settings.schedule.width_routes.iter().find_map(by_route).unwrap_or(Verdict::unknown(GaveUp::Time))
}

fn has_few_widths(task: &Task) -> bool {
    task.domain().vars.len() == 1 && task.domain().bound(SizeVar(0)).is_some_and(|most| most <= FEW_WIDTHS)
}

fn at_once(provers: Provers) -> Verdict<WidthProof, Failure> {
    Verdict::Proved(WidthProof { provers, is_at_once: true })
}

fn all_at_once(task: &Task, budget: &Budget) -> Option<Verdict<WidthProof, Failure>> {
    let is_bounded = typings::is_bounded(task.domain());
    let slice = match task.domain().vars.len() {
        0 => return None,
        1 if is_bounded => schedule::ALL_OF_FEW_WIDTHS,
        _ => schedule::ALL_WIDTHS,
    };
    let provers = task.prove_all_widths(&budget.slice(slice))?;
    if !provers.assumes_whole_lanes {
        return Some(at_once(provers));
    }
    // Without that assumption, single widths may be proved or refuted.
    Some(match each_width(task, &budget.slice(schedule::PARTIAL_UNDEF_AT_EACH_WIDTH)) {
        Verdict::Refuted(failure) => Verdict::Refuted(failure),
        Verdict::Proved(proof) if is_bounded && !proof.provers.assumes_whole_lanes => Verdict::Proved(proof),
        _ => at_once(provers),
    })
}

fn each_width(task: &Task, budget: &Budget) -> Verdict<WidthProof, Failure> {
    let has_widths = !task.domain().vars.is_empty();
    let mut provers = Provers::default();
    let mut proved = Progress::default();
    let mut gave_up = None;
    let mut remaining = typings::ascending(task.domain(), budget).peekable();
    while remaining.peek().is_some() && !budget.is_spent() {
        let batch: Vec<Typing> = remaining.by_ref().take(BATCH).collect();
        // Once one width is open the rule cannot be proved, but a wider one may still refute it.
        let effort = if gave_up.is_some() { Effort::Quick } else { Effort::Full };
        let slice = budget.slice(if has_widths { schedule::WIDTH_BATCH } else { Slice::ALL });
        // Once one width has had to assume whole lanes, more would be wasted on the others.
        let by_whole_lanes = provers.assumes_whole_lanes.then(|| task.by_whole_lanes());
        let task = by_whole_lanes.as_ref().unwrap_or(task);
        let answers = budget.map(&batch, |_, typing| task.check(typing, effort, &slice));
        for (answer, typing) in answers.into_iter().zip(batch) {
            match answer {
                Answer::Sat(failure) => return Verdict::Refuted(Box::new(failure)),
                Answer::Unknown(reason) => gave_up = gave_up.or(Some(reason)),
                Answer::Unsat(used) if gave_up.is_none() => {
                    provers |= used;
                    proved = Progress { count: proved.count + 1, last: typing };
                }
                Answer::Unsat(_) => {}
            }
        }
    }
    // A list of typings ends early when time does, which must not pass for having finished.
    let is_cut_short = remaining.peek().is_some() || has_widths && budget.is_spent();
    if let Some(reason) = gave_up.or(is_cut_short.then_some(GaveUp::Time)) {
        return Verdict::Unknown(reason, proved.describe(task));
    }
    if proved.count == 0 {
        return Verdict::unknown(GaveUp::because("no widths within the limits meet the rule's conditions"));
    }
    match task.settings.schedule.wide_search.and_then(|slice| search::past_the_limit(task, &budget.slice(slice))) {
        Some(failure) => Verdict::Refuted(Box::new(failure)),
        None => Verdict::Proved(WidthProof { provers, is_at_once: false }),
    }
}

/// The typings that are proved, in ascending order and with no gap.
#[derive(Default)]
struct Progress {
    count: usize,
    last: Typing,
}

impl Progress {
    fn describe(&self, task: &Task) -> String {
        let lanes = task.lanes.iter().map(|(name, count)| format!(", {name}={count}"));
        let choices = task.rewrite.variant.iter().map(|(name, member)| format!(", {name}={member}"));
        let place: String = lanes.chain(choices).collect();
        let last = task.domain().render_typing(&self.last);
        match (self.count, self.last.len()) {
            (0, _) => String::new(),
            (_, 1) => format!("each width up to {last}{place}"),
            (count, _) => format!("the {count} narrowest typings, ending at {last}{place}"),
        }
    }
}
