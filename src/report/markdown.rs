//! A summary in Markdown, for a pull request or a job's page.

use std::io::{Result, Write};

use super::style::{tame, tame_lines};
use super::{Level, Report};

/// GitHub takes at most 1 MiB.
const MOST_FINDINGS: usize = 100;

/// Any ASCII punctuation may be escaped, and then none is markup.
fn plain(text: &str) -> String {
    let escape = |it: char| it.is_ascii_punctuation().then_some('\\').into_iter().chain([it]);
    tame(text).chars().flat_map(escape).collect()
}

pub fn write(out: &mut impl Write, report: &Report) -> Result<()> {
    writeln!(out, "## foldproof {}\n\n{}.", report.conclusion(), report.totals(|_, count| count))?;
    let mut findings: Vec<_> = report.findings().collect();
    findings.sort_by_key(|(outcome, finding)| (finding.level as u8, outcome.needs().is_none(), outcome.needs()));
    let (shown, others) = findings.split_at(findings.len().min(MOST_FINDINGS));
    if !shown.is_empty() {
        writeln!(out, "\n| level | check | rule | place | what |\n|---|---|---|---|---|")?;
    }
    for (outcome, finding) in shown {
        let [name, file, message] = [&outcome.name, &outcome.file, &finding.message].map(|text| plain(text));
        let (level, check) = (finding.level.word(), finding.check.name());
        writeln!(out, "| {level} | {check} | {name} | {file}:{} | {message} |", finding.line)?;
    }
    if !others.is_empty() {
        writeln!(out, "\nAnd {} more.", others.len())?;
    }
    for (outcome, _) in shown.iter().filter(|(_, finding)| finding.level == Level::Error) {
        if let Some(explanation) = &outcome.explanation {
            // Nothing can end an indented block early.
            let block: String = tame_lines(explanation).lines().map(|line| format!("    {line}\n")).collect();
            write!(out, "\n### {}\n\n{block}", plain(&outcome.title()))?;
        }
    }
    Ok(())
}
