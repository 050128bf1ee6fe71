//! Formulas that also state the values of their own terms in one model.
//!
//! One false fact about any of those terms then leaves no model, so a prover that states one gives itself away.

use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::methods::{ABSTRACTIONS, RESTATEMENTS};
use super::planter::Planter;
use super::twins::{self, Formula, Tally, assert_shares, has_value};
use super::{SETTINGS, budget, first_task, for_seeds, library_rule, pick, variants};
use crate::encode::encode;
use crate::ir::{Condition, Size, Typing, word};
use crate::prove::answer::Answer;
use crate::prove::driver::schedule::Effort;
use crate::prove::driver::{formula, typings};
use crate::prove::methods::sampling::sample;
use crate::prove::methods::{limbs, ring};
use crate::prove::smt::bit_vectors;
use crate::term::{Assignment, Op, Program, Term, Terms};

const MOST_TERMS: usize = 90;

/// Patterns for which a prover has a special case, and others that only look like them. Each has its headers first.
const LOOKALIKES: [(&str, &str); 41] = [
    ("", "((%x u>> %s) << %y) + ((%x >> %s) << %s)"),
    ("", "((%x << %s) u>> %y) + ((%x << %s) >> %y)"),
    ("", "((%x << %s) u>> %s) == %y"),
    ("", "(((%x << %s) u>> %s) == %x) ^ (((%y << %s) >> %s) == %y)"),
    ("", "%x & ~(1 << %s)"),
    ("", "(%x << %s) - 1 & %y"),
    ("", "-(%x << %s) & %y"),
    ("", "((%x & %y) << 1) < (%x | %s)"),
    ("For: N >= 3", "iN (%x >> 1) + %x / 2"),
    ("", "i2 %x >> 3"),
    ("", "iN %x >> (iN 3)"),
    ("Pre: C2 != 0", "C1 / C2"),
    ("Pre: C2 != 0 && C1 == 1 << N - 1 && C2 == -1", "iN C1 / C2"),
    ("Pre: C2 != 0 && !((C1 == 1 << N - 1) & (C2 == 1)) && C1 == 1 << N - 1 && C2 == -1", "iN C1 / C2"),
    ("", "add (mul nuw %x, %s), (%x << %s)"),
    ("Pre: isPowerOf2(C)", "ctlz(C) + %x / C + %x % C"),
    ("", "hi (i(2*N) 1 << 2 * N - 1) + %x"),
    ("", "(%x u>> %s) << %s"),
    ("", "mul i(N+1) (sext i1 %b), (sext iN %x)"),
    ("For: N >= 3\nPre: C1 == N && C2 == 0", "icmp ult (build_pair iN C1, C2), N"),
    ("Pre: isPowerOf2(C) && C < 0 && C1 == C", "C1 / C + C1 % C"),
    ("", "extractvalue (uadd_overflow %x, %y), 1"),
    ("", "(i(2*N+1) %x << N + 1) | (zext iN %y)"),
    ("For: isPowerOf2(N), N >= 2", "(i(2*N) %x & 2 * N + 1) + (%y & 2 * N - 1)"),
    ("For: N >= 3", "iN 1 << (%x u< %y ? N + 1 : %s)"),
    ("Pre: C1 == -4 && C2 == -4", "icmp slt (mul i8 (sext i3 C1), (sext i3 C2)), %y"),
    ("Pre: C1 == -4 && C2 == 3", "icmp slt (mul i8 (sext i3 C1), (zext i2 (trunc i3 C2)) + 4), %y"),
    ("", "((zext i3 %x to i8) u>> 1) + (zext i3 %y) u>> 1"),
    ("For: isPowerOf2(N), N >= 4", "iN (%x & N + 1) + (%x & 2 * N + 1) + %x %u (N - 2) + %x %u (N + 1) + (%x & N)"),
    ("For: N % 3 == 0", "iN (%x & N - 1) + (%y & N)"),
    ("", "-1 << %y - ctlz(%x)"),
    ("For: N >= 9", "iN %x * 200 + %y * -128"),
    ("", "i8 %x & 88"),
    ("", "select (icmp ult %x, %y), i8 5, 3"),
    ("", "(sext i1 %b to i8) | %y"),
    ("", "(%x << 1) & %y"),
    ("", "%x /u %y + %x /u %s"),
    ("", "icmp slt (mul i8 (sext i3 %x), (zext i3 %y) - 3), 0"),
    ("", "(%x == -%x) | (%y == (zext i1 %b) << N - 1) | (iN %y < %s)"),
    ("", "(zext i1 %b to i3) * 4 < %y"),
    ("", "ctpop (build_pair %x, %y)"),
];

/// Words of twice the width, split and joined in each way that has a polynomial, and in ways that only seem to.
const SPLIT_WORDS: [&str; 12] = [
    "mulhu i(2*N) %x, %y",
    "mulhs iN %x, %y",
    "i(2*N) (%x u>> N) * (%y & low(N)) + ((%x & low(N)) * (%y & low(N)) u>> N) u>> N",
    "i(2*N) (%x >> N) * (%y >> N + -1) + (%x << N) >> 1",
    "i(2*N) (%x & low(N) + 1) + (%y & low(N) * 3) - (%x & ~low(N)) u>> N",
    "add (build_pair iN %x, %y), (zext (icmp ult (add %x, %y), %x))",
    "sub (build_pair iN %x, %y), (sext (icmp slt (sub %x, %y), %y))",
    "hi (add (mul i(2*N) (sext iN %x), (zext iN %y)), (zext (extractvalue (uadd_overflow %x, %y), 1)))",
    "iN (%x >> N + -1 & %y) + (%y u>> N + -1 & %x)",
    "lshr (select (icmp eq iN %x, %y), (sub %x, %y), (xor %y, -1)), 1",
    "zext (xor (icmp ult iN %x, %y), (icmp slt %x, %y)) to i(N+1)",
    "i(3*N) ((%x u>> N) + (%y u>> N) - 1 u>> N) * -3 >> N",
];

struct Pinned {
    terms: Terms,
    formula: Term,
    typing: Typing,
    model: Assignment,
}

impl Pinned {
    /// Half are random, and half are from the library, which has the patterns that the provers look for.
    fn draw(rng: &mut fastrand::Rng) -> Pinned {
        let is_random = rng.bool();
        let mut drawn = std::iter::repeat_with(|| {
            let (number, is_mutated) = (rng.usize(..), rng.bool());
            match is_random {
                true => Some(Pinned::random(rng)),
                false => Pinned::of_rule(&library_rule(number, is_mutated.then_some(rng)), rng),
            }
        });
        let is_small = |(it, roots): &(Pinned, Vec<Term>)| (5..MOST_TERMS).contains(&it.terms.reachable(roots).len());
        let (pinned, roots) = drawn.find_map(|it| it.filter(is_small)).unwrap();
        pinned.pin(&roots, rng)
    }

    /// The seed picks the pattern, so that each has its turn.
    fn lookalike(rng: &mut fastrand::Rng) -> Pinned {
        let (headers, value) = LOOKALIKES[rng.get_seed() as usize % LOOKALIKES.len()];
        let rule = format!("{headers}\n%r = {value}\n=>\n%r = poison");
        let (pinned, roots) = (0..50).find_map(|_| Pinned::of_rule(&rule, rng)).expect(value);
        pinned.pin(&roots, rng)
    }

    fn random(rng: &mut fastrand::Rng) -> (Pinned, Vec<Term>) {
        let mut planter = Planter::new(rng);
        let formula = planter.formula();
        (Pinned { terms: planter.terms, formula, typing: planter.typing, model: planter.model }, vec![formula])
    }

    fn of_rule(rule: &str, rng: &mut fastrand::Rng) -> Option<(Pinned, Vec<Term>)> {
        let all = variants(rule)?;
        let rewrite = pick(rng, &all).one_lane().unwrap_or_else(|| all[0].clone());
        let task = first_task(&rewrite, SETTINGS)?;
        let typing = rng.choice(Vec::from_iter(typings::ascending(task.domain(), &budget(100)).take(9)))?;
        let obligation = encode(&task.rewrite, crate::ir::Undef::None).ok()?;
        let roots: Vec<Term> = obligation.compared.iter().flat_map(|&(old, new)| [old, new]).collect();
        let roots = [roots, vec![obligation.applies, obligation.fault]].concat();
        let (fixed, applies) = obligation.terms.at(&typing, &[obligation.applies]);
        let mut model = sample(&fixed, applies[0], rng.usize(50..500), &budget(1000))?;
        for var in obligation.terms.vars_in(&roots) {
            let width = obligation.terms.size_of(var).eval(&typing) as u32;
            model.entry(obligation.terms.as_var(var)?).or_insert_with(|| word::corner(rng, width));
        }
        Some((Pinned { terms: obligation.terms, formula: obligation.applies, typing, model }, roots))
    }

    fn values(&self, terms: &[Term]) -> Vec<BigUint> {
        let (fixed, roots) = self.terms.at(&self.typing, terms);
        let mut program = Program::new(&fixed, &roots);
        program.run_on(&self.model);
        roots.iter().map(|&root| program.value(root).clone()).collect()
    }

    fn pin(mut self, roots: &[Term], rng: &mut fastrand::Rng) -> Pinned {
        // No width may be narrower than the planted one, so that each value fits.
        let least = self
            .terms
            .domain()
            .all_vars()
            .map(|var| Condition::at_least(&Size::var(var), &Size::of(self.typing[var.0])));
        let domain = least.fold(self.terms.domain().clone(), |domain, condition| domain.with(condition));
        let (terms, mut roots) = self.terms.copy(domain, &Size::var, &[&[self.formula], roots].concat());
        self.terms = terms;
        for term in self.terms.reachable(&roots) {
            // These settle what the provers know only as some power of two.
            let node = self.terms[term];
            roots.push(self.terms.ones(node.width));
            if matches!(node.op, Op::Shl | Op::LShr | Op::AShr) {
                roots.push(self.terms.power(node.args()[1]));
            }
        }
        let (all, mut facts, share) = (self.terms.reachable(&roots), vec![roots[0]], rng.f32().sqrt());
        for (&term, value) in all.iter().zip(self.values(&all)) {
            let is_leaf = self.terms[term].args().is_empty();
            if is_leaf || rng.f32() < share {
                facts.extend(has_value(&mut self.terms, term, value, !is_leaf && rng.bool()));
            }
        }
        self.formula = self.terms.all(facts);
        assert_eq!(self.values(&[self.formula]), [1u8.into()], "{}", self.shown());
        self
    }

    fn assert_no_prover_denies(&self, is_wanted: impl Fn(&str) -> bool) -> Tally {
        let formula = Formula { terms: self.terms.clone(), root: self.formula, typing: self.typing.clone() };
        let twin = formula.denied_in(&self.model);
        twins::try_each(formula, twin, 30, is_wanted)
    }

    fn assert_restatements_hold(mut self) {
        let (formula, terms) = (self.formula, &mut self.terms);
        let exact = RESTATEMENTS.map(|restate| restate(terms, formula));
        let loose = ABSTRACTIONS.map(|restate| restate(terms, formula));
        let (words, forms): (Vec<Term>, Vec<Term>) = ring::each_form(terms, formula).into_iter().unzip();
        assert!(self.values(&exact).iter().all(|truth| truth.bit(0)), "{}", self.shown());
        assert_eq!(self.values(&words), self.values(&forms), "ring forms {}", self.shown());
        for (number, restated) in loose.into_iter().enumerate().filter(|(_, it)| *it != formula) {
            let (mut terms, roots) = self.terms.at(&self.typing, &[restated]);
            let answer = formula::decide(&mut terms, roots[0], Effort::Quick, &budget(100));
            assert!(!matches!(answer, Answer::Unsat(_)), "abstraction {number} {}", self.shown());
        }
    }

    fn shown(&self) -> String {
        let (mut terms, roots) = self.terms.at(&self.typing, &[self.formula]);
        format!("at {:?} {:?}:\n{}", self.typing, self.model, bit_vectors::script(&mut terms, roots[0], &[]))
    }
}

#[test]
fn no_prover_denies_a_pinned_model() {
    let tally = for_seeds(3, |rng| Pinned::draw(rng).assert_no_prover_denies(|_| true));
    assert_shares(tally, &[("all", 25), ("bit index", 30), ("integer", 15)]);
    assert_shares(tally, &twins::FIXED_WIDTH_FLOORS);
}

/// The other provers do not read words as numbers, or take long to fail.
#[test]
fn no_solver_denies_a_pinned_lookalike() {
    let is_wanted = |name: &str| ["bit index", "integer", "polynomial"].contains(&name);
    let tally = for_seeds(2, |rng| Pinned::lookalike(rng).assert_no_prover_denies(is_wanted));
    assert_shares(tally, &[("bit index", 45), ("integer", 25), ("polynomial", 75)]);
}

#[test]
fn each_restatement_keeps_a_pinned_model() {
    for_seeds(1, |rng| {
        let lookalike = Pinned::lookalike(rng);
        lookalike.assert_no_prover_denies(|name| name == "automaton");
        lookalike.assert_restatements_hold();
        (0..6).for_each(|_| Pinned::draw(rng).assert_restatements_hold());
        []
    });
}

#[test]
fn each_polynomial_in_limbs_is_congruent_to_its_word_and_within_its_bounds() {
    for_seeds(1, |rng| {
        let split = format!("%r = {}\n=>\n%r = poison", pick(rng, &SPLIT_WORDS));
        let split = (0..50).find_map(|_| Pinned::of_rule(&split, rng)).expect(&split);
        let of_library = Pinned::of_rule(&library_rule(rng.usize(..), None), rng);
        for (drawn, roots) in [split, Pinned::random(rng)].into_iter().chain(of_library) {
            let words = drawn.terms.reachable(&roots);
            let values: FxHashMap<Term, BigUint> = words.iter().copied().zip(drawn.values(&words)).collect();
            let mut terms = drawn.terms.clone();
            let wrong = limbs::misdescribed(&mut terms, &roots, &drawn.typing, |word| values[&word].clone().into());
            assert!(wrong.is_empty(), "{:?} {}", terms[wrong[0]].op, drawn.shown());
        }
        []
    });
}
