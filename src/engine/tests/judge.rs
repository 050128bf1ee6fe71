//! Whether an output refines its input, by the interpreter: for each seeded run of it, a run of the input must match.

use num_bigint::BigUint;

use super::programs::unrolled;
use crate::eval::{self, Datum, Difference, Ending, Freedom, Machine, Outcome};
use crate::ir::{ChoiceId, Input, InputKind, Rewrite, Scalar, word};
use crate::syntax::{Source, ll};

const RUNS: usize = 8;
/// In all the runs of the source that are tried for one of the target.
const MOST_CHOICES: usize = 20_000;
/// Each value of a choice up to this width is tried. A wider one has two values in each run, on both sides.
const NARROW: u32 = 4;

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

#[derive(Clone, Copy, PartialEq)]
enum Finding {
    Refined,
    SourceUndefined,
    /// The source has more runs than were tried.
    Open,
    Wrong,
}

/// The inputs and callees that both sides get.
struct World {
    inputs: Vec<Vec<Datum>>,
    seed: u64,
}

/// A choice of the source, in the order in which they are made.
struct Choice {
    site: ChoiceId,
    option: u32,
    options: u32,
    is_live: bool,
    calls_before: usize,
}

impl World {
    fn wide(&self, width: u32, option: u32) -> BigUint {
        if option == 0 { BigUint::ZERO } else { word::corner(&mut fastrand::Rng::with_seed(self.seed), width) }
    }

    fn choose(&self, site: ChoiceId, freedom: Freedom, width: u32) -> BigUint {
        let rng = &mut fastrand::Rng::with_seed(site.seed() ^ self.seed);
        match freedom {
            Freedom::Returns => BigUint::from(rng.u8(..32) > 0),
            // Among these are whether a callee's result is poison or undef.
            Freedom::Oddity | Freedom::Answer if width <= 2 && rng.u8(..4) > 0 => BigUint::ZERO,
            Freedom::Live | Freedom::Once if width > NARROW => self.wide(width, rng.u32(..2)),
            _ => word::corner(rng, width),
        }
    }

    /// Counts through the source's choices. With `skips`, only through those that can mend the first call that differs,
    /// which may miss UB elsewhere.
    fn search(&self, pair: &Rewrite, target: &Outcome, skips: bool) -> Finding {
        let (mut choices, mut asked, mut has_wide) = (Vec::<Choice>::new(), 0, false);
        while asked < MOST_CHOICES {
            let mut calls_before = 0;
            let mut choose = |site: ChoiceId, freedom: Freedom, width: u32| {
                asked += 1;
                calls_before += usize::from(freedom == Freedom::Returns);
                if matches!(freedom, Freedom::Returns | Freedom::Oddity | Freedom::Answer) {
                    return self.choose(site, freedom, width);
                }
                has_wide |= width > NARROW;
                let option = choices.iter().find(|it| it.site == site).map(|it| it.option).unwrap_or_else(|| {
                    let options = if width > NARROW { 2 } else { 1 << width };
                    choices.push(Choice { site, option: 0, options, is_live: freedom == Freedom::Live, calls_before });
                    0
                });
                if width > NARROW { self.wide(width, option) } else { option.into() }
            };
            let source = Machine::new(&pair.source, &self.inputs, false, &mut choose).run();
            let differs_at = match (&source.ending, eval::difference(&source, target)) {
                (Ending::Undefined(_), _) => return Finding::SourceUndefined,
                (Ending::Exhausted, _) => return Finding::Open,
                (_, None) => return Finding::Refined,
                (_, Some(Difference::Argument { call, .. })) => Some(call),
                (_, Some(Difference::Result { .. })) => Some(source.calls.len()),
                _ => None,
            };
            let is_moot = |it: &Choice, call: usize| it.calls_before > call || it.is_live && it.calls_before < call;
            let is_done = |it: &mut Choice| {
                it.option + 1 == it.options || skips && differs_at.is_some_and(|call| is_moot(it, call))
            };
            while choices.pop_if(is_done).is_some() {}
            match choices.last_mut() {
                Some(last) => last.option += 1,
                None if has_wide => return Finding::Open,
                None if skips => return self.search(pair, target, false),
                None => return Finding::Wrong,
            }
        }
        Finding::Open
    }
}

fn judge_run(pair: &Rewrite, rng: &mut fastrand::Rng) -> Finding {
    let lanes = pair.inputs.iter().map(|input| input.ty.lane_count()).sum();
    let world =
        World { inputs: pair.inputs.iter().map(|input| argument(rng, input, lanes)).collect(), seed: rng.u64(..) };
    let mut choose = |site: ChoiceId, freedom: Freedom, width: u32| world.choose(site, freedom, width);
    let target = Machine::new(&pair.target, &world.inputs, false, &mut choose).run();
    if target.ending == Ending::Exhausted { Finding::Open } else { world.search(pair, &target, true) }
}

/// How many functions have changed, and how many of their runs are refined, have UB in the source, or are open.
/// `Err` shows a function that is not refined.
pub fn judge(before: &str, after: &str, rng: &mut fastrand::Rng) -> Result<[usize; 4], String> {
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
