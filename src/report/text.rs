//! The report for people. It is written with colours, which the stream strips where unwanted.

use std::io::{Result, Write};

use anstyle::{AnsiColor, Style};

use super::finding::{Finding, Level};
use super::style::{BOLD, DIM, tame, tame_lines};
use super::{Outcome, Report, Verdict, listing};
use crate::prove::{Audit, Timing};

fn colour(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Proved => AnsiColor::Green,
        Verdict::Refuted | Verdict::Error => AnsiColor::Red,
        _ => AnsiColor::Yellow,
    }
    .on_default()
    .bold()
}

/// The verdict, and what else is held against the rule.
pub fn outcome(out: &mut impl Write, outcome: &Outcome) -> Result<()> {
    let says_more = |finding: &&Finding| !finding.check.is_of_verdict() || finding.level == Level::Excused;
    for finding in outcome.findings.iter().filter(says_more) {
        let style = colour(if finding.level == Level::Error { Verdict::Error } else { Verdict::Unknown });
        let (level, check, name) = (finding.level.word(), finding.check.name(), tame(&outcome.title()));
        let place = tame(&format!("{}:{}", outcome.file, finding.line));
        writeln!(
            out,
            "{style}{level:<7}{style:#} {BOLD}{name}{BOLD:#}  {}  {DIM}{place} [{check}]{DIM:#}",
            tame(&finding.message)
        )?;
    }
    let is_said = outcome.explanation.is_none() && outcome.findings.first().is_some_and(|first| says_more(&first));
    if !is_said {
        verdict(out, outcome)?;
    }
    timings(out, &outcome.methods)
}

fn timings(out: &mut impl Write, methods: &[Timing]) -> Result<()> {
    methods.iter().try_for_each(|Timing { method, runs, seconds }| {
        let plural = if *runs == 1 { "" } else { "s" };
        writeln!(out, "        {DIM}{:<16}{:>10.1} ms  {runs} run{plural}{DIM:#}", tame(method), seconds * 1e3)
    })
}

fn verdict(out: &mut impl Write, outcome: &Outcome) -> Result<()> {
    let place = tame(&format!("{}:{}", outcome.file, outcome.line));
    let (style, word, name) = (
        colour(outcome.verdict),
        outcome.verdict.word(),
        if outcome.name.is_empty() { place.clone() } else { tame(&outcome.name) },
    );
    let reason = tame(outcome.reason.as_deref().unwrap_or(""));
    let heading = format!("{style}{word:<7}{style:#} {BOLD}{name}{BOLD:#}");
    match (&outcome.counterexample, &outcome.diagnostic) {
        (Some(counterexample), _) => {
            writeln!(
                out,
                "{heading}{}",
                if outcome.name.is_empty() { String::new() } else { format!("  {DIM}{place}{DIM:#}") }
            )?;
            match &outcome.explanation {
                Some(text) if counterexample.listings.is_empty() => writeln!(out, "{}\n", tame_lines(text)),
                _ => listing::counterexample(out, counterexample),
            }
        }
        (_, Some(fault)) if outcome.verdict == Verdict::Error => writeln!(out, "{}\n", fault.render()),
        (_, Some(fault)) => {
            writeln!(out, "{heading}  {reason}  {DIM}{}:{}:{}{DIM:#}", tame(&fault.file), fault.line, fault.column)
        }
        _ if outcome.verdict == Verdict::Proved => {
            writeln!(out, "{heading}  {}  {DIM}{}{DIM:#}", tame(&outcome.covered), outcome.provers.join(", "))
        }
        _ if outcome.covered.is_empty() => writeln!(out, "{heading}  {reason}  {DIM}{place}{DIM:#}"),
        _ => writeln!(out, "{heading}  {reason}. Proved so far: {}  {DIM}{place}{DIM:#}", tame(&outcome.covered)),
    }
}

pub fn summary(out: &mut impl Write, report: &Report, seconds: f64) -> Result<()> {
    let undefined =
        Vec::from_iter(report.undefined().into_iter().map(|(name, count)| format!("{} ({count})", tame(name))));
    if !undefined.is_empty() {
        writeln!(out, "not defined, with the rules that each blocks: {}", undefined.join(", "))?;
    }
    let totals = report.totals(|verdict, count| format!("{0}{count}{0:#}", colour(verdict)));
    let cached = Some(report.results.iter().filter(|outcome| outcome.cached).count()).filter(|count| *count > 0);
    writeln!(out, "{totals} in {seconds:.2} s{}", cached.map_or(String::new(), |it| format!(", {it} from the cache")))?;
    let audits = Vec::from_iter(report.results.iter().filter_map(|outcome| outcome.audit.as_ref()));
    let total = |count: fn(&Audit) -> usize| audits.iter().copied().map(count).sum::<usize>();
    if audits.is_empty() {
        return Ok(());
    }
    let [typings, agreed, undecided, runs] = [
        total(|it| it.typings),
        total(|it| it.queries_agreed),
        total(|it| it.queries_undecided),
        total(|it| it.runs_agreed),
    ];
    writeln!(
        out,
        "audited {} at {typings} typings: {agreed} queries and {runs} runs agree, {undecided} queries undecided",
        audits.len()
    )
}

/// The surprises of a corpus run: refutations by what they need, the plain ones first, and then the rest.
pub fn corpus(out: &mut impl Write, report: &Report, seconds: f64) -> Result<()> {
    let (groups, is_notable) = (report.by_needs(), |outcome: &&Outcome| outcome.is_notable());
    for (needs, outcomes) in &groups {
        let notable: Vec<&Outcome> = outcomes.iter().copied().filter(is_notable).collect();
        if !notable.is_empty() {
            writeln!(out, "{BOLD}Refuted by {}: {}{BOLD:#}\n", needs.words(), notable.len())?;
        }
        notable.into_iter().try_for_each(|it| outcome(out, it))?;
    }
    report.results.iter().filter(is_notable).filter(|it| it.needs().is_none()).try_for_each(|it| outcome(out, it))?;
    summary(out, report, seconds)?;
    let counts = Vec::from_iter(groups.iter().map(|(needs, all)| format!("{} by {}", all.len(), needs.words())));
    if !counts.is_empty() {
        writeln!(out, "refuted: {}", counts.join(", "))?;
    }
    conclusion(out, report)
}

/// What has changed since an earlier report, and whether the run has passed.
pub fn conclusion(out: &mut impl Write, report: &Report) -> Result<()> {
    if let Some(count) = report.changes.as_ref().map(Vec::len).filter(|count| *count > 0) {
        writeln!(out, "{count} changed since the earlier report")?;
    }
    let style = colour(if report.exit_status() == 0 { Verdict::Proved } else { Verdict::Error });
    writeln!(out, "{style}{}{style:#}", report.conclusion())
}
