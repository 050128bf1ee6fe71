//! Ring normal form, at any width.
//!
//! Reduction modulo `2^w` is a ring homomorphism, so terms with the same polynomial over the
//! integers are equal at every width. Any other operation is an atom, keyed by its operands'
//! normal forms. Nothing is ever cancelled, and no order is inferred.

use rustc_hash::FxHashMap;

use super::method::Method;
use crate::ir::word;
use crate::prove::answer::Answer;
use crate::prove::budget::Budget;
use crate::prove::polynomial::Polynomial;
use crate::prove::transform::cases::{Case, literal};
use crate::term::{FALSE, Op, TRUE, Term, Terms, Width};

const MOST_TERMS: usize = 400;
const MOST_DEGREE: usize = 24;

#[derive(Default)]
struct NormalForms {
    forms: FxHashMap<Term, Polynomial>,
    atoms: FxHashMap<Term, u32>,
    /// The first term seen with each normal form.
    representatives: FxHashMap<(Width, Polynomial), Term>,
    /// The atoms for a word's bits below an amount, by that amount and the word modulo two to it.
    low_bits: FxHashMap<(Term, Polynomial), Polynomial>,
    equations: FxHashMap<(Width, Polynomial), Term>,
}

/// An equivalent formula, in which terms with one normal form are one term. It is `FALSE`
/// if it says that two words differ whose difference its own equations reduce to zero.
pub fn normalise(terms: &mut Terms, formula: Term) -> Term {
    let mut ring = NormalForms::default();
    let formula = terms.rewrite(formula, |terms, _, term| ring.representative(terms, term));
    let mut differences = [Vec::new(), Vec::new()];
    for conjunct in terms.conjuncts(formula) {
        let (atom, truth) = literal(terms, conjunct);
        if let Some([a, b]) = terms.operands(atom, Op::Eq) {
            differences[usize::from(truth == TRUE)].push((terms.width(a), &ring.form(terms, a) - &ring.form(terms, b)));
        }
    }
    let [unequal, equal] = differences;
    let vanishes = |(width, difference): &(Width, Polynomial)| {
        let zeros: Vec<&Polynomial> =
            equal.iter().filter(|(own, _)| own == width).map(|(_, zero)| zero).take(6).collect();
        reduces_to_zero(difference, &zeros, *width, 3)
    };
    if unequal.iter().any(vanishes) { FALSE } else { formula }
}

pub struct Ring;

impl Method for Ring {
    fn name(&self) -> &'static str {
        "ring"
    }

    fn decide(&self, terms: &mut Terms, formula: Term, _: &Budget) -> Option<Answer> {
        let normal = normalise(terms, formula);
        self.proof_if(normal == FALSE || normal != formula && Case::of(terms, normal).formula == FALSE)
    }
}

/// Solves each polynomial that is known to be zero for an atom with a unit coefficient.
fn reduces_to_zero(polynomial: &Polynomial, zeros: &[&Polynomial], width: Width, depth: u32) -> bool {
    if reduced(polynomial, width).is_zero() {
        return true;
    }
    depth > 0
        && zeros.iter().enumerate().any(|(position, zero)| {
            let mut units = zero
                .terms()
                .filter(|(monomial, factor)| {
                    monomial.len() == 1 && factor.bits() == 1 && polynomial.mentions(monomial[0])
                })
                .take(4);
            units.any(|(monomial, factor)| {
                let value = &Polynomial::atom(monomial[0]) - &zero.times(factor.clone());
                let others = [&zeros[..position], &zeros[position + 1..]].concat();
                polynomial
                    .substitute(monomial[0], &value, MOST_TERMS)
                    .is_some_and(|rest| reduces_to_zero(&rest, &others, width, depth - 1))
            })
        })
}

fn reduced(polynomial: &Polynomial, width: Width) -> Polynomial {
    match width {
        Width::Fixed(width) => polynomial.map(|factor| word::signed(&word::wrap(factor, width), width)),
        Width::Symbolic(_) => polynomial.clone(),
    }
}

impl NormalForms {
    /// The operands of `term` are already representatives.
    fn representative(&mut self, terms: &mut Terms, term: Term) -> Term {
        if let Some([a, b]) = terms.operands(term, Op::Eq) {
            let width = terms.width(a);
            let difference = &self.form(terms, a) - &self.form(terms, b);
            let key = reduced(&difference, width).min(reduced(&-&difference, width));
            return match key.as_constant() {
                Some(constant) => {
                    let constant = terms.constant(constant, width);
                    terms.equals(constant, 0)
                }
                None => *self.equations.entry((width, key)).or_insert(term),
            };
        }
        if terms.is_bool(term) {
            return term;
        }
        let form = self.form(terms, term);
        match form.as_constant() {
            Some(constant) => terms.constant_like(constant, term),
            None => *self.representatives.entry((terms.width(term), form)).or_insert(term),
        }
    }

    fn atom(&mut self, term: Term) -> Polynomial {
        let count = self.atoms.len() as u32;
        Polynomial::atom(*self.atoms.entry(term).or_insert(count))
    }

    fn form(&mut self, terms: &mut Terms, term: Term) -> Polynomial {
        if let Some(form) = self.forms.get(&term) {
            return form.clone();
        }
        let expanded = stacker::maybe_grow(64 << 10, 1 << 20, || self.expand(terms, term));
        let is_small = |form: &Polynomial| {
            form.term_count() <= MOST_TERMS
                && form.terms().all(|(monomial, factor)| monomial.len() <= MOST_DEGREE && factor.bits() < 1 << 16)
        };
        let form =
            expanded.map(|form| reduced(&form, terms.width(term))).filter(is_small).unwrap_or_else(|| self.atom(term));
        self.forms.insert(term, form.clone());
        form
    }

    fn product(&mut self, terms: &mut Terms, a: Term, b: Term) -> Option<Polynomial> {
        let (a, b) = (self.form(terms, a), self.form(terms, b));
        (a.term_count() * b.term_count() <= 4 * MOST_TERMS).then(|| &a * &b)
    }

    /// The bits of `word` below `amount`, which no multiple of `1 << amount` can change.
    fn low_bits(&mut self, terms: &mut Terms, word: Term, amount: Term) -> Polynomial {
        let power = terms.power(amount);
        let (form, power) = (self.form(terms, word), self.form(terms, power));
        let is_multiple = |monomial: &[u32]| monomial.iter().any(|&atom| power == Polynomial::atom(atom));
        let rest = form
            .terms()
            .filter(|(monomial, _)| !is_multiple(monomial))
            .map(|(monomial, factor)| (monomial.clone(), factor.clone()))
            .collect();
        let key = (amount, rest);
        if !self.low_bits.contains_key(&key) {
            let name = terms.fresh(terms.width(word));
            let atom = if key.1.is_zero() { Polynomial::default() } else { self.atom(name) };
            self.low_bits.insert(key.clone(), atom);
        }
        self.low_bits[&key].clone()
    }

    /// `word & mask`, if the mask keeps the bits below some amount, or those from it up.
    fn masked(&mut self, terms: &mut Terms, word: Term, mask: Term) -> Option<Polynomial> {
        let shifts = [(terms.plus(mask, 1), 1, true), (terms.not(mask), -1, true), (mask, -1, false)];
        let (amount, keeps_low) = shifts.into_iter().find_map(|(shift, base, keeps_low)| {
            terms
                .operands(shift, Op::Shl)
                .filter(|&[shifted, _]| terms.is_const(shifted, base))
                .map(|[_, amount]| (amount, keeps_low))
        })?;
        let low = self.low_bits(terms, word, amount);
        Some(if keeps_low { low } else { &self.form(terms, word) - &low })
    }

    /// A word times `1 << amount`, where a right shift by the same amount only clears low bits.
    fn shifted(&mut self, terms: &mut Terms, word: Term, amount: Term) -> Option<Polynomial> {
        let power = terms.power(amount);
        let (mut product, form, power) =
            (self.product(terms, word, power)?, self.form(terms, word), self.form(terms, power));
        let undone = self
            .atoms
            .iter()
            .filter(|(term, _)| matches!(terms[**term].op, Op::LShr | Op::AShr) && terms[**term].args()[1] == amount);
        for (original, atom) in undone.map(|(&term, &atom)| (terms[term].args()[0], atom)).collect::<Vec<_>>() {
            if let Some((_, factor)) = form.terms().find(|(monomial, _)| **monomial == [atom]) {
                let cleared = &self.form(terms, original) - &self.low_bits(terms, original, amount);
                product = &product + &(&cleared - &(&Polynomial::atom(atom) * &power)).times(factor.clone());
            }
        }
        Some(product)
    }

    fn expand(&mut self, terms: &mut Terms, term: Term) -> Option<Polynomial> {
        let node = terms[term];
        if let Some(value) = terms.as_const(term) {
            return Some(Polynomial::constant(value.clone()));
        }
        if let Some([a, b]) = terms.operands(term, Op::And)
            && let Some(masked) = self.masked(terms, a, b).or_else(|| self.masked(terms, b, a))
        {
            return Some(masked);
        }
        Some(match (node.op, node.args()) {
            (Op::Size(size), _) => terms.size(size).linear()?.into_iter().fold(
                Polynomial::constant(terms.size(size).offset()),
                |sum, (var, factor)| {
                    let number = terms.number(&crate::ir::Size::var(var), node.width);
                    &sum + &self.atom(number).times(factor)
                },
            ),
            (Op::Not, &[a]) => (-&self.form(terms, a)).plus(-1),
            (Op::Add, &[a, b]) => &self.form(terms, a) + &self.form(terms, b),
            (Op::Sub, &[a, b]) => &self.form(terms, a) - &self.form(terms, b),
            (Op::Mul, &[a, b]) => self.product(terms, a, b)?,
            (Op::Or | Op::Xor, &[a, b]) => {
                let both = terms.and(a, b);
                &(&self.form(terms, a) + &self.form(terms, b))
                    - &self.form(terms, both).times(if node.op == Op::Or { 1 } else { 2 })
            }
            (Op::And, &[a, b] | &[b, a]) if terms[a].op == Op::Not => {
                let both = terms.and(terms[a].args()[0], b);
                &self.form(terms, b) - &self.form(terms, both)
            }
            // `1 << s` is 0 once `s` reaches the width, just as `x << s` is.
            (Op::Shl, &[a, amount]) if !terms.is_const(a, 1) => self.shifted(terms, a, amount)?,
            // This holds for a zero divisor too, where the remainder is the dividend.
            (Op::URem | Op::SRem, &[a, b]) => {
                let quotient = terms.divide(if node.op == Op::URem { Op::UDiv } else { Op::SDiv }, a, b);
                &self.form(terms, a) - &self.product(terms, b, quotient)?
            }
            (Op::SExt, &[bit]) if terms.is_bool(bit) => {
                let number = terms.zext(bit, node.width);
                -&self.form(terms, number)
            }
            (Op::Extract(Width::Fixed(0)), &[wide]) => match (terms[wide].op, terms[wide].args().to_vec().as_slice()) {
                (op @ (Op::Add | Op::Sub | Op::Mul), &[a, b]) => {
                    let args = [a, b].map(|arg| terms.trunc(arg, node.width));
                    let narrow = terms.apply(op, &args, node.width);
                    (narrow != term).then(|| self.form(terms, narrow))?
                }
                _ => return None,
            },
            _ => return None,
        })
    }
}

/// Each word of a formula, with its normal form written as a term.
#[cfg(test)]
pub fn each_form(terms: &mut Terms, formula: Term) -> Vec<(Term, Term)> {
    fn written(ring: &NormalForms, terms: &mut Terms, form: &Polynomial, like: Term) -> Term {
        let (width, zero) = (terms.width(like), terms.constant_like(0, like));
        form.terms().fold(zero, |sum, (monomial, factor)| {
            let product = monomial.iter().fold(terms.constant(factor.clone(), width), |product, &atom| {
                let low = ring.low_bits.iter().find(|(_, own)| **own == Polynomial::atom(atom));
                let word = match low {
                    Some(((amount, rest), _)) => {
                        let (rest, power) = (written(ring, terms, rest, like), terms.power(*amount));
                        let mask = terms.plus(power, -1);
                        terms.and(rest, mask)
                    }
                    None => *ring.atoms.iter().find(|(_, own)| **own == atom).expect("it was numbered").0,
                };
                terms.mul(product, word)
            });
            terms.add(sum, product)
        })
    }
    let (mut ring, mut words) = (NormalForms::default(), terms.reachable(&[formula]));
    words.retain(|&word| !terms.is_bool(word));
    let pair = |word: Term| {
        let form = ring.form(terms, word);
        (word, written(&ring, terms, &form, word))
    };
    words.into_iter().map(pair).collect()
}
