//! The rules of a run, in the order in which they are tried.

use super::lazy_rule::LazyRule;
use super::proofs::Proofs;
use super::rule::Rule;
use crate::engine::target::Target;
use crate::ir::Typing;
use crate::prove::Prover;

pub struct RuleSet {
    pub all: Vec<LazyRule>,
    pub target: Option<Target>,
    /// It counts work, so that what fires does not depend on the machine or its load.
    pub prover: Prover,
    proofs: Vec<Proofs>,
}

impl std::ops::Index<usize> for RuleSet {
    type Output = Rule;

    fn index(&self, number: usize) -> &Rule {
        self.all[number].get()
    }
}

impl RuleSet {
    pub fn new(rules: Vec<impl Into<LazyRule>>, target: Option<Target>, prover: &Prover) -> RuleSet {
        let mut all: Vec<LazyRule> = rules.into_iter().map(Into::into).collect();
        all.retain(|rule| rule.is_for(target.as_ref().map(|target| target.name.as_str())));
        all.sort_by_key(LazyRule::rank);
        let prover = Prover { deterministic: true, ..prover.clone() };
        RuleSet { proofs: all.iter().map(|_| Proofs::default()).collect(), all, target, prover }
    }

    /// Why rules that matched did not fire.
    pub fn complaints(&self) -> Vec<String> {
        self.all.iter().zip(&self.proofs).flat_map(|(rule, proofs)| proofs.complaints(rule)).collect()
    }

    /// Proves the rule at `typing`, unless its scope has that.
    pub fn is_proved(&self, number: usize, typing: &Typing) -> bool {
        let rule = &self[number];
        rule.scope.as_ref().is_some_and(|scope| scope.contains(typing))
            || self.proofs[number].cover(rule, typing, &self.prover)
    }
}
