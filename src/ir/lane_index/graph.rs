//! The scalar computation of single lanes, in one case of the indices.
//!
//! One lane of one node is one scalar node. Only the "read once" of a definition's operands is lost.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::cases::{Case, Linear};
use super::class::Class;
use crate::ir::{Body, Input, InputKind, LaneOp, Node, Op, Rewrite, Side, Size, Span, Type, Value};

const MOST_NODES: usize = 4000;
/// LLVM's own limit.
pub const MOST_LANES: i64 = 1 << 32;

/// An `i64` node, or `None` for a scalar.
pub type Index = Option<Value>;

/// The choices that the source is left with. Its lanes are proved one at a time, so they must share none.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Choices {
    /// Its undef becomes zero. The caller must rule out undef inputs and its other choices.
    None,
    /// The caller must rule out undef inputs.
    Own,
    All,
}

pub struct Graph<'r, 'c> {
    pub rewrite: &'r Rewrite,
    pub case: &'c mut Case,
    pub body: Body,
    pub inputs: Vec<Input>,
    pub classes: Vec<Class>,
    pub numbers: FxHashMap<Value, Linear>,
    pub opaque: FxHashMap<(LaneOp, Vec<Linear>, u32), Linear>,
    choices: Choices,
    /// The source's, the target's, and then the nested ones.
    frames: Vec<Frame<'r>>,
    lanes: FxHashMap<Place, Vec<(Index, Value)>>,
    /// The frame of each definition that has been entered.
    entered: FxHashMap<(usize, Value), usize>,
    /// Each constant index, and each at which an input has been read, with that input's lane count.
    indices_read: IndexSet<(Value, Option<Size>)>,
    /// What the source and the target see of each input that is an index.
    indices_given: FxHashMap<usize, [Value; 2]>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    Input(usize),
    Node(usize, Value),
}

/// A body being evaluated. A nested one has operands, which are values of its caller.
#[derive(Clone, Copy)]
struct Frame<'r> {
    side: Side,
    body: &'r Body,
    caller: Option<(usize, &'r Node)>,
    index: Index,
}

/// Whether a lane of the result may depend on another lane of an operand.
pub fn moves_lanes(node: &Node) -> bool {
    use Op::*;
    let is_leaf = matches!(node.op, Input(_) | Literal(_) | Size(_) | BigEndian | Undef | Poison);
    !is_leaf && !matches!(node.op, Copy | Lane(_) | Freeze | ExtractValue(_) | Restrict(_) | Apply(_))
}

/// The lane count of the vectors in `ty`, if there are any.
pub fn lanes_in(ty: &Type) -> Option<Size> {
    ty.leaves().into_iter().find_map(|leaf| if let Type::Vector(lanes, _) = leaf { Some(lanes.clone()) } else { None })
}

fn scalar(ty: &Type) -> Type {
    ty.map_leaves(&|leaf| Type::Scalar(leaf.element().expect("a leaf has an element").clone()))
}

impl<'r, 'c> Graph<'r, 'c> {
    pub fn new(rewrite: &'r Rewrite, case: &'c mut Case, choices: Choices) -> Self {
        for _ in rewrite.domain.all_vars() {
            let count = case.below(&Linear::of(MOST_LANES + 1));
            case.assume_not_negative(count.offset(-1));
        }
        let frames = [Side::Source, Side::Target].map(|side| Frame {
            side,
            body: rewrite.body(side),
            caller: None,
            index: None,
        });
        let mut graph = Graph {
            rewrite,
            case,
            body: Body::default(),
            inputs: Vec::new(),
            classes: Vec::new(),
            numbers: FxHashMap::default(),
            opaque: FxHashMap::default(),
            choices,
            frames: frames.to_vec(),
            lanes: FxHashMap::default(),
            entered: FxHashMap::default(),
            indices_read: IndexSet::new(),
            indices_given: FxHashMap::default(),
        };
        for size in rewrite.domain.inequalities() {
            graph.lane_count(&size).into_iter().for_each(|form| graph.case.assume_not_negative(form));
        }
        rewrite.index_inputs().for_each(|input| graph.give_index(input));
        graph
    }

    /// An index is a number, poison or wholly undef. The source reads undef as all ones, and the target, which is no
    /// better off, as poison.
    fn give_index(&mut self, input: usize) {
        let Input { ty, kind, .. } = &self.rewrite.inputs[input];
        if self.indices_given.contains_key(&input) {
            return;
        }
        let state = self.case.below(&Linear::of(if *kind == InputKind::Value { 3 } else { 1 }));
        let seen = if self.case.is_less(&state, &Linear::of(1)) {
            [self.input(ty.clone(), InputKind::Constant, true); 2]
        } else {
            let in_source =
                if self.case.is_less(&state, &Linear::of(2)) { Op::Poison } else { Op::Literal((-1).into()) };
            [in_source, Op::Poison].map(|op| self.push(op, Vec::new(), ty.clone()))
        };
        if *kind == InputKind::Constant && *ty == Type::int(64) {
            self.indices_read.insert((seen[0], None));
        }
        self.indices_given.insert(input, seen);
    }

    pub fn has_entered_a_definition(&self, side: Side) -> bool {
        self.frames[2..].iter().any(|frame| frame.side == side)
    }

    fn push(&mut self, op: Op, args: Vec<Value>, ty: Type) -> Value {
        self.add(Node::new(op, args, ty, Span::default()))
    }

    fn add(&mut self, node: Node) -> Value {
        self.classes.push(self.class_of(&node));
        self.body.push(node)
    }

    fn input(&mut self, ty: Type, kind: InputKind, is_index: bool) -> Value {
        self.classes.push(match kind {
            InputKind::Value if self.choices == Choices::Own => Class::Data,
            InputKind::Value => Class::Chosen,
            _ => Graph::class_of_constant(&ty, is_index),
        });
        self.inputs.push(Input { name: String::new(), ty: ty.clone(), kind });
        self.body.push(Node::new(Op::Input(self.inputs.len() - 1), Vec::new(), ty, Span::default()))
    }

    /// An unknown lane of a value of this type.
    pub fn any_index(&mut self, ty: &Type) -> Option<Index> {
        let Some(lanes) = lanes_in(ty) else { return Some(None) };
        let (end, index) = (self.lane_count(&lanes)?, self.input(Type::int(64), InputKind::Constant, true));
        let number = self.case.below(&end);
        self.numbers.insert(index, number);
        Some(Some(index))
    }

    fn is_in_range(&mut self, index: Value, lanes: &Size) -> Option<bool> {
        let (index, end) = (self.number(index)?, self.lane_count(lanes)?);
        Some(self.case.is_less(&index, &end))
    }

    fn are_same(&mut self, a: Index, b: Index) -> Option<bool> {
        let Some((a, b)) = a.zip(b) else { return Some(a == b) };
        let (a, b) = (self.number(a)?, self.number(b)?);
        Some(self.case.is_equal(&a, &b))
    }

    pub fn lane_of(&mut self, side: Side, value: Value, index: Index) -> Option<Value> {
        self.lane(side as usize, value, index)
    }

    /// A value of the source at each of its lanes at which some input has been read.
    /// With `is_alike`, that input must be as long as the value.
    pub fn at_lanes_read(&mut self, value: Value, is_alike: bool) -> Option<Vec<Value>> {
        let Some(lanes) = lanes_in(&self.rewrite.source[value].ty) else {
            return Some(vec![self.lane(0, value, None)?]);
        };
        let mut found = Vec::new();
        for (index, own) in self.indices_read.clone() {
            if (!is_alike || own.is_none_or(|own| own == lanes)) && self.is_in_range(index, &lanes)? {
                let lane = self.lane(0, value, Some(index))?;
                found.extend((!found.contains(&lane)).then_some(lane));
                // One false lane settles a condition, and each further one would only add cases.
                if self.body[lane].ty == Type::int(1) && self.body[lane].op == Op::Literal(0.into()) {
                    break;
                }
            }
        }
        Some(found)
    }

    fn lane(&mut self, frame: usize, value: Value, index: Index) -> Option<Value> {
        let Frame { side, body, caller, .. } = self.frames[frame];
        let node = &body[value];
        let index = index.filter(|_| lanes_in(&node.ty).is_some());
        let place = match node.op {
            Op::Input(input) if caller.is_none() => match self.indices_given.get(&input) {
                Some(seen) => return Some(seen[side as usize]),
                None => Place::Input(input),
            },
            _ => Place::Node(frame, value),
        };
        for (other, known) in self.lanes.get(&place).cloned().unwrap_or_default() {
            if self.are_same(index, other)? {
                return Some(known);
            }
        }
        if self.body.nodes.len() > MOST_NODES
            || node.ty.leaves().iter().any(|leaf| lanes_in(leaf) != lanes_in(&node.ty))
        {
            return None;
        }
        let lane = stacker::maybe_grow(128 << 10, 2 << 20, || self.compute(frame, value, index))?;
        self.lanes.entry(place).or_default().push((index, lane));
        Some(lane)
    }

    fn compute(&mut self, frame: usize, value: Value, index: Index) -> Option<Value> {
        let Frame { side, body, caller, index: own_index } = self.frames[frame];
        let (node, zero_undef) = (&body[value], self.choices == Choices::None && side == Side::Source);
        let keeps_lanes = || node.op == Op::Bitcast && lanes_in(&body[node.args[0]].ty) == lanes_in(&node.ty);
        match (&node.op, caller) {
            (Op::Input(input), None) => {
                self.indices_read.extend(index.map(|index| (index, lanes_in(&node.ty))));
                let (ty, kind) = (scalar(&node.ty), self.rewrite.inputs[*input].kind);
                // A lane of a constant mask of booleans steers lanes, as an index does.
                if ty == Type::int(1) && kind == InputKind::Defined {
                    let bit = self.case.below(&Linear::of(2));
                    let truth = self.case.is_less(&Linear::of(0), &bit);
                    return Some(self.push(Op::Literal(truth.into()), Vec::new(), ty));
                }
                Some(self.input(ty, kind, false))
            }
            (Op::Input(input), Some((caller, call))) => {
                call.args.get(*input).map_or(own_index, |&arg| self.lane(caller, arg, index))
            }
            (Op::Undef, _) if zero_undef => Some(self.push(Op::Literal(0.into()), Vec::new(), scalar(&node.ty))),
            (Op::Splat | Op::Copy, _) => self.lane(frame, node.args[0], index),
            (Op::ExtractElement | Op::InsertElement, _) => self.access(frame, node, index),
            // What is claimed of all lanes is assumed only of some, so nothing but the precondition may use it.
            (Op::Holds, None) if side == Side::Source => {
                let truth = self.push(Op::Literal(1.into()), Vec::new(), Type::int(1));
                Some(self.at_lanes_read(node.args[0], true)?.into_iter().fold(truth, |all, lane| {
                    let holds = self.push(Op::Holds, vec![lane], Type::int(1));
                    self.push(Op::Lane(LaneOp::And), vec![all, holds], Type::int(1))
                }))
            }
            (op @ (Op::Apply(_) | Op::Lanes(_)), _)
                if node.contains(&|each| moves_lanes(each) || zero_undef && each.op == Op::Undef) =>
            {
                let (inner, next) = (op.nested()?, self.frames.len());
                let own =
                    if matches!(op, Op::Lanes(_)) { next } else { *self.entered.entry((frame, value)).or_insert(next) };
                self.frames.extend((own == next).then_some(Frame {
                    side,
                    body: inner,
                    caller: Some((frame, node)),
                    index,
                }));
                let fields: Vec<Value> =
                    inner.results().iter().map(|&result| self.lane(own, result, index)).collect::<Option<_>>()?;
                Some(if let [only] = fields[..] { only } else { self.push(Op::Aggregate, fields, scalar(&node.ty)) })
            }
            _ if moves_lanes(node) && !keeps_lanes() => None,
            _ => self.lanewise(frame, node, index),
        }
    }

    fn access(&mut self, frame: usize, node: &Node, index: Index) -> Option<Value> {
        let at = self.lane(frame, node.args[node.args.len() - 1], None)?;
        if self.body[at].op == Op::Poison
            || !self.is_in_range(at, &lanes_in(&self.frames[frame].body[node.args[0]].ty)?)?
        {
            return Some(self.push(Op::Poison, Vec::new(), scalar(&node.ty)));
        }
        let at = if self.body[at].ty == Type::int(64) {
            at
        } else {
            self.push(Op::Lane(LaneOp::ZExt), vec![at], Type::int(64))
        };
        match node.op {
            Op::InsertElement if self.are_same(index, Some(at))? => self.lane(frame, node.args[1], None),
            _ => self.lane(frame, node.args[0], index.or(Some(at))),
        }
    }

    fn lanewise(&mut self, frame: usize, node: &Node, index: Index) -> Option<Value> {
        // A definition may ignore a longer operand, or have UB in it.
        if node.contains(&|each| lanes_in(&each.ty).is_some_and(|lanes| Some(lanes) != lanes_in(&node.ty))) {
            return None;
        }
        let mut args = Vec::new();
        for &arg in &node.args {
            args.push(self.lane(frame, arg, index)?);
            match (&node.op, &self.body[args[0]].op) {
                (Op::Lane(LaneOp::Select), Op::Literal(truth)) if node.flags.is_empty() => {
                    return self.lane(frame, node.args[if truth.bit(0) { 1 } else { 2 }], index);
                }
                (Op::Freeze, _) if self.classes[args[0].0] <= Class::Position => return Some(args[0]),
                // The target may choose any value, just as a caller may.
                (Op::Freeze, Op::Poison) if self.frames[frame].side == Side::Target => {
                    return Some(self.input(scalar(&node.ty), InputKind::Constant, true));
                }
                _ => {}
            }
        }
        let mut lane =
            Node { flags: node.flags, ..Node::new(node.op.clone(), args, scalar(&node.ty), Span::default()) };
        if let Some(inner) = lane.op.nested_mut() {
            inner.forget_text();
            inner.visit_mut(&mut |each| each.ty = scalar(&each.ty));
        }
        let lane = self.add(lane);
        if self.body[lane].ty != Type::int(1) || !matches!(self.classes[lane.0], Class::Literal | Class::Position) {
            return Some(lane);
        }
        let number = self.number(lane)?;
        let truth = self.case.is_less(&Linear::of(0), &number);
        Some(self.push(Op::Literal(truth.into()), Vec::new(), Type::int(1)))
    }
}
