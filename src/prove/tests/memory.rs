//! Verdicts on functions with memory against runs in small memories, and those runs against LLVM's.

use num_bigint::BigUint;

use super::memory_functions::{SHARED, function, mutate};
use super::optimiser::run;
use super::{SETTINGS, budget, for_seeds, has_tools, pick};
use crate::encode::encode_swept;
use crate::eval::{Allocation, Byte, Datum, Ending, Freedom, Location, Machine, Pointer, World};
use crate::ir::memory::AllocationId;
use crate::ir::{InputKind, Rewrite, Side, Undef};
use crate::prove::Settings;
use crate::prove::answer::GaveUp;
use crate::prove::audit::allows_run;
use crate::prove::driver::claim::decide_claim;
use crate::prove::driver::schedule::Effort;
use crate::prove::reduce::choices;
use crate::prove::reduce::sweeping::Sweeping;
use crate::prove::verdict::Verdict;
use crate::prove::witness::sample::Sample;
use crate::syntax::{Severity, Source, ll};

/// In one module.
const FUNCTIONS: usize = 50;
const PIPELINES: [&str; 6] = [
    "default<O2>",
    "default<O2>",
    "default<O2>",
    "instcombine<no-verify-fixpoint>",
    "sroa,gvn,dse",
    "simplifycfg<sink-common-insts;hoist-common-insts>,early-cse<memssa>,memcpyopt",
];
const BYTES: u64 = 48;
/// For each proof. It is short, so that many can be tried.
const MILLISECONDS: u64 = 60;

fn module(rng: &mut fastrand::Rng) -> String {
    SHARED.to_owned() + &String::from_iter((0..FUNCTIONS).map(|number| function(rng, &format!("f{number}"))))
}

fn mutated(rng: &mut fastrand::Rng, module: &str) -> String {
    let each = module.split_inclusive("\n}\n").map(|part| match part.find("define") {
        Some(start) => part[..start].to_owned() + &mutate(rng, &part[start..]),
        None => part.to_owned(),
    });
    each.collect()
}

/// By the short cuts alone, with no search before them.
fn is_proved_locally(rewrite: &Rewrite, undef: Undef) -> bool {
    let budget = budget(MILLISECONDS);
    let sweeper = Box::new(Sweeping::new(budget.clone(), Default::default()));
    let obligation = rewrite.memory.as_ref().and_then(|_| encode_swept(rewrite, undef, sweeper).ok());
    obligation.is_some_and(|mut it| choices::prove_locally(&mut it, Effort::Full, &budget).is_some())
}

#[test]
fn the_short_cuts_prove_no_wrong_pair() {
    let file = Source::new("wrong.ll", include_str!("../../../corpus/memory/wrong.ll"));
    let entries = ll::pairs(&file);
    for (entry, undef) in entries.iter().flat_map(|entry| [(entry, Undef::Lanes), (entry, Undef::Bits)]) {
        assert!(!is_proved_locally(&entry.read().ok().unwrap().variants[0], undef), "{}", entry.name);
    }
    let file = Source::new("right.ll", include_str!("../../../corpus/memory/right.ll"));
    let right = ll::pairs(&file).into_iter().map(|entry| entry.read().ok().unwrap());
    assert!(entries.len() > 30 && right.filter(|it| is_proved_locally(&it.variants[0], Undef::Lanes)).count() > 10);
}

/// Whether the sides agree on each of 144 inputs: every way to take `%q` from 12 places, most of them near `%p`, with 6 pairs
/// of numbers and 2 memories. In one all bytes differ, and in the other they are drawn, with poison among them.
fn agree_in_small_memories(rewrite: &Rewrite, rng: &mut fastrand::Rng) -> bool {
    let (mut memory, space) = (Sample::of(rewrite, rng), rewrite.inputs[0].ty.space().unwrap());
    let globals = rewrite.memory.as_ref().map_or(0, |it| it.globals.len() as u16);
    let start = |id: u16| {
        memory
            .world
            .allocations
            .get(&AllocationId(id))
            .map(|it| Location { allocation: AllocationId(id), address: it.start })
    };
    let [own, other, first] = [globals + 1, globals + 2, 1].map(|id| start(id).unwrap_or_default());
    for id in [own, other].map(|at| at.allocation) {
        memory.world.allocations.entry(id).and_modify(|it| it.size = BYTES);
    }
    let places = [0, 4, 6, 7, 8, 9, 10, 12, 16].map(|offset| own.plus(offset)).into_iter().chain([
        other,
        first,
        Location::default(),
    ]);
    let pointer = |at: Location| {
        Datum::Bits(if space.has_provenance { Pointer { at, tag: 0 }.bits(space) } else { at.address.into() })
    };
    let number = |value: u32| Datum::Bits(value.into());
    let odd = if rewrite.inputs[2].kind == InputKind::Value { Datum::Poison } else { number(4) };
    let numbers = [[0, 0], [0, 1], [1, 0], [1, 1], [u32::MAX, 2]]
        .map(|pair| pair.map(number))
        .into_iter()
        .chain([[odd, number(3)]]);
    [false, true].into_iter().all(|bytes_differ| {
        let each = (0..BYTES).flat_map(|offset| [(own.plus(offset), offset), (other.plus(offset), BYTES + offset)]);
        memory
            .world
            .bytes
            .extend(each.filter(|_| bytes_differ).map(|(at, count)| ((0, at), Byte::number(first_byte(count)))));
        places.clone().all(|q| {
            numbers.clone().all(|[x, y]| {
                let inputs = [pointer(own.plus(8)), pointer(q), x, y].map(|lane| vec![lane]);
                allows_run(rewrite, &inputs, &memory, rng.u64(..)) != Some(false)
            })
        })
    })
}

/// How many are proved, refuted and undecided, and how many of the refuted a run in a small memory shows to be wrong.
fn judge(rng: &mut fastrand::Rng, before: &str, after: &str, is_llvms: bool) -> [usize; 4] {
    let (files, mut counts) = ([before, after].map(|text| Source::new("a.ll", text)), [0; 4]);
    let settings = Settings { undef: *pick(rng, &[Undef::Lanes, Undef::Lanes, Undef::Bits]), ..SETTINGS };
    for entry in ll::namesakes(&files[0], &files[1]) {
        let shown = entry.sides.iter().map(|side| &side.file.text[side.span.range()]).collect::<Vec<_>>().join("\n");
        let claim = match entry.read() {
            Ok(claim) => claim,
            Err(fault) => {
                assert!(!is_llvms || fault.severity != Severity::Error, "{}\n{shown}", fault.message);
                counts[2] += usize::from(fault.severity != Severity::Error);
                continue;
            }
        };
        let mut runs_agree = || agree_in_small_memories(&claim.variants[0], rng);
        match decide_claim(&claim, settings, &budget(MILLISECONDS)) {
            Verdict::Proved(_) => {
                assert!(runs_agree(), "it is proved, but a run differs\n{shown}");
                counts[0] += 1;
            }
            Verdict::Refuted(found) => {
                if is_llvms {
                    println!("LLVM is refuted, by {:?}:\n{shown}", found.needs);
                }
                assert!(!is_proved_locally(&claim.variants[0], settings.undef), "it is refuted, and proved\n{shown}");
                counts[1] += 1;
                counts[3] += usize::from(!runs_agree());
            }
            Verdict::Unknown(GaveUp::Other(cause), _) if cause.contains("bug") => panic!("{cause}\n{shown}"),
            _ => counts[2] += 1,
        }
    }
    counts
}

#[test]
fn no_optimised_or_mutated_function_is_proved_that_differs_in_a_small_memory() {
    if !has_tools(&["opt-22"]) {
        return;
    }
    let [proved, refuted, undecided, shown] = for_seeds(4 * FUNCTIONS, |rng| {
        let (before, passes) = (module(rng), format!("-passes={}", pick(rng, &PIPELINES)));
        let after = run("opt-22".as_ref(), &["-S", &passes], &[&before]).unwrap();
        let wrong = mutated(rng, &after);
        let [plain, changed] = [judge(rng, &before, &after, true), judge(rng, &before, &wrong, false)];
        std::array::from_fn(|at| plain[at] + changed[at])
    });
    println!("{proved} proved, {refuted} refuted, {undecided} undecided; small memories show {shown} of the refuted");
    assert!(refuted > proved / 10 && undecided < proved && shown > refuted / 2);
}

/// The result and the caller's bytes, as `print` shows them. `None` for what the run leaves open.
fn interpreted(file: &Source, name: &str, offsets: [u64; 2], numbers: [u32; 2]) -> Option<Vec<Option<u64>>> {
    let rewrite = ll::function(file, name).ok().unwrap();
    let memory = rewrite.memory.as_ref()?;
    let start = Location { allocation: AllocationId(memory.globals.len() as u16 + 1), address: 0x10000 };
    let mut world = World::default();
    world
        .allocations
        .insert(start.allocation, Allocation { start: start.address, size: BYTES, ..Allocation::default() });
    world.bytes.extend((0..BYTES).map(|offset| ((0, start.plus(offset)), Byte::number(first_byte(offset)))));
    let space = rewrite.inputs[0].ty.space()?;
    let pointers = offsets.map(|offset| Pointer { at: start.plus(offset), tag: 0 }.bits(space));
    let inputs = Vec::from_iter(pointers.into_iter().chain(numbers.map(BigUint::from)).map(|it| vec![Datum::Bits(it)]));
    let mut reads_undef = false;
    let mut choose = |_, freedom: Freedom, _| {
        reads_undef |= matches!(freedom, Freedom::Live | Freedom::Once);
        BigUint::from(matches!(freedom, Freedom::Returns))
    };
    let mut machine = Machine::of(&rewrite, Side::Source, &inputs, &world, &mut choose);
    let (outcome, caveats) = (machine.run(), machine.footprint().caveats);
    let Ending::Returned(values) = &outcome.ending else { return None };
    let mut shown = vec![values[0][0].bits.as_ref().map(|bits| bits.try_into().unwrap())];
    shown.extend((0..BYTES).map(|offset| match outcome.memory.written().find(|(at, _)| *at == start.plus(offset)) {
        Some((_, seen)) => seen.bits.map(u64::from),
        None => Some(first_byte(offset).into()),
    }));
    (!reads_undef && caveats.is_empty()).then_some(shown)
}

fn first_byte(offset: u64) -> u8 {
    (offset * 37 % 251) as u8
}

fn harness(calls: &str) -> String {
    let bytes = String::from_iter((0..BYTES).map(|offset| format!("\\{:02X}", first_byte(offset))));
    let prints = (0..BYTES).map(|at| {
        format!("%b{at} = load i8, ptr getelementptr (i8, ptr @memory, i64 {at})\n%w{at} = zext i8 %b{at} to i32\n")
            + &format!("call i32 (ptr, ...) @printf(ptr @format, i32 %w{at})\n")
    });
    format!(
        "@first = constant [{BYTES} x i8] c\"{bytes}\"\n@memory = global [{BYTES} x i8] zeroinitializer, align 64\n\
         @format = constant [4 x i8] c\"%u \\00\"\ndeclare i32 @printf(ptr, ...)\n\
         define i32 @g(ptr %p) {{\nret i32 0\n}}\ndefine i32 @peek(ptr %p) {{\nret i32 0\n}}\n\
         define void @try(ptr %f, i64 %a, i64 %b, i32 %x, i32 %y) {{\n\
         call void @llvm.memcpy.p0.p0.i64(ptr @memory, ptr @first, i64 {BYTES}, i1 false)\n\
         store [16 x i8] zeroinitializer, ptr @counter\n\
         %p = getelementptr i8, ptr @memory, i64 %a\n%q = getelementptr i8, ptr @memory, i64 %b\n\
         %r = call i32 %f(ptr %p, ptr %q, i32 %x, i32 %y)\ncall i32 (ptr, ...) @printf(ptr @format, i32 %r)\n\
         {}ret void\n}}\ndefine i32 @main() {{\n{calls}ret i32 0\n}}\n",
        String::from_iter(prints)
    )
}

#[test]
fn the_interpreter_leaves_the_bytes_that_lli_does() {
    if !has_tools(&["lli-22"]) {
        return;
    }
    let [compared] = for_seeds(FUNCTIONS, |rng| {
        let (text, mut calls, mut expected) = (module(rng), String::new(), Vec::new());
        let file = Source::new("a.ll", &text);
        for name in (0..FUNCTIONS).map(|number| format!("f{number}")) {
            let [a, b] = [(); 2].map(|()| *pick(rng, &[0, 0, 2, 4, 8, 24]));
            let [x, y] = [(); 2].map(|()| rng.u32(..) >> pick(rng, &[0, 30]));
            if let Some(shown) = interpreted(&file, &name, [a, b], [x, y]) {
                calls += &format!("call void @try(ptr @{name}, i64 {a}, i64 {b}, i32 {x}, i32 {y})\n");
                expected.push((name, shown));
            }
        }
        let defined = String::from_iter(text.split_inclusive('\n').filter(|line| !line.starts_with("declare")));
        let defined = defined.split_once('\n').unwrap().1.to_owned();
        let printed = run("lli-22".as_ref(), &["-O0"], &[&(defined + &harness(&calls))]).unwrap();
        let printed = Vec::from_iter(printed.split_whitespace().map(|word| word.parse::<u64>().unwrap()));
        assert_eq!(printed.len(), expected.len() * (BYTES as usize + 1));
        for ((name, own), theirs) in expected.iter().zip(printed.chunks(BYTES as usize + 1)) {
            let agrees = own.iter().zip(theirs).all(|(own, theirs)| own.is_none_or(|it| it == *theirs));
            assert!(agrees, "{name}: {own:?}, but lli has {theirs:?}\n{calls}\n{text}");
        }
        [expected.len()]
    });
    println!("{compared} runs compared");
    assert!(compared > 200);
}
