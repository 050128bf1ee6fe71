//! Restates what an automaton cannot compute in terms of what it can.
//!
//! A shift of a constant by a variable becomes a mask of low ones: a new variable, of which
//! only true facts are stated. Everything else here is an identity.

use indexmap::IndexMap;
use num_traits::ToPrimitive;

use super::lower::overflows;
use crate::ir::Size;
use crate::term::{Op, Overflow, Term, Terms, Width};

/// The longest shift by a constant, which costs a state bit for each step.
pub const MOST_DELAY: i64 = 10;

#[derive(Default)]
struct Streams {
    /// For an amount `s`, the variable that stands for `~(-1 << s)`.
    masks: IndexMap<Term, Term>,
    facts: Vec<Term>,
}

/// A formula that has a model if this one does.
pub fn restate(terms: &mut Terms, formula: Term) -> Term {
    let mut streams = Streams::default();
    let restated = terms.rewrite(formula, |terms, _, term| streams.restate(terms, term).unwrap_or(term));
    // Facts cost state, so only the shifts that are still there get any.
    for term in terms.reachable(&[restated]) {
        streams.describe_shift(terms, term);
    }
    let whole = terms.all(streams.facts.into_iter().chain([restated]));
    // A size is an unknown word, but `N - 1` is still one less than `N`.
    let mut words: IndexMap<(Size, Width), Term> = IndexMap::new();
    terms.rewrite(whole, |terms, _, term| {
        let Op::Size(size) = terms[term].op else { return term };
        let (size, width) = (terms.size(size), terms.width(term));
        let word = *words.entry((size.plus(-size.offset()), width)).or_insert_with(|| terms.fresh(width));
        terms.plus(word, size.offset())
    })
}

fn own_width(terms: &mut Terms, word: Term) -> Term {
    terms.number(&terms.size_of(word), terms.width(word))
}

fn is_delay(terms: &mut Terms, amount: Term) -> bool {
    terms.exact_size(amount).and_then(|steps| steps.as_constant()).is_some_and(|steps| steps <= MOST_DELAY)
}

/// As a comparison, which the simplifier would turn into a slice at a fixed width.
fn sign(terms: &mut Terms, word: Term) -> Term {
    let zero = terms.constant_like(0, word);
    terms.unsimplified(Op::Slt, &[word, zero], Width::BOOL)
}

impl Streams {
    fn restate(&mut self, terms: &mut Terms, term: Term) -> Option<Term> {
        let node = terms[term];
        match (node.op, node.args()) {
            (Op::Overflows(kind @ (Overflow::UAdd | Overflow::SAdd | Overflow::SSub)), &[a, b]) => {
                Some(overflows(terms, kind, a, b))
            }
            (Op::Mul, &[a, b]) => multiple(terms, a, b),
            (Op::Shl | Op::LShr | Op::AShr, &[a, amount]) => self.shift(terms, term, a, amount),
            (Op::Extract(offset), &[a]) if offset != Width::Fixed(0) => {
                if terms.size(offset).plus(1) == terms.size_of(a) {
                    return Some(sign(terms, a));
                }
                let lowered = terms.shift_by(Op::LShr, a, &terms.size(offset));
                Some(terms.unsimplified(Op::Extract(Width::Fixed(0)), &[lowered], node.width))
            }
            (Op::Concat, &[high, low]) => {
                let [upper, lower] = [high, low].map(|part| terms.zext(part, node.width));
                let upper = terms.shift_by(Op::Shl, upper, &terms.size_of(low));
                let upper = self.restate(terms, upper).unwrap_or(upper);
                Some(terms.or(upper, lower))
            }
            (Op::Eq, &[count, number]) if terms[count].op == Op::Ctpop && terms.is_const(number, 1) => {
                let word = terms[count].args()[0];
                let conditions = [terms.is_nonzero(word), at_most_one_bit(terms, word)];
                Some(terms.all(conditions))
            }
            (Op::Ult, &[count, number])
                if terms[count].op == Op::Ctpop && terms.unsigned_value(number) == Some(2.into()) =>
            {
                Some(at_most_one_bit(terms, terms[count].args()[0]))
            }
            (Op::Ult, &[number, count]) if terms[count].op == Op::Ctpop && terms.is_const(number, 1) => {
                let few = at_most_one_bit(terms, terms[count].args()[0]);
                Some(terms.not(few))
            }
            (Op::Ctpop | Op::Ctlz | Op::Cttz, &[word]) => {
                let (is_none, lowest) = (terms.equals(term, 0), terms.trunc(word, Width::BOOL));
                let when = match node.op {
                    Op::Ctpop => terms.equals(word, 0),
                    Op::Ctlz => terms.is_negative(word),
                    _ => lowest,
                };
                let (whole, is_zero) =
                    (own_width(terms, word), terms.equals(word, if node.op == Op::Ctpop { -1 } else { 0 }));
                let (is_all, is_possible) = (terms.eq(term, whole), terms.ule(term, whole));
                self.facts.extend([terms.eq(is_none, when), terms.eq(is_all, is_zero), is_possible]);
                None
            }
            _ => None,
        }
    }

    fn shift(&mut self, terms: &mut Terms, term: Term, a: Term, amount: Term) -> Option<Term> {
        let (op, width, exact) = (terms[term].op, terms.width(a), terms.exact_size(amount));
        if op == Op::Shl && exact == Some(terms.size_of(a).plus(-1)) {
            let (lowest, top, zero) = (terms.trunc(a, Width::BOOL), terms.sign_bit(width), terms.zero(width));
            return Some(terms.ite(lowest, top, zero));
        }
        if is_delay(terms, amount) {
            return None;
        }
        let is_none = terms.equals(amount, 0);
        let whole = own_width(terms, a);
        let (in_range, rest) = (terms.ult(amount, whole), terms.sub(whole, amount));
        match op {
            Op::Shl if terms.is_const(a, 1) => Some(self.mask(terms, amount)).map(|mask| terms.plus(mask, 1)),
            Op::Shl if terms.is_const(a, -1) => Some(self.mask(terms, amount)).map(|mask| terms.not(mask)),
            Op::LShr if terms.is_const(a, -1) => {
                let (kept, zero) = (self.mask(terms, rest), terms.zero(width));
                let (is_full, is_unshifted) = (terms.equals(kept, -1), terms.and(in_range, is_none));
                let is_full = terms.and(in_range, is_full);
                self.facts.push(terms.eq(is_full, is_unshifted));
                Some(terms.ite(in_range, kept, zero))
            }
            // What a left shift drops, a right shift back leaves as zeros or copies of the new sign.
            Op::LShr | Op::AShr if terms[a].op == Op::Shl && terms[a].args()[1] == amount => {
                let (word, kept, zero) = (terms[a].args()[0], self.mask(terms, rest), terms.zero(width));
                let below_sign = terms.shift_by(Op::LShr, kept, &Size::of(1));
                let (low, dropped) = (terms.and(word, kept), terms.not(kept));
                let (is_negative, filled) = (
                    if op == Op::AShr { terms.ult(below_sign, low) } else { crate::term::FALSE },
                    terms.or(word, dropped),
                );
                let restored = terms.ite(is_negative, filled, low);
                Some(terms.ite(in_range, restored, zero))
            }
            // What a right shift drops, a left shift back leaves as zeros.
            Op::Shl if matches!(terms[a].op, Op::LShr | Op::AShr) && terms[a].args()[1] == amount => {
                Some(self.mask(terms, amount)).map(|mask| terms.and_not(terms[a].args()[0], mask))
            }
            _ => None,
        }
    }

    fn describe_shift(&mut self, terms: &mut Terms, term: Term) {
        let (op @ (Op::Shl | Op::LShr | Op::AShr), &[a, amount]) = (terms[term].op, terms[term].args()) else { return };
        if is_delay(terms, amount) {
            return;
        }
        let limit = match op {
            Op::Shl => {
                let mask = self.mask(terms, amount);
                let vacated = terms.and(term, mask);
                terms.equals(vacated, 0)
            }
            Op::LShr => terms.ule(term, a),
            _ => {
                let signs = [term, a].map(|word| sign(terms, word));
                terms.eq(signs[0], signs[1])
            }
        };
        let (is_none, is_same) = (terms.equals(amount, 0), terms.eq(term, a));
        self.facts.extend([terms.implies(is_none, is_same), limit]);
    }

    /// `~(-1 << amount)`.
    fn mask(&mut self, terms: &mut Terms, amount: Term) -> Term {
        let amount = flattened(terms, amount);
        if let Some(&mask) = self.masks.get(&amount) {
            return mask;
        }
        let (node, whole) = (terms[amount], own_width(terms, amount));
        let (ones, top) = (terms.ones(node.width), terms.plus(whole, -1));
        let mask = match (node.op, node.args()) {
            _ if amount == whole => ones,
            _ if amount == top => terms.signed_max(node.width),
            (Op::Const(_), _) if terms.is_zero_const(amount) || terms.is_const(amount, 1) => amount,
            (Op::Size(size), _)
                if terms.exact_size(amount).is_some()
                    && terms.at_most(&terms.size(size), &terms.size(node.width))
                    && terms.at_most(&Size::of(1), &terms.size(size)) =>
            {
                let narrow = terms.ones(size);
                terms.zext(narrow, node.width)
            }
            (Op::Cttz, &[word]) => {
                let less = terms.plus(word, -1);
                terms.and_not(less, word)
            }
            (Op::Ite, &[condition, then, otherwise]) => {
                let [then, otherwise] =
                    [then, otherwise].map(|arm| stacker::maybe_grow(64 << 10, 1 << 20, || self.mask(terms, arm)));
                terms.ite(condition, then, otherwise)
            }
            (Op::Add, &[inner, one]) if terms.is_const(one, 1) => {
                let (shorter, wraps, zero) = (self.mask(terms, inner), terms.equals(inner, -1), terms.zero(node.width));
                let doubled = terms.add(shorter, shorter);
                let longer = terms.or(doubled, one);
                terms.ite(wraps, zero, longer)
            }
            (Op::Sub, &[from, count]) if from == top && terms[count].op == Op::Ctlz => {
                let length = terms.sub(whole, count);
                let (smeared, is_zero) = (self.mask(terms, length), terms.equals(terms[count].args()[0], 0));
                let halved = terms.shift_by(Op::LShr, smeared, &Size::of(1));
                terms.ite(is_zero, ones, halved)
            }
            _ => self.unknown_mask(terms, amount, whole),
        };
        let (in_range, is_full, is_none, is_empty) =
            (terms.ult(amount, whole), terms.equals(mask, -1), terms.equals(amount, 0), terms.equals(mask, 0));
        self.facts.extend([terms.xor(in_range, is_full), terms.eq(is_none, is_empty)]);
        self.masks.insert(amount, mask);
        mask
    }

    fn unknown_mask(&mut self, terms: &mut Terms, amount: Term, whole: Term) -> Term {
        let mask = terms.fresh(terms.width(amount));
        let next = terms.plus(mask, 1);
        let overlap = terms.and(mask, next);
        self.facts.push(terms.equals(overlap, 0));
        // The mask as long as a word's significant bits is the least that covers it.
        if let Some([_, count]) =
            terms.operands(amount, Op::Sub).filter(|&[from, count]| from == whole && terms[count].op == Op::Ctlz)
        {
            let (word, halved) = (terms[count].args()[0], terms.shift_by(Op::LShr, mask, &Size::of(1)));
            let tight = [terms.equals(mask, 0), terms.ult(halved, word)];
            self.facts.extend([terms.ule(word, mask), terms.any(tight)]);
            return mask;
        }
        let others: Vec<(Term, Term)> = self
            .masks
            .iter()
            .map(|(&other, &its)| (other, its))
            .filter(|&(other, _)| terms.width(other) == terms.width(amount))
            .take(3)
            .collect();
        for (other, its) in others {
            for (small, large, narrow, wide) in [(amount, other, mask, its), (other, amount, its, mask)] {
                let (is_ordered, is_within) = (terms.ule(small, large), terms.ule(narrow, wide));
                self.facts.push(terms.implies(is_ordered, is_within));
            }
        }
        mask
    }
}

/// A sum as its positive terms, less its negative ones, plus a number; so `w - (w - k - 1)` is `k + 1`.
fn flattened(terms: &mut Terms, sum: Term) -> Term {
    let (mut number, mut counts, mut pending) = (Size::of(0), IndexMap::<Term, i64>::new(), vec![(sum, 1)]);
    while let Some((term, sign)) = pending.pop() {
        match (terms[term].op, terms[term].args(), terms.as_size(term)) {
            _ if pending.len() + counts.len() > 16 => return sum,
            (.., Some(size)) => number = &number + &size.times(sign),
            (op @ (Op::Add | Op::Sub), &[a, b], _) => {
                pending.extend([(a, sign), (b, if op == Op::Add { sign } else { -sign })])
            }
            _ => *counts.entry(term).or_default() += sign,
        }
    }
    counts.retain(|_, count| *count != 0);
    let number = terms.number(&number, terms.width(sum));
    match counts.into_iter().collect::<Vec<_>>()[..] {
        [] => number,
        [(term, 1)] => terms.add(term, number),
        [(term, -1)] => terms.sub(number, term),
        _ => sum,
    }
}

fn at_most_one_bit(terms: &mut Terms, word: Term) -> Term {
    let less = terms.plus(word, -1);
    let others = terms.and(word, less);
    terms.equals(others, 0)
}

/// A product with a small constant, by doubling and adding.
fn multiple(terms: &mut Terms, a: Term, factor: Term) -> Option<Term> {
    let factor = terms.as_const(factor)?.to_i16().filter(|factor| i64::from(factor.unsigned_abs()) < 1 << 7)?;
    let (mut product, mut doubled) = (terms.constant_like(0, a), a);
    for bit in 0..7 {
        if factor.unsigned_abs() >> bit & 1 == 1 {
            product = if factor < 0 { terms.sub(product, doubled) } else { terms.add(product, doubled) };
        }
        doubled = terms.add(doubled, doubled);
    }
    Some(product)
}
