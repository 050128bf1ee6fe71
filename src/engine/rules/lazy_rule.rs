//! A rule that need not be read until it matches. Reading the whole library would cost more than most modules do.

use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};

use super::conditions::Condition;
use super::pattern::Step;
use super::rule::{Provenance, Rule};
use crate::ir::{Flags, Phase};

/// All that it takes to match a variant and to rank it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Synopsis {
    pub steps: Vec<Step>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub repeats: Vec<(usize, usize)>,
    /// Each step that needs flags, with their bits.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    flags: Vec<(usize, u16)>,
    growth: i64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    targets: Vec<String>,
}

impl Synopsis {
    pub fn of(rule: &Rule) -> Synopsis {
        let needed = |condition: &Condition| match *condition {
            Condition::Flags { step, flags } => Some((step, (flags - Flags::TOTAL).bits())),
            _ => None,
        };
        Synopsis {
            steps: rule.pattern.steps.iter().map(|(_, step)| step.clone()).collect(),
            repeats: rule.pattern.repeats.clone(),
            flags: rule.conditions.iter().filter_map(needed).filter(|(_, bits)| *bits != 0).collect(),
            growth: rule.growth,
            targets: rule.rewrite.firing.targets.clone(),
        }
    }

    /// It only saves reading the rule, whose conditions ask again.
    pub fn finds_its_flags(&self, flags_at: impl Fn(usize) -> Flags) -> bool {
        self.flags.iter().all(|&(step, needed)| needed & !flags_at(step).bits() == 0)
    }
}

/// The variants of a rule are read together.
type Variants = LazyLock<Vec<Rule>, Box<dyn FnOnce() -> Vec<Rule> + Send>>;

#[derive(Clone)]
pub struct LazyRule {
    pub phase: Phase,
    pub provenance: Provenance,
    pub synopsis: Synopsis,
    variants: Arc<Variants>,
    position: usize,
}

impl From<Rule> for LazyRule {
    fn from(rule: Rule) -> LazyRule {
        LazyRule {
            phase: rule.phase,
            provenance: rule.provenance,
            synopsis: Synopsis::of(&rule),
            variants: Arc::new(LazyLock::new(Box::new(move || vec![rule]))),
            position: 0,
        }
    }
}

impl LazyRule {
    /// The variants of one of the library's rules, which `read` gives when the first of them is needed.
    pub fn built_in(
        phase: Phase,
        synopses: Vec<Synopsis>,
        read: impl FnOnce() -> Vec<Rule> + Send + 'static,
    ) -> Vec<LazyRule> {
        let recorded = synopses.clone();
        let variants: Arc<Variants> = Arc::new(LazyLock::new(Box::new(move || {
            let rules = read();
            // A match is believed, so it must be of the rule's own pattern.
            assert!(rules.iter().map(Synopsis::of).eq(recorded), "rewrites/scopes.lock is out of date");
            rules
        })));
        let variant = |(position, synopsis): (usize, Synopsis)| LazyRule {
            phase,
            provenance: Provenance::BuiltIn,
            synopsis,
            variants: variants.clone(),
            position,
        };
        synopses.into_iter().enumerate().map(variant).collect()
    }

    pub fn get(&self) -> &Rule {
        &self.variants[self.position]
    }

    /// The lowest is tried first, and of equals the first written. The user's rules keep their order.
    pub fn rank(&self) -> (bool, bool, i64) {
        let is_built_in = self.provenance == Provenance::BuiltIn;
        let shrinks = is_built_in && self.phase != Phase::Legalise;
        // A target's way to legalise comes before the generic one, but its instructions hide what could be combined.
        (
            is_built_in,
            self.synopsis.targets.is_empty() == (self.phase == Phase::Legalise),
            if shrinks { self.synopsis.growth } else { 0 },
        )
    }

    /// Whether it is one of the library's that pick a target's instructions.
    pub fn selects(&self) -> bool {
        self.provenance == Provenance::BuiltIn && self.phase == Phase::Combine && !self.synopsis.targets.is_empty()
    }

    pub fn has_accesses(&self) -> bool {
        self.synopsis.steps.iter().any(|step| matches!(step, Step::Op(head) if head.is_access()))
    }

    pub fn is_for(&self, target: Option<&str>) -> bool {
        let targets = &self.synopsis.targets;
        targets.is_empty() || target.is_some_and(|target| targets.iter().any(|own| own == target))
    }

    /// See [`super::pattern::Pattern::is_view`].
    pub fn is_view(&self) -> bool {
        self.synopsis.steps[0] == Step::Any
    }
}
