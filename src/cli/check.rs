//! `verify` and `validate`.

use std::io::Write;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::Failure;
use super::arguments::{Checking, Format, Validate, Verify};
use crate::batch::{self, Options, files};
use crate::prove;
use crate::report::{self, Outcome, json, text};
use crate::syntax::{self, Entry, Source};

/// What a shell reports for a process that Ctrl-C ended.
const INTERRUPTED: u8 = 130;

pub fn verify(arguments: Verify) -> Result<u8, Failure> {
    let sources = if arguments.paths.is_empty() { files::library() } else { files::find(&arguments.paths) };
    let options = Options { all_widths: arguments.all_widths, ..arguments.checking.options() };
    check(sources.iter().flat_map(syntax::entries).collect(), &arguments.checking, &options)
}

pub fn validate(arguments: Validate) -> Result<u8, Failure> {
    let (before, after) = (Source::load(&arguments.before), Source::load(&arguments.after));
    check(syntax::ll::namesakes(&before, &after), &arguments.checking, &arguments.checking.options())
}

fn check(mut entries: Vec<Entry>, checking: &Checking, options: &Options) -> Result<u8, Failure> {
    let start = Instant::now();
    if let Some(filter) = &checking.filter {
        // A file that cannot be read might have held a match, so its fault stays.
        entries.retain(|entry| filter.is_match(&entry.name) || entry.name.is_empty() && !entry.is_rule);
    }
    // The first Ctrl-C ends the run with what it has; a second ends it at once.
    ctrlc::set_handler(|| {
        if prove::is_interrupted() { std::process::exit(INTERRUPTED.into()) } else { prove::interrupt() }
    })
    .ok();

    let progress = ProgressBar::new(entries.len() as u64);
    progress.set_style(
        ProgressStyle::with_template("{spinner} {bar:30} {pos}/{len} checked, {elapsed}")
            .expect("the template is valid"),
    );
    if !progress.is_hidden() {
        progress.enable_steady_tick(Duration::from_millis(120));
    }
    let failure = Mutex::new(None);
    let outcomes = batch::check_all(&entries, options, |ready: &[Outcome]| {
        progress.inc(1);
        let is_skipped =
            |outcome: &&Outcome| prove::is_interrupted() && outcome.reason.as_deref() == Some("interrupted");
        for outcome in ready.iter().filter(|outcome| checking.format == Format::Text && !is_skipped(outcome)) {
            if let Err(cause) = progress.suspend(|| text::outcome(&mut anstream::stdout().lock(), outcome)) {
                // No one is listening, so there is no point in going on.
                prove::interrupt();
                failure.lock().map(|mut failure| *failure = Some(cause)).ok();
            }
        }
    });
    progress.finish_and_clear();
    if let Ok(Some(cause)) = failure.into_inner() {
        return Err(cause.into());
    }

    match checking.format {
        Format::Json => {
            let mut out = std::io::BufWriter::new(std::io::stdout().lock());
            json::write(&mut out, &outcomes, None).and_then(|()| out.flush())?;
        }
        Format::Text if !outcomes.is_empty() => {
            text::summary(&mut anstream::stdout().lock(), &outcomes, start.elapsed().as_secs_f64())?
        }
        Format::Text => {}
    }
    match &checking.filter {
        Some(filter) if outcomes.is_empty() => {
            Err(Failure::Usage(format!("no rule or function has a name that matches `{filter}`")))
        }
        _ if prove::is_interrupted() => {
            writeln!(anstream::stderr(), "interrupted").ok();
            Ok(INTERRUPTED)
        }
        _ => Ok(report::exit_status(&outcomes)),
    }
}
