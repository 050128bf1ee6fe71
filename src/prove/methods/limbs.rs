//! Products and carries of split words at any width, as polynomials in which the base is an unknown too.
//!
//! Each word gets an integer polynomial that is congruent to it. Its atoms are powers of two, the unsigned values of
//! words that are not looked into, and floors of quotients. Two words are equal if their difference is a multiple of
//! their modulus, term by term. Every range holds unconditionally.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::Signed;
use rustc_hash::FxHashMap;

use super::method::Method;
use crate::ir::Size;
use crate::prove::answer::Answer;
use crate::prove::budget::Budget;
use crate::prove::polynomial::Polynomial;
use crate::term::{Op, Overflow, Term, Terms};

const MOST_NODES: usize = 600;
/// In one polynomial.
const MOST_TERMS: usize = 600;
const MOST_EXPONENT: i64 = 4096;
const MOST_DEGREE: usize = 16;
const MOST_MERGES: u32 = 16;

pub struct Limbs;

impl Method for Limbs {
    fn name(&self) -> &'static str {
        "limbs"
    }

    fn decide(&self, terms: &mut Terms, formula: Term, _: &Budget) -> Option<Answer> {
        let order = terms.reachable(&[formula]);
        if order.len() > MOST_NODES {
            return None;
        }
        let mut algebra = Algebra::new(terms);
        for term in order {
            algebra.add_word(term)?;
        }
        self.proof_if(algebra.truth(formula) == Some(false))
    }
}

/// A polynomial, with bounds on its value that are polynomials in the powers of two alone.
#[derive(Clone)]
struct Bounded {
    value: Polynomial,
    low: Polynomial,
    high: Polynomial,
}

impl Bounded {
    fn exactly(value: Polynomial) -> Bounded {
        Bounded { low: value.clone(), high: value.clone(), value }
    }

    fn plus(&self, other: &Bounded) -> Bounded {
        Bounded { value: &self.value + &other.value, low: &self.low + &other.low, high: &self.high + &other.high }
    }

    fn negated(&self) -> Bounded {
        Bounded { value: -&self.value, low: -&self.high, high: -&self.low }
    }

    fn minus(&self, other: &Bounded) -> Bounded {
        self.plus(&other.negated())
    }

    fn shifted(&self, power: &Polynomial) -> Bounded {
        Bounded { value: &self.value * power, low: &self.low * power, high: &self.high * power }
    }
}

/// `whole` as `power * quotient + rest`, where the quotient takes each term that divides exactly.
fn split(whole: &Polynomial, power: &Polynomial) -> (Polynomial, Polynomial) {
    let (scales, factor) = power.terms().next().expect("a power of two is one term");
    let divided = whole.terms().filter_map(|(monomial, own)| {
        let mut rest = monomial.clone();
        for scale in scales {
            rest.remove(rest.iter().position(|atom| atom == scale)?);
        }
        own.is_multiple_of(factor).then(|| (rest, own / factor))
    });
    let quotient: Polynomial = divided.collect();
    let rest = whole - &(&quotient * power);
    (quotient, rest)
}

struct Algebra<'t> {
    terms: &'t mut Terms,
    /// Atom `i` is two to the power of what size variable `i` has above this, so it is at least 1.
    minima: Vec<u32>,
    atoms: u32,
    words: FxHashMap<Term, Bounded>,
    /// The bounds of each word's polynomial, for when it comes up as part of another.
    bounds: FxHashMap<Polynomial, Bounded>,
    /// By dividend and divisor.
    floors: FxHashMap<(Polynomial, Polynomial), u32>,
    definitions: FxHashMap<u32, (Polynomial, Polynomial)>,
}

impl<'t> Algebra<'t> {
    fn new(terms: &'t mut Terms) -> Self {
        let minima = terms.domain().minima();
        Algebra {
            terms,
            atoms: minima.len() as u32,
            minima,
            words: FxHashMap::default(),
            bounds: FxHashMap::default(),
            floors: FxHashMap::default(),
            definitions: FxHashMap::default(),
        }
    }

    fn fresh_atom(&mut self) -> u32 {
        self.atoms += 1;
        self.atoms - 1
    }

    /// Two to the power of `size`, which is one term. `None` unless the size only grows with its variables.
    fn power(&self, size: &Size) -> Option<Polynomial> {
        let mut scales = Vec::new();
        for (var, factor) in size.linear()? {
            scales.extend(std::iter::repeat_n(var.0 as u32, usize::try_from(factor).ok()?.min(MOST_DEGREE + 1)));
        }
        let least = size.eval(&self.minima);
        let is_modest = scales.len() <= MOST_DEGREE && (0..=MOST_EXPONENT).contains(&least);
        is_modest.then(|| Polynomial::from_iter([(scales, BigInt::from(1) << least)]))
    }

    fn modulus(&self, word: Term) -> Option<Polynomial> {
        self.power(&self.terms.size_of(word))
    }

    /// Of two bounds. It is so if no coefficient of the gap is negative once each power is written as `1 + t`.
    fn at_most(&self, small: &Polynomial, large: &Polynomial) -> bool {
        let raised = (0..self.minima.len() as u32)
            .try_fold(large - small, |gap, scale| gap.substitute(scale, &Polynomial::atom(scale).plus(1), MOST_TERMS));
        raised.is_some_and(|gap| gap.terms().all(|(_, factor)| !factor.is_negative()))
    }

    fn is_within(&self, number: &Bounded, low: &Polynomial, high: &Polynomial) -> bool {
        self.at_most(low, &number.low) && self.at_most(&number.high, high)
    }

    /// The floor of a bound over a power of two, if one polynomial gives it at every size.
    fn floor_of_bound(&self, bound: &Polynomial, power: &Polynomial) -> Option<Polynomial> {
        let (quotient, rest) = split(bound, power);
        let rest = Bounded::exactly(rest);
        let wraps = [0, -1]
            .into_iter()
            .find(|&wraps| self.is_within(&rest, &power.times(wraps), &power.times(wraps + 1).plus(-1)))?;
        Some(quotient.plus(wraps))
    }

    fn only_quotient(&self, number: &Bounded, power: &Polynomial) -> Option<Polynomial> {
        let lowest = self.floor_of_bound(&number.low, power)?;
        self.at_most(&number.high, &(&lowest.plus(1) * power).plus(-1)).then_some(lowest)
    }

    fn quotient(&mut self, dividend: &Polynomial, power: &Polynomial, merges: u32) -> Polynomial {
        let (exact, rest) = split(dividend, power);
        let is_of_powers =
            rest.terms().flat_map(|(monomial, _)| monomial).all(|&atom| (atom as usize) < self.minima.len());
        let bounded = if is_of_powers { Some(Bounded::exactly(rest.clone())) } else { self.bounds.get(&rest).cloned() };
        let more = match bounded.and_then(|rest| self.only_quotient(&rest, power)) {
            Some(known) => known,
            None => self.merged_quotient(&rest, power, merges).unwrap_or_else(|| self.floor_atom(rest, power)),
        };
        &exact + &more
    }

    /// `(floor(p / d) + rest) / e` has the floor of `(p + d * rest) / (d * e)`. That is what makes carries cancel.
    fn merged_quotient(&mut self, dividend: &Polynomial, power: &Polynomial, merges: u32) -> Option<Polynomial> {
        let is_lone_floor = |(monomial, factor): &(&Vec<u32>, &BigInt)| {
            matches!(monomial[..], [atom] if self.definitions.contains_key(&atom)) && **factor == BigInt::from(1)
        };
        let atom = dividend.terms().filter(is_lone_floor).last()?.0[0];
        let (inner, inner_power) = self.definitions[&atom].clone();
        let merged = &inner + &(&(dividend - &Polynomial::atom(atom)) * &inner_power);
        let merges = merges.checked_sub(1)?;
        (merged.term_count() <= MOST_TERMS).then(|| self.quotient(&merged, &(power * &inner_power), merges))
    }

    fn floor_atom(&mut self, dividend: Polynomial, power: &Polynomial) -> Polynomial {
        let key = (dividend, power.clone());
        if !self.floors.contains_key(&key) {
            let atom = self.fresh_atom();
            self.definitions.insert(atom, key.clone());
            self.floors.insert(key.clone(), atom);
        }
        Polynomial::atom(self.floors[&key])
    }

    fn floor(&mut self, number: &Bounded, power: &Polynomial) -> Option<Bounded> {
        if let Some(known) = self.only_quotient(number, power) {
            return Some(Bounded::exactly(known));
        }
        let low = self.floor_of_bound(&number.low, power)?;
        let high = self.floor_of_bound(&number.high, power)?;
        Some(Bounded { value: self.quotient(&number.value, power, MOST_MERGES), low, high })
    }

    fn modulo(&mut self, number: &Bounded, power: &Polynomial) -> Bounded {
        if let Some(known) = self.only_quotient(number, power) {
            return number.minus(&Bounded::exactly(&known * power));
        }
        let quotient = self.quotient(&number.value, power, MOST_MERGES);
        Bounded { value: &number.value - &(&quotient * power), low: Polynomial::default(), high: power.plus(-1) }
    }

    fn product(&self, a: &Bounded, b: &Bounded) -> Option<Bounded> {
        let is_modest = a.value.term_count() * b.value.term_count() <= MOST_TERMS
            && [a, b]
                .iter()
                .flat_map(|it| it.high.terms().chain(it.value.terms()))
                .all(|(it, _)| it.len() <= MOST_DEGREE);
        if !is_modest {
            return None;
        }
        let value = &a.value * &b.value;
        if [a, b].iter().all(|it| self.at_most(&Polynomial::default(), &it.low)) {
            return Some(Bounded { value, low: &a.low * &b.low, high: &a.high * &b.high });
        }
        let magnitude =
            |it: &Bounded| [it.high.clone(), -&it.low].into_iter().find(|most| self.is_within(it, &-most, most));
        let high = &magnitude(a)? * &magnitude(b)?;
        Some(Bounded { value, low: -&high, high })
    }

    fn unsigned(&mut self, word: Term) -> Option<Bounded> {
        Some(self.modulo(&self.words[&word].clone(), &self.modulus(word)?))
    }

    fn signed(&mut self, word: Term) -> Option<Bounded> {
        let half = self.power(&self.terms.size_of(word).plus(-1))?;
        let (low, high) = (-&half, half.plus(-1));
        if self.is_within(&self.words[&word], &low, &high) {
            return Some(self.words[&word].clone());
        }
        let unsigned = self.unsigned(word)?;
        let sign = self.floor(&unsigned, &half)?;
        Some(Bounded { value: &unsigned.value - &(&sign.value * &half.times(2)), low, high })
    }

    /// Its operands have been added.
    fn add_word(&mut self, word: Term) -> Option<()> {
        let high = self.modulus(word)?.plus(-1);
        let number = match self.translate(word) {
            Some(number) => number,
            None => Bounded { value: Polynomial::atom(self.fresh_atom()), low: Polynomial::default(), high },
        };
        self.bounds.entry(number.value.clone()).or_insert_with(|| number.clone());
        self.words.insert(word, number);
        Some(())
    }

    fn translate(&mut self, word: Term) -> Option<Bounded> {
        let node = self.terms[word];
        let constant = |value: i32| Bounded::exactly(Polynomial::constant(value));
        Some(match (node.op, node.args()) {
            (Op::Const(_), _) => Bounded::exactly(Polynomial::constant(self.terms.as_const(word)?.clone())),
            (Op::SignBit, _) => Bounded::exactly(self.power(&self.terms.size_of(word).plus(-1))?),
            (Op::Not, [a]) => constant(-1).minus(&self.words[a]),
            (Op::Add, [a, b]) => self.words[a].plus(&self.words[b]),
            (Op::Sub, [a, b]) => self.words[a].minus(&self.words[b]),
            (Op::Mul, [a, b]) => self.product(&self.words[a], &self.words[b])?,
            (Op::ZExt, &[a]) => self.unsigned(a)?,
            (Op::SExt, &[a]) => self.signed(a)?,
            (Op::Concat, &[high, low]) => self.words[&high].shifted(&self.modulus(low)?).plus(&self.unsigned(low)?),
            (Op::Extract(offset), &[a]) => {
                let whole = self.unsigned(a)?;
                self.floor(&whole, &self.power(&self.terms.size(offset))?)?
            }
            (Op::Shl | Op::LShr | Op::AShr, &[a, amount]) => {
                let steps = self.terms.exact_size(amount)?;
                let power = self.power(&steps)?;
                let whole = match node.op {
                    Op::Shl => return Some(self.words[&a].shifted(&power)),
                    Op::LShr => self.unsigned(a)?,
                    _ => self.signed(a)?,
                };
                self.floor(&whole, &power)?
            }
            (Op::Eq, &[a, b]) => {
                let difference = self.words[&a].minus(&self.words[&b]).value;
                split(&difference, &self.modulus(a)?).1.is_zero().then(|| constant(1))?
            }
            // A carry is the floor of the sum over the modulus, and a borrow that of the difference, negated.
            (Op::Overflows(Overflow::UAdd), &[a, b]) => {
                let sum = self.unsigned(a)?.plus(&self.unsigned(b)?);
                self.floor(&sum, &self.modulus(a)?)?
            }
            (Op::Ult | Op::Slt, &[a, b]) => {
                let [x, y] = [a, b].map(|it| if node.op == Op::Ult { self.unsigned(it) } else { self.signed(it) });
                self.floor(&x?.minus(&y?), &self.modulus(a)?)?.negated()
            }
            (Op::Ite, &[condition, a, b]) if !self.terms.is_bool(word) => {
                let [is_taken, then, otherwise] = [self.unsigned(condition)?, self.unsigned(a)?, self.unsigned(b)?];
                let value = &otherwise.value + &self.product(&is_taken, &then.minus(&otherwise))?.value;
                Bounded { value, low: Polynomial::default(), high: self.modulus(word)?.plus(-1) }
            }
            (Op::Xor, [a, b]) if self.terms.is_bool(word) => self.words[a].plus(&self.words[b]),
            (Op::And, &[a, b]) if !self.terms.is_bool(word) => self.masked(a, b).or_else(|| self.masked(b, a))?,
            _ => return None,
        })
    }

    /// For a mask that is all ones or all zeros, or that is a run of low ones.
    fn masked(&mut self, word: Term, mask: Term) -> Option<Bounded> {
        let mask = self.words[&mask].clone();
        if self.is_within(&mask, &Polynomial::constant(-1), &Polynomial::default()) {
            return self.product(&mask.negated(), &self.words[&word]);
        }
        let power = mask.value.plus(1);
        let is_power = |(scales, factor): (&Vec<u32>, &BigInt)| {
            factor.is_positive()
                && factor.magnitude().count_ones() == 1
                && scales.iter().all(|&atom| (atom as usize) < self.minima.len())
        };
        if power.term_count() != 1 || !power.terms().all(is_power) {
            return None;
        }
        let whole = self.unsigned(word)?;
        Some(self.modulo(&whole, &power))
    }

    fn truth(&self, formula: Term) -> Option<bool> {
        let mut known: FxHashMap<Term, Option<bool>> = FxHashMap::default();
        for term in self.terms.reachable_until(&[formula], |term| !self.terms.is_bool(term)) {
            let node = self.terms[term];
            let truth = match (node.op, node.args()) {
                _ if !self.terms.is_bool(term) => continue,
                (Op::Not, [a]) => known[a].map(|truth| !truth),
                (Op::And | Op::Or, [a, b]) => {
                    let deciding = Some(node.op == Op::Or);
                    if known[a] == deciding || known[b] == deciding { deciding } else { known[a].and(known[b]) }
                }
                _ => {
                    let parity = self.words[&term].value.map(|factor| factor.mod_floor(&BigInt::from(2)));
                    parity.as_constant().map(|bit| bit.is_positive())
                }
            };
            known.insert(term, truth);
        }
        known[&formula]
    }
}

/// Each word of `roots` whose polynomial, at these sizes and values, is not congruent to it or is out of its bounds.
#[cfg(test)]
pub fn misdescribed(terms: &mut Terms, roots: &[Term], typing: &[u32], value: impl Fn(Term) -> BigInt) -> Vec<Term> {
    let order = terms.reachable(roots);
    let mut algebra = Algebra::new(terms);
    let mut atoms =
        Vec::from_iter(typing.iter().zip(&algebra.minima).map(|(size, least)| BigInt::from(1) << (size - least)));
    let at = |polynomial: &Polynomial, atoms: &[BigInt]| -> BigInt {
        let product = |monomial: &[u32]| monomial.iter().map(|&atom| &atoms[atom as usize]).product::<BigInt>();
        polynomial.terms().map(|(monomial, factor)| factor * product(monomial)).sum()
    };
    let mut wrong = Vec::new();
    for word in order {
        if algebra.add_word(word).is_none() {
            break;
        }
        for atom in atoms.len() as u32..algebra.atoms {
            atoms.push(match algebra.definitions.get(&atom) {
                Some((dividend, power)) => at(dividend, &atoms).div_floor(&at(power, &atoms)),
                None => value(word),
            });
        }
        let Bounded { value: own, low, high } = &algebra.words[&word];
        let [own, low, high] = [own, low, high].map(|polynomial| at(polynomial, &atoms));
        let modulus = BigInt::from(1) << algebra.terms.size_of(word).eval(typing);
        if own < low || own > high || own.mod_floor(&modulus) != value(word) {
            wrong.push(word);
        }
    }
    wrong
}
