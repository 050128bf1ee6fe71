//! Ring operations, division, shifts and bit counts.

use num_bigint::BigInt;
use num_traits::{One, ToPrimitive};

use super::{Op, Term, Terms, Width};
use crate::ir::{Size, limits, word};

impl Terms {
    pub fn add(&mut self, a: Term, b: Term) -> Term {
        if self.is_plain {
            return self.make(Op::Add, &[a, b], self.width(a));
        }
        let (a, b) = self.ordered(a, b);
        let width = self.width(a);
        if let (Some(left), Some(right)) = (self.as_const(a), self.as_const(b)) {
            return self.constant(left + right, width);
        }
        if self.is_zero_const(b) {
            return a;
        }
        if width == Width::BOOL {
            return self.xor(a, b);
        }
        if self[a].op == Op::SignBit && self.is_const(b, -1) {
            return self.signed_max(width);
        }
        if let (Some(left), Some(right)) = (self.as_size(a), self.as_size(b)) {
            return self.number(&(&left + &right), width);
        }
        for (difference, other) in [(a, b), (b, a)] {
            match self.operands(difference, Op::Sub) {
                Some([x, y]) if y == other => return x,
                Some([x, y]) if self.is_zero_const(x) => return self.sub(other, y),
                _ => {}
            }
        }
        self.merge_constants(Op::Add, a, b).unwrap_or_else(|| self.intern(Op::Add, &[a, b], width))
    }

    pub fn plus(&mut self, a: Term, amount: i64) -> Term {
        let amount = self.constant_like(amount, a);
        self.add(a, amount)
    }

    pub fn sub(&mut self, a: Term, b: Term) -> Term {
        if self.is_plain {
            return self.make(Op::Sub, &[a, b], self.width(a));
        }
        let width = self.width(a);
        debug_assert_eq!(width, self.width(b));
        if a == b {
            return self.zero(width);
        }
        if let Some(value) = self.as_const(b) {
            let negated = self.constant(-value, width);
            return self.add(a, negated);
        }
        if width == Width::BOOL {
            return self.xor(a, b);
        }
        if self.is_const(a, -1) {
            return self.not(b);
        }
        if let (Some(left), Some(right)) = (self.as_size(a), self.as_size(b)) {
            return self.number(&(&left - &right), width);
        }
        match (self.operands(a, Op::Add), self.operands(b, Op::Sub)) {
            (Some([x, y] | [y, x]), _) if y == b => x,
            (_, Some([x, y])) if x == a => y,
            (_, Some([x, y])) if self.is_zero_const(x) => self.add(a, y),
            _ => self.intern(Op::Sub, &[a, b], width),
        }
    }

    pub fn neg(&mut self, a: Term) -> Term {
        let zero = self.constant_like(0, a);
        self.sub(zero, a)
    }

    pub fn mul(&mut self, a: Term, b: Term) -> Term {
        if self.is_plain {
            return self.make(Op::Mul, &[a, b], self.width(a));
        }
        let (a, b) = self.ordered(a, b);
        let width = self.width(a);
        if let (Some(left), Some(right)) = (self.as_const(a), self.as_const(b))
            && (width.fixed().is_some() || left.bits() + right.bits() <= limits::WIDTH.into())
        {
            return self.constant(left * right, width);
        }
        if width == Width::BOOL {
            return self.and(a, b);
        }
        match self.as_const(b).and_then(BigInt::to_i64) {
            Some(0) => return b,
            Some(1) => return a,
            Some(-1) => return self.neg(a),
            _ => {}
        }
        if let Some(product) = self.as_size(a).zip(self.as_size(b)).map(|(left, right)| &left * &right)
            && product.is_modest()
            && product.linear().is_some()
        {
            return self.number(&product, width);
        }
        if let Some(exponent) = self.exponent(b) {
            return self.shift_by(Op::Shl, a, &exponent);
        }
        if self.as_const(a).is_some() {
            return self.intern(Op::Mul, &[a, b], width);
        }
        self.merge_constants(Op::Mul, a, b).unwrap_or_else(|| self.intern(Op::Mul, &[a, b], width))
    }

    /// `k`, if the term is the constant `2^k` at every width.
    fn exponent(&mut self, term: Term) -> Option<Size> {
        let value = self.unsigned_value(term)?;
        (value.magnitude().count_ones() == 1).then(|| Size::of(value.bits() as i64 - 1))
    }

    pub fn divide(&mut self, op: Op, a: Term, b: Term) -> Term {
        if self.is_plain {
            return self.make(op, &[a, b], self.width(a));
        }
        let width = self.width(a);
        let is_quotient = matches!(op, Op::UDiv | Op::SDiv);
        if self.is_const(b, 1) {
            return if is_quotient { a } else { self.zero(width) };
        }
        if a == b && !is_quotient {
            return self.zero(width);
        }
        if a == b {
            let (is_zero, ones, one) = (self.equals(a, 0), self.ones(width), self.constant(1, width));
            return self.ite(is_zero, ones, one);
        }
        if matches!(op, Op::SDiv | Op::SRem) {
            if self.is_const(b, -1) {
                return if is_quotient { self.neg(a) } else { self.zero(width) };
            }
        } else if let Some(exponent) = self.exponent(b) {
            let mask = self.plus(b, -1);
            return if is_quotient { self.shift_by(Op::LShr, a, &exponent) } else { self.and(a, mask) };
        } else if let (Some(left), Some(right)) = (self.exact_size(a), self.exact_size(b))
            && self.at_most(&left.plus(1), &right)
        {
            return if is_quotient { self.zero(width) } else { a };
        }
        self.make(op, &[a, b], width)
    }

    /// Shifts by a size, which must fit in the word.
    pub fn shift_by(&mut self, op: Op, a: Term, amount: &Size) -> Term {
        let amount = self.number(amount, self.width(a));
        self.shift(op, a, amount)
    }

    pub fn shift(&mut self, op: Op, a: Term, amount: Term) -> Term {
        if self.is_plain {
            return self.make(op, &[a, amount], self.width(a));
        }
        let width = self.width(a);
        debug_assert_eq!(width, self.width(amount));
        if self.is_zero_const(amount) || self.is_zero_const(a) || op == Op::AShr && self.is_const(a, -1) {
            return a;
        }
        if let Some(exact) = self.exact_size(amount)
            && let Some(shifted) = self.shift_exactly(op, a, &exact)
        {
            return shifted;
        }
        self.make(op, &[a, amount], width)
    }

    fn shift_exactly(&mut self, op: Op, a: Term, amount: &Size) -> Option<Term> {
        let (width, size) = (self.width(a), self.size_of(a));
        if op != Op::AShr && self.at_most(&size, amount) {
            return Some(self.zero(width));
        }
        if op != Op::Shl && *amount == size.plus(-1) {
            let negative = self.is_negative(a);
            return Some(self.extend(op == Op::AShr, negative, width));
        }
        if width.fixed().is_some() {
            return None;
        }
        let value = self.as_const(a)?.clone();
        let steps =
            amount.as_constant().filter(|steps| *steps <= limits::WIDTH.into() && value.bits() <= limits::WIDTH.into());
        match op {
            Op::Shl if *amount == size.plus(-1) && value.bit(0) => Some(self.sign_bit(width)),

            Op::LShr if steps == Some(1) && self.is_const(a, -1) => {
                let sign = self.sign_bit(width);
                Some(self.not(sign))
            }
            Op::Shl => Some(self.constant(value << steps?, width)),
            Op::LShr => self.unsigned_value(a).zip(steps).map(|(value, steps)| self.constant(value >> steps, width)),
            _ => self.signed_value(a).zip(steps).map(|(value, steps)| self.constant(value >> steps, width)),
        }
    }

    pub fn unary(&mut self, op: Op, a: Term) -> Term {
        let width = self.width(a);
        match op {
            Op::Ctlz | Op::Cttz if width == Width::BOOL => self.not(a),
            _ if width == Width::BOOL => a,
            _ if self.is_plain => self.make(op, &[a], width),
            Op::Bswap | Op::BitReverse if self[a].op == op => self[a].args()[0],
            Op::Ctlz | Op::Cttz if self.is_zero_const(a) => self.number(&self.size(width), width),
            _ if self.is_zero_const(a) => a,
            // A count fits in the width that it counts.
            Op::Ctpop if matches!(self[a].op, Op::ZExt | Op::Concat) => {
                let (node, zero) = (self[a], self.zero(width));
                node.args().iter().fold(zero, |sum, &part| {
                    let count = self.unary(op, part);
                    let count = self.zext(count, width);
                    self.add(sum, count)
                })
            }
            Op::Ctlz if self[a].op == Op::ZExt => {
                let narrow = self[a].args()[0];
                let (count, added) = (self.unary(op, narrow), &self.size(width) - &self.size_of(narrow));
                let (count, added) = (self.zext(count, width), self.number(&added, width));
                self.add(count, added)
            }
            // As slices, swapped bytes cancel against extracts and concatenations.
            Op::Bswap if width.fixed().is_some_and(|bits| bits <= 256) => {
                let bytes: Vec<Term> = (0..self.bits(a) / 8).map(|byte| self.slice(a, 8 * byte, 8)).collect();
                self.concat_all(&bytes)
            }
            _ => self.make(op, &[a], width),
        }
    }

    /// `2^exponent` at a width that may be too narrow for it, where it is 0.
    pub fn power(&mut self, exponent: Term) -> Term {
        let one = self.constant_like(BigInt::one(), exponent);
        self.shift(Op::Shl, one, exponent)
    }

    /// The greatest signed value.
    pub fn signed_max(&mut self, width: Width) -> Term {
        match width {
            Width::Fixed(bits) => self.constant(word::ones(bits - 1), width),
            Width::Symbolic(_) => {
                let sign = self.sign_bit(width);
                self.not(sign)
            }
        }
    }
}
