//! Gathers a claim from the syntax tree of each member of a rule's sets.

use super::ast::Rule;
use super::definition::Definitions;
use super::rule::elaborate;
use super::sets::Choices;
use crate::ir::{Claim, Erased, Rewrite};
use crate::syntax::{Diagnostic, Parsed};

pub struct ClaimBuilder {
    pub claim: Claim,
    /// Whether the variants with erased annotations are wanted, and each so far has one.
    erases: bool,
}

impl ClaimBuilder {
    pub fn new(erases: bool) -> ClaimBuilder {
        ClaimBuilder { claim: Claim::of_rule(Vec::new()), erases }
    }

    /// Gives how many nodes its variants have.
    pub fn add<'a>(&mut self, mut rule: Rule<'a>, definitions: &Definitions<'a>, choices: &Choices) -> Parsed<usize> {
        let (variants, annotated) = elaborate(&rule, definitions, choices, false)?;
        let has_widths = annotated.iter().any(|(_, width)| *width > 1) && variants.iter().all(|it| it.memory.is_none());
        if self.erases
            && has_widths
            && let Ok((erased, widths)) = elaborate(&rule, definitions, choices, true)
            && erased.len() == variants.len()
        {
            self.claim.erased.extend(erased.into_iter().map(|rewrite| Erased { rewrite, widths: widths.clone() }));
        } else {
            self.erases = false;
            self.claim.erased.clear();
        }
        if let Some(span) = rule.narrow_to_suspicion() {
            let suspects = elaborate(&rule, definitions, choices, false)?.0;
            if suspects.iter().zip(&variants).any(|(narrow, whole)| narrow.inputs.len() != whole.inputs.len()) {
                return Err(Diagnostic::error(span, "`Try:` can name only the rule's own inputs and constants"));
            }
            self.claim.suspects.extend(suspects);
        }
        let nodes = variants.iter().map(Rewrite::node_count).sum();
        self.claim.variants.extend(variants);
        Ok(nodes)
    }
}
