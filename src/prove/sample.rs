//! Looks for a model by trying inputs: corner values, or all of them where they are few.

use indexmap::IndexSet;
use num_bigint::{BigInt, BigUint};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::{SmallVec, smallvec};

use super::answer::{Answer, GaveUp, Provers};
use super::budget::Budget;
use crate::ir::{FloatFormat, word};
use crate::term::{Assignment, FloatOp, Op, Program, Term, Terms, Width};

/// The draws are seeded, so a formula gives the same answer in every run.
pub fn sample(terms: &Terms, formula: Term, trials: usize, budget: &Budget) -> Option<Assignment> {
    let mut program = Program::new(terms, &[formula]);
    let inputs = program.inputs();
    let reachable = terms.reachable(&[formula]);
    let constants: Vec<&BigInt> = reachable.iter().filter_map(|&term| terms.as_const(term)).collect();
    let formats: Vec<FloatFormat> = reachable
        .iter()
        .filter_map(|&term| if let Op::Float(_, format) = terms[term].op { Some(format) } else { None })
        .collect();
    let mut rng = fastrand::Rng::with_seed(trials as u64);
    for trial in 0..trials {
        if trial % 16 == 15 && budget.is_spent() {
            break;
        }
        // Flags such as poison are mostly off, and calls mostly return, so a trial favours one value.
        let usual = rng.bool();
        for (position, &(_, width)) in inputs.iter().enumerate() {
            let other = rng.usize(0..=position);
            let format =
                formats.iter().chain(&FloatFormat::ALL[..formats.len().min(5)]).find(|format| format.width() == width);
            let value = match (rng.u8(0..10), format) {
                (draw, _) if width == 1 => BigUint::from(if draw < 7 { usual } else { rng.bool() }),
                (0, _) if !constants.is_empty() => word::wrap(
                    &(constants[rng.usize(0..constants.len())] * (1 - 2 * rng.i32(0..2)) + rng.i32(-2..=2) / 2),
                    width,
                ),
                (1, _) if other < position => {
                    word::wrap(&(BigInt::from(program.get(other).clone()) + rng.i32(-2..=2) / 2), width)
                }
                (2..9, Some(format)) => format.corner(&mut rng).into(),
                _ => word::corner(&mut rng, width),
            };
            program.set(position, value);
        }
        if program.run().holds(formula) {
            return Some(program.assignment());
        }
    }
    None
}

/// Tries every input, if that takes at most `most_steps` operations.
pub fn enumerate(terms: &Terms, formula: Term, most_steps: u64, budget: &Budget) -> Option<Answer> {
    let mut program = Program::new(terms, &[formula]);
    let inputs = program.inputs();
    let bits: u32 = inputs.iter().map(|(_, width)| width).sum();
    if bits > 32 || (program.step_count() as u64) << bits > most_steps || has_unknown_function(terms, formula) {
        return None;
    }
    for number in 0..1u64 << bits {
        if number % 256 == 255 && budget.is_spent() {
            return Some(Answer::Unknown(GaveUp::Time));
        }
        let mut rest = number;
        for (position, &(_, width)) in inputs.iter().enumerate() {
            program.set(position, (rest & ((1 << width) - 1)).into());
            rest >>= width;
        }
        if program.run().holds(formula) {
            return Some(Answer::Sat(program.assignment()));
        }
    }
    Some(Answer::Unsat(Provers::ENUMERATION))
}

/// Tries every value of just those input bits that a run's outcome depends on, if they seem to be at most `most_bits`.
/// A choice that matters only at a NaN or a zero then costs next to nothing.
pub fn enumerate_needed(terms: &Terms, formula: Term, most_bits: usize, budget: &Budget) -> Option<Answer> {
    if has_unknown_function(terms, formula) {
        return None;
    }
    let (mut program, order) = (Program::new(terms, &[formula]), terms.reachable(&[formula]));
    let (inputs, mut rng) = (program.inputs(), fastrand::Rng::with_seed(0));
    let places: FxHashMap<Term, usize> = order.iter().enumerate().map(|(place, &term)| (term, place)).collect();
    let args: Vec<Vec<usize>> =
        order.iter().map(|&term| terms[term].args().iter().map(|arg| places[arg]).collect()).collect();
    let positions: Vec<Option<usize>> =
        order.iter().map(|&term| inputs.iter().position(|(var, _)| terms.as_var(term) == Some(*var))).collect();
    let reads: Vec<Reads> = (0..order.len())
        .map(|place| {
            match (terms[order[place]].op, positions[place], args[place].first().and_then(|&it| positions[it])) {
                (_, Some(position), _) => Reads::Bits(position, 0..inputs[position].1),
                (Op::Extract(Width::Fixed(offset)), _, Some(position)) => {
                    Reads::Bits(position, offset..offset + terms.bits(order[place]))
                }
                (Op::Ite, ..) => Reads::OneArm,
                (op @ (Op::And | Op::Or), ..) if terms.is_bool(order[place]) => Reads::AnyThatIs(op == Op::Or),
                _ => Reads::All,
            }
        })
        .collect();
    // Each as an input's position and a bit of it, in that order. Any run that agrees on these has the same outcome.
    let needed = |program: &Program| {
        // Of two operands that each decide a term, the one that reads only earlier inputs is the cheaper.
        let (mut latest, mut read) = (vec![0; order.len()], Vec::with_capacity(order.len()));
        for (place, own) in args.iter().enumerate() {
            let operands: SmallVec<[usize; 3]> = match reads[place] {
                Reads::Bits(..) => SmallVec::new(),
                Reads::OneArm => smallvec![own[0], own[if program.holds_at(own[0]) { 1 } else { 2 }]],
                Reads::AnyThatIs(truth) => {
                    let deciding = own.iter().filter(|&&arg| program.holds_at(arg) == truth);
                    SmallVec::from_slice(deciding.min_by_key(|&&arg| latest[arg]).map_or(own, std::slice::from_ref))
                }
                Reads::All => SmallVec::from_slice(own),
            };
            latest[place] = match reads[place] {
                Reads::Bits(position, _) => position,
                _ => operands.iter().map(|&arg| latest[arg]).max().unwrap_or(0),
            };
            read.push(operands);
        }
        let (mut is_needed, mut bits) = (vec![false; order.len()], Vec::new());
        is_needed[order.len() - 1] = true;
        for place in (0..order.len()).rev() {
            match &reads[place] {
                _ if !is_needed[place] => {}
                Reads::Bits(position, range) => bits.extend(range.clone().map(|bit| (*position, bit))),
                _ => read[place].iter().for_each(|&arg| is_needed[arg] = true),
            }
        }
        bits.sort_unstable();
        bits.dedup();
        bits
    };
    for _ in 0..8 {
        for (position, &(_, width)) in inputs.iter().enumerate() {
            program.set(position, word::random(&mut rng, width));
        }
        if needed(program.run()).len() > most_bits {
            return None;
        }
    }

    // An odometer over the bits, in the order in which they were first needed. All others are zero.
    let mut digits = IndexSet::<(usize, u32), FxBuildHasher>::default();
    program.run_on(&Assignment::default());
    while !budget.is_spent() {
        if program.run().holds(formula) {
            return Some(Answer::Sat(program.assignment()));
        }
        digits.extend(needed(&program));
        loop {
            let Some(&(position, bit)) = digits.last() else { return Some(Answer::Unsat(Provers::ENUMERATION)) };
            let mut value = program.get(position).clone();
            let is_exhausted = value.bit(bit.into());
            value.set_bit(bit.into(), !is_exhausted);
            program.set(position, value);
            if !is_exhausted {
                break;
            }
            digits.pop();
        }
    }
    Some(Answer::Unknown(GaveUp::Time))
}

/// What a term's value depends on in one run.
enum Reads {
    /// Of the input at this position.
    Bits(usize, std::ops::Range<u32>),
    OneArm,
    /// An operand with this truth value decides alone.
    AnyThatIs(bool),
    All,
}

fn has_unknown_function(terms: &Terms, formula: Term) -> bool {
    terms.contains(formula, |term| matches!(terms[term].op, Op::Float(FloatOp::Approximate(_), _)))
}
