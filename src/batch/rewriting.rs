//! The proofs around a run of the engine: of the user's rules before it, and of the changed blocks after it.

use rayon::prelude::*;

use super::{Options, check_all, files};
use crate::engine::{Provenance, Rule, Target};
use crate::ir::{Phase, Span};
use crate::report::{Outcome, Verdict};
use crate::syntax::{self, Diagnostic, Entry, Source};

#[derive(Default)]
pub struct Loaded {
    pub rules: Vec<Rule>,
    pub warnings: Vec<String>,
}

/// The built-in rules that are wanted.
pub fn library(is_wanted: impl Fn(&Entry) -> bool) -> Vec<Rule> {
    let (sources, totals) = (files::library(), super::library::proved_at_every_type());
    let entries: Vec<Entry> = sources.iter().flat_map(syntax::entries).filter(is_wanted).collect();
    let rules = entries.par_iter().flat_map_iter(|entry| {
        let variants = entry.variants().expect("the library can be read").into_iter();
        variants.map(|it| {
            let mut rule =
                Rule::new(&entry.name, entry.phase, Provenance::BuiltIn, it).expect("the library's rules can fire");
            rule.is_total = totals.contains(entry.name.as_str());
            rule
        })
    });
    rules.collect()
}

/// Proves the rules in `sources`. If any is wrong or unreadable, gives the outcomes of those.
pub fn user_rules(sources: &[Source], target: Option<&Target>, options: &Options) -> Result<Loaded, Vec<Outcome>> {
    let entries = sources.iter().flat_map(|file| match file.is_llvm() && file.fault.is_none() {
        true => vec![Entry::fault(
            file,
            "",
            Diagnostic::error(Span::default(), "`--rules` takes `.opt` rules, and this is LLVM IR"),
        )],
        false => syntax::entries(file),
    });
    let entries: Vec<Entry> = entries.collect();
    let (outcomes, mut loaded) = (check_all(&entries, options, |_| {}), Loaded::default());
    let is_bad =
        |outcome: &Outcome| matches!(outcome.verdict, Verdict::Refuted | Verdict::Error) || outcome.has_failed_audit();
    if outcomes.iter().any(is_bad) {
        return Err(outcomes.into_iter().filter(is_bad).collect());
    }
    for (entry, outcome) in entries.iter().zip(outcomes) {
        let place = format!("{}:{}", outcome.file, outcome.line);
        let name = if entry.name.is_empty() { &place } else { &entry.name };
        let provenance = if outcome.verdict == Verdict::Proved && !outcome.assumes_whole_lanes {
            Provenance::Proved
        } else {
            Provenance::Open
        };
        let rules: Result<Vec<Rule>, String> = match (outcome.verdict, entry.variants()) {
            (Verdict::Proved | Verdict::Unknown, Ok(_)) if entry.phase == Phase::Legalise && target.is_none() => {
                Err("it legalises, and there is no `--target`".to_owned())
            }
            (Verdict::Proved | Verdict::Unknown, Ok(variants)) => {
                variants.into_iter().map(|it| Rule::new(name, entry.phase, provenance, it)).collect()
            }
            _ => Err(outcome.reason.unwrap_or_default()),
        };
        match rules {
            Ok(rules) => loaded.rules.extend(rules),
            Err(reason) => loaded.warnings.push(format!("{place}: `{name}` cannot fire: {reason}")),
        }
    }
    Ok(loaded)
}

/// Reads `output` back, and proves each block of it that has changed against `file`.
pub fn validate(file: &Source, output: &str, options: &Options) -> Vec<Outcome> {
    let output = Source::new(format!("{}, rewritten", file.path), output);
    let (entries, spans): (Vec<Entry>, Vec<Span>) = syntax::ll::changed_blocks(file, &output).into_iter().unzip();
    let outcomes = check_all(&entries, options, |_| {}).into_iter().zip(spans);
    outcomes.map(|(outcome, span)| outcome.moved_to(file, span)).collect()
}
