//! Has the source read undef as the target does at the same use. That is one way for it to choose, so a proof stands.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::Choice;
use crate::term::{Term, Terms, Width};

/// When it is reached, and the bits of the value's steady read.
type Use = (Term, Vec<Term>);

#[derive(Default)]
pub struct Following {
    /// The target's live choices at each use that looks so.
    made: FxHashMap<Use, Vec<Vec<Choice>>>,
    /// How many of those the source has had.
    followed: FxHashMap<Use, usize>,
    /// For the use that the source is making, by the input that they read and their width.
    open: FxHashMap<(Option<Term>, Width), VecDeque<Term>>,
}

impl Following {
    pub fn record(&mut self, key: Use, choices: &[Choice]) {
        self.made.entry(key).or_default().push(choices.iter().filter(|choice| choice.live).copied().collect());
    }

    pub fn start(&mut self, terms: &Terms, key: Use) {
        if let Some(uses) = self.made.get(&key) {
            let count = self.followed.entry(key).or_default();
            self.open.clear();
            for choice in &uses[(*count).min(uses.len() - 1)] {
                self.open.entry((choice.reads, terms.width(choice.var))).or_default().push_back(choice.var);
            }
            *count += 1;
        }
    }

    pub fn end(&mut self) {
        self.open.clear();
    }

    /// Each of the target's choices serves once, before any serves again.
    pub fn next(&mut self, width: Width, reads: Option<Term>) -> Option<Term> {
        let alike = self.open.get_mut(&(reads, width))?;
        alike.rotate_left(1);
        alike.back().copied()
    }
}
