//! Guesses what the target's counters keep to, and drops the guesses that are not inductive.

use num_bigint::BigInt;

use super::cut::{Bound, Cut, Invariant};
use crate::encode::{self, Exploration};
use crate::ir::loops::{Loop, Looping};
use crate::ir::{Body, Flags, IntPredicate, LaneOp, Node, Op, Rewrite, Value, word};
use crate::prove::answer::Answer;
use crate::prove::budget::Budget;
use crate::prove::driver::formula;
use crate::prove::driver::schedule::Effort;
use crate::prove::reduce::local;
use crate::term::{FALSE, Program, Term};

/// For one phi.
const MOST_BOUNDS: usize = 5;

#[derive(Clone, Copy, PartialEq)]
pub enum Breadth {
    /// What known bits tell of a counter: its sign, and its low zeros.
    Bits,
    /// Also its order with its start, with what it is compared to, and with the other phis.
    Orders,
}

/// For a phi that is a steady integer. The source may hold it in `narrow` bits.
pub fn guesses(function: &Looping, own: &Loop, phi: Value, narrow: Option<u32>, breadth: Breadth) -> Vec<Invariant> {
    use IntPredicate::*;
    let body = &function.body;
    let Some(width) = body[phi].ty.int_width() else { return Vec::new() };
    let (entering, repeating) = own.incoming(body, phi);
    let with = |predicate: IntPredicate, bound: Bound| Invariant { phi, mask: None, predicate, bound };
    let mut guesses = vec![Invariant::natural(phi)];
    let step = repeating.iter().filter(|&&next| body[next].op == Op::Lane(LaneOp::Add)).flat_map(|&it| &body[it].args);
    let zeros = step.filter_map(|&it| literal(body, it)?.trailing_zeros()).min().filter(|zeros| *zeros > 0);
    guesses.extend(zeros.map(|zeros| Invariant {
        mask: Some(word::ones(zeros as u32).into()),
        ..with(Eq, Bound::Literal(BigInt::ZERO))
    }));
    if let Some(narrow) = narrow {
        let half = BigInt::from(word::power(narrow - 1));
        let limits = [(Slt, half.clone()), (Sge, -&half), (Ult, half * 2)];
        guesses.extend(limits.map(|(predicate, limit)| with(predicate, Bound::Literal(limit))));
    }
    if breadth == Breadth::Bits || width == 1 {
        return guesses;
    }
    let is_outside = |value: Value| !own.blocks.contains(&body.block_of(value).0);
    let compared =
        own.values(body).map(|value| &body[value]).filter(|node| matches!(node.op, Op::Lane(LaneOp::ICmp(_))));
    let compared = compared.filter(|node| node.args.iter().any(|arg| *arg == phi || repeating.contains(arg)));
    let start = entering.first().filter(|&first| entering.iter().all(|it| it == first));
    let mut bounds = Vec::new();
    for &value in start.into_iter().chain(compared.flat_map(|node| &node.args)) {
        let bound =
            literal(body, value).cloned().map(Bound::Literal).or(is_outside(value).then_some(Bound::Value(value)));
        bounds.extend(bound.filter(|bound| !bounds.contains(bound) && bounds.len() < MOST_BOUNDS));
    }
    for bound in bounds {
        guesses.extend([Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge].map(|predicate| with(predicate, bound.clone())));
    }
    guesses.push(with(Ne, Bound::Literal(BigInt::ZERO)));
    let others = own.phis(body).into_iter().filter(|&other| other < phi && body[other].ty == body[phi].ty);
    guesses.extend(others.take(MOST_BOUNDS).map(|other| with(Eq, Bound::Value(other))));
    guesses
}

/// For each value, whether an operation that may count on its known bits depends on it, with no call or load between.
pub fn counted_on(body: &Body) -> Vec<bool> {
    let may_count = |node: &&Node| match node.op {
        Op::Lane(LaneOp::ICmp(predicate)) => {
            !predicate.is_signed() && ![IntPredicate::Eq, IntPredicate::Ne].contains(&predicate)
        }
        Op::Lane(LaneOp::ZExt | LaneOp::UDiv | LaneOp::URem | LaneOp::LShr | LaneOp::And | LaneOp::Or) => true,
        _ => node.flags.intersects(Flags::NUW | Flags::EXACT),
    };
    let mut is_counted_on = vec![false; body.nodes.len()];
    let mut pending = Vec::from_iter(body.nodes.iter().filter(may_count).flat_map(|node| &node.args));
    while let Some(&value) = pending.pop() {
        if !std::mem::replace(&mut is_counted_on[value.0], true) && matches!(body[value].op, Op::Lane(_) | Op::Phi(_)) {
            pending.extend(&body[value].args);
        }
    }
    is_counted_on
}

fn literal(body: &Body, value: Value) -> Option<&BigInt> {
    if let Op::Literal(literal) = &body[value].op { Some(literal) } else { None }
}

/// Which of `count` invariants keep each other true in `target`, where each is only [explored](Op::Explored).
/// A proof checks them again, so a wrong answer costs only that.
pub fn inductive(rewrite: &Rewrite, target: Cut, count: usize, breadth: Breadth, budget: &Budget) -> Vec<bool> {
    let Cut { body, assumptions, checks, .. } = target;
    let Ok(Exploration { mut terms, applies, unexplored }) =
        encode::explore_target(&rewrite.between(Body::default(), body))
    else {
        return vec![false; count];
    };
    let unexplored = rustc_hash::FxHashMap::from_iter(unexplored);
    let mut by_number = |nodes: &[(Value, usize)]| {
        let mut each = vec![FALSE; count];
        nodes.iter().for_each(|&(node, number)| each[number] = terms.or(each[number], unexplored[&node]));
        each
    };
    let (denied, broken) = (by_number(&assumptions), by_number(&checks));
    // One that cannot be false says nothing.
    let mut is_kept = Vec::from_iter(denied.iter().map(|denied| *denied != FALSE));
    loop {
        if budget.is_spent() {
            return vec![false; count];
        }
        let kept = Vec::from_iter((0..count).filter(|&number| is_kept[number]));
        let any_denied = terms.any(kept.iter().map(|&number| denied[number]));
        let premise = terms.and_not(applies, any_denied);
        let open = kept.into_iter().filter(|&number| broken[number] != FALSE);
        let dropped = match breadth {
            Breadth::Bits => {
                let is_left = |&number: &usize| {
                    local::rule_out(&mut terms, premise, broken[number], Effort::Quick, budget).0 != FALSE
                };
                Vec::from_iter(open.filter(is_left))
            }
            Breadth::Orders => {
                let open = Vec::from_iter(open);
                let faults = Vec::<Term>::from_iter(open.iter().map(|&number| broken[number]));
                let any_broken = terms.any(faults.iter().copied());
                let formula = terms.and(premise, any_broken);
                match formula::decide(&mut terms, formula, Effort::Full, budget) {
                    Answer::Unsat(_) => Vec::new(),
                    Answer::Unknown(_) => open,
                    Answer::Sat(model) => {
                        let mut program = Program::new(&terms, &faults);
                        program.run_on(&model);
                        open.into_iter().filter(|&number| program.holds(broken[number])).collect()
                    }
                }
            }
        };
        if dropped.is_empty() {
            return is_kept;
        }
        dropped.into_iter().for_each(|number| is_kept[number] = false);
    }
}
