//! Cuts one side at its loops' headers, into a body without loops that stands for any iteration.
//!
//! Where a loop is entered, a call hands over the related phis and shows the memory that the loop may write. Then
//! each phi and all that memory take any value, the same on both sides. Where the loop is repeated, a second call
//! does the same, and the run ends. So a proof shows that each step from one header to the next keeps the relation.

use num_bigint::BigInt;

use super::ranking::Ranking;
use super::relation::Link;
use crate::ir::loops::{Graph, Loop, Looping};
use crate::ir::memory::{Effects, Permit};
use crate::ir::{BlockId, Body, Callee, Exit, IntPredicate, LaneOp, Node, Op, Type, Value};

/// What the target's phi is taken to keep to, unless it is poison: `phi & mask` stands in this order to `bound`.
#[derive(Clone, Debug, PartialEq)]
pub struct Invariant {
    pub phi: Value,
    pub mask: Option<BigInt>,
    pub predicate: IntPredicate,
    pub bound: Bound,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Bound {
    Literal(BigInt),
    /// A value from before the loop, or another of its phis.
    Value(Value),
}

/// A value that a phi may have at the start of any iteration. The two sides have the same one by its name.
#[derive(Clone)]
pub struct Unknown {
    pub name: String,
    pub ty: Type,
    pub is_steady: bool,
    /// Its sign bit is clear. Built in, that lets the simplifier take `sext` for `zext`.
    pub is_natural: bool,
}

pub struct Cutter<'f> {
    function: &'f Looping,
    graph: Graph,
    /// For each block, the loop that it has been added for.
    added: Vec<usize>,
    /// Each node that takes an invariant for granted, or that checks it, with the invariant's number.
    pub assumptions: Vec<(Value, usize)>,
    pub checks: Vec<(Value, usize)>,
}

/// A block that takes the place of a header, for the branches that enter the loop or for those that repeat it.
pub struct Arrival {
    pub block: usize,
    /// Each phi of the header, with its value here.
    values: Vec<(Value, Value)>,
}

pub struct Cut {
    pub body: Body,
    /// For each block, the innermost loop that it was in.
    pub loops: Vec<Option<usize>>,
    /// For each block, whether a loop may be entered after it.
    pub precedes_loop: Vec<bool>,
    pub assumptions: Vec<(Value, usize)>,
    pub checks: Vec<(Value, usize)>,
}

impl Invariant {
    pub fn natural(phi: Value) -> Invariant {
        Invariant { phi, mask: None, predicate: IntPredicate::Sge, bound: Bound::Literal(BigInt::ZERO) }
    }
}

impl Arrival {
    pub fn value(&self, value: Value) -> Value {
        self.values.iter().find(|(phi, _)| *phi == value).map_or(value, |(_, own)| *own)
    }
}

impl<'f> Cutter<'f> {
    pub fn new(function: &'f Looping) -> Cutter<'f> {
        let graph = Graph::of(function.body.clone());
        Cutter { function, graph, added: Vec::new(), assumptions: Vec::new(), checks: Vec::new() }
    }

    /// Gives where the loop is entered, which leads on to its header, and where it is repeated, which leads nowhere.
    /// Each of its phis must then be given a value.
    pub fn open(&mut self, number: usize) -> [Arrival; 2] {
        let own = &self.function.nest.loops[number];
        let arrivals = [false, true].map(|is_inside| self.arrival(own, is_inside));
        self.added.extend([number; 2]);
        self.graph.parts[arrivals[0].block].exit = Exit::Jump(BlockId(own.header));
        let header = &mut self.graph.parts[own.header];
        header.steps.splice(..0, std::mem::take(&mut header.phis));
        arrivals
    }

    fn arrival(&mut self, own: &Loop, is_inside: bool) -> Arrival {
        let Looping { body, nest } = self.function;
        let block = self.graph.add_block(body.blocks[own.header].exit_span);
        let comes_here = |from: usize| own.blocks.contains(&from) == is_inside;
        for &from in nest.predecessors[own.header].iter().filter(|&&from| comes_here(from)) {
            let successors = self.graph.parts[from].exit.successors_mut();
            successors.into_iter().filter(|next| next.0 == own.header).for_each(|next| next.0 = block);
        }
        let values = own.phis(body).into_iter().map(|phi| {
            let Node { op: Op::Phi(sources), args, ty, .. } = &body[phi] else { unreachable!("it is a phi") };
            let (sources, args): (Vec<BlockId>, Vec<Value>) =
                sources.iter().zip(args).filter(|(from, _)| comes_here(from.0)).unzip();
            let is_idle = args.iter().all(|arg| *arg == args[0]);
            (phi, if is_idle { args[0] } else { self.graph.push(block, Op::Phi(sources), args, ty.clone()) })
        });
        Arrival { values: values.collect(), block }
    }

    /// In the loop, `phi` has this value.
    pub fn define(&mut self, phi: Value, value: Value) {
        (self.graph.nodes[phi.0].op, self.graph.nodes[phi.0].args) = (Op::Copy, vec![value]);
    }

    /// Both sides must make this call in the same order as their others.
    pub fn meet(&mut self, block: usize, name: String, args: Vec<Value>, effects: Effects) {
        self.graph.push(block, Op::Call(Box::new(Callee { name, effects, ..Callee::default() })), args, Type::Void);
    }

    /// For a loop that only one side has. It writes nothing, but may capture.
    pub fn pass(&mut self, block: usize, name: String, effects: Effects) {
        let callee = Callee { name, effects, always_returns: true, is_speculatable: true, ..Callee::default() };
        self.graph.push(block, Op::Call(Box::new(callee)), Vec::new(), Type::Void);
    }

    pub fn unknown(&mut self, block: usize, Unknown { name, ty, is_steady, is_natural }: Unknown) -> Value {
        let none = Permit::empty();
        let effects = Effects { other: none, inaccessible: none, never_unwinds: true, ..Effects::default() };
        let callee =
            Callee { name, effects, always_returns: true, is_speculatable: true, is_steady, ..Callee::default() };
        let narrow = ty.int_width().filter(|width| is_natural && *width > 1).map(|width| Type::int(width - 1));
        let value =
            self.graph.push(block, Op::Call(Box::new(callee)), Vec::new(), narrow.clone().unwrap_or(ty.clone()));
        if narrow.is_some() { self.graph.push(block, Op::Lane(LaneOp::ZExt), vec![value], ty) } else { value }
    }

    fn literal(&mut self, block: usize, value: &BigInt, ty: &Type) -> Value {
        self.graph.push(block, Op::Literal(value.clone()), Vec::new(), ty.clone())
    }

    fn with_literal(&mut self, block: usize, op: LaneOp, value: Value, literal: &BigInt) -> Value {
        let ty = self.graph.nodes[value.0].ty.clone();
        let literal = self.literal(block, literal, &ty);
        self.graph.push(block, Op::Lane(op), vec![value, literal], ty)
    }

    /// What `link` makes of `from`, in the type of the source's phi.
    pub fn derive(&mut self, block: usize, link: &Link, from: Option<Value>, ty: &Type) -> Value {
        let Some(mut value) = from else { return self.literal(block, &link.offset, ty) };
        if let Some(cast) = link.cast {
            value = self.graph.push(block, Op::Lane(cast), vec![value], ty.clone());
        }
        if link.scale != 1.into() {
            value = self.with_literal(block, LaneOp::Mul, value, &link.scale);
        }
        if link.offset != BigInt::ZERO {
            value = self.with_literal(block, LaneOp::Add, value, &link.offset);
            self.graph.nodes[value.0].flags = link.flags;
        }
        value
    }

    /// True if either operand is poison.
    fn holds(&mut self, block: usize, predicate: IntPredicate, operands: [Value; 2]) -> Value {
        let comparison = self.graph.push(block, Op::Lane(LaneOp::ICmp(predicate)), operands.into(), Type::int(1));
        self.graph.push(block, Op::Holds, vec![comparison], Type::int(1))
    }

    /// `consequence` is [`Op::Assume`] or [`Op::Explored`], and `value` gives what each phi has in `block`.
    pub fn state(
        &mut self,
        block: usize,
        invariant: &Invariant,
        consequence: Op,
        value: impl Fn(Value) -> Value,
    ) -> Value {
        let (mut own, ty) = (value(invariant.phi), &self.function.body[invariant.phi].ty);
        if let Some(mask) = &invariant.mask {
            own = self.with_literal(block, LaneOp::And, own, mask);
        }
        let bound = match &invariant.bound {
            Bound::Literal(literal) => self.literal(block, literal, ty),
            Bound::Value(bound) => value(*bound),
        };
        let holds = self.holds(block, invariant.predicate, [own, bound]);
        self.graph.push(block, consequence, vec![holds], Type::Void)
    }

    /// The source may repeat the loop only with a lower rank. It must be called before the phis are given values.
    pub fn require_descent(&mut self, [entering, repeating]: &[Arrival; 2], ranking: &Ranking) {
        let (ty, block) = (&self.function.body[ranking.counter].ty, repeating.block);
        let end = match ranking.end {
            Some(end) => {
                let frozen = self.graph.push(entering.block, Op::Freeze, vec![end], ty.clone());
                self.with_literal(block, LaneOp::Add, frozen, &ranking.shift)
            }
            None => self.literal(block, &ranking.shift, ty),
        };
        let ranks = [repeating.value(ranking.counter), ranking.counter].map(|counter| {
            let operands = if ranking.rises { vec![end, counter] } else { vec![counter, end] };
            self.graph.push(block, Op::Lane(LaneOp::Sub), operands, ty.clone())
        });
        let may_stall = self.holds(block, IntPredicate::Uge, ranks);
        let falls = self.with_literal(block, LaneOp::Xor, may_stall, &1.into());
        self.graph.push(block, Op::Explored, vec![falls], Type::Void);
    }

    pub fn finish(self) -> Cut {
        let Looping { body: original, nest } = self.function;
        let (body, order) = self.graph.finish();
        // The blocks that were added for a loop are first the one that enters it, and then the one that repeats it.
        let added = |block: usize| block.checked_sub(original.blocks.len()).map(|it| (self.added[it], it % 2 == 0));
        let loop_of = |&block: &usize| match added(block) {
            Some((number, true)) => nest.loops[number].parent,
            Some((number, false)) => Some(number),
            None => nest.around[block].last().copied(),
        };
        let mut precedes_loop = vec![false; body.blocks.len()];
        for (block, own) in body.blocks.iter().enumerate().rev() {
            let enters = added(order.blocks[block]).is_some_and(|(_, enters)| enters);
            precedes_loop[block] = enters || own.exit.successors().iter().any(|next| precedes_loop[next.0]);
        }
        let mut renumbered = vec![Value(0); order.nodes.iter().map(|old| old.0 + 1).max().unwrap_or(0)];
        order.nodes.iter().enumerate().for_each(|(new, old)| renumbered[old.0] = Value(new));
        let [assumptions, checks] = [self.assumptions, self.checks]
            .map(|each| each.into_iter().map(|(node, number)| (renumbered[node.0], number)).collect());
        Cut { loops: order.blocks.iter().map(loop_of).collect(), body, precedes_loop, assumptions, checks }
    }
}
