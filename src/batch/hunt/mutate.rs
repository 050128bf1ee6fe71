//! Small random changes to a user's function, each of which keeps it well typed.

use fastrand::Rng;

use super::case::{Case, bits_of, is_immediate, is_integer};
use super::generate::{self, BINARY, Generator, pick};
use crate::ir::{Flags, IntPredicate, LaneOp, Op, Type, Value};

const MOST_CHANGES: u8 = 3;

pub fn function(seed: &Case, rng: &mut Rng) -> Case {
    (0..rng.u8(1..=MOST_CHANGES)).fold(seed.clone(), |case, _| changed(case, rng).tidied())
}

fn changed(mut case: Case, rng: &mut Rng) -> Case {
    let instructions = Vec::from_iter(case.instructions());
    let Some(&value) = rng.choice(&instructions) else { return with_other_extensions(case, rng) };
    let node = &mut case.body.nodes[value.0];
    match (rng.u8(..10), &node.op) {
        (0, _) => return with_other_extensions(case, rng),
        (1, _) => {
            let retyped = rng.choice(case.widths()).and_then(|old| case.at_width(old, generate::width(rng).max(2)));
            return retyped.unwrap_or(case);
        }
        (2, op) if is_integer(&node.ty) => {
            node.flags = (op.allowed_flags() - Flags::FAST) & Flags::from_bits_truncate(rng.u16(..))
        }
        (3 | 4, Op::Lane(LaneOp::ICmp(_))) => node.op = Op::Lane(LaneOp::ICmp(pick(rng, &IntPredicate::ALL))),
        (3 | 4, Op::Lane(op)) if BINARY.contains(op) => {
            (node.op, node.flags) = (Op::Lane(pick(rng, &BINARY)), Flags::empty())
        }
        (3 | 4, Op::Lane(LaneOp::ZExt | LaneOp::SExt)) => {
            (node.op, node.flags) = (Op::Lane(pick(rng, &[LaneOp::ZExt, LaneOp::SExt])), Flags::empty())
        }
        (5, Op::Lane(op)) if BINARY.contains(op) => node.args.reverse(),
        _ => return with_another_operand(case, value, rng),
    }
    case
}

fn with_other_extensions(mut case: Case, rng: &mut Rng) -> Case {
    for passed in case.interface.parameters.iter_mut().chain([&mut case.interface.result]) {
        passed.extension = generate::extension(rng, &passed.ty);
    }
    case
}

/// A constant, an earlier value, the old constant hidden, or a few new instructions.
fn with_another_operand(case: Case, user: Value, rng: &mut Rng) -> Case {
    let (node, position) = (case.body[user].clone(), rng.usize(..case.body[user].args.len()));
    let (old, ty) = (node.args[position], case.body[node.args[position]].ty.clone());
    if is_immediate(&node, position) || !is_integer(&ty) || matches!(node.op, Op::Phi(_) | Op::Apply(_)) {
        return case;
    }
    let start =
        case.body.blocks.iter().find(|block| block.nodes.contains(&user.0)).map_or(0, |block| block.nodes.start);
    let available = (start..user.0).map(Value).filter(|&value| !case.is_constant(value)).collect();
    let lane_counts = Vec::from_iter(matches!(ty, Type::Vector(..)).then(|| ty.lane_count() as u32));
    let (widths, budget) = (vec![bits_of(&ty)], rng.u32(..3));
    let mut generator = Generator { rng, case, available, widths, lane_counts, budget, may_branch: false };
    let new = match (&node.op, generator.rng.u8(..4)) {
        (Op::Shuffle(mask), 0 | 1) => {
            generator.case.body.nodes[user.0].op =
                Op::Shuffle(generator.mask(mask.len() as u32, ty.lane_count() as u32));
            old
        }
        (_, 0) if generator.case.is_constant(old) => generator.case.push(Op::Bitcast, vec![old], &ty),
        (Op::Lane(LaneOp::Shl | LaneOp::LShr | LaneOp::AShr), 1 | 2) if position == 1 => {
            generator.constant(&ty, Some(bits_of(&ty)))
        }
        _ => generator.operand(&ty),
    };
    generator.case.body.nodes[user.0].args[position] = new;
    generator.case
}
