//! A target that keeps a promise about a pointer, such as `captures(none)`, must not hand that pointer on where the
//! source gave poison. That would refine the value and break the promise.

use super::annotations::Annotation;
use super::lower::Lowered;
use crate::ir::{Body, Exit, Op, Restriction, Value};

/// A value that leaves the function.
struct Escape<'b> {
    /// The callee and the argument's position, or `None` for the result.
    way: Option<(&'b str, usize)>,
    value: Value,
}

fn escapes(body: &Body) -> Vec<Escape<'_>> {
    let mut escapes = Vec::new();
    for node in &body.nodes {
        if let Op::Call(callee) = &node.op {
            let arguments = node.args.iter().enumerate();
            escapes.extend(arguments.map(|(position, &value)| Escape { way: Some((&callee.name, position)), value }));
        }
    }
    for block in &body.blocks {
        if let Exit::Return(values) = &block.exit {
            escapes.extend(values.iter().map(|&value| Escape { way: None, value }));
        }
    }
    escapes.retain(|it| body[it.value].ty.has_pointer());
    escapes
}

/// The parameter that `value` is, and the alignment without which it has become poison on the way.
fn origin(body: &Body, mut value: Value) -> Option<(usize, u32)> {
    let mut alignment = 0;
    loop {
        match body[value].op {
            Op::Input(parameter) => return Some((parameter, alignment)),
            Op::Restrict(Restriction::Aligned(bits)) => alignment = alignment.max(bits),
            Op::Restrict(_) => {}
            _ => return None,
        }
        value = body[value].args[0];
    }
}

/// A promise of the target about a pointer that it may hand on where the source does not.
pub fn broken_promise<'t>(source: &Lowered, target: &'t Lowered) -> Option<&'t Annotation> {
    let on_parameter =
        |number: usize| target.header.parameters[number].attributes.others.iter().find(|it| it.binds_uses());
    // For each node, whether it may be a pointer parameter, and a promise about one that it may be.
    let mut carried: Vec<(bool, Option<&Annotation>)> = Vec::new();
    for node in &target.body.nodes {
        let operands = || node.args.iter().map(|arg| carried[arg.0]);
        carried.push(match node.op {
            Op::Input(parameter) => (node.ty.has_pointer(), on_parameter(parameter)),
            // What a callee returns, it would have returned to the source.
            Op::Call(_) => (false, None),
            _ => (operands().any(|(is_parameter, _)| is_parameter), operands().find_map(|(_, promise)| promise)),
        });
    }
    let on_result = target.header.result.1.others.iter().find(|it| it.name == "noalias");
    let (old, new) = (escapes(&source.body), escapes(&target.body));
    let has_branches = source.promises.has_branches || target.promises.has_branches;
    new.iter().enumerate().find_map(|(position, escape)| {
        let (is_parameter, promise) = carried[escape.value.0];
        let promise = promise.or(on_result.filter(|_| is_parameter && escape.way.is_none()))?;
        let is_alike = |twin: &Escape| {
            let origins = origin(&source.body, twin.value).zip(origin(&target.body, escape.value));
            origins.is_some_and(|(old, new)| old.0 == new.0 && old.1 <= new.1)
        };
        let is_kept = match has_branches {
            true => old.iter().filter(|twin| twin.way == escape.way).all(is_alike),
            false => old.get(position).filter(|twin| twin.way == escape.way).is_none_or(is_alike),
        };
        (!is_kept).then_some(promise)
    })
}
