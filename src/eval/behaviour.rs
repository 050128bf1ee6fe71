//! Compares runs, and enumerates the runs of a body that has choices.

use num_bigint::BigUint;

use super::memory::{Mismatch, Pointer, Snapshot};
use super::{Chooser, Ending, Freedom, Lane};
use crate::ir::{ChoiceId, Type, Value, word};

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub node: Value,
    pub callee: String,
    /// Of the arguments, and then of the result.
    pub types: Vec<Type>,
    pub args: Vec<Vec<Lane>>,
    pub memory: Snapshot,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    pub calls: Vec<Call>,
    /// The calls that only ask something, and that may have UB.
    pub queries: Vec<Call>,
    pub ending: Ending,
    /// Of what is returned.
    pub types: Vec<Type>,
    /// As the caller finds it.
    pub memory: Snapshot,
}

/// The first way in which a run of the target is not one that a run of the source allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Difference {
    TargetUndefined,
    /// The call at this position is missing on one side, or goes to another function.
    Call(usize),
    Argument {
        call: usize,
        argument: usize,
        lane: usize,
    },
    Result {
        result: usize,
        lane: usize,
    },
    /// As the callee at this position finds it, or else as the caller does.
    Memory(Option<usize>, Mismatch),
    /// The source never asks the target's query at this position, which may therefore have UB.
    Query(usize),
}

pub fn difference(source: &Outcome, target: &Outcome) -> Option<Difference> {
    match (&source.ending, &target.ending) {
        (Ending::Undefined(_) | Ending::Exhausted, _) | (_, Ending::Exhausted) => return None,
        (_, Ending::Undefined(_)) => return Some(Difference::TargetUndefined),
        _ => {}
    }
    for call in 0..source.calls.len().max(target.calls.len()) {
        match (source.calls.get(call), target.calls.get(call)) {
            (Some(old), Some(new)) if (&old.callee, &old.types) == (&new.callee, &new.types) => {
                if let Some((argument, lane)) = first_unrefined(&old.args, &new.args, &old.types) {
                    return Some(Difference::Argument { call, argument, lane });
                }
                if let Some(mismatch) = old.memory.mismatch(&new.memory) {
                    return Some(Difference::Memory(Some(call), mismatch));
                }
            }
            _ => return Some(Difference::Call(call)),
        }
    }
    let is_asked = |new: &Call| {
        let mut alike = source.queries.iter().filter(|old| (&old.callee, &old.types) == (&new.callee, &new.types));
        alike.any(|old| first_unrefined(&old.args, &new.args, &old.types).is_none())
    };
    if let Some(query) = target.queries.iter().position(|new| !is_asked(new)) {
        return Some(Difference::Query(query));
    }
    let (Ending::Returned(old), Ending::Returned(new)) = (&source.ending, &target.ending) else { return None };
    let (result, mismatch) = (first_unrefined(old, new, &source.types), source.memory.mismatch(&target.memory));
    // A result that the source could have read otherwise may not be what is wrong.
    let is_lasting = mismatch.is_some_and(|it| !source.memory.may_mend(&target.memory, it));
    let result = result.filter(|&(result, lane)| !(is_lasting && old[result][lane].varies));
    let result = result.map(|(result, lane)| Difference::Result { result, lane });
    result.or(mismatch.map(|it| Difference::Memory(None, it)))
}

pub fn allows(source: &Outcome, target: &Outcome) -> bool {
    difference(source, target).is_none()
}

fn first_unrefined(source: &[Vec<Lane>], target: &[Vec<Lane>], types: &[Type]) -> Option<(usize, usize)> {
    source.iter().zip(target).zip(types).enumerate().find_map(|(value, ((old, new), ty))| {
        let mut lanes = old.iter().zip(new).zip(ty.scalars());
        let lane = lanes.position(|((old, new), scalar)| match (&old.bits, &new.bits, scalar.tracked_space()) {
            (None, ..) => false,
            (Some(old), Some(new), Some(space)) => !Pointer::of(old, space).allows(Pointer::of(new, space)),
            _ => old.bits != new.bits,
        });
        Some((value, lane?))
    })
}

/// Calls `run` once for each way to make the choices that `is_open` picks, leaving the others
/// to `rest`. `None` if that takes more than `limit` runs.
pub fn each_run<T>(
    limit: usize,
    is_open: impl Fn(Freedom) -> bool,
    rest: &mut dyn Chooser,
    mut run: impl FnMut(&mut dyn Chooser) -> T,
) -> Option<Vec<T>> {
    // An odometer over the choices in the order asked. Later ones may depend on earlier ones.
    let mut digits: Vec<(ChoiceId, u32, BigUint)> = Vec::new();
    let mut results = Vec::new();
    while results.len() < limit {
        results.push(run(&mut |site: ChoiceId, freedom: Freedom, width: u32| {
            if !is_open(freedom) {
                return rest.choose(site, freedom, width);
            }
            digits.iter().find(|(known, ..)| *known == site).map(|(.., value)| value.clone()).unwrap_or_else(|| {
                digits.push((site, width, BigUint::ZERO));
                BigUint::ZERO
            })
        }));
        if digits.iter().any(|(_, width, _)| *width > limit.ilog2()) {
            return None;
        }
        while digits.last().is_some_and(|(_, width, value)| *value == word::ones(*width)) {
            digits.pop();
        }
        match digits.last_mut() {
            Some((.., value)) => *value += 1u8,
            None => return Some(results),
        }
    }
    None
}
