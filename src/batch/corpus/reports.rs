//! Stored reports: reading them, joining shards, and telling what has changed.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use crate::batch::Refusal;
use crate::report::{Change, CorpusRun, Outcome, Report};
use crate::syntax::Source;

/// A report may be larger than any input.
pub fn load(path: &Path) -> Result<Report, Refusal> {
    let text = std::fs::read_to_string(path)
        .map_err(|cause| Refusal::Said(format!("cannot read {}: {cause}", path.display())))?;
    let text = text.trim_start_matches('\u{feff}');
    Report::read(text).map_err(|fault| Refusal::at(&Source::new(path.display().to_string(), text))(fault))
}

pub fn merge(paths: &[PathBuf]) -> Result<Report, Refusal> {
    let (mut results, mut seen) = (Vec::new(), IndexMap::<u32, (&Path, CorpusRun)>::new());
    for path in paths {
        let (report, name) = (load(path)?, path.display());
        let refuse = |what: String| Err(Refusal::Said(format!("{name} {what}")));
        let Some(run) = report.corpus.filter(|run| (1..=run.shards).contains(&run.shard)) else {
            return refuse("is not a report of `foldproof corpus`".to_owned());
        };
        match (seen.first().map(|(_, first)| first), seen.get(&run.shard)) {
            (Some((other, first)), _) if first.shards != run.shards => {
                return refuse(format!(
                    "is one of {} shards, but {} is one of {}",
                    run.shards,
                    other.display(),
                    first.shards
                ));
            }
            (Some((other, first)), _) if first.inputs != run.inputs => {
                return refuse(format!("does not match {}: their files, options or versions differ", other.display()));
            }
            (_, Some((other, _))) => {
                return refuse(format!("repeats shard {}, which {} has", run.shard, other.display()));
            }
            _ if report.results.len() != run.cases => {
                return refuse(format!("has {} results, but its shard has {} cases", report.results.len(), run.cases));
            }
            _ => results.extend(report.results),
        }
        seen.insert(run.shard, (path, run));
    }
    let (_, first) = &seen[0];
    let missing: Vec<String> =
        (1..=first.shards).filter(|it| !seen.contains_key(it)).take(20).map(|it| it.to_string()).collect();
    if !missing.is_empty() {
        return Err(Refusal::Said(format!("of {} shards, these are missing: {}", first.shards, missing.join(", "))));
    }
    results.sort_by_key(|outcome: &Outcome| outcome.case);
    if let Some([twice, _]) = results.array_windows().find(|[a, b]| a.case == b.case) {
        return Err(Refusal::Said(format!("the shards repeat the case at {}:{}", twice.file, twice.line)));
    }
    let mut report = Report::of(results);
    let finished = seen.values().filter_map(|(_, run)| run.finished).max();
    let mut skipped_passes = BTreeMap::new();
    for (name, count) in seen.values().flat_map(|(_, run)| &run.skipped_passes) {
        *skipped_passes.entry(name.clone()).or_default() += count;
    }
    report.corpus = Some(CorpusRun {
        skipped_passes,
        shard: 1,
        shards: 1,
        cases: report.results.len(),
        finished,
        earlier_finished: None,
        ..first.clone()
    });
    Ok(report)
}

/// Each case's standing, by its file, its name and how many namesakes come before it.
fn standings(report: &Report) -> IndexMap<(&str, &str, usize), String> {
    let mut counts: HashMap<(&str, &str), usize> = HashMap::new();
    let standings = report.results.iter().map(|it| {
        let count = counts.entry((&it.file, &it.name)).and_modify(|count| *count += 1).or_default();
        let standing = format!("{}{}", it.verdict.word(), if it.every_width { " at every width" } else { "" });
        ((it.file.as_str(), it.name.as_str(), *count), standing)
    });
    standings.collect()
}

fn changes(earlier: &Report, now: &Report) -> Vec<Change> {
    let shard = |report: &Report| report.corpus.as_ref().map_or((1, 1), |run| (run.shard, run.shards));
    let (before, after) = (standings(earlier), standings(now));
    // What another shard has is not gone.
    let gone = before.keys().filter(|key| shard(earlier) == shard(now) && !after.contains_key(*key));
    let changed = after.keys().filter(|key| before.get(*key) != after.get(*key)).chain(gone);
    let change = |key: &(&str, &str, usize)| Change {
        file: key.0.to_owned(),
        name: key.1.to_owned(),
        before: before.get(key).cloned(),
        after: after.get(key).cloned(),
    };
    changed.map(change).collect()
}

/// Notes in `report` what has changed, and since when.
pub fn compare(earlier: &Report, report: &mut Report) {
    report.changes = Some(changes(earlier, report));
    if let Some(run) = &mut report.corpus {
        run.earlier_finished = earlier.corpus.as_ref().and_then(|run| run.finished);
    }
}
