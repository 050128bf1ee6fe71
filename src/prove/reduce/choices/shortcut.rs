//! When a proof for inputs that are not undef carries over to those that are.
//!
//! If the target reads each input at most once, a run of it on undef is a run on the values
//! that it read. The source can read those same values at every use, and then the proof
//! applies. That fails if the target has UB on undef as such, or if the source makes a choice
//! once that would have to follow the target from one use of the result to the next.

use crate::encode::Obligation;
use crate::ir::memory::MemoryOp;
use crate::ir::{Body, Exit, InputKind, Node, Op, Rewrite, Side, Type};

/// `without_undef` is the rewrite's encoding for inputs that are not undef.
pub fn undef_is_harmless(rewrite: &Rewrite, without_undef: &Obligation) -> bool {
    if !rewrite.source.nodes.iter().chain(&rewrite.target.nodes).any(|node| is_given(rewrite, node)) {
        return true;
    }
    let commits = rewrite.source.contains(&|node| node.op == Op::Freeze)
        || without_undef.choices_of(Side::Source).any(|choice| !choice.live);
    !commits && reads_inputs_once(rewrite)
}

fn is_given(rewrite: &Rewrite, node: &Node) -> bool {
    match node.op {
        Op::Input(index) => rewrite.inputs[index].kind == InputKind::Value,
        Op::Call(_) => node.ty != Type::Void,
        _ => false,
    }
}

/// The same argument, for the bytes of a memory that is only loaded from. `obligation` is any encoding of the rewrite.
pub fn undef_bytes_are_harmless(rewrite: &Rewrite, obligation: &Obligation) -> bool {
    let is_load = |node: &Node| matches!(node.op.memory(), Some(MemoryOp::Load(_)));
    let does_more = |node: &Node| {
        matches!(node.op, Op::Call(_)) || node.op.memory().is_some_and(MemoryOp::has_effect) && !is_load(node)
    };
    obligation.accesses_are_apart
        && !rewrite.contains(&does_more)
        && !rewrite.source.contains(&Node::chooses)
        && reads_once(&rewrite.target, is_load)
}

/// Whether the target reads no lane twice that may be given as undef.
pub fn reads_inputs_once(rewrite: &Rewrite) -> bool {
    reads_once(&rewrite.target, |node| is_given(rewrite, node))
}

fn reads_once(body: &Body, is_given: impl Fn(&Node) -> bool) -> bool {
    let mut varies: Vec<bool> = Vec::new();
    for node in &body.nodes {
        varies.push(is_given(node) || node.op != Op::Freeze && node.args.iter().any(|arg| varies[arg.0]));
    }
    let mut reads = vec![0u8; body.nodes.len()];
    for block in &body.blocks {
        let times = if matches!(block.exit, Exit::Switch { .. }) { 2 } else { 1 };
        block.exit.operands().iter().for_each(|value| reads[value.0] = reads[value.0].saturating_add(times));
    }
    // The two halves of a given vector have no lane in common.
    let mut half_reads = vec![[0u8; 2]; body.nodes.len()];
    for (index, node) in body.nodes.iter().enumerate().rev() {
        if is_given(node) && half_reads[index].iter().any(|half| half.saturating_add(reads[index]) > 1) {
            return false;
        }
        if let Some(half) = node.op.half()
            && is_given(&body[node.args[0]])
            && node.ty.lanes() != body[node.args[0]].ty.lanes()
        {
            let count = &mut half_reads[node.args[0].0][half];
            *count = count.saturating_add(reads[index]);
            continue;
        }
        let times = match node.op {
            Op::NoUndef | Op::Memory(_) => 2,
            // A scalable shuffle is a splat.
            Op::Shuffle(_) if node.ty.lanes().as_constant().is_none() => 2,
            Op::Shuffle(_) if node.repeats().iter().any(|repeat| *repeat > 0) => 2,
            // Its answer is not one for each read of its operands.
            Op::Call(ref callee) if callee.is_query() => 2,
            Op::Freeze | Op::Call(_) => 1,
            _ => reads[index].max(node.has_effect().into()),
        };
        node.args.iter().filter(|arg| varies[arg.0]).for_each(|arg| reads[arg.0] = reads[arg.0].saturating_add(times));
    }
    true
}

/// The same argument, for only the inputs that are a lane's index.
pub fn undef_indices_are_harmless(rewrite: &Rewrite) -> bool {
    let indices =
        Vec::from_iter(rewrite.index_inputs().filter(|&index| rewrite.inputs[index].kind == InputKind::Value));
    if indices.is_empty() {
        return true;
    }
    let mut only_indices = rewrite.clone();
    for (number, input) in only_indices.inputs.iter_mut().enumerate() {
        if !indices.contains(&number) {
            input.kind = InputKind::Defined;
        }
    }
    !rewrite.source.contains(&Node::chooses) && reads_inputs_once(&only_indices)
}
