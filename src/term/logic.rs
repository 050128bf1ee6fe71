//! Bitwise operations and `ite`.

use super::{FALSE, Op, TRUE, Term, Terms};

impl Terms {
    pub fn not(&mut self, a: Term) -> Term {
        if self.is_plain {
            return self.make(Op::Not, &[a], self.width(a));
        }
        if let Some(value) = self.as_const(a) {
            return self.constant_like(!value, a);
        }
        match self.operands(a, Op::Not) {
            Some([inner]) => inner,
            None => self.intern(Op::Not, &[a], self.width(a)),
        }
    }

    /// A condition without its negation, if it has one. Any other word as it is.
    pub fn positive(&self, term: Term) -> Term {
        self.operands(term, Op::Not).filter(|_| self.is_bool(term)).map_or(term, |[inner]| inner)
    }

    fn are_opposite(&self, a: Term, b: Term) -> bool {
        self.operands(a, Op::Not) == Some([b]) || self.operands(b, Op::Not) == Some([a])
    }

    pub fn and(&mut self, a: Term, b: Term) -> Term {
        self.lattice(Op::And, a, b)
    }

    pub fn or(&mut self, a: Term, b: Term) -> Term {
        self.lattice(Op::Or, a, b)
    }

    /// `and` and `or`, which are each other's duals.
    fn lattice(&mut self, op: Op, a: Term, b: Term) -> Term {
        if self.is_plain {
            return self.make(op, &[a, b], self.width(a));
        }
        let (a, b) = self.ordered(a, b);
        let (dual, neutral) = if op == Op::And { (Op::Or, -1) } else { (Op::And, 0) };
        if a == b || self.is_const(b, neutral) || self.is_const(a, !neutral) {
            return a;
        }
        if self.is_const(b, !neutral) || self.is_const(a, neutral) {
            return b;
        }
        if self.are_opposite(a, b) {
            return self.constant_like(!neutral, a);
        }
        if let (Some(left), Some(right)) = (self.as_const(a), self.as_const(b)) {
            return self.constant_like(if op == Op::And { left & right } else { left | right }, a);
        }
        for (outer, other) in [(a, b), (b, a)] {
            if self.operands::<2>(outer, op).is_some_and(|inner| inner.contains(&other)) {
                return outer;
            }
            if self.operands::<2>(outer, dual).is_some_and(|inner| inner.contains(&other)) {
                return other;
            }
        }
        self.merge_constants(op, a, b).unwrap_or_else(|| self.intern(op, &[a, b], self.width(a)))
    }

    /// `(x op C) op D` is `x op (C op D)`, for an associative `op`.
    pub(super) fn merge_constants(&mut self, op: Op, a: Term, b: Term) -> Option<Term> {
        let [x, c] = self.operands(a, op)?;
        self.as_const(c).and(self.as_const(b))?;
        let width = self.width(a);
        let merged = self.apply(op, &[c, b], width);
        Some(self.apply(op, &[x, merged], width))
    }

    pub fn xor(&mut self, a: Term, b: Term) -> Term {
        if self.is_plain {
            return self.make(Op::Xor, &[a, b], self.width(a));
        }
        let (a, b) = self.ordered(a, b);
        if a == b {
            return self.constant_like(0, a);
        }
        if let (Some(left), Some(right)) = (self.as_const(a), self.as_const(b)) {
            return self.constant_like(left ^ right, a);
        }
        if self.is_zero_const(b) {
            return a;
        }
        if self.is_const(b, -1) {
            return self.not(a);
        }
        for (outer, other) in [(a, b), (b, a)] {
            if let Some([inner]) = self.operands(outer, Op::Not) {
                let plain = self.xor(inner, other);
                return self.not(plain);
            }
            match self.operands(outer, Op::Xor) {
                Some([x, y] | [y, x]) if x == other => return y,
                _ => {}
            }
        }
        self.merge_constants(Op::Xor, a, b).unwrap_or_else(|| self.intern(Op::Xor, &[a, b], self.width(a)))
    }

    pub fn ite(&mut self, condition: Term, mut a: Term, mut b: Term) -> Term {
        debug_assert!(self.is_bool(condition) && self.width(a) == self.width(b));
        // The encoder must see that a choice between lanes that are never undef is not undef.
        if self.is_plain && (a, b) != (FALSE, FALSE) {
            return self.make(Op::Ite, &[condition, a, b], self.width(a));
        }
        if let Some([inner]) = self.operands(condition, Op::Not) {
            return self.ite(inner, b, a);
        }
        if let Some([_, taken, _]) = self.operands::<3>(a, Op::Ite).filter(|[inner, ..]| *inner == condition) {
            a = taken;
        }
        if let Some([_, _, taken]) = self.operands::<3>(b, Op::Ite).filter(|[inner, ..]| *inner == condition) {
            b = taken;
        }
        match (condition, a, b) {
            (TRUE, ..) => a,
            (FALSE, ..) => b,
            _ if a == b => a,
            _ if a == TRUE || a == condition => self.or(condition, b),
            _ if b == FALSE || b == condition => self.and(condition, a),
            (_, FALSE, _) => self.and_not(b, condition),
            (_, _, TRUE) => self.implies(condition, a),
            _ => self.intern(Op::Ite, &[condition, a, b], self.width(a)),
        }
    }

    pub fn and_not(&mut self, a: Term, b: Term) -> Term {
        let not_b = self.not(b);
        self.and(a, not_b)
    }

    pub fn implies(&mut self, a: Term, b: Term) -> Term {
        let not_a = self.not(a);
        self.or(not_a, b)
    }

    pub fn all(&mut self, conditions: impl IntoIterator<Item = Term>) -> Term {
        conditions.into_iter().fold(TRUE, |all, next| self.and(all, next))
    }

    pub fn any(&mut self, conditions: impl IntoIterator<Item = Term>) -> Term {
        conditions.into_iter().fold(FALSE, |any, next| self.or(any, next))
    }

    /// The Booleans whose conjunction is `formula`.
    pub fn conjuncts(&mut self, formula: Term) -> Vec<Term> {
        let mut parts = Vec::new();
        let mut seen = rustc_hash::FxHashSet::default();
        let mut pending = vec![formula];
        while let Some(next) = pending.pop() {
            if next == TRUE || !seen.insert(next) {
                continue;
            }
            if let Some([a, b]) = self.operands(next, Op::And) {
                pending.extend([b, a]);
            } else if let Some([a, b]) = self.operands(next, Op::Not).and_then(|[inner]| self.operands(inner, Op::Or)) {
                pending.extend([self.not(b), self.not(a)]);
            } else {
                parts.push(next);
            }
        }
        parts
    }

    /// The Booleans whose disjunction is `formula`.
    pub fn disjuncts(&mut self, formula: Term) -> Vec<Term> {
        let negated = self.not(formula);
        self.conjuncts(negated).into_iter().map(|part| self.not(part)).collect()
    }
}
