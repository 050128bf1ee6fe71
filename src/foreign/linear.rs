//! Sums in one form, so that two addresses with one base differ by a constant.

use std::collections::BTreeMap;

use crate::ir::{LaneOp, Value};
use crate::machine::Graph;

/// The sum of each value times its factor.
pub fn sum(graph: &mut Graph, parts: &[(Value, i64)]) -> Value {
    let (mut factors, mut constant) = (BTreeMap::<Value, i128>::new(), 0i128);
    parts.iter().for_each(|&(value, factor)| *factors.entry(value).or_default() += i128::from(factor));
    // An operand comes before its user, so each value is met once.
    let mut atoms = Vec::new();
    while let Some((value, factor)) = factors.pop_last() {
        let mut add = |value: Value, more: i128| {
            let factor = factors.entry(value).or_default();
            *factor = factor.wrapping_add(more);
        };
        match (graph.operands(value, LaneOp::Add), graph.operands(value, LaneOp::Sub), graph.as_number(value)) {
            (Some(&[a, b]), ..) => _ = [add(a, factor), add(b, factor)],
            (_, Some(&[a, b]), _) => _ = [add(a, factor), add(b, factor.wrapping_neg())],
            (.., Some(number)) => constant = constant.wrapping_add(i128::from(number).wrapping_mul(factor)),
            _ if factor == 0 => {}
            _ => atoms.push((value, factor)),
        }
    }
    atoms.sort_by_key(|&(value, factor)| (factor < 0, value));
    let zero = graph.literal(0, &graph.ty(parts[0].0).clone());
    let total = atoms.into_iter().fold(zero, |total, (value, factor)| match factor {
        1 => graph.binary(LaneOp::Add, total, value),
        -1 => graph.binary(LaneOp::Sub, total, value),
        _ => {
            let product = graph.with_number(LaneOp::Mul, value, factor);
            graph.binary(LaneOp::Add, total, product)
        }
    });
    graph.with_number(LaneOp::Add, total, constant)
}

pub fn difference(graph: &mut Graph, a: Value, b: Value) -> Value {
    sum(graph, &[(a, 1), (b, -1)])
}
