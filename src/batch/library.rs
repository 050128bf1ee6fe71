//! The library's rules with what each is proved for, as `list` and `docs/library.md` show them.

use std::collections::{HashMap, HashSet};
use std::io::Write;

use serde::Serialize;

use super::files;
use crate::report::Outcome;
use crate::syntax::{self, Entry};

/// `list --prove` writes it, and CI holds it to the proofs, so that a plain `list` need not wait for them.
const PAGE: &str = include_str!("../../docs/library.md");
const HEADING: &str = "# The library

`foldproof list --prove --format markdown` writes this page. A rule marked ∞ is proved at unbounded width.

| rule | file | | proved for |
|---|---|---|---|";

#[derive(Serialize)]
pub struct Listed {
    pub name: String,
    pub file: String,
    pub line: usize,
    pub every_width: bool,
    pub covered: String,
}

impl From<Outcome> for Listed {
    fn from(Outcome { name, file, line, every_width, covered, reason, .. }: Outcome) -> Listed {
        let covered = reason.map_or(covered, |reason| format!("nothing: {reason}"));
        Listed { name, file, line, every_width, covered }
    }
}

/// The page's rows: by name, whether the proof is at every width, and what it covers.
fn rows() -> HashMap<&'static str, (bool, String)> {
    let rows = PAGE.lines().filter_map(|line| {
        let [name, _, mark, covered] = line.strip_prefix("| `")?.split('|').take(4).collect::<Vec<_>>()[..] else {
            return None;
        };
        Some((name.strip_suffix("` ")?, (mark.contains('∞'), covered.trim().replace("\\*", "*"))))
    });
    rows.collect()
}

/// The rules whose proofs leave out no width and no lane count, so that the engine need never prove them again.
pub fn proved_at_every_type() -> HashSet<&'static str> {
    // Any width that was proved one by one, and any lane count that was listed, is written with a bound.
    let is_total = |covered: &str| !covered.contains("each ") && !covered.contains("no other");
    rows()
        .into_iter()
        .filter(|(_, (every_width, covered))| *every_width && is_total(covered))
        .map(|(name, _)| name)
        .collect()
}

pub fn recorded() -> Vec<Listed> {
    let rows = rows();
    let listed = |entry: Entry| {
        let (every_width, covered) =
            rows.get(entry.name.as_str()).cloned().unwrap_or((false, "not recorded; use `--prove`".to_owned()));
        Listed { file: entry.sides[0].file.path.clone(), line: entry.line(), name: entry.name, every_width, covered }
    };
    files::library().iter().flat_map(syntax::entries).map(listed).collect()
}

pub fn write_page(out: &mut impl Write, rules: &[Listed]) -> std::io::Result<()> {
    writeln!(out, "{HEADING}")?;
    rules.iter().try_for_each(|Listed { name, file, every_width, covered, .. }| {
        let (short, mark) = (file.rsplit('/').next().unwrap_or(file), if *every_width { "∞" } else { "" });
        writeln!(out, "| `{name}` | [{short}](../{file}) | {mark} | {} |", covered.replace('*', "\\*"))
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_rule_that_stops_at_a_width_or_a_lane_count_is_not_total() {
        let totals = super::proved_at_every_type();
        let names = ["expand/logic", "expand/mul", "vtype/split-reduce", "amdgpu/mul-u24"];
        assert_eq!(names.map(|name| totals.contains(name)), [true, false, false, false]);
        assert!(names.iter().all(|name| super::rows().contains_key(name)));
    }
}
