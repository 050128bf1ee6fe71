//! Seeded functions through the engine, with the library and with random proved rules. The interpreter is the judge.

use std::time::Duration;

use num_bigint::BigUint;

use super::programs::{module, unrolled};
use crate::Options;
use crate::batch::rewriting::{library, user_rules, validate};
use crate::engine::{RuleSet, Target, rewrite};
use crate::eval::{self, Chooser, Datum, Ending, Freedom, Machine};
use crate::ir::{Input, InputKind, Rewrite, Scalar, Site, word};
use crate::prove::tests::random_rules::{mutate, rule};
use crate::prove::tests::{for_seeds, pick, variants};
use crate::report::Verdict;
use crate::syntax::{Source, ll};

/// In one module.
const FUNCTIONS: usize = 50;
const RUNS: usize = 8;
const MOST_SOURCE_RUNS: usize = 1024;
/// In all those runs. Undef that is read along many paths makes one run long.
const MOST_CHOICES: usize = 20_000;
/// Each value of a choice up to this width is tried.
const NARROW: u32 = 4;

/// Right rules that move a choice, make floats, use a total operator, or read an operand twice.
const DELICATE: [&str; 9] = [
    "%r = icmp eq (freeze %x), %y\n=>\n%r = freeze (icmp eq %x, %y)",
    "%r = add (freeze %x), %y\n=>\n%r = add %y, (sub (freeze (add %x, 1)), 1)",
    "%r = xor (freeze %x), C\n=>\n%r = freeze (xor %x, C)",
    "%r = icmp eq (shl (zext %x to i16), 1), 0\n=>\n%r = fcmp oeq (bitcast (zext %x to i16) to half), 0.0",
    "%r = fneg (fmul half %x, 2.0)\n=>\n%r = fmul %x, -2.0",
    "%r = lshr %x, %y\n=>\n%r = %x /u (1 << %y)",
    "%r = urem %x, %y\n=>\n%f = freeze %x\n%g = freeze %y\n%r = sub %f, (mul (udiv %f, %g), %g)",
    "%r = mul %x, 3\n=>\n%f = freeze %x\n%r = add (shl %f, 1), %f",
    "%r = select %c, i1 %x, false\n=>\n%r = and %c, (freeze %x)",
];

fn options(milliseconds: u64) -> Options {
    Options { timeout: Duration::from_millis(milliseconds), is_steady: true, ..Options::default() }
}

/// A module, and what a random proved rule that fires in it makes of it.
fn by_random_rule(rng: &mut fastrand::Rng) -> (Source, String) {
    let mut attempts = std::iter::repeat_with(|| {
        let text = match (rng.u8(..20), *pick(rng, &DELICATE)) {
            (0, delicate) => delicate.to_owned(),
            (1..4, delicate) => mutate(rng, delicate),
            _ => rule(rng),
        };
        let favourite = variants(&text)?.remove(0);
        let loaded = user_rules(&[Source::new("a.opt", &text)], None, &options(200)).ok()?;
        let rules = RuleSet::new(loaded.rules, None, options(200).proving());
        let mut through = |count: usize| {
            let file = Source::new("a.ll", &module(rng, count, &favourite));
            let done = rewrite(&file, &rules, |_| true, Default::default(), 1);
            // Many right rules make their own source.
            let done =
                done.inspect_err(|fault| assert!(fault.message.contains("without end"), "{}", fault.message)).ok()?;
            done.record.firings.keys().any(|name| name.starts_with("a.opt")).then_some((file, done.text))
        };
        through(3).and_then(|_| through(FUNCTIONS))
    });
    attempts.find_map(|found| found).unwrap()
}

fn by_library(rng: &mut fastrand::Rng, file: &Source) -> String {
    static RULES: std::sync::LazyLock<[RuleSet; 3]> = std::sync::LazyLock::new(|| {
        // On a thread of its own, since one of rayon's that waits here could be given a job that needs these.
        let all = rayon::ThreadPoolBuilder::new().build().unwrap();
        let all = std::thread::spawn(move || all.install(|| library(|_| true))).join().unwrap();
        [None, Some("generic32"), Some("generic64")].map(|name| {
            let target = name.map(|name| Target::read(&Target::built_in(name).unwrap()).unwrap());
            RuleSet::new(all.clone(), target, options(2000).proving())
        })
    });
    let done = rewrite(file, pick(rng, &*RULES), |_| true, Default::default(), 1);
    done.unwrap_or_else(|fault| panic!("{}: {}", fault.message, &file.text[fault.span.range()])).text
}

/// About one of all the `lanes` of a run is poison or undef.
fn argument(rng: &mut fastrand::Rng, input: &Input, lanes: usize) -> Vec<Datum> {
    let lane = |scalar: &Scalar| {
        let (width, oddity) =
            (scalar.width().fixed(), if input.kind == InputKind::Value { rng.usize(..5 * lanes) } else { usize::MAX });
        let mut bits =
            || scalar.format().map(|format| format.corner(rng).into()).unwrap_or_else(|| word::corner(rng, width));
        match oddity {
            0 => Datum::Poison,
            1 if width <= NARROW => Datum::Undef,
            2..5 => Datum::one_of(vec![bits(), bits()]),
            _ => Datum::Bits(bits()),
        }
    };
    input.ty.scalars().into_iter().map(lane).collect()
}

/// In one run, each wide choice is one of two values, on both sides.
fn wide_choice(seed: u64, width: u32, is_zero: bool) -> BigUint {
    if is_zero { BigUint::ZERO } else { word::corner(&mut fastrand::Rng::with_seed(seed), width) }
}

#[derive(Clone, Copy, PartialEq)]
enum Finding {
    Refined,
    SourceUndefined,
    /// The source has more runs than were tried.
    Open,
    Wrong,
}

/// Whether the source can do what one seeded run of the target does.
fn judge_run(pair: &Rewrite, rng: &mut fastrand::Rng) -> Finding {
    let lanes = pair.inputs.iter().map(|input| input.ty.lane_count()).sum();
    let (inputs, seed) = (Vec::from_iter(pair.inputs.iter().map(|input| argument(rng, input, lanes))), rng.u64(..));
    let mut world = |site: Site, freedom: Freedom, width: u32| {
        let rng = &mut fastrand::Rng::with_seed(site.seed() ^ seed);
        match freedom {
            Freedom::Returns => BigUint::from(rng.u8(..32) > 0),
            // Among these are whether a callee's result is poison or undef.
            Freedom::Answer if width <= 2 && rng.u8(..4) > 0 => BigUint::ZERO,
            Freedom::Live | Freedom::Once if width > NARROW => wide_choice(seed, width, rng.bool()),
            _ => word::corner(rng, width),
        }
    };
    let target = Machine::new(&pair.target, &inputs, false, &mut world).run();
    let (mut found, mut is_exhaustive) = (None, target.ending != Ending::Exhausted);
    let mut choices = 0;
    let is_own = |freedom| matches!(freedom, Freedom::Live | Freedom::Once);
    let ended = eval::each_run(MOST_SOURCE_RUNS, is_own, &mut world, |all: &mut dyn Chooser| {
        found = found.or((choices > MOST_CHOICES).then_some(Finding::Open));
        let mut narrowed = |site: Site, freedom: Freedom, width: u32| {
            choices += 1;
            if width <= NARROW || !is_own(freedom) {
                return all.choose(site, freedom, width);
            }
            is_exhaustive = false;
            wide_choice(seed, width, !all.choose(site, freedom, 1).bit(0))
        };
        // A run that asks for no choice ends the search.
        if found.is_none() {
            let source = Machine::new(&pair.source, &inputs, false, &mut narrowed).run();
            found = match source.ending {
                Ending::Undefined(_) => Some(Finding::SourceUndefined),
                Ending::Exhausted => Some(Finding::Open),
                _ => (target.ending != Ending::Exhausted && eval::allows(&source, &target)).then_some(Finding::Refined),
            };
        }
    });
    found.unwrap_or(if ended.is_some() && is_exhaustive { Finding::Wrong } else { Finding::Open })
}

/// How many functions have changed, and how many of their runs are refined, have UB in the source, or are open.
/// `Err` shows a function that is not refined.
fn judge(before: &str, after: &str, rng: &mut fastrand::Rng) -> Result<[usize; 4], String> {
    let (files, mut counts) = ([before, after].map(|text| Source::new("a.ll", &unrolled(text))), [0; 4]);
    for entry in ll::changes(&files[0], &files[1]) {
        let shown = entry.sides.each_ref().map(|side| &side.file.text[side.span.range()]).join("\n");
        let pair = entry.variants().map_err(|fault| format!("{}\n{shown}", fault.message))?.remove(0);
        let pair = pair.at(&vec![3; pair.domain.vars.len()]);
        counts[0] += 1;
        for _ in 0..RUNS {
            match judge_run(&pair, rng) {
                Finding::Wrong => return Err(shown),
                finding => counts[1 + finding as usize] += 1,
            }
        }
    }
    Ok(counts)
}

#[test]
fn each_output_refines_its_input() {
    let [functions, changed, refined, undefined, open] = for_seeds(FUNCTIONS, |rng| {
        let (file, by_rule) = by_random_rule(rng);
        let outputs = [by_rule, by_library(rng, &file)];
        let [first, second] = outputs.map(|output| judge(&file.text, &output, rng).unwrap_or_else(|it| panic!("{it}")));
        std::array::from_fn(|at| if at == 0 { FUNCTIONS } else { first[at - 1] + second[at - 1] })
    });
    println!(
        "{functions} functions, twice each; {changed} outputs differ; \
         {refined} runs refined, {undefined} with UB in the source, {open} open"
    );
    assert!(changed > functions && refined > 2 * undefined && open < refined / 10);
}

#[test]
fn validation_refutes_no_output_of_right_rules() {
    let [proved, others] = for_seeds(6 * FUNCTIONS, |rng| {
        let (file, by_rule) = by_random_rule(rng);
        let outcomes = [by_rule, by_library(rng, &file)].map(|output| validate(&file, &output, &options(100))).concat();
        let alarm = outcomes.iter().find(|it| matches!(it.verdict, Verdict::Refuted | Verdict::Error));
        assert!(
            alarm.is_none(),
            "{:?}\n{}",
            alarm.map(|it| &it.reason),
            alarm.and_then(|it| it.explanation.as_deref()).unwrap_or("")
        );
        let proved = outcomes.iter().filter(|it| it.verdict == Verdict::Proved).count();
        [proved, outcomes.len() - proved]
    });
    println!("{proved} blocks proved, {others} undecided");
    assert!(proved > 3 * others);
}

#[test]
fn the_judge_finds_a_sunken_freeze_and_a_second_read() {
    let function = |before: &str, inside: &str| {
        format!(
            "declare void @use(i2)\ndefine void @f(i2 %x) {{\njoin:\n{before}\nbr label %loop\nloop:\n\
             %again = phi i1 [ true, %join ], [ false, %loop ]\n{inside}\ncall void @use(i2 %r)\n\
             br i1 %again, label %loop, label %exit\nexit:\nret void\n}}\n"
        )
    };
    let is_found = |before: &str, after: &str| {
        (0..20).any(|seed| judge(before, after, &mut fastrand::Rng::with_seed(seed)).is_err())
    };
    let [outside, inside] = [function("%r = freeze i2 %x", ""), function("", "%r = freeze i2 %x")];
    let [once, twice] = ["%r = mul i2 %x, 3", "%s = shl i2 %x, 1\n%r = add i2 %s, %x"].map(|body| function("", body));
    let found =
        [[&outside, &inside], [&inside, &outside], [&once, &twice], [&twice, &once]].map(|[a, b]| is_found(a, b));
    assert_eq!(found, [true, false, true, false]);
}
