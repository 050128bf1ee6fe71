//! A call that writes nothing may not return, and so is no query. But once it has, the same call gives the same again.

use super::lower::Lowered;
use crate::ir::memory::MemoryOp;
use crate::ir::{Body, Callee, Cfg, Op, Value};

/// How far two operands are followed to see that they are the same.
const DEPTH: u32 = 4;

/// Where the target calls a function less often, lets the source take the answer of an earlier call.
pub fn merge(source: &mut Lowered, target: &Body) {
    // In a loop, what lies between two calls is not what is written between them.
    if source.promises.has_loop {
        return;
    }
    let calls = |body: &Body| Vec::from_iter((0..body.nodes.len()).map(Value).filter(|&it| writes_nothing(body, it)));
    let (old, new) = (calls(&source.body), calls(target));
    let count =
        |body: &Body, calls: &[Value], name: &str| calls.iter().filter(|&&it| callee(body, it).name == name).count();
    let mut merged = Vec::new();
    for (position, &later) in old.iter().enumerate() {
        let (body, name) = (&source.body, &callee(&source.body, later).name);
        // Which of them a call of the target is held against must not matter.
        let mut annotations = source.promises.calls.iter().filter(|((own, _), _)| own == name).map(|(_, each)| each);
        if count(body, &old, name) > count(target, &new, name)
            && annotations.all(|each| each.iter().all(|it| *it == each[0]))
        {
            merged
                .extend(old[..position].iter().find(|&&earlier| answers(body, earlier, later)).map(|&it| (later, it)));
        }
    }
    for (later, earlier) in merged {
        let node = &mut source.body.nodes[later.0];
        (node.op, node.args) = if node.ty.lanes().as_constant() == Some(0) {
            (Op::Aggregate, Vec::new())
        } else {
            (Op::Copy, vec![earlier])
        };
    }
}

fn callee(body: &Body, call: Value) -> &Callee {
    if let Op::Call(callee) = &body[call].op { callee } else { unreachable!("it is a call") }
}

fn writes_nothing(body: &Body, value: Value) -> bool {
    matches!(&body[value].op, Op::Call(it) if !it.effects.may_write() && !it.is_query() && !it.is_invoked && it.pin.is_none())
}

/// Whether `earlier` is always made first, with the same operands and with the same in all that it reads.
fn answers(body: &Body, earlier: Value, later: Value) -> bool {
    let effects = &callee(body, earlier).effects;
    let may_write = |between: usize| match &body.nodes[between].op {
        Op::Call(callee) => callee.effects.may_write(),
        op => op
            .memory()
            .is_some_and(|op| op.has_effect() && !matches!(op, MemoryOp::Load(_) | MemoryOp::Dereferenceable { .. })),
    };
    let reads = !(effects.visible() | effects.inaccessible).is_empty();
    are_alike(body, [earlier, later], DEPTH, true)
        && !(reads && (earlier.0..later.0).any(may_write))
        && dominates(body, body.block_of(earlier).0, body.block_of(later).0)
}

fn are_alike(body: &Body, [a, b]: [Value; 2], depth: u32, is_call: bool) -> bool {
    let (one, other) = (&body[a], &body[b]);
    let is_pure = !one.has_effect() && !one.chooses() && !matches!(one.op, Op::Phi(_) | Op::Undef);
    a == b
        || depth > 0
            && (is_call || is_pure)
            && (&one.op, one.flags, &one.ty, one.args.len()) == (&other.op, other.flags, &other.ty, other.args.len())
            && one.args.iter().zip(&other.args).all(|(&a, &b)| are_alike(body, [a, b], depth - 1, false))
}

fn dominates(body: &Body, above: usize, block: usize) -> bool {
    let successors = body.blocks.iter().map(|block| block.exit.successors().iter().map(|next| next.0).collect());
    let (cfg, order) = Cfg::new(&Vec::from_iter(successors));
    let [above, block] = [above, block].map(|own| order.iter().position(|it| *it == own));
    above.zip(block).is_some_and(|(above, block)| cfg.dominates(above, block))
}
