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

`foldproof list --prove --format markdown` writes this page. A rule marked ∞ is proved at unbounded width. With
† too, the proof leaves out some types that the rule claims, and the engine proves those on demand.

| rule | file | | proved for |
|---|---|---|---|";

const TOTAL: &str = "∞";
const PARTIAL: &str = "∞†";

#[derive(Serialize)]
pub struct Listed {
    pub name: String,
    pub file: String,
    pub line: usize,
    pub every_width: bool,
    pub covered: String,
    #[serde(skip)]
    is_total: bool,
}

impl From<Outcome> for Listed {
    fn from(Outcome { name, file, line, every_width, is_total, covered, reason, .. }: Outcome) -> Listed {
        let covered = reason.map_or(covered, |reason| format!("nothing: {reason}"));
        Listed { name, file, line, every_width, covered, is_total }
    }
}

/// The page's rows: by name, the mark and what the proof covers.
fn rows() -> HashMap<&'static str, (&'static str, &'static str)> {
    let rows = PAGE.lines().filter_map(|line| {
        let [name, _, mark, covered] = line.strip_prefix("| `")?.split('|').take(4).collect::<Vec<_>>()[..] else {
            return None;
        };
        Some((name.strip_suffix("` ")?, (mark.trim(), covered.trim())))
    });
    rows.collect()
}

/// The rules whose proofs leave out no width and no lane count, so that the engine need never prove them again.
pub fn proved_at_every_type() -> HashSet<&'static str> {
    rows().into_iter().filter(|(_, (mark, _))| *mark == TOTAL).map(|(name, _)| name).collect()
}

pub fn recorded() -> Vec<Listed> {
    let rows = rows();
    let listed = |entry: Entry| {
        let (mark, covered) = rows.get(entry.name.as_str()).copied().unwrap_or(("", "not recorded; use `--prove`"));
        Listed {
            file: entry.sides[0].file.path.clone(),
            line: entry.line(),
            name: entry.name,
            every_width: !mark.is_empty(),
            covered: covered.replace("\\*", "*"),
            is_total: mark == TOTAL,
        }
    };
    files::library().iter().flat_map(syntax::entries).map(listed).collect()
}

pub fn write_page(out: &mut impl Write, rules: &[Listed]) -> std::io::Result<()> {
    writeln!(out, "{HEADING}")?;
    rules.iter().try_for_each(|Listed { name, file, every_width, covered, is_total, .. }| {
        let mark = match (every_width, is_total) {
            (true, true) => TOTAL,
            (true, false) => PARTIAL,
            (false, _) => "",
        };
        let short = file.rsplit('/').next().unwrap_or(file);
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
