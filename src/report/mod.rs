//! One result type, and one file for each way to print it.

mod document;
mod explain;
mod finding;
pub mod github;
pub mod html;
pub mod junit;
pub mod markdown;
mod rewriting;
pub mod sarif;
pub mod text;
pub mod value;

use serde::{Deserialize, Serialize};

pub use document::{Change, CorpusRun, Report};
pub use finding::{Check, Finding, Level};
pub use rewriting::Rewriting;

use crate::ir::{Side, Span};
use crate::prove::{self, GaveUp};
use crate::syntax::{Diagnostic, Entry, Severity, Source};

/// A longer line is not shown beside its fault.
const LONGEST_EXCERPT: usize = 4000;

/// What became of one rule or function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    /// Right for all that [`Outcome::covered`] says.
    Proved,
    /// Wrong: there is a counterexample, and the interpreter has replayed it.
    Refuted,
    /// Neither proved nor refuted, as when time ran out.
    Unknown,
    /// It uses something that is not modelled.
    Unsupported,
    /// Its types or its precondition can never hold.
    Vacuous,
    /// It could not be read.
    Error,
}

/// The result for one rule or function. It serialises as an element of the JSON report's `results`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The path as it was given.
    pub file: String,
    /// The first line that is not a comment, from 1.
    pub line: usize,
    /// A rule's `Name:`, or the source function's name without `@`.
    pub name: String,
    /// Only [`Verdict::Proved`] says that it is right.
    pub verdict: Verdict,
    /// True only for a proof that holds at unbounded width.
    pub every_width: bool,
    /// What was proved, in words.
    pub covered: String,
    /// Wall time.
    pub seconds: f64,
    pub(crate) counterexample: Option<explain::Counterexample>,
    pub(crate) provers: Vec<String>,
    /// Why the verdict is not `proved`.
    pub reason: Option<String>,
    pub(crate) diagnostic: Option<Fault>,
    /// The counterexample or the fault, as the text report shows it.
    pub(crate) explanation: Option<String>,
    #[serde(default)]
    pub(crate) findings: Vec<Finding>,
    #[serde(default)]
    pub(crate) cached: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) audit: Option<prove::Audit>,
    /// In a corpus: the verdicts that its file allows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) expected: Option<Vec<Verdict>>,
    /// In a corpus: its file's number, and its own in that file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) case: Option<[usize; 2]>,
    /// It claims widths without end, and was proved only up to the usual limit.
    #[serde(skip)]
    pub(crate) stops_short: bool,
    /// No width and no lane count that it claims is left out.
    #[serde(skip)]
    pub(crate) is_total: bool,
    /// Partly undef inputs were asked for, and the proof leaves them out.
    #[serde(skip)]
    pub(crate) assumes_whole_lanes: bool,
}

/// Where an input is wrong or unsupported.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fault {
    file: String,
    line: usize,
    column: usize,
    message: String,
    hint: Option<String>,
    /// The line's text, and the part of it that is at fault.
    #[serde(skip)]
    excerpt: (String, Span),
}

impl Verdict {
    pub(crate) const ALL: [Verdict; 6] =
        [Self::Proved, Self::Refuted, Self::Unknown, Self::Unsupported, Self::Vacuous, Self::Error];

    pub(crate) fn word(self) -> &'static str {
        ["proved", "refuted", "unknown", "unsupported", "vacuous", "error"][self as usize]
    }
}

impl Fault {
    pub fn new(file: &Source, diagnostic: Diagnostic) -> Fault {
        let (line, column) = file.position(diagnostic.span.start);
        let text = Some(file.line(line)).filter(|it| it.len() <= LONGEST_EXCERPT && diagnostic.span != Span::default());
        let text = text.unwrap_or("");
        let start = text.char_indices().nth(column - 1).map_or(text.len(), |(offset, _)| offset);
        let span =
            Span { start, end: (start + diagnostic.span.end.saturating_sub(diagnostic.span.start)).min(text.len()) };
        Fault {
            file: file.path.clone(),
            line,
            column,
            message: diagnostic.message,
            hint: diagnostic.hint,
            excerpt: (text.to_owned(), span),
        }
    }
}

impl Outcome {
    pub(crate) fn bare(entry: &Entry, verdict: Verdict, reason: Option<String>) -> Outcome {
        let check = match verdict {
            Verdict::Proved => None,
            Verdict::Refuted => Some(Check::Refuted),
            Verdict::Unknown | Verdict::Unsupported => Some(Check::Undecided),
            Verdict::Vacuous => Some(Check::Vacuous),
            Verdict::Error => Some(Check::Unreadable),
        };
        let findings = check.zip(reason.clone()).map(|(check, message)| Finding {
            check,
            level: Level::Error,
            line: entry.line(),
            message,
        });
        Outcome {
            file: entry.sides[0].file.path.clone(),
            line: entry.line(),
            name: entry.name.clone(),
            verdict,
            every_width: false,
            covered: String::new(),
            seconds: 0.0,
            counterexample: None,
            provers: Vec::new(),
            reason,
            diagnostic: None,
            explanation: None,
            findings: findings.into_iter().collect(),
            cached: false,
            audit: None,
            expected: None,
            case: None,
            stops_short: false,
            is_total: false,
            assumes_whole_lanes: false,
        }
    }

    /// Its name or, with none, its place.
    pub(crate) fn title(&self) -> String {
        if self.name.is_empty() { format!("{}:{}", self.file, self.line) } else { self.name.clone() }
    }

    pub(crate) fn needs(&self) -> Option<prove::Needs> {
        self.counterexample.as_ref()?.needs
    }

    /// Its file as a repository's host names it.
    fn path(&self) -> &str {
        self.file.trim_start_matches("./")
    }

    /// All that there is to say of one of its findings.
    fn account(&self, finding: &Finding) -> String {
        match &self.explanation {
            Some(explanation) if finding.check.is_of_verdict() => explanation.trim().to_owned(),
            Some(explanation) => format!("{}\n{}", finding.message, explanation.trim_end()),
            None => finding.message.clone(),
        }
    }

    fn explained(self) -> Outcome {
        Outcome { explanation: text::explanation(&self), ..self }
    }

    /// Frees what only the coloured text needs.
    pub(crate) fn shed_listings(&mut self) {
        self.counterexample.iter_mut().for_each(|found| found.listings = Vec::new());
    }

    /// For a claim that was made from the input, and so is in no file that a command could replay.
    pub(crate) fn moved_to(mut self, file: &Source, span: Span) -> Outcome {
        self.counterexample.iter_mut().for_each(|found| found.commands.clear());
        let line = file.position(span.start).0;
        self.findings.iter_mut().for_each(|finding| finding.line = line);
        Outcome { file: file.path.clone(), line, ..self }.explained()
    }

    pub(crate) fn undecided(entry: &Entry, reason: String) -> Outcome {
        Outcome::bare(entry, Verdict::Unknown, Some(reason))
    }

    pub(crate) fn failed_audit(entry: &Entry, reason: String) -> Outcome {
        let mut outcome = Outcome::undecided(entry, reason);
        outcome.findings[0].check = Check::Audit;
        outcome
    }

    pub(crate) fn has_failed_audit(&self) -> bool {
        self.findings.iter().any(|finding| finding.check == Check::Audit)
    }

    pub(crate) fn unread(entry: &Entry, diagnostic: Diagnostic) -> Outcome {
        let verdict = if diagnostic.severity == Severity::Error { Verdict::Error } else { Verdict::Unsupported };
        let fault = Fault::new(entry.sides[usize::from(diagnostic.side == Side::Target)].file, diagnostic);
        let mut outcome = Outcome::bare(entry, verdict, Some(fault.message.clone()));
        if fault.file == outcome.file {
            outcome.findings[0].line = fault.line;
        }
        Outcome { diagnostic: Some(fault), ..outcome }.explained()
    }

    /// `lifted` says that the claim is not the entry as written, but its lifting to all widths.
    pub(crate) fn checked(entry: &Entry, verdict: prove::Verdict, lifted: bool) -> Outcome {
        match verdict {
            prove::Verdict::Proved(coverage) => Outcome {
                every_width: coverage.every_width,
                stops_short: coverage.stops_short,
                is_total: coverage.is_total,
                assumes_whole_lanes: coverage.provers.assumes_whole_lanes(),
                covered: coverage.text,
                provers: coverage.provers.names(),
                ..Outcome::bare(entry, Verdict::Proved, None)
            },
            prove::Verdict::Refuted(found) => {
                let counterexample = explain::explain(entry, &found, lifted);
                Outcome {
                    counterexample: Some(counterexample.clone()),
                    ..Outcome::bare(entry, Verdict::Refuted, Some(counterexample.cause))
                }
                .explained()
            }
            prove::Verdict::Vacuous(reason) => Outcome::bare(entry, Verdict::Vacuous, Some(reason)),
            prove::Verdict::Unknown(gave_up, covered) => {
                let reason = match gave_up {
                    GaveUp::Time => "time ran out; `--timeout` gives more".to_owned(),
                    GaveUp::Memory => "the solver ran out of memory; `--memory` gives more".to_owned(),
                    GaveUp::Other(reason) => reason,
                };
                Outcome { covered, ..Outcome::undecided(entry, reason) }
            }
        }
    }
}
