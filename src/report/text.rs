//! The report for people. It is written with colours, which the stream strips where unwanted.

use std::io::{Result, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use anstyle::{AnsiColor, Style};

use super::explain::{Counterexample, Listing, Row};
use super::{Fault, Outcome, Report, Verdict};
use crate::prove::Audit;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const VALUE: Style = AnsiColor::Cyan.on_default();
const BLAME: Style = AnsiColor::Red.on_default().bold();
/// A line's values go below it if they would pass this column.
const WIDTH: usize = 100;
/// A longer listing is cut down to the lines around the one to blame and the last.
const MOST_ROWS: usize = 40;

fn colour(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Proved => AnsiColor::Green,
        Verdict::Refuted | Verdict::Error => AnsiColor::Red,
        _ => AnsiColor::Yellow,
    }
    .on_default()
    .bold()
}

/// Keeps a user's text from driving the terminal, from starting a line, and from what XML forbids.
pub fn tame(text: &str) -> String {
    text.replace('\t', "    ").replace(|it: char| it.is_control() || matches!(it, '\u{fffe}' | '\u{ffff}'), "\u{fffd}")
}

pub(super) fn tame_lines(text: &str) -> String {
    text.split('\n').map(tame).collect::<Vec<_>>().join("\n")
}

/// Without colours.
pub(super) fn explanation(outcome: &Outcome) -> Option<String> {
    let mut text = Vec::new();
    match (&outcome.counterexample, &outcome.diagnostic) {
        (Some(found), _) => counterexample(&mut text, found).ok()?,
        (_, Some(cause)) if outcome.verdict == Verdict::Error => text = fault(cause).into_bytes(),
        _ => return None,
    }
    Some(anstream::adapter::strip_str(str::from_utf8(&text).ok()?).to_string().trim_end().to_owned())
}

/// The verdict, and what else is held against the rule.
pub fn outcome(out: &mut impl Write, outcome: &Outcome) -> Result<()> {
    let says_more =
        |finding: &&super::Finding| !finding.check.is_of_verdict() || finding.level == super::Level::Excused;
    for finding in outcome.findings.iter().filter(says_more) {
        let style = colour(if finding.level == super::Level::Error { Verdict::Error } else { Verdict::Unknown });
        let (level, check, name) = (finding.level.word(), finding.check.name(), tame(&outcome.title()));
        let place = tame(&format!("{}:{}", outcome.file, finding.line));
        writeln!(
            out,
            "{style}{level:<7}{style:#} {BOLD}{name}{BOLD:#}  {}  {DIM}{place} [{check}]{DIM:#}",
            tame(&finding.message)
        )?;
    }
    let is_said = outcome.explanation.is_none() && outcome.findings.first().is_some_and(|first| says_more(&first));
    if is_said { Ok(()) } else { verdict(out, outcome) }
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
                _ => self::counterexample(out, counterexample),
            }
        }
        (_, Some(fault)) if outcome.verdict == Verdict::Error => writeln!(out, "{}\n", self::fault(fault)),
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

pub fn fault(fault: &Fault) -> String {
    let (text, span) = &fault.excerpt;
    let (path, message) = (tame(&fault.file), tame_lines(&fault.message));
    let group = Group::with_title(Level::ERROR.primary_title(&message));
    let group = if text.is_empty() {
        group.element(Origin::path(&path).line(fault.line).char_column(fault.column))
    } else {
        group.element(
            Snippet::source(text)
                .line_start(fault.line)
                .path(&path)
                .annotation(AnnotationKind::Primary.span(span.range())),
        )
    };
    Renderer::styled().render(&[group.elements(fault.hint.as_deref().map(|hint| Level::HELP.message(tame(hint))))])
}

fn counterexample(out: &mut impl Write, found: &Counterexample) -> Result<()> {
    let mut cause = tame(&found.cause);
    if let Some(first) = cause.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    writeln!(
        out,
        "{}{}",
        wrap(&format!("{cause}.")),
        if found.place.is_empty() && found.inputs.is_empty() { "" } else { "\n" }
    )?;
    if !found.place.is_empty() {
        writeln!(
            out,
            "  At {BOLD}{}{BOLD:#}{}",
            tame(&found.place),
            if found.smallest { ", the smallest at which it fails" } else { "" }
        )?;
    }
    let (names, types) = (
        found.inputs.iter().map(|input| input.name.chars().count()).max(),
        found.inputs.iter().map(|input| input.ty.len()).max(),
    );
    for input in &found.inputs {
        let (types, names) = (types.unwrap_or(0).min(WIDTH), names.unwrap_or(0).min(WIDTH));
        writeln!(out, "    {:<types$} {:<names$} = {VALUE}{}{VALUE:#}", input.ty, tame(&input.name), input.text)?;
    }
    for listing in &found.listings {
        let has_two_files = found.listings.iter().any(|other| other.file != listing.file);
        writeln!(
            out,
            "{}",
            if has_two_files { format!("\n  {DIM}{}{DIM:#}", tame(&listing.file)) } else { String::new() }
        )?;
        self::listing(out, listing)?;
    }
    writeln!(out)?;
    let commands = found
        .commands
        .iter()
        .enumerate()
        .map(|(index, command)| (if index == 0 { "Replay:" } else { "" }, Some(command)));
    let needs = found.needs.map(|needs| needs.words().to_owned());
    let remarks = [("Needs:", &needs), ("Safe widths:", &found.safe_widths), ("Proved fix:", &found.fix)];
    for (label, text) in remarks.into_iter().map(|(label, text)| (label, text.as_ref())).chain(commands) {
        if let Some(text) = text {
            writeln!(out, "  {BOLD}{label:<12}{BOLD:#} {}", tame(text))?;
        }
    }
    writeln!(out)
}

fn wrap(text: &str) -> String {
    let mut lines = vec![String::from(" ")];
    for word in text.split(' ') {
        if lines[lines.len() - 1].chars().count() + word.chars().count() >= WIDTH {
            lines.push(String::from(" "));
        }
        lines.last_mut().expect("there is a line").extend([" ", word]);
    }
    lines.join("\n")
}

fn listing(out: &mut impl Write, listing: &Listing) -> Result<()> {
    let code = |row: &Row| tame(row.code.split(';').next().unwrap_or("").trim_end());
    let rows: Vec<(&Row, String)> =
        listing.rows.iter().map(|row| (row, code(row))).filter(|(_, code)| !code.is_empty()).collect();
    let blamed = rows.iter().position(|(row, _)| row.blame.is_some()).unwrap_or(0);
    let is_shown = |index: usize| {
        rows.len() <= MOST_ROWS
            || index == 0
            || index.abs_diff(blamed) <= MOST_ROWS / 4
            || index + MOST_ROWS / 4 >= rows.len()
    };
    let gutter = rows.last().map_or(1, |(row, _)| row.line.to_string().len());
    let column = rows
        .iter()
        .filter(|(row, _)| !row.notes.is_empty())
        .map(|(_, code)| code.chars().count())
        .filter(|length| *length <= WIDTH * 3 / 5)
        .max()
        .unwrap_or(0);
    for (index, (row, code)) in rows.iter().enumerate() {
        if !is_shown(index) {
            if is_shown(index - 1) {
                writeln!(out, "  {DIM}{:>gutter$} |{DIM:#}", "…")?;
            }
            continue;
        }
        let (notes, blame) = (
            tame(&row.notes.join("; ")),
            row.blame.as_ref().map_or(String::new(), |word| format!("  {BLAME}<- {word}{BLAME:#}")),
        );
        write!(out, "  {DIM}{:>gutter$} |{DIM:#} ", row.line)?;
        match code.chars().count().max(column) + notes.chars().count() + gutter + 8 {
            _ if notes.is_empty() => writeln!(out, "{code}{blame}")?,
            length if length <= WIDTH => writeln!(out, "{code:<column$}   {VALUE}{notes}{VALUE:#}{blame}")?,
            _ => writeln!(out, "{code}\n  {DIM}{:gutter$} |{DIM:#}       {VALUE}{notes}{VALUE:#}{blame}", "")?,
        }
    }
    Ok(())
}

pub fn summary(out: &mut impl Write, report: &Report, seconds: f64) -> Result<()> {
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
    let (groups, is_notable) = (report.by_needs(), |outcome: &&Outcome| !outcome.findings.is_empty());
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
