//! Fast-math flags that license rewrites, on operations that have nothing to be rewritten with.

use super::{Body, Flags, LaneOp, Node, Op, Value};

impl Body {
    pub fn has_rewrite_flags(&self) -> bool {
        self.contains(&|node| {
            matches!(node.op, Op::Lane(op) | Op::Reduce(op) if op.rounds()) && node.flags.intersects(Flags::APPROXIMATE)
        })
    }

    /// Drops those flags from a sum or product that lies alone between integers or a target's instructions.
    /// No operand and no user of it, here or in a caller, is arithmetic with which it could be regrouped or fused.
    pub fn drop_idle_rewrite_flags(&mut self) {
        use LaneOp::*;
        let is_opaque = |mut value: Value| {
            while self[value].op == Op::Lane(FCopy) {
                value = self[value].args[0];
            }
            matches!(self[value].op, Op::Literal(_) | Op::Lane(IntToFp { .. }) | Op::Apply(_))
        };
        let is_candidate = |node: &Node| {
            matches!(node.op, Op::Lane(FAdd | FSub | FMul)) && node.args.iter().all(|&arg| is_opaque(arg))
        };
        let mut is_alone: Vec<bool> = self.nodes.iter().map(is_candidate).collect();
        let others = self.nodes.iter().filter(|user| !matches!(user.op, Op::Lane(Round(_) | FpToInt { .. })));
        for value in
            others.flat_map(|user| &user.args).chain(self.blocks.iter().flat_map(|block| block.exit.operands()))
        {
            is_alone[value.0] = false;
        }
        for (at, node) in self.nodes.iter_mut().enumerate() {
            if is_alone[at] || matches!(node.op, Op::Lane(Round(_))) && is_alone[node.args[0].0] {
                node.flags -= Flags::APPROXIMATE;
            }
        }
    }
}
