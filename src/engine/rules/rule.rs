//! The rules that an engine has, each with its pattern and its rank.

use super::pattern::{self, Pattern};
use crate::ir::{Body, Op, Phase, Rewrite, Value};

/// Where a rule comes from, and what is known of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Provenance {
    /// The user's, with the verdict `proved`.
    Proved,
    /// The user's, with no verdict yet: it is proved at each type before it fires there.
    Open,
    /// The library's, which CI proves.
    BuiltIn,
}

/// One variant of a rule.
#[derive(Clone)]
pub struct Rule {
    pub name: String,
    pub phase: Phase,
    pub provenance: Provenance,
    /// It is known to be proved at every width and lane count.
    pub is_total: bool,
    pub rewrite: Rewrite,
    pub pattern: Pattern,
    /// How many operations it adds.
    pub growth: i64,
}

impl Rule {
    /// Gives the reason if it can never fire.
    pub fn new(name: &str, phase: Phase, provenance: Provenance, mut rewrite: Rewrite) -> Result<Rule, String> {
        pattern::unwrap_aliases(&mut rewrite.source);
        pattern::unwrap_aliases(&mut rewrite.target);
        let pattern = Pattern::of(&rewrite)?;
        if pattern.is_view() && phase != Phase::Legalise {
            return Err("its source is no operation".to_owned());
        }
        let growth = operations(&rewrite, &pattern.replacements).len() as i64 - pattern.operations().count() as i64;
        Ok(Rule { name: name.to_owned(), phase, provenance, is_total: false, rewrite, pattern, growth })
    }

    /// The lowest is tried first, and of equals the first written. The user's rules keep their order.
    pub fn rank(&self) -> (bool, bool, i64) {
        let is_built_in = self.provenance == Provenance::BuiltIn;
        let shrinks = is_built_in && self.phase != Phase::Legalise;
        // A target's way to legalise comes before the generic one, but its instructions hide what could be combined.
        (
            is_built_in,
            self.rewrite.firing.targets.is_empty() == (self.phase == Phase::Legalise),
            if shrinks { self.growth } else { 0 },
        )
    }

    /// Whether it is one of the library's that pick a target's instructions.
    pub fn selects(&self) -> bool {
        self.provenance == Provenance::BuiltIn
            && self.phase == Phase::Combine
            && !self.rewrite.firing.targets.is_empty()
    }

    pub fn is_for(&self, target: Option<&str>) -> bool {
        let targets = &self.rewrite.firing.targets;
        targets.is_empty() || target.is_some_and(|target| targets.iter().any(|own| own == target))
    }

    /// The nodes that firing makes.
    pub fn operations(&self) -> Vec<Value> {
        operations(&self.rewrite, &self.pattern.replacements)
    }
}

/// The target's nodes that `results` need, and that read a register.
fn operations(rewrite: &Rewrite, results: &[Value]) -> Vec<Value> {
    let body: &Body = &rewrite.target;
    let mut varies: Vec<bool> = Vec::new();
    for node in &body.nodes {
        varies.push(match node.op {
            Op::Input(index) => rewrite.inputs[index].kind != crate::ir::InputKind::Constant,
            _ => node.args.iter().any(|arg| varies[arg.0]),
        });
    }
    let mut is_needed = vec![false; body.nodes.len()];
    results.iter().for_each(|result| is_needed[result.0] = true);
    for (at, node) in body.nodes.iter().enumerate().rev() {
        if is_needed[at] {
            node.args.iter().for_each(|arg| is_needed[arg.0] = true);
        }
    }
    let is_made = |at: &usize| is_needed[*at] && varies[*at] && !matches!(body.nodes[*at].op, Op::Input(_) | Op::Copy);
    (0..body.nodes.len()).filter(is_made).map(Value).collect()
}
