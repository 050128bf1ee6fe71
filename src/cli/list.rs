//! `list`.

use std::io::{BufWriter, Write};

use super::arguments::{List, ListFormat};
use super::failure::Failure;
use super::{output, progress};
use crate::batch::library::{self, Listed};
use crate::batch::{Verifier, files, lock};
use crate::report::Report;
use crate::syntax::{self, Entry};

pub fn list(List { format, prove, checking }: List) -> Result<u8, Failure> {
    let sources = files::library();
    let entries: Vec<Entry> = sources.iter().flat_map(syntax::entries).filter(|it| checking.wants(it)).collect();
    let (rules, status): (Vec<Listed>, u8) = if prove {
        let verifier = &Verifier::new(checking.gate_options());
        let bar = progress::start(entries.len(), verifier);
        let report = Report::of(verifier.check_all(&entries, |_| bar.inc(1)));
        bar.finish_and_clear();
        output::warn_of_files(verifier);
        output::show_timings(&report.results)?;
        let status = progress::unless_interrupted(report.exit_status(), verifier);
        (report.results.into_iter().map(Listed::from).collect(), status)
    } else {
        (library::recorded(&entries), 0)
    };
    checking.expect_match(rules.len())?;

    let out = &mut BufWriter::new(std::io::stdout().lock());
    match format {
        ListFormat::Markdown => library::write_page(out, &rules)?,
        ListFormat::Lock => {
            lock::write(out, entries.iter().zip(&rules).filter_map(|(entry, it)| Some((entry, it.scope.as_ref()?))))?
        }
        ListFormat::Json => writeln!(out, "{:#}", serde_json::json!({"schema": 1, "rules": rules}))?,
        ListFormat::Text => {
            let width = rules.iter().map(|rule| rule.name.len()).max().unwrap_or(0);
            rules.iter().try_for_each(|rule| writeln!(out, "{:width$}  {}", rule.name, rule.covered))?;
            let every = rules.iter().filter(|rule| rule.every_width).count();
            writeln!(out, "{} listed, {every} at every width", rules.len())?;
        }
    }
    Ok(out.flush().map(|()| status)?)
}
