//! What is true of any powers of two, short of computing them.

use crate::prove::smt::expression::{Bool, Int};

/// `value` stands for two to the `exponent`, which is never negative.
#[derive(Clone)]
pub struct Power {
    pub exponent: Int,
    pub value: Int,
}

impl Power {
    /// Lines that no power falls below, and the first two powers.
    pub fn bounds(&self) -> Bool {
        let Power { exponent, value } = self;
        Bool::all([
            value.gt(exponent),
            value.ge(exponent * 2),
            value.ge(exponent * 4 - 4),
            value.ge(exponent * 8 - 16),
            exponent.equals(0).equals(value.equals(1)),
            exponent.equals(1).equals(value.equals(2)),
        ])
    }

    /// Powers are ordered as their exponents are.
    pub fn order(&self, other: &Power) -> [Bool; 3] {
        let below = |low: &Power, high: &Power| {
            let doubled = &low.value * 2;
            let is_next = (&low.exponent + 1).equals(&high.exponent);
            let grows = low.exponent.lt(&high.exponent).implies(doubled.le(&high.value));
            grows.and(is_next.equals(doubled.equals(&high.value)))
        };
        let same = self.exponent.equals(&other.exponent).implies(self.value.equals(&other.value));
        [same, below(self, other), below(other, self)]
    }

    /// Where exponents add, powers multiply.
    pub fn product(&self, other: &Power, product: &Power) -> Bool {
        let is_sum = (&self.exponent + &other.exponent).equals(&product.exponent);
        is_sum.implies((&self.value * &other.value).equals(&product.value))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn real_powers_of_two_meet_every_axiom_and_near_misses_do_not() {
        let power = |exponent: i64, value: i64| Power { exponent: exponent.into(), value: value.into() };
        let holds = |fact: Bool| fact.evaluate() == 1.into();
        let all = Vec::from_iter((0..12).map(|exponent| power(exponent, 1 << exponent)));
        for first in &all {
            assert!(holds(first.bounds()));
            for second in &all {
                assert!(holds(Bool::all(first.order(second))));
                assert!(all.iter().all(|third| holds(first.product(second, third))));
            }
        }
        assert!(!holds(power(4, 15).bounds()));
        assert!(!holds(Bool::all(all[4].order(&power(5, 33)))));
        assert!(!holds(all[2].product(&all[3], &power(5, 33))));
    }
}
