//! Proves a claim, or refutes it with a counterexample that the interpreter has replayed.

mod answer;
mod audit;
mod bdd;
mod beyond;
mod budget;
mod cases;
mod choices;
mod coverage;
mod every;
mod fixed;
mod ladder;
mod lower;
mod needs;
mod polynomial;
mod repair;
mod replay;
mod ring;
mod safe_widths;
mod sample;
mod scene;
mod shrink;
mod smt;
mod task;
#[cfg(test)]
pub mod tests;
mod typings;
mod undef;
mod vacuity;

pub use crate::encode::Undef;
pub use answer::{GaveUp, Provers};
pub use audit::{Audit, Auditor, SecondSolver};
pub use budget::{Budget, interrupt, is_interrupted};
pub use coverage::Coverage;
pub use ladder::climb;
pub use needs::Needs;
pub use replay::{Counterexample, Run};
pub use smt::{stop_workers, version as solver_version};
pub use typings::{first_typing, is_always_covered, near as typing_near};

use crate::encode::{encode, encode_plainly};
use crate::ir::Rewrite;
use crate::syntax::Claim;

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub undef: Undef,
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
        _ => match climb(claim, settings, budget) {
            Verdict::Proved(coverage) => beyond::check(claim, coverage, settings, budget),
            verdict => verdict,
        },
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
/// A plain one has not been simplified, and keeps to the standard, so that any solver can check the whole claim.
pub fn query(rewrite: &Rewrite, undef: Undef, is_plain: bool) -> Option<String> {
    let mut obligation = if is_plain { encode_plainly(rewrite, undef) } else { encode(rewrite, undef) }.ok()?;
    let problem = choices::whole(&obligation);
    let script = smt::script(&mut obligation.terms, obligation.violation, &problem.prefix());
    Some(format!("{}{script}(check-sat)\n", if is_plain { "(set-logic ALL)\n" } else { "" }))
}
