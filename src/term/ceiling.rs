//! Comparisons that are settled because a word has been widened with zeros, as an index is before it is scaled.

use super::{Op, Overflow, Term, Terms};
use crate::ir::word;

/// How many operations are looked through.
const DEPTH: u32 = 4;

impl Terms {
    /// The greatest unsigned value of a word of at most 64 bits.
    fn most(&self, term: Term) -> Option<u128> {
        self.width(term).fixed().filter(|width| *width <= 64).map(|width| (1 << width) - 1)
    }

    /// A number that the unsigned value of such a word never exceeds.
    fn ceiling(&self, term: Term, depth: u32) -> Option<u128> {
        let (most, node) = (self.most(term)?, self[term]);
        let inner = |operand: Term| self.ceiling(operand, depth - 1);
        let ceiling = match (node.op, node.args()) {
            (Op::Const(_), _) => {
                self.as_const(term).and_then(|value| u128::try_from(word::wrap(value, most.count_ones())).ok())
            }
            _ if depth == 0 => None,
            (Op::ZExt, &[narrow]) => inner(narrow),
            (Op::Add, &[a, b]) => Some(inner(a)? + inner(b)?),
            (Op::Mul, &[a, b]) => Some(inner(a)? * inner(b)?),
            _ => None,
        };
        // A result that may wrap may be anything.
        Some(ceiling.map_or(most, |ceiling| ceiling.min(most)))
    }

    /// Whether `a` is below `b` as unsigned numbers, if one is a constant past all that the other can be.
    pub(super) fn is_plainly_below(&self, a: Term, b: Term) -> Option<bool> {
        match (self.as_const(a), self.as_const(b)) {
            (Some(_), None) => (self.ceiling(b, DEPTH)? <= self.ceiling(a, 0)?).then_some(false),
            (None, Some(_)) => (self.ceiling(a, DEPTH)? < self.ceiling(b, 0)?).then_some(true),
            _ => None,
        }
    }

    pub(super) fn is_plainly_natural(&self, term: Term) -> bool {
        self.ceiling(term, DEPTH).zip(self.most(term)).is_some_and(|(ceiling, most)| ceiling <= most / 2)
    }

    pub(super) fn plainly_fits(&self, kind: Overflow, a: Term, b: Term) -> bool {
        let Some(((left, right), most)) = self.ceiling(a, DEPTH).zip(self.ceiling(b, DEPTH)).zip(self.most(a)) else {
            return false;
        };
        let are_natural = left.max(right) <= most / 2;
        match kind {
            Overflow::UAdd => left + right <= most,
            Overflow::UMul => left * right <= most,
            Overflow::SAdd => left + right <= most / 2,
            Overflow::SMul => are_natural && left * right <= most / 2,
            Overflow::SSub => are_natural,
        }
    }
}
