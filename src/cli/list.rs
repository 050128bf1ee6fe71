//! `list`.

use std::io::{BufWriter, Write};

use super::arguments::{List, ListFormat};
use super::{Failure, output, progress};
use crate::batch::library::{self, Listed};
use crate::batch::{self, files};
use crate::report::Report;
use crate::syntax::{self, Entry};

pub fn list(List { format, prove, checking }: List) -> Result<u8, Failure> {
    let is_wanted = |name: &str| checking.filter.as_ref().is_none_or(|filter| filter.is_match(name));
    let (rules, status): (Vec<Listed>, u8) = if prove {
        let (sources, options) = (files::library(), checking.gate_options());
        let entries: Vec<Entry> = sources.iter().flat_map(syntax::entries).filter(|it| is_wanted(&it.name)).collect();
        let bar = progress::start(entries.len());
        let report = Report::of(batch::check_all(&entries, &options, |_| bar.inc(1)));
        bar.finish_and_clear();
        output::warn_of_cache(&options);
        let status = progress::unless_interrupted(report.exit_status());
        (report.results.into_iter().map(Listed::from).collect(), status)
    } else {
        (library::recorded().into_iter().filter(|rule| is_wanted(&rule.name)).collect(), 0)
    };
    checking.expect_match(rules.len())?;

    let out = &mut BufWriter::new(std::io::stdout().lock());
    match format {
        ListFormat::Markdown => library::write_page(out, &rules)?,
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
