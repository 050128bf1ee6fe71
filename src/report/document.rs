//! A whole report. As JSON it is also what `merge` and later runs read. Within a schema version, fields are only added.

use std::collections::BTreeMap;
use std::io::Write;

use serde::{Deserialize, Serialize};

use super::finding::{Finding, Level};
use super::{Outcome, Rewriting, Verdict};
use crate::ir::Span;
use crate::prove::Needs;
use crate::syntax::{Diagnostic, Parsed};

const SCHEMA: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Report {
    schema: u32,
    pub results: Vec<Outcome>,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub rewrite: Option<Rewriting>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub corpus: Option<CorpusRun>,
    /// What differs from an earlier report.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changes: Option<Vec<Change>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct CorpusRun {
    /// A digest of the files, the options and the versions, which all shards of a run share.
    pub inputs: String,
    /// From 1.
    pub shard: u32,
    pub shards: u32,
    /// How many results the report must have.
    pub cases: usize,
    /// With `--each-pass`: how often each interprocedural pass ran, and was not checked.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub skipped_passes: BTreeMap<String, usize>,
    /// In seconds since 1970. Older reports lack it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub finished: Option<u64>,
    /// The same of the report that `changes` compares with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub earlier_finished: Option<u64>,
}

/// A side is `None` where the case is absent.
#[derive(Serialize, Deserialize)]
pub struct Change {
    pub file: String,
    pub name: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

impl Report {
    pub fn of(results: Vec<Outcome>) -> Report {
        Report { schema: SCHEMA, results, rewrite: None, corpus: None, changes: None }
    }

    pub fn read(text: &str) -> Parsed<Report> {
        #[derive(Deserialize)]
        struct Versioned {
            schema: u32,
        }
        let fault = |cause: serde_json::Error| {
            let start = text.split_inclusive('\n').take(cause.line().saturating_sub(1)).map(str::len).sum();
            Diagnostic::error(Span { start, end: start }, format!("this is not a whole JSON report: {cause}"))
        };
        match serde_json::from_str(text).map_err(fault)? {
            Versioned { schema: SCHEMA } => serde_json::from_str(text).map_err(fault),
            Versioned { schema } => Err(Diagnostic::error(Span::default(), format!("this report has schema {schema}"))
                .hint(format!("this foldproof reads schema {SCHEMA}"))),
        }
    }

    /// Frees all but what a later run compares with.
    pub fn bare(mut self) -> Report {
        self.results.iter_mut().for_each(|it| (it.counterexample, it.explanation) = (None, None));
        self
    }

    pub fn write_json(&self, out: &mut impl Write) -> std::io::Result<()> {
        serde_json::to_writer_pretty(&mut *out, self)?;
        writeln!(out)
    }

    pub fn findings(&self) -> impl Iterator<Item = (&Outcome, &Finding)> {
        self.results.iter().flat_map(|outcome| outcome.findings.iter().map(move |finding| (outcome, finding)))
    }

    /// The refutations by what they need, the plain ones first.
    pub fn by_needs(&self) -> BTreeMap<Needs, Vec<&Outcome>> {
        let mut groups: BTreeMap<Needs, Vec<&Outcome>> = BTreeMap::new();
        for (needs, outcome) in self.results.iter().filter_map(|outcome| Some((outcome.needs()?, outcome))) {
            groups.entry(needs).or_default().push(outcome);
        }
        groups
    }

    /// What has no definition, with how many rules stop at it. The commonest comes first.
    pub fn undefined(&self) -> Vec<(&str, usize)> {
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        self.results.iter().filter_map(|it| it.undefined.as_deref()).for_each(|it| *counts.entry(it).or_default() += 1);
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        counts
    }

    pub fn count(&self, level: Level) -> usize {
        self.findings().filter(|(_, finding)| finding.level == level).count()
    }

    /// 0 with no error; 1 if one is about a decided verdict; else 2 for bad input; else 3.
    pub fn exit_status(&self) -> u8 {
        let errors = self.findings().filter(|(_, finding)| finding.level == Level::Error);
        let statuses = errors.map(|(outcome, _)| match outcome.verdict {
            Verdict::Refuted => 1,
            Verdict::Proved if outcome.expected.is_some() => 1,
            Verdict::Error => 2,
            _ => 3,
        });
        statuses.min().unwrap_or(0)
    }

    /// As `3 proved (2 at every width), 1 refuted`. `styled` dresses each count.
    pub fn totals(&self, styled: impl Fn(Verdict, String) -> String) -> String {
        let counts = Verdict::ALL.into_iter().filter_map(|verdict| {
            let own = || self.results.iter().filter(move |outcome| outcome.verdict == verdict);
            let (count, every) = (own().count(), own().filter(|outcome| outcome.every_width).count());
            let plural = if verdict == Verdict::Error && count > 1 { "s" } else { "" };
            let every = if every > 0 { format!(" ({every} at every width)") } else { String::new() };
            (count > 0).then(|| styled(verdict, format!("{count} {}{plural}", verdict.word())) + &every)
        });
        Some(counts.collect::<Vec<_>>().join(", ")).filter(|it| !it.is_empty()).unwrap_or("nothing checked".to_owned())
    }

    /// As `failed: 1 error, 2 warnings`.
    pub fn conclusion(&self) -> String {
        let counts = [Level::Error, Level::Warning, Level::Excused].into_iter().filter_map(|level| {
            let count = Some(self.count(level)).filter(|count| *count > 0)?;
            Some(format!("{count} {}{}", level.word(), if count > 1 && level != Level::Excused { "s" } else { "" }))
        });
        let (word, counts) = (if self.exit_status() == 0 { "passed" } else { "failed" }, Vec::from_iter(counts));
        if counts.is_empty() { word.to_owned() } else { format!("{word}: {}", counts.join(", ")) }
    }
}
