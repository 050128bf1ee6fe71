//! The rules that an engine has, each with its pattern and its conditions.

use rustc_hash::FxHashSet;

use super::conditions::{self, Condition};
use super::pattern::{self, Pattern};
use crate::ir::{Body, Op, Phase, Rewrite, Type, Value, VariantScope};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Provenance {
    User,
    /// The library's, which fire only to gain something.
    BuiltIn,
}

/// One variant of a rule.
#[derive(Clone)]
pub struct Rule {
    pub name: String,
    pub phase: Phase,
    pub provenance: Provenance,
    /// Where it is known to be proved. Anywhere else it is proved before it fires.
    pub scope: Option<VariantScope>,
    pub rewrite: Rewrite,
    pub pattern: Pattern,
    pub conditions: Vec<Condition>,
    /// How many operations it adds.
    pub growth: i64,
    /// The scalar and vector types that occur, each once.
    pub leaf_types: FxHashSet<Type>,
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
        let made = operations(&rewrite, &pattern.replacements);
        let conditions = conditions::of(&rewrite, &pattern, &made);
        let growth = made.len() as i64 - pattern.operations().count() as i64;
        let leaf_types = rewrite.leaf_types().into_iter().collect();
        Ok(Rule {
            name: name.to_owned(),
            phase,
            provenance,
            scope: None,
            rewrite,
            pattern,
            conditions,
            growth,
            leaf_types,
        })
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
