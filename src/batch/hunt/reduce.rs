//! The functions that are one step smaller than another.

use super::case::{self, Case};
use crate::eval::{Datum, Machine};
use crate::ir::{BlockId, Exit, Flags, Op, Scalar, Type, Value, word};

/// Each step lowers it, so a reduction ends.
pub fn size(case: &Case) -> [usize; 5] {
    let passed = case.interface.parameters.iter().chain([&case.interface.result]);
    let flags = case.body.nodes.iter().filter(|node| !node.flags.is_empty()).count();
    let marks = flags + passed.filter(|it| it.extension.is_some()).count() + case.interface.attributes.len();
    let varied = case.body.nodes.iter().filter(|node| node.op == Op::Aggregate).count();
    let oddness =
        case.widths().into_iter().map(|bits| 2 * usize::from(case::is_odd(bits)) + usize::from(bits > 64)).sum();
    [case.instructions().count() + case.body.blocks.len(), case.interface.parameters.len(), marks, varied, oddness]
}

/// The smallest first.
pub fn smaller(case: &Case) -> Vec<Case> {
    let mut all = Vec::new();
    let mut edit = |change: &dyn Fn(&mut Case)| {
        let mut edited = case.clone();
        change(&mut edited);
        all.push(edited.tidied());
    };
    for (number, block) in case.body.blocks.iter().enumerate() {
        for next in case::successors(&block.exit) {
            edit(&|case| case.body.blocks[number].exit = Exit::Jump(BlockId(next)));
        }
    }
    for value in case.instructions() {
        let node = &case.body[value];
        if node.op == Op::Assume {
            edit(&|case| case.body.nodes[value.0].op = Op::NoUndef);
            continue;
        }
        let operands = node.args.iter().filter(|&&arg| case.body[arg].ty == node.ty && !matches!(node.op, Op::Phi(_)));
        operands.for_each(|&operand| edit(&|case| case.replace(value, operand)));
        edit(&|case| case.body.nodes[value.0].flags = Flags::empty());
        if node.ty.element().is_some() {
            edit(&|case| return_early(case, value));
            edit(&|case| fold(case, value));
            edit(&|case| replace_by(case, value, Case::parameter));
            edit(&|case| replace_by(case, value, |case, ty| case.literal(0, ty)));
        }
    }
    for value in
        (0..case.body.nodes.len()).map(Value).filter(|&it| case.body[it].op == Op::Aggregate && case.is_constant(it))
    {
        if let (Type::Vector(..), Op::Literal(first)) = (&case.body[value].ty, &case.body[case.body[value].args[0]].op)
        {
            edit(&|case| replace_by(case, value, |case, ty| case.literal(first.clone(), ty)));
        }
    }
    let count = case.interface.parameters.len();
    edit(&|case| (0..count).rev().for_each(|number| drop_parameter(case, number)));
    for number in 0..count {
        edit(&|case| drop_parameter(case, number));
        edit(&|case| case.interface.parameters[number].extension = None);
    }
    edit(&|case| case.interface.result.extension = None);
    edit(&|case| case.interface.attributes.clear());
    let usual = |bits: u32| [bits.next_power_of_two().clamp(8, 128), 64].map(|new| case.at_width(bits, new));
    all.extend(case.widths().into_iter().flat_map(usual).flatten());
    all.retain(|edited| size(edited) < size(case));
    all.sort_by_cached_key(size);
    all
}

fn replace_by(case: &mut Case, value: Value, make: impl Fn(&mut Case, &Type) -> Value) {
    let new = make(case, &case.body[value].ty.clone());
    case.replace(value, new);
}

/// Its block returns it, and no other does.
fn return_early(case: &mut Case, value: Value) {
    for block in &mut case.body.blocks {
        if block.nodes.contains(&value.0) {
            block.exit = Exit::Return(vec![value]);
        } else if matches!(block.exit, Exit::Return(_)) {
            block.exit = Exit::Unreachable;
        }
    }
    let (result, ty) = (&mut case.interface.result, &case.body[value].ty);
    result.extension = result.extension.filter(|_| matches!(ty, Type::Scalar(Scalar::Int(_))));
    result.ty = ty.clone();
}

/// An instruction on literals becomes its value.
fn fold(case: &mut Case, value: Value) {
    let (body, node) = (&case.body, &case.body[value]);
    let lanes = |arg: &Value| match (&body[*arg].op, body[*arg].ty.element()) {
        (Op::Literal(number), Some(scalar)) => {
            Some(vec![Datum::Bits(word::wrap(number, scalar.width().fixed())); body[*arg].ty.lane_count()])
        }
        _ => None,
    };
    let operands = node.args.iter().map(lanes).collect::<Option<Vec<_>>>().filter(|_| !matches!(node.op, Op::Phi(_)));
    let result =
        operands.and_then(|all| Machine::compute(body, node, &Vec::from_iter(all.iter().map(Vec::as_slice)), false));
    if let Some([Datum::Bits(number), ..]) = result.as_deref() {
        replace_by(case, value, |case, ty| case.literal(number.clone(), ty));
    }
}

/// Unless it is used.
fn drop_parameter(case: &mut Case, number: usize) {
    if case.body.nodes.iter().any(|node| node.op == Op::Input(number)) {
        return;
    }
    case.interface.parameters.remove(number);
    for node in &mut case.body.nodes {
        if let Op::Input(index) = &mut node.op {
            *index -= usize::from(*index > number);
        }
    }
}
