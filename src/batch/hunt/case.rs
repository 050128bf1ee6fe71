//! A function that is tried on a compiler, and how it is edited.

use std::collections::{BTreeMap, BTreeSet};

use num_bigint::BigInt;

use crate::ir::{BlockId, Body, Cfg, Exit, LaneOp, Node, Op, Scalar, Size, Span, Type, Value};
use crate::syntax::ll::{Interface, Passed};

/// An edit may push nodes that are in no block, and use them anywhere. `tidied` puts each before its first user.
#[derive(Clone)]
pub struct Case {
    pub interface: Interface,
    pub body: Body,
}

pub fn bits_of(ty: &Type) -> u32 {
    ty.element().map_or(0, |scalar| scalar.width().fixed())
}

pub fn is_integer(ty: &Type) -> bool {
    matches!(ty.element(), Some(Scalar::Int(_)))
}

/// Whether no machine has registers of that width.
pub fn is_odd(bits: u32) -> bool {
    bits < 8 || !bits.is_power_of_two()
}

/// Whether LLVM requires a constant there.
pub fn is_immediate(node: &Node, position: usize) -> bool {
    use LaneOp::*;
    matches!((&node.op, position), (Op::Lane(Abs | Ctlz | Cttz | IsFpClass), 1) | (Op::Lane(MulFix { .. }), 2))
}

pub fn successors(exit: &Exit) -> Vec<usize> {
    match exit {
        Exit::Jump(next) => vec![next.0],
        Exit::Switch { cases, default, .. } => cases.iter().map(|(_, next)| next.0).chain([default.0]).collect(),
        Exit::Return(_) | Exit::Unreachable => Vec::new(),
    }
}

impl Case {
    pub fn push(&mut self, op: Op, args: Vec<Value>, ty: &Type) -> Value {
        self.body.push(Node::new(op, args, ty.clone(), Span::default()))
    }

    pub fn literal(&mut self, number: impl Into<BigInt>, ty: &Type) -> Value {
        self.push(Op::Literal(number.into()), Vec::new(), ty)
    }

    pub fn parameter(&mut self, ty: &Type) -> Value {
        let is_noundef = self.interface.parameters.first().is_some_and(|first| first.is_noundef);
        self.interface.parameters.push(Passed {
            name: String::new(),
            ty: ty.clone(),
            extension: None,
            is_noundef,
            space: None,
        });
        self.push(Op::Input(self.interface.parameters.len() - 1), Vec::new(), ty)
    }

    /// Makes the users of `old` read `new`.
    pub fn replace(&mut self, old: Value, new: Value) {
        let node = &mut self.body.nodes[old.0];
        *node = Node::new(Op::Copy, vec![new], node.ty.clone(), Span::default());
    }

    pub fn is_constant(&self, value: Value) -> bool {
        let node = &self.body[value];
        match node.op {
            Op::Literal(_) | Op::Undef | Op::Poison => true,
            Op::Aggregate | Op::Splat => node.args.iter().all(|&arg| self.is_constant(arg)),
            _ => false,
        }
    }

    pub fn instructions(&self) -> impl DoubleEndedIterator<Item = Value> {
        let is_instruction = |value: &Value| !self.body[*value].args.is_empty() && !self.is_constant(*value);
        (0..self.body.nodes.len()).map(Value).filter(is_instruction)
    }

    /// What its instructions are called. Those that compute nothing count only where there is nothing else.
    pub fn operations(&self) -> BTreeSet<String> {
        let name = |value: Value| match (&self.body[value].op, self.body[value].args[0]) {
            (Op::Bitcast, operand) if self.is_constant(operand) => "hidden-constant".to_owned(),
            (op, _) => op.name(),
        };
        let all: BTreeSet<String> = self.instructions().map(name).collect();
        let is_telling =
            |name: &String| !["zext", "sext", "trunc", "bitcast", "freeze", "extractvalue"].contains(&name.as_str());
        if all.iter().any(is_telling) { all.into_iter().filter(is_telling).collect() } else { all }
    }

    /// Those of its integers, but for `i1`.
    pub fn widths(&self) -> BTreeSet<u32> {
        let types = self.body.nodes.iter().map(|node| &node.ty).filter(|ty| is_integer(ty));
        types.map(bits_of).filter(|bits| *bits > 1).collect()
    }

    /// With every integer of one width at another, unless that makes something ill typed.
    pub fn at_width(&self, old: u32, new: u32) -> Option<Case> {
        let is_old = |ty: &Type| is_integer(ty) && bits_of(ty) == old;
        let leaf = |ty: &Type| if is_old(ty) { ty.with_element(Scalar::Int(Size::of(new))) } else { ty.clone() };
        let mut case = self.clone();
        case.body.nodes.iter_mut().for_each(|node| node.ty = node.ty.map_leaves(&leaf));
        case.interface
            .parameters
            .iter_mut()
            .chain([&mut case.interface.result])
            .for_each(|it| it.ty = it.ty.map_leaves(&leaf));
        let is_well_typed = case.body.nodes.iter().all(|node| {
            let operands = Vec::from_iter(node.args.iter().map(|&arg| &case.body[arg].ty));
            let size = |ty: &Type| ty.lane_count() as u32 * bits_of(ty);
            match node.op {
                Op::Bitcast => size(operands[0]) == size(&node.ty),
                Op::Lane(LaneOp::MulFix { .. }) => {
                    old != 32 && matches!(&case.body[node.args[2]].op, Op::Literal(scale) if *scale < bits_of(&node.ty).into())
                }
                Op::Apply(_) | Op::Lane(LaneOp::IsFpClass | LaneOp::Frexp) => false,
                _ => node.op.misuse(node.flags, &operands, &node.ty).is_none(),
            }
        });
        // The cases of a switch might become equal.
        (is_well_typed && !self.switches().any(|exit| is_old(&self.body[exit.operands()[0]].ty))).then_some(case)
    }

    /// The exits with more than two ways out.
    pub fn switches(&self) -> impl Iterator<Item = &Exit> {
        self.body.blocks.iter().map(|block| &block.exit).filter(|exit| successors(exit).len() > 2)
    }

    /// Without dead code, copies, or what only stands for an attribute, and with plain names.
    pub fn tidied(&self) -> Case {
        let (cfg, order) = Cfg::new(&Vec::from_iter(self.body.blocks.iter().map(|block| successors(&block.exit))));
        let mut numbers = vec![None; self.body.blocks.len()];
        let mut count = 0;
        for (at, &block) in order.iter().enumerate() {
            let goes_on = at > 0
                && cfg.predecessors(at) == [at - 1]
                && matches!(self.body.blocks[order[at - 1]].exit, Exit::Jump(_));
            count += usize::from(!goes_on);
            numbers[block] = Some(BlockId(count - 1));
        }
        let mut pruned = self.clone();
        order.iter().for_each(|&block| pruned.drop_lost_edges(block, &numbers));
        let is_live = pruned.live(&order);

        let mut copier = Copier { old: &pruned.body, new: Body::default(), moved: vec![None; is_live.len()] };
        for (at, &block) in order.iter().enumerate() {
            let old = &pruned.body.blocks[block];
            old.nodes.clone().filter(|node| is_live[*node]).for_each(|node| _ = copier.copy(Value(node)));
            if order.get(at + 1).is_none_or(|&next| numbers[next] != numbers[block]) {
                let exit = copier.exit(&old.exit, &|next: &BlockId| numbers[next.0].expect("it is reached"));
                copier.new.end_block(exit, Span::default());
            }
        }
        Case { interface: self.interface.clone(), body: copier.new }.named()
    }

    /// Also gives the phis of `block` the new numbers of their predecessors.
    fn drop_lost_edges(&mut self, block: usize, numbers: &[Option<BlockId>]) {
        for at in self.body.blocks[block].nodes.clone() {
            let Op::Phi(sources) = &self.body.nodes[at].op else { continue };
            let edges = |from: &BlockId| {
                successors(&self.body.blocks[from.0].exit).into_iter().filter(|to| *to == block).count()
            };
            let incoming: BTreeMap<&BlockId, &Value> = sources.iter().zip(&self.body.nodes[at].args).collect();
            // LLVM wants an entry for each edge, even two from one switch.
            let kept = incoming.into_iter().filter_map(|(from, arg)| Some(vec![(numbers[from.0]?, *arg); edges(from)]));
            let (sources, args): (Vec<BlockId>, Vec<Value>) = kept.flatten().unzip();
            let node = &mut self.body.nodes[at];
            (node.op, node.args) = (if args.len() == 1 { Op::Copy } else { Op::Phi(sources) }, args);
        }
    }

    fn live(&self, blocks: &[usize]) -> Vec<bool> {
        let blocks = blocks.iter().map(|&block| &self.body.blocks[block]);
        let assumptions = blocks
            .clone()
            .flat_map(|block| block.nodes.clone())
            .map(Value)
            .filter(|&it| self.body[it].op == Op::Assume);
        let mut pending = Vec::from_iter(blocks.flat_map(|block| block.exit.operands()).copied().chain(assumptions));
        let mut is_live = vec![false; self.body.nodes.len()];
        while let Some(value) = pending.pop() {
            if !std::mem::replace(&mut is_live[value.0], true) {
                pending.extend(&self.body[value].args);
            }
        }
        is_live
    }

    fn named(mut self) -> Case {
        for (number, parameter) in self.interface.parameters.iter_mut().enumerate() {
            parameter.name = format!("%x{number}");
        }
        for (number, value) in Vec::from_iter(self.instructions()).into_iter().enumerate() {
            self.body.nodes[value.0].name = Some(format!("%v{number}"));
        }
        self
    }
}

struct Copier<'c> {
    old: &'c Body,
    new: Body,
    moved: Vec<Option<Value>>,
}

impl Copier<'_> {
    fn copy(&mut self, value: Value) -> Value {
        let node = &self.old[value];
        let new = match (self.moved[value.0], &node.op) {
            (Some(new), _) => new,
            (_, Op::Copy | Op::Restrict(_)) => self.copy(node.args[0]),
            _ => {
                let args = node.args.iter().map(|&arg| self.copy(arg)).collect();
                self.new.push(Node { args, name: None, ..node.clone() })
            }
        };
        *self.moved[value.0].insert(new)
    }

    fn exit(&mut self, exit: &Exit, renumbered: &impl Fn(&BlockId) -> BlockId) -> Exit {
        match exit {
            Exit::Return(values) => Exit::Return(values.iter().map(|&value| self.copy(value)).collect()),
            Exit::Jump(next) => Exit::Jump(renumbered(next)),
            Exit::Switch { on, cases, default } => Exit::Switch {
                on: self.copy(*on),
                cases: cases.iter().map(|(number, next)| (number.clone(), renumbered(next))).collect(),
                default: renumbered(default),
            },
            Exit::Unreachable => Exit::Unreachable,
        }
    }
}
