//! Proves a claim, or refutes it with a counterexample that the interpreter has replayed.

mod answer;
mod bdd;
mod budget;
mod cases;
mod choices;
mod coverage;
mod every;
mod fixed;
mod ladder;
mod lower;
mod polynomial;
mod repair;
mod replay;
mod ring;
mod safe_widths;
mod sample;
mod shrink;
mod smt;
mod task;
#[cfg(test)]
mod tests;
mod typings;
mod vacuity;

pub use answer::{GaveUp, Provers};
pub use budget::{Budget, interrupt, is_interrupted};
pub use coverage::Coverage;
pub use ladder::climb;
pub use replay::{Counterexample, Run};
pub use smt::{stop_workers, version as solver_version};
pub use typings::{first_typing, is_always_covered};

use crate::encode::encode;
use crate::ir::Rewrite;
use crate::syntax::Claim;

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// Whether inputs may be undef.
    pub undef: bool,
    /// A baseline for benchmarks: Z3 alone, at each width.
    pub only_z3: bool,
}

/// Not knowing is never success.
pub enum Verdict {
    Proved(Coverage),
    /// Only a replay builds one.
    Refuted(Box<Counterexample>),
    /// Why the rule can never apply.
    Vacuous(String),
    /// Why not, and what was proved all the same.
    Unknown(GaveUp, String),
}

pub fn prove(claim: &Claim, settings: Settings, budget: &Budget) -> Verdict {
    let suspected = (!claim.suspects.is_empty())
        .then(|| climb(&Claim::of_rule(claim.suspects.clone()), settings, &budget.share(0.3)));
    let verdict = match suspected {
        Some(Verdict::Refuted(found)) => Verdict::Refuted(Box::new(Counterexample { is_smallest: false, ..*found })),
        _ => climb(claim, settings, budget),
    };
    match verdict {
        Verdict::Refuted(mut counterexample) if !settings.only_z3 => {
            counterexample.safe_widths = safe_widths::describe(claim, settings, &budget.share(0.5).at_most(800));
            counterexample.fix = repair::find(claim, &counterexample, settings, &budget.at_most(500));
            Verdict::Refuted(counterexample)
        }
        verdict => verdict,
    }
}

/// The query for a rewrite at fixed sizes, in SMT-LIB. `unsat` means that it is right.
pub fn query(rewrite: &Rewrite, settings: Settings) -> Option<String> {
    let mut obligation = encode(rewrite, settings.undef).ok()?;
    let problem = choices::whole(&obligation);
    Some(smt::script(&mut obligation.terms, obligation.violation, &problem.prefix()) + "(check-sat)\n")
}
