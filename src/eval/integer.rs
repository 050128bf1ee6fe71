//! Integer operations, computed on unbounded integers and then wrapped.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::{One, Signed, ToPrimitive, Zero};

use super::{Computed, Failure, Scalars, poison_if};
use crate::ir::{Flags, IntPredicate, LaneOp, word};

/// The integers that a word of some width can stand for.
#[derive(Clone, Copy)]
pub(super) struct Range {
    pub signed: bool,
    pub width: u32,
}

impl Range {
    pub fn read(self, bits: &BigUint) -> BigInt {
        if self.signed { word::signed(bits, self.width) } else { bits.clone().into() }
    }

    pub fn min(self) -> BigInt {
        if self.signed { -(BigInt::one() << (self.width - 1)) } else { BigInt::ZERO }
    }

    pub fn max(self) -> BigInt {
        (BigInt::one() << (self.width - u32::from(self.signed))) - 1
    }

    pub fn holds(self, value: &BigInt) -> bool {
        (self.min()..=self.max()).contains(value)
    }

    pub fn clamp(self, value: BigInt) -> BigInt {
        value.clamp(self.min(), self.max())
    }
}

pub(super) fn compute(op: LaneOp, scalars: Scalars) -> Computed {
    use LaneOp::*;
    let Scalars { args, flags, from, to, choose } = scalars;
    let (width, result_width) = (from.width().fixed(), to.width().fixed());
    let (signed, unsigned) = (Range { signed: true, width }, Range { signed: false, width });
    let range = |is_signed: bool| if is_signed { signed } else { unsigned };
    let (a, b) = (args[0], args[args.len().min(2) - 1]);
    let amount = || {
        b.to_u32()
            .filter(|amount| *amount < width)
            .ok_or(Failure::Poison("the shift amount is not less than the width"))
    };
    let check_wrapping = |exact: &dyn Fn(Range) -> BigInt| {
        poison_if(
            flags.contains(Flags::NUW) && !unsigned.holds(&exact(unsigned)),
            "the result wraps as an unsigned number, which `nuw` forbids",
        )?;
        poison_if(
            flags.contains(Flags::NSW) && !signed.holds(&exact(signed)),
            "the result wraps as a signed number, which `nsw` forbids",
        )
    };
    let arithmetic = |range: Range| match op {
        Add | SAddSat | UAddSat | SAddOverflow | UAddOverflow => range.read(a) + range.read(b),
        Sub | SSubSat | USubSat | SSubOverflow | USubOverflow => range.read(a) - range.read(b),
        _ => range.read(a) * range.read(b),
    };

    let value: BigInt = match op {
        Add | Sub | Mul => {
            check_wrapping(&arithmetic)?;
            arithmetic(unsigned)
        }
        UDiv | SDiv | URem | SRem => divide(matches!(op, UDiv | SDiv), range(matches!(op, SDiv | SRem)), flags, a, b)?,
        Shl | LShr | AShr => {
            let amount = if flags.contains(Flags::TOTAL) { amount().unwrap_or(width) } else { amount()? };
            let scale = BigInt::one() << amount;
            check_wrapping(&|range| range.read(a) * &scale)?;
            let value = range(op == AShr).read(a);
            poison_if(
                flags.contains(Flags::EXACT) && !value.is_multiple_of(&scale),
                "a set bit is shifted out, which `exact` forbids",
            )?;
            if op == Shl { value * scale } else { value.div_floor(&scale) }
        }
        And => (a & b).into(),
        Or => {
            poison_if(
                flags.contains(Flags::DISJOINT) && !(a & b).is_zero(),
                "the operands share a set bit, which `disjoint` forbids",
            )?;
            (a | b).into()
        }
        Xor => (a ^ b).into(),
        ICmp(predicate) => {
            let signs_differ = signed.read(a).is_negative() != signed.read(b).is_negative();
            poison_if(
                flags.contains(Flags::SAMESIGN) && signs_differ,
                "the operands' signs differ, which `samesign` forbids",
            )?;
            let range = range(predicate.is_signed());
            BigInt::from(holds(predicate, range.read(a).cmp(&range.read(b))))
        }
        ZExt | ZExtOrTrunc => {
            check_nneg(flags, &signed.read(a))?;
            unsigned.read(a)
        }
        SExt => signed.read(a),
        Trunc => {
            let fits = |wide: Range| Range { width: result_width, ..wide }.holds(&wide.read(a));
            poison_if(flags.contains(Flags::NUW) && !fits(unsigned), "a set bit is cut off, which `nuw` forbids")?;
            poison_if(flags.contains(Flags::NSW) && !fits(signed), "the signed value changes, which `nsw` forbids")?;
            unsigned.read(a)
        }
        SMin | UMin => range(op == SMin).read(a).min(range(op == SMin).read(b)),
        SMax | UMax => range(op == SMax).read(a).max(range(op == SMax).read(b)),
        Abs => {
            poison_if(
                b.is_one() && signed.read(a) == signed.min(),
                "the operand is the signed minimum, which the second operand makes poison",
            )?;
            signed.read(a).abs()
        }
        Ctlz | Cttz => {
            poison_if(b.is_one() && a.is_zero(), "the operand is zero, which the second operand makes poison")?;
            let place = |step: u32| u64::from(if op == Ctlz { width - 1 - step } else { step });
            (0..width).take_while(|&step| !a.bit(place(step))).count().into()
        }
        Ctpop => (0..width).filter(|&place| a.bit(place.into())).count().into(),
        Bswap | BitReverse => {
            let group = if op == Bswap { 8 } else { 1 };
            let mut moved = BigUint::ZERO;
            for place in (0..width).filter(|&place| a.bit(place.into())) {
                moved.set_bit((width - group - place / group * group + place % group).into(), true);
            }
            moved.into()
        }
        FShl | FShr => {
            let amount = (args[2] % width).to_u32().expect("less than the width");
            (((a << width) | b) >> if op == FShl { width - amount } else { amount }).into()
        }
        SCmp | UCmp => (range(op == SCmp).read(a) - range(op == SCmp).read(b)).signum(),
        SAddSat | SSubSat => signed.clamp(arithmetic(signed)),
        UAddSat | USubSat => unsigned.clamp(arithmetic(unsigned)),
        SShlSat | UShlSat => range(op == SShlSat).clamp(range(op == SShlSat).read(a) << amount()?),
        SAddOverflow | UAddOverflow | SSubOverflow | USubOverflow | SMulOverflow | UMulOverflow => {
            let range = range(matches!(op, SAddOverflow | SSubOverflow | SMulOverflow));
            let exact = arithmetic(range);
            return Ok((word::wrap(&exact, width), Some((!range.holds(&exact)).into())));
        }
        MulFix { signed, saturating } => {
            let scale = args[2]
                .to_u32()
                .filter(|scale| *scale <= width)
                .ok_or(Failure::Poison("the scale exceeds the width"))?;
            let (product, unit) = (arithmetic(range(signed)), BigInt::one() << scale);
            let rounded =
                if choose(0, 1).is_one() { Integer::div_ceil(&product, &unit) } else { product.div_floor(&unit) };
            if !saturating && !range(signed).holds(&rounded) {
                return Err(Failure::Undefined("the fixed-point product does not fit"));
            }
            range(signed).clamp(rounded)
        }
        _ => unreachable!("`{}` is not an integer operation", op.name()),
    };
    Ok((word::wrap(&value, result_width), None))
}

pub(super) fn check_nneg(flags: Flags, signed_operand: &BigInt) -> Result<(), Failure> {
    poison_if(
        flags.contains(Flags::NNEG) && signed_operand.is_negative(),
        "the operand is negative, which `nneg` forbids",
    )
}

fn divide(wants_quotient: bool, range: Range, flags: Flags, a: &BigUint, b: &BigUint) -> Result<BigInt, Failure> {
    let (dividend, divisor) = (range.read(a), range.read(b));
    let is_total = flags.contains(Flags::TOTAL);
    if divisor.is_zero() {
        let quotient = BigInt::from(if dividend.is_negative() { 1 } else { -1 });
        return is_total
            .then_some(if wants_quotient { quotient } else { dividend })
            .ok_or(Failure::Undefined("it divides by zero"));
    }
    let (quotient, remainder) = dividend.div_rem(&divisor);
    if !is_total && !range.holds(&quotient) {
        return Err(Failure::Undefined("it divides the signed minimum by -1"));
    }
    poison_if(
        flags.contains(Flags::EXACT) && !remainder.is_zero(),
        "the division leaves a remainder, which `exact` forbids",
    )?;
    Ok(if wants_quotient { quotient } else { remainder })
}

/// The UB of an operation with a poison operand: it might be any value.
pub(super) fn trap_on_poison(op: LaneOp, flags: Flags, args: &[Option<&BigUint>], width: u32) -> Option<&'static str> {
    use LaneOp::*;
    if !matches!(op, UDiv | SDiv | URem | SRem) || flags.contains(Flags::TOTAL) {
        return None;
    }
    match args[1] {
        None => Some("it divides by poison"),
        Some(divisor) if divisor.is_zero() => Some("it divides by zero"),
        Some(divisor) if matches!(op, SDiv | SRem) && *divisor == word::ones(width) => {
            Some("it divides poison, which may be the signed minimum, by -1")
        }
        Some(_) => None,
    }
}

/// Of two numbers in this order, read as the predicate reads them.
pub(super) fn holds(predicate: IntPredicate, order: std::cmp::Ordering) -> bool {
    use IntPredicate::*;
    match predicate {
        Eq => order.is_eq(),
        Ne => order.is_ne(),
        Ult | Slt => order.is_lt(),
        Ule | Sle => order.is_le(),
        Ugt | Sgt => order.is_gt(),
        Uge | Sge => order.is_ge(),
    }
}
