//! The words that indices are made of, as linear forms.

use num_traits::ToPrimitive;

use super::cases::Linear;
use super::class::Class;
use super::graph::Graph;
use crate::ir::{Flags, IntPredicate, LaneOp, Node, Op, Scalar, Size, SizeKind, Type, Value, word};

/// Each remainder by a divisor up to this is a case of its own.
const SMALL_DIVISOR: i128 = 16;
const MOST_WRAPS: usize = 8;

fn width(ty: &Type) -> Option<u32> {
    let Type::Scalar(Scalar::Int(width)) = ty else { return None };
    width.as_constant().filter(|width| *width <= 64).map(|width| width as u32)
}

impl Graph<'_, '_> {
    /// Of a node that is not an input.
    pub fn class_of(&self, node: &Node) -> Class {
        use LaneOp::*;
        let own = match &node.op {
            _ if node.contains(&|each| each.chooses() || each.op == Op::Undef) => Class::Chosen,
            _ if width(&node.ty).is_none() => Class::Data,
            Op::Literal(_) | Op::BigEndian | Op::Copy => Class::Literal,
            Op::Size(size) if size.as_constant().is_some() => Class::Literal,
            Op::Size(size) if self.lane_count(size).is_some() => Class::Position,
            Op::Lane(_) if node.flags == Flags::TOTAL => Class::Literal,
            Op::Lane(
                Add | Sub | Mul | And | Or | Xor | ICmp(_) | Select | ZExt | Trunc | ZExtOrTrunc | UMin | UMax,
            ) if node.flags.is_empty() => Class::Literal,
            _ => Class::Data,
        };
        node.args.iter().map(|arg| self.classes[arg.0]).fold(own, Class::max)
    }

    pub fn class_of_constant(ty: &Type, is_index: bool) -> Class {
        width(ty).map_or(Class::Data, |width| if is_index || width == 64 { Class::Position } else { Class::Number })
    }

    /// The size variables are the first unknowns.
    pub fn lane_count(&self, size: &Size) -> Option<Linear> {
        size.linear()?.into_iter().try_fold(Linear::of(size.offset()), |sum, (var, factor)| {
            let counts_lanes = self.rewrite.domain.vars[var.0].kind != SizeKind::Width;
            counts_lanes.then(|| sum.plus(factor.into(), &Linear::unknown(var.0)))
        })
    }

    /// The unsigned value of a word.
    pub fn number(&mut self, value: Value) -> Option<Linear> {
        if let Some(known) = self.numbers.get(&value) {
            return Some(known.clone());
        }
        let node = self.body[value].clone();
        let width = width(&node.ty).filter(|_| self.classes[value.0] <= Class::Position)?;
        let args: Vec<Linear> = node.args.iter().map(|&arg| self.number(arg)).collect::<Option<_>>()?;
        let modulus = Linear::of(1i128 << width);
        let unwrapped = match &node.op {
            Op::Literal(bits) => word::wrap(bits, width).to_i128().map(Linear::of),
            Op::Size(size) => self.lane_count(size),
            Op::BigEndian => Some(Linear::of(self.rewrite.big_endian)),
            Op::Copy => Some(args[0].clone()),
            Op::Lane(op) => self.operate(*op, &args, self::width(&self.body[node.args[0]].ty)?),
            _ => None,
        };
        // Of any other word, only its range is known.
        let number = match (unwrapped, &node.op) {
            (Some(form), _) => self.wrapped(form, &modulus)?,
            (None, Op::Lane(op)) => {
                let unknown = self.case.below(&modulus);
                self.opaque.entry((*op, args, width)).or_insert(unknown).clone()
            }
            _ => self.case.below(&modulus),
        };
        Some(self.numbers.entry(value).or_insert(number).clone())
    }

    fn wrapped(&mut self, mut form: Linear, modulus: &Linear) -> Option<Linear> {
        if let Some((value, modulus)) = form.as_constant().zip(modulus.as_constant()) {
            return Some(Linear::of(value.rem_euclid(modulus)));
        }
        for _ in 0..MOST_WRAPS {
            form = match () {
                _ if !form.is_modest() => return None,
                _ if self.case.is_less(&form, &Linear::of(0)) => form.plus(1, modulus),
                _ if self.case.is_less(&form, modulus) => return Some(form),
                _ => form.plus(-1, modulus),
            };
        }
        None
    }

    /// `width` is that of the first operand. The result is yet to be wrapped.
    fn operate(&mut self, op: LaneOp, args: &[Linear], width: u32) -> Option<Linear> {
        use LaneOp::*;
        let (a, b) = (&args[0], &args[args.len().min(2) - 1]);
        let small = |form: &Linear| form.as_constant().filter(|value| *value < 1 << 24);
        let power = || Some(1 << small(b).filter(|steps| *steps < width.min(24).into())?);
        Some(match op {
            Add => a.plus(1, b),
            Sub => a.plus(-1, b),
            Mul => small(a).map(|factor| b.times(factor)).or_else(|| Some(a.times(small(b)?)))?,
            Shl => a.times(power()?),
            LShr => self.divide(a, power()?).0,
            UDiv => self.divide(a, small(b).filter(|divisor| *divisor > 0)?).0,
            URem => self.divide(a, small(b).filter(|divisor| *divisor > 0)?).1,
            ZExt | Trunc | ZExtOrTrunc => a.clone(),
            UMin | UMax => args[usize::from(self.case.is_less(a, b) == (op == UMax))].clone(),
            Select => args[if self.case.is_less(&Linear::of(0), a) { 1 } else { 2 }].clone(),
            ICmp(predicate) => Linear::of(self.compare(predicate, a, b, width)),
            And | Or | Xor if a.as_constant().is_some() => self.logic(op, b, a.as_constant()?, width)?,
            And | Or | Xor => self.logic(op, a, b.as_constant()?, width)?,
            _ => return None,
        })
    }

    fn compare(&mut self, predicate: IntPredicate, a: &Linear, b: &Linear, width: u32) -> bool {
        use IntPredicate::*;
        let is_signed = matches!(predicate, Slt | Sle | Sgt | Sge);
        let [a, b] =
            [a, b].map(|form| match is_signed && !self.case.is_less(form, &Linear::of(1i128 << (width - 1))) {
                true => form.offset(-1 << width),
                false => form.clone(),
            });
        match predicate {
            Eq => self.case.is_equal(&a, &b),
            Ne => !self.case.is_equal(&a, &b),
            Ult | Slt => self.case.is_less(&a, &b),
            Ugt | Sgt => self.case.is_less(&b, &a),
            Uge | Sge => !self.case.is_less(&a, &b),
            Ule | Sle => !self.case.is_less(&b, &a),
        }
    }

    /// The quotient and the remainder.
    fn divide(&mut self, form: &Linear, divisor: i128) -> (Linear, Linear) {
        if let Some(value) = form.as_constant() {
            return (Linear::of(value / divisor), Linear::of(value % divisor));
        }
        let quotient = self.case.below(&form.offset(1));
        let remainder = form.plus(-divisor, &quotient);
        self.case.assume_not_negative(remainder.clone());
        self.case.assume_not_negative(Linear::of(divisor - 1).plus(-1, &remainder));
        if divisor > SMALL_DIVISOR {
            return (quotient, remainder);
        }
        let exact = (0..divisor - 1).find(|&guess| self.case.is_less(&remainder, &Linear::of(guess + 1)));
        (quotient, Linear::of(exact.unwrap_or(divisor - 1)))
    }

    /// With a constant whose bits, above the lowest few, are all alike.
    fn logic(&mut self, op: LaneOp, form: &Linear, constant: i128, width: u32) -> Option<Linear> {
        let on_bits = |bits: i128| match op {
            LaneOp::And => bits & constant,
            LaneOp::Or => bits | constant,
            _ => bits ^ constant,
        };
        if let Some(bits) = form.as_constant() {
            return Some(Linear::of(on_bits(bits)));
        }
        let (ones, is_negative) = ((1 << width) - 1, constant >> (width - 1) == 1);
        let step = (if is_negative { constant ^ ones } else { constant } as u128 + 1).next_power_of_two() as i128;
        let (quotient, low) = (step <= SMALL_DIVISOR).then(|| self.divide(form, step))?;
        let (high, all_high) = (quotient.times(step), Linear::of(ones - (step - 1)));
        let high = match (op, is_negative) {
            (LaneOp::And, false) => Linear::of(0),
            (LaneOp::Or, true) => all_high,
            (LaneOp::Xor, true) => all_high.plus(-1, &high),
            _ => high,
        };
        Some(high.offset(on_bits(low.as_constant()?) % step))
    }
}
