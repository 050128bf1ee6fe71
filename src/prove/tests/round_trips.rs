//! What is printed reads back with the same meaning.

use num_bigint::BigUint;

use super::random_rules::{is_right, rule};
use super::{SETTINGS, first_task, for_seeds, operations, pick, variants};
use crate::eval::{Datum, Ending, Machine};
use crate::ir::{FloatFormat, Node, Rewrite, Scalar, Size, Type, word};
use crate::prove::driver::typings;
use crate::report::value;
use crate::syntax::{self, Source, argument, ll};

fn read(text: &str) -> Rewrite {
    let file = Source::new("a.ll", text);
    syntax::entries(&file)[0].read().unwrap_or_else(|fault| panic!("{}\n{text}", fault.message)).variants.remove(0)
}

fn corner(rng: &mut fastrand::Rng, scalar: &Scalar) -> BigUint {
    match scalar.format() {
        Some(format) => format.corner(rng).into(),
        None => word::corner(rng, scalar.width().fixed()),
    }
}

/// `None` for UB.
fn result(rewrite: &Rewrite, inputs: &[Vec<Datum>]) -> Option<Vec<Option<BigUint>>> {
    let zero = &mut |_, _, _| BigUint::ZERO;
    match Machine::new(&rewrite.target, inputs, rewrite.big_endian, zero).run().ending {
        Ending::Returned(values) => Some(values.concat().into_iter().map(|lane| lane.bits).collect()),
        _ => None,
    }
}

#[test]
fn each_operation_prints_as_llvm_that_computes_the_same() {
    let (rng, mut printed) = (&mut fastrand::Rng::with_seed(3), 0);
    for instruction in operations::instructions() {
        for rewrite in variants(&format!("%r = {instruction}\n=>\n%r = {instruction}")).unwrap() {
            let rewrite = rewrite.at(&typings::probes(&rewrite).into_iter().next().unwrap_or_default());
            let Ok(text) = ll::print(&rewrite) else { continue };
            let again = read(&text);
            let twice = ll::print(&again).unwrap();
            assert_eq!(ll::print(&read(&twice)).unwrap().lines().count(), twice.lines().count(), "{text}");
            for _ in 0..8 {
                let lanes = |ty: &Type| ty.scalars().into_iter().map(|it| Datum::Bits(corner(rng, it))).collect();
                let inputs: Vec<Vec<Datum>> = rewrite.inputs.iter().map(|input| &input.ty).map(lanes).collect();
                assert_eq!(result(&again, &inputs), result(&rewrite, &inputs), "{text}{inputs:?}");
            }
            printed += 1;
        }
    }
    assert!(printed > 500, "{printed}");
}

#[test]
fn a_printed_rule_is_right_just_if_the_rule_is() {
    let [right, wrong] = for_seeds(2, |rng| {
        let Some(rewrite) = variants(&rule(rng)).map(|mut all| all.remove(0)) else { return [0, 0] };
        let scalar = first_task(&rewrite, SETTINGS).unwrap().rewrite;
        let typing: Vec<u32> = scalar.domain.minima().into_iter().map(|least| least.max(2)).collect();
        // An assumption about a register also says that it is not poison, which `Pre:` does not.
        if !scalar.domain.admits(&typing) || scalar.contains(&|node: &Node| node.op == crate::ir::Op::Holds) {
            return [0, 0];
        }
        let (fixed, text) = (scalar.at(&typing), ll::print(&scalar.at(&typing)).unwrap());
        let Some((before, after)) = is_right(&fixed).zip(is_right(&read(&text))) else { return [0, 0] };
        assert_eq!(before, after, "{text}");
        [before.into(), (!before).into()]
    });
    assert!(right > 20 && wrong > 20, "{right} and {wrong}");
}

#[test]
fn a_constant_reads_back_from_llvm_and_from_a_replay_command() {
    for_seeds(1, |rng| {
        let scalars = [Scalar::Float(*pick(rng, &FloatFormat::ALL)), Scalar::Int(Size::of(rng.u32(1..200)))];
        let scalar = pick(rng, &scalars).clone();
        let bits = if rng.bool() { corner(rng, &scalar) } else { word::random(rng, scalar.width().fixed()) };
        let ty = if rng.bool() { Type::Scalar(scalar) } else { Type::Vector(Size::of(3), scalar) };

        let typed = value::argument(&vec![Datum::Bits(bits.clone()); ty.lane_count()], &ty, &Default::default());
        let lanes = argument::value(&typed, &ty).unwrap();
        assert!(
            lanes.iter().all(|lane| matches!(lane, argument::Lane::OneOf(own) if *own == [bits.clone()])),
            "{ty} {typed}"
        );

        let rule = format!("%r = {ty} {bits:#x}\n=>\n%r = {ty} {bits:#x}");
        let text = ll::print(&variants(&rule).unwrap()[0]).unwrap();
        assert_eq!(result(&read(&text), &[]), Some(vec![Some(bits); ty.lane_count()]), "{text}");
        []
    });
}
