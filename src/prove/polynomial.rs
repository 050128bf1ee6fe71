//! Polynomials with integer coefficients, over numbered atoms.

use std::collections::BTreeMap;
use std::ops::{Add, Mul, Neg, Sub};

use num_bigint::BigInt;
use num_traits::Zero;

/// Atoms in ascending order, with repeats for powers.
pub type Monomial = Vec<u32>;

/// No coefficient is zero, so equal polynomials compare equal.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Polynomial(BTreeMap<Monomial, BigInt>);

impl Polynomial {
    pub fn constant(value: impl Into<BigInt>) -> Polynomial {
        Polynomial::from_iter([(Vec::new(), value.into())])
    }

    pub fn atom(atom: u32) -> Polynomial {
        Polynomial::from_iter([(vec![atom], 1.into())])
    }

    pub fn terms(&self) -> impl Iterator<Item = (&Monomial, &BigInt)> + Clone {
        self.0.iter()
    }

    pub fn term_count(&self) -> usize {
        self.0.len()
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    pub fn offset(&self) -> BigInt {
        self.0.get([].as_slice()).cloned().unwrap_or_default()
    }

    pub fn as_constant(&self) -> Option<BigInt> {
        self.0.keys().all(Vec::is_empty).then(|| self.offset())
    }

    pub fn plus(&self, amount: impl Into<BigInt>) -> Polynomial {
        self + &Polynomial::constant(amount)
    }

    pub fn times(&self, factor: impl Into<BigInt>) -> Polynomial {
        let factor = factor.into();
        self.map(|coefficient| coefficient * &factor)
    }

    pub fn map(&self, change: impl Fn(&BigInt) -> BigInt) -> Polynomial {
        self.terms().map(|(monomial, coefficient)| (monomial.clone(), change(coefficient))).collect()
    }

    pub fn mentions(&self, atom: u32) -> bool {
        self.0.keys().any(|monomial| monomial.contains(&atom))
    }

    /// `None` if the result would pass `most_terms`.
    pub fn substitute(&self, atom: u32, value: &Polynomial, most_terms: usize) -> Option<Polynomial> {
        self.terms().try_fold(Polynomial::default(), |sum, (monomial, coefficient)| {
            let others = Polynomial::from_iter([(
                monomial.iter().copied().filter(|other| *other != atom).collect(),
                coefficient.clone(),
            )]);
            let mut powers = monomial.iter().filter(|other| **other == atom);
            let product = powers
                .try_fold(others, |product, _| Some(&product * value).filter(|it| it.term_count() <= most_terms))?;
            Some(&sum + &product).filter(|it| it.term_count() <= most_terms)
        })
    }
}

impl FromIterator<(Monomial, BigInt)> for Polynomial {
    fn from_iter<I: IntoIterator<Item = (Monomial, BigInt)>>(terms: I) -> Polynomial {
        let mut sum: BTreeMap<Monomial, BigInt> = BTreeMap::new();
        for (monomial, coefficient) in terms {
            crate::ir::Work::Monomial.charge(1);
            *sum.entry(monomial).or_default() += coefficient;
        }
        sum.retain(|_, coefficient| !coefficient.is_zero());
        Polynomial(sum)
    }
}

impl Add for &Polynomial {
    type Output = Polynomial;

    fn add(self, other: &Polynomial) -> Polynomial {
        self.terms()
            .chain(other.terms())
            .map(|(monomial, coefficient)| (monomial.clone(), coefficient.clone()))
            .collect()
    }
}

impl Neg for &Polynomial {
    type Output = Polynomial;

    fn neg(self) -> Polynomial {
        self.times(-1)
    }
}

impl Sub for &Polynomial {
    type Output = Polynomial;

    fn sub(self, other: &Polynomial) -> Polynomial {
        self + &-other
    }
}

impl Mul for &Polynomial {
    type Output = Polynomial;

    fn mul(self, other: &Polynomial) -> Polynomial {
        let products = self.terms().flat_map(|(left, left_factor)| {
            other.terms().map(move |(right, right_factor)| {
                let mut monomial = [left.as_slice(), right].concat();
                monomial.sort_unstable();
                (monomial, left_factor * right_factor)
            })
        });
        products.collect()
    }
}
