//! Shared nodes, with constants folded by the interpreter. No value here is undef or poison, and nothing is UB.

use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;
use rustc_hash::FxHashMap;

use crate::eval::{Datum, Machine};
use crate::ir::{
    Body, Flags, Input, InputKind, IntPredicate, LaneOp, Node, Op, Scalar, Size, Space, Span, Type, Value, word,
};

#[derive(Default)]
pub struct Graph {
    pub(super) body: Body,
    pub(super) inputs: Vec<Input>,
    constants: Vec<Option<Vec<Datum>>>,
    shared: FxHashMap<Node, Value>,
    pub(super) narrowed: FxHashMap<(Value, u32), Value>,
    /// The addresses at which regions of memory start, each with its alignment.
    pub(super) bases: FxHashMap<Value, u64>,
    /// The most to which an address has been rounded down, where its base is aligned to less.
    pub realignments: FxHashMap<Value, u64>,
    /// The arguments that are pointers into the IR's memory.
    pub(super) pointers: FxHashMap<Value, Space>,
    pub transfers: Vec<Transfer>,
}

/// A load or a store through a pointer argument.
pub struct Transfer {
    /// How many nodes the graph had before it.
    pub(super) position: usize,
    pub condition: Value,
    /// The argument that holds the pointer.
    pub base: Value,
    pub offset: Value,
    pub value: Value,
    pub writes: bool,
    pub span: Span,
}

/// The width of a scalar, or of a vector's lanes.
pub fn bits_of(ty: &Type) -> u32 {
    ty.element().expect("a register holds a scalar or a vector").width().fixed()
}

pub fn lanes_of(count: usize, bits: u32) -> Type {
    Type::Vector(Size::of(count as u32), Scalar::Int(Size::of(bits)))
}

impl Graph {
    pub fn body(&self) -> &Body {
        &self.body
    }

    pub fn ty(&self, value: Value) -> &Type {
        &self.body[value].ty
    }

    pub fn bits(&self, value: Value) -> u32 {
        bits_of(self.ty(value))
    }

    /// The operands of `value`, if it is `op`.
    pub fn operands(&self, value: Value, op: LaneOp) -> Option<&[Value]> {
        (self.body[value].op == Op::Lane(op)).then_some(&self.body[value].args)
    }

    /// A value of which nothing is known.
    pub fn input(&mut self, name: impl Into<String>, ty: Type) -> Value {
        self.inputs.push(Input { name: name.into(), ty: ty.clone(), kind: InputKind::Defined });
        self.intern(Node::new(Op::Input(self.inputs.len() - 1), Vec::new(), ty, Span::default()))
    }

    pub fn rename(&mut self, input: usize, name: &str) {
        name.clone_into(&mut self.inputs[input].name);
    }

    /// Any one value. Unlike an input, a source may pick it, and a target picks it anew.
    pub fn choice(&mut self, ty: Type) -> Value {
        let poison = self.intern(Node::new(Op::Poison, Vec::new(), ty.clone(), Span::default()));
        self.constants.push(None);
        self.body.push(Node::new(Op::Freeze, vec![poison], ty, Span::default()))
    }

    pub(super) fn intern(&mut self, node: Node) -> Value {
        *self.shared.entry(node).or_insert_with_key(|node| {
            self.constants.push(None);
            self.body.push(node.clone())
        })
    }

    pub fn node(&mut self, op: Op, args: Vec<Value>, ty: Type) -> Value {
        use LaneOp::*;
        let is_partial = matches!(op, Op::Lane(Shl | LShr | AShr | UDiv | SDiv | URem | SRem));
        let flags = if is_partial { Flags::TOTAL } else { Flags::empty() };
        let node = Node { flags, ..Node::new(op, args, ty, Span::default()) };
        let operands: Option<Vec<&[Datum]>> = node.args.iter().map(|arg| self.constants[arg.0].as_deref()).collect();
        match operands.and_then(|operands| Machine::compute(&self.body, &node, &operands, false)) {
            Some(lanes) if !lanes.contains(&Datum::Poison) => self.constant(node, lanes),
            _ => self.simplified(&node).unwrap_or_else(|| self.intern(node)),
        }
    }

    /// `node` gives these lanes.
    fn constant(&mut self, node: Node, lanes: Vec<Datum>) -> Value {
        let number = |lane: &Datum| match lane {
            Datum::Bits(bits) => BigInt::from(bits.clone()),
            _ => unreachable!("a constant is defined"),
        };
        let (op, args) = match node.ty.element() {
            None => (node.op, node.args),
            Some(_) if lanes.iter().all(|lane| *lane == lanes[0]) => (Op::Literal(number(&lanes[0])), Vec::new()),
            Some(scalar) => {
                let ty = Type::Scalar(scalar.clone());
                (Op::Aggregate, lanes.iter().map(|lane| self.literal(number(lane), &ty)).collect())
            }
        };
        let value = self.intern(Node::new(op, args, node.ty, Span::default()));
        self.constants[value.0] = Some(lanes);
        value
    }

    /// The same number in each lane.
    pub fn literal(&mut self, number: impl Into<BigInt>, ty: &Type) -> Value {
        let lanes = vec![Datum::Bits(word::wrap(&number.into(), bits_of(ty))); ty.lane_count()];
        self.constant(Node::new(Op::Aggregate, Vec::new(), ty.clone(), Span::default()), lanes)
    }

    pub fn truth(&mut self, truth: bool) -> Value {
        self.literal(u8::from(truth), &Type::int(1))
    }

    /// The number in each lane of a literal.
    pub fn as_literal(&self, value: Value) -> Option<&BigUint> {
        match (&self.body[value].op, self.constants[value.0].as_deref()?) {
            (Op::Literal(_), [Datum::Bits(bits), ..]) => Some(bits),
            _ => None,
        }
    }

    /// As [`Graph::as_literal`], signed. So `true` is -1.
    pub fn as_number(&self, value: Value) -> Option<i64> {
        word::signed(self.as_literal(value)?, self.bits(value)).to_i64()
    }

    /// An operation whose result has the type of its last operand.
    pub fn binary(&mut self, op: LaneOp, a: Value, b: Value) -> Value {
        self.node(Op::Lane(op), vec![a, b], self.ty(b).clone())
    }

    pub fn with_number(&mut self, op: LaneOp, a: Value, number: impl Into<BigInt>) -> Value {
        let number = self.literal(number, &self.ty(a).clone());
        self.binary(op, a, number)
    }

    pub fn compare(&mut self, predicate: IntPredicate, a: Value, b: Value) -> Value {
        let ty = self.ty(a).with_element(Scalar::Int(Size::of(1)));
        self.node(Op::Lane(LaneOp::ICmp(predicate)), vec![a, b], ty)
    }

    pub fn equals(&mut self, a: Value, number: impl Into<BigInt>) -> Value {
        let number = self.literal(number, &self.ty(a).clone());
        self.compare(IntPredicate::Eq, a, number)
    }

    pub fn not(&mut self, a: Value) -> Value {
        self.with_number(LaneOp::Xor, a, -1)
    }

    pub fn any(&mut self, conditions: impl IntoIterator<Item = Value>) -> Value {
        let none = self.truth(false);
        conditions.into_iter().fold(none, |any, next| self.binary(LaneOp::Or, next, any))
    }

    pub fn all(&mut self, conditions: impl IntoIterator<Item = Value>) -> Value {
        let none = self.truth(true);
        conditions.into_iter().fold(none, |all, next| self.binary(LaneOp::And, next, all))
    }

    pub fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        self.node(Op::Lane(LaneOp::Select), vec![condition, then, otherwise], self.ty(then).clone())
    }

    /// Extends or truncates each lane.
    pub fn resize(&mut self, value: Value, bits: u32, is_signed: bool) -> Value {
        let op = match bits.cmp(&self.bits(value)) {
            std::cmp::Ordering::Equal => return value,
            std::cmp::Ordering::Less => LaneOp::Trunc,
            std::cmp::Ordering::Greater if is_signed => LaneOp::SExt,
            std::cmp::Ordering::Greater => LaneOp::ZExt,
        };
        self.node(Op::Lane(op), vec![value], self.ty(value).with_element(Scalar::Int(Size::of(bits))))
    }

    pub fn bitcast(&mut self, value: Value, ty: Type) -> Value {
        self.node(Op::Bitcast, vec![value], ty)
    }

    /// The lanes of each node, given those of each input.
    pub fn evaluate(&self, input: impl Fn(usize) -> Vec<Datum>) -> Vec<Vec<Datum>> {
        let mut values: Vec<Vec<Datum>> = Vec::new();
        for node in &self.body.nodes {
            let operands = Vec::from_iter(node.args.iter().map(|arg| values[arg.0].as_slice()));
            values.push(match node.op {
                Op::Input(index) => input(index),
                _ => Machine::compute(&self.body, node, &operands, false).expect("no node is UB"),
            });
        }
        values
    }

    /// Whether it is an input other than the first `parameters`.
    pub fn is_unspecified(&self, value: Value, parameters: usize) -> bool {
        let value = self.operands(value, LaneOp::ZExt).map_or(value, |args| args[0]);
        matches!(self.body[value].op, Op::Input(index) if index >= parameters)
    }

    pub fn inputs(&self) -> &[Input] {
        &self.inputs
    }
}
