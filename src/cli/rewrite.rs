//! `rewrite`.

use std::io::Write;
use std::path::Path;
use std::time::Instant;

use super::arguments::{Format, Rewrite};
use super::{Failure, output, select};
use crate::batch::{Refusal, files, rewriting};
use crate::engine::{self, Requests, RuleSet, Target};
use crate::ir::Phase;
use crate::prove;
use crate::report::{Outcome, Report, Rewriting, Verdict, text};

pub fn rewrite(arguments: Rewrite) -> Result<u8, Failure> {
    let (start, options) = (Instant::now(), arguments.checking.options());
    let (file, target) = (select::load(&arguments.input)?, arguments.target.as_deref().map(target).transpose()?);
    let output = arguments.output.as_deref().filter(|path| *path != Path::new("-"));
    // The report keeps out of the module's way.
    let mut out: Box<dyn Write> =
        if output.is_some() { Box::new(anstream::stdout()) } else { Box::new(anstream::stderr()) };
    let out = &mut std::io::BufWriter::new(&mut out);

    let mut loaded = rewriting::Loaded::default();
    if !arguments.rules.is_empty() {
        loaded = match rewriting::user_rules(&files::find(&arguments.rules), target.as_ref(), &options) {
            Ok(loaded) => loaded,
            Err(bad) => return report(out, &arguments, bad, None, start),
        };
    }
    let combines = arguments.rules.is_empty() || arguments.with_library;
    loaded.rules.extend(rewriting::library(|entry| match entry.phase {
        _ if entry.needs_target && target.is_none() => false,
        Phase::Combine => combines,
        Phase::Always | Phase::Emit => combines || target.is_some(),
        Phase::Legalise => target.is_some(),
    }));

    let graphs = [&arguments.dot_before, &arguments.dot_after];
    let requests = Requests { trace: arguments.trace, graphs: graphs.iter().any(|path| path.is_some()) };
    let filter = arguments.checking.filter.as_ref();
    let rules = RuleSet::new(loaded.rules, target, options.proving());
    let done = engine::rewrite(&file, &rules, |name| filter.is_none_or(|it| it.is_match(name)), requests, options.jobs);
    prove::stop_workers();
    let done = done.map_err(|fault| select::failure(&file, fault))?;
    if let Some(filter) = filter.filter(|_| done.record.functions == 0) {
        return Err(Failure::Usage(format!("no function has a name that matches `{filter}`")));
    }

    let outcomes = if arguments.validate { rewriting::validate(&file, &done.text, &options) } else { Vec::new() };
    for (path, graph) in graphs.into_iter().zip(&done.record.graphs) {
        path.iter().try_for_each(|path| save(path, graph))?;
    }
    match output {
        _ if outcomes.iter().any(|outcome| outcome.verdict == Verdict::Refuted) => {}
        Some(path) => save(path, &done.text)?,
        None => std::io::stdout().write_all(done.text.as_bytes())?,
    }
    report(out, &arguments, outcomes, Some(Rewriting::new(&file, &done, loaded.warnings)), start)
}

fn target(name: &Path) -> Result<Target, Failure> {
    let file = match name.to_str().and_then(Target::built_in) {
        Some(file) => file,
        None if name.exists() || name.extension().is_some() => select::load(name)?,
        None => {
            let known = Target::built_in_names().join(", ");
            return Err(Failure::Usage(format!(
                "there is no target `{}`; give a .toml file, or one of: {known}",
                name.display()
            )));
        }
    };
    Target::read(&file).map_err(|fault| select::failure(&file, fault))
}

fn save(path: &Path, text: &str) -> Result<(), Failure> {
    Ok(files::save(path, |out| out.write_all(text.as_bytes())).map_err(Refusal::to_write(path))?)
}

/// Gives the exit status.
fn report(
    out: &mut impl Write,
    arguments: &Rewrite,
    outcomes: Vec<Outcome>,
    run: Option<Rewriting>,
    start: Instant,
) -> Result<u8, Failure> {
    let (mut report, seconds) = (Report::of(outcomes), start.elapsed().as_secs_f64());
    report.rewrite = run;
    match arguments.reports.format {
        Format::Text => write_text(out, arguments, &report, seconds),
        format => output::write(out, format, &report, seconds),
    }?;
    out.flush()?;
    arguments.reports.save(&report, seconds).map(|()| report.exit_status())
}

fn write_text(out: &mut impl Write, arguments: &Rewrite, report: &Report, seconds: f64) -> std::io::Result<()> {
    if let Some(run) = &report.rewrite {
        run.write_warnings(&mut anstream::stderr().lock())?;
        run.write_trace(out)?;
        if arguments.stats {
            run.write_counts(out)?;
        }
        run.write_summary(out, seconds)?;
    }
    let mut unproved = report.results.iter().filter(|outcome| outcome.verdict != Verdict::Proved);
    unproved.try_for_each(|outcome| text::outcome(out, outcome))?;
    match report.results.is_empty() {
        false => text::summary(out, report, seconds),
        true if arguments.validate => writeln!(out, "no block has changed, so there is nothing to prove"),
        true => Ok(()),
    }
}
