//! Words as integers below an abstract power of two.
//!
//! Real powers of two satisfy every axiom stated here, and each word's real value satisfies its
//! definition. So a model of the formula, at any width, is a model of the script.

use std::fmt::Write;

use indexmap::IndexMap;
use num_bigint::BigInt;
use rustc_hash::{FxHashMap, FxHashSet};

use super::super::polynomial::numeral;
use crate::ir::{Relation, Size};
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

    /// Which of a word's two values defines it. The other is derived only if it is needed.
    fn is_signed(&mut self, term: Term) -> bool {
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

    fn is_assumed(&mut self, condition: Term) -> bool {
        self.terms.conjuncts(condition).iter().all(|part| self.hypotheses.contains(part))
    }

    /// What is known of `u`, the value that defines a word: its signed one if `signed`.
    fn describe(&mut self, term: Term, u: &str, signed: bool) -> Option<String> {
        let node = self.terms[term];
        let ((half, whole), width) = (self.moduli(node.width), size_text(&self.terms.size(node.width)));
        // A signed word can be two moduli below its number, as 3 is -1 at i1.
        let near = |value: String| {
            format!(
                "(=> (and (<= (- {whole}) {value}) (< {value} (* 2 {whole}))) (or (= {u} {value}) (= {u} (+ {value} {whole})) (= {u} (- {value} {whole})) (= {u} (- {value} {whole} {whole}))))"
            )
        };
        Some(match (node.op, node.args()) {
            (Op::Const(_), _) => near(numeral(self.terms.as_const(term)?)),
            (Op::Size(size), _) => near(size_text(&self.terms.size(size))),
            (Op::SignBit, _) => format!("(= {u} {half})"),
            (Op::Not, &[a]) => format!("(= {u} (- {} 1 {}))", if signed { "0" } else { &whole }, self.value(a, signed)),
            (Op::Add | Op::Sub, &[a, b]) => {
                let exact = format!(
                    "({} {} {})",
                    if node.op == Op::Add { "+" } else { "-" },
                    self.value(a, signed),
                    self.value(b, signed)
                );
                format!("(or (= {u} {exact}) (= {u} (+ {exact} {whole})) (= {u} (- {exact} {whole})))")
            }
            (Op::Ite, &[condition, a, b]) => {
                format!("(= {u} (ite {} {} {}))", self.truth(condition), self.value(a, signed), self.value(b, signed))
            }
            (Op::ZExt, &[a]) => format!("(= {u} {})", self.value(a, false)),
            (Op::SExt, &[a]) => format!("(= {u} {})", self.value(a, true)),
            (Op::Extract(offset), &[a]) => {
                let [unsigned, signed] = [false, true].map(|signed| {
                    let value = self.value(a, signed);
                    if offset == Width::Fixed(0) {
                        value
                    } else {
                        let scale = self.power(size_text(&self.terms.size(offset)));
                        self.divide(Rounding::Down, value, scale).0
                    }
                });
                format!(
                    "(and {} {} (<= {u} {unsigned}))",
                    self.wraps_to(&unsigned, term, false, self.products == Products::All),
                    self.wraps_to(&signed, term, true, false)
                )
            }
            (Op::Concat, &[high, low]) if self.products > Products::None => {
                format!(
                    "(= {u} (+ (* {} {}) {}))",
                    self.value(high, false),
                    self.moduli(self.terms.width(low)).1,
                    self.value(low, false)
                )
            }
            (Op::And, &[a, b]) => self.common_bits(a, b, u, &half, &whole),
            (Op::Or | Op::Xor, &[a, b]) => {
                let common = self.terms.and(a, b);
                let [x, y, common] = [a, b, common].map(|word| self.value(word, false));
                format!("(= {u} (- (+ {x} {y}) (* {} {common})))", if node.op == Op::Or { 1 } else { 2 })
            }
            (Op::Shl, &[a, amount]) if self.terms.is_const(a, 1) => {
                format!("(= {u} (ite (< {} {width}) {} 0))", self.amount(amount), self.scale(amount))
            }
            (Op::Shl, &[a, amount]) if self.terms.is_const(a, -1) => {
                format!("(= {u} (- {whole} {}))", self.scale(amount))
            }
            (Op::LShr, &[a, amount]) if self.terms.is_const(a, -1) => {
                let kept = format!("(- {width} {})", self.amount(amount));
                format!("(= {u} (- {} 1))", self.power(kept))
            }
            (Op::Mul | Op::Shl, &[a, b]) if self.products > Products::None || self.terms.as_const(b).is_some() => {
                self.product(term, a, b)
            }
            (Op::LShr | Op::AShr, &[a, amount]) => {
                let (value, scale) = (self.value(a, node.op == Op::AShr), self.scale(amount));
                format!("(= {u} {})", self.divide(Rounding::Down, value, scale).0)
            }
            (Op::UDiv | Op::URem | Op::SDiv | Op::SRem, &[a, b]) => {
                let (x, y) = (self.value(a, signed), self.value(b, signed));
                let (q, r) =
                    self.divide(if signed { Rounding::TowardZero } else { Rounding::Down }, x.clone(), y.clone());
                let (is_nonzero, minimum) = (self.terms.is_nonzero(b), self.terms.sign_bit(node.width));
                let overflow = [self.terms.eq(a, minimum), self.terms.equals(b, -1)];
                let overflow = self.terms.all(overflow);
                let stays_in_range = self.terms.not(overflow);
                match node.op {
                    Op::SDiv if self.is_assumed(is_nonzero) && self.is_assumed(stays_in_range) => {
                        format!("(= {u} {q})")
                    }
                    Op::UDiv | Op::URem | Op::SRem if self.is_assumed(is_nonzero) => {
                        format!("(= {u} {})", if node.op == Op::UDiv { q } else { r })
                    }
                    Op::UDiv => format!("(= {u} (ite (= {y} 0) (- {whole} 1) {q}))"),
                    Op::SDiv => format!(
                        "(ite (= {y} 0) (or (= {u} (ite (< {x} 0) 1 (- 1))) (= {half} 1)) (= {u} (ite (= {q} {half}) (- {half}) {q})))"
                    ),
                    _ => format!("(= {u} (ite (= {y} 0) {x} {r}))"),
                }
            }
            (Op::Ctlz, &[a]) => {
                let (x, length) =
                    (self.value(a, false), self.named("Int", format!("(ite (< {u} {width}) (- {width} {u}) 0)")));
                format!(
                    "(and (<= {u} {width}) (< {x} {0}) (=> (> {length} 0) (>= (* 2 {x}) {0})))",
                    self.power(length.clone())
                )
            }
            (Op::Cttz, &[a]) => {
                let (x, scale, odd) = (self.value(a, false), self.scale(term), self.fresh("Int"));
                let multiple = if self.products > Products::None {
                    format!("(= {x} (* {scale} (+ (* 2 {odd}) 1)))")
                } else {
                    format!("(>= {x} {scale})")
                };
                format!("(ite (= {x} 0) (= {u} {width}) (and (< {u} {width}) {multiple}))")
            }
            (Op::Ctpop, &[a]) => format!(
                "(and (<= {u} {width}) (<= {u} {0}) (= (= {u} 0) (= {0} 0)) (= (= {u} {width}) (= {0} (- {whole} 1))))",
                self.value(a, false)
            ),
            _ => return None,
        })
    }

    /// `word` is `exact` if that fits, and with `congruent` differs from it by a multiple of the modulus.
    fn wraps_to(&mut self, exact: &str, word: Term, signed: bool, congruent: bool) -> String {
        let (own, width) = (self.value(word, signed), self.terms.width(word));
        let fitting = format!("(=> {} (= {own} {exact}))", self.in_range(exact, width, signed));
        if congruent {
            format!("(and {fitting} (= {exact} (+ {own} (* {} {}))))", self.fresh("Int"), self.moduli(width).1)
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
    fn product(&mut self, term: Term, a: Term, b: Term) -> String {
        let (assumed, own) = (self.assumed_exact(term, a, b), self.is_signed(term));
        let facts = [false, true].map(|signed| {
            if !assumed[usize::from(signed)] && signed != own {
                return String::new();
            }
            let factor = if self.terms[term].op == Op::Shl { self.scale(b) } else { self.value(b, signed) };
            let exact = format!("(* {} {factor})", self.value(a, signed));
            match assumed[usize::from(signed)] {
                true => format!("(= {} {exact})", self.value(term, signed)),
                false => self.wraps_to(&exact, term, signed, self.products == Products::All),
            }
        });
        format!("(and true {})", facts.join(" "))
    }

    fn common_bits(&mut self, a: Term, b: Term, u: &str, half: &str, whole: &str) -> String {
        let (x, y) = (self.value(a, false), self.value(b, false));
        let mut facts = format!(
            "(<= {u} {x}) (<= {u} {y}) (< (- (+ {x} {y}) {u}) {whole}) (= (>= {u} {half}) (and (>= {x} {half}) (>= {y} {half})))"
        );
        facts += &format!(
            " (=> (or (= {x} {y}) (= {y} (- {half} 1) ) (= {y} (- {whole} 1))) (or (= {u} {x}) (= {u} (- {x} {half}))))"
        );
        for (word, mask) in [(&x, b), (&y, a)] {
            let (inverse, next) = (self.terms.not(mask), self.terms.plus(mask, 1));
            let negated = self.terms.neg(mask);
            let shifts = [(next, 1, true), (inverse, -1, true), (mask, -1, false), (negated, 1, false)];
            let found = shifts.into_iter().find_map(|(candidate, base, keeps_low)| {
                let constant = self
                    .terms
                    .unsigned_value(candidate)
                    .filter(|value| base == 1 && value.magnitude().count_ones() == 1);
                let shifted =
                    self.terms.operands(candidate, Op::Shl).filter(|&[shifted, _]| self.terms.is_const(shifted, base));
                Some((
                    constant
                        .map(|value| value.to_string())
                        .or_else(|| shifted.map(|[_, amount]| self.scale(amount)))?,
                    keeps_low,
                ))
            });
            if let Some((scale, keeps_low)) = found {
                let low = self.divide(Rounding::Down, word.clone(), scale).1;
                facts += &if keeps_low { format!(" (= {u} {low})") } else { format!(" (= {u} (- {word} {low}))") };
            }
        }
        format!("(and {facts})")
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
