//! A word as bits, and as an integer. Each is worked out only if a comparison needs it.
//!
//! Every function gives `None` if the formula is too large, or a number overflows.

use std::ops::RangeInclusive;

use num_bigint::BigUint;
use num_traits::ToPrimitive;
use rustc_hash::FxHashMap;

use super::clauses::Clauses;
use super::linear::Linear;
use crate::prove::gates::{self, Bit, Gates, Word};
use crate::term::{Assignment, Op, Term, Terms};

/// The words that are seen as integers. A narrower one is quicker by its bits.
const WIDTHS: RangeInclusive<u32> = 17..=96;
/// A word that is multiplied by more is a new unknown.
const MOST_FACTOR_BITS: u32 = 20;
/// Of a sum that may wrap around more often, only so many times either way are told apart.
const MOST_WRAPS: i128 = 3;
/// A product or a quotient of wider unknown words is any word.
const MOST_PRODUCT_WIDTH: u32 = 16;

pub struct Translator<'t, 'b> {
    terms: &'t Terms,
    pub clauses: Clauses<'b>,
    words: FxHashMap<Term, Word>,
    /// Congruent to the word.
    sums: FxHashMap<Term, Linear>,
    /// By a sum, a width and whether it is signed, the integer in range that is congruent to it.
    wrapped: FxHashMap<(Linear, u32, bool), Linear>,
    /// The equations, then the other comparisons, that are not yet tied to their bits.
    untied: [Vec<Term>; 2],
    /// Whether each word is made of variables by sums and choices alone.
    is_linear: FxHashMap<Term, bool>,
}

impl<'t, 'b> Translator<'t, 'b> {
    pub fn new(terms: &'t Terms, clauses: Clauses<'b>) -> Self {
        let (words, sums, wrapped, untied, is_linear) = Default::default();
        Translator { terms, clauses, words, sums, wrapped, untied, is_linear }
    }

    pub fn is_exact(&self) -> bool {
        self.untied.iter().all(Vec::is_empty)
    }

    pub fn refine(&mut self) -> Option<()> {
        let comparisons = std::mem::take(self.untied.iter_mut().find(|it| !it.is_empty())?);
        comparisons.into_iter().try_for_each(|comparison| self.tie(comparison, self.words[&comparison][0]))
    }

    pub fn model(&self) -> Assignment {
        let value = |word: &Word| {
            word.iter().rev().fold(BigUint::ZERO, |high, &bit| high << 1u8 | BigUint::from(self.clauses.holds(bit)))
        };
        self.words.iter().filter_map(|(&term, word)| Some((self.terms.as_var(term)?, value(word)))).collect()
    }

    pub fn truth(&mut self, term: Term) -> Option<Bit> {
        self.blast(term).map(|()| self.words[&term][0])
    }

    fn blast(&mut self, term: Term) -> Option<()> {
        if !self.words.contains_key(&term) {
            let word = stacker::maybe_grow(128 << 10, 2 << 20, || self.word(term))?;
            self.words.insert(term, word);
        }
        (!self.clauses.is_exhausted()).then_some(())
    }

    fn word(&mut self, term: Term) -> Option<Word> {
        let (node, width) = (self.terms[term], self.terms.bits(term));
        let is_wide = |word: Term| WIDTHS.contains(&self.terms.bits(word));
        let is_open = match (node.op, node.args()) {
            _ if width > gates::MOST_WIDTH => return None,
            (Op::Var(_) | Op::Float(..), _) => true,
            (Op::Mul, &[_, by]) => width > MOST_PRODUCT_WIDTH && self.terms.as_const(by).is_none(),
            (Op::UDiv | Op::URem | Op::SDiv | Op::SRem, _) => width > MOST_PRODUCT_WIDTH,
            (Op::Eq | Op::Ult | Op::Slt, &[a, b]) if is_wide(a) => return Some(vec![self.comparison(term, [a, b])?]),
            (Op::Extract(low), &[a]) if is_wide(a) && low.fixed() == Some(self.terms.bits(a) - 1) => {
                let value = self.exactly(a, false)?;
                self.untied[1].push(term);
                return Some(vec![!self.clauses.is_at_most(&value, (1 << low.fixed()?) - 1)?]);
            }
            _ => false,
        };
        if is_open { Some((0..width).map(|_| self.clauses.fresh()).collect()) } else { self.circuit(term) }
    }

    fn circuit(&mut self, term: Term) -> Option<Word> {
        self.terms[term].args().iter().try_for_each(|&arg| self.blast(arg))?;
        Some(gates::word(&mut self.clauses, self.terms, term, &self.words))
    }

    fn tie(&mut self, comparison: Term, truth: Bit) -> Option<()> {
        let by_bits = self.circuit(comparison).filter(|_| !self.clauses.is_exhausted())?[0];
        self.clauses.add(&[!truth, by_bits]);
        self.clauses.add(&[truth, !by_bits]);
        Some(())
    }

    fn comparison(&mut self, term: Term, [a, b]: [Term; 2]) -> Option<Bit> {
        let op = self.terms[term].op;
        let is_sum = |word: Term| matches!(self.terms[word].op, Op::Add | Op::Sub);
        if op == Op::Eq && !is_sum(a) && !is_sum(b) && !self.is_linear(a) && !self.is_linear(b) {
            return Some(self.circuit(term)?[0]);
        }
        let difference = self.exactly(a, op == Op::Slt)?.minus(&self.exactly(b, op == Op::Slt)?)?;
        self.untied[usize::from(op != Op::Eq)].push(term);
        if op == Op::Eq { self.clauses.is_zero(&difference) } else { self.clauses.is_at_most(&difference, -1) }
    }

    fn is_linear(&mut self, term: Term) -> bool {
        if let Some(&known) = self.is_linear.get(&term) {
            return known;
        }
        let node = self.terms[term];
        let is_linear = match node.op {
            Op::Ite => {
                node.args()[1..].iter().any(|&arm| stacker::maybe_grow(64 << 10, 1 << 20, || self.is_linear(arm)))
            }
            op => matches!(op, Op::Var(_) | Op::Const(_) | Op::Add | Op::Sub | Op::ZExt | Op::SExt),
        };
        *self.is_linear.entry(term).or_insert(is_linear)
    }

    /// The word's value, as a signed or an unsigned number.
    fn exactly(&mut self, term: Term, is_signed: bool) -> Option<Linear> {
        let key = (self.sum(term)?, self.terms.bits(term), is_signed);
        if let Some(known) = self.wrapped.get(&key) {
            return Some(known.clone());
        }
        let (sum, period) = (&key.0, 1i128 << key.1);
        let least = if is_signed { -period / 2 } else { 0 };
        let [first, last] = self.clauses.range(&sum.plus(-least)?)?.map(|end| end.div_euclid(period));
        if first == last {
            return sum.plus(first.checked_mul(-period)?);
        }
        let value = self.clauses.unknown([least, least + period - 1]);
        let excess = sum.minus(&value)?;
        // It is a multiple of the period, and so never between two.
        for wraps in (first - 1).max(-MOST_WRAPS)..=last.min(MOST_WRAPS) {
            let at_most = self.clauses.is_at_most(&excess, wraps * period)?;
            let below_next = self.clauses.is_at_most(&excess, (wraps + 1) * period - 1)?;
            self.clauses.add(&[at_most, !below_next]);
        }
        Some(self.wrapped.entry(key).or_insert(value).clone())
    }

    fn sum(&mut self, term: Term) -> Option<Linear> {
        if let Some(known) = self.sums.get(&term) {
            return Some(known.clone());
        }
        let sum = stacker::maybe_grow(128 << 10, 2 << 20, || self.find_sum(term))?;
        Some(self.sums.entry(term).or_insert(sum).clone())
    }

    fn find_sum(&mut self, term: Term) -> Option<Linear> {
        let (node, width) = (self.terms[term], self.terms.bits(term));
        let last = node.args().last().and_then(|&last| self.terms.as_const(last)?.to_i128());
        let is_small = |factor: &i128| factor.unsigned_abs() <= 1 << MOST_FACTOR_BITS;
        let scaled = |sum: Linear, factor: i128| Linear::default().plus_times(factor, &sum);
        match (node.op, node.args()) {
            (Op::Const(_), _) => Some(Linear::number(self.terms.as_const(term)?.to_i128()?)),
            _ if width == 1 => {
                let truth = self.truth(term)?;
                self.choice(truth, [Linear::number(1), Linear::number(0)])
            }
            (Op::Add, &[a, b]) => self.sum(a)?.plus_times(1, &self.sum(b)?),
            (Op::Sub, &[a, b]) => self.sum(a)?.minus(&self.sum(b)?),
            (Op::Not, &[a]) => Linear::number(-1).minus(&self.sum(a)?),
            (Op::Mul, &[a, _]) if let Some(factor) = last.filter(is_small) => scaled(self.sum(a)?, factor),
            (Op::Shl, &[a, _])
                if let Some(amount @ 0..) = last.filter(|it| *it <= MOST_FACTOR_BITS.min(width - 1).into()) =>
            {
                scaled(self.sum(a)?, 1 << amount)
            }
            (Op::ZExt | Op::SExt, &[a]) => self.exactly(a, node.op == Op::SExt),
            (Op::Concat, &[high, low]) if self.terms.bits(low) <= MOST_FACTOR_BITS && last.is_some() => {
                self.exactly(low, false)?.plus_times(1 << self.terms.bits(low), &self.sum(high)?)
            }
            (Op::Ite, &[condition, a, b]) => {
                let (truth, arms) = (self.truth(condition)?, [self.exactly(a, false)?, self.exactly(b, false)?]);
                self.choice(truth, arms)
            }
            _ => Some(self.clauses.unknown([0, (1 << width) - 1])),
        }
    }

    fn choice(&mut self, condition: Bit, arms: [Linear; 2]) -> Option<Linear> {
        let ([a, b], [c, d]) = (self.clauses.range(&arms[0])?, self.clauses.range(&arms[1])?);
        let chosen = self.clauses.unknown([a.min(c), b.max(d)]);
        for (is_taken, arm) in [condition, !condition].into_iter().zip(&arms) {
            let is_equal = self.clauses.is_zero(&chosen.minus(arm)?)?;
            self.clauses.add(&[!is_taken, is_equal]);
        }
        Some(chosen)
    }
}
