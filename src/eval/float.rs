//! Float operations. The flags that merely license rewrites leave results exact here.

use std::cmp::Ordering;

use num_bigint::{BigInt, BigUint};
use num_traits::{One, ToPrimitive};

use super::integer::{Range, check_nneg};
use super::{Computed, Failure, Scalars, poison_if};
use crate::ir::{Flags, FloatFormat, FloatPredicate, LaneOp, NanRule, class, ieee, word};

pub(super) fn compute(op: LaneOp, scalars: Scalars) -> Computed {
    use LaneOp::*;
    let Scalars { args, flags, from, to, choose } = scalars;
    if let IntToFp { signed } = op {
        let width = from.width().fixed();
        check_nneg(flags, &word::signed(args[0], width))?;
        let format = to.format().expect("the result is a float");
        return Ok((ieee::from_int(format, &Range { signed, width }.read(args[0])).into(), None));
    }
    let from = from.format().expect("the operand is a float");
    let format = to.format().unwrap_or(from);
    let args: Vec<u128> = args.iter().map(|arg| arg.to_u128().expect("a float has at most 128 bits")).collect();
    let (a, b, c) = (args[0], args.get(1).copied().unwrap_or(0), args.get(2).copied().unwrap_or(0));
    args.iter().try_for_each(|&arg| check_flags(flags, from, arg))?;

    let sign = format.sign_bit();
    let mut choose = |slot: usize, width: u32| choose(slot, width).to_u128().expect("a choice has the width asked for");
    let is_zero = |bits: u128| bits & !sign == 0;
    let mut either_zero = |slot: usize, bits: u128| {
        if flags.contains(Flags::NSZ) && is_zero(bits) { choose(slot, format.width()) & sign } else { bits }
    };
    let mut second = None;
    let mut result = match op {
        FCmp(predicate) => {
            let outcome = match ieee::compare(from, a, b) {
                Some(Ordering::Less) => FloatPredicate::LESS,
                Some(Ordering::Equal) => FloatPredicate::EQUAL,
                Some(Ordering::Greater) => FloatPredicate::GREATER,
                None => FloatPredicate::UNORDERED,
            };
            return Ok(((predicate.0 & outcome != 0).into(), None));
        }
        IsFpClass => return Ok(((u128::from(from.classify(a)) & b != 0).into(), None)),
        FpToInt { signed, saturating } => {
            let range = Range { signed, width: to.width().fixed() };
            return Ok((word::wrap(&to_integer(from, a, range, saturating)?, range.width), None));
        }
        FCopy | Canonicalize => a,
        FNeg => a ^ sign,
        FAbs => a & !sign,
        CopySign => a & !sign | either_zero(1, b) & sign,
        FAdd => ieee::add(format, a, b),
        FSub => ieee::add(format, a, b ^ sign),
        FMul => ieee::mul(format, a, b),
        FDiv => ieee::div(format, a, either_zero(1, b)),
        FRem => ieee::rem(format, a, b),
        FMulAdd if choose(1, 1) == 0 => ieee::add(format, ieee::mul(format, a, b), c),
        Fma | FMulAdd => ieee::fma(format, a, b, c),
        Sqrt => ieee::sqrt(format, a),
        Round(rounding) => ieee::round(format, a, rounding),
        FpExt | FpTrunc => ieee::convert(from, format, a),
        FMin(rule) | FMax(rule) => {
            let wanted = if matches!(op, FMin(_)) { Ordering::Less } else { Ordering::Greater };
            let is_signalling = [a, b].iter().any(|&arg| format.classify(arg) == class::SNAN);
            match ieee::compare(format, a, b) {
                None if rule == NanRule::Propagate => format.preferred_nan(),
                None if rule == NanRule::IgnoreQuiet && is_signalling && choose(1, 1) == 1 => format.preferred_nan(),
                None => {
                    if format.is_nan(a) {
                        b
                    } else {
                        a
                    }
                }
                Some(Ordering::Equal) if a != b && rule == NanRule::IgnoreEitherZero => {
                    choose(0, format.width()) & sign
                }
                Some(Ordering::Equal) => {
                    if wanted == Ordering::Less {
                        a | b
                    } else {
                        a & b
                    }
                }
                Some(order) => {
                    if order == wanted {
                        a
                    } else {
                        b
                    }
                }
            }
        }
        Frexp => match ieee::decompose(format, a) {
            None => {
                second = Some(choose(1, 32).into());
                a
            }
            Some((0, _)) => {
                second = Some(BigUint::ZERO);
                a
            }
            Some((significand, exponent)) => {
                let length = 128 - significand.leading_zeros() as i32;
                second = Some(word::wrap(&(exponent + length).into(), 32));
                a & sign | ieee::compose(format, &significand.into(), -length)
            }
        },
        _ => unreachable!("`{}` is not a float operation", op.name()),
    };

    check_flags(flags, format, result)?;
    if format.is_nan(result) && !matches!(op, FCopy | FNeg | FAbs | CopySign) {
        result = nearest_allowed_nan(choose(0, format.width()), format, from, &args, op != Canonicalize);
    } else if flags.contains(Flags::NSZ) && is_zero(result) {
        result = choose(0, format.width()) & sign;
    }
    Ok((result.into(), second))
}

fn check_flags(flags: Flags, format: FloatFormat, bits: u128) -> Result<(), Failure> {
    poison_if(
        flags.contains(Flags::NNAN) && format.is_nan(bits),
        "an operand or the result is NaN, which `nnan` forbids",
    )?;
    let is_infinite = format.classify(bits) & class::INF != 0;
    poison_if(flags.contains(Flags::NINF) && is_infinite, "an operand or the result is infinite, which `ninf` forbids")
}

/// `wanted` if LangRef allows that NaN here, else the preferred NaN with its sign.
fn nearest_allowed_nan(wanted: u128, to: FloatFormat, from: FloatFormat, operands: &[u128], may_signal: bool) -> u128 {
    let payload = wanted & to.fraction_mask();
    let mut inherited = operands.iter().filter(|&&operand| from.is_nan(operand)).map(|operand| {
        // Payloads are aligned at the quiet bit.
        (operand << (128 - from.fraction_bits())) >> (128 - to.fraction_bits())
    });
    let is_allowed = inherited.any(|own| payload == own | to.quiet_bit() || may_signal && payload == own && own != 0);
    wanted & to.sign_bit() | to.infinity() | if is_allowed { payload } else { to.quiet_bit() }
}

fn to_integer(format: FloatFormat, bits: u128, range: Range, saturating: bool) -> Result<BigInt, Failure> {
    let beyond = BigInt::one() << range.width;
    let value = match ieee::to_int(format, bits) {
        Some(value) => value,
        None if format.is_nan(bits) && saturating => BigInt::ZERO,
        None if bits & format.sign_bit() == 0 => beyond,
        None => -beyond,
    };
    poison_if(!saturating && !range.holds(&value), "the float does not fit in the integer type")?;
    Ok(range.clamp(value))
}
