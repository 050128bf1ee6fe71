//! Proofs on demand, for a rule that has matched at a type outside its scope.
//!
//! Each attempt is made once, on a budget of work. So its result is the same whichever thread asks first.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use super::lazy_rule::LazyRule;
use super::rule::Rule;
use crate::ir::{Claim, Rewrite, Typing};
use crate::prove::{Prover, Settings, Verdict, schedule};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Attempt {
    Proved,
    Wrong,
    Open,
    /// Wall time or the solver's process ran out before the work did.
    CutShort,
}

#[derive(Default)]
pub struct Proofs {
    /// Of the whole rule, briefly and at length.
    whole: [OnceLock<Attempt>; 2],
    /// The lock is held only to find an entry, never for a proof.
    by_typing: Mutex<BTreeMap<Typing, Arc<OnceLock<Attempt>>>>,
}

impl Proofs {
    fn by_typing(&self) -> MutexGuard<'_, BTreeMap<Typing, Arc<OnceLock<Attempt>>>> {
        self.by_typing.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn cover(&self, rule: &Rule, typing: &Typing, prover: &Prover) -> bool {
        let [brief, long] = &self.whole;
        let time_limit = prover.time_limit / 2;
        let whole =
            |known: &OnceLock<Attempt>, time| *known.get_or_init(|| attempt(rule, rule.claim().clone(), time, prover));
        // A proof for all types serves from then on, and is often the quicker.
        if long.get() == Some(&Attempt::Proved) || whole(brief, schedule::RULE_ON_DEMAND) == Attempt::Proved {
            return true;
        }
        let own = self.by_typing().entry(typing.clone()).or_default().clone();
        let result = own.get_or_init(|| match attempt(rule, rule.claim().at(typing), time_limit, prover) {
            Attempt::Open | Attempt::CutShort if whole(long, time_limit) == Attempt::Proved => Attempt::Proved,
            result => result,
        });
        *result == Attempt::Proved
    }

    pub fn complaints(&self, rule: &LazyRule) -> BTreeSet<String> {
        let complaint = |(typing, result): (&Typing, &Arc<OnceLock<Attempt>>)| {
            let (what, why) = match result.get()? {
                Attempt::Proved => return None,
                Attempt::Wrong => ("is wrong", ""),
                Attempt::Open => ("could not be proved", ""),
                Attempt::CutShort => ("could not be proved", "; the proof was cut short, so another run may differ"),
            };
            let rule = rule.get();
            let sizes = rule.rewrite.domain.render_typing(typing);
            let at = if sizes.is_empty() { "" } else { " at " };
            Some(format!("`{}` {what}{at}{sizes}{}, so it did not fire{why}", rule.name, rule.proviso()))
        };
        self.by_typing().iter().filter_map(complaint).collect()
    }
}

fn attempt(rule: &Rule, rewrite: Rewrite, time: Duration, prover: &Prover) -> Attempt {
    let settings = Settings { undef: rule.undef(prover.settings.undef), ..prover.settings };
    let prover = &Prover { settings, ..prover.clone() };
    let budget = prover.budget(&rule.name, time);
    match prover.decide(&Claim::of_rule(vec![rewrite]), &budget) {
        Verdict::Proved(proof) if proof.scope.is_total() => Attempt::Proved,
        Verdict::Refuted(_) => Attempt::Wrong,
        _ if budget.is_repeatable() => Attempt::Open,
        _ => Attempt::CutShort,
    }
}
