//! The proofs for loops, with no search before them, against runs on every input; and those runs against LLVM's.

use num_bigint::BigUint;

use super::loop_functions::{SHARED, function, mutate};
use super::optimiser::run;
use super::{SETTINGS, budget, for_seeds, has_tools, pick};
use crate::eval::{self, Allocation, Byte, Datum, Ending, Freedom, Location, Machine, Outcome, Unroller, World};
use crate::ir::loops::Looping;
use crate::ir::{Rewrite, Side, Undef};
use crate::prove::Settings;
use crate::prove::loops::{prove_in_step, prove_whole};
use crate::syntax::{Severity, Source, ll};

/// In one module.
const FUNCTIONS: usize = 50;
const PIPELINES: [&str; 8] = [
    "default<O2>",
    "instcombine<no-verify-fixpoint>",
    "loop(loop-rotate)",
    "loop-mssa(licm)",
    "loop(indvars)",
    "loop(indvars,loop-deletion)",
    "gvn,simplifycfg",
    "loop-mssa(loop-rotate,licm),correlated-propagation,jump-threading",
];
/// A counter has 16 values, and an exit may wait for a second variable. A run that is longer is taken never to end.
const MOST_REPEATS: u32 = 40;

fn is_proved(rewrite: &Rewrite, undef: Undef, milliseconds: u64) -> bool {
    let (sides, settings) =
        ([&rewrite.source, &rewrite.target].map(|it| Looping::of(it.clone())), Settings { undef, ..SETTINGS });
    let in_step = |is_first: bool| {
        let budget = budget(milliseconds);
        budget.enforce(|| prove_in_step(rewrite, &sides, is_first, settings, &budget)).is_ok_and(|it| it.is_some())
    };
    in_step(true) || in_step(false) || prove_whole(rewrite, &sides, 3, settings, &budget(milliseconds / 2)).is_some()
}

#[test]
fn no_wrong_pair_is_proved_in_step_or_unrolled() {
    let file = Source::new("wrong.ll", include_str!("../../../corpus/loops/wrong.ll"));
    let entries = ll::pairs(&file);
    for entry in &entries {
        let rewrite = &entry.read().ok().unwrap().variants[0];
        // Only an undef input shows that fault.
        let least = if entry.name == "src_sunk_freeze" { Undef::Lanes } else { Undef::None };
        for undef in [least, Undef::Lanes, Undef::Bits] {
            assert!(!is_proved(rewrite, undef, 500), "{}", entry.name);
        }
    }
    assert!(entries.len() > 25);
}

fn world(rewrite: &Rewrite, fill: u8) -> World {
    let mut world = World::default();
    for (allocation, global) in rewrite.memory.iter().flat_map(|memory| memory.each_global()) {
        let start = Location { allocation, address: 0x1000 * u64::from(allocation.0) };
        world
            .allocations
            .insert(allocation, Allocation { start: start.address, size: global.size, ..Allocation::default() });
        world.bytes.extend((0..global.size).map(|at| ((0, start.plus(at)), Byte::number(fill * (at as u8 + 1)))));
    }
    world
}

/// With whether it has chosen anything. Each choice is `choice`, and callees return.
fn outcome(unroller: &mut Unroller, side: (&Rewrite, Side), input: u8, world: &World, choice: u8) -> (Outcome, bool) {
    let inputs = [input & 15, input >> 4].map(|bits| vec![Datum::Bits(bits.into())]);
    unroller.run(MOST_REPEATS, |body| {
        let mut has_chosen = false;
        let mut choose = |_, freedom: Freedom, width: u32| {
            let is_own = matches!(freedom, Freedom::Live | Freedom::Once);
            has_chosen |= is_own;
            crate::ir::word::truncate(
                BigUint::from(if is_own { choice } else { (freedom == Freedom::Returns).into() }),
                width,
            )
        };
        let mut machine = Machine::in_place_of(body, side, &inputs, world, &mut choose);
        let outcome = machine.run();
        let block = (outcome.ending == Ending::Exhausted).then_some(machine.block);
        ((outcome, has_chosen), block)
    })
}

/// An input on which the target does what the source cannot, of all 64.
fn fault(rewrite: &Rewrite, must_progress: bool) -> Option<u8> {
    let sides = [&rewrite.source, &rewrite.target].map(|body| Looping::of(body.clone()));
    let (mut unrollers, world) = (sides.each_ref().map(|side| Unroller::new(side, 4).unwrap()), world(rewrite, 7));
    (0..64).find(|&input| {
        let (source, has_chosen) = outcome(&mut unrollers[0], (rewrite, Side::Source), input, &world, 0);
        let is_endless = source.ending == Ending::Exhausted;
        if has_chosen || matches!(source.ending, Ending::Undefined(_)) || is_endless && must_progress {
            return false;
        }
        let (target, _) = outcome(&mut unrollers[1], (rewrite, Side::Target), input, &world, input);
        // UB that the source meets after the bound would excuse anything, so only its soon ending is held against it.
        !eval::allows(&source, &target)
            || !is_endless && target.ending == Ending::Exhausted && is_short(&sides[0], rewrite, input, &world)
    })
}

/// Whether the source ends so soon that no rotation or peeling could take the target past the bound.
fn is_short(source: &Looping, rewrite: &Rewrite, input: u8, world: &World) -> bool {
    let unroller = Unroller::new(source, MOST_REPEATS - 2).unwrap();
    let inputs = [input & 15, input >> 4].map(|bits| vec![Datum::Bits(bits.into())]);
    let mut choose = |_, freedom: Freedom, _| BigUint::from(freedom == Freedom::Returns);
    let mut machine =
        Machine::in_place_of(&unroller.unrolled.body, (rewrite, Side::Source), &inputs, world, &mut choose);
    machine.run().ending != Ending::Exhausted
}

fn module(rng: &mut fastrand::Rng) -> String {
    let text =
        SHARED.to_owned() + &String::from_iter((0..FUNCTIONS).map(|number| function(rng, &format!("f{number}"))));
    run("opt-22".as_ref(), &["-S", "-passes=sroa,simplifycfg,loop-simplify,lcssa"], &[&text]).unwrap()
}

/// How many are right and proved, right and not proved, and wrong.
fn judge(before: &str, after: &str, is_llvms: bool) -> [usize; 3] {
    let (files, mut counts) = ([before, after].map(|text| Source::new("a.ll", text)), [0; 3]);
    for entry in ll::namesakes(&files[0], &files[1]) {
        let shown = entry.sides.iter().map(|side| &side.file.text[side.span.range()]).collect::<Vec<_>>().join("\n");
        let claim = entry
            .read()
            .inspect_err(|it| assert!(!is_llvms || it.severity != Severity::Error, "{}\n{shown}", it.message));
        let Some(rewrite) = claim.as_ref().ok().map(|claim| &claim.variants[0]).filter(|it| it.has_loop()) else {
            continue;
        };
        let must_progress = rewrite.source.blocks.iter().any(|block| block.must_progress);
        let (is_proved, fault) = (is_proved(rewrite, Undef::Lanes, 10), fault(rewrite, must_progress));
        assert!(!is_proved || fault.is_none(), "it is proved, but input {fault:?} shows a fault\n{shown}");
        if is_llvms && fault.is_some() {
            println!("LLVM is wrong on input {fault:?}:\n{shown}");
        }
        counts[if fault.is_some() { 2 } else { usize::from(!is_proved) }] += 1;
    }
    counts
}

#[test]
fn no_optimised_or_mutated_loop_is_proved_that_differs_on_any_input() {
    if !has_tools(&["opt-22"]) {
        return;
    }
    let [proved, unproved, wrong] = for_seeds(2 * FUNCTIONS, |rng| {
        let (before, passes) = (module(rng), format!("-passes={}", pick(rng, &PIPELINES)));
        let after = run("opt-22".as_ref(), &["-S", &passes], &[&before]).unwrap();
        let each = after.split_inclusive("\n}\n").map(|part| match part.find("define") {
            Some(start) if part.ends_with("\n}\n") => part[..start].to_owned() + &mutate(rng, &part[start..]),
            _ => part.to_owned(),
        });
        let [plain, changed] = [judge(&before, &after, true), judge(&before, &String::from_iter(each), false)];
        std::array::from_fn(|at| plain[at] + changed[at])
    });
    println!("{proved} are right and proved, {unproved} right and not proved, and {wrong} wrong");
    assert!(proved > unproved && wrong > proved / 5);
}

#[test]
fn an_unrolled_function_returns_what_lli_does() {
    if !has_tools(&["opt-22", "lli-22"]) {
        return;
    }
    let [compared] = for_seeds(2 * FUNCTIONS, |rng| {
        let (text, mut calls, mut expected) = (module(rng), String::new(), Vec::new());
        let file = Source::new("a.ll", &text);
        for (name, input) in (0..FUNCTIONS).map(|number| (format!("f{number}"), rng.u8(..64))) {
            let rewrite = ll::function(&file, &name).ok().unwrap();
            let function = Looping::of(rewrite.source.clone());
            let unroller = &mut Unroller::new(&function, 0).unwrap();
            if let (Outcome { ending: Ending::Returned(values), .. }, false) =
                outcome(unroller, (&rewrite, Side::Source), input, &world(&rewrite, 0), 0)
                && let Some(bits) = &values[0][0].bits
            {
                calls += &format!("call void @try(ptr @{name}, i4 {}, i2 {})\n", input & 15, input >> 4);
                expected.push(bits.to_string());
            }
        }
        let harness = format!(
            "@format = constant [4 x i8] c\"%u \\00\"\ndeclare i32 @printf(ptr, ...)\ndefine void @show(i4 %v) {{\nret void\n}}\n\
             define void @try(ptr %f, i4 %n, i2 %x) {{\nstore [16 x i8] zeroinitializer, ptr @cells\nstore i8 0, ptr @total\n\
             %r = call i4 %f(i4 %n, i2 %x)\n%w = zext i4 %r to i32\ncall i32 (ptr, ...) @printf(ptr @format, i32 %w)\n\
             ret void\n}}\ndefine i32 @main() {{\n{calls}ret i32 0\n}}\n"
        );
        let program = text.replace("declare void @show(i4)", "") + &harness;
        let printed = run("lli-22".as_ref(), &["-O0"], &[&program]).unwrap();
        assert_eq!(Vec::from_iter(printed.split_whitespace()), expected, "{text}");
        [expected.len()]
    });
    assert!(compared > 100, "{compared}");
}
