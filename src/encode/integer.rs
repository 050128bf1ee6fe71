//! Integer operations on one lane.

use super::{Effect, Encoder, Operation};
use crate::ir::{Flags, IntPredicate, LaneOp};
use crate::term::{FALSE, Op, Overflow, Term, Terms, Width};

impl Encoder {
    pub(super) fn integer(&mut self, op: LaneOp, operation: &Operation) -> Effect {
        use LaneOp::*;
        let width = self.width_of(operation.to);
        let flags = operation.flags;
        let [a, b, c] = std::array::from_fn(|index| operation.args.get(index).map_or(FALSE, |arg| arg.bits));
        if let MulFix { signed, saturating } = op {
            let round_up = self.choose(operation, 0, Width::BOOL);
            let poison = self.terms.any(operation.args.iter().map(|arg| arg.poison));
            let effect = fixed_point_product(&mut self.terms, [a, b, c], round_up, signed, saturating);
            return Effect { ub: self.terms.and_not(effect.ub, poison), ..effect };
        }

        let terms = &mut self.terms;
        let mut poison = FALSE;
        let mut poison_if = |terms: &mut Terms, flag: Flags, broken: &dyn Fn(&mut Terms) -> Term| {
            if flags.contains(flag) {
                let broken = broken(terms);
                poison = terms.or(poison, broken);
            }
        };
        let bits = match op {
            Add | Sub | Mul => {
                poison_if(terms, Flags::NUW, &|terms| overflows(terms, op, false, a, b));
                poison_if(terms, Flags::NSW, &|terms| overflows(terms, op, true, a, b));
                ring(terms, op, a, b)
            }
            UDiv | SDiv | URem | SRem => return divide(terms, op, operation),
            Shl | LShr | AShr => {
                let kind = [(Shl, Op::Shl), (LShr, Op::LShr)]
                    .iter()
                    .find(|(own, _)| *own == op)
                    .map_or(Op::AShr, |(_, kind)| *kind);
                let shifted = terms.shift(kind, a, b);
                if !flags.contains(Flags::TOTAL) {
                    poison_if(terms, Flags::empty(), &|terms| is_too_far(terms, b));
                }
                for (flag, back) in [(Flags::NUW, Op::LShr), (Flags::NSW, Op::AShr), (Flags::EXACT, Op::Shl)] {
                    poison_if(terms, flag, &|terms| loses_bits(terms, back, shifted, b, a));
                }
                shifted
            }
            And => terms.and(a, b),
            Or => {
                poison_if(terms, Flags::DISJOINT, &|terms| {
                    let common = terms.and(a, b);
                    terms.is_nonzero(common)
                });
                terms.or(a, b)
            }
            Xor => terms.xor(a, b),
            ICmp(predicate) => {
                poison_if(terms, Flags::SAMESIGN, &|terms| {
                    let signs = [a, b].map(|operand| terms.is_negative(operand));
                    terms.xor(signs[0], signs[1])
                });
                compare(terms, predicate, a, b)
            }
            ZExt | SExt => {
                poison_if(terms, Flags::NNEG, &|terms| terms.is_negative(a));
                terms.extend(op == SExt, a, width)
            }
            Trunc => {
                let narrow = terms.trunc(a, width);
                for (flag, signed) in [(Flags::NUW, false), (Flags::NSW, true)] {
                    poison_if(terms, flag, &|terms| {
                        let restored = terms.extend(signed, narrow, terms.width(a));
                        terms.ne(restored, a)
                    });
                }
                narrow
            }
            ZExtOrTrunc => terms.resize(false, a, width),
            SMin | SMax | UMin | UMax => super::chains::extreme(terms, op, a, b),
            Abs => {
                poison_if(terms, Flags::empty(), &|terms| {
                    let minimum = terms.sign_bit(width);
                    let is_minimum = terms.eq(a, minimum);
                    terms.and(b, is_minimum)
                });
                let (negative, negated) = (terms.is_negative(a), terms.neg(a));
                terms.ite(negative, negated, a)
            }
            Ctlz | Cttz => {
                poison_if(terms, Flags::empty(), &|terms| {
                    let is_zero = terms.equals(a, 0);
                    terms.and(b, is_zero)
                });
                terms.unary(if op == Ctlz { Op::Ctlz } else { Op::Cttz }, a)
            }
            Ctpop => terms.unary(Op::Ctpop, a),
            Bswap => terms.unary(Op::Bswap, a),
            BitReverse => terms.unary(Op::BitReverse, a),
            FShl | FShr => funnel(terms, op == FShl, a, b, c),
            SCmp | UCmp => {
                let (less, greater) = (terms.less(op == SCmp, a, b), terms.less(op == SCmp, b, a));
                let (minus_one, otherwise) = (terms.ones(width), terms.zext(greater, width));
                terms.ite(less, minus_one, otherwise)
            }
            SAddSat | UAddSat | SSubSat | USubSat => {
                let (base, signed) =
                    (if matches!(op, SAddSat | UAddSat) { Add } else { Sub }, matches!(op, SAddSat | SSubSat));
                let limit =
                    if signed { signed_limit(terms, a) } else { terms.constant(-i32::from(base == Add), width) };
                let (overflow, exact) = (overflows(terms, base, signed, a, b), ring(terms, base, a, b));
                terms.ite(overflow, limit, exact)
            }
            SShlSat | UShlSat => {
                poison_if(terms, Flags::empty(), &|terms| is_too_far(terms, b));
                let (back, limit) =
                    if op == SShlSat { (Op::AShr, signed_limit(terms, a)) } else { (Op::LShr, terms.ones(width)) };
                let shifted = terms.shift(Op::Shl, a, b);
                let overflow = loses_bits(terms, back, shifted, b, a);
                terms.ite(overflow, limit, shifted)
            }
            SAddOverflow | UAddOverflow | SSubOverflow | USubOverflow | SMulOverflow | UMulOverflow => {
                let base = match op {
                    SAddOverflow | UAddOverflow => Add,
                    SSubOverflow | USubOverflow => Sub,
                    _ => Mul,
                };
                let overflow = overflows(terms, base, matches!(op, SAddOverflow | SSubOverflow | SMulOverflow), a, b);
                return Effect { second: Some(overflow), ..Effect::of(ring(terms, base, a, b)) };
            }
            _ => unreachable!("`{}` is not an integer operation", op.name()),
        };
        Effect { poison, ..Effect::of(bits) }
    }
}

fn ring(terms: &mut Terms, op: LaneOp, a: Term, b: Term) -> Term {
    match op {
        LaneOp::Add => terms.add(a, b),
        LaneOp::Sub => terms.sub(a, b),
        _ => terms.mul(a, b),
    }
}

fn overflows(terms: &mut Terms, op: LaneOp, signed: bool, a: Term, b: Term) -> Term {
    let kind = match (op, signed) {
        (LaneOp::Add, false) => Overflow::UAdd,
        (LaneOp::Add, true) => Overflow::SAdd,
        (LaneOp::Sub, false) => return terms.ult(a, b),
        (LaneOp::Sub, true) => Overflow::SSub,
        (_, false) => Overflow::UMul,
        (_, true) => Overflow::SMul,
    };
    terms.overflows(kind, a, b)
}

fn compare(terms: &mut Terms, predicate: IntPredicate, a: Term, b: Term) -> Term {
    use IntPredicate::*;
    let signed = matches!(predicate, Slt | Sle | Sgt | Sge);
    let strict = match predicate {
        Eq | Ne => terms.eq(a, b),
        Ult | Slt | Uge | Sge => terms.less(signed, a, b),
        Ugt | Sgt | Ule | Sle => terms.less(signed, b, a),
    };
    if matches!(predicate, Ne | Uge | Sge | Ule | Sle) { terms.not(strict) } else { strict }
}

fn divide(terms: &mut Terms, op: LaneOp, operation: &Operation) -> Effect {
    let (dividend, divisor) = (operation.args[0], operation.args[1]);
    let signed = matches!(op, LaneOp::SDiv | LaneOp::SRem);
    let (quotient, remainder) = if signed { (Op::SDiv, Op::SRem) } else { (Op::UDiv, Op::URem) };
    let kind = if matches!(op, LaneOp::UDiv | LaneOp::SDiv) { quotient } else { remainder };
    let mut effect = Effect::of(terms.divide(kind, dividend.bits, divisor.bits));
    if operation.flags.contains(Flags::TOTAL) {
        return effect;
    }
    // Poison might be any value, so it is UB wherever some value would be.
    let by_zero = terms.equals(divisor.bits, 0);
    effect.ub = terms.or(divisor.poison, by_zero);
    if signed {
        let minimum = terms.sign_bit(terms.width(dividend.bits));
        let is_minimum = terms.eq(dividend.bits, minimum);
        let causes = [terms.or(dividend.poison, is_minimum), terms.equals(divisor.bits, -1)];
        let overflow = terms.all(causes);
        effect.ub = terms.or(effect.ub, overflow);
    }
    if operation.flags.contains(Flags::EXACT) {
        let left_over = terms.divide(remainder, dividend.bits, divisor.bits);
        effect.poison = terms.is_nonzero(left_over);
    }
    effect
}

/// The width of `word`, as a word of that width, where it always fits.
fn own_width(terms: &mut Terms, word: Term) -> Term {
    terms.number(&terms.size_of(word), terms.width(word))
}

fn is_too_far(terms: &mut Terms, amount: Term) -> Term {
    let width = own_width(terms, amount);
    terms.ule(width, amount)
}

fn loses_bits(terms: &mut Terms, back: Op, shifted: Term, amount: Term, original: Term) -> Term {
    let restored = terms.shift(back, shifted, amount);
    terms.ne(restored, original)
}

/// The signed extreme on the same side of zero as `like`.
fn signed_limit(terms: &mut Terms, like: Term) -> Term {
    let width = terms.width(like);
    let (negative, minimum, maximum) = (terms.is_negative(like), terms.sign_bit(width), terms.signed_max(width));
    terms.ite(negative, minimum, maximum)
}

fn funnel(terms: &mut Terms, left: bool, high: Term, low: Term, amount: Term) -> Term {
    let width = own_width(terms, amount);
    let amount = terms.divide(Op::URem, amount, width);
    // With no shift the other part moves by the whole width, which leaves nothing of it.
    let rest = terms.sub(width, amount);
    let (up, down) = if left { (amount, rest) } else { (rest, amount) };
    let (high, low) = (terms.shift(Op::Shl, high, up), terms.shift(Op::LShr, low, down));
    terms.or(high, low)
}

fn fixed_point_product(
    terms: &mut Terms,
    [a, b, scale]: [Term; 3],
    round_up: Term,
    signed: bool,
    saturating: bool,
) -> Effect {
    let (width, size) = (terms.width(a), terms.size_of(a));
    let wide = terms.intern_size(&size.times(2));
    let factors = [a, b].map(|factor| terms.extend(signed, factor, wide));
    let product = terms.mul(factors[0], factors[1]);
    let amount = terms.resize(false, scale, wide);
    let floor = terms.shift(if signed { Op::AShr } else { Op::LShr }, product, amount);
    let inexact = loses_bits(terms, Op::Shl, floor, amount, product);
    let rounds = terms.and(round_up, inexact);
    let increment = terms.zext(rounds, wide);
    let exact = terms.add(floor, increment);

    let bits = terms.trunc(exact, width);
    let restored = terms.extend(signed, bits, wide);
    let overflow = terms.ne(restored, exact);
    let largest_scale = terms.number(&size, terms.width(scale));
    let poison = terms.ult(largest_scale, scale);
    if !saturating {
        return Effect { poison, ub: terms.and_not(overflow, poison), ..Effect::of(bits) };
    }
    let limit = if signed {
        let (negative, minimum, maximum) = (terms.is_negative(exact), terms.sign_bit(width), terms.signed_max(width));
        terms.ite(negative, minimum, maximum)
    } else {
        terms.ones(width)
    };
    Effect { poison, ..Effect::of(terms.ite(overflow, limit, bits)) }
}
