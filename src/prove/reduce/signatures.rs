//! A condition's value on many random settings of its atoms. Conditions that differ only in structure have the same.

use rustc_hash::FxHashMap;

use crate::prove::transform::window::is_connective;
use crate::term::{FALSE, Op, TRUE, Term, Terms};

/// A bit for each setting.
pub type Signature = [u64; 16];

#[derive(Default)]
pub struct Signatures(FxHashMap<Term, Signature>);

impl Signatures {
    pub fn of(&mut self, terms: &Terms, condition: Term) -> Signature {
        let is_leaf = |term: Term| self.0.contains_key(&term) || !is_connective(terms, term);
        for term in terms.reachable_until(&[condition], is_leaf) {
            if !self.0.contains_key(&term) {
                self.0.insert(term, self.computed(terms, term));
            }
        }
        self.0[&condition]
    }

    fn computed(&self, terms: &Terms, term: Term) -> Signature {
        let (node, rng) = (terms[term], &mut fastrand::Rng::with_seed(term.number() as u64));
        std::array::from_fn(|word| {
            let arg = |position: usize| self.0[&node.args()[position]][word];
            match node.op {
                _ if term == FALSE => 0,
                _ if term == TRUE => u64::MAX,
                // Most are whether a call returns, without which the rest is not reached.
                Op::Var(_) => (0..4).fold(0, |bits, _| bits | rng.u64(..)),
                _ if !is_connective(terms, term) => rng.u64(..),
                Op::Not => !arg(0),
                Op::And => arg(0) & arg(1),
                Op::Or => arg(0) | arg(1),
                Op::Xor => arg(0) ^ arg(1),
                Op::Eq => !(arg(0) ^ arg(1)),
                _ => arg(0) & arg(1) | !arg(0) & arg(2),
            }
        })
    }
}
