//! Sums of integer unknowns. Each operation gives `None` on overflow.

use num_integer::Integer;

/// Unknowns in ascending order, each with a factor that is not zero.
pub type Parts = Vec<(usize, i128)>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Linear {
    pub parts: Parts,
    pub constant: i128,
}

/// `a * left + b * right`.
pub fn combined((a, left): (i128, &[(usize, i128)]), (b, right): (i128, &[(usize, i128)])) -> Option<Parts> {
    let mut parts = Parts::with_capacity(left.len() + right.len());
    let (mut left, mut right) = (left.iter().peekable(), right.iter().peekable());
    while let Some(unknown) = left.peek().into_iter().chain(right.peek()).map(|part| part.0).min() {
        let [x, y] =
            [&mut left, &mut right].map(|side| side.next_if(|part| part.0 == unknown).map_or(0, |part| part.1));
        let factor = a.checked_mul(x)?.checked_add(b.checked_mul(y)?)?;
        parts.extend((factor != 0).then_some((unknown, factor)));
    }
    Some(parts)
}

impl Linear {
    pub fn number(constant: i128) -> Linear {
        Linear { parts: Parts::new(), constant }
    }

    pub fn unknown(unknown: usize) -> Linear {
        Linear { parts: vec![(unknown, 1)], constant: 0 }
    }

    pub fn plus_times(&self, factor: i128, other: &Linear) -> Option<Linear> {
        let constant = self.constant.checked_add(factor.checked_mul(other.constant)?)?;
        Some(Linear { parts: combined((1, &self.parts), (factor, &other.parts))?, constant })
    }

    pub fn minus(&self, other: &Linear) -> Option<Linear> {
        self.plus_times(-1, other)
    }

    pub fn plus(&self, number: i128) -> Option<Linear> {
        self.plus_times(1, &Linear::number(number))
    }

    /// Its least and greatest values, from those of each unknown.
    pub fn range(&self, of: impl Fn(usize) -> [i128; 2]) -> Option<[i128; 2]> {
        self.parts.iter().try_fold([self.constant; 2], |[low, high], &(unknown, factor)| {
            let [first, last] = of(unknown).map(|end| end.checked_mul(factor));
            Some([low.checked_add(first?.min(last?))?, high.checked_add(first?.max(last?))?])
        })
    }

    /// Its parts without their common factor, which leaves the first positive. It must have some.
    pub fn primitive(&self) -> (Parts, i128) {
        let common = self.parts.iter().fold(0, |common, (_, factor)| factor.gcd(&common)) * self.parts[0].1.signum();
        (self.parts.iter().map(|&(unknown, factor)| (unknown, factor / common)).collect(), common)
    }
}
