//! The rules of a run, in the order in which they are tried, and the types at which each may fire.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::rule::{Provenance, Rule};
use crate::engine::target::Target;
use crate::ir::{Rewrite, Typing};
use crate::prove::{self, Budget, Settings, Verdict};
use crate::syntax::Claim;

const BRIEF: Duration = Duration::from_millis(60);

/// How a rule is proved at a type that its verdict does not cover.
#[derive(Clone, Copy)]
pub struct Proving {
    pub settings: Settings,
    pub timeout: Duration,
    pub memory_mb: u64,
    /// Whether time is counted in work.
    pub is_steady: bool,
}

impl Proving {
    pub fn budget(&self, time: Duration) -> Budget {
        if self.is_steady { Budget::steady(time, self.memory_mb) } else { Budget::new(time, self.memory_mb) }
    }
}

#[derive(Default)]
struct Proofs {
    /// Whether the rule was proved in its whole domain, given this long.
    totals: FxHashMap<Duration, bool>,
    typings: FxHashMap<Typing, bool>,
    complaints: BTreeSet<String>,
}

pub struct RuleSet {
    pub all: Vec<Rule>,
    pub target: Option<Target>,
    pub proving: Proving,
    proofs: Vec<Mutex<Proofs>>,
}

impl std::ops::Index<usize> for RuleSet {
    type Output = Rule;

    fn index(&self, number: usize) -> &Rule {
        &self.all[number]
    }
}

impl RuleSet {
    pub fn new(mut all: Vec<Rule>, target: Option<Target>, proving: Proving) -> RuleSet {
        all.retain(|rule| rule.is_for(target.as_ref().map(|target| target.name.as_str())));
        all.sort_by_key(Rule::rank);
        RuleSet { proofs: all.iter().map(|_| Mutex::default()).collect(), all, target, proving }
    }

    fn proofs(&self, number: usize) -> MutexGuard<'_, Proofs> {
        self.proofs[number].lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Why rules that matched did not fire.
    pub fn complaints(&self) -> Vec<String> {
        (0..self.all.len()).flat_map(|number| self.proofs(number).complaints.clone()).collect()
    }

    /// Proves the rule at `typing`, unless its verdict covers that.
    pub fn is_proved(&self, number: usize, typing: &Typing) -> bool {
        let Rule { name, provenance, rewrite, .. } = &self[number];
        if self[number].is_total || *provenance != Provenance::Open && prove::is_always_covered(&rewrite.domain, typing)
        {
            return true;
        }
        let attempt = |rewrite: Rewrite, time: Duration| {
            let claim = Claim::of_rule(vec![rewrite]);
            prove::climb(&claim, self.proving.settings, &self.proving.budget(time))
        };
        let (Proofs { totals, typings, complaints }, half) = (&mut *self.proofs(number), self.proving.timeout / 2);
        let is_known = totals.values().any(|is_total| *is_total);
        let mut is_total = |time: Duration| {
            *totals
                .entry(time)
                .or_insert_with(|| matches!(attempt(rewrite.clone(), time), Verdict::Proved(it) if it.is_total))
        };
        // A proof for all types serves from then on, and is often the quicker.
        is_known
            || is_total(BRIEF)
            || *typings.entry(typing.clone()).or_insert_with(|| {
                let complaint = match attempt(rewrite.at(typing), half) {
                    Verdict::Proved(it) if it.is_total => return true,
                    Verdict::Refuted(_) => "is wrong",
                    _ if is_total(half) => return true,
                    _ => "could not be proved",
                };
                let sizes = Some(rewrite.domain.render_typing(typing)).filter(|sizes| !sizes.is_empty());
                let sizes = sizes.map_or(String::new(), |sizes| format!(" at {sizes}"));
                complaints.insert(format!("`{name}` {complaint}{sizes}, so it did not fire"));
                false
            })
    }
}
