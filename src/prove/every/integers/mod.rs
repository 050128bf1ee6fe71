//! Words as integers below an abstract power of two.
//!
//! Real powers of two satisfy every axiom stated here, and each word's real value satisfies its
//! definition. So a model of the formula, at any width, is a model of the script.

mod words;

use std::fmt::Write;

use indexmap::IndexMap;
use num_bigint::BigInt;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Relation, Size};
use crate::prove::polynomial::numeral;
use crate::term::{Op, Overflow, Term, Terms, Width};

/// How much non-linear arithmetic the script has. Less is weaker, and easier to solve.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Products {
    None,
    /// A product is defined only where it does not wrap.
    Assumed,
    All,
}

pub struct Integers<'t> {
    pub terms: &'t mut Terms,
    products: Products,
    text: String,
    names: usize,
    truths: IndexMap<Term, String>,
    /// By term, and by whether the value is signed.
    values: FxHashMap<(Term, bool), String>,
    /// Two to the power of each exponent that occurs.
    powers: IndexMap<String, String>,
    amounts: FxHashMap<Term, String>,
    hypotheses: FxHashSet<Term>,
    is_mostly_signed: bool,
    /// The dividend, divisor, quotient and remainder of each division, by how it rounds.
    divisions: Vec<(Rounding, [String; 4])>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Rounding {
    Down,
    TowardZero,
}

impl<'t> Integers<'t> {
    pub fn script(terms: &mut Terms, formula: Term, products: Products) -> String {
        Integers::of(terms, formula, products).finish()
    }

    pub fn of(terms: &'t mut Terms, formula: Term, products: Products) -> Self {
        let is_signed = |term: Term| {
            matches!(terms[term].op, Op::SDiv | Op::SRem | Op::AShr | Op::SExt | Op::Overflows(Overflow::SMul))
        };
        let is_unsigned = |term: Term| matches!(terms[term].op, Op::UDiv | Op::URem);
        let (is_mostly_signed, hypotheses) = (
            terms.contains(formula, is_signed) && !terms.contains(formula, is_unsigned),
            terms.conjuncts(formula).into_iter().collect(),
        );
        let mut integers = Integers {
            terms,
            products,
            text: String::new(),
            names: 0,
            truths: IndexMap::new(),
            values: FxHashMap::default(),
            powers: IndexMap::new(),
            amounts: FxHashMap::default(),
            hypotheses,
            is_mostly_signed,
            divisions: Vec::new(),
        };
        let domain = integers.terms.domain().clone();
        for (var, least) in domain.minima().into_iter().enumerate() {
            integers.command(format_args!("(declare-const n{var} Int)\n(assert (>= n{var} {least}))"));
        }
        for condition in &domain.conditions {
            let size = size_text(&condition.size);
            match condition.relation {
                Relation::NonNegative => integers.assert(format!("(>= {size} 0)")),
                Relation::Zero => integers.assert(format!("(= {size} 0)")),
                Relation::NonZero => integers.assert(format!("(distinct {size} 0)")),
                Relation::MultipleOf(divisor) => integers.assert(format!("(= (mod {size} {divisor}) 0)")),
                Relation::PowerOfTwo => integers.assert(format!("(> {size} 0)")),
            }
        }
        let goal = integers.truth(formula);
        integers.assert(goal);
        integers
    }

    pub fn command(&mut self, text: std::fmt::Arguments) {
        writeln!(self.text, "{text}").ok();
    }

    pub fn assert(&mut self, fact: String) {
        self.command(format_args!("(assert {fact})"));
    }

    pub fn fresh(&mut self, sort: &str) -> String {
        self.names += 1;
        let name = format!("x{}", self.names);
        self.command(format_args!("(declare-const {name} {sort})"));
        name
    }

    fn named(&mut self, sort: &str, value: String) -> String {
        if !value.starts_with('(') {
            return value;
        }
        let name = self.fresh(sort);
        self.assert(format!("(= {name} {value})"));
        name
    }

    /// The Booleans translated so far, from the one at `position` on.
    pub fn truth_at(&self, position: usize) -> Option<(Term, String)> {
        self.truths.get_index(position).map(|(&term, name)| (term, name.clone()))
    }

    /// `exponent` must never be negative.
    fn power(&mut self, exponent: String) -> String {
        if !self.powers.contains_key(&exponent) {
            let power = exponent
                .parse::<u32>()
                .map_or_else(|_| self.fresh("Int"), |known| (BigInt::from(1) << known).to_string());
            self.powers.insert(exponent.clone(), power);
        }
        self.powers[&exponent].clone()
    }

    /// `2^(w-1)` and `2^w`.
    fn moduli(&mut self, width: Width) -> (String, String) {
        let size = self.terms.size(width);
        let is_new = !self.powers.contains_key(&size_text(&size.plus(-1)));
        let (half, whole) = (self.power(size_text(&size.plus(-1))), self.power(size_text(&size)));
        if is_new && width.fixed().is_none() {
            let least = BigInt::from(1) << (self.terms.least(width) - 1).min(4096);
            self.assert(format!("(>= {half} {least})"));
        }
        (half, whole)
    }

    pub fn finish(mut self) -> String {
        let powers: Vec<(String, String)> = self.powers.clone().into_iter().collect();
        let has_products = self.products > Products::None && powers.len() <= 9;
        for (position, (e, p)) in powers.iter().enumerate() {
            // Lines that no power of two falls below.
            self.assert(format!("(and (> {p} {e}) (>= {p} (* 2 {e})) (>= {p} (- (* 4 {e}) 4)) (>= {p} (- (* 8 {e}) 16)) (= (= {e} 0) (= {p} 1)) (= (= {e} 1) (= {p} 2)))"));
            for (f, q) in &powers[..position] {
                self.assert(format!("(=> (= {e} {f}) (= {p} {q}))"));
                for ((e, p), (f, q)) in [((e, p), (f, q)), ((f, q), (e, p))] {
                    self.assert(format!(
                        "(and (=> (< {e} {f}) (<= (* 2 {p}) {q})) (= (= (+ {e} 1) {f}) (= (* 2 {p}) {q})))"
                    ));
                }
            }
            for (f, q) in powers[..=position].iter().filter(|_| has_products) {
                let sums = powers
                    .iter()
                    .filter(|(g, _)| g != e && g != f)
                    .map(|(g, r)| format!("(=> (= (+ {e} {f}) {g}) (= (* {p} {q}) {r}))"));
                let is_amount = |exponent: &String| self.amounts.values().any(|amount| amount == exponent);
                if self.products == Products::All || is_amount(e) && is_amount(f) {
                    self.assert(format!("(and true {})", sums.collect::<String>()));
                }
            }
        }
        self.text
    }

    pub fn truth(&mut self, term: Term) -> String {
        if let Some(name) = self.truths.get(&term) {
            return name.clone();
        }
        let value = stacker::maybe_grow(128 << 10, 2 << 20, || self.translate_boolean(term));
        let name = match value {
            Some(value) => self.named("Bool", value),
            None => self.fresh("Bool"),
        };
        self.truths.insert(term, name.clone());
        name
    }

    fn translate_boolean(&mut self, term: Term) -> Option<String> {
        let node = self.terms[term];
        Some(match (node.op, node.args()) {
            (Op::Const(_), _) => (!self.terms.is_zero_const(term)).to_string(),
            (Op::Not | Op::And | Op::Or | Op::Xor | Op::Ite, args) => {
                format!(
                    "({} {})",
                    format!("{:?}", node.op).to_lowercase(),
                    args.iter().map(|&arg| self.truth(arg)).collect::<Vec<_>>().join(" ")
                )
            }
            (Op::Eq, &[a, b]) => self.shift_flag(a, b).or_else(|| self.shift_flag(b, a)).unwrap_or_else(|| {
                let signed = self.is_mostly_signed;
                format!("(= {} {})", self.value(a, signed), self.value(b, signed))
            }),
            (Op::Ult | Op::Slt, &[a, b]) => {
                format!("(< {} {})", self.value(a, node.op == Op::Slt), self.value(b, node.op == Op::Slt))
            }
            (Op::Overflows(kind), &[a, b]) => {
                let (signed, symbol) = match kind {
                    Overflow::UAdd => (false, "+"),
                    Overflow::SAdd => (true, "+"),
                    Overflow::SSub => (true, "-"),
                    _ if self.products == Products::None => return None,
                    _ => (kind == Overflow::SMul, "*"),
                };
                let exact = format!("({symbol} {} {})", self.value(a, signed), self.value(b, signed));
                format!("(not {})", self.in_range(&exact, self.terms.width(a), signed))
            }
            (Op::Extract(offset), &[a]) if self.terms.size(offset).plus(1) == self.terms.size_of(a) => {
                format!("(< {} 0)", self.value(a, true))
            }
            (Op::Extract(Width::Fixed(0)), &[a]) => format!("(= (mod {} 2) 1)", self.value(a, false)),
            _ => return None,
        })
    }

    fn in_range(&mut self, value: &str, width: Width, signed: bool) -> String {
        let (half, whole) = self.moduli(width);
        if signed {
            format!("(and (<= (- {half}) {value}) (< {value} {half}))")
        } else {
            format!("(and (<= 0 {value}) (< {value} {whole}))")
        }
    }

    /// `restored == original`, where shifting there and back tests `nuw`, `nsw` or `exact`.
    fn shift_flag(&mut self, restored: Term, original: Term) -> Option<String> {
        let (back, &[shifted, amount]) = (self.terms[restored].op, self.terms[restored].args()) else { return None };
        let there = self.terms[shifted].op;
        if self.products == Products::None || self.terms[shifted].args() != [original, amount] {
            return None;
        }
        let (signed, scale) = (there == Op::AShr || back == Op::AShr, self.scale(amount));
        let value = self.value(original, signed);
        match (there, back) {
            (Op::Shl, Op::LShr | Op::AShr) => {
                Some(self.in_range(&format!("(* {value} {scale})"), self.terms.width(original), signed))
            }
            (Op::LShr | Op::AShr, Op::Shl) => Some(format!("(= {} 0)", self.divide(Rounding::Down, value, scale).1)),
            _ => None,
        }
    }

    /// A shift amount, capped at the width: shifting further changes nothing more.
    pub fn amount(&mut self, term: Term) -> String {
        if !self.amounts.contains_key(&term) {
            let size = self.terms.size_of(term);
            let width = self.terms.number(&size, self.terms.width(term));
            let in_range = self.terms.ult(term, width);
            let capped = match self.terms.exact_size(term) {
                Some(exact) if self.terms.at_most(&exact, &size) => size_text(&exact),
                _ if self.is_assumed(in_range) => self.value(term, false),
                _ => {
                    let (steps, width) = (self.value(term, false), size_text(&size));
                    self.named("Int", format!("(ite (< {steps} {width}) {steps} {width})"))
                }
            };
            self.amounts.insert(term, capped);
        }
        self.amounts[&term].clone()
    }

    fn scale(&mut self, amount: Term) -> String {
        let exponent = self.amount(amount);
        self.power(exponent)
    }

    /// The quotient and remainder, which are unconstrained for a zero divisor. `Down` needs a divisor that is not negative.
    fn divide(&mut self, rounding: Rounding, a: String, b: String) -> (String, String) {
        if let Some((_, [.., q, r])) =
            self.divisions.iter().find(|(own, [x, y, ..])| (*own, x, y) == (rounding, &a, &b))
        {
            return (q.clone(), r.clone());
        }
        // Saying that equal operands give equal results slows the non-linear solver down.
        let (q, r, relates) = (self.fresh("Int"), self.fresh("Int"), self.products != Products::Assumed);
        let bounds = match rounding {
            Rounding::Down => {
                format!("(<= 0 {r}) (< {r} {b}) (ite (< {a} 0) (and (<= {a} {q}) (< {q} 0)) (<= 0 {q} {a}))")
            }
            Rounding::TowardZero => format!(
                "(< (abs {r}) (abs {b})) (ite (< {a} 0) (<= {a} {r} 0) (<= 0 {r} {a})) (<= (abs {q}) (abs {a}))"
            ),
        };
        let identity = if self.products > Products::None || b.parse::<BigInt>().is_ok() {
            format!("(= {a} (+ (* {q} {b}) {r}))")
        } else {
            format!("(=> (and (<= 0 {a}) (< {a} {b})) (and (= {r} {a}) (= {q} 0)))")
        };
        self.assert(format!("(=> (distinct {b} 0) (and {bounds} {identity}))"));
        for (other_rounding, [x, y, other_q, other_r]) in self.divisions.clone().into_iter().filter(|_| relates) {
            let comparable =
                if other_rounding == rounding { "true".to_owned() } else { format!("(>= {a} 0) (> {b} 0)") };
            self.assert(format!("(=> (and (= {a} {x}) (= {b} {y}) (distinct {b} 0) {comparable}) (and (= {q} {other_q}) (= {r} {other_r})))"));
        }
        self.divisions.push((rounding, [a, b, q.clone(), r.clone()]));
        (q, r)
    }

    pub fn value(&mut self, term: Term, signed: bool) -> String {
        if self.terms.is_bool(term) {
            return format!("(ite {} {} 0)", self.truth(term), if signed { "(- 1)" } else { "1" });
        }
        let known = if signed { self.terms.signed_value(term) } else { self.terms.unsigned_value(term) };
        if let Some(value) = known {
            return numeral(&value);
        }
        if let Some(value) = self.values.get(&(term, signed)) {
            return value.clone();
        }
        let width = self.terms.width(term);
        let (half, whole) = self.moduli(width);
        let value = if signed == self.is_signed(term) {
            let value = self.fresh("Int");
            let in_range = self.in_range(&value, width, signed);
            self.assert(in_range);
            self.values.insert((term, signed), value.clone());
            if let Some(fact) = stacker::maybe_grow(128 << 10, 2 << 20, || self.describe(term, &value, signed)) {
                self.assert(fact);
            }
            value
        } else {
            let own = self.value(term, !signed);
            self.named(
                "Int",
                if signed {
                    format!("(ite (< {own} {half}) {own} (- {own} {whole}))")
                } else {
                    format!("(ite (< {own} 0) (+ {own} {whole}) {own})")
                },
            )
        };
        self.values.insert((term, signed), value.clone());
        value
    }
}

/// Size variables are `n0`, `n1` and so on.
pub fn size_text(size: &Size) -> String {
    let product = |(vars, factor): &(Vec<crate::ir::SizeVar>, i64)| {
        format!(
            " (* {} {})",
            numeral(&(*factor).into()),
            vars.iter().map(|var| format!("n{}", var.0)).collect::<Vec<_>>().join(" ")
        )
    };
    match size.as_constant() {
        Some(constant) => numeral(&constant.into()),
        None => {
            format!("(+ {}{})", numeral(&size.offset().into()), size.terms().iter().map(product).collect::<String>())
        }
    }
}
