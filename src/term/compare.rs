//! Comparisons and overflow tests.

use num_bigint::BigInt;
use num_integer::Integer;

use super::{FALSE, Op, Overflow, TRUE, Term, Terms, Width};
use crate::ir::word;

fn truth(holds: bool) -> Term {
    if holds { TRUE } else { FALSE }
}

impl Terms {
    pub fn eq(&mut self, a: Term, b: Term) -> Term {
        if self.is_plain {
            return self.make(Op::Eq, &[a, b], Width::BOOL);
        }
        let (a, b) = self.ordered(a, b);
        if a == b {
            return TRUE;
        }
        if self.is_bool(a) {
            let differ = self.xor(a, b);
            return self.not(differ);
        }
        stacker::maybe_grow(64 << 10, 1 << 20, || self.simplify_eq(a, b))
            .unwrap_or_else(|| self.make(Op::Eq, &[a, b], Width::BOOL))
    }

    fn simplify_eq(&mut self, a: Term, b: Term) -> Option<Term> {
        if let (Some(left), Some(right)) = (self.as_const(a), self.as_const(b)) {
            // Numbers that differ in a bit that every width has.
            let lowest_difference = (left - right).trailing_zeros()?;
            return (lowest_difference < u64::from(self.least(self.width(a)))).then_some(FALSE);
        }
        if let Some(lifted) = self.lift_choice(Op::Eq, a, b) {
            return Some(lifted);
        }
        if let (Some(left), Some(right)) = (self.exact_size(a), self.exact_size(b))
            && (self.at_most(&left.plus(1), &right) || self.at_most(&right.plus(1), &left))
        {
            return Some(FALSE);
        }
        let (left, right) = (self[a], self[b]);
        if self.as_const(b).is_some() {
            return self.eq_constant(a, b);
        }
        for (sum, other) in [(left, b), (right, a)] {
            if let (Op::Add | Op::Xor, &[x, y]) = (sum.op, sum.args())
                && (x == other || y == other)
            {
                return Some(self.equals(if x == other { y } else { x }, 0));
            }
        }
        match (left.op, left.args(), right.args()) {
            _ if left.op != right.op => None,
            (Op::Not | Op::ZExt | Op::SExt, &[x], &[y]) if self.width(x) == self.width(y) => Some(self.eq(x, y)),
            (Op::Add | Op::Xor, &[x, y] | &[y, x], &[z, w] | &[w, z]) if x == z => Some(self.eq(y, w)),
            (Op::Concat, &[high, low], &[other_high, other_low]) if self.width(low) == self.width(other_low) => {
                let parts = [self.eq(high, other_high), self.eq(low, other_low)];
                Some(self.all(parts))
            }
            _ => None,
        }
    }

    fn eq_constant(&mut self, a: Term, constant: Term) -> Option<Term> {
        let node = self[a];
        let (x, solved) = match (node.op, node.args()) {
            (Op::Not, &[x]) => (x, self.not(constant)),
            (Op::Xor, &[x, c]) if self.as_const(c).is_some() => (x, self.xor(constant, c)),
            (Op::Add, &[x, c]) if self.as_const(c).is_some() => (x, self.sub(constant, c)),
            (Op::Xor | Op::Sub, &[x, y]) if self.is_zero_const(constant) => (x, y),
            (Op::ZExt | Op::SExt, &[x]) => {
                let narrow = self.trunc(constant, self.width(x));
                let round_trip = self.apply(node.op, &[narrow], node.width);
                self.as_const(round_trip)?;
                let parts = [self.eq(round_trip, constant), self.eq(x, narrow)];
                return Some(self.all(parts));
            }
            _ => return None,
        };
        Some(self.eq(x, solved))
    }

    /// Compares each arm of a choice between constants.
    fn lift_choice(&mut self, op: Op, a: Term, b: Term) -> Option<Term> {
        let (choice, constant) = if self.as_const(b).is_some() { (a, b) } else { (b, a) };
        let [condition, then, otherwise] = self.operands(choice, Op::Ite)?;
        self.as_const(constant).and(self.as_const(then)).and(self.as_const(otherwise))?;
        let [then, otherwise] = [then, otherwise].map(|arm| {
            let args = if choice == a { [arm, b] } else { [a, arm] };
            self.apply(op, &args, Width::BOOL)
        });
        Some(self.ite(condition, then, otherwise))
    }

    pub fn ne(&mut self, a: Term, b: Term) -> Term {
        let equal = self.eq(a, b);
        self.not(equal)
    }

    pub fn equals(&mut self, a: Term, value: impl Into<BigInt>) -> Term {
        let constant = self.constant_like(value, a);
        self.eq(a, constant)
    }

    pub fn is_nonzero(&mut self, a: Term) -> Term {
        let zero = self.equals(a, 0);
        self.not(zero)
    }

    pub fn is_negative(&mut self, a: Term) -> Term {
        let zero = self.constant_like(0, a);
        self.slt(a, zero)
    }

    pub fn ult(&mut self, a: Term, b: Term) -> Term {
        if self.is_plain {
            return self.make(Op::Ult, &[a, b], Width::BOOL);
        }
        debug_assert_eq!(self.width(a), self.width(b));
        if a == b || self.is_zero_const(b) || self.is_const(a, -1) {
            return FALSE;
        }
        if self.is_bool(a) {
            return self.and_not(b, a);
        }
        if self.is_zero_const(a) || self.is_const(b, -1) {
            return self.ne(a, b);
        }
        if self.is_const(b, 1) {
            return self.equals(a, 0);
        }
        if let Some(right) = self.exact_size(b) {
            if self.size_ceiling(a).is_some_and(|left| self.at_most(&left.plus(1), &right)) {
                return TRUE;
            }
            if self.exact_size(a).is_some_and(|left| self.at_most(&right, &left)) {
                return FALSE;
            }
        }
        if let Some(holds) = self.is_plainly_below(a, b) {
            return truth(holds);
        }
        if let Some([x, y]) = self.both_extended(Op::ZExt, a, b) {
            return self.ult(x, y);
        }
        self.lift_choice(Op::Ult, a, b).unwrap_or_else(|| self.make(Op::Ult, &[a, b], Width::BOOL))
    }

    /// A size that the unsigned value of `term` never exceeds.
    fn size_ceiling(&mut self, term: Term) -> Option<crate::ir::Size> {
        let node = self[term];
        match (node.op, node.args()) {
            (Op::And, &[_, mask]) => self.exact_size(mask),
            (Op::URem, &[_, divisor]) => {
                let divisor = self.exact_size(divisor)?;
                (self.lower_bound(&divisor)? >= 1).then(|| divisor.plus(-1))
            }
            (Op::Ctpop | Op::Ctlz | Op::Cttz, _) => Some(self.size_of(term)),
            (Op::ZExt, &[x]) => self.size_ceiling(x),
            _ => self.exact_size(term),
        }
    }

    pub fn slt(&mut self, a: Term, b: Term) -> Term {
        if self.is_plain {
            return self.make(Op::Slt, &[a, b], Width::BOOL);
        }
        debug_assert_eq!(self.width(a), self.width(b));
        if a == b || b == self.sign_bit(self.width(a)) || a == self.signed_max(self.width(a)) {
            return FALSE;
        }
        if self.is_bool(a) {
            return self.and_not(a, b);
        }
        if let (Some(left), Some(right)) = (self.signed_value(a), self.signed_value(b)) {
            return truth(left < right);
        }
        if self.is_const(a, -1) && !self.is_zero_const(b) {
            let negative = self.is_negative(b);
            return self.not(negative);
        }
        if let Some(lifted) = self.lift_choice(Op::Slt, a, b) {
            return lifted;
        }
        let is_at_most_zero = self.signed_value(b).is_some_and(|value| value <= BigInt::ZERO);
        if is_at_most_zero && self.is_plainly_natural(a) {
            return FALSE;
        }
        if let Some(holds) =
            self.is_plainly_below(a, b).filter(|_| [a, b].iter().all(|&it| self.is_plainly_natural(it)))
        {
            return truth(holds);
        }
        if let Some([x, y]) = self.both_extended(Op::SExt, a, b) {
            return self.slt(x, y);
        }
        let node = self[a];
        match (node.op, node.args()) {
            _ if !self.is_zero_const(b) => self.make(Op::Slt, &[a, b], Width::BOOL),
            (Op::SignBit, _) => TRUE,
            (Op::Not, &[x]) => {
                let negative = self.is_negative(x);
                self.not(negative)
            }
            (Op::SExt | Op::Concat | Op::AShr, &[x, ..]) => self.is_negative(x),
            _ => match node.width {
                Width::Fixed(width) => self.extract(a, Width::Fixed(width - 1), Width::BOOL),
                Width::Symbolic(_) => self.intern(Op::Slt, &[a, b], Width::BOOL),
            },
        }
    }

    fn both_extended(&self, op: Op, a: Term, b: Term) -> Option<[Term; 2]> {
        let ([x], [y]) = (self.operands(a, op)?, self.operands(b, op)?);
        (self.width(x) == self.width(y)).then_some([x, y])
    }

    pub fn less(&mut self, signed: bool, a: Term, b: Term) -> Term {
        if signed { self.slt(a, b) } else { self.ult(a, b) }
    }

    pub fn ule(&mut self, a: Term, b: Term) -> Term {
        let above = self.ult(b, a);
        self.not(above)
    }

    pub fn overflows(&mut self, kind: Overflow, a: Term, b: Term) -> Term {
        if self.is_plain {
            return self.make(Op::Overflows(kind), &[a, b], Width::BOOL);
        }
        let (a, b) = if kind == Overflow::SSub { (a, b) } else { self.ordered(a, b) };
        let by_one =
            self.is_const(b, 1) && (kind == Overflow::UMul || kind == Overflow::SMul && self.least(self.width(a)) > 1);
        if self.is_zero_const(b) || by_one || self.plainly_fits(kind, a, b) {
            return FALSE;
        }
        if self.as_const(a).is_none()
            && let Some(range_test) = self.overflows_by_constant(kind, a, b)
        {
            return range_test;
        }
        self.make(Op::Overflows(kind), &[a, b], Width::BOOL)
    }

    /// A product with a constant overflows when the other factor leaves a range.
    fn overflows_by_constant(&mut self, kind: Overflow, a: Term, b: Term) -> Option<Term> {
        let width = self.width(a).fixed()?;
        let half = BigInt::from(word::power(width - 1));
        let (low, high) = match kind {
            Overflow::UMul => (BigInt::ZERO, BigInt::from(word::ones(width)) / self.unsigned_value(b)?),
            Overflow::SMul => match self.signed_value(b)? {
                factor if factor > BigInt::ZERO => {
                    (Integer::div_ceil(&-&half, &factor), (half - 1u8).div_floor(&factor))
                }
                factor => (Integer::div_ceil(&(&half - 1u8), &factor), (-&half).div_floor(&factor).min(half - 1u8)),
            },
            _ => return None,
        };
        let (low, high) = (self.constant_like(low, a), self.constant_like(high, a));
        let outside = [self.less(kind == Overflow::SMul, a, low), self.less(kind == Overflow::SMul, high, a)];
        Some(self.any(outside))
    }
}
