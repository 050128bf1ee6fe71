//! What each operation says of its result, as an integer.

use super::view::{Division, IntegerView, Moduli, Products, Rounding};
use crate::prove::smt::expression::{Bool, Int};
use crate::term::{Op, Overflow, Term, Width};

impl IntegerView<'_> {
    /// Which of a word's two values defines it. The other is derived only if it is needed.
    pub(super) fn is_signed(&mut self, term: Term) -> bool {
        let node = self.terms[term];
        match (node.op, node.args()) {
            (Op::SExt | Op::AShr | Op::SDiv | Op::SRem, _) => true,
            (Op::Shl, &[a, _]) if self.terms.is_const(a, 1) || self.terms.is_const(a, -1) => false,
            (Op::Mul | Op::Shl, &[a, b]) => match self.assumed_exact(term, a, b) {
                [unsigned, signed] if unsigned != signed => signed,
                _ => self.is_mostly_signed,
            },
            (Op::Var(_) | Op::Const(_) | Op::Not | Op::Add | Op::Sub | Op::Ite, _) => self.is_mostly_signed,
            _ => false,
        }
    }

    pub(super) fn is_assumed(&mut self, condition: Term) -> bool {
        self.terms.conjuncts(condition).iter().all(|part| self.hypotheses.contains(part))
    }

    /// What is known of `own`, the value that defines a word: its signed one if `signed`.
    pub(super) fn describe(&mut self, term: Term, own: &Int, signed: bool) -> Option<Bool> {
        let node = self.terms[term];
        let Moduli { half, whole } = self.moduli(node.width);
        let width = self.size(&self.terms.size(node.width));
        let is_one_of = |values: &[Int]| Bool::any(values.iter().map(|value| own.equals(value)));
        // A signed word can be two moduli below its number, as 3 is -1 at i1.
        let near = |value: Int| {
            let ways = [value.clone(), &value + &whole, &value - &whole, &value - &whole - &whole];
            value.within(-&whole, &whole * 2).implies(is_one_of(&ways))
        };
        Some(match (node.op, node.args()) {
            (Op::Const(_), _) => near(self.terms.as_const(term)?.into()),
            (Op::Size(size), _) => near(self.size(&self.terms.size(size))),
            (Op::SignBit, _) => own.equals(half),
            (Op::Not, &[a]) => own.equals(if signed { Int::from(-1) } else { whole - 1 } - self.value(a, signed)),
            (Op::Add | Op::Sub, &[a, b]) => {
                let [x, y] = [a, b].map(|word| self.value(word, signed));
                let exact = if node.op == Op::Add { x + y } else { x - y };
                is_one_of(&[exact.clone(), &exact + &whole, &exact - &whole])
            }
            (Op::Ite, &[condition, a, b]) => {
                own.equals(self.truth(condition).ite(self.value(a, signed), self.value(b, signed)))
            }
            (Op::ZExt, &[a]) => own.equals(self.value(a, false)),
            (Op::SExt, &[a]) => own.equals(self.value(a, true)),
            (Op::Extract(offset), &[a]) => self.slice(term, own, a, offset),
            (Op::Concat, &[high, low]) if self.products > Products::None => {
                own.equals(self.value(high, false) * self.moduli(self.terms.width(low)).whole + self.value(low, false))
            }
            (Op::And, &[a, b]) => self.common_bits(a, b, own),
            (Op::Or | Op::Xor, &[a, b]) => {
                let common = self.terms.and(a, b);
                let [x, y, common] = [a, b, common].map(|word| self.value(word, false));
                own.equals(x + y - common * if node.op == Op::Or { 1 } else { 2 })
            }
            (Op::Shl, &[a, amount]) if self.terms.is_const(a, 1) => {
                own.equals(self.amount(amount).lt(width).ite(self.scale(amount), 0))
            }
            (Op::Shl, &[a, amount]) if self.terms.is_const(a, -1) => own.equals(whole - self.scale(amount)),
            (Op::LShr, &[a, amount]) if self.terms.is_const(a, -1) => {
                let kept = width - self.amount(amount);
                own.equals(self.power(kept) - 1)
            }
            (Op::Mul | Op::Shl, &[a, b]) if self.products > Products::None || self.terms.as_const(b).is_some() => {
                self.product(term, a, b)
            }
            (Op::LShr | Op::AShr, &[a, amount]) => {
                let value = self.value(a, node.op == Op::AShr);
                let scale = self.scale(amount);
                own.equals(self.divide(Rounding::Down, value, scale).quotient)
            }
            (Op::UDiv | Op::URem | Op::SDiv | Op::SRem, &[a, b]) => self.division(node.op, [a, b], own, signed),
            (Op::Ctlz, &[a]) => {
                let x = self.value(a, false);
                let length = self.named(own.lt(&width).ite(&width - own, 0));
                let power = self.power(length.clone());
                Bool::all([own.le(width), x.lt(&power), length.gt(0).implies((&x * 2).ge(&power))])
            }
            (Op::Cttz, &[a]) => {
                let x = self.value(a, false);
                let scale = self.scale(term);
                let odd = self.script.fresh_int() * 2 + 1;
                let multiple = if self.products > Products::None { x.equals(scale * odd) } else { x.ge(scale) };
                x.equals(0).ite(own.equals(&width), own.lt(&width).and(multiple))
            }
            (Op::Ctpop, &[a]) => {
                let x = self.value(a, false);
                let is_empty = own.equals(0).equals(x.equals(0));
                Bool::all([own.le(&width), own.le(&x), is_empty, own.equals(&width).equals(x.equals(whole - 1))])
            }
            _ => return None,
        })
    }

    fn slice(&mut self, slice: Term, own: &Int, word: Term, offset: Width) -> Bool {
        let [unsigned, signed] = [false, true].map(|signed| {
            let value = self.value(word, signed);
            if offset == Width::Fixed(0) {
                return value;
            }
            let scale = self.power(self.size(&self.terms.size(offset)));
            self.divide(Rounding::Down, value, scale).quotient
        });
        Bool::all([
            self.wraps_to(&unsigned, slice, false, self.products == Products::All),
            self.wraps_to(&signed, slice, true, false),
            own.le(unsigned),
        ])
    }

    fn division(&mut self, op: Op, [a, b]: [Term; 2], own: &Int, signed: bool) -> Bool {
        let width = self.terms.width(a);
        let Moduli { half, whole } = self.moduli(width);
        let [x, y] = [a, b].map(|word| self.value(word, signed));
        let rounding = if signed { Rounding::TowardZero } else { Rounding::Down };
        let Division { quotient, remainder, .. } = self.divide(rounding, x.clone(), y.clone());
        let is_nonzero = self.terms.is_nonzero(b);
        let minimum = self.terms.sign_bit(width);
        let overflow = [self.terms.eq(a, minimum), self.terms.equals(b, -1)];
        let overflow = self.terms.all(overflow);
        let stays_in_range = self.terms.not(overflow);
        match op {
            Op::SDiv if self.is_assumed(is_nonzero) && self.is_assumed(stays_in_range) => own.equals(quotient),
            Op::UDiv if self.is_assumed(is_nonzero) => own.equals(quotient),
            Op::URem | Op::SRem if self.is_assumed(is_nonzero) => own.equals(remainder),
            Op::UDiv => own.equals(y.equals(0).ite(whole - 1, quotient)),
            Op::SDiv => {
                let by_zero = own.equals(x.lt(0).ite(1, -1)).or(half.equals(1));
                y.equals(0).ite(by_zero, own.equals(quotient.equals(&half).ite(-&half, &quotient)))
            }
            _ => own.equals(y.equals(0).ite(x, remainder)),
        }
    }

    /// `word` is `exact` if that fits, and with `congruent` differs from it by a multiple of the modulus.
    fn wraps_to(&mut self, exact: &Int, word: Term, signed: bool, congruent: bool) -> Bool {
        let own = self.value(word, signed);
        let width = self.terms.width(word);
        let fitting = self.in_range(exact, width, signed).implies(own.equals(exact));
        if congruent {
            fitting.and(exact.equals(own + self.script.fresh_int() * self.moduli(width).whole))
        } else {
            fitting
        }
    }

    /// Whether a product or left shift is assumed not to wrap: unsigned, and signed.
    fn assumed_exact(&mut self, term: Term, a: Term, b: Term) -> [bool; 2] {
        [false, true].map(|signed| {
            let test = if self.terms[term].op == Op::Shl {
                let restored = self.terms.shift(if signed { Op::AShr } else { Op::LShr }, term, b);
                self.terms.eq(restored, a)
            } else {
                let overflows = self.terms.overflows(if signed { Overflow::SMul } else { Overflow::UMul }, a, b);
                self.terms.not(overflows)
            };
            self.is_assumed(test)
        })
    }

    /// A product or left shift, stated for each kind of overflow that is ruled out, and else for its own kind.
    fn product(&mut self, term: Term, a: Term, b: Term) -> Bool {
        let assumed = self.assumed_exact(term, a, b);
        let own_kind = self.is_signed(term);
        let mut facts = Vec::new();
        for (signed, is_exact) in [false, true].into_iter().zip(assumed) {
            if !is_exact && signed != own_kind {
                continue;
            }
            let factor = if self.terms[term].op == Op::Shl { self.scale(b) } else { self.value(b, signed) };
            let exact = self.value(a, signed) * factor;
            facts.push(if is_exact {
                self.value(term, signed).equals(exact)
            } else {
                self.wraps_to(&exact, term, signed, self.products == Products::All)
            });
        }
        Bool::all(facts)
    }

    fn common_bits(&mut self, a: Term, b: Term, own: &Int) -> Bool {
        let Moduli { half, whole } = self.moduli(self.terms.width(a));
        let [x, y] = [a, b].map(|word| self.value(word, false));
        let keeps_low_bits = Bool::any([x.equals(&y), y.equals(&half - 1), y.equals(&whole - 1)]);
        let mut facts = vec![
            own.le(&x),
            own.le(&y),
            (&x + &y - own).lt(&whole),
            own.ge(&half).equals(x.ge(&half).and(y.ge(&half))),
            keeps_low_bits.implies(own.equals(&x).or(own.equals(&x - &half))),
        ];
        for (word, mask) in [(x, b), (y, a)] {
            if let Some((scale, keeps_low)) = self.as_mask(mask) {
                let low = self.divide(Rounding::Down, word.clone(), scale).remainder;
                facts.push(own.equals(if keeps_low { low } else { word - low }));
            }
        }
        Bool::all(facts)
    }

    /// The power of two at which a mask's run of ones ends or starts, and whether the ones are below it.
    fn as_mask(&mut self, mask: Term) -> Option<(Int, bool)> {
        let inverse = self.terms.not(mask);
        let next = self.terms.plus(mask, 1);
        let negated = self.terms.neg(mask);
        let shifts = [(next, 1, true), (inverse, -1, true), (mask, -1, false), (negated, 1, false)];
        shifts.into_iter().find_map(|(candidate, base, keeps_low)| {
            if let Some(value) = self.terms.unsigned_value(candidate)
                && base == 1
                && value.magnitude().count_ones() == 1
            {
                return Some((value.into(), keeps_low));
            }
            let [shifted, amount] = self.terms.operands(candidate, Op::Shl)?;
            self.terms.is_const(shifted, base).then(|| (self.scale(amount), keeps_low))
        })
    }
}
