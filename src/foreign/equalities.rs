//! Where a precondition says what an input is, puts that in its place.

use rustc_hash::FxHashMap;

use super::linear;
use crate::ir::{IntPredicate, LaneOp, Op, Value};
use crate::machine::Graph;

/// Each input with what replaces it, in the order found.
#[derive(Default)]
pub struct Equalities(Vec<(Value, Value)>);

impl Equalities {
    /// Learns all that `precondition` states, and gives what is left of it.
    pub fn learn(&mut self, graph: &mut Graph, mut precondition: Value) -> Value {
        while let Some(equality) = conjuncts(graph, precondition).into_iter().find_map(|it| stated_by(graph, it)) {
            self.0.push(equality);
            precondition = replaced(graph, &[precondition], equality)[0];
        }
        precondition
    }

    pub fn apply(&self, graph: &mut Graph, values: &[Value]) -> Vec<Value> {
        self.0.iter().fold(values.to_vec(), |values, equality| replaced(graph, &values, *equality))
    }
}

pub fn conjuncts(graph: &Graph, condition: Value) -> Vec<Value> {
    let (mut found, mut pending) = (indexmap::IndexSet::new(), vec![condition]);
    while let Some(next) = pending.pop() {
        if found.insert(next) {
            pending.extend(graph.operands(next, LaneOp::And).into_iter().flatten());
        }
    }
    found.into_iter().filter(|it| graph.operands(*it, LaneOp::And).is_none()).collect()
}

fn stated_by(graph: &mut Graph, condition: Value) -> Option<(Value, Value)> {
    let is_input = |graph: &Graph, value: Value| matches!(graph.body()[value].op, Op::Input(_));
    if is_input(graph, condition) {
        return Some((condition, graph.truth(true)));
    } else if let Some(&[input, all_ones]) = graph.operands(condition, LaneOp::Xor)
        && is_input(graph, input)
        && graph.as_number(all_ones) == Some(-1)
    {
        return Some((input, graph.truth(false)));
    }
    let &[a, b] = graph.operands(condition, LaneOp::ICmp(IntPredicate::Eq))? else { return None };
    let (input, other) = [(a.max(b), a.min(b)), (a.min(b), a.max(b))].into_iter().find_map(|(one, other)| {
        let extended = [LaneOp::ZExt, LaneOp::SExt].into_iter().find_map(|op| graph.operands(one, op));
        let input = extended.map_or(one, |args| args[0]);
        (is_input(graph, input) && !graph.reaching([other])[input.0]).then_some((input, other))
    })?;
    Some((input, graph.resize(other, graph.bits(input), false)))
}

fn replaced(graph: &mut Graph, roots: &[Value], (input, value): (Value, Value)) -> Vec<Value> {
    let (is_reached, mut changed) = (graph.reaching(roots.iter().copied()), FxHashMap::from_iter([(input, value)]));
    for old in (input.0 + 1..is_reached.len()).filter(|at| is_reached[*at]).map(Value) {
        if graph.body()[old].args.iter().any(|arg| changed.contains_key(arg)) {
            let node = graph.body()[old].clone();
            let args = Vec::from_iter(node.args.iter().map(|arg| *changed.get(arg).unwrap_or(arg)));
            let new = match node.op {
                Op::Lane(LaneOp::Sub) if graph.bits(old) <= 64 => linear::difference(graph, args[0], args[1]),
                op => graph.node(op, args, node.ty),
            };
            changed.insert(old, new);
        }
    }
    roots.iter().map(|root| *changed.get(root).unwrap_or(root)).collect()
}
