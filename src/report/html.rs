//! One page that needs nothing else. It holds the results as JSON, and its script shows them only ever as text.

use std::io::{Result, Write};

use serde::Serialize;

use super::{Finding, Report, Verdict};
use crate::prove::Needs;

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
    needs: Option<&'static str>,
    explanation: Option<&'r str>,
    findings: &'r [Finding],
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
        needs: it.needs().map(Needs::words),
        explanation: it.explanation.as_deref(),
        findings: &it.findings,
    });
    let needs = Vec::from_iter(report.by_needs().into_keys().map(Needs::words));
    let data = serde_json::to_string(&(report.conclusion(), Vec::from_iter(rows), &report.changes, needs))?;
    let (style, script) = (include_str!("page/page.css"), include_str!("page/page.js"));
    // With no `<`, nothing in the data can end its element or open a comment.
    let data = data.replace('<', "\\u003c");
    write!(
        out,
        "{PAGE}<style>\n{style}</style>\n<script id=\"data\" type=\"application/json\">{data}</script>\n\
         <script>\n{script}</script>\n"
    )
}
