//! `rewrite`.

use std::io::Write;
use std::path::Path;
use std::time::Instant;

use super::arguments::{Format, Rewrite};
use super::{Failure, select};
use crate::batch::{files, rewriting};
use crate::engine::{self, Requests, RuleSet, Target};
use crate::ir::Phase;
use crate::prove;
use crate::report::{self, Outcome, Rewriting, Verdict, json, text};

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
            Err(bad) => return report(out, &arguments, &bad, None, start).map(|()| report::exit_status(&bad)),
        };
    }
    let combines = arguments.rules.is_empty() || arguments.with_library;
    loaded.rules.extend(rewriting::library(|phase| match phase {
        Phase::Combine => combines,
        Phase::Always | Phase::Emit => combines || target.is_some(),
        Phase::Legalise => target.is_some(),
    }));

    let graphs = [&arguments.dot_before, &arguments.dot_after];
    let requests = Requests {
        trace: arguments.trace,
        claims: arguments.validate,
        graphs: graphs.iter().any(|path| path.is_some()),
    };
    let filter = arguments.checking.filter.as_ref();
    let rules = RuleSet::new(loaded.rules, target, options.proving());
    let done = engine::rewrite(&file, &rules, |name| filter.is_none_or(|it| it.is_match(name)), requests, options.jobs);
    prove::stop_workers();
    let done = done.map_err(|fault| select::failure(&file, fault))?;
    if let Some(filter) = filter.filter(|_| done.record.functions == 0) {
        return Err(Failure::Usage(format!("no function has a name that matches `{filter}`")));
    }

    let outcomes = if arguments.validate { rewriting::validate(&file, &done.record, &options) } else { Vec::new() };
    for (path, graph) in graphs.into_iter().zip(&done.record.graphs) {
        path.iter().try_for_each(|path| save(path, graph))?;
    }
    match output {
        _ if outcomes.iter().any(|outcome| outcome.verdict == Verdict::Refuted) => {}
        Some(path) => save(path, &done.text)?,
        None => std::io::stdout().write_all(done.text.as_bytes())?,
    }
    report(out, &arguments, &outcomes, Some(&Rewriting::new(&file, &done, loaded.warnings)), start)?;
    Ok(if outcomes.is_empty() { 0 } else { report::exit_status(&outcomes) })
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

/// A file is replaced whole or not at all. A device or a pipe is written as it is.
fn save(path: &Path, text: &str) -> Result<(), Failure> {
    let replace = || {
        let path = path.canonicalize().unwrap_or(path.to_owned());
        let old = path.metadata().ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return std::fs::write(path, text);
        }
        let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        let mut new = tempfile::Builder::new().make_in(folder, |name| std::fs::File::create_new(name))?;
        new.write_all(text.as_bytes())?;
        old.into_iter().try_for_each(|old| new.as_file().set_permissions(old.permissions()))?;
        Ok(new.persist(path).map(drop)?)
    };
    replace().map_err(|cause| Failure::Usage(format!("cannot write {}: {}", path.display(), cause.kind())))
}

fn report(
    out: &mut impl Write,
    arguments: &Rewrite,
    outcomes: &[Outcome],
    run: Option<&Rewriting>,
    start: Instant,
) -> Result<(), Failure> {
    if arguments.checking.format == Format::Json {
        return Ok(json::write(out, outcomes, run).and_then(|()| out.flush())?);
    }
    let seconds = start.elapsed().as_secs_f64();
    if let Some(run) = run {
        run.write_warnings(&mut anstream::stderr().lock())?;
        run.write_trace(out)?;
        if arguments.stats {
            run.write_counts(out)?;
        }
        run.write_summary(out, seconds)?;
    }
    outcomes
        .iter()
        .filter(|outcome| outcome.verdict != Verdict::Proved)
        .try_for_each(|outcome| text::outcome(out, outcome))?;
    if !outcomes.is_empty() {
        text::summary(out, outcomes, seconds)?;
    } else if arguments.validate {
        writeln!(out, "no block has changed, so there is nothing to prove")?;
    }
    Ok(out.flush()?)
}
