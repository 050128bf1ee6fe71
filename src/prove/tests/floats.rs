//! The arithmetic that the encoder and the interpreter share, against the host's.

use std::num::FpCategory;

use num_bigint::BigInt;

use super::for_seeds;
use crate::ir::{FloatFormat, class, ieee};

#[test]
fn doubles_agree_with_the_host() {
    let format = FloatFormat::Double;
    let bits = |value: f64| if value.is_nan() { format.preferred_nan() } else { value.to_bits().into() };
    assert_eq!([format.one(), format.infinity()], [1.0, f64::INFINITY].map(bits));
    assert_eq!(FloatFormat::ALL.map(FloatFormat::bias), [15, 127, 127, 1023, 16383]);
    for_seeds(1, |rng| {
        for a in [format.corner(rng), rng.u64(..).into()] {
            let (value, whole) = (f64::from_bits(a as u64), rng.i128(..) >> rng.u32(..128) << rng.u32(..64));
            assert_eq!(ieee::sqrt(format, a), bits(value.sqrt()), "{value}");
            assert_eq!(ieee::from_int(format, &whole.into()), bits(whole as f64), "{whole}");
            if value.abs() < 1e38 {
                assert_eq!(ieee::to_int(format, a), Some((value as i128).into()), "{value}");
            }
            let [negative, positive] = match value.classify() {
                FpCategory::Nan => [if a >> 51 & 1 == 1 { class::QNAN } else { class::SNAN }; 2],
                FpCategory::Infinite => [class::NINF, class::PINF],
                FpCategory::Zero => [class::NZERO, class::PZERO],
                FpCategory::Subnormal => [class::NSUB, class::PSUB],
                FpCategory::Normal => [class::NNORM, class::PNORM],
            };
            assert_eq!(format.classify(a), if value.is_sign_negative() { negative } else { positive }, "{a:x}");
        }
        []
    });
}

/// 2^200 + 2^147 lies halfway between two doubles, and any lower bit tips it.
#[test]
fn a_far_lower_bit_breaks_a_tie() {
    let tie: BigInt = (BigInt::from(1) << 200) + (BigInt::from(1) << 147);
    let rounded = |value: BigInt| ieee::from_int(FloatFormat::Double, &value) - u128::from(2f64.powi(200).to_bits());
    assert_eq!([rounded(tie.clone()), rounded(&tie + 1), rounded(tie + (BigInt::from(1) << 74))], [0, 1, 1]);
}
