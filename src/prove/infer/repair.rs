//! Looks for a small change to the target that makes a refuted claim right.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use crate::eval::Datum;
use crate::ir::{Claim, Flags, InputKind, Node, Op, Rewrite, Span, Value};
use crate::prove::budget::Budget;
use crate::prove::driver::claim::decide_claim;
use crate::prove::driver::schedule::{self, Settings};
use crate::prove::witness::counterexample::Counterexample;

const MOST_TRIES: usize = 8;
/// A longer fix is no help.
const MOST_CHANGES: usize = 32;

enum Fix {
    /// From the instructions at these places, each with its name.
    DropFlags(Vec<(Span, String, Flags)>),
    Freeze(Vec<usize>),
}

/// A fix that has been proved, in words.
pub fn find(claim: &Claim, counterexample: &Counterexample, settings: Settings, budget: &Budget) -> Option<String> {
    let rewrite = &counterexample.rewrite;
    let copied: FxHashSet<_> = rewrite.source.nodes.iter().map(|old| (old.span, &old.name, old.flags)).collect();
    let is_own = |node: &Node| !claim.is_rule || !copied.contains(&(node.span, &node.name, node.flags));
    let blamed = counterexample
        .target
        .trace
        .iter()
        .filter(|(.., cause)| cause.is_some())
        .map(|(value, ..)| &rewrite.target[*value])
        .filter(|node| is_own(node));
    let mut flags: IndexSet<(Span, String, Flags)> = IndexSet::new();
    for node in blamed {
        let name = node.name.clone().unwrap_or_else(|| node.op.name());
        let own = node.flags - Flags::TOTAL - Flags::APPROXIMATE;
        flags.extend(own.iter().map(|flag| (node.span, name.clone(), flag)));
    }
    let operations: FxHashSet<&Op> = rewrite.target.nodes.iter().map(|node| &node.op).collect();
    let is_read = |input: &usize| operations.contains(&Op::Input(*input));
    let is_odd = |input: &usize| counterexample.inputs[*input].iter().any(|lane| !matches!(lane, Datum::Bits(_)));
    let read: Vec<usize> = (0..rewrite.inputs.len())
        .filter(|&input| rewrite.inputs[input].kind == InputKind::Value)
        .filter(is_read)
        .collect();
    let odd: Vec<usize> = read.iter().copied().filter(is_odd).collect();

    let singles = flags
        .iter()
        .map(|flag| Fix::DropFlags(vec![flag.clone()]))
        .chain(odd.iter().map(|&input| Fix::Freeze(vec![input])));
    let several = [
        (2..=MOST_CHANGES).contains(&flags.len()).then(|| Fix::DropFlags(flags.iter().cloned().collect())),
        (!odd.is_empty() && (2..=MOST_CHANGES).contains(&read.len())).then_some(Fix::Freeze(read)),
    ];
    let is_proved = |fix: &Fix| {
        let fixed = Claim {
            variants: claim.variants.iter().map(|variant| fix.applied(variant)).collect(),
            is_rule: claim.is_rule,
            ..Claim::default()
        };
        let proof = || decide_claim(&fixed, settings, &budget.slice(schedule::ONE_REPAIR)).proof();
        !budget.is_spent() && proof().is_some_and(|proof| !proof.scope.assumes_whole_lanes)
    };
    singles.take(MOST_TRIES).chain(several.into_iter().flatten()).find(is_proved).map(|fix| fix.describe(rewrite))
}

impl Fix {
    fn applied(&self, rewrite: &Rewrite) -> Rewrite {
        let mut fixed = rewrite.clone();
        match self {
            Fix::DropFlags(flags) => {
                for node in &mut fixed.target.nodes {
                    flags.iter().filter(|(span, ..)| *span == node.span).for_each(|(.., flag)| node.flags -= *flag);
                }
            }
            Fix::Freeze(inputs) => {
                for &input in inputs {
                    // A parameter's attributes apply before anything in the body can freeze it.
                    let name = Some(&rewrite.inputs[input].name);
                    let Some(at) = fixed.target.nodes.iter().rposition(|node| {
                        node.op == Op::Input(input) || matches!(node.op, Op::Restrict(_)) && node.name.as_ref() == name
                    }) else {
                        continue;
                    };
                    let node = &fixed.target.nodes[at];
                    if !fixed.target.nodes.iter().any(|user| user.op == Op::NoUndef && user.span == node.span) {
                        fixed.target.interpose(Node::new(Op::Freeze, vec![Value(at)], node.ty.clone(), node.span));
                    }
                }
            }
        }
        fixed
    }

    fn describe(&self, rewrite: &Rewrite) -> String {
        let list = |items: Vec<String>| match items.split_last() {
            Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
            _ => items.concat(),
        };
        match self {
            Fix::DropFlags(flags) => format!(
                "drop {} in the target",
                list(
                    flags.iter().map(|(_, name, flag)| format!("`{}` from `{name}`", flag.words().concat())).collect()
                )
            ),
            Fix::Freeze(inputs) => format!(
                "freeze {} in the target",
                list(inputs.iter().map(|&input| format!("`{}`", rewrite.inputs[input].name)).collect())
            ),
        }
    }
}
