//! Restates a rewrite on vectors of any length as one on scalars: the lane at an unknown index.
//!
//! Each lane that is read becomes a scalar input, equal to any other that has the same index.
//! Indices are clamped, so only real lanes are computed, and any UB of the source is real.
//! The target's UB is looked for at a further unknown index for each operation that can have it.

use rustc_hash::FxHashMap;

use super::{
    Body, Condition, Exit, Flags, Input, InputKind, IntPredicate, LaneOp, Node, Op, Rewrite, Size, SizeKind, Span,
    Type, Value,
};

const MOST_NODES: usize = 4000;
/// LLVM's own limit, which keeps index arithmetic at `i64` from wrapping.
const MOST_LANES: i64 = 1 << 32;

/// What both sides share: the scalar inputs, and one graph from which each body is cut.
struct Builder<'r> {
    rewrite: &'r Rewrite,
    graph: Body,
    inputs: Vec<Input>,
    /// For each vector input, the index and value of each lane read so far.
    reads: FxHashMap<usize, Vec<(Value, Value)>>,
    scalars: FxHashMap<usize, Value>,
    /// The source's undef is taken to be zero, which is one of the things that it can be.
    zero_undef: bool,
}

/// A body being evaluated. A nested one has operands, which are values of its caller.
struct Frame<'r> {
    body: &'r Body,
    caller: Option<(usize, &'r Node)>,
    index: Option<Value>,
    done: FxHashMap<(Value, Option<Value>), Value>,
}

impl Rewrite {
    /// The lanes of the source's result are proved one at a time, so they must not share a
    /// choice. Either the source is lane-wise, or `without_choices` removes its undef.
    pub fn at_any_lane(&self, without_choices: bool) -> Option<Rewrite> {
        let is_straight =
            |body: &Body| matches!(body.blocks.as_slice(), [block] if matches!(block.exit, Exit::Return(_)));
        let counts_lanes = |ty: &Type| {
            ty.element().is_some_and(|it| it.width().vars().any(|var| self.domain.vars[var.0].kind != SizeKind::Width))
        };
        if !without_choices && !self.has_lanewise_source()
            || !is_straight(&self.source)
            || !is_straight(&self.target)
            || self.leaf_types().iter().any(counts_lanes)
        {
            return None;
        }
        let mut builder = Builder {
            rewrite: self,
            graph: Body::default(),
            inputs: Vec::new(),
            reads: FxHashMap::default(),
            scalars: FxHashMap::default(),
            zero_undef: false,
        };
        let indices: Vec<Option<Value>> =
            self.source.results().iter().map(|&result| builder.any_index(&self.source[result].ty)).collect();

        let mut frames = vec![Frame::top(&self.target)];
        let new = self
            .target
            .results()
            .iter()
            .zip(&indices)
            .map(|(&result, &index)| builder.lane(&mut frames, 0, result, index))
            .collect::<Option<Vec<_>>>()?;
        let mut new_effects = Vec::new();
        for (value, node) in effects(&self.target)? {
            let index = builder.any_index(&node.ty);
            new_effects.push(builder.lane(&mut frames, 0, value, index)?);
        }

        builder.zero_undef = without_choices;
        let mut frames = vec![Frame::top(&self.source)];
        let old = self
            .source
            .results()
            .iter()
            .zip(&indices)
            .map(|(&result, &index)| builder.lane(&mut frames, 0, result, index))
            .collect::<Option<Vec<_>>>()?;
        let mut old_effects = Vec::new();
        for (value, _) in effects(&self.source)? {
            old_effects.extend(builder.at_lanes_read(&mut frames, 0, value)?);
        }
        let precondition =
            self.precondition.map_or(Some(None), |value| builder.lane(&mut frames, 0, value, None).map(Some))?;

        let (source, numbers) = cut(&builder.graph, &old, &[old_effects, precondition.into_iter().collect()].concat());
        let (target, _) = cut(&builder.graph, &new, &new_effects);
        let mut domain = self.domain.clone();
        let limits = domain.all_vars().filter(|var| self.domain.vars[var.0].kind != SizeKind::Width);
        domain.conditions.extend(limits.map(|var| Condition::at_least(&Size::of(MOST_LANES), &Size::var(var))));
        Some(Rewrite {
            domain,
            inputs: builder.inputs,
            precondition: precondition.map(|value| numbers[&value]),
            source,
            target,
            ..self.clone()
        })
    }
}

/// The nodes that can have UB. `None` if one hides lane moves, where a single index would not reach all of it.
fn effects(body: &Body) -> Option<Vec<(Value, &Node)>> {
    let effects = body.nodes.iter().enumerate().filter(|(_, node)| node.has_effect());
    effects.map(|(index, node)| (!node.contains(&is_structural)).then_some((Value(index), node))).collect()
}

fn is_structural(node: &Node) -> bool {
    !matches!(
        node.op,
        Op::Input(_)
            | Op::Literal(_)
            | Op::Size(_)
            | Op::BigEndian
            | Op::Undef
            | Op::Poison
            | Op::Copy
            | Op::Lane(_)
            | Op::Freeze
            | Op::ExtractValue(_)
            | Op::Restrict(_)
            | Op::Apply(_)
    )
}

/// The lane count of the vectors in `ty`, if there are any.
fn lane_count(ty: &Type) -> Option<Size> {
    ty.leaves().into_iter().find_map(|leaf| if let Type::Vector(lanes, _) = leaf { Some(lanes.clone()) } else { None })
}

fn scalar(ty: &Type) -> Type {
    ty.map_leaves(&|leaf| Type::Scalar(leaf.element().expect("a leaf has an element").clone()))
}

/// The body that computes `results`, and `others` too, with where each node went.
fn cut(graph: &Body, results: &[Value], others: &[Value]) -> (Body, FxHashMap<Value, Value>) {
    let mut is_needed = vec![false; graph.nodes.len()];
    results.iter().chain(others).for_each(|value| is_needed[value.0] = true);
    for (index, node) in graph.nodes.iter().enumerate().rev() {
        if is_needed[index] {
            node.args.iter().for_each(|arg| is_needed[arg.0] = true);
        }
    }
    let (mut body, mut numbers) = (Body::default(), FxHashMap::default());
    for (index, node) in graph.nodes.iter().enumerate().filter(|(index, _)| is_needed[*index]) {
        let args = node.args.iter().map(|arg| numbers[arg]).collect();
        numbers.insert(Value(index), body.push(Node { args, ..node.clone() }));
    }
    body.end_block(Exit::Return(results.iter().map(|result| numbers[result]).collect()), Span::default());
    (body, numbers)
}

impl<'r> Frame<'r> {
    fn top(body: &'r Body) -> Self {
        Frame { body, caller: None, index: None, done: FxHashMap::default() }
    }
}

impl<'r> Builder<'r> {
    fn push(&mut self, op: Op, args: Vec<Value>, ty: Type) -> Value {
        self.graph.push(Node::new(op, args, ty, Span::default()))
    }

    fn input(&mut self, ty: Type, kind: InputKind) -> Value {
        self.inputs.push(Input { name: String::new(), ty: ty.clone(), kind });
        self.push(Op::Input(self.inputs.len() - 1), Vec::new(), ty)
    }

    fn compare(&mut self, predicate: IntPredicate, a: Value, b: Value) -> Value {
        self.push(Op::Lane(LaneOp::ICmp(predicate)), vec![a, b], Type::int(1))
    }

    fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        self.push(Op::Lane(LaneOp::Select), vec![condition, then, otherwise], self.graph[then].ty.clone())
    }

    /// Whether `index` is below `lanes`, and an index that is.
    fn clamp(&mut self, index: Value, lanes: Size) -> (Value, Value) {
        let [count, zero] = [lanes, Size::of(0)].map(|size| self.push(Op::Size(size), Vec::new(), Type::int(64)));
        let in_range = self.compare(IntPredicate::Ult, index, count);
        (in_range, self.select(in_range, index, zero))
    }

    fn any_index(&mut self, ty: &Type) -> Option<Value> {
        let lanes = lane_count(ty)?;
        let index = self.input(Type::int(64), InputKind::Constant);
        Some(self.clamp(index, lanes).1)
    }

    /// An index operand as an `i64`. It must be a plain number: not poison, undef or wider.
    fn number(&mut self, frames: &mut Vec<Frame<'r>>, frame: usize, value: Value) -> Option<Value> {
        let index = self.lane(frames, frame, value, None)?;
        let (body, _) = cut(&self.graph, &[index], &[]);
        let is_plain = |node: &Node| match node.op {
            Op::Input(input) => self.inputs[input].kind == InputKind::Constant,
            Op::Lane(op) => {
                use LaneOp::*;
                node.flags == Flags::TOTAL
                    || node.flags.is_empty()
                        && matches!(
                            op,
                            Add | Sub
                                | Mul
                                | And
                                | Or
                                | Xor
                                | ICmp(_)
                                | Select
                                | ZExt
                                | Trunc
                                | ZExtOrTrunc
                                | UMin
                                | UMax
                        )
            }
            _ => matches!(node.op, Op::Literal(_) | Op::Size(_) | Op::BigEndian | Op::Copy),
        };
        let width = self.graph[index]
            .ty
            .element()?
            .width()
            .as_constant()
            .filter(|width| *width <= 64 && body.nodes.iter().all(is_plain))?;
        Some(if width == 64 { index } else { self.push(Op::Lane(LaneOp::ZExt), vec![index], Type::int(64)) })
    }

    /// A value at each index at which some input has been read.
    fn at_lanes_read(&mut self, frames: &mut Vec<Frame<'r>>, frame: usize, value: Value) -> Option<Vec<Value>> {
        let Some(lanes) = lane_count(&frames[frame].body[value].ty) else {
            return Some(vec![self.lane(frames, frame, value, None)?]);
        };
        let mut indices: Vec<Value> = self.reads.values().flatten().map(|(index, _)| *index).collect();
        indices.sort();
        indices.dedup();
        let lanes = indices.into_iter().map(|index| {
            let index = self.clamp(index, lanes.clone()).1;
            self.lane(frames, frame, value, Some(index))
        });
        lanes.collect()
    }

    fn read(&mut self, input: usize, index: Option<Value>) -> Option<Value> {
        let Input { ty, kind, .. } = &self.rewrite.inputs[input];
        let Some(index) = index else {
            let known = self.scalars.get(&input).copied().unwrap_or_else(|| self.input(ty.clone(), *kind));
            return Some(*self.scalars.entry(input).or_insert(known));
        };
        let earlier = self.reads.entry(input).or_default().clone();
        if let Some((_, known)) = earlier.iter().find(|(other, _)| *other == index) {
            return Some(*known);
        }
        let own = self.input(Type::Scalar(ty.element()?.clone()), *kind);
        let lane = earlier.into_iter().fold(own, |otherwise, (other, known)| {
            let is_same = self.compare(IntPredicate::Eq, index, other);
            self.select(is_same, known, otherwise)
        });
        self.reads.entry(input).or_default().push((index, lane));
        Some(lane)
    }

    fn lane(&mut self, frames: &mut Vec<Frame<'r>>, frame: usize, value: Value, index: Option<Value>) -> Option<Value> {
        let node = &frames[frame].body[value];
        let index = index.filter(|_| lane_count(&node.ty).is_some());
        if let Some(&done) = frames[frame].done.get(&(value, index)) {
            return Some(done);
        }
        let is_uniform = node.ty.leaves().iter().all(|leaf| lane_count(leaf) == lane_count(&node.ty));
        if self.graph.nodes.len() > MOST_NODES || !is_uniform {
            return None;
        }
        let lane = stacker::maybe_grow(128 << 10, 2 << 20, || self.compute(frames, frame, node, index))?;
        frames[frame].done.insert((value, index), lane);
        Some(lane)
    }

    fn compute(
        &mut self,
        frames: &mut Vec<Frame<'r>>,
        frame: usize,
        node: &'r Node,
        index: Option<Value>,
    ) -> Option<Value> {
        let body = frames[frame].body;
        match (&node.op, frames[frame].caller) {
            (Op::Input(input), None) => self.read(*input, index),
            (Op::Input(input), Some((caller, call))) => {
                call.args.get(*input).map_or(frames[frame].index, |&arg| self.lane(frames, caller, arg, index))
            }
            (Op::Undef, _) if self.zero_undef => Some(self.push(Op::Literal(0.into()), Vec::new(), scalar(&node.ty))),
            (Op::Splat, _) => self.lane(frames, frame, node.args[0], None),
            (Op::ExtractElement | Op::InsertElement, _) => {
                let at = self.number(frames, frame, node.args[node.args.len() - 1])?;
                let (in_range, at) = self.clamp(at, lane_count(&body[node.args[0]].ty)?);
                let mut lane = self.lane(frames, frame, node.args[0], index.or(Some(at)))?;
                if let Some(index) = index {
                    let (is_here, new) =
                        (self.compare(IntPredicate::Eq, index, at), self.lane(frames, frame, node.args[1], None)?);
                    lane = self.select(is_here, new, lane);
                }
                let poison = self.push(Op::Poison, Vec::new(), scalar(&node.ty));
                Some(self.select(in_range, lane, poison))
            }
            (Op::Holds, _) => {
                let truth = self.push(Op::Literal(1.into()), Vec::new(), Type::int(1));
                self.at_lanes_read(frames, frame, node.args[0])?.into_iter().try_fold(truth, |all, lane| {
                    let holds = self.push(Op::Holds, vec![lane], Type::int(1));
                    Some(self.push(Op::Lane(LaneOp::And), vec![all, holds], Type::int(1)))
                })
            }
            (op @ (Op::Apply(_) | Op::Lanes(_)), _)
                if node.contains(&|each| is_structural(each) || self.zero_undef && each.op == Op::Undef) =>
            {
                let inner = op.nested()?;
                let own = frames.len();
                frames.push(Frame { body: inner, caller: Some((frame, node)), index, done: FxHashMap::default() });
                let fields: Vec<Value> = inner
                    .results()
                    .iter()
                    .map(|&result| self.lane(frames, own, result, index))
                    .collect::<Option<_>>()?;
                Some(if let [only] = fields[..] { only } else { self.push(Op::Aggregate, fields, scalar(&node.ty)) })
            }
            _ if is_structural(node)
                && !(node.op == Op::Bitcast
                    && body[node.args[0]].ty.lanes() == node.ty.lanes()
                    && lane_count(&body[node.args[0]].ty) == lane_count(&node.ty)) =>
            {
                None
            }
            _ => {
                let args = node.args.iter().map(|&arg| self.lane(frames, frame, arg, index)).collect::<Option<_>>()?;
                let mut lane = Node { args, ty: scalar(&node.ty), ..node.clone() };
                lane.op
                    .nested_mut()
                    .into_iter()
                    .for_each(|inner| inner.visit_mut(&mut |each| each.ty = scalar(&each.ty)));
                Some(self.graph.push(lane))
            }
        }
    }
}
