//! Corner values and random ones, as their bits.

use std::collections::BTreeSet;

use cranelift_codegen::ir::Type;
use fastrand::Rng;

use crate::instructions::Instruction;

const DRAWS: usize = 4;

fn ones(count: u32) -> u128 {
    u128::MAX >> (128 - count)
}

fn fraction_bits(float: Type) -> u32 {
    match float.bits() {
        16 => 10,
        32 => 23,
        64 => 52,
        _ => 112,
    }
}

fn infinity(float: Type) -> u128 {
    ones(float.bits() - 1) ^ ones(fraction_bits(float))
}

pub fn quiet_bit_of_nan(lane: Type, bits: u128) -> Option<u32> {
    (lane.is_float() && bits & ones(lane.bits() - 1) > infinity(lane)).then(|| fraction_bits(lane) - 1)
}

/// Those whose every pair is tried.
fn extremes(lane: Type) -> [u128; 4] {
    let sign = 1 << (lane.bits() - 1);
    if lane.is_float() { [0, sign, infinity(lane), infinity(lane) | 1] } else { [0, ones(lane.bits()), sign, sign - 1] }
}

fn draw(lane: Type, rng: &mut Rng) -> u128 {
    let (width, any) = (lane.bits(), rng.u128(..) & ones(lane.bits()));
    if !lane.is_float() {
        let (power, near_width) = (1 << rng.u32(..width), u128::from(width) + rng.u128(..3) - 1);
        return [any, any, any >> rng.u32(..width), power, near_width, 1, extremes(lane)[rng.usize(..4)]]
            [rng.usize(..7)];
    }
    let (fraction, infinity) = (fraction_bits(lane), infinity(lane));
    let (one, quiet_nan) = (infinity >> 1 & infinity, infinity | 1 << (fraction - 1));
    // From 0.5 to 7.5 with a short fraction, which gives ties.
    let short = one + (rng.u128(..32) << (fraction - 3)) - (1 << fraction);
    // About as large as an integer.
    let moderate = (one + (rng.u128(..66) << fraction)).min(infinity) | any & ones(fraction);
    let size = [any, short, short, moderate, moderate, 1, infinity - 1, quiet_nan][rng.usize(..8)];
    size | u128::from(rng.bool()) << (width - 1)
}

fn of_lanes(ty: Type, mut lane: impl FnMut(usize) -> u128) -> u128 {
    (0..ty.lane_count()).map(|at| lane(at as usize) << (at * ty.lane_bits())).sum()
}

pub fn samples(instruction: &Instruction, rng: &mut Rng) -> BTreeSet<Vec<u128>> {
    let (types, mut all) = (&instruction.operands, BTreeSet::new());
    // Pairs matter where two operands meet as equals. The lanes of a vector try several pairs at once.
    let is_pair = matches!(types[..], [a, b] if a == b);
    let count = if is_pair { 16 } else { 4 };
    for start in (0..count).step_by(if is_pair { types[0].lane_count() as usize } else { 1 }) {
        let operand = |(at, ty): (usize, &Type)| {
            let index = |lane| if is_pair { (start + lane) >> (2 * at) } else { start + at };
            of_lanes(*ty, |lane| extremes(ty.lane_type())[index(lane) % 4])
        };
        all.insert(types.iter().enumerate().map(operand).collect());
    }
    for _ in 0..if types.len() == 1 { 2 * DRAWS } else { DRAWS } {
        all.insert(types.iter().map(|ty| of_lanes(*ty, |_| draw(ty.lane_type(), rng))).collect());
    }
    all
}
