//! Takes out what registers add to a computation: copies, idle operations, and the bits above a narrow value.

use num_traits::ToPrimitive;

use super::nodes::{Graph, bits_of};
use crate::ir::LaneOp::*;
use crate::ir::{IntPredicate, LaneOp, Node, Op, Scalar, Size, Span, Value};

impl Graph {
    /// Another value that is the same as `node`.
    pub(super) fn simplified(&mut self, node: &Node) -> Option<Value> {
        match (&node.op, &node.args[..]) {
            (Op::Copy | Op::Splat | Op::Bitcast, &[a]) if *self.ty(a) == node.ty => Some(a),
            (Op::Bitcast, &[a]) if self.body[a].op == Op::Bitcast => {
                Some(self.bitcast(self.body[a].args[0], node.ty.clone()))
            }
            (Op::Lane(ZExtOrTrunc), &[a]) => Some(self.resize(a, bits_of(&node.ty), false)),
            (Op::Lane(Trunc), &[a]) => Some(self.low_bits(a, bits_of(&node.ty))),
            (&Op::Lane(op @ (ZExt | SExt)), &[a]) => {
                let inner = [ZExt, op].into_iter().find(|inner| self.operands(a, *inner).is_some())?;
                Some(self.resize(self.body[a].args[0], bits_of(&node.ty), inner == SExt))
            }
            (Op::Lane(Select), &[_, then, otherwise]) if then == otherwise => Some(then),
            (Op::Lane(Select), &[condition, then, otherwise]) => match self.as_number(condition) {
                Some(truth) => Some(if truth == 0 { otherwise } else { then }),
                None => self.extreme(condition, then, otherwise),
            },
            (Op::Lane(Xor | Sub), &[a, b]) if a == b => Some(self.literal(0, &node.ty)),
            (Op::Lane(And | Or), &[a, b]) if a == b => Some(a),
            (Op::Lane(ICmp(IntPredicate::Eq)), &[a, b]) if a == b => Some(self.literal(1, &node.ty)),
            (&Op::Lane(op @ (Add | And | Or | Xor)), &[a, b]) if self.as_literal(a).is_some() => {
                self.as_literal(b).is_none().then(|| self.binary(op, b, a))
            }
            (Op::Lane(Xor), &[a, b]) if let Some(rest) = self.cancelled(a, b).or(self.cancelled(b, a)) => Some(rest),
            (&Op::Lane(op), &[a, b]) => self.by_number(op, a, b),
            _ => None,
        }
    }

    /// `both ^ one`, if `both` is `one ^ rest`.
    fn cancelled(&self, both: Value, one: Value) -> Option<Value> {
        let operands = self.operands(both, Xor)?;
        operands.iter().position(|operand| *operand == one).map(|at| operands[1 - at])
    }

    /// A choice of the greater or the lesser, which the encoder can then regroup as it does a reduction.
    fn extreme(&mut self, condition: Value, then: Value, otherwise: Value) -> Option<Value> {
        use IntPredicate::*;
        let is_it = |predicate: IntPredicate| self.operands(condition, ICmp(predicate)) == Some(&[then, otherwise]);
        let (_, op) = [(Sgt, SMax), (Slt, SMin), (Ugt, UMax), (Ult, UMin)].into_iter().find(|(it, _)| is_it(*it))?;
        Some(self.binary(op, then, otherwise))
    }

    fn by_number(&mut self, op: LaneOp, a: Value, b: Value) -> Option<Value> {
        match (op, self.as_number(b)?) {
            (Add | Sub | Or | Xor | Shl | LShr | AShr, 0) | (And, -1) => Some(a),
            (And, 0) | (Or, -1) => Some(b),
            (Sub, number) => Some(self.with_number(Add, a, -i128::from(number))),
            (Add | Xor, _) => {
                let &[inner, first] = self.operands(a, op).filter(|args| self.as_literal(args[1]).is_some())? else {
                    return None;
                };
                let both = self.binary(op, first, b);
                Some(self.binary(op, inner, both))
            }
            (And | Or, mask) => self.masked_address(op, a, mask),
            (LShr | AShr, count) => {
                let inner = self.operands(a, Shl).filter(|args| args[1] == b)?[0];
                let kept = self.bits(a).checked_sub(u32::try_from(count).ok()?).filter(|kept| *kept > 0)?;
                let low = self.resize(inner, kept, false);
                Some(self.resize(low, self.bits(a), op == AShr))
            }
            _ => None,
        }
    }

    /// Computes them at their own width where they depend on no higher ones, as the IR most likely does.
    fn low_bits(&mut self, value: Value, bits: u32) -> Value {
        if let Some(&known) = self.narrowed.get(&(value, bits)) {
            return known;
        }
        let narrow = stacker::maybe_grow(64 << 10, 1 << 20, || self.pushed_down(value, bits)).unwrap_or_else(|| {
            let ty = self.ty(value).with_element(Scalar::Int(Size::of(bits)));
            self.intern(Node::new(Op::Lane(Trunc), vec![value], ty, Span::default()))
        });
        self.narrowed.insert((value, bits), narrow);
        narrow
    }

    fn pushed_down(&mut self, value: Value, bits: u32) -> Option<Value> {
        let Op::Lane(op) = self.body[value].op else { return None };
        match (op, &self.body[value].args.clone()[..]) {
            (ZExt | SExt | Trunc, &[a]) => Some(self.resize(a, bits, op == SExt)),
            (Shl, &[_, count]) if self.as_number(count).is_some_and(|count| count >= i64::from(bits)) => {
                Some(self.literal(0, &self.ty(value).with_element(Scalar::Int(Size::of(bits)))))
            }
            (Shl, &[_, count]) if self.most(count)?.checked_shr(bits).is_some_and(|lost| lost != 0) => None,
            (Add | Sub | Mul | And | Or | Xor | Shl, &[a, b]) => {
                let [a, b] = [a, b].map(|operand| self.resize(operand, bits, false));
                Some(self.binary(op, a, b))
            }
            (Select, &[condition, then, otherwise]) => {
                let [then, otherwise] = [then, otherwise].map(|arm| self.resize(arm, bits, false));
                Some(self.select(condition, then, otherwise))
            }
            _ => None,
        }
    }

    /// A bound on a shift's count.
    fn most(&self, count: Value) -> Option<u64> {
        let count = self.operands(count, ZExt).map_or(count, |args| args[0]);
        self.as_literal(self.operands(count, And).map_or(count, |args| args[1]))?.to_u64()
    }
}
