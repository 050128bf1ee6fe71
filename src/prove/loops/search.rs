//! Looks for a fault by running both sides, for more iterations than a solver could follow.

use num_bigint::BigUint;

use super::runs::{Draw, Run};
use crate::eval::{self, Datum, Ending, Unroller};
use crate::ir::loops::Looping;
use crate::ir::{Rewrite, Side};
use crate::prove::answer::GaveUp;
use crate::prove::budget::Budget;
use crate::prove::driver::schedule;
use crate::prove::witness::counterexample::Counterexample;
use crate::prove::witness::replay::replay_scene;
use crate::prove::witness::scene::Scene;

const DRAWS: u64 = 300;
const FIRST_REPEATS: u32 = 4;
/// A target that repeats a loop so many times as often as the source, and more, may never end.
const OVERLONG: u32 = 64;
const MAY_NOT_END: &str = "on some input the source soon ends, and the target has not long after";

/// What the runs so far have shown. Those in which the source has UB do not count.
#[derive(Default)]
pub struct Sightings {
    /// Of any loop, in a run that has ended.
    pub most_repeats: u32,
    /// The same, in the shortest such run.
    pub fewest_repeats: Option<u32>,
    /// One has outlasted a search for long runs.
    pub has_long_run: bool,
    /// Why the sides may differ, though no counterexample shows it.
    pub doubt: Option<GaveUp>,
}

struct Search<'s> {
    rewrite: &'s Rewrite,
    unrollers: [Unroller<'s>; 2],
    most_repeats: u32,
    budget: &'s Budget,
}

pub fn find(
    rewrite: &Rewrite,
    sides: &[Looping; 2],
    most_repeats: u32,
    sightings: &mut Sightings,
    budget: &Budget,
) -> Option<Counterexample> {
    let unrollers = [Unroller::new(&sides[0], FIRST_REPEATS)?, Unroller::new(&sides[1], FIRST_REPEATS)?];
    let mut search = Search { rewrite, unrollers, most_repeats, budget };
    sightings.has_long_run = false;
    for seed in (0..DRAWS).take_while(|_| !budget.is_spent()) {
        let draw = Draw::new(rewrite, seed ^ u64::from(most_repeats) << 32, most_repeats);
        let Some([source, target]) = search.run(&draw) else { continue };
        let repeats = [search.repeats(0, &source), search.repeats(1, &target)];
        match [&source, &target].map(|run| run.outcome.ending == Ending::Exhausted) {
            [false, false] => {
                let most = repeats[0].max(repeats[1]);
                sightings.most_repeats = sightings.most_repeats.max(most);
                sightings.fewest_repeats = Some(sightings.fewest_repeats.map_or(most, |fewest| fewest.min(most)));
            }
            [false, true] if !source.has_chosen && repeats[1] > OVERLONG * (repeats[0] + 1) => {
                sightings.doubt = Some(GaveUp::because(MAY_NOT_END));
            }
            _ => sightings.has_long_run = true,
        }
        if is_fault(&[source, target]) {
            // One that is in doubt is left to the provers, which know what the source may be allowed.
            return search.confirm(draw).ok();
        }
    }
    None
}

/// The source must have had no other way to run.
fn is_fault([source, target]: &[Run; 2]) -> bool {
    !source.has_chosen && !eval::allows(&source.outcome, &target.outcome)
}

impl Search<'_> {
    /// `None` if the source has UB.
    fn run(&mut self, draw: &Draw) -> Option<[Run; 2]> {
        let source = Some(self.run_side(draw, Side::Source)).filter(|run| !run.is_undefined())?;
        Some([source, self.run_side(draw, Side::Target)])
    }

    fn run_side(&mut self, draw: &Draw, side: Side) -> Run {
        self.unrollers[usize::from(side == Side::Target)].run(self.most_repeats, |body| {
            let run = draw.run(self.rewrite, side, body, false);
            let goes_on = run.outcome.ending == Ending::Exhausted && !self.budget.is_spent();
            let block = goes_on.then(|| run.last_block());
            (run, block)
        })
    }

    fn repeats(&self, side: usize, run: &Run) -> u32 {
        let iterations = &self.unrollers[side].unrolled.iterations;
        run.path.iter().flat_map(|block| &iterations[block.0]).copied().max().unwrap_or(0)
    }

    fn confirm(&mut self, mut draw: Draw) -> Result<Counterexample, GaveUp> {
        self.shrink(&mut draw, &self.budget.at_least(schedule::LEAST_SHRINKING).slice(schedule::SHRINKING));
        let [source, target] = self.run(&draw).filter(is_fault).ok_or(GaveUp::Time)?;
        let (inputs, world, answers) = (draw.inputs, draw.sample.world, Vec::new());
        let scene =
            Scene { inputs, answers, callees: source.choices, world, first_use: target.choices, second_use: None };
        let [source, target] = self.unrollers.each_ref().map(|it| &it.unrolled);
        let found = replay_scene(self.rewrite.between(source.body.clone(), target.body.clone()), scene, Vec::new())?;
        Ok(Counterexample { iterations: Some([source.iterations.clone(), target.iterations.clone()]), ..found })
    }

    /// Lowers each number that is passed, so that the fault comes in the earliest iteration, and then clears memory.
    fn shrink(&mut self, draw: &mut Draw, budget: &Budget) {
        let inputs = &self.rewrite.inputs;
        let mut still_fails = |draw: &Draw| !budget.is_spent() && self.run(draw).is_some_and(|runs| is_fault(&runs));
        for input in (0..inputs.len()).filter(|&input| !inputs[input].ty.has_pointer()) {
            for lane in 0..draw.inputs[input].len() {
                let Datum::Bits(mut failing) = draw.inputs[input][lane].clone() else { continue };
                let mut least = BigUint::ZERO;
                while least < failing && !budget.is_spent() {
                    let middle: BigUint = if least == BigUint::ZERO { least.clone() } else { (&least + &failing) >> 1 };
                    draw.inputs[input][lane] = Datum::Bits(middle.clone());
                    if still_fails(draw) { failing = middle } else { least = middle + 1u8 }
                }
                draw.inputs[input][lane] = Datum::Bits(failing);
            }
        }
        let places = Vec::from_iter(draw.sample.world.bytes.keys().copied());
        for size in [places.len(), 64, 8, 1] {
            for chunk in places.chunks(size.max(1)).take_while(|_| !budget.is_spent()) {
                let bytes = &mut draw.sample.world.bytes;
                let taken = Vec::from_iter(chunk.iter().filter_map(|place| bytes.remove_entry(place)));
                if !taken.is_empty() && !still_fails(draw) {
                    draw.sample.world.bytes.extend(taken);
                }
            }
        }
    }
}
