//! JUnit XML: a suite for each file, and a case for each rule.

use std::io::{Result, Write};

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::style::{tame, tame_lines};
use super::{Level, Outcome, Report, Verdict};

/// The element that marks a case that has not passed.
fn mark(outcome: &Outcome) -> Option<(&'static str, &super::Finding)> {
    let at = |level: Level| outcome.findings.iter().find(|finding| finding.level == level);
    let failure = at(Level::Error).map(|it| (if outcome.verdict == Verdict::Error { "error" } else { "failure" }, it));
    failure.or_else(|| Some(("skipped", at(Level::Excused)?)))
}

fn totals(name: &str, outcomes: &[Outcome]) -> [(&'static str, String); 6] {
    let count = |tag: &str| outcomes.iter().filter_map(mark).filter(|(own, _)| *own == tag).count().to_string();
    [
        ("name", tame(name)),
        ("tests", outcomes.len().to_string()),
        ("failures", count("failure")),
        ("errors", count("error")),
        ("skipped", count("skipped")),
        ("time", format!("{:.3}", outcomes.iter().fold(0.0, |sum, outcome| sum + outcome.seconds))),
    ]
}

fn element<W: Write>(
    writer: &mut Writer<W>,
    tag: &str,
    attributes: &[(&str, String)],
    content: impl FnOnce(&mut Writer<W>) -> Result<()>,
) -> Result<()> {
    let attributes = attributes.iter().map(|(key, value)| (*key, value.as_str()));
    writer.create_element(tag).with_attributes(attributes).write_inner_content(content).map(drop)
}

fn case<W: Write>(writer: &mut Writer<W>, outcome: &Outcome) -> Result<()> {
    let attributes = [
        ("name", tame(&outcome.title())),
        ("classname", tame(&outcome.file)),
        ("file", tame(&outcome.file)),
        ("line", outcome.line.to_string()),
        ("time", format!("{:.3}", outcome.seconds)),
    ];
    let lines = outcome.findings.iter().map(|finding| {
        let account = outcome.account(finding);
        let account = account.strip_prefix("error: ").unwrap_or(&account);
        format!("{}:{}: {}: {account}\n", outcome.file, finding.line, finding.level.word())
    });
    let account = tame_lines(&lines.collect::<String>());
    let text = |writer: &mut Writer<W>| writer.write_event(Event::Text(BytesText::new(&account)));
    element(writer, "testcase", &attributes, |writer| match mark(outcome) {
        Some((tag, finding)) => {
            let about = [("message", tame(&finding.message)), ("type", finding.check.name().to_owned())];
            element(writer, tag, &about[..if tag == "skipped" { 1 } else { 2 }], text)
        }
        None if account.is_empty() => Ok(()),
        None => element(writer, "system-out", &[], text),
    })
}

pub fn write(out: &mut impl Write, report: &Report) -> Result<()> {
    let mut writer = Writer::new_with_indent(&mut *out, ' ', 2);
    writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    element(&mut writer, "testsuites", &totals("foldproof", &report.results), |writer| {
        report.results.chunk_by(|a, b| a.file == b.file).try_for_each(|outcomes| {
            element(writer, "testsuite", &totals(&outcomes[0].file, outcomes), |writer| {
                outcomes.iter().try_for_each(|outcome| case(writer, outcome))
            })
        })
    })?;
    writeln!(out)
}
