//! The encoder against the interpreter, on every operation: the same value, poison and UB.

use num_bigint::BigUint;

use super::{pick, variants};
use crate::encode::encode;
use crate::eval::{self, Datum, Freedom, Machine};
use crate::ir::{
    ChoiceId, Exit, Flags, FloatFormat, FloatPredicate, Input, InputKind, IntPredicate, LaneOp, Node, Op, Rewrite,
    Side, word,
};
use crate::prove::driver::typings;
use crate::term::{Assignment, Program, Term};

/// An instruction for each core operation, with each flag that it takes.
pub fn instructions() -> Vec<String> {
    let plain = LaneOp::rule_names().map(|name| (name.to_owned(), String::new(), LaneOp::in_rules(name).unwrap()));
    let int_compares = IntPredicate::ALL.map(|it| ("icmp".to_owned(), it.name().to_owned(), LaneOp::ICmp(it)));
    let float_compares =
        (0..16).map(FloatPredicate).map(|it| ("fcmp".to_owned(), it.name().to_owned(), LaneOp::FCmp(it)));
    let mut texts = Vec::new();
    for (name, predicate, op) in plain.chain(int_compares).chain(float_compares) {
        let operands = ["%a", "%b", "%c"][..op.arity()].join(", ");
        for flag in [Flags::empty()].into_iter().chain((Op::Lane(op).allowed_flags() - Flags::APPROXIMATE).iter()) {
            let typed = if op == LaneOp::Select && !flag.is_empty() { "%a, half %b, %c" } else { &operands };
            texts.push(format!("{name} {} {predicate} {typed}", flag.words().concat()));
        }
    }
    let totals = ["<<", ">>", "u>>", "/", "%", "/u", "%u"].map(|symbol| format!("%a {symbol} %b"));
    let reductions = "add mul and or xor smin smax umin umax fmin fmax minnum maxnum fminimum fmaximum"
        .split(' ')
        .map(|name| format!("reduce_{name} %a"));
    let structural = [
        "freeze %a",
        "reduce_fadd nsz %a, %b",
        "reduce_fmul %a, %b",
        "extractelement %a, %b",
        "insertelement %a, %b, %c",
        "shufflevector <2 x iN> %a, %b, 3, 0, -1, 0, 4",
        "bitcast <2 x i(3*N)> %a to <3 x i(2*N)>",
        "bitcast i(4*N) %a to <4 x iN>",
        "bitcast <2 x i8> %a to half",
        "select i1 %a, <2 x iN> %b, %c",
        "insertvalue {iN, [2 x i3]} %a, %b, 1, 1",
        "add (extractvalue {i2, iN} %a, 1), undef",
        "concat_vectors (widen %a), %b",
        "extractelement <17 x i2> %a, i32 %b",
        "extractelement <5 x i2> %a, i2 %b",
        "insertelement <5 x i2> %a, %b, i1 %c",
        "reduce_fmin nnan <1 x half> %a",
        "reduce_fmin nsz <2 x half> %a",
        "add iN (shl iN 1, N - 1), (iN 1) + (%a & 0)",
        "bitcast (splat (lo i(2*N) (freeze %a)) to <2 x iN>) to i(2*N)",
        "bswap i48 %a",
        "bswap i272 %a",
    ];
    texts.into_iter().chain(totals).chain(reductions).chain(structural.map(str::to_owned)).collect()
}

/// The source returns any wanted result, so the violation says whether the target gives that result.
fn against_wanted_result(rewrite: &Rewrite) -> Rewrite {
    let mut probe = Rewrite { source: Default::default(), ..rewrite.clone() };
    let ty = rewrite.target[rewrite.target.results()[0]].ty.clone();
    probe.inputs.push(Input { name: "%wanted".to_owned(), ty: ty.clone(), kind: InputKind::Value });
    let wanted = probe.source.push(Node::new(Op::Input(rewrite.inputs.len()), Vec::new(), ty, Default::default()));
    probe.source.end_block(Exit::Return(vec![wanted]), Default::default());
    probe
}

/// Encodes at symbolic widths, as a proof does, and only then fixes them.
fn check(instruction: &str, symbolic: &Rewrite, typing: &[u32], rng: &mut fastrand::Rng) {
    let (obligation, rewrite) =
        (encode(&against_wanted_result(symbolic), crate::ir::Undef::Lanes).unwrap(), symbolic.at(typing));
    let choices: Vec<_> = obligation.choices_of(Side::Target).collect();
    let (terms, roots) = obligation.terms.at(typing, &[obligation.violation]);
    let mut program = Program::new(&terms, &roots);
    let set = |model: &mut Assignment, term: Term, value: BigUint| {
        model.extend(obligation.terms.as_var(term).map(|var| (var, value)))
    };

    let may_choose = rewrite.target.contains(&|node| node.chooses() || node.op == crate::ir::Op::Undef);
    assert!(may_choose || choices.iter().all(|choice| choice.reads.is_some()), "`{instruction}` chooses");
    let can_trap = rewrite.target.nodes.iter().any(Node::has_effect);
    let scalars: Vec<_> = rewrite.inputs.iter().flat_map(|input| input.ty.scalars()).collect();
    let combinations = scalars
        .iter()
        .try_fold(1u32, |count, scalar| count.checked_mul(1u32.checked_shl(scalar.width().fixed())? + 1))
        .filter(|count| *count <= 750);
    for trial in 0..combinations.unwrap_or(40) + 20 {
        let mut rest = trial;
        let mut lanes = scalars.iter().map(|scalar| {
            let width = scalar.width().fixed();
            if combinations.is_some_and(|count| trial < count) {
                let digit = rest % ((1 << width) + 1);
                rest /= (1 << width) + 1;
                return if digit == 1 << width { Datum::Poison } else { Datum::Bits(digit.into()) };
            }
            match (rng.u8(0..14), scalar.format()) {
                (0, _) => Datum::Poison,
                (1, _) => Datum::Undef,
                (_, Some(format)) => Datum::Bits(format.corner(rng).into()),
                (2..5, _) if width == 32 => Datum::Bits(rng.u8(0..6).into()),
                _ => Datum::Bits(word::corner(rng, width)),
            }
        });
        let inputs: Vec<Vec<Datum>> =
            rewrite.inputs.iter().map(|input| lanes.by_ref().take(input.ty.lane_count()).collect()).collect();
        let hints: Vec<BigUint> = inputs
            .iter()
            .flatten()
            .filter_map(|lane| if let Datum::Bits(bits) = lane { Some(bits.clone()) } else { None })
            .collect();
        // A NaN's payload, as a conversion would move it.
        let shifts = FloatFormat::ALL.iter().flat_map(|to| scalars[0].format().map(|from| (from, *to)));
        let moved = shifts.map(|(from, to)| {
            (hints.first().cloned().unwrap_or_default() << to.fraction_bits()) >> from.fraction_bits()
        });
        let hints = [Vec::from_iter(moved.filter(|_| instruction.starts_with("fp"))), hints].concat();
        let salt = rng.u64(..);
        let choose = |site: ChoiceId, width: u32| {
            // The interpreter reports UB at any read of undef, the encoder at one: the same UB, by other choices.
            let mut rng = fastrand::Rng::with_seed(if can_trap { salt } else { site.seed() ^ salt });
            if hints.is_empty() || rng.bool() {
                word::corner(&mut rng, width)
            } else {
                word::truncate(pick(&mut rng, &hints).clone(), width)
            }
        };
        let outcome = Machine::new(&rewrite.target, &inputs, rewrite.big_endian, &mut |site, _: Freedom, width| {
            choose(site, width)
        })
        .run();

        let mut model = Assignment::default();
        for (lane, datum) in obligation.inputs.iter().flatten().zip(inputs.iter().flatten()) {
            match datum {
                Datum::Bits(bits) => set(&mut model, lane.bits, bits.clone()),
                Datum::Poison => set(&mut model, lane.poison, 1u8.into()),
                Datum::Undef | Datum::OneOf(_) => set(&mut model, lane.undef, 1u8.into()),
            }
        }
        for choice in &choices {
            let width = obligation.terms.size_of(choice.var).eval(typing) as u32;
            set(&mut model, choice.var, choose(choice.site, width));
        }
        let context = || {
            format!(
                "`{instruction}` at {typing:?} {:?} on {inputs:?}: the interpreter gives {:?}",
                rewrite.variant, outcome.ending
            )
        };
        let wanted = obligation.inputs.last().unwrap();
        let eval::Ending::Returned(results) = &outcome.ending else {
            wanted.iter().for_each(|lane| set(&mut model, lane.poison, 1u8.into()));
            assert!(program.run_on(&model).holds(roots[0]), "the encoder has no UB: {}", context());
            continue;
        };
        for (lane, result) in wanted.iter().zip(&results[0]) {
            set(
                &mut model,
                if result.bits.is_some() { lane.bits } else { lane.poison },
                result.bits.clone().unwrap_or(1u8.into()),
            );
        }
        assert!(!program.run_on(&model).holds(roots[0]), "the encoder differs: {}", context());
        // No value at all may be wanted of a lane that is poison.
        for (lane, _) in wanted.iter().zip(&results[0]).filter(|(_, result)| result.bits.is_none()) {
            let mut model = model.clone();
            set(&mut model, lane.poison, 0u8.into());
            let (own, bits) = obligation
                .terms
                .at(typing, &[obligation.compared[wanted.iter().position(|it| it.bits == lane.bits).unwrap()].1]);
            let value = Program::new(&own, &bits).run_on(&model).value(bits[0]).clone();
            set(&mut model, lane.bits, value);
            assert!(program.run_on(&model).holds(roots[0]), "the encoder has no poison: {}", context());
        }
    }
}

#[test]
fn the_encoder_and_the_interpreter_agree_on_every_operation() {
    use rayon::prelude::*;
    instructions().par_iter().for_each(|instruction| {
        let mut rng = fastrand::Rng::with_seed(7);
        let rule = format!("%r = {instruction}\n=>\n%r = {instruction}");
        for rewrite in variants(&rule).unwrap_or_else(|| panic!("`{instruction}` does not read")) {
            let mut checked = 0;
            for lanes in [1, 3] {
                let counts = rewrite.domain.vars.iter().enumerate().map(|(var, info)| {
                    (info.kind != crate::ir::SizeKind::Width).then(|| rewrite.domain.minima()[var] + lanes - 1)
                });
                let shaped = rewrite.specialise(&counts.collect::<Vec<_>>());
                let narrow: Vec<_> = typings::ascending(&shaped.domain, &super::budget(1000))
                    .take(if lanes == 1 { 4 } else { 2 })
                    .collect();
                for typing in narrow.into_iter().chain(
                    typings::probes(&shaped).into_iter().filter(|it| lanes == 1 && it.iter().all(|width| *width < 300)),
                ) {
                    check(instruction, &shaped, &typing, &mut rng);
                    checked += 1;
                }
            }
            assert!(checked >= 2, "`{instruction}` was not run");
        }
    });
}
