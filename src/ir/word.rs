//! Two's-complement views of big integers.

use num_bigint::{BigInt, BigUint, Sign};
use num_traits::One;

pub fn power(exponent: u32) -> BigUint {
    if exponent < 64 { BigUint::from(1u64 << exponent) } else { BigUint::one() << exponent }
}

pub fn ones(width: u32) -> BigUint {
    if width <= 64 { BigUint::from(((1u128 << width) - 1) as u64) } else { power(width) - 1u8 }
}

/// The low `width` bits.
pub fn truncate(bits: BigUint, width: u32) -> BigUint {
    if bits.bits() <= u64::from(width) { bits } else { bits & ones(width) }
}

/// `value` modulo `2^width`.
pub fn wrap(value: &BigInt, width: u32) -> BigUint {
    match value.sign() {
        Sign::Minus => ones(width) ^ truncate(value.magnitude() - 1u8, width),
        _ => truncate(value.magnitude().clone(), width),
    }
}

pub fn is_negative(bits: &BigUint, width: u32) -> bool {
    bits.bit(u64::from(width - 1))
}

pub fn signed(bits: &BigUint, width: u32) -> BigInt {
    if is_negative(bits, width) { -BigInt::from((bits ^ ones(width)) + 1u8) } else { BigInt::from(bits.clone()) }
}

/// The least width at which `value` is representable as a signed word.
pub fn signed_width(value: &BigInt) -> u64 {
    1 + if value.sign() == Sign::Minus { (value.magnitude() - 1u8).bits() } else { value.bits() }
}

/// Whether `value` is representable at `width` as a signed or as an unsigned word.
pub fn fits(value: &BigInt, width: u32) -> bool {
    signed_width(value) <= u64::from(width) + u64::from(value.sign() != Sign::Minus)
}

pub fn random(rng: &mut fastrand::Rng, width: u32) -> BigUint {
    match width {
        0..=64 => truncate(rng.u64(..).into(), width),
        _ => truncate(BigUint::new((0..width.div_ceil(32)).map(|_| rng.u32(..)).collect()), width),
    }
}

/// A random word, mostly from the places where arithmetic goes wrong.
pub fn corner(rng: &mut fastrand::Rng, width: u32) -> BigUint {
    let near = |rng: &mut fastrand::Rng, base: BigUint| wrap(&(BigInt::from(base) + rng.i32(-2..=2) / 2), width);
    let position = rng.u32(0..width);
    match rng.u8(0..12) {
        0 => wrap(&rng.i32(-2..=2).into(), width),
        1 => near(rng, BigUint::ZERO),
        2 => near(rng, power(width - 1)),
        3 => near(rng, power(position)),
        4 => near(rng, ones(width) ^ ones(position)),
        5 => truncate(rng.u32(0..=width).into(), width),
        6 => random(rng, position + 1),
        7 => random(rng, position + 1) ^ ones(width),
        8 | 9 if width >= 4 => (corner(rng, width - width / 2) << (width / 2)) | corner(rng, width / 2),
        _ => random(rng, width),
    }
}
