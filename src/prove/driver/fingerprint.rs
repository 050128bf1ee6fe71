//! A key that two formulas share only if they are the same but for the names of their variables.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHashMap;

use crate::term::{Op, Term, Terms};

/// Keeps every byte, so that keys cannot collide.
struct Transcript(Vec<u8>);

impl Hasher for Transcript {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        0
    }
}

/// Widths must be fixed.
pub fn of(terms: &Terms, formula: Term) -> Vec<u8> {
    let (mut transcript, mut numbers) = (Transcript(Vec::new()), FxHashMap::default());
    let mut pending = vec![formula];
    while let Some(term) = pending.pop() {
        let next = numbers.len() as u32;
        let number = *numbers.entry(term).or_insert(next);
        number.hash(&mut transcript);
        if number == next {
            let node = &terms[term];
            let op = Some(node.op).filter(|op| !matches!(op, Op::Var(_) | Op::Const(_)));
            (op, terms.bits(term), terms.as_const(term)).hash(&mut transcript);
            pending.extend(node.args());
        }
    }
    transcript.0
}
