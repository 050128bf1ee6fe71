//! Gives a reduction one term, however its lanes were paired on the way.

use super::{Encoder, Lane};
use crate::ir::LaneOp::{self, *};
use crate::ir::{Body, Op, Rewrite, Side};
use crate::term::{Term, Terms};

const MOST_OPERANDS: usize = 4096;

/// A minimum or a maximum.
pub(super) fn extreme(terms: &mut Terms, op: LaneOp, a: Term, b: Term) -> Term {
    let less = terms.less(matches!(op, SMin | SMax), a, b);
    if matches!(op, SMin | UMin) { terms.ite(less, a, b) } else { terms.ite(less, b, a) }
}

/// The minima and maxima by which only the source reduces. Sums need no help.
pub(super) fn spelled_reductions(rewrite: &Rewrite) -> Vec<LaneOp> {
    let reduces = |body: &Body, op: LaneOp| body.contains(&|node| node.op == Op::Reduce(op));
    [SMin, SMax, UMin, UMax]
        .into_iter()
        .filter(|&op| reduces(&rewrite.source, op) && !reduces(&rewrite.target, op))
        .collect()
}

impl Encoder {
    /// For the operations that are associative and commutative.
    fn combined(&mut self, op: LaneOp, a: Term, b: Term) -> Option<Term> {
        Some(match op {
            Add => self.terms.add(a, b),
            Mul => self.terms.mul(a, b),
            And => self.terms.and(a, b),
            Or => self.terms.or(a, b),
            Xor => self.terms.xor(a, b),
            SMin | SMax | UMin | UMax => extreme(&mut self.terms, op, a, b),
            _ => return None,
        })
    }

    /// Notes a link. Where the target spells out a reduction of the source's, any link may be its last.
    pub(super) fn chained(&mut self, op: LaneOp, result: Term, args: &[Lane]) -> Term {
        self.note_chain(op, result, args);
        if self.side == Side::Source || !self.spelled_reductions.contains(&op) {
            return result;
        }
        let regrouped = self.regrouped(op, result);
        self.note_chain(op, regrouped, args);
        regrouped
    }

    fn note_chain(&mut self, op: LaneOp, result: Term, args: &[Lane]) {
        // An older term is one that the simplifier found, and could make a cycle.
        if let (Add | Mul | And | Or | Xor | SMin | SMax | UMin | UMax, [a, b]) = (op, args)
            && result > a.bits.max(b.bits)
        {
            self.chains.entry((op, result)).or_insert([a.bits, b.bits]);
        }
    }

    pub(super) fn regrouped(&mut self, op: LaneOp, total: Term) -> Term {
        if self.terms.is_plain() {
            return total;
        }
        let (mut pending, mut operands) = (vec![total], Vec::new());
        while let Some(term) = pending.pop() {
            match self.chains.get(&(op, term)).filter(|_| operands.len() + pending.len() < MOST_OPERANDS) {
                Some(both) => pending.extend(both),
                None => operands.push(term),
            }
        }
        operands.sort();
        operands[1..].iter().try_fold(operands[0], |sum, &next| self.combined(op, sum, next)).unwrap_or(total)
    }
}
