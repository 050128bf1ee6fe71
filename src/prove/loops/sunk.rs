//! A pass may turn a phi of loads, casts or sums into one such operation on a phi. The two sides then hold the same
//! values only after that operation, so that is where the loop must be taken to start.

use crate::ir::loops::{Graph, Loop, Looping, Past, Treatment};
use crate::ir::{Body, Op, Value};

/// The operations in a loop's header that are the only use of one of its phis.
fn sole_users(body: &Body, own: &Loop, uses: &[usize]) -> Vec<Value> {
    let phis = own.phis(body);
    let is_sole = |user: &Value| {
        let is_plain = !matches!(body[*user].op, Op::Phi(_) | Op::Call(_)) && body[*user].ty.lane_count() > 0;
        is_plain && body[*user].args.iter().any(|arg| phis.contains(arg) && uses[arg.0] == 1)
    };
    body.blocks[own.header].nodes.clone().map(Value).filter(is_sole).collect()
}

fn use_counts(body: &Body) -> Vec<usize> {
    let mut uses = vec![0; body.nodes.len()];
    let operands = body.blocks.iter().flat_map(|block| block.exit.operands());
    body.nodes.iter().flat_map(|node| &node.args).chain(operands).for_each(|value| uses[value.0] += 1);
    uses
}

/// The target, with each loop rotated past the operations that its partner has before its phis. `None` if none has.
pub fn undone([source, target]: &[Looping; 2], pairs: &[[usize; 2]]) -> Option<Looping> {
    let (old_uses, new_uses) = (use_counts(&source.body), use_counts(&target.body));
    let (mut graph, mut headers) = (Graph::of(target.body.clone()), Vec::new());
    for &[old, new] in pairs {
        let (old, new) = (&source.nest.loops[old], &target.nest.loops[new]);
        let repeating = old.phis(&source.body).into_iter().map(|phi| old.incoming(&source.body, phi).1[0]);
        let kinds = |values: Vec<Value>| Vec::from_iter(values.into_iter().map(|value| source.body[value].op.name()));
        let (before_phis, after_phis) = (kinds(repeating.collect()), kinds(sole_users(&source.body, old, &old_uses)));
        let is_sunk = |user: &&Value| {
            let kind = target.body[**user].op.name();
            before_phis.contains(&kind) && !after_phis.contains(&kind)
        };
        if let Some(last) = sole_users(&target.body, new, &new_uses).iter().rfind(is_sunk) {
            let position = graph.parts[new.header].steps.iter().position(|step| step == last)?;
            graph.split(new.header, position + 1);
            headers.push(new.header);
        }
    }
    headers.first()?;
    let (body, order) = graph.finish();
    let Looping { body, nest } = Looping::of(body);
    let treatment = |own: &Loop| match headers.contains(&order.blocks[own.header]) {
        true => Treatment::Rotate(own.header),
        false => Treatment::Keep,
    };
    let rotated = body.unfolded(&nest, &Vec::from_iter(nest.loops.iter().map(treatment)), Past::Undefined)?;
    Some(Looping::of(rotated.body))
}
