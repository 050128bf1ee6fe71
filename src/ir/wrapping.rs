//! A width or lane count that is used as a number takes its type from where it stands, and may not fit in it.

use super::{Body, Domain, Exit, Expansion, LaneOp, Node, Op, Properties, Rewrite, Scalar, Size, Type, Value};

/// Enough further bits for any size, and for a product of two.
const ROOM: i64 = 40;

impl Node {
    /// The size that it stands for, unless that fits in its type at every typing.
    pub fn wrapping_size(&self, domain: &Domain) -> Option<&Size> {
        let (Op::Size(size), Some(Scalar::Int(width))) = (&self.op, self.ty.element()) else { return None };
        let is_at_most = |small: &Size, large: &Size| domain.lower_bound(&(large - small)).is_some_and(|gap| gap >= 0);
        let least = domain.lower_bound(width).unwrap_or(1);
        // A width `w` holds every number below `2 * w`, and below `2^w`.
        let fits = least >= 32
            || is_at_most(&size.plus(1), &width.times(2))
            || is_at_most(&size.plus(1), &Size::of(1i64 << least.max(0)));
        (!fits).then_some(size)
    }
}

impl Rewrite {
    pub fn has_wrapping_size(&self) -> bool {
        self.source.nodes.iter().chain(&self.target.nodes).any(|node| node.wrapping_size(&self.domain).is_some())
    }

    /// The rule as its author may have meant it: each comparison with such a size is made in a type that holds it.
    /// `None` if there is no such comparison.
    pub fn with_exact_sizes(&self) -> Option<Rewrite> {
        if !self.has_wrapping_size() {
            return None;
        }
        let mut exact = self.clone();
        let changed = [&mut exact.source, &mut exact.target].map(|body| compare_exactly(body, &self.domain));
        changed.contains(&true).then_some(exact)
    }
}

fn compare_exactly(body: &mut Body, domain: &Domain) -> bool {
    let (written, mut wraps, mut is_changed) = (body.clone(), Vec::<bool>::new(), false);
    for node in &mut body.nodes {
        let reads_one = node.args.iter().any(|arg| wraps[arg.0]);
        let is_arithmetic = matches!(node.op, Op::Copy | Op::Lane(LaneOp::Add | LaneOp::Sub | LaneOp::Mul));
        wraps.push(node.wrapping_size(domain).is_some() || is_arithmetic && reads_one);
        let (Op::Lane(LaneOp::ICmp(predicate)), true) = (&node.op, reads_one) else { continue };
        let is_signed = predicate.name().starts_with('s');
        let mut wide =
            Widening { written: &written, wraps: &wraps, is_signed, body: Body::default(), operands: Vec::new() };
        let args = node.args.iter().map(|&arg| wide.copy(arg)).collect();
        let result = wide.body.push(Node { args, name: None, ..node.clone() });
        wide.body.end_block(Exit::Return(vec![result]), node.span);
        let expansion = Expansion {
            name: "an exact comparison".to_owned(),
            is_built_in: true,
            properties: Properties::empty(),
            body: wide.body,
        };
        *node = Node::new(Op::Apply(Box::new(expansion)), wide.operands, node.ty.clone(), node.span);
        is_changed = true;
    }
    is_changed
}

struct Widening<'w> {
    written: &'w Body,
    wraps: &'w [bool],
    is_signed: bool,
    body: Body,
    operands: Vec<Value>,
}

impl Widening<'_> {
    fn copy(&mut self, value: Value) -> Value {
        let node = &self.written[value];
        let ty: Type =
            node.ty.with_element(Scalar::Int(node.ty.element().map_or(Size::of(0), Scalar::width).plus(ROOM)));
        // A long chain is cut short, since a shared operand is copied at each use.
        let is_number = self.wraps[value.0] || matches!(node.op, Op::Size(_) | Op::Literal(_));
        if is_number && self.body.nodes.len() < super::limits::NESTING {
            let args = node.args.iter().map(|&arg| self.copy(arg)).collect();
            return self.body.push(Node::new(node.op.clone(), args, ty, node.span));
        }
        let narrow = self.body.push(Node::new(Op::Input(self.operands.len()), Vec::new(), node.ty.clone(), node.span));
        self.operands.push(value);
        let extend = if self.is_signed { LaneOp::SExt } else { LaneOp::ZExt };
        self.body.push(Node::new(Op::Lane(extend), vec![narrow], ty, node.span))
    }
}
