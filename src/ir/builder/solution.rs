//! From drafts to bodies.

use num_bigint::{BigInt, Sign};

use super::draft::{Draft, DraftOp};
use crate::ir::{
    Body, Condition, Domain, Exit, Expansion, Inference, Mismatch, Node, Op, Scalar, Size, SizeVar, Slot, Span, Type,
    ieee, limits, word,
};

fn fault(span: Span, message: impl Into<String>) -> (Span, Mismatch) {
    (span, Mismatch(message.into()))
}

/// Inference that has ended: it turns drafts into bodies.
pub struct Solution {
    inference: Inference,
    sizes: Vec<Size>,
    pub domain: Domain,
}

impl Solution {
    /// Every slot that will be asked about must have been closed.
    pub fn new(inference: Inference) -> Solution {
        let (domain, sizes) = inference.finish();
        Solution { inference, sizes, domain }
    }

    fn size(&self, size: &Size) -> Size {
        size.substitute(&|var: SizeVar| self.sizes[var.0].clone())
    }

    pub fn ty(&mut self, slot: Slot, span: Span) -> Result<Type, (Span, Mismatch)> {
        let ty = self.inference.close(slot).map_leaves(&|leaf| {
            let element = match leaf.element().expect("a leaf has an element") {
                Scalar::Int(width) => Scalar::Int(self.size(width)),
                other => other.clone(),
            };
            match leaf {
                Type::Vector(lanes, _) => Type::Vector(self.size(lanes), element),
                _ => Type::Scalar(element),
            }
        });
        let minima = self.domain.minima();
        let is_too_wide = ty
            .leaves()
            .iter()
            .filter_map(|leaf| leaf.element())
            .any(|it| it.width().eval(&minima) > 4 * i64::from(limits::WIDTH));
        if is_too_wide || ty.lanes().eval(&minima) > limits::LANES.into() {
            return Err(fault(
                span,
                format!("this type is past the limits of {} bits and {} lanes", limits::WIDTH, limits::LANES),
            ));
        }
        Ok(ty)
    }

    pub fn body(&mut self, draft: &Draft, exit_span: Span) -> Result<Body, (Span, Mismatch)> {
        let mut body = Body::default();
        for node in &draft.nodes {
            let ty = self.ty(node.slot, node.span)?;
            // A definition's text is elsewhere, so its faults are shown where it is used.
            let mut nested = |inner: &Draft| self.body(inner, node.span).map_err(|(_, mismatch)| (node.span, mismatch));
            let op = match &node.op {
                DraftOp::Apply { name, is_built_in, properties, body: inner } => Op::Apply(Box::new(Expansion {
                    name: name.clone(),
                    is_built_in: *is_built_in,
                    properties: *properties,
                    body: nested(inner)?,
                })),
                DraftOp::Lanes(inner) => Op::Lanes(Box::new(nested(inner)?)),
                DraftOp::Core(Op::Size(size)) => Op::Size(self.size(size)),
                DraftOp::StoredBits(slot) => {
                    Op::Size(self.ty(*slot, node.span)?.element().expect("it is a scalar").data_width())
                }
                DraftOp::Core(op) => op.clone(),
                DraftOp::Integer { value, must_fit } => self.integer(value, *must_fit, &ty, node.span)?,
                DraftOp::Float(text) => {
                    let bits = ty.element().and_then(Scalar::format).and_then(|format| ieee::parse(format, text));
                    Op::Literal(bits.ok_or_else(|| fault(node.span, "this is not a valid float"))?.into())
                }
            };
            if ty.has_pointer() && !matches!(ty, Type::Scalar(_)) {
                return Err(fault(node.span, "in a rule, a vector or an aggregate cannot hold a pointer"));
            } else if ty.has_pointer() && matches!(node.op, DraftOp::Integer { .. }) {
                return Err(fault(node.span, "a number is no pointer; write `null`, or use `inttoptr`"));
            }
            let operand_types: Vec<&Type> = node.args.iter().map(|&arg| &body[arg].ty).collect();
            if let Some(misuse) = op.misuse(node.flags, &operand_types, &ty) {
                return Err(fault(node.span, misuse));
            }
            body.push(Node {
                op,
                args: node.args.clone(),
                flags: node.flags,
                ty,
                name: node.name.clone(),
                span: node.span,
            });
        }
        body.end_block(Exit::Return(draft.results.clone()), exit_span);
        Ok(body)
    }

    /// Alive's convention: a literal rules out the widths that lack room for it and its sign.
    fn integer(&mut self, value: &BigInt, must_fit: bool, ty: &Type, span: Span) -> Result<Op, (Span, Mismatch)> {
        if let Some(scalar) = ty.element().filter(|_| must_fit) {
            let width = scalar.width();
            let needed = Size::of(value.bits() as i64 + i64::from(value.sign() == Sign::Plus));
            if width.as_constant().is_none() {
                let condition = Condition::at_least(&width, &needed);
                if needed > Size::of(1) && !self.domain.conditions.contains(&condition) {
                    self.domain.conditions.push(condition);
                }
            } else if !word::fits(value, width.offset().clamp(1, u32::MAX.into()) as u32) {
                return Err(fault(span, format!("{value} does not fit in {}", scalar.render(&self.domain))));
            }
        }
        Ok(Op::Literal(value.clone()))
    }
}
