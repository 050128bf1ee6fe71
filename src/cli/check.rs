//! `verify` and `validate`.

use std::sync::Mutex;
use std::time::Instant;

use super::arguments::{Checking, Format, Output, Validate, Verify};
use super::{Failure, output, progress};
use crate::batch::{self, Options, files};
use crate::prove;
use crate::report::{Outcome, Report, text};
use crate::syntax::{self, Entry, Source};

pub fn verify(arguments: Verify) -> Result<u8, Failure> {
    let sources = if arguments.paths.is_empty() { files::library() } else { files::find(&arguments.paths) };
    let options = Options { all_widths: arguments.all_widths, ..arguments.checking.options() };
    check(sources.iter().flat_map(syntax::entries).collect(), &arguments.checking, &arguments.output, &options)
}

pub fn validate(arguments: Validate) -> Result<u8, Failure> {
    let (before, after) = (Source::load(&arguments.before), Source::load(&arguments.after));
    check(syntax::ll::namesakes(&before, &after), &arguments.checking, &arguments.output, &arguments.checking.options())
}

fn check(mut entries: Vec<Entry>, checking: &Checking, output: &Output, options: &Options) -> Result<u8, Failure> {
    let start = Instant::now();
    entries.retain(|entry| batch::is_wanted(entry, checking.filter.as_ref()));
    let (bar, failure) = (progress::start(entries.len()), Mutex::new(None));
    let outcomes = batch::check_all(&entries, options, |ready: &[Outcome]| {
        bar.inc(1);
        for outcome in ready.iter().filter(|it| output.format == Format::Text && !batch::was_interrupted(it)) {
            if let Err(cause) = bar.suspend(|| text::outcome(&mut anstream::stdout().lock(), outcome)) {
                // No one is listening, so there is no point in going on.
                prove::interrupt();
                failure.lock().map(|mut failure| *failure = Some(cause)).ok();
            }
        }
    });
    bar.finish_and_clear();
    if let Ok(Some(cause)) = failure.into_inner() {
        return Err(cause.into());
    }

    output::warn_of_cache(options);
    let (report, seconds) = (Report::of(outcomes), start.elapsed().as_secs_f64());
    if output.format != Format::Text {
        output.deliver(&report, seconds)?;
    } else if !entries.is_empty() {
        text::summary(&mut anstream::stdout().lock(), &report, seconds)?;
        output.save(&report, seconds)?;
    }
    checking.expect_match(entries.len())?;
    Ok(progress::unless_interrupted(report.exit_status()))
}

impl Checking {
    pub fn expect_match(&self, count: usize) -> Result<(), Failure> {
        match self.filter.as_ref().filter(|_| count == 0) {
            Some(filter) => Err(Failure::Usage(format!("no rule or function has a name that matches `{filter}`"))),
            None => Ok(()),
        }
    }
}
