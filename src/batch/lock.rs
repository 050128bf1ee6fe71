//! `rewrites/scopes.lock`: what each rule of the library is proved for and matches, so that no run need prove or read it.
//!
//! A row is found by the digest of its rule, under that of the built-in definitions. An edit to either loses it.

use std::io::Write;

use rustc_hash::FxHashMap;

use super::digest;
use crate::engine::{Provenance, Rule, Synopsis};
use crate::ir::{Rewrite, Scope};
use crate::syntax::{Entry, opt};

const BUILT_IN: &str = include_str!("../../rewrites/scopes.lock");
const VERSION: u32 = 1;

/// By digest.
pub struct Lock<'l>(FxHashMap<&'l str, Row<'l>>);

/// Each column is JSON, and is parsed only when it is wanted.
#[derive(Clone, Copy)]
pub struct Row<'l> {
    scope: &'l str,
    synopses: &'l str,
}

impl Row<'_> {
    pub fn scope(self) -> Option<Scope> {
        serde_json::from_str(self.scope).ok()
    }

    pub fn synopses(self) -> Option<Vec<Synopsis>> {
        serde_json::from_str(self.synopses).ok()
    }
}

fn heading() -> String {
    let definitions = digest::of_words(opt::built_in_texts());
    format!(
        "# `foldproof list --prove --format lock` writes this file.\nversion {VERSION}\ndefinitions {definitions}\n"
    )
}

fn digest_of(rule: &Entry) -> String {
    digest::of_words(rule.canonical_tokens())
}

impl<'l> Lock<'l> {
    pub fn built_in() -> Lock<'static> {
        Lock::read(BUILT_IN)
    }

    /// One with another heading holds nothing.
    fn read(text: &'l str) -> Lock<'l> {
        let row = |line: &'l str| match Vec::from_iter(line.split('\t'))[..] {
            [digest, _, scope, synopses] => Some((digest, Row { scope, synopses })),
            _ => None,
        };
        Lock(text.strip_prefix(&heading()).unwrap_or("").lines().filter_map(row).collect())
    }

    pub fn row(&self, rule: &Entry) -> Option<Row<'l>> {
        self.0.get(digest_of(rule).as_str()).copied()
    }

    pub fn scope(&self, rule: &Entry) -> Option<Scope> {
        self.row(rule)?.scope()
    }
}

/// `None` if the rule cannot be read, or cannot fire.
fn synopses(rule: &Entry) -> Option<Vec<Synopsis>> {
    let synopsis =
        |variant: Rewrite| Some(Synopsis::of(&Rule::new(&rule.name, rule.phase, Provenance::BuiltIn, variant).ok()?));
    rule.variants().ok()?.into_iter().map(synopsis).collect()
}

/// A row for each rule: its digest, its name for the reader's sake, its scope, and the synopsis of each variant.
pub fn write<'r>(out: &mut impl Write, rules: impl Iterator<Item = (&'r Entry<'r>, &'r Scope)>) -> std::io::Result<()> {
    out.write_all(heading().as_bytes())?;
    for (rule, scope) in rules {
        let scope = serde_json::to_string(scope)?;
        writeln!(out, "{}\t{}\t{scope}\t{}", digest_of(rule), rule.name, serde_json::to_string(&synopses(rule))?)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::batch::files;
    use crate::syntax::{self, Source};

    #[test]
    fn a_rule_that_stops_at_a_width_or_a_lane_count_is_not_total() {
        let (lock, sources) = (Lock::built_in(), files::library());
        let rules = Vec::from_iter(sources.iter().flat_map(syntax::entries));
        let is_total = |name| lock.scope(rules.iter().find(|rule| rule.name == name).unwrap()).unwrap().is_total();
        assert_eq!(["expand/logic", "expand/umulo", "vop/anyext-inreg"].map(is_total), [true, false, false]);
        assert!(rules.iter().all(|rule| lock.scope(rule).is_some()));
    }

    #[test]
    fn each_recorded_synopsis_is_that_of_its_rule() {
        let lock = Lock::built_in();
        for rule in files::library().iter().flat_map(syntax::entries) {
            assert_eq!(lock.row(&rule).unwrap().synopses().unwrap(), synopses(&rule).unwrap(), "{}", rule.name);
        }
    }

    #[test]
    fn a_scope_is_lost_with_an_edit_to_its_rule_or_to_the_definitions() {
        let [rule, renamed, edited] = [
            "Name: a\n%r = add %x, 0\n=>\n%r = %x",
            "Name: b\n%s = add %y, 0\n=>\n%s = %y",
            "Name: a\n%r = add %x, 1\n=>\n%r = %x",
        ]
        .map(|text| Source::new("a.opt", text));
        let scope = Lock::built_in().scope(&syntax::entries(&files::library()[0])[0]).unwrap();
        let mut text = Vec::new();
        write(&mut text, [(&syntax::entries(&rule)[0], &scope)].into_iter()).unwrap();
        let text = String::from_utf8(text).unwrap();
        let found = |text: &str, file: &Source| Lock::read(text).scope(&syntax::entries(file)[0]);
        assert_eq!([found(&text, &renamed), found(&text, &edited)], [Some(scope), None]);
        assert_eq!(found(&text.replace("definitions ", "definitions 0"), &rule), None);
    }
}
