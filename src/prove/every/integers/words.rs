//! What each operation says of its result, as an integer.

use super::{Integers, Products, Rounding, size_text};
use crate::prove::polynomial::numeral;
use crate::term::{Op, Overflow, Term, Width};

impl Integers<'_> {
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

    /// What is known of `u`, the value that defines a word: its signed one if `signed`.
    pub(super) fn describe(&mut self, term: Term, u: &str, signed: bool) -> Option<String> {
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
