//! `--audit`: a proof stands only if the other routes agree with it.

use std::time::Duration;

use super::{Options, shell};
use crate::prove::{Auditor, SecondSolver, Undef};
use crate::report::{Outcome, Verdict};
use crate::syntax::{Claim, Entry};

pub fn audited(outcome: Outcome, entry: &Entry, claim: &Claim, options: &Options) -> Outcome {
    if !options.audits || outcome.verdict != Verdict::Proved {
        return outcome;
    }
    let second_solver =
        options.second_solver.as_deref().map(|command| move |script: &str, time| ask(command, script, time));
    let undef = options.settings().undef;
    let auditor = Auditor {
        undef: if outcome.assumes_whole_lanes { Undef::Lanes } else { undef },
        is_total: outcome.is_total,
        second_solver: second_solver.as_ref().map(|solver| solver as &SecondSolver),
        budget: &options.proving().budget(options.timeout),
    };
    match auditor.audit(claim) {
        Ok(audit) => Outcome { audit: Some(audit), ..outcome },
        Err(reason) => Outcome::failed_audit(entry, reason),
    }
}

fn ask(command: &str, script: &str, time: Duration) -> std::io::Result<Option<String>> {
    let mut output = tempfile::tempfile()?;
    let Some(ended) = shell::run(command, script, output.try_clone()?, time)? else { return Ok(None) };
    // Some solvers give their answer in the exit status too.
    let said = shell::start_of(&mut output)?;
    if said.is_empty() { Err(ended.failure()) } else { Ok(Some(said)) }
}
