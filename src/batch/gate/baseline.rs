//! The failures that a team has accepted for now. Each is tied to its rule's wording, so an edit ends the excuse.

use std::collections::BTreeSet;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::batch::{Refusal, digest, files};
use crate::report::{Check, Finding, Level, Outcome};
use crate::syntax::{Entry, Source};

/// Version 2 adds `refuted`. A file without that is written as version 1, which every release reads.
const VERSION: u32 = 2;

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Baseline {
    version: u32,
    open: Vec<Open>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    refuted: Vec<Refuted>,
}

/// The name and the file are for people, so a rule may be renamed or moved.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Open {
    name: String,
    file: String,
    check: Check,
    digest: String,
}

/// A wrong rule, which somebody has excused on purpose.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Refuted {
    name: String,
    file: String,
    digest: String,
    reason: Reason,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Reason(String);

impl TryFrom<String> for Reason {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Reason, Self::Error> {
        if text.trim().is_empty() { Err("a refuted rule is excused only with a reason") } else { Ok(Reason(text)) }
    }
}

/// Whatever `open` says, a wrong or unreadable rule fails, and so does a proof that the audit disputes.
fn is_excusable(finding: &Finding) -> bool {
    finding.level == Level::Error && !matches!(finding.check, Check::Refuted | Check::Unreadable | Check::Audit)
}

fn token_digest(entry: &Entry) -> String {
    digest::of_words(entry.canonical_tokens())
}

impl Baseline {
    pub fn load(path: &Path) -> Result<Baseline, Refusal> {
        let file = Source::load(path);
        file.toml("baseline", VERSION).map_err(Refusal::at(&file))
    }

    /// Only what people have written in the file. The rest is about to be replaced, and so may be in any state.
    pub fn load_reasons(path: &Path) -> Result<Baseline, Refusal> {
        if Source::load(path).text.contains("reason") { Baseline::load(path) } else { Ok(Baseline::default()) }
    }

    pub fn list_open<'e, 'a: 'e>(&mut self, checked: impl Iterator<Item = (&'e Entry<'a>, &'e Outcome)>) {
        let open = checked.flat_map(|(entry, outcome)| {
            outcome.findings.iter().filter(|finding| is_excusable(finding)).map(|finding| Open {
                name: outcome.name.clone(),
                file: outcome.file.clone(),
                check: finding.check,
                digest: token_digest(entry),
            })
        });
        self.open = open.collect();
    }

    pub fn list_refuted(&mut self, entry: &Entry, outcome: &Outcome, reason: Reason) {
        let (name, file, digest) = (outcome.name.clone(), outcome.file.clone(), token_digest(entry));
        self.refuted.retain(|listed| listed.digest != digest);
        self.refuted.push(Refuted { name, file, digest, reason });
    }

    pub fn save(&mut self, path: &Path) -> Result<(), Refusal> {
        self.version = if self.refuted.is_empty() { 1 } else { VERSION };
        let text = toml::to_string(self).expect("it is plain data");
        files::save(path, |out| write!(out, "# `foldproof gate --write-baseline` writes this file.\n{text}"))
            .map_err(Refusal::to_write(path))
    }

    fn excuse_refutation(&self, entry: &Entry, outcome: &mut Outcome) {
        let Some(finding) = outcome.findings.iter_mut().find(|finding| finding.check == Check::Refuted) else { return };
        let digest = token_digest(entry);
        if let Some(Refuted { reason: Reason(reason), .. }) = self.refuted.iter().find(|it| it.digest == digest) {
            finding.level = Level::Excused;
            finding.message += &format!(" (excused: {reason})");
        }
    }

    pub fn excuse<'e, 'a: 'e>(&self, checked: impl Iterator<Item = (&'e Entry<'a>, &'e mut Outcome)>) {
        let digests = BTreeSet::from_iter(self.open.iter().map(|open| (open.check, open.digest.as_str())));
        let names = BTreeSet::from_iter(self.open.iter().map(|open| (open.check, open.name.as_str())));
        for (entry, outcome) in checked.filter(|_| !self.open.is_empty() || !self.refuted.is_empty()) {
            self.excuse_refutation(entry, outcome);
            for finding in outcome.findings.iter_mut().filter(|finding| is_excusable(finding)) {
                if digests.contains(&(finding.check, &token_digest(entry))) {
                    finding.level = Level::Excused;
                } else if names.contains(&(finding.check, &outcome.name)) {
                    finding.message += " (the baseline lists an earlier form of this rule)";
                    outcome.reason.iter_mut().for_each(|reason| reason.clone_from(&finding.message));
                }
            }
        }
    }
}
