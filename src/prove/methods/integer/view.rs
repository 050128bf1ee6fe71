//! A formula's words as integers, and its conditions as facts about those.

use indexmap::IndexMap;
use num_bigint::BigInt;
use num_traits::ToPrimitive;
use rustc_hash::{FxHashMap, FxHashSet};

use super::powers::Power;
use crate::ir::{Relation, Size, SizeVar};
use crate::prove::smt::expression::{Bool, Int};
use crate::prove::smt::script::Script;
use crate::term::{Op, Overflow, Term, Terms, Width};

/// With more powers of two than this, none is stated to be the product of two others.
const MOST_MULTIPLIED_POWERS: usize = 9;

/// How much non-linear arithmetic the script has. Less is weaker, and easier to solve.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Products {
    None,
    /// A product is defined only where it does not wrap.
    Assumed,
    All,
}

pub struct IntegerView<'t> {
    pub terms: &'t mut Terms,
    pub script: Script,
    pub(super) products: Products,
    pub(super) hypotheses: FxHashSet<Term>,
    pub(super) is_mostly_signed: bool,
    sizes: Vec<Int>,
    truths: IndexMap<Term, Bool>,
    /// By term, and by whether the value is signed.
    values: FxHashMap<(Term, bool), Int>,
    /// Two to the power of each exponent that occurs.
    powers: IndexMap<Int, Int>,
    amounts: FxHashMap<Term, Int>,
    divisions: Vec<Division>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rounding {
    Down,
    TowardZero,
}

/// Its quotient and remainder are unconstrained for a zero divisor.
#[derive(Clone)]
pub(super) struct Division {
    rounding: Rounding,
    dividend: Int,
    divisor: Int,
    pub quotient: Int,
    pub remainder: Int,
}

/// For a width `w`, `2^(w-1)` and `2^w`.
pub(super) struct Moduli {
    pub half: Int,
    pub whole: Int,
}

impl<'t> IntegerView<'t> {
    pub fn of(terms: &'t mut Terms, formula: Term, products: Products) -> Self {
        let is_signed = |term: Term| {
            matches!(terms[term].op, Op::SDiv | Op::SRem | Op::AShr | Op::SExt | Op::Overflows(Overflow::SMul))
        };
        let is_unsigned = |term: Term| matches!(terms[term].op, Op::UDiv | Op::URem);
        let mut view = IntegerView {
            is_mostly_signed: terms.contains(formula, is_signed) && !terms.contains(formula, is_unsigned),
            hypotheses: terms.conjuncts(formula).into_iter().collect(),
            terms,
            products,
            script: Script::default(),
            sizes: Vec::new(),
            truths: IndexMap::new(),
            values: FxHashMap::default(),
            powers: IndexMap::new(),
            amounts: FxHashMap::default(),
            divisions: Vec::new(),
        };
        view.declare_sizes();
        let goal = view.truth(formula);
        view.script.assert(goal);
        view
    }

    fn declare_sizes(&mut self) {
        let domain = self.terms.domain().clone();
        for least in domain.minima() {
            let size = self.script.fresh_int();
            self.script.assert(size.ge(i64::from(least)));
            self.sizes.push(size);
        }
        for condition in &domain.conditions {
            let size = self.size(&condition.size);
            self.script.assert(match condition.relation {
                Relation::NonNegative => size.ge(0),
                Relation::Zero => size.equals(0),
                Relation::NonZero => size.distinct(0),
                Relation::MultipleOf(divisor) => size.modulo(divisor).equals(0),
                Relation::PowerOfTwo => size.gt(0),
            });
        }
    }

    pub fn size_variable(&self, var: SizeVar) -> Int {
        self.sizes[var.0].clone()
    }

    pub fn size(&self, size: &Size) -> Int {
        let product = |(vars, factor): &(Vec<SizeVar>, i64)| {
            vars.iter().fold(Int::from(*factor), |product, var| product * &self.sizes[var.0])
        };
        Int::sum([size.offset().into()].into_iter().chain(size.terms().iter().map(product)))
    }

    pub(super) fn named(&mut self, value: Int) -> Int {
        if value.is_atom() {
            return value;
        }
        let name = self.script.fresh_int();
        self.script.assert(name.equals(value));
        name
    }

    /// The Booleans translated so far, from the one at `position` on.
    pub fn truth_at(&self, position: usize) -> Option<(Term, Bool)> {
        self.truths.get_index(position).map(|(&term, truth)| (term, truth.clone()))
    }

    /// `exponent` must never be negative.
    pub(super) fn power(&mut self, exponent: Int) -> Int {
        let known = exponent.as_literal().and_then(BigInt::to_u32);
        let power = || known.map_or_else(|| self.script.fresh_int(), |known| (BigInt::from(1) << known).into());
        self.powers.entry(exponent).or_insert_with(power).clone()
    }

    pub(super) fn moduli(&mut self, width: Width) -> Moduli {
        let size = self.terms.size(width);
        let top = self.size(&size.plus(-1));
        let is_new = !self.powers.contains_key(&top);
        let half = self.power(top);
        let whole = self.power(self.size(&size));
        if is_new && width.fixed().is_none() {
            self.script.assert(half.ge(BigInt::from(1) << (self.terms.least(width) - 1).min(4096)));
        }
        Moduli { half, whole }
    }

    /// Adds what is known of the powers of two that have come up.
    pub fn finish(mut self) -> Script {
        let powers = Vec::from_iter(self.powers.into_iter().map(|(exponent, value)| Power { exponent, value }));
        let multiplies = self.products > Products::None && powers.len() <= MOST_MULTIPLIED_POWERS;
        let is_amount = |power: &Power| self.amounts.values().any(|amount| *amount == power.exponent);
        for (position, power) in powers.iter().enumerate() {
            self.script.assert(power.bounds());
            for fact in powers[..position].iter().flat_map(|other| power.order(other)) {
                self.script.assert(fact);
            }
            for other in &powers[..=position] {
                if multiplies && (self.products == Products::All || is_amount(power) && is_amount(other)) {
                    let rest =
                        powers.iter().filter(|it| it.exponent != power.exponent && it.exponent != other.exponent);
                    self.script.assert(Bool::all(rest.map(|product| power.product(other, product))));
                }
            }
        }
        self.script
    }

    pub fn truth(&mut self, term: Term) -> Bool {
        if let Some(truth) = self.truths.get(&term) {
            return truth.clone();
        }
        let truth = match stacker::maybe_grow(128 << 10, 2 << 20, || self.translate_boolean(term)) {
            Some(truth) if truth.is_atom() => truth,
            Some(truth) => {
                let name = self.script.fresh_bool();
                self.script.assert(name.equals(truth));
                name
            }
            None => self.script.fresh_bool(),
        };
        self.truths.insert(term, truth.clone());
        truth
    }

    fn translate_boolean(&mut self, term: Term) -> Option<Bool> {
        let node = self.terms[term];
        Some(match (node.op, node.args()) {
            (Op::Const(_), _) => (!self.terms.is_zero_const(term)).into(),
            (Op::Not, &[a]) => !self.truth(a),
            (Op::And, &[a, b]) => self.truth(a).and(self.truth(b)),
            (Op::Or, &[a, b]) => self.truth(a).or(self.truth(b)),
            (Op::Xor, &[a, b]) => self.truth(a).xor(self.truth(b)),
            (Op::Ite, &[condition, a, b]) => self.truth(condition).ite(self.truth(a), self.truth(b)),
            (Op::Eq, &[a, b]) => self.shift_flag(a, b).or_else(|| self.shift_flag(b, a)).unwrap_or_else(|| {
                let signed = self.is_mostly_signed;
                self.value(a, signed).equals(self.value(b, signed))
            }),
            (Op::Ult, &[a, b]) => self.value(a, false).lt(self.value(b, false)),
            (Op::Slt, &[a, b]) => self.value(a, true).lt(self.value(b, true)),
            (Op::Overflows(Overflow::UMul | Overflow::SMul), _) if self.products == Products::None => return None,
            (Op::Overflows(kind), &[a, b]) => {
                let signed = !matches!(kind, Overflow::UAdd | Overflow::UMul);
                let [x, y] = [a, b].map(|word| self.value(word, signed));
                let exact = match kind {
                    Overflow::UAdd | Overflow::SAdd => x + y,
                    Overflow::SSub => x - y,
                    Overflow::UMul | Overflow::SMul => x * y,
                };
                !self.in_range(&exact, self.terms.width(a), signed)
            }
            (Op::Extract(offset), &[a]) if self.terms.size(offset).plus(1) == self.terms.size_of(a) => {
                self.value(a, true).lt(0)
            }
            (Op::Extract(Width::Fixed(0)), &[a]) => self.value(a, false).modulo(2).equals(1),
            _ => return None,
        })
    }

    pub(super) fn in_range(&mut self, value: &Int, width: Width, signed: bool) -> Bool {
        let Moduli { half, whole } = self.moduli(width);
        if signed { value.within(-&half, &half) } else { value.within(0, whole) }
    }

    /// `restored == original`, where shifting there and back tests `nuw`, `nsw` or `exact`.
    fn shift_flag(&mut self, restored: Term, original: Term) -> Option<Bool> {
        let (back, &[shifted, amount]) = (self.terms[restored].op, self.terms[restored].args()) else { return None };
        let there = self.terms[shifted].op;
        if self.products == Products::None || self.terms[shifted].args() != [original, amount] {
            return None;
        }
        let signed = there == Op::AShr || back == Op::AShr;
        let scale = self.scale(amount);
        let value = self.value(original, signed);
        match (there, back) {
            (Op::Shl, Op::LShr | Op::AShr) => Some(self.in_range(&(value * scale), self.terms.width(original), signed)),
            (Op::LShr | Op::AShr, Op::Shl) => Some(self.divide(Rounding::Down, value, scale).remainder.equals(0)),
            _ => None,
        }
    }

    /// A shift amount, capped at the width: shifting further changes nothing more.
    pub fn amount(&mut self, term: Term) -> Int {
        if !self.amounts.contains_key(&term) {
            let size = self.terms.size_of(term);
            let width = self.terms.number(&size, self.terms.width(term));
            let in_range = self.terms.ult(term, width);
            let capped = match self.terms.exact_size(term) {
                Some(exact) if self.terms.at_most(&exact, &size) => self.size(&exact),
                _ if self.is_assumed(in_range) => self.value(term, false),
                _ => {
                    let steps = self.value(term, false);
                    let width = self.size(&size);
                    self.named(steps.lt(&width).ite(&steps, &width))
                }
            };
            self.amounts.insert(term, capped);
        }
        self.amounts[&term].clone()
    }

    pub(super) fn scale(&mut self, amount: Term) -> Int {
        let exponent = self.amount(amount);
        self.power(exponent)
    }

    /// `Down` needs a divisor that is not negative.
    pub(super) fn divide(&mut self, rounding: Rounding, a: Int, b: Int) -> Division {
        let is_same = |old: &&Division| old.rounding == rounding && old.dividend == a && old.divisor == b;
        if let Some(known) = self.divisions.iter().find(is_same) {
            return known.clone();
        }
        let [q, r] = [(); 2].map(|()| self.script.fresh_int());
        let bounds = match rounding {
            Rounding::Down => r.within(0, &b).and(a.lt(0).ite(q.within(&a, 0), q.between(0, &a))),
            Rounding::TowardZero => {
                Bool::all([r.abs().lt(b.abs()), a.lt(0).ite(r.between(&a, 0), r.between(0, &a)), q.abs().le(a.abs())])
            }
        };
        let identity = if self.products > Products::None || b.as_literal().is_some() {
            a.equals(&q * &b + &r)
        } else {
            a.within(0, &b).implies(r.equals(&a).and(q.equals(0)))
        };
        self.script.assert(b.distinct(0).implies(bounds.and(identity)));
        // Saying that equal operands give equal results slows the non-linear solver down.
        if self.products != Products::Assumed {
            for other in &self.divisions {
                let rounds_alike = if other.rounding == rounding { true.into() } else { a.ge(0).and(b.gt(0)) };
                let same =
                    Bool::all([a.equals(&other.dividend), b.equals(&other.divisor), b.distinct(0), rounds_alike]);
                self.script.assert(same.implies(q.equals(&other.quotient).and(r.equals(&other.remainder))));
            }
        }
        let division = Division { rounding, dividend: a, divisor: b, quotient: q, remainder: r };
        self.divisions.push(division.clone());
        division
    }

    pub fn value(&mut self, term: Term, signed: bool) -> Int {
        if self.terms.is_bool(term) {
            return self.truth(term).ite(if signed { -1 } else { 1 }, 0);
        }
        let known = if signed { self.terms.signed_value(term) } else { self.terms.unsigned_value(term) };
        if let Some(value) = known {
            return value.into();
        }
        if let Some(value) = self.values.get(&(term, signed)) {
            return value.clone();
        }
        let width = self.terms.width(term);
        let Moduli { half, whole } = self.moduli(width);
        let value = if signed == self.is_signed(term) {
            let value = self.script.fresh_int();
            let in_range = self.in_range(&value, width, signed);
            self.script.assert(in_range);
            self.values.insert((term, signed), value.clone());
            if let Some(fact) = stacker::maybe_grow(128 << 10, 2 << 20, || self.describe(term, &value, signed)) {
                self.script.assert(fact);
            }
            value
        } else {
            let own = self.value(term, !signed);
            self.named(if signed { own.lt(half).ite(&own, &own - whole) } else { own.lt(0).ite(&own + whole, &own) })
        };
        self.values.insert((term, signed), value.clone());
        value
    }
}
