//! One entry's verdict, from the provers or from the cache.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::digest::Meaning;
use super::{Options, audit, claim};
use crate::prove::{self, GaveUp};
use crate::report::{Outcome, Verdict};
use crate::syntax::{Claim, Entry};

const INTERRUPTED: &str = "interrupted";
const BACKSTOP: &str = "wall time ran out before the budget of work did, so a faster machine may decide it";

/// An outcome without what depends on how its rule is written. A counterexample is all that, so none is kept.
#[derive(Serialize, Deserialize)]
struct Remembered {
    verdict: Verdict,
    every_width: bool,
    stops_short: bool,
    is_total: bool,
    assumes_whole_lanes: bool,
    covered: String,
    provers: Vec<String>,
    reason: Option<String>,
    names: Vec<String>,
}

impl Remembered {
    fn of(outcome: &Outcome, meaning: &Meaning) -> Remembered {
        let Outcome {
            verdict, every_width, stops_short, is_total, assumes_whole_lanes, covered, provers, reason, ..
        } = outcome.clone();
        Remembered {
            verdict,
            every_width,
            stops_short,
            is_total,
            assumes_whole_lanes,
            covered,
            provers,
            reason,
            names: meaning.names.clone(),
        }
    }

    fn recall(self, entry: &Entry, meaning: &Meaning) -> Outcome {
        let Remembered {
            verdict,
            every_width,
            stops_short,
            is_total,
            assumes_whole_lanes,
            covered,
            provers,
            reason,
            names,
        } = self;
        let is_gap = |it: char| !it.is_alphanumeric() && !"_.$".contains(it);
        let renamed = covered.split_inclusive(is_gap).flat_map(|piece| {
            let (word, gap) = piece.split_at(piece.trim_end_matches(is_gap).len());
            [names.iter().zip(&meaning.names).find(|(old, _)| *old == word).map_or(word, |(_, new)| new), gap]
        });
        let covered = renamed.collect();
        Outcome {
            every_width,
            stops_short,
            is_total,
            assumes_whole_lanes,
            covered,
            provers,
            cached: true,
            ..Outcome::bare(entry, verdict, reason)
        }
    }
}

pub fn check(entry: &Entry, options: &Options) -> Outcome {
    with_claim(entry, options, |claim| {
        let meaning = options.cache.as_ref().map(|_| Meaning::of(claim, entry.phase));
        decide(entry, claim, meaning.as_ref(), options)
    })
}

/// Reads an entry and times `judge` on it. A panic costs this outcome alone.
pub fn with_claim(entry: &Entry, options: &Options, judge: impl FnOnce(&Claim) -> Outcome) -> Outcome {
    let start = Instant::now();
    let checked = catch_unwind(AssertUnwindSafe(|| match claim(entry, options.all_widths) {
        Err(diagnostic) => Outcome::unread(entry, diagnostic),
        Ok(_) if prove::is_interrupted() => Outcome::undecided(entry, INTERRUPTED.to_owned()),
        Ok(claim) => judge(&claim),
    }));
    let outcome = checked.unwrap_or_else(|_| Outcome::undecided(entry, super::BUG.to_owned()));
    Outcome { seconds: (start.elapsed().as_secs_f64() * 1e6).round() / 1e6, ..outcome }
}

pub fn decide(entry: &Entry, claim: &Claim, meaning: Option<&Meaning>, options: &Options) -> Outcome {
    audit::audited(prove_or_recall(entry, claim, meaning, options), entry, claim, options)
}

fn prove_or_recall(entry: &Entry, claim: &Claim, meaning: Option<&Meaning>, options: &Options) -> Outcome {
    let cache = options.cache.as_ref().zip(meaning);
    let key = ("verdict", meaning.map(|it| &it.digest), options.key());
    if let Some(outcome) = cache.and_then(|(cache, meaning)| Some(cache.get::<Remembered>(key)?.recall(entry, meaning)))
    {
        return outcome;
    }
    let budget = options.proving().budget(options.timeout);
    let verdict = match prove::prove(claim, options.settings(), &budget) {
        prove::Verdict::Unknown(_, done) if prove::is_interrupted() => {
            prove::Verdict::Unknown(GaveUp::because(INTERRUPTED), done)
        }
        prove::Verdict::Unknown(_, done) if budget.is_steady() && budget.wall_time().is_zero() => {
            prove::Verdict::Unknown(GaveUp::because(BACKSTOP), done)
        }
        verdict => verdict,
    };
    let outcome = Outcome::checked(entry, verdict, options.all_widths && !entry.is_rule);
    // A weaker result than another run might reach must not outlive its cause.
    let is_final = outcome.verdict == Verdict::Proved
        && !outcome.stops_short
        && !outcome.assumes_whole_lanes
        && !prove::is_interrupted();
    if let Some((cache, meaning)) =
        cache.filter(|_| outcome.verdict != Verdict::Refuted && (is_final || budget.is_repeatable()))
    {
        cache.put(key, &Remembered::of(&outcome, meaning));
    }
    outcome
}

pub fn was_interrupted(outcome: &Outcome) -> bool {
    outcome.reason.as_deref() == Some(INTERRUPTED)
}
