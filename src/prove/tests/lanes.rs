//! Proofs for every lane count, against the fixed lane counts at which a rule is wrong.

use num_bigint::BigUint;

use super::random_rules::mutate;
use super::{SETTINGS, budget, for_seeds, pick, variants};
use crate::eval::{Ending, Machine};
use crate::ir::{Rewrite, SizeKind};
use crate::prove::answer::Answer;
use crate::prove::driver::schedule::Effort;
use crate::prove::driver::task::Task;
use crate::prove::reduce::lane_index;

fn index(rng: &mut fastrand::Rng) -> String {
    let forms =
        ["i", "i", "i ^ 1", "i + 1", "i - 1", "2*L - 1 - i", "i u>> 1", "i & -2", "i | 1", "(i + L) %u 4", "C", "0"];
    pick(rng, &forms).to_string()
}

/// Of type `<2*L x i2>`.
fn vector(rng: &mut fastrand::Rng, depth: u32) -> String {
    let operand = |rng: &mut fastrand::Rng| vector(rng, depth - 1);
    let half = |rng: &mut fastrand::Rng| format!("({} <2*L x i2> {})", pick(rng, &["lo", "hi"]), operand(rng));
    let (register, at) = (pick(rng, &["%x", "%y"]), pick(rng, &["i64 0", "i64 1", "i64 L", "i64 C", "i64 %i"]));
    match rng.u8(0..if depth == 0 { 2 } else { 15 }) {
        0..2 => pick(rng, &["%x", "%x", "%x", "%y", "%y", "undef"]).to_string(),
        2 => format!("(freeze {})", operand(rng)),
        3 | 4 => format!("({} {}, {})", pick(rng, &["add", "sub", "and", "udiv", "urem"]), operand(rng), operand(rng)),
        5 | 6 => format!("(concat_vectors {}, {})", half(rng), half(rng)),
        7 => format!("(reverse <2*L x i2> {})", operand(rng)),
        8 => format!("(insertelement <2*L x i2> {}, %s, {at})", operand(rng)),
        9 => format!("(splat (extractelement <2*L x i2> {}, {at}))", operand(rng)),
        10 => format!("(widen {})", half(rng)),
        12 => format!("(dag_shuffle <2*L x i2> {}, {}, (lanes i: {}))", operand(rng), operand(rng), index(rng)),
        13 => format!("(lanes i: {} u< L ? {register}[{}] : undef)", index(rng), index(rng)),
        11 => format!("(lanes i: {register}[{}] - {register}[{}])", index(rng), index(rng)),
        _ => format!("(lanes i: {} u< L ? {register}[{}] : %s)", index(rng), index(rng)),
    }
}

fn rule(rng: &mut fastrand::Rng) -> String {
    let source = vector(rng, 2);
    let mut target = match rng.u8(0..5) {
        0 => format!("(concat_vectors (lo <2*L x i2> {source}), (hi <2*L x i2> {source}))"),
        1 => format!("(reverse <2*L x i2> (reverse <2*L x i2> {source}))"),
        2 => source.replacen("%x", "(concat_vectors (lo %x), (hi %x))", 1),
        _ => source.clone(),
    };
    for _ in 0..rng.u8(0..2) {
        target = mutate(rng, &target);
    }
    let typed = |text: String| text.replace(" %x,", " <2*L x i2> %x,").replace(" %y,", " <2*L x i2> %y,");
    format!("%r = <2*L x i2> {}\n=>\n%r = <2*L x i2> {}", typed(source), typed(target))
}

/// Every lane count of the rule is set alike.
fn fails_on_short_vectors(rewrite: &Rewrite) -> bool {
    (1..4).any(|count| {
        let sizes = rewrite.domain.vars.iter().map(|info| if info.kind == SizeKind::Width { 2 } else { count });
        let typing: Vec<u32> = sizes.collect();
        let task = || Task { rewrite: rewrite.at(&typing), lanes: Vec::new(), settings: SETTINGS };
        rewrite.domain.admits(&typing) && matches!(task().check(&[], Effort::Full, &budget(300)), Answer::Sat(_))
    })
}

#[test]
fn no_rule_that_fails_on_a_short_vector_is_proved_by_lane_index() {
    let [proved, wrong] = for_seeds(4, |rng| {
        let (text, rewrite) = std::iter::repeat_with(|| rule(rng))
            .find_map(|text| Some((text.clone(), variants(&text)?.remove(0))))
            .unwrap();
        let (is_proved, is_wrong) = (
            lane_index::prove(&rewrite, SETTINGS, &budget(200)).is_some_and(|it| !it.assumes_whole_lanes),
            fails_on_short_vectors(&rewrite),
        );
        assert!(!(is_proved && is_wrong), "a wrong rule is proved:\n{text}");
        [is_proved.into(), is_wrong.into()]
    });
    println!("{proved} proved by lane index, {wrong} wrong");
    assert!(proved >= 30 && wrong >= 15);
}

fn number(rng: &mut fastrand::Rng, depth: u32) -> String {
    if depth == 0 {
        return pick(rng, &["i", "i", "i", "L"]).to_string();
    }
    let (inner, other) = (number(rng, depth - 1), number(rng, 0));
    let (small, any) = (pick(rng, &[0, 1, 2, 2, 3, 4, 5, 20]), pick(rng, &[0, 1, 2, 3, 5, 6, -1, -2, -3, -4, -6]));
    match rng.u8(0..10) {
        0 | 1 => format!("({inner} {} {small})", pick(rng, &["<<", "u>>", "/u", "%u", "*"])),
        2..5 => format!("({inner} {} {any})", pick(rng, &["&", "|", "^"])),
        5 => format!("({any} {} {inner})", pick(rng, &["&", "|", "^", "-", "+"])),
        6 => format!("({inner} {} {other})", pick(rng, &["+", "-", "&", "*"])),
        7 => format!("{}({inner}, {any})", pick(rng, &["umin", "umax"])),
        8 => format!("(zext (trunc i64 {inner} to i2) to i64)"),
        _ => format!("({inner} {} {any} ? {other} : {small})", pick(rng, &["!=", "<=", "u<=", ">", "u>=", "<"])),
    }
}

/// The target differs just where an index has the value that the interpreter gives it.
#[test]
fn index_arithmetic_leaves_out_no_lane() {
    let [seen] = for_seeds(1, |rng| {
        let (depth, count) = (rng.u32(1..4), rng.u32(1..12));
        let (index, lane) = (format!("(i64 {})", number(rng, depth)), rng.u32(..count));
        let sides = |source: &str, target: &str| {
            let text = format!("%r = lanes <L x i64> i: {source}\n=>\n%r = lanes <L x i64> i: {target}");
            variants(&text).expect(&text).remove(0)
        };
        let (fixed, zero) = (sides(&index, "0").at(&[count]), &mut |_, _, _| BigUint::ZERO);
        let Ending::Returned(values) = Machine::new(&fixed.source, &[], false, zero).run().ending else { panic!() };
        let value = values[0][lane as usize].bits.clone().unwrap();
        let differs = |value: &BigUint| {
            sides("0", &format!("i == {lane} ? (L == {count} ? ({index} == {value:#x} ? 1 : 0) : 0) : 0"))
        };
        assert!(lane_index::prove(&differs(&value), SETTINGS, &budget(50)).is_none(), "{index} at {lane} of {count}");
        [usize::from(lane_index::prove(&differs(&(value ^ BigUint::from(1u8))), SETTINGS, &budget(50)).is_some())]
    });
    assert!(seen > 300, "{seen}");
}

/// Each is right lane by lane, and wrong for a whole vector.
#[test]
fn lanes_that_share_a_choice_are_not_proved_one_at_a_time() {
    for text in [
        "%r = select i1 undef, <L x i8> %a, %b\n=>\n%r = select <L x i1> undef, %a, %b",
        "%r = splat i8 undef to <L x i8>\n=>\n%r = undef",
        "%r = splat i8 %x to <2*L x i8>\n=>\n%r = concat_vectors (splat %x), (splat %x)",
        "%r = <L x i8> (lanes i: %v[i] - %v[i])\n=>\n%r = sub <L x i8> %v, %v",
    ] {
        for rewrite in variants(text).unwrap() {
            assert!(
                rewrite.one_lane().is_none() && lane_index::prove(&rewrite, SETTINGS, &budget(2000)).is_none(),
                "{text}"
            );
        }
    }
}

#[test]
fn a_spare_lane_that_may_trap_is_found() {
    let widened = |divisor: &str| {
        let text =
            format!("%r = udiv <L x iN> %a, %b\n=>\n%r = extract_subvector (udiv <K x iN> (widen %a), {divisor}), 0");
        lane_index::prove(&variants(&text).unwrap()[0], SETTINGS, &budget(5000)).is_some()
    };
    assert!(!widened("(widen %b)"));
    assert!(widened("(select <K x i1> (lanes i: i u< L), (widen %b), 1)"));
}
