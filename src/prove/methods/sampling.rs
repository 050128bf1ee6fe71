//! Looks for a model among corner values and random ones.

use num_bigint::{BigInt, BigUint};

use super::method::Method;
use crate::ir::{FloatFormat, word};
use crate::prove::answer::Answer;
use crate::prove::budget::Budget;
use crate::term::{Assignment, Op, Program, Term, Terms};

pub struct Sampling {
    pub trials: usize,
}

impl Method for Sampling {
    fn name(&self) -> &'static str {
        "sampling"
    }

    fn decide(&self, terms: &mut Terms, formula: Term, budget: &Budget) -> Option<Answer> {
        sample(terms, formula, self.trials, budget).map(Answer::Sat)
    }
}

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
