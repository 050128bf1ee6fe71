//! Finds the preconditions and source flags that a rule can do without, by proving it without each.

use crate::ir::{Claim, Flags, InputKind, LaneOp, Op, Question, Rewrite, Span, Value};
use crate::prove::driver::schedule;
use crate::prove::prover::Prover;

#[derive(PartialEq)]
pub enum Assumption {
    /// A conjunct of the precondition, by its position among them.
    Condition(usize, Span),
    /// `noundef`, of the input at this position.
    Defined(usize, String),
    Flag(Flags, Span),
}

fn conjuncts(rewrite: &Rewrite) -> Vec<Value> {
    let (mut pending, mut found) = (Vec::from_iter(rewrite.precondition), Vec::new());
    let span = |value: Value| rewrite.source[value].span;
    while let Some(value) = pending.pop() {
        match &rewrite.source[value] {
            // The links of `a < b < c` have one place, and go together.
            node if node.op == Op::Lane(LaneOp::And) && span(node.args[0]) != span(node.args[1]) => {
                pending.extend(node.args.iter().rev())
            }
            _ => found.push(value),
        }
    }
    found
}

/// Whether it asks how the program uses a value. That is for the engine, so no proof needs it.
fn guides_engine(rewrite: &Rewrite, value: Value) -> bool {
    let asks = |(answer, question): &(Value, Question)| {
        use Question::*;
        *answer == value && matches!(question, OneUse(..) | IsConstant(..) | NotKnown(_) | Promise)
    };
    let node = &rewrite.source[value];
    rewrite.firing.questions.iter().any(asks)
        || matches!(node.op, Op::Lane(LaneOp::And | LaneOp::Or))
            && node.args.iter().any(|&it| guides_engine(rewrite, it))
}

pub fn assumptions(claim: &Claim) -> Vec<Assumption> {
    let rewrite = &claim.variants[0];
    let conditions = conjuncts(rewrite).into_iter().enumerate().filter(|(_, value)| !guides_engine(rewrite, *value));
    let mut all: Vec<Assumption> =
        conditions.map(|(at, it)| Assumption::Condition(at, rewrite.source[it].span)).collect();
    // A set's members may give the precondition different shapes, and then positions mean nothing.
    if claim.variants.iter().any(|other| conjuncts(other).len() != conjuncts(rewrite).len()) {
        all.clear();
    }
    let is_defined = |input: &crate::ir::Input| input.kind == InputKind::Defined && input.name.starts_with('%');
    let defined = rewrite.inputs.iter().enumerate().filter(|(_, input)| is_defined(input));
    all.extend(defined.map(|(at, input)| Assumption::Defined(at, input.name.clone())));
    let last = rewrite.firing.results.iter().map(|(old, _)| old.0).max().unwrap_or(0);
    for node in &rewrite.source.nodes[..=last] {
        all.extend((node.flags - Flags::TOTAL).iter().map(|flag| Assumption::Flag(flag, node.span)));
    }
    all
}

/// The positions of the needless ones, each with the earlier ones gone too. Also whether every run would find the same.
pub fn find(claim: &Claim, assumptions: &[Assumption], every_width: bool, prover: &Prover) -> (Vec<usize>, bool) {
    let (mut needless, mut is_repeatable) = (Vec::new(), true);
    for at in 0..assumptions.len() {
        let without = |variant: &Rewrite| {
            let (mut weaker, conjuncts) = (variant.clone(), conjuncts(variant));
            needless.iter().chain([&at]).for_each(|&it| assumptions[it].remove(&mut weaker, &conjuncts));
            weaker
        };
        let weaker = Claim::of_rule(claim.variants.iter().map(without).collect());
        let budget = prover.budget("needless", schedule::NEEDLESS_ASSUMPTION);
        // A proof up to 128 bits does not show that wider ones can do without it.
        if let Some(proof) = prover.decide(&weaker, &budget).proof()
            && !(every_width && proof.scope.stops_short())
            && !proof.scope.assumes_whole_lanes
        {
            needless.push(at);
        }
        is_repeatable &= budget.is_repeatable();
    }
    (needless, is_repeatable)
}

impl Assumption {
    fn remove(&self, rewrite: &mut Rewrite, conjuncts: &[Value]) {
        match self {
            Assumption::Condition(at, _) => {
                let node = &mut rewrite.source.nodes[conjuncts[*at].0];
                (node.op, node.args, node.flags) = (Op::Literal(1.into()), Vec::new(), Flags::empty());
            }
            Assumption::Defined(at, _) => {
                rewrite.inputs.get_mut(*at).into_iter().for_each(|it| it.kind = InputKind::Value)
            }
            // The target holds a copy of each source instruction that it reads.
            Assumption::Flag(flag, span) => {
                let nodes = rewrite.source.nodes.iter_mut().chain(&mut rewrite.target.nodes);
                nodes.filter(|node| node.span == *span).for_each(|node| node.flags -= *flag);
            }
        }
    }
}
