//! Looks for a model by trying inputs: corner values, or all of them where they are few.

use num_bigint::{BigInt, BigUint};

use super::answer::{Answer, GaveUp, Provers};
use super::budget::Budget;
use crate::ir::{FloatFormat, word};
use crate::term::{Assignment, Op, Program, Term, Terms};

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
    let has_unknown_function =
        terms.contains(formula, |term| matches!(terms[term].op, Op::Float(crate::term::FloatOp::Approximate(_), _)));
    if bits > 32 || (program.step_count() as u64) << bits > most_steps || has_unknown_function {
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
