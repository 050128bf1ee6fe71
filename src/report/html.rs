//! One page that needs nothing else. It holds the results as JSON, and its script shows them only ever as text.

use std::io::{Result, Write};

use serde::Serialize;

use super::{Change, Finding, Outcome, Report, Verdict};

const PAGE: &str = include_str!("page/page.html");

#[derive(Serialize)]
struct Row<'r> {
    file: &'r str,
    line: usize,
    name: &'r str,
    verdict: Verdict,
    every_width: bool,
    seconds: f64,
    summary: &'r str,
    provers: &'r [String],
    /// The kind of refutation, or the construct that is unsupported.
    group: Option<String>,
    /// Refutations that need less come first.
    oddness: u8,
    is_expected: bool,
    explanation: Option<&'r str>,
    findings: &'r [Finding],
}

#[derive(Serialize)]
struct Data<'r> {
    rows: Vec<Row<'r>>,
    changes: Option<&'r [Change]>,
    finished: Option<u64>,
    earlier: Option<u64>,
}

fn group(outcome: &Outcome) -> Option<String> {
    let Some(found) = &outcome.counterexample else {
        let reason = outcome.reason.as_deref().filter(|_| outcome.verdict == Verdict::Unsupported)?;
        return Some(reason.trim_end_matches(" is not supported").to_owned());
    };
    // A stored report has the cause only in words.
    let kinds = [
        ("has undefined behaviour", "new undefined behaviour"),
        ("is poison in the target", "new poison"),
        ("is still undef in the target", "new undef"),
        (" where the source ", "other calls"),
    ];
    let kind = kinds.iter().find(|(words, _)| found.cause.contains(words)).map_or("another value", |(_, kind)| kind);
    Some(found.needs.map_or(kind.to_owned(), |needs| format!("{kind}, by {}", needs.words())))
}

pub fn write(out: &mut impl Write, report: &Report) -> Result<()> {
    let rows = report.results.iter().map(|it| Row {
        file: &it.file,
        line: it.line,
        name: &it.name,
        verdict: it.verdict,
        every_width: it.every_width,
        seconds: it.seconds,
        summary: it.reason.as_ref().unwrap_or(&it.covered),
        provers: &it.provers,
        group: group(it),
        oddness: it.needs().map_or(u8::MAX, |needs| needs as u8),
        is_expected: it.expected.is_some() && it.findings.is_empty() && it.verdict != Verdict::Proved,
        explanation: it.explanation.as_deref(),
        findings: &it.findings,
    });
    let run = report.corpus.as_ref();
    let data = serde_json::to_string(&Data {
        rows: rows.collect(),
        changes: report.changes.as_deref(),
        finished: run.and_then(|run| run.finished),
        earlier: run.and_then(|run| run.earlier_finished),
    })?;
    let (style, script) = (include_str!("page/page.css"), include_str!("page/page.js"));
    // With no `<`, nothing in the data can end its element or open a comment.
    let data = data.replace('<', "\\u003c");
    write!(
        out,
        "{PAGE}<style>\n{style}</style>\n<script id=\"data\" type=\"application/json\">{data}</script>\n\
         <script>\n{script}</script>\n"
    )
}
