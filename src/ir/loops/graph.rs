//! A body in which blocks and nodes can be added in any order.

use crate::ir::{Block, BlockId, Body, Cfg, Exit, Node, Op, Span, Type, Value};

pub struct Graph {
    pub nodes: Vec<Node>,
    /// The entry is first.
    pub parts: Vec<Part>,
}

/// A block.
pub struct Part {
    /// Each reads its operand at the end of the block that control comes from.
    pub phis: Vec<Value>,
    pub steps: Vec<Value>,
    pub exit: Exit,
    pub exit_span: Span,
    pub must_progress: bool,
}

/// For each block and each node of a finished body, what it was in the graph.
pub struct Order {
    pub blocks: Vec<usize>,
    pub nodes: Vec<Value>,
}

impl Graph {
    pub fn of(body: Body) -> Graph {
        let Body { nodes, blocks } = body;
        let part = |Block { nodes: own, exit, exit_span, must_progress }: Block| {
            let (phis, steps) = own.map(Value).partition(|value| matches!(nodes[value.0].op, Op::Phi(_)));
            Part { phis, steps, exit, exit_span, must_progress }
        };
        Graph { parts: blocks.into_iter().map(part).collect(), nodes }
    }

    /// It ends in `unreachable` until it is given another exit.
    pub fn add_block(&mut self, exit_span: Span) -> usize {
        let exit = Exit::Unreachable;
        self.parts.push(Part { phis: Vec::new(), steps: Vec::new(), exit, exit_span, must_progress: false });
        self.parts.len() - 1
    }

    pub fn add(&mut self, block: usize, node: Node) -> Value {
        let (value, part) = (Value(self.nodes.len()), &mut self.parts[block]);
        if matches!(node.op, Op::Phi(_)) { &mut part.phis } else { &mut part.steps }.push(value);
        self.nodes.push(node);
        value
    }

    /// At the place of the block's exit.
    pub fn push(&mut self, block: usize, op: Op, args: Vec<Value>, ty: Type) -> Value {
        self.add(block, Node::new(op, args, ty, self.parts[block].exit_span))
    }

    /// Moves all but the first `count` steps of a block to a new one, which follows it.
    pub fn split(&mut self, block: usize, count: usize) {
        let (rest, next) = (self.add_block(self.parts[block].exit_span), self.parts[block].exit.successors());
        self.parts[rest].steps = self.parts[block].steps.split_off(count);
        self.parts[rest].exit = std::mem::replace(&mut self.parts[block].exit, Exit::Jump(BlockId(rest)));
        self.parts[rest].must_progress = self.parts[block].must_progress;
        for phi in next.iter().flat_map(|next| &self.parts[next.0].phis) {
            if let Op::Phi(sources) = &mut self.nodes[phi.0].op {
                sources.iter_mut().filter(|source| source.0 == block).for_each(|source| source.0 = rest);
            }
        }
    }

    /// Replaces each phi that passes `may_go` and has only one operand besides itself.
    pub fn drop_idle_phis(&mut self, may_go: impl Fn(Value) -> bool) {
        let mut stand_ins = Vec::from_iter((0..self.nodes.len()).map(Value));
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for part in &mut self.parts {
                part.phis.retain(|&phi| {
                    let args = self.nodes[phi.0].args.iter().map(|&arg| resolved(&mut stand_ins, arg));
                    let others = Vec::from_iter(args.filter(|&arg| arg != phi));
                    let only = others.first().filter(|&first| may_go(phi) && others.iter().all(|it| it == first));
                    only.inspect(|&&only| (stand_ins[phi.0], has_changed) = (only, true)).is_none()
                });
            }
        }
        let args = self.nodes.iter_mut().flat_map(|node| &mut node.args);
        for arg in args.chain(self.parts.iter_mut().flat_map(|part| part.exit.operands_mut())) {
            *arg = resolved(&mut stand_ins, *arg);
        }
    }

    /// Control must be able to reach each block that a phi names.
    pub fn finish(self) -> (Body, Order) {
        let branches = self.parts.iter().map(|part| part.exit.successors().iter().map(|next| next.0).collect());
        let (_, blocks) = Cfg::new(&Vec::from_iter(branches));
        let in_block = |&block: &usize| self.parts[block].phis.iter().chain(&self.parts[block].steps).copied();
        let order = Order { nodes: blocks.iter().flat_map(in_block).collect(), blocks };
        let (mut new_blocks, mut new_values) = (vec![None; self.parts.len()], vec![None; self.nodes.len()]);
        order.blocks.iter().enumerate().for_each(|(new, &old)| new_blocks[old] = Some(BlockId(new)));
        order.nodes.iter().enumerate().for_each(|(new, old)| new_values[old.0] = Some(Value(new)));
        let renumber = |value: &mut Value| *value = new_values[value.0].expect("an operand is in a block");
        let relabel = |block: &mut BlockId| *block = new_blocks[block.0].expect("the block is reached");

        let (mut nodes, mut body) = (Vec::from_iter(self.nodes.into_iter().map(Some)), Body::default());
        for part in order.blocks.iter().map(|&block| &self.parts[block]) {
            let start = body.nodes.len();
            for old in part.phis.iter().chain(&part.steps) {
                let mut node = nodes[old.0].take().expect("a node is in one block");
                node.args.iter_mut().for_each(renumber);
                if let Op::Phi(sources) = &mut node.op {
                    sources.iter_mut().for_each(relabel);
                }
                body.push(node);
            }
            let mut exit = part.exit.clone();
            exit.operands_mut().iter_mut().for_each(renumber);
            exit.successors_mut().into_iter().for_each(relabel);
            let (exit_span, must_progress) = (part.exit_span, part.must_progress);
            body.blocks.push(Block { nodes: start..body.nodes.len(), exit, exit_span, must_progress });
        }
        (body, order)
    }
}

fn resolved(stand_ins: &mut [Value], mut value: Value) -> Value {
    while stand_ins[value.0] != value {
        stand_ins[value.0] = stand_ins[stand_ins[value.0].0];
        value = stand_ins[value.0];
    }
    value
}
