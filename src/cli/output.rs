//! Sends a report, in the formats asked for, to a stream and to files.

use std::io::{BufWriter, Write};
use std::path::Path;

use super::arguments::{Format, Output};
use super::failure::Failure;
use crate::batch::{Refusal, Verifier, files};
use crate::report::{Outcome, Report, github, html, junit, markdown, sarif, tame, text};

/// As text, it is what needs attention and then the totals.
pub fn write(mut out: &mut dyn Write, format: Format, report: &Report, seconds: f64) -> std::io::Result<()> {
    match format {
        Format::Json => report.write_json(&mut out),
        Format::Junit => junit::write(&mut out, report),
        Format::Sarif => sarif::write(&mut out, report),
        Format::Github => github::write(&mut out, report),
        Format::Markdown => markdown::write(&mut out, report),
        Format::Html => html::write(&mut out, report),
        Format::Text if report.corpus.is_some() => text::corpus(&mut out, report, seconds),
        Format::Text => {
            let mut notable = report.results.iter().filter(|outcome| outcome.is_notable());
            notable.try_for_each(|outcome| text::outcome(&mut out, outcome))?;
            text::summary(&mut out, report, seconds).and_then(|()| text::conclusion(&mut out, report))
        }
    }
}

pub fn save(path: &Path, format: Format, report: &Report, seconds: f64) -> Result<(), Refusal> {
    let write = |out: &mut dyn Write| match format {
        Format::Text => {
            let mut plain = anstream::StripStream::new(Vec::new());
            write(&mut plain, format, report, seconds).and_then(|()| out.write_all(&plain.into_inner()))
        }
        _ => write(out, format, report, seconds),
    };
    files::save(path, write).map_err(Refusal::to_write(path))
}

impl Output {
    pub fn save(&self, report: &Report, seconds: f64) -> Result<(), Failure> {
        Ok(self.files.iter().try_for_each(|(format, path)| save(path, *format, report, seconds))?)
    }

    /// Gives the exit status.
    pub fn deliver(&self, report: &Report, seconds: f64) -> Result<u8, Failure> {
        let saved = self.save(report, seconds);
        let stream: Box<dyn Write> =
            if self.format == Format::Text { Box::new(anstream::stdout()) } else { Box::new(std::io::stdout()) };
        let mut out = BufWriter::new(stream);
        write(&mut out, self.format, report, seconds).and_then(|()| out.flush())?;
        saved.map(|()| report.exit_status())
    }
}

pub fn note(message: impl std::fmt::Display) {
    writeln!(anstream::stderr(), "{}", tame(&message.to_string())).ok();
}

pub fn warn_of_files(verifier: &Verifier) {
    verifier.complaints().for_each(|it| note(format_args!("warning: {it}")));
}

/// For `-v`, where the outcomes are not the command's output.
pub fn show_timings(outcomes: &[Outcome]) -> std::io::Result<()> {
    outcomes.iter().filter(|it| !it.methods.is_empty()).try_for_each(|it| text::outcome(&mut anstream::stderr(), it))
}
