//! Checks the semantics and each prover against something independent. All draws are seeded.
//!
//! `FOLDPROOF_CASES=100000 cargo test --release --lib prove::tests` runs many more.

mod formulas;
mod lanes;
mod operations;
mod optimiser;
mod random_rules;
mod round_trips;
mod rules;

use std::time::Duration;

use rayon::prelude::*;

use super::{Budget, Settings};
use crate::ir::Rewrite;
use crate::syntax::{self, Source};

/// Whether one method takes a formula to have no model.
pub type Refuter = fn(&mut crate::term::Terms, crate::term::Term, &Budget) -> bool;

const SETTINGS: Settings = Settings { undef: true, only_z3: false };
const USUAL_CASES: usize = 600;

/// Runs `check` on one seed for each `weight` cases, and sums the counts that it returns.
fn for_seeds<const N: usize>(weight: usize, check: impl Fn(&mut fastrand::Rng) -> [usize; N] + Sync) -> [usize; N] {
    let cases = std::env::var("FOLDPROOF_CASES").map_or(USUAL_CASES, |cases| cases.parse().unwrap());
    let counts = (0..(cases / weight) as u64).into_par_iter().map(|seed| check(&mut fastrand::Rng::with_seed(seed)));
    counts.reduce(|| [0; N], |a, b| std::array::from_fn(|index| a[index] + b[index]))
}

fn budget(milliseconds: u64) -> Budget {
    Budget::new(Duration::from_millis(milliseconds), 400)
}

fn variants(rule: &str) -> Option<Vec<Rewrite>> {
    Some(syntax::entries(&Source::new("test.opt", rule)).first()?.read().ok()?.variants)
}

fn pick<'a, T>(rng: &mut fastrand::Rng, options: &'a [T]) -> &'a T {
    &options[rng.usize(..options.len())]
}
