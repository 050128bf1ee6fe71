//! Widths and lane counts, as polynomials over a rule's size variables.

use std::ops::{Add, Mul, Sub};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SizeVar(pub usize);

/// A product of variables, and its coefficient.
type Monomial = (Vec<SizeVar>, i64);

/// Kept in normal form, so sizes that are always equal compare equal.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Size {
    /// Shared, since every type is copied often. `None` rather than empty.
    terms: Option<Arc<[Monomial]>>,
    constant: i64,
}

impl Size {
    pub fn of(constant: impl Into<i64>) -> Size {
        Size { terms: None, constant: constant.into() }
    }

    pub fn var(var: SizeVar) -> Size {
        Size { terms: Some(Arc::new([(vec![var], 1)])), constant: 0 }
    }

    pub fn offset(&self) -> i64 {
        self.constant
    }

    pub fn plus(&self, amount: i64) -> Size {
        Size { terms: self.terms.clone(), constant: self.constant.saturating_add(amount) }
    }

    pub fn times(&self, factor: i64) -> Size {
        self * &Size::of(factor)
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.terms.is_none().then_some(self.constant)
    }

    /// For stages that run only after this size has been fixed.
    pub fn fixed(&self) -> u32 {
        self.as_constant().and_then(|size| size.try_into().ok()).expect("the size is fixed at this stage")
    }

    pub fn as_var(&self) -> Option<SizeVar> {
        match self.terms() {
            [(vars, 1)] if vars.len() == 1 && self.constant == 0 => Some(vars[0]),
            _ => None,
        }
    }

    /// Each variable's coefficient, unless variables multiply each other.
    pub fn linear(&self) -> Option<Vec<(SizeVar, i64)>> {
        self.terms().iter().map(|(vars, factor)| (vars.len() == 1).then(|| (vars[0], *factor))).collect()
    }

    pub fn terms(&self) -> &[Monomial] {
        self.terms.as_deref().unwrap_or_default()
    }

    pub fn vars(&self) -> impl Iterator<Item = SizeVar> + '_ {
        self.terms().iter().flat_map(|(vars, _)| vars.iter().copied())
    }

    /// Whether arithmetic on this size, at any stated limit, stays far from overflow.
    pub fn is_modest(&self) -> bool {
        let small = |number: i64| number.unsigned_abs() <= 1 << 24;
        small(self.constant) && self.terms().iter().all(|(vars, factor)| vars.len() <= 2 && small(*factor))
    }

    pub fn divide_exactly(&self, divisor: i64) -> Option<Size> {
        let exact = |number: i64| (number.checked_rem(divisor)? == 0).then(|| number / divisor);
        let terms = self.terms().iter().map(|(vars, factor)| Some((vars.clone(), exact(*factor)?)));
        Some(Size::normalised(terms.collect::<Option<_>>()?, exact(self.constant)?))
    }

    pub fn substitute(&self, value: &impl Fn(SizeVar) -> Size) -> Size {
        self.terms().iter().fold(Size::of(self.constant), |sum, (vars, factor)| {
            &sum + &vars.iter().fold(Size::of(*factor), |product, &var| &product * &value(var))
        })
    }

    pub fn eval(&self, typing: &[u32]) -> i64 {
        self.terms().iter().fold(self.constant, |sum, (vars, factor)| {
            sum.saturating_add(vars.iter().fold(*factor, |product, var| product.saturating_mul(typing[var.0].into())))
        })
    }

    pub fn render(&self, name: &impl Fn(SizeVar) -> String) -> String {
        let products = self.terms().iter().map(|(vars, factor)| {
            let names = vars.iter().map(|&var| name(var)).collect::<Vec<_>>().join("*");
            (*factor, if factor.abs() == 1 { names } else { format!("{}*{names}", factor.abs()) })
        });
        let constant =
            (self.constant != 0 || self.terms.is_none()).then(|| (self.constant, self.constant.abs().to_string()));
        let mut parts: Vec<_> = products.chain(constant).collect();
        parts.sort_by_key(|(factor, _)| *factor < 0);
        let text: String =
            parts.iter().map(|(factor, text)| format!("{}{text}", if *factor < 0 { '-' } else { '+' })).collect();
        text.trim_start_matches('+').to_owned()
    }

    fn normalised(mut terms: Vec<Monomial>, constant: i64) -> Size {
        terms.sort();
        terms.dedup_by(|next, kept| {
            let same = next.0 == kept.0;
            if same {
                kept.1 = kept.1.saturating_add(next.1);
            }
            same
        });
        terms.retain(|(_, factor)| *factor != 0);
        Size { terms: (!terms.is_empty()).then(|| terms.into()), constant }
    }
}

impl Add for &Size {
    type Output = Size;

    fn add(self, other: &Size) -> Size {
        match (self.as_constant(), other.as_constant()) {
            (Some(amount), _) => other.plus(amount),
            (_, Some(amount)) => self.plus(amount),
            _ => Size::normalised([self.terms(), other.terms()].concat(), self.constant.saturating_add(other.constant)),
        }
    }
}

impl Sub for &Size {
    type Output = Size;

    fn sub(self, other: &Size) -> Size {
        self + &other.times(-1)
    }
}

impl Mul for &Size {
    type Output = Size;

    fn mul(self, other: &Size) -> Size {
        if self.as_constant() == Some(1) {
            return other.clone();
        }
        let mut terms = Vec::new();
        for (size, scale) in [(self, other.constant), (other, self.constant)] {
            terms.extend(size.terms().iter().map(|(vars, factor)| (vars.clone(), factor.saturating_mul(scale))));
        }
        for (left, left_factor) in self.terms() {
            for (right, right_factor) in other.terms() {
                let mut vars = [left.as_slice(), right].concat();
                vars.sort();
                terms.push((vars, left_factor.saturating_mul(*right_factor)));
            }
        }
        Size::normalised(terms, self.constant.saturating_mul(other.constant))
    }
}
