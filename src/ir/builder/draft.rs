//! Bodies whose types are still being inferred.

use num_bigint::BigInt;

use crate::ir::memory::MemoryOp;
use crate::ir::{Flags, Inference, LaneOp, Mismatch, Op, Properties, Scalar, Size, Slot, Span, Type, Value};

#[derive(Clone)]
pub enum DraftOp {
    Core(Op),
    /// `must_fit` leaves out the widths that are too narrow for it; otherwise it wraps.
    Integer {
        value: BigInt,
        must_fit: bool,
    },
    Float(String),
    /// The bits that a scalar of this type has in memory.
    StoredBits(Slot),
    Apply {
        name: String,
        is_built_in: bool,
        properties: Properties,
        body: Draft,
    },
    Lanes(Draft),
}

impl DraftOp {
    pub fn memory(&self) -> Option<&MemoryOp> {
        if let DraftOp::Core(op) = self { op.memory() } else { None }
    }
}

#[derive(Clone)]
pub struct DraftNode {
    pub op: DraftOp,
    pub args: Vec<Value>,
    pub flags: Flags,
    pub slot: Slot,
    pub name: Option<String>,
    pub span: Span,
}

#[derive(Clone, Default)]
pub struct Draft {
    pub nodes: Vec<DraftNode>,
    pub results: Vec<Value>,
}

impl Draft {
    pub fn push(&mut self, op: DraftOp, args: Vec<Value>, slot: Slot, span: Span) -> Value {
        self.nodes.push(DraftNode { op, args, flags: Flags::empty(), slot, name: None, span });
        Value(self.nodes.len() - 1)
    }

    /// A core operation, with the type that its operands give it.
    pub fn core(
        &mut self,
        inference: &mut Inference,
        op: Op,
        args: Vec<Value>,
        flags: Flags,
        span: Span,
    ) -> Result<Value, Mismatch> {
        let slots: Vec<Slot> = args.iter().map(|arg| self.nodes[arg.0].slot).collect();
        let slot = inference.result_of(&op, &slots, span)?;
        let value = self.push(DraftOp::Core(op), args, slot, span);
        self.nodes[value.0].flags = flags;
        Ok(value)
    }

    /// This body's nodes and all nested ones.
    fn collect<'s>(&'s self, nodes: &mut Vec<&'s DraftNode>) {
        for node in &self.nodes {
            nodes.push(node);
            if let DraftOp::Apply { body: inner, .. } | DraftOp::Lanes(inner) = &node.op {
                inner.collect(nodes);
            }
        }
    }

    /// Gives each width that only expressions use a size at which they cannot wrap.
    /// `computed` are the types that instructions work on.
    pub fn widen_free_widths(drafts: &[&Draft], computed: &[Slot], inference: &mut Inference) {
        let widths_in = |inference: &mut Inference, slots: &[Slot]| {
            let types: Vec<Type> = slots.iter().map(|&slot| inference.close(slot)).collect();
            let mut widths: Vec<Size> =
                types.iter().flat_map(Type::leaves).filter_map(Type::element).map(Scalar::width).collect();
            widths.sort();
            widths.dedup();
            widths
        };
        let mut nodes = Vec::new();
        drafts.iter().for_each(|draft| draft.collect(&mut nodes));
        let all = widths_in(inference, &nodes.iter().map(|node| node.slot).collect::<Vec<_>>());
        let computed = widths_in(inference, computed);
        let largest = computed.iter().filter_map(Size::as_constant).max().unwrap_or(0);
        let total = computed
            .iter()
            .filter(|width| width.as_constant().is_none())
            .fold(Size::of(largest), |sum, width| &sum + width);

        for var in all.iter().filter_map(Size::as_var) {
            if inference.is_named(var)
                || computed.iter().flat_map(Size::vars).any(|used| used == var)
                || inference.is_bounded_above(var)
            {
                continue;
            }
            let is_product = |node: &&&DraftNode| matches!(node.op, DraftOp::Core(Op::Lane(LaneOp::Mul)));
            let products = nodes
                .iter()
                .filter(is_product)
                .filter(|node| widths_in(inference, &[node.slot]) == [Size::var(var)])
                .count();
            let literals = nodes.iter().filter_map(|node| match &node.op {
                DraftOp::Integer { value, .. } if widths_in(inference, &[node.slot]) == [Size::var(var)] => {
                    Some(value.bits() as i64)
                }
                _ => None,
            });
            let room = literals.max().unwrap_or(0).max(31) + 1;
            inference.equate(&Size::var(var), &total.plus(room).times(1 + products as i64));
        }
    }
}
