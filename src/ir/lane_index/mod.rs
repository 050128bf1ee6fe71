//! Restates a rewrite on vectors of any length as a few on scalars: the lane at an unknown
//! index, in each case of how the indices compare. Each UB of the target has such rewrites of its own.
//!
//! Only real lanes are computed, so any UB of the source is real. What a case knows of its
//! indices is not handed on, which only widens each claim.

mod cases;
mod class;
mod graph;
mod numbers;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Body, Condition, Exit, Input, LaneOp, Op, Rewrite, Side, Size, SizeKind, Span, Type, Value};
use cases::Case;
use class::Class;
use graph::{Graph, MOST_LANES, lanes_in, moves_lanes};

pub use graph::Choices;

impl Rewrite {
    /// `None` if the rewrite is beyond this method, or once `is_late`.
    pub fn at_any_lane(&self, choices: Choices, is_late: &dyn Fn() -> bool) -> Option<Vec<Rewrite>> {
        let without_choices = choices == Choices::None;
        let is_straight =
            |body: &Body| matches!(body.blocks.as_slice(), [block] if matches!(block.exit, Exit::Return(_)));
        let counts_lanes = |ty: &Type| {
            ty.element().is_some_and(|it| it.width().vars().any(|var| self.domain.vars[var.0].kind != SizeKind::Width))
        };
        let is_lanewise = self.has_lanewise_source();
        if self.memory.is_some()
            || !is_straight(&self.source)
            || !is_straight(&self.target)
            || self.leaf_types().iter().any(counts_lanes)
            || !(without_choices || is_lanewise || self.has_independent_lanes(choices, is_late))
        {
            return None;
        }
        let mut domain = self.domain.clone();
        let limits = domain.all_vars().filter(|var| self.domain.vars[var.0].kind != SizeKind::Width);
        domain.conditions.extend(limits.map(|var| Condition::at_least(&Size::of(MOST_LANES), &Size::var(var))));

        let (mut scalars, mut seen) = (Vec::new(), FxHashSet::default());
        for effect in [None].into_iter().chain(effects(&self.target)?.into_iter().map(Some)) {
            Case::each(is_late, |case| {
                let mut graph = Graph::new(self, case, choices);
                let (old, new) = graph.compared(effect)?;
                let mut excuses = Vec::new();
                for effect in effects(&self.source)? {
                    excuses.extend(graph.at_lanes_read(effect, false)?);
                }
                let precondition =
                    self.precondition.map_or(Some(None), |it| graph.lane_of(Side::Source, it, None).map(Some))?;
                if precondition.is_some_and(|it| graph.is_false(it)) {
                    return Some(());
                }
                let is_exact = is_lanewise && !graph.has_entered_a_definition(Side::Source)
                    || graph.is_tree(&old) && excuses.iter().chain(&precondition).all(|&root| graph.is_tree(&[root]));
                if !without_choices && !is_exact {
                    return None;
                }
                let is_repeated = |old: &[Value]| {
                    Cut::of(&graph, old).body == Cut::of(&graph, &new).body
                        && graph.inputs_of(old) == graph.inputs_of(&new)
                };
                let is_trivial =
                    if effect.is_some() { excuses.iter().any(|&it| is_repeated(&[it])) } else { is_repeated(&old) };
                if is_trivial {
                    return Some(());
                }
                let mut cut = Cut::of(&graph, &[old.as_slice(), &excuses, precondition.as_slice()].concat());
                let (precondition, source) = (precondition.map(|value| cut.numbers[&value]), cut.finish(&old));
                new.iter().for_each(|&value| _ = cut.copy(value));
                let (target, inputs) = (cut.finish(&new[..old.len()]), cut.inputs());
                let types: Vec<_> = inputs.iter().map(|input| (input.ty.clone(), input.kind as u8)).collect();
                if seen.insert((source.clone(), target.clone(), precondition, types)) {
                    scalars.push(Rewrite {
                        domain: domain.clone(),
                        inputs,
                        precondition,
                        source,
                        target,
                        ..Rewrite::default()
                    });
                }
                Some(())
            })?;
        }
        Some(scalars)
    }

    /// The inputs by which the source picks a lane. [`Rewrite::at_any_lane`] takes none of them to be partly undef.
    pub fn index_inputs(&self) -> impl Iterator<Item = usize> {
        let body = &self.source;
        let accesses = body.nodes.iter().filter(|node| matches!(node.op, Op::ExtractElement | Op::InsertElement));
        accesses.filter_map(move |node| {
            let index = &body[node.args[node.args.len() - 1]];
            let index = if index.op == Op::Splat { &body[index.args[0]] } else { index };
            if let Op::Input(input) = index.op { Some(input) } else { None }
        })
    }

    /// Whether no two lanes of the source's result depend on the same choice, where the precondition holds.
    fn has_independent_lanes(&self, choices: Choices, is_late: &dyn Fn() -> bool) -> bool {
        let [result] = *self.source.results() else { return false };
        let ty = &self.source[result].ty;
        let check = |case: &mut Case| {
            let mut graph = Graph::new(self, case, choices);
            let (Some(first), Some(second)) = (graph.any_index(ty)?, graph.any_index(ty)?) else { return Some(()) };
            let gap = graph.number(second)?.plus(-1, &graph.number(first)?);
            graph.case.assume_not_negative(gap.offset(-1));
            let lanes =
                [graph.lane_of(Side::Source, result, Some(first))?, graph.lane_of(Side::Source, result, Some(second))?];
            (graph.is_tree(&lanes)
                || graph.lane_of(Side::Source, self.precondition?, None).is_some_and(|it| graph.is_false(it)))
            .then_some(())
        };
        ty.lanes() == Size::of(1) || Case::each(is_late, check).is_some()
    }
}

/// The nodes that can have UB. `None` if one hides lane moves, where a single index would not reach all of it.
fn effects(body: &Body) -> Option<Vec<Value>> {
    let effects = body.nodes.iter().enumerate().filter(|(_, node)| node.has_effect());
    effects.map(|(index, node)| (!node.contains(&moves_lanes)).then_some(Value(index))).collect()
}

impl Graph<'_, '_> {
    /// A lane of each result on both sides, or else a lane of one effect of the target.
    fn compared(&mut self, effect: Option<Value>) -> Option<(Vec<Value>, Vec<Value>)> {
        let Rewrite { source, target, .. } = self.rewrite;
        if let Some(effect) = effect {
            let index = self.any_index(&target[effect].ty)?;
            return Some((Vec::new(), vec![self.lane_of(Side::Target, effect, index)?]));
        }
        let (mut old, mut new, mut indices) = (Vec::new(), Vec::new(), FxHashMap::default());
        for (&before, &after) in source.results().iter().zip(target.results()) {
            let ty = &source[before].ty;
            let index = indices.get(&lanes_in(ty)).copied().or_else(|| self.any_index(ty))?;
            indices.insert(lanes_in(ty), index);
            new.push(self.lane_of(Side::Target, after, index)?);
            old.push(self.lane_of(Side::Source, before, index)?);
        }
        Some((old, new))
    }

    /// Whether each choice reaches `roots` along one path only.
    fn is_tree(&self, roots: &[Value]) -> bool {
        let (mut pending, mut seen) = (roots.to_vec(), FxHashSet::default());
        while let Some(value) = pending.pop() {
            if self.classes[value.0] == Class::Chosen {
                if !seen.insert(value) {
                    return false;
                }
                pending.extend(&self.body[value].args);
            }
        }
        true
    }

    /// Whether the case has made a condition false.
    fn is_false(&self, condition: Value) -> bool {
        let node = &self.body[condition];
        match &node.op {
            Op::Literal(truth) => !truth.bit(0),
            Op::Holds => self.body[node.args[0]].op == Op::Literal(0.into()),
            // Each conjunct of a precondition is free of poison.
            Op::Lane(LaneOp::And) => node.args.iter().any(|&arg| self.is_false(arg)),
            _ => false,
        }
    }

    fn inputs_of(&self, roots: &[Value]) -> Vec<usize> {
        Cut::of(self, roots).read
    }
}

/// Copies the nodes that some roots need, in an order that depends only on their shape.
struct Cut<'g> {
    graph: &'g Graph<'g, 'g>,
    body: Body,
    numbers: FxHashMap<Value, Value>,
    /// The graph's inputs, in their new order.
    read: Vec<usize>,
}

impl<'g> Cut<'g> {
    fn of(graph: &'g Graph<'g, 'g>, roots: &[Value]) -> Cut<'g> {
        let mut cut = Cut { graph, body: Body::default(), numbers: FxHashMap::default(), read: Vec::new() };
        let roots = roots.iter().map(|&root| cut.copy(root)).collect();
        cut.body.end_block(Exit::Return(roots), Span::default());
        cut
    }

    fn copy(&mut self, value: Value) -> Value {
        if let Some(&copy) = self.numbers.get(&value) {
            return copy;
        }
        let mut node = self.graph.body[value].clone();
        stacker::maybe_grow(64 << 10, 1 << 20, || node.args.iter_mut().for_each(|arg| *arg = self.copy(*arg)));
        if let Op::Input(input) = &mut node.op {
            self.read.extend((!self.read.contains(input)).then_some(*input));
            *input = self.read.iter().position(|read| read == input).expect("it is listed");
        }
        let copy = self.body.push(node);
        self.numbers.insert(value, copy);
        copy
    }

    /// Ends one body, and starts another with the same inputs.
    fn finish(&mut self, results: &[Value]) -> Body {
        let mut body = Body { nodes: std::mem::take(&mut self.body.nodes), blocks: Vec::new() };
        body.end_block(Exit::Return(results.iter().map(|result| self.numbers[result]).collect()), Span::default());
        self.numbers.clear();
        body
    }

    fn inputs(&self) -> Vec<Input> {
        self.read.iter().map(|&input| self.graph.inputs[input].clone()).collect()
    }
}
