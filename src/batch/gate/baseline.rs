//! The failures that a team has accepted for now. Each is tied to its rule's wording, so an edit ends the excuse.

use std::collections::BTreeSet;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::batch::{Refusal, digest, files};
use crate::report::{Check, Finding, Level, Outcome};
use crate::syntax::{Entry, Source};

const VERSION: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Baseline {
    version: u32,
    open: Vec<Open>,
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

/// Whatever the file says, a wrong or unreadable rule fails, and so does a proof that the audit disputes.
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

    pub fn of<'e, 'a: 'e>(checked: impl Iterator<Item = (&'e Entry<'a>, &'e Outcome)>) -> Baseline {
        let open = checked.flat_map(|(entry, outcome)| {
            outcome.findings.iter().filter(|finding| is_excusable(finding)).map(|finding| Open {
                name: outcome.name.clone(),
                file: outcome.file.clone(),
                check: finding.check,
                digest: token_digest(entry),
            })
        });
        Baseline { version: VERSION, open: open.collect() }
    }

    pub fn save(&self, path: &Path) -> Result<(), Refusal> {
        let text = toml::to_string(self).expect("it is plain data");
        files::save(path, |out| write!(out, "# `foldproof gate --write-baseline` writes this file.\n{text}"))
            .map_err(Refusal::to_write(path))
    }

    pub fn excuse<'e, 'a: 'e>(&self, checked: impl Iterator<Item = (&'e Entry<'a>, &'e mut Outcome)>) {
        let digests = BTreeSet::from_iter(self.open.iter().map(|open| (open.check, open.digest.as_str())));
        let names = BTreeSet::from_iter(self.open.iter().map(|open| (open.check, open.name.as_str())));
        for (entry, outcome) in checked.filter(|_| !self.open.is_empty()) {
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
