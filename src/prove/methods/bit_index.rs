//! Words as functions from a bit's index to its value, beside their linear integer view.
//!
//! A claim about all bits that is false fails at some new index. One that is true is stated
//! only at the indices that matter, which weakens it, so `unsat` is still a proof.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

use super::integer::view::{IntegerView, Products};
use super::method::Method;
use crate::ir::{Size, word};
use crate::prove::answer::Answer;
use crate::prove::budget::Budget;
use crate::prove::polynomial::Polynomial;
use crate::prove::smt::expression::{Bool, Int};
use crate::prove::smt::script::{Predicate, Script};
use crate::prove::smt::{self, Strategy};
use crate::prove::transform::opaque;
use crate::term::{Op, Term, Terms};

const ROUNDS: usize = 2;
const MOST_INSTANCES: usize = 500;

/// A sum of named integers, in normal form so that equal indices are recognised.
type Index = Polynomial;

/// If `guard`, the two words agree at each index from `from` up to `to`.
#[derive(Clone)]
struct Fact {
    guard: Bool,
    words: [Term; 2],
    from: Index,
    to: Index,
}

struct Bits<'t> {
    integers: IntegerView<'t>,
    names: IndexSet<Int>,
    bits: FxHashMap<(Term, Index), Bool>,
    /// The functions of the words whose bits are not computed.
    functions: FxHashMap<Term, Predicate>,
    reads: IndexSet<(Term, Index)>,
    facts: Vec<Fact>,
    /// For a word, the number of zeros at its low end or, with `true`, its high end.
    zeros: IndexMap<(Term, bool), Index>,
    linked: usize,
}

pub struct BitIndex;

impl Method for BitIndex {
    fn name(&self) -> &'static str {
        "bit-index"
    }

    fn decide(&self, terms: &mut Terms, formula: Term, budget: &Budget) -> Option<Answer> {
        self.proof_if(smt::is_unsat(self.name(), &script(terms, formula), Strategy::Arithmetic, budget))
    }
}

fn script(terms: &mut Terms, formula: Term) -> Script {
    let formula = opaque::with_congruences(terms, formula);
    let counts: Vec<Term> =
        terms.reachable(&[formula]).into_iter().filter(|&term| matches!(terms[term].op, Op::Ctlz | Op::Cttz)).collect();
    let mut bits = Bits {
        integers: IntegerView::of(terms, formula, Products::None),
        names: IndexSet::new(),
        bits: FxHashMap::default(),
        functions: FxHashMap::default(),
        reads: IndexSet::new(),
        facts: Vec::new(),
        zeros: IndexMap::new(),
        linked: 0,
    };
    for count in counts {
        let node = bits.integers.terms[count];
        bits.zeros(node.args()[0], node.op == Op::Ctlz);
    }
    bits.link_atoms();
    bits.instantiate();
    bits.integers.finish()
}

impl Bits<'_> {
    fn variable(&mut self, value: Int) -> Index {
        match value.as_literal() {
            Some(number) => Polynomial::constant(number.clone()),
            None => Polynomial::atom(self.names.insert_full(value).0 as u32),
        }
    }

    fn fresh_index(&mut self) -> Index {
        let name = self.integers.script.fresh_int();
        self.variable(name)
    }

    fn size(&mut self, size: &Size) -> Index {
        let Some(linear) = size.linear() else { return self.variable(self.integers.size(size)) };
        linear.into_iter().fold(Polynomial::constant(size.offset()), |sum, (var, factor)| {
            &sum + &self.variable(self.integers.size_variable(var)).times(factor)
        })
    }

    fn width(&mut self, word: Term) -> Index {
        self.size(&self.integers.terms.size_of(word))
    }

    fn number(&self, index: &Index) -> Int {
        Int::sum(index.terms().map(|(monomial, factor)| {
            monomial.iter().fold(Int::from(factor), |product, &name| product * &self.names[name as usize])
        }))
    }

    fn below(&self, small: &Index, large: &Index) -> Bool {
        let gap = large - small;
        gap.as_constant().map_or_else(|| self.number(&gap).gt(0), |gap| (gap > 0.into()).into())
    }

    fn within(&self, index: &Index, from: &Index, to: &Index) -> Bool {
        self.below(&from.plus(-1), index).and(self.below(index, to))
    }

    fn assert(&mut self, fact: Bool) {
        self.integers.script.assert(fact);
    }

    /// Whether a word's bits tell more than its value does.
    fn has_bit_logic(&self, words: &[Term]) -> bool {
        let terms = &*self.integers.terms;
        let is_logic = |term: Term| {
            matches!(
                terms[term].op,
                Op::And
                    | Op::Or
                    | Op::Xor
                    | Op::Shl
                    | Op::LShr
                    | Op::AShr
                    | Op::Extract(_)
                    | Op::Concat
                    | Op::BitReverse
            )
        };
        terms
            .reachable_until(words, |term| terms.is_bool(term))
            .into_iter()
            .any(|term| !terms.is_bool(term) && is_logic(term))
    }

    /// Gives each comparison that the integer view has met its meaning in bits too.
    fn link_atoms(&mut self) {
        while let Some((atom, truth)) = self.integers.truth_at(self.linked) {
            self.linked += 1;
            let node = self.integers.terms[atom];
            match (node.op, node.args()) {
                (Op::Eq, &[a, b]) => {
                    let (at, width) = (self.fresh_index(), self.width(a));
                    let differs =
                        self.within(&at, &Index::default(), &width).and(self.bit(a, &at).xor(self.bit(b, &at)));
                    self.assert(truth.or(differs));
                    self.facts.push(Fact { guard: truth, words: [a, b], from: Index::default(), to: width });
                }
                (Op::Slt, &[a, zero]) if self.integers.terms.is_zero_const(zero) => {
                    let top = self.width(a).plus(-1);
                    let sign = self.bit(a, &top);
                    self.assert(truth.equals(sign));
                }
                (Op::Extract(offset), &[a]) => {
                    let at = self.size(&self.integers.terms.size(offset));
                    let bit = self.bit(a, &at);
                    self.assert(truth.equals(bit));
                }
                // Words that differ are ordered by the highest bit at which they do.
                (Op::Ult | Op::Slt, &[a, b]) if self.has_bit_logic(&[a, b]) => {
                    let (at, width) = (self.fresh_index(), self.width(a));
                    let [x, y] = [a, b].map(|word| self.bit(word, &at));
                    let is_sign = !self.below(&at.plus(1), &width);
                    let decides = if node.op == Op::Slt { is_sign.ite(&x, &y) } else { y.clone() };
                    let is_bit = self.within(&at, &Index::default(), &width);
                    let is_tie = self.number(&at).equals(-1);
                    self.assert(is_tie.ite(!&truth, Bool::all([is_bit, x.xor(y), truth.equals(decides)])));
                    let [u, v] = [a, b].map(|word| self.integers.value(word, false));
                    self.assert(is_tie.equals(u.equals(v)));
                    self.facts.push(Fact { guard: true.into(), words: [a, b], from: at.plus(1), to: width });
                }
                _ => {}
            }
        }
    }

    /// The count of zeros at one end of `word`: they are zeros, and the next bit is not.
    fn zeros(&mut self, word: Term, leading: bool) -> Index {
        if let Some(count) = self.zeros.get(&(word, leading)) {
            return count.clone();
        }
        let count = self.integers.terms.unary(if leading { Op::Ctlz } else { Op::Cttz }, word);
        let count = self.integers.value(count, false);
        let (count, width, zero) = (self.variable(count), self.width(word), self.integers.terms.constant_like(0, word));
        let (from, to, first_one) = if leading {
            (&width - &count, width.clone(), (&width - &count).plus(-1))
        } else {
            (Index::default(), count.clone(), count.clone())
        };
        let fact = self.below(&count, &width).implies(self.bit(word, &first_one));
        self.assert(fact);
        self.facts.push(Fact { guard: true.into(), words: [word, zero], from, to });
        self.zeros.insert((word, leading), count.clone());
        count
    }

    /// Bit `index` of `word`. It means nothing outside the word, so every use is guarded.
    fn bit(&mut self, word: Term, index: &Index) -> Bool {
        if self.integers.terms.is_bool(word) {
            return self.integers.truth(word);
        }
        if let Some(bit) = self.bits.get(&(word, index.clone())) {
            return bit.clone();
        }
        let bit = stacker::maybe_grow(128 << 10, 2 << 20, || self.compute(word, index)).unwrap_or_else(|| {
            self.reads.insert((word, index.clone()));
            let index = self.number(index);
            self.functions.entry(word).or_insert_with(|| self.integers.script.fresh_predicate()).at(&index)
        });
        let name = self.integers.script.define(&bit);
        self.bits.insert((word, index.clone()), name.clone());
        name
    }

    fn amount(&mut self, term: Term) -> Index {
        let (width, terms) = (self.integers.terms.size_of(term), &mut *self.integers.terms);
        match terms.exact_size(term).filter(|exact| terms.at_most(exact, &width)) {
            Some(exact) => self.size(&exact),
            None => {
                let name = self.integers.amount(term);
                self.variable(name)
            }
        }
    }

    fn compute(&mut self, word: Term, index: &Index) -> Option<Bool> {
        let (node, width) = (self.integers.terms[word], self.width(word));
        Some(match (node.op, node.args()) {
            (Op::Const(_), _) => {
                let value = self.integers.terms.as_const(word)?.clone();
                let changes = (1..word::signed_width(&value)).filter(|&place| value.bit(place) != value.bit(place - 1));
                changes.fold(Bool::from(value.bit(0)), |bit, place| {
                    let flipped = bit.xor(self.below(&Polynomial::constant(place - 1), index));
                    // A long constant would otherwise nest as deep as it has changes.
                    self.integers.script.define(&flipped)
                })
            }
            (Op::SignBit, _) => self.below(&width.plus(-2), index),
            (Op::Not, &[a]) => !self.bit(a, index),
            (Op::And, &[a, b]) => self.bit(a, index).and(self.bit(b, index)),
            (Op::Or, &[a, b]) => self.bit(a, index).or(self.bit(b, index)),
            (Op::Xor, &[a, b]) => self.bit(a, index).xor(self.bit(b, index)),
            (Op::Ite, &[condition, a, b]) => self.bit(condition, index).ite(self.bit(a, index), self.bit(b, index)),
            (Op::Shl, &[a, amount]) => {
                let from = index - &self.amount(amount);
                self.below(&Polynomial::constant(-1), &from).and(self.bit(a, &from))
            }
            (Op::LShr | Op::AShr, &[a, amount]) => {
                let from = index + &self.amount(amount);
                self.extended(a, &from, node.op == Op::AShr)
            }
            (Op::ZExt | Op::SExt, &[a]) => self.extended(a, index, node.op == Op::SExt),
            (Op::Extract(offset), &[a]) => {
                let from = index + &self.size(&self.integers.terms.size(offset));
                self.bit(a, &from)
            }
            (Op::Concat, &[high, low]) => {
                let seam = self.width(low);
                self.below(index, &seam).ite(self.bit(low, index), self.bit(high, &(index - &seam)))
            }
            (Op::BitReverse, &[a]) => self.bit(a, &(&width - index).plus(-1)),
            // Subtracting 1 flips the bits up to the lowest one; adding 1 and negating follow from that.
            (Op::Add, &[a, step])
                if self.integers.terms.is_const(step, -1) || self.integers.terms.is_const(step, 1) =>
            {
                let counted = if self.integers.terms.is_const(step, 1) { self.integers.terms.not(a) } else { a };
                let lowest = self.lowest_one(counted);
                self.bit(a, index).xor(self.below(index, &lowest.plus(1)))
            }
            (Op::Sub, &[zero, a]) if self.integers.terms.is_zero_const(zero) => {
                let lowest = self.lowest_one(a);
                self.bit(a, index).xor(self.below(&lowest, index))
            }
            _ => return None,
        })
    }

    fn lowest_one(&mut self, word: Term) -> Index {
        match self.integers.terms.operands(word, Op::Shl) {
            Some([odd, amount]) if self.integers.terms.as_const(odd).is_some_and(|value| value.bit(0)) => {
                self.amount(amount)
            }
            _ => self.zeros(word, false),
        }
    }

    fn extended(&mut self, word: Term, index: &Index, signed: bool) -> Bool {
        let width = self.width(word);
        let fill = if signed { self.bit(word, &width.plus(-1)) } else { false.into() };
        self.below(index, &width).ite(self.bit(word, index), fill)
    }

    /// States each fact wherever that makes it read a bit that is already read.
    fn instantiate(&mut self) {
        let probe = self.fresh_index();
        let marker = self.names.len() as u32 - 1;
        let (mut patterns, mut stated) = (Vec::<Vec<(Term, Index)>>::new(), IndexSet::<(usize, Index)>::new());
        for _ in 0..ROUNDS {
            while let Some(fact) = self.facts.get(patterns.len()).cloned() {
                let remembered = std::mem::take(&mut self.reads);
                // A probe of its own for each fact, so that nothing is answered from memory.
                let at = probe.plus(1000 * patterns.len() as i64);
                fact.words.iter().for_each(|&word| drop(self.bit(word, &at)));
                let (own, others): (Vec<_>, Vec<_>) = std::mem::replace(&mut self.reads, remembered)
                    .into_iter()
                    .partition(|(_, index)| index.mentions(marker));
                self.reads.extend(others);
                let from_probe = |(word, index): (Term, Index)| {
                    Some((word, index.substitute(marker, &probe.plus(-1000 * patterns.len() as i64), 64)?))
                };
                patterns.push(own.into_iter().filter_map(from_probe).collect());
                self.link_atoms();
            }
            let reads: Vec<(Term, Index)> = self.reads.iter().cloned().collect();
            for (number, (fact, patterns)) in self.facts.clone().iter().zip(&patterns).enumerate() {
                let matches = patterns.iter().flat_map(|(word, pattern)| {
                    let is_forward = !(pattern - &probe).mentions(marker);
                    let solve = |(_, read): &(Term, Index)| {
                        if is_forward { read - &(pattern - &probe) } else { &(pattern + &probe) - read }
                    };
                    reads.iter().filter(|(other, _)| other == word).map(solve).collect::<Vec<_>>()
                });
                // A fact about constants and masks alone reads nothing, so it is also stated at the edges of the masks.
                let edges = self.edges(fact);
                for at in [fact.from.clone(), fact.to.plus(-1)].into_iter().chain(edges).chain(matches) {
                    if stated.len() < MOST_INSTANCES && stated.insert((number, at.clone())) {
                        let [a, b] = fact.words.map(|word| self.bit(word, &at));
                        self.assert(fact.guard.and(self.within(&at, &fact.from, &fact.to)).implies(a.equals(b)));
                    }
                }
            }
        }
    }

    fn edges(&mut self, fact: &Fact) -> Vec<Index> {
        let terms = &*self.integers.terms;
        let shifts = terms
            .reachable_until(&fact.words, |term| terms.is_bool(term))
            .into_iter()
            .filter_map(|term| terms.operands(term, Op::Shl));
        let amounts: Vec<Term> =
            shifts.filter(|&[base, _]| terms.as_const(base).is_some()).map(|[_, amount]| amount).take(3).collect();
        amounts.into_iter().map(|amount| self.amount(amount)).collect()
    }
}
