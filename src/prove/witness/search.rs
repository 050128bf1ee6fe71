//! Looks for a fault at a few typings, without trying to prove that there is none.

use crate::prove::budget::Budget;
use crate::prove::driver::schedule::{self, Effort};
use crate::prove::driver::task::{Failure, Task};
use crate::prove::driver::typings;
use crate::prove::reduce::lanes::LaneSplit;

/// How many of the narrowest typings are tried.
const NARROW: usize = 10;
/// How many values of each width are very narrow.
const VERY_NARROW: u32 = 4;
/// How many of the smallest lane counts get a full search.
const SHORT_VECTORS: usize = 4;

/// At the narrowest widths and at a few wide ones.
pub fn quickly(task: &Task, budget: &Budget) -> Option<Failure> {
    at_usual_typings(task, Effort::Quick, budget)
}

/// As [`quickly`], but all except the very narrowest typings are only tested. It is for a rule that may well be right.
pub fn lightly(task: &Task, budget: &Budget) -> Option<Failure> {
    at_usual_typings(task, Effort::Test, budget)
}

fn at_usual_typings(task: &Task, when_wide: Effort, budget: &Budget) -> Option<Failure> {
    let minima = task.domain().minima();
    let typings = typings::ascending(task.domain(), budget).take(NARROW).chain(typings::probes(&task.rewrite));
    typings.take_while(|_| !budget.is_spent()).find_map(|typing| {
        let is_narrow = typing.iter().zip(&minima).all(|(width, least)| *width < least + VERY_NARROW);
        task.check(&typing, if is_narrow { Effort::Quick } else { when_wide }, budget).model()
    })
}

/// As [`quickly`], with every method at one roomy typing too.
pub fn thoroughly(task: &Task, budget: &Budget) -> Option<Failure> {
    let roomy = typings::near(task.domain(), 8, 1)?;
    match task.check(&roomy, Effort::Full, &budget.slice(schedule::ONE_PROBE)).model() {
        None if !roomy.is_empty() => quickly(task, &budget.slice(schedule::AFTER_PROBE)),
        found => found,
    }
}

/// With no proof for every width, the wide typings deserve more than a quick look.
pub fn past_the_limit(task: &Task, budget: &Budget) -> Option<Failure> {
    let mut wide = typings::probes(&task.rewrite);
    wide.retain(|typing| typing.iter().any(|width| *width > typings::WIDEST));
    wide.iter().find_map(|typing| task.check(typing, Effort::Full, &budget.slice(schedule::ONE_PROBE)).model())
}

/// As [`in_each_task`], and briefly if there are many.
pub fn in_split(split: &LaneSplit, budget: &Budget) -> Option<(usize, Failure)> {
    if split.tasks().len() > SHORT_VECTORS {
        return in_each_task(split, &budget.slice(schedule::MANY_COUNTS_SEARCH));
    }
    in_each_task(split, budget)
}

/// With the position of the task that fails.
pub fn in_each_task(split: &LaneSplit, budget: &Budget) -> Option<(usize, Failure)> {
    let mut budget = budget.clone();
    for (position, task) in split.tasks().enumerate() {
        if position == SHORT_VECTORS {
            budget = budget.slice(schedule::LONG_VECTOR_SEARCH);
        }
        if let Some(failure) = lightly(task, &budget) {
            return Some((position, failure));
        }
        if budget.is_spent() {
            break;
        }
    }
    None
}
