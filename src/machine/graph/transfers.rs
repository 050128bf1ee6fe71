//! Loads and stores through pointer arguments. To the graph, what is loaded is one more input.

use super::nodes::{Graph, Transfer};
use crate::ir::memory::{Access, MemoryOp};
use crate::ir::{Body, LaneOp, Node, Op, Scalar, Space, Span, Type, Value};

/// The name of each node of a target that holds what has been loaded.
pub const LOADED: &str = "what is loaded";

impl Graph {
    /// Takes an argument for the address of a pointer in `space`.
    pub fn point_with(&mut self, argument: Value, space: Space) {
        self.bases.insert(argument, 1);
        self.pointers.insert(argument, space);
    }

    pub fn load_through(&mut self, [condition, base, offset]: [Value; 3], ty: &Type, span: Span) -> Value {
        let (position, value) = (self.body.nodes.len(), self.input(LOADED, ty.clone()));
        self.transfers.push(Transfer { position, condition, base, offset, value, writes: false, span });
        value
    }

    pub fn store_through(&mut self, [condition, base, offset]: [Value; 3], value: Value, span: Span) {
        let position = self.body.nodes.len();
        self.transfers.push(Transfer { position, condition, base, offset, value, writes: true, span });
    }

    /// Adds an argument as the pointer that it is, and gives its address, which is the next node.
    pub(super) fn push_pointer(&self, body: &mut Body, argument: Value) -> Value {
        let ty = Type::Scalar(Scalar::Pointer(self.pointers[&argument]));
        let pointer = body.push(Node { ty, ..self.body[argument].clone() });
        let op = MemoryOp::Address { exposes: false };
        body.push(Node::new(op.into(), vec![pointer], self.ty(argument).clone(), Span::default()))
    }

    /// `moved` has the place in `body` of each earlier node. Gives what is loaded.
    pub(super) fn push_transfer(&self, body: &mut Body, transfer: &Transfer, moved: &[Value]) -> Option<Value> {
        let [condition, base, offset] = [transfer.condition, transfer.base, transfer.offset].map(|it| moved[it.0]);
        let (pointer, ty) = (body[base].args[0], self.ty(transfer.value));
        let pointer_type = body[pointer].ty.clone();
        let mut push = |op: Op, args: Vec<Value>, ty: &Type| body.push(Node::new(op, args, ty.clone(), transfer.span));
        let stride = push(Op::Literal(1.into()), Vec::new(), self.ty(transfer.offset));
        let pointer =
            push(MemoryOp::Offset { is_in_bounds: false }.into(), vec![pointer, offset, stride], &pointer_type);
        if transfer.writes {
            push(
                MemoryOp::Store(Access::default()).into(),
                vec![pointer, moved[transfer.value.0], condition],
                &Type::Void,
            );
            return None;
        }
        let loaded = push(MemoryOp::Load(Access::default()).into(), vec![pointer, condition], ty);
        // A load that is not made may give poison, which no value of the graph is.
        let none = push(Op::Literal(0.into()), Vec::new(), ty);
        let value = push(Op::Lane(LaneOp::Select), vec![condition, loaded, none], ty);
        body.nodes[value.0].name = Some(LOADED.to_owned());
        Some(value)
    }

    /// The numbers of the inputs that stand for what is loaded, in order.
    pub fn loaded_inputs(&self) -> impl Iterator<Item = usize> {
        self.transfers.iter().filter_map(|it| match self.body[it.value].op {
            Op::Input(index) if !it.writes => Some(index),
            _ => None,
        })
    }
}
