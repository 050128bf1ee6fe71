//! Uses that are UB unless their value is defined, such as a branch or an address.

use num_traits::Signed;

use super::execute::Run;
use super::{Encoder, Lane, TooLarge};
use crate::ir::memory::MemoryOp;
use crate::ir::{ChoiceId, IntPredicate, LaneOp, Node, Op, Side, Undef, Value};
use crate::term::{FALSE, Term};

/// How far back a value is followed to where it comes from.
const MOST_STEPS: u32 = 8;

/// What is asked of a value that varies.
#[derive(Clone, Copy, PartialEq)]
enum Variety {
    /// That two reads can differ.
    Some,
    /// That a read can give anything, if an undef input can.
    Any,
}

impl Run<'_> {
    /// One of the reads that a value allows. It is the same term at each use, and on both sides.
    pub fn read_steadily(&mut self, encoder: &mut Encoder, value: Value) -> Result<Vec<Lane>, TooLarge> {
        let was_steady = std::mem::replace(&mut self.is_steady, true);
        let lanes = self.read(encoder, value, ChoiceId::ONCE.again(), false);
        self.is_steady = was_steady;
        lanes
    }

    /// If `is_used`, it is UB if the value is poison, or if two reads of it can differ.
    pub fn read_defined_if(
        &mut self,
        encoder: &mut Encoder,
        value: Value,
        path: ChoiceId,
        is_used: Term,
    ) -> Result<Vec<Lane>, TooLarge> {
        // Where there is memory, a choice in an address or a branch would spread to all that is loaded later.
        let steady = self.history.is_some().then(|| self.read_steadily(encoder, value)).transpose()?;
        let is_replayed = encoder.side == Side::Target && encoder.outside.worlds.are_replayable();
        let varies = steady
            .as_ref()
            .filter(|_| !is_replayed)
            .and_then(|_| self.plainly_varies(encoder, value, Variety::Some, MOST_STEPS));
        let (first, second) = match (&steady, varies) {
            (Some(steady), Some(_)) => (steady.clone(), steady.clone()),
            (Some(steady), None) if !is_replayed => (self.read(encoder, value, path, true)?, steady.clone()),
            _ => (self.read(encoder, value, path, true)?, self.read(encoder, value, path.again(), true)?),
        };
        // The source may also choose so that a test of a wholly undef value goes either way.
        let is_whole = encoder.side == Side::Source && encoder.undef == Undef::Lanes && encoder.sweeper.is_some();
        let tested = self.tested(value).filter(|_| is_whole && varies.is_none());
        let varies = varies.or_else(|| self.plainly_varies(encoder, tested?, Variety::Any, MOST_STEPS));
        encoder.outside.assumes_whole_lanes |= tested.is_some() && varies.is_some_and(|it| it != FALSE);
        for (lane, (first, second)) in first.iter().zip(&second).enumerate() {
            let causes =
                [first.poison, second.poison, encoder.terms.ne(first.bits, second.bits), varies.unwrap_or(FALSE)];
            let is_undefined = encoder.terms.any(causes);
            let ub = encoder.terms.and(is_used, is_undefined);
            self.add_ub(encoder, ub);
            // The interpreter goes on with what it has read.
            if let Some(steady) = steady.as_ref().filter(|_| is_replayed) {
                let is_steady = encoder.terms.eq(first.bits, steady[lane].bits);
                encoder.outside.facts.push(encoder.terms.or(is_undefined, is_steady));
            }
        }
        Ok(steady.unwrap_or(first))
    }

    /// The scalar that `value` compares with a settled one for equality.
    fn tested(&self, value: Value) -> Option<Value> {
        let node = &self.body[value];
        let predicate = match (&node.op, node.op.memory()) {
            (Op::Lane(LaneOp::ICmp(predicate)), _) | (_, Some(MemoryOp::Compare(predicate))) => *predicate,
            _ => return None,
        };
        let is_equality = matches!(predicate, IntPredicate::Eq | IntPredicate::Ne);
        (is_equality && self.is_settled(node.args[1])).then_some(node.args[0])
    }

    /// Whether `stride` is a number above 0 in the index type of the `getelementptr`.
    fn moves(&self, offset: &Node, stride: Value) -> bool {
        let width = offset.ty.space().map_or(0, |space| space.index_width);
        matches!(&self.body[stride].op, Op::Literal(number) if number.is_positive() && number.bits() < width.into())
    }

    fn any_plainly_varies(
        &mut self,
        encoder: &mut Encoder,
        values: &[Value],
        variety: Variety,
        steps: u32,
    ) -> Option<Term> {
        let each: Option<Vec<Term>> =
            values.iter().map(|&value| self.plainly_varies(encoder, value, variety, steps)).collect();
        Some(encoder.terms.any(each?))
    }

    /// Exactly when some read of a scalar is not its steady one, if that can be told without making a choice.
    fn plainly_varies(&mut self, encoder: &mut Encoder, value: Value, variety: Variety, steps: u32) -> Option<Term> {
        let node = &self.body[value];
        if self.is_settled(value) {
            return Some(FALSE);
        } else if steps == 0 || node.ty.lane_count() != 1 {
            return None;
        }
        let are_others_settled = node.args.iter().skip(1).all(|&arg| self.is_settled(arg));
        match &node.op {
            Op::Input(index) => Some(self.inputs[*index][0].undef),
            Op::Call(_) => Some(self.call_results[&value][0].undef),
            Op::Copy | Op::Restrict(_) => self.plainly_varies(encoder, node.args[0], variety, steps - 1),
            Op::Lane(LaneOp::ZExt | LaneOp::SExt) if variety == Variety::Some => {
                self.plainly_varies(encoder, node.args[0], variety, steps - 1)
            }
            // Each operand is read on its own, and no two of its values give one result.
            Op::Lane(LaneOp::Add | LaneOp::Sub | LaneOp::Xor) => {
                self.any_plainly_varies(encoder, &node.args, variety, steps - 1)
            }
            Op::Memory(op) => match **op {
                MemoryOp::Offset { .. } if are_others_settled => {
                    self.plainly_varies(encoder, node.args[0], variety, steps - 1)
                }
                _ if variety == Variety::Any => None,
                MemoryOp::Offset { is_in_bounds: true }
                    if node.args[1..].chunks(2).all(|step| self.moves(node, step[1])) =>
                {
                    self.any_plainly_varies(encoder, &node.args, variety, steps - 1)
                }
                MemoryOp::Load(_) if !encoder.outside.worlds.are_replayable() => self.finds_undef(encoder, value),
                _ => None,
            },
            Op::Phi(sources) => {
                let each = node
                    .args
                    .iter()
                    .map(|&arg| Some(vec![Lane::defined(self.plainly_varies(encoder, arg, variety, steps / 2)?)]));
                let each = each.collect::<Option<_>>()?;
                Some(self.merge(encoder, value, sources, each)[0].bits)
            }
            Op::Lane(LaneOp::Select) if self.is_settled(node.args[0]) && node.flags.is_empty() => {
                let condition = self.read(encoder, node.args[0], ChoiceId::ROOT, true).ok()?[0].bits;
                let [then, otherwise] =
                    [1, 2].map(|arm| self.plainly_varies(encoder, node.args[arm], variety, steps / 2));
                Some(encoder.terms.ite(condition, then?, otherwise?))
            }
            _ => None,
        }
    }
}
