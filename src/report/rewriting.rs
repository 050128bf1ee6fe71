//! What a run of the engine did.

use std::collections::BTreeMap;
use std::io::{Result, Write};

use serde::Serialize;

use super::style::tame;
use crate::engine::{Rewritten, SourceLocation};
use crate::syntax::Source;

/// It serialises as the JSON report's `rewrite`.
#[derive(Serialize)]
pub struct Rewriting {
    file: String,
    functions: usize,
    instructions_before: usize,
    instructions_after: usize,
    firings: BTreeMap<String, usize>,
    trace: Vec<Firing>,
    not_legalised: Vec<Leftover>,
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct Firing {
    line: usize,
    function: String,
    rule: String,
    #[serde(rename = "type")]
    ty: String,
}

#[derive(Serialize)]
struct Leftover {
    line: usize,
    function: String,
    operation: String,
}

impl Rewriting {
    pub fn new(
        file: &Source,
        Rewritten { record: done, unproved, .. }: &Rewritten,
        warnings: Vec<String>,
    ) -> Rewriting {
        let line = |site: &SourceLocation| file.position(site.span.start).0;
        let firing = |(site, rule, ty): &(SourceLocation, String, String)| Firing {
            line: line(site),
            function: site.function.clone(),
            rule: rule.clone(),
            ty: ty.clone(),
        };
        let leftover = |(site, operation): &(SourceLocation, String)| Leftover {
            line: line(site),
            function: site.function.clone(),
            operation: operation.clone(),
        };
        let mut not_legalised: Vec<Leftover> = done.leftovers.iter().map(leftover).collect();
        not_legalised.sort_by_key(|leftover| leftover.line);
        Rewriting {
            file: file.path.clone(),
            functions: done.functions,
            instructions_before: done.instructions[0],
            instructions_after: done.instructions[1],
            firings: done.firings.clone(),
            trace: done.trace.iter().map(firing).collect(),
            not_legalised,
            warnings: [warnings, unproved.clone()].concat(),
        }
    }

    pub fn all_warnings(&self) -> impl Iterator<Item = String> {
        let leftovers = self.not_legalised.iter().map(|Leftover { line, function, operation }| {
            format!("{}:{line}: in @{function}, no rule legalises `{operation}`, so it is left", self.file)
        });
        self.warnings.iter().cloned().chain(leftovers)
    }

    pub fn write_warnings(&self, out: &mut impl Write) -> Result<()> {
        self.all_warnings().try_for_each(|warning| writeln!(out, "warning: {}", tame(&warning)))
    }

    pub fn write_trace(&self, out: &mut impl Write) -> Result<()> {
        self.trace.iter().try_for_each(|Firing { line, function, rule, ty }| {
            writeln!(out, "{}", tame(&format!("{}:{line}: @{function}: {rule} at {ty}", self.file)))
        })
    }

    pub fn write_counts(&self, out: &mut impl Write) -> Result<()> {
        let mut counts: Vec<(&String, &usize)> = self.firings.iter().collect();
        counts.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
        counts.into_iter().try_for_each(|(rule, count)| writeln!(out, "{count:>8}  {}", tame(rule)))
    }

    pub fn write_summary(&self, out: &mut impl Write, seconds: f64) -> Result<()> {
        let counted = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        writeln!(
            out,
            "{}, {}: {} became {} in {seconds:.2} s",
            counted(self.functions, "function"),
            counted(self.firings.values().sum(), "firing"),
            counted(self.instructions_before, "instruction"),
            self.instructions_after
        )
    }
}
