//! Comparisons of wide sums, which `sat` takes for inequalities, with a planted model.

use super::{budget, for_seeds, pick};
use crate::ir::{Domain, word};
use crate::prove::answer::Answer;
use crate::prove::methods::method::is_model;
use crate::prove::sat;
use crate::term::{Assignment, Op, Term, Terms, Width};

fn comparison(terms: &mut Terms, words: &[Term], rng: &mut fastrand::Rng) -> Term {
    let args = [*pick(rng, words), *pick(rng, words)];
    terms.apply(*pick(rng, &[Op::Ult, Op::Ult, Op::Slt, Op::Eq]), &args, Width::BOOL)
}

fn sum(terms: &mut Terms, words: &[Term], rng: &mut fastrand::Rng) -> Term {
    let (a, b) = (*pick(rng, words), *pick(rng, words));
    let (width, small) = (terms.width(a), terms.constant_like(rng.i32(-9..10), a));
    let (corner, cut) = (terms.constant_like(word::corner(rng, terms.bits(a)), a), rng.u32(1..terms.bits(a)));
    let low = terms.slice(a, 0, cut);
    match rng.u8(..12) {
        0..3 => terms.add(a, b),
        3 | 4 => terms.sub(a, b),
        5 => terms.add(a, *pick(rng, &[small, corner])),
        6 => terms.apply(*pick(rng, &[Op::Mul, Op::Shl]), &[a, small], width),
        7 => terms.not(a),
        8 => terms.extend(rng.bool(), low, width),
        9 => {
            let rest = terms.slice(corner, 0, terms.bits(a) - cut);
            terms.concat(low, rest)
        }
        10 => corner,
        _ => {
            let condition = comparison(terms, words, rng);
            terms.ite(condition, a, b)
        }
    }
}

#[test]
fn inequalities_deny_no_planted_model_and_find_only_real_ones() {
    let [found, denied, all] = for_seeds(1, |rng| {
        let (mut terms, width) = (Terms::new(Domain::default()), *pick(rng, &[17, 32, 64, 64, 96]));
        let mut words = Vec::from_iter((0..3).map(|_| terms.fresh(Width::Fixed(width))));
        let model: Assignment =
            words.iter().map(|&var| (terms.as_var(var).unwrap(), word::corner(rng, width))).collect();
        for _ in 0..rng.u8(1..8) {
            words.push(sum(&mut terms, &words, rng));
        }
        let (mut planted, mut random) = (Vec::new(), Vec::new());
        for _ in 0..8 {
            let atom = comparison(&mut terms, &words, rng);
            let literals = [terms.not(atom), atom];
            planted.push(literals[usize::from(is_model(&terms, atom, &model))]);
            random.extend((random.len() < 5).then(|| literals[rng.usize(..2)]));
        }
        let [planted, random] = [planted, random].map(|literals| terms.all(literals));
        let answers =
            [planted, random].map(|formula| (formula, sat::decide(&mut terms, formula, 300_000, &budget(1000))));
        for (formula, answer) in &answers {
            assert!(!matches!(answer, Some(Answer::Sat(model)) if !is_model(&terms, *formula, model)));
        }
        assert!(!matches!(answers[0].1, Some(Answer::Unsat(_))), "seed {}", rng.get_seed());
        [matches!(answers[0].1, Some(Answer::Sat(_))).into(), matches!(answers[1].1, Some(Answer::Unsat(_))).into(), 1]
    });
    assert!(found > all * 3 / 4 && denied > all / 5, "{found} found and {denied} denied, of {all}");
}

/// Bit by bit, this takes far more steps.
#[test]
fn a_chain_of_bounds_on_addresses_takes_few_steps() {
    let mut terms = Terms::new(Domain::default());
    let [p, q, length, probe] = [(); 4].map(|()| terms.fresh(Width::Fixed(64)));
    let (at, limit) = (terms.add(q, probe), terms.constant_like(1u64 << 62, p));
    let [start, inner] = [terms.sub(q, p), terms.sub(at, p)];
    let end = terms.add(start, length);
    let bounds = [terms.ult(start, limit), terms.ult(length, limit), terms.ult(probe, length), terms.ule(end, inner)];
    let formula = terms.all(bounds);
    assert!(sat::decide(&mut terms, formula, 1000, &budget(1000)).is_some_and(|answer| answer.is_unsat()));
}
