//! Correctly rounded arithmetic on float bits. Every NaN result is the preferred NaN:
//! LLVM's rules for payloads, flags and poison belong to `encode` and `eval`.

use num_bigint::{BigInt, BigUint, Sign};
use num_traits::{ToPrimitive, Zero};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert, Round};

use super::{FloatFormat, Rounding};

macro_rules! with_format {
    ($format:expr, $F:ident => $body:expr) => {
        match $format {
            FloatFormat::Half => with_format!(@ Half, $F, $body),
            FloatFormat::BFloat => with_format!(@ BFloat, $F, $body),
            FloatFormat::Float => with_format!(@ Single, $F, $body),
            FloatFormat::Double => with_format!(@ Double, $F, $body),
            FloatFormat::Fp128 => with_format!(@ Quad, $F, $body),
        }
    };
    (@ $type:ty, $F:ident, $body:expr) => {{
        type $F = $type;
        $body
    }};
}

fn bits<F: Float>(value: F) -> u128 {
    if value.is_nan() { F::NAN.to_bits() } else { value.to_bits() }
}

pub fn add(format: FloatFormat, a: u128, b: u128) -> u128 {
    with_format!(format, F => bits((F::from_bits(a) + F::from_bits(b)).value))
}

pub fn mul(format: FloatFormat, a: u128, b: u128) -> u128 {
    with_format!(format, F => bits((F::from_bits(a) * F::from_bits(b)).value))
}

pub fn div(format: FloatFormat, a: u128, b: u128) -> u128 {
    with_format!(format, F => bits((F::from_bits(a) / F::from_bits(b)).value))
}

/// C's `fmod`.
pub fn rem(format: FloatFormat, a: u128, b: u128) -> u128 {
    with_format!(format, F => bits(F::from_bits(a).c_fmod(F::from_bits(b)).value))
}

pub fn fma(format: FloatFormat, a: u128, b: u128, c: u128) -> u128 {
    with_format!(format, F => bits(F::from_bits(a).mul_add(F::from_bits(b), F::from_bits(c)).value))
}

pub fn round(format: FloatFormat, a: u128, rounding: Rounding) -> u128 {
    let mode = match rounding {
        Rounding::NearestEven => Round::NearestTiesToEven,
        Rounding::NearestAway => Round::NearestTiesToAway,
        Rounding::Down => Round::TowardNegative,
        Rounding::Up => Round::TowardPositive,
        Rounding::TowardZero => Round::TowardZero,
    };
    with_format!(format, F => bits(F::from_bits(a).round_to_integral(mode).value))
}

pub fn convert(from: FloatFormat, to: FloatFormat, a: u128) -> u128 {
    with_format!(from, F => with_format!(to, T => bits::<T>(F::from_bits(a).convert(&mut false).value)))
}

pub fn compare(format: FloatFormat, a: u128, b: u128) -> Option<std::cmp::Ordering> {
    with_format!(format, F => F::from_bits(a).partial_cmp(&F::from_bits(b)))
}

pub fn parse(format: FloatFormat, text: &str) -> Option<u128> {
    with_format!(format, F => F::from_str_r(text, Round::NearestTiesToEven).ok().map(|it| bits(it.value)))
}

pub fn print(format: FloatFormat, a: u128) -> String {
    with_format!(format, F => F::from_bits(a).to_string())
}

/// The magnitude of a finite float, as `significand * 2^exponent`.
pub fn decompose(format: FloatFormat, a: u128) -> Option<(u128, i32)> {
    let biased = ((a & !format.sign_bit()) >> format.fraction_bits()) as i32;
    let hidden = u128::from(biased != 0) << format.fraction_bits();
    let exponent = biased.max(1) - format.bias() - format.fraction_bits() as i32;
    (biased <= 2 * format.bias()).then_some((a & format.fraction_mask() | hidden, exponent))
}

/// The positive float nearest to `significand * 2^exponent`, which must not be subnormal.
pub fn compose(format: FloatFormat, significand: &BigUint, exponent: i32) -> u128 {
    // Folding the dropped bits into the lowest kept one leaves the rounding unchanged.
    let dropped = significand.bits().saturating_sub(126);
    let sticky = significand.trailing_zeros().is_some_and(|zeros| zeros < dropped);
    let kept = (significand >> dropped).to_u128().expect("126 bits fit") | u128::from(sticky);
    // The leading bit moves to the units place first, or a narrow format would overflow early.
    let length = 128 - kept.leading_zeros() as i32;
    let text = format!("0x{kept:x}p{}", -length);
    let scale = exponent + dropped as i32 + length;
    with_format!(format, F => text.parse::<F>().expect("a hexadecimal float").scalbn(scale).to_bits())
}

pub fn from_int(format: FloatFormat, value: &BigInt) -> u128 {
    let sign = if value.sign() == Sign::Minus { format.sign_bit() } else { 0 };
    if value.is_zero() { 0 } else { sign | compose(format, value.magnitude(), 0) }
}

/// Rounds a finite float toward zero.
pub fn to_int(format: FloatFormat, a: u128) -> Option<BigInt> {
    let (significand, exponent) = decompose(format, a)?;
    let magnitude = BigInt::from(significand) << exponent.max(0) >> (-exponent).max(0);
    Some(if a & format.sign_bit() == 0 { magnitude } else { -magnitude })
}

pub fn sqrt(format: FloatFormat, a: u128) -> u128 {
    if a & !format.sign_bit() == 0 || a == format.infinity() {
        return a;
    }
    let Some((significand, exponent)) = decompose(format, a).filter(|_| a & format.sign_bit() == 0) else {
        return format.preferred_nan();
    };
    let shift = 256 + exponent.rem_euclid(2);
    let square = BigUint::from(significand) << shift;
    let root = square.sqrt();
    let inexact = &root * &root != square;
    compose(format, &((root << 1u8) + u8::from(inexact)), (exponent - shift) / 2 - 1)
}
