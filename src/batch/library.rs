//! The library's rules with what each is proved for, as `list` and `docs/library.md` show them.

use std::io::Write;

use serde::Serialize;

use super::lock::Lock;
use crate::ir::Scope;
use crate::report::Outcome;
use crate::syntax::Entry;

const HEADING: &str = "# The library

`foldproof list --format markdown` writes this page from `rewrites/scopes.lock`. A rule marked ∞ is proved at unbounded
width. With † too, the proof leaves out some types that the rule claims, and the engine proves those on demand.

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
    pub scope: Option<Scope>,
}

impl From<Outcome> for Listed {
    fn from(Outcome { name, file, line, every_width, scope, covered, reason, .. }: Outcome) -> Listed {
        let covered = reason.map_or(covered, |reason| format!("nothing: {reason}"));
        Listed { name, file, line, every_width, covered, scope }
    }
}

/// As the lock file has them.
pub fn recorded(rules: &[Entry]) -> Vec<Listed> {
    let lock = Lock::built_in();
    let listed = |rule: &Entry| {
        let outcome = match (lock.scope(rule), rule.read()) {
            (Some(scope), Ok(claim)) => Outcome::proved(rule, &claim, scope, Vec::new()),
            _ => Outcome::undecided(rule, "it is not recorded; use `--prove`".to_owned()),
        };
        Listed::from(outcome)
    };
    rules.iter().map(listed).collect()
}

pub fn write_page(out: &mut impl Write, rules: &[Listed]) -> std::io::Result<()> {
    writeln!(out, "{HEADING}")?;
    rules.iter().try_for_each(|Listed { name, file, every_width, covered, scope, .. }| {
        let mark = match (every_width, scope.as_ref().is_some_and(Scope::is_total)) {
            (true, true) => TOTAL,
            (true, false) => PARTIAL,
            (false, _) => "",
        };
        let short = file.rsplit('/').next().unwrap_or(file);
        writeln!(out, "| `{name}` | [{short}](../{file}) | {mark} | {} |", covered.replace('*', "\\*"))
    })
}
