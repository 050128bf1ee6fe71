//! For a refuted rule with one free width, the widths at which it is right.

use crate::ir::{Claim, Condition, Rewrite, Size, SizeVar, ranges};
use crate::prove::answer::Answer;
use crate::prove::budget::Budget;
use crate::prove::driver::schedule::{self, Effort, Settings};
use crate::prove::driver::task::Task;
use crate::prove::driver::typings;
use crate::prove::reduce::lanes::LaneSplit;
use crate::prove::witness::search;

/// After this many safe widths in a row, the rest are tried all at once.
const RUN: usize = 3;

/// Lists only widths that were proved, for every variant and at the lane counts that a proof covers.
pub fn describe(claim: &Claim, settings: Settings, budget: &Budget) -> Option<String> {
    let splits: Vec<LaneSplit> = claim.variants.iter().map(|rewrite| LaneSplit::of(rewrite, settings)).collect();
    let tasks: Vec<&Task> = splits.iter().flat_map(LaneSplit::tasks).collect();
    let [info] = tasks.first()?.domain().vars.as_slice() else { return None };
    if tasks.iter().any(|task| !matches!(task.domain().vars.as_slice(), [own] if own.name == info.name)) {
        return None;
    }
    let (mut safe, mut undecided, mut tries, mut tail) = (Vec::new(), 0, 0, None);
    for width in typings::ascending(tasks[0].domain(), budget).map(|typing| typing[0]) {
        let checks = tasks
            .iter()
            .filter(|task| task.domain().admits(&[width]))
            .map(|task| task.check(&[width], Effort::Full, &budget.slice(schedule::ONE_SAFE_WIDTH)));
        match checks.into_iter().find(|check| !matches!(check, Answer::Unsat(provers) if !provers.assumes_whole_lanes))
        {
            None => safe.push(width),
            Some(Answer::Sat(_)) => {}
            Some(_) => undecided += 1,
        }
        let run = safe.chunk_by(|a, b| a + 1 == *b).next_back().unwrap_or(&[]);
        if run.len() == RUN && run.last() == Some(&width) && tries < 3 {
            tries += 1;
            if tasks.iter().all(|task| holds_from(task, run[0], &budget.slice(schedule::ALL_WIDER_ARE_SAFE))) {
                tail = Some(run[0]);
                safe.truncate(safe.len() - RUN);
                break;
            }
        }
    }
    let name = &info.name;
    let listed = (!safe.is_empty()).then(|| format!("{name} = {}", ranges(&safe)));
    let all: Vec<String> = listed.into_iter().chain(tail.map(|least| format!("every {name} >= {least}"))).collect();
    let note = match (tail, undecided) {
        (Some(_), 0) => String::new(),
        (None, 0) => format!(", of those up to {}", typings::values(tasks[0].domain(), SizeVar(0)).last()?),
        _ => format!(" ({undecided} more undecided)"),
    };
    if all.is_empty() { (undecided == 0).then(|| format!("none{note}")) } else { Some(all.join(", and ") + &note) }
}

fn holds_from(task: &Task, least: u32, budget: &Budget) -> bool {
    let domain = task.domain().with(Condition::at_least(&Size::var(SizeVar(0)), &Size::of(least)));
    let wide = Task::new(Rewrite { domain, ..task.rewrite.clone() }, task.settings);
    task.domain().maximum(SizeVar(0)).is_none()
        && search::quickly(&wide, budget).is_none()
        && wide.prove_all_widths(budget).is_some_and(|provers| !provers.assumes_whole_lanes)
}
