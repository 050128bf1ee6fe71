//! SARIF 2.1.0: a result for each finding.

use std::collections::BTreeSet;
use std::io::{Result, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Check, Finding, Level, Outcome, Report};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const NOT_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

fn result(outcome: &Outcome, finding: &Finding) -> Value {
    // In a message, braces are placeholders and `[text](target)` is a link.
    let text = format!("{}: {}", outcome.title(), outcome.account(finding));
    let text = text.replace('{', "{{").replace('}', "}}").replace("](", "] (");
    let path = utf8_percent_encode(outcome.path(), NOT_IN_PATH);
    let uri = format!("{}{path}", if outcome.file.starts_with('/') { "file://" } else { "" });
    // Either every result has this or none has, and an empty list says that it is not suppressed.
    let suppression = json!({"kind": "external", "justification": "The baseline lists it."});
    json!({
        "suppressions": Vec::from_iter((finding.level == Level::Excused).then_some(suppression)),
        "ruleId": finding.check.name(),
        "level": if finding.level == Level::Excused { "note" } else { finding.level.word() },
        "message": {"text": text},
        "locations": [{
            "physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": finding.line}},
            "logicalLocations": [{"name": outcome.title()}],
        }],
    })
}

pub fn write(out: &mut impl Write, report: &Report) -> Result<()> {
    let checks: BTreeSet<Check> = report.findings().map(|(_, finding)| finding.check).collect();
    let rules = checks.iter().map(|check| json!({"id": check.name(), "shortDescription": {"text": check.meaning()}}));
    let driver = json!({"name": "foldproof", "version": env!("CARGO_PKG_VERSION"), "rules": Vec::from_iter(rules)});
    let results: Vec<Value> = report.findings().map(|(outcome, finding)| result(outcome, finding)).collect();
    let log =
        json!({"$schema": SCHEMA, "version": "2.1.0", "runs": [{"tool": {"driver": driver}, "results": results}]});
    serde_json::to_writer_pretty(&mut *out, &log)?;
    writeln!(out)
}
