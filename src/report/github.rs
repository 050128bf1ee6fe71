//! GitHub Actions' workflow commands: an annotation for each finding.

use std::io::{Result, Write};

use super::style::tame_lines;
use super::{Level, Report};

fn data(text: &str) -> String {
    tame_lines(text).replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

pub fn write(out: &mut impl Write, report: &Report) -> Result<()> {
    for (outcome, finding) in report.findings() {
        writeln!(
            out,
            "::{} file={},line={},title={}::{}",
            if finding.level == Level::Excused { "notice" } else { finding.level.word() },
            property(outcome.path()),
            finding.line,
            property(&format!("{} ({})", outcome.title(), finding.check.name())),
            data(&outcome.account(finding))
        )?;
    }
    writeln!(out, "{}; {}", report.totals(|_, count| count), report.conclusion())
}
