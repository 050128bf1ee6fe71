//! All that must be proved of one rule or one pair of functions.

use super::{Condition, Domain, Rewrite, Size};

/// What a rule or a pair of functions claims.
#[derive(Clone, Debug, Default)]
pub struct Claim {
    /// All must hold.
    pub variants: Vec<Rewrite>,
    /// The same variants with their width annotations erased.
    /// Empty if there were none, or if the rule makes no sense without them.
    pub erased: Vec<Erased>,
    /// The variants narrowed by `Try:`. They can refute the claim, and no proof reads them.
    pub suspects: Vec<Rewrite>,
    /// For functions that were lifted to all widths, the variants narrowed to the widths that they were written at.
    pub written: Vec<Rewrite>,
    /// A rule's target may read the source's registers; a function's cannot.
    pub is_rule: bool,
    /// What its reader has taken for granted, in words, for a proof to mention.
    pub assumptions: Vec<String>,
    /// The cases that it leaves out because another compiler stops on them, in words.
    pub hazards: Vec<String>,
}

impl Claim {
    pub fn of_rule(variants: Vec<Rewrite>) -> Claim {
        Claim { variants, is_rule: true, ..Claim::default() }
    }

    /// Only a pair of functions can, and that has one variant.
    pub fn has_loop(&self) -> bool {
        self.variants.iter().any(Rewrite::has_loop)
    }
}

/// A variant whose annotated widths have become variables.
#[derive(Clone, Debug)]
pub struct Erased {
    pub rewrite: Rewrite,
    /// Each erased width, by the name of its variable.
    pub widths: Vec<(String, u32)>,
}

impl Erased {
    /// For each variable, the width that was written in its place.
    pub fn written_sizes(&self) -> Vec<Option<u32>> {
        let written = |name: &str| self.widths.iter().find(|(own, _)| own == name).map(|(_, width)| *width);
        self.rewrite.domain.vars.iter().map(|info| written(&info.name)).collect()
    }

    /// The typings in which no width is narrower than it was written.
    pub fn domain_from_written(&self) -> Domain {
        let mut domain = self.rewrite.domain.clone();
        for (var, written) in domain.all_vars().zip(self.written_sizes()) {
            domain.conditions.extend(written.map(|width| Condition::at_least(&Size::var(var), &Size::of(width))));
        }
        domain
    }
}
