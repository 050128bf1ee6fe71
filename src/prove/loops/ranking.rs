//! Guesses a number that falls with each iteration of a loop, so that the loop must end.

use num_bigint::BigInt;
use num_traits::Signed;

use super::steadiness::Steadiness;
use crate::ir::loops::Loop;
use crate::ir::{Body, IntPredicate, LaneOp, Op, Value, word};

/// How far `counter` is from `end + shift`, as an unsigned number.
pub struct Ranking {
    pub counter: Value,
    pub rises: bool,
    /// A value from before the loop.
    pub end: Option<Value>,
    pub shift: BigInt,
}

pub fn guess(body: &Body, own: &Loop, steadiness: &Steadiness) -> Option<Ranking> {
    let counters =
        own.phis(body).into_iter().filter(|&phi| body[phi].ty.int_width().is_some() && !steadiness.varies(phi));
    let exits = own.blocks.iter().filter(|&&block| own.is_left_from(body, block));
    let tests = Vec::from_iter(exits.flat_map(|&block| body.blocks[block].exit.operands()).copied());
    let mut rankings = Vec::from_iter(counters.map(|counter| for_counter(body, own, counter, &tests)));
    rankings.sort_by_key(|(is_tested, _)| !is_tested);
    rankings.into_iter().next().map(|(_, ranking)| ranking)
}

/// With whether one of the loop's `tests` is on the counter.
fn for_counter(body: &Body, own: &Loop, counter: Value, tests: &[Value]) -> (bool, Ranking) {
    let (width, next) = (body[counter].ty.int_width().expect("it is an integer"), own.incoming(body, counter).1[0]);
    let literal = |value: Value| match &body[value].op {
        Op::Literal(bits) => Some(word::signed(&word::wrap(bits, width), width)),
        _ => None,
    };
    let step = match body[next].op {
        Op::Lane(LaneOp::Add) => body[next].args.iter().find_map(|&arg| literal(arg)),
        Op::Lane(LaneOp::Sub) => literal(body[next].args[1]).map(|step| -step),
        _ => None,
    };
    let rises = step.as_ref().is_some_and(Signed::is_positive);
    let test = tests.iter().find_map(|&test| {
        let Op::Lane(LaneOp::ICmp(predicate)) = body[test].op else { return None };
        let position = body[test].args.iter().position(|arg| [counter, next].contains(arg))?;
        Some((predicate, body[test].args[position] == next, body[test].args[1 - position]))
    });
    let unsigned_end = BigInt::from(-i8::from(rises));
    let (end, shift) = match test {
        Some((IntPredicate::Eq | IntPredicate::Ne, is_of_next, end)) if step.is_some() => {
            let shift = if is_of_next { -step.unwrap_or_default() } else { BigInt::ZERO };
            match literal(end) {
                Some(end) => (None, end + shift),
                None => (Some(end).filter(|&end| !own.blocks.contains(&body.block_of(end).0)), shift),
            }
        }
        Some((predicate, ..)) if predicate.is_signed() => (None, unsigned_end + BigInt::from(word::power(width - 1))),
        _ => (None, unsigned_end),
    };
    (test.is_some(), Ranking { counter, rises, end, shift })
}
