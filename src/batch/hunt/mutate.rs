//! Small random changes to a user's function, each of which keeps it well typed.

use fastrand::Rng;

use super::case::{Case, is_immediate};
use super::generate::{self, BINARY, Generator, bits_of, pick};
use crate::ir::{Flags, IntPredicate, LaneOp, Op, Scalar, Size, Type, Value};

const MOST_CHANGES: u8 = 3;

pub fn function(seed: &Case, rng: &mut Rng) -> Case {
    (0..rng.u8(1..=MOST_CHANGES)).fold(seed.clone(), |case, _| changed(case, rng).tidied())
}

fn is_integer(ty: &Type) -> bool {
    matches!(ty.element(), Some(Scalar::Int(_)))
}

fn changed(mut case: Case, rng: &mut Rng) -> Case {
    let instructions = Vec::from_iter(case.instructions());
    let Some(&value) = rng.choice(&instructions) else { return with_other_extensions(case, rng) };
    let node = &mut case.body.nodes[value.0];
    match (rng.u8(..10), &node.op) {
        (0, _) => return with_other_extensions(case, rng),
        (1, _) => return at_another_width(case, rng),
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

/// Every integer of one width gets another, unless that makes some operation ill typed.
fn at_another_width(case: Case, rng: &mut Rng) -> Case {
    let widths = case.body.nodes.iter().filter(|node| is_integer(&node.ty)).map(|node| bits_of(&node.ty));
    let Some(old) = rng.choice(Vec::from_iter(widths.filter(|bits| *bits > 1))) else { return case };
    let new = generate::width(rng).max(2);
    let retyped = |ty: &Type| {
        ty.map_leaves(&|leaf| {
            if is_integer(leaf) && bits_of(leaf) == old {
                leaf.with_element(Scalar::Int(Size::of(new)))
            } else {
                leaf.clone()
            }
        })
    };
    let mut changed = case.clone();
    changed.body.nodes.iter_mut().for_each(|node| node.ty = retyped(&node.ty));
    changed
        .interface
        .parameters
        .iter_mut()
        .chain([&mut changed.interface.result])
        .for_each(|it| it.ty = retyped(&it.ty));
    let body = &changed.body;
    let is_well_typed = body.nodes.iter().all(|node| {
        let operands = Vec::from_iter(node.args.iter().map(|&arg| &body[arg].ty));
        let size = |ty: &Type| ty.lane_count() as u32 * bits_of(ty);
        match node.op {
            Op::Bitcast => size(operands[0]) == size(&node.ty),
            Op::Apply(_) | Op::Lane(LaneOp::MulFix { .. } | LaneOp::IsFpClass | LaneOp::Frexp) => false,
            _ => node.op.misuse(node.flags, &operands, &node.ty).is_none(),
        }
    });
    // The cases of a switch might become equal.
    let has_cases = body.blocks.iter().any(|block| {
        block
            .exit
            .operands()
            .iter()
            .any(|&on| super::case::successors(&block.exit).len() > 2 && bits_of(&body[on].ty) == new)
    });
    if is_well_typed && !has_cases { changed } else { case }
}
