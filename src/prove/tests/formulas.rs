//! Formulas with a planted model. The simplifier must keep it, and no prover may deny it.

use num_bigint::BigUint;

use super::planter::Planter;
use super::{budget, for_seeds, pick};
use crate::ir::{Condition, Domain, FloatFormat, Rounding, SizeKind, word};
use crate::prove::cases::Case;
use crate::prove::{every, fixed};
use crate::term::{FloatOp, Op, Program, Term, Terms, Width};

fn show(terms: &mut Terms, formula: Term) -> String {
    crate::prove::smt::script(terms, formula, &[])
}

#[test]
fn the_simplifier_keeps_a_planted_model() {
    for_seeds(1, |rng| {
        for _ in 0..40 {
            let mut planter = Planter::new(rng);
            let formula = planter.formula();
            let (mut terms, roots) = planter.terms.at(&planter.typing, &[formula]);
            let lowered = crate::prove::lower::lower(&mut terms, roots[0]);
            let unsigned = crate::prove::lower::unsigned_divisions(&mut terms, lowered);
            assert!(
                Program::new(&terms, &[unsigned]).run_on(&planter.model).holds(unsigned),
                "seed {}: {:?}",
                planter.rng.get_seed(),
                planter.typing
            );
            let case = Case::of(&mut planter.terms, formula);
            let restated = every::RESTATEMENTS.map(|restate| restate(&mut planter.terms, formula));
            let (terms, roots) = planter.terms.at(&planter.typing, &[&restated[..], &[case.formula]].concat());
            let mut program = Program::new(&terms, &roots);
            program.run_on(&planter.model);
            assert_eq!(roots.iter().position(|&root| !program.holds(root)), None, "at {:?}", planter.typing);
        }
        []
    });
}

#[test]
fn no_prover_denies_a_planted_model() {
    for_seeds(5, |rng| {
        let mut planter = Planter::new(rng);
        let formula = planter.formula();
        let (mut terms, roots) = planter.terms.at(&planter.typing, &[formula]);
        for (name, refutes) in every::each_prover() {
            assert!(
                !refutes(&mut planter.terms, formula, &budget(40)),
                "{name} at {:?} {:?}:\n{}",
                planter.typing,
                planter.model,
                show(&mut terms, roots[0])
            );
        }
        for (name, refutes) in fixed::each_method().into_iter().chain(every::each_prover().into_iter().take(1)) {
            assert!(
                !refutes(&mut terms, roots[0], &budget(40)),
                "{name}, fixed, {:?}:\n{}",
                planter.model,
                show(&mut terms, roots[0])
            );
        }
        []
    });
}

/// This is also what holds Z3's floats and ours to the same results.
#[test]
fn z3_and_the_float_facts_agree_with_ieee_arithmetic() {
    for_seeds(1, |rng| {
        use FloatOp::*;
        let (format, other) = (*pick(rng, &FloatFormat::ALL), *pick(rng, &FloatFormat::ALL));
        let rounding = *pick(
            rng,
            &[Rounding::NearestEven, Rounding::NearestAway, Rounding::Down, Rounding::Up, Rounding::TowardZero],
        );
        let signed = rng.bool();
        let op =
            *pick(rng, &[Add, Add, Mul, Div, Rem, Fma, Sqrt, Round(rounding), ConvertFrom(other), FromInt { signed }]);
        let format = if op == Rem { FloatFormat::Half } else { format };
        let mut terms = Terms::new(Domain::default());
        let width = rng.u32(1..200);
        let values: Vec<(BigUint, u32)> = match op {
            FromInt { .. } => vec![(word::corner(rng, width), width)],
            ConvertFrom(from) => vec![(from.corner(rng).into(), from.width())],
            _ => (0..[Sqrt, Round(rounding), Fma].iter().position(|it| *it == op).map_or(2, |at| [1, 1, 3][at]))
                .map(|_| (format.corner(rng).into(), format.width()))
                .collect(),
        };
        let vars: Vec<Term> = values.iter().map(|(_, width)| terms.fresh(Width::Fixed(*width))).collect();
        let constants: Vec<Term> =
            values.iter().map(|(value, width)| terms.constant(value.clone(), Width::Fixed(*width))).collect();
        let mut facts: Vec<Term> =
            vars.iter().zip(&constants).map(|(&var, &constant)| terms.eq(var, constant)).collect();
        for negates in [false, op == Add] {
            let [open, known] = [&vars, &constants].map(|args| {
                let args: Vec<Term> =
                    args.iter().map(|&arg| if negates { terms.float_neg(arg) } else { arg }).collect();
                terms.float(op, format, &args)
            });
            facts.push(terms.eq(open, known));
        }
        let formula = terms.all(facts);
        for (name, refutes) in fixed::each_method() {
            assert!(!refutes(&mut terms, formula, &budget(300)), "{name}: {op:?} {format:?} {values:x?}");
        }
        []
    });
}

/// At i1, 3 is -1 and has one bit set, so `x = 0` is a model.
#[test]
fn a_signed_constant_may_wrap_twice() {
    let mut domain = Domain::default();
    let sizes = ["N", "M"].map(|name| domain.declare(name.to_owned(), SizeKind::Width));
    domain.conditions = vec![Condition::above(&sizes[1], &sizes[0])];
    let mut terms = Terms::new(domain);
    let [narrow, wide] = sizes.map(|size| terms.intern_size(&size));
    let x = terms.fresh(narrow);
    let (three, extended) = (terms.constant_like(3, x), terms.unsimplified(Op::SExt, &[x], wide));
    let (ones, zeros) = (terms.unary(Op::Ctpop, three), terms.unary(Op::Ctlz, extended));
    let (flipped, is_full) = (terms.not(ones), terms.equals(zeros, -1));
    let parts = [terms.eq(x, flipped), terms.equals(x, 0), terms.not(is_full)];
    let formula = terms.all(parts);
    for (name, refutes) in every::each_prover() {
        assert!(!refutes(&mut terms, formula, &budget(1000)), "{name}");
    }
}

/// Five different words need three bits, and at i1 and i2 there are not so many.
#[test]
fn tokens_leave_room_for_every_word_to_differ() {
    let mut domain = Domain::default();
    let size = domain.declare("N".to_owned(), SizeKind::Width);
    for count in 2..7 {
        let mut terms = Terms::new(domain.clone());
        let width = terms.intern_size(&size);
        let words: Vec<Term> = (0..count).map(|_| terms.fresh(width)).collect();
        let pairs = (0..count).flat_map(|first| (0..first).map(move |second| (first, second)));
        let differences: Vec<Term> = pairs.map(|(first, second)| terms.ne(words[first], words[second])).collect();
        let formula = terms.all(differences);
        assert!(every::refute(&mut terms, formula, &budget(500)).is_none(), "{count}");
    }
}
