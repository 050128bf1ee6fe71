//! Inputs on which loops run for a while and then end, and the runs of the interpreter on them.

use num_bigint::BigUint;

use crate::eval::{Datum, Ending, Freedom, Lane, Machine, Outcome};
use crate::ir::{BlockId, Body, ChoiceId, Op, Rewrite, Scalar, Side, Value, word};
use crate::prove::witness::sample::Sample;
use crate::prove::witness::scene::Table;

/// In every other draw, so many bytes are added to each allocation for a loop to walk over.
const ROOM: u64 = 0x8000;

pub struct Draw {
    pub inputs: Vec<Vec<Datum>>,
    pub sample: Sample,
    seed: u64,
    /// The numbers that the two sides name.
    literals: Vec<num_bigint::BigInt>,
    /// Most numbers are below this.
    scale: u32,
}

pub struct Run {
    pub outcome: Outcome,
    /// It ends with the last block.
    pub path: Vec<BlockId>,
    pub trace: Vec<(Value, Vec<Lane>, Option<&'static str>)>,
    /// All that was chosen, by the run or by its callees.
    pub choices: Table,
    /// The run itself has chosen something.
    pub has_chosen: bool,
}

impl Draw {
    pub fn new(rewrite: &Rewrite, seed: u64, repeats: u32) -> Draw {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let sample = Sample::with_room(rewrite, if seed.is_multiple_of(2) { ROOM } else { 0 }, rng);
        let nodes = rewrite.source.nodes.iter().chain(&rewrite.target.nodes);
        let literals =
            nodes.filter_map(|node| if let Op::Literal(value) = &node.op { Some(value.clone()) } else { None });
        let scale = [repeats.min(4), repeats.min(12), repeats.min(70), repeats][rng.usize(..4)];
        let mut draw = Draw { inputs: Vec::new(), sample, seed, literals: literals.collect(), scale };
        let inputs = rewrite.inputs.iter().map(|input| {
            let lane = |scalar: &Scalar| match (scalar.tracked_space(), scalar.format()) {
                (Some(space), _) => draw.sample.pointer(space, rng),
                (_, Some(format)) => format.corner(rng).into(),
                _ => draw.number(scalar.width().fixed(), rng),
            };
            Vec::from_iter(input.ty.scalars().into_iter().map(lane).map(Datum::Bits))
        });
        draw.inputs = inputs.collect();
        draw
    }

    fn number(&self, width: u32, rng: &mut fastrand::Rng) -> BigUint {
        match (rng.u8(..10), rng.choice(&self.literals)) {
            _ if width == 1 => rng.bool().into(),
            (0, _) => word::corner(rng, width),
            (1, Some(literal)) => word::wrap(&(literal + rng.i8(-2..=2)), width),
            (2, _) => word::wrap(&rng.i8(-8..0).into(), width),
            _ => word::truncate(rng.u32(..=self.scale).into(), width),
        }
    }

    /// Callees return, and what they return is defined.
    pub fn run(&self, rewrite: &Rewrite, side: Side, body: &Body, is_traced: bool) -> Run {
        let (mut choices, mut has_chosen) = (Table::default(), false);
        let mut chooser = |site: ChoiceId, freedom: Freedom, width: u32| {
            let rng = &mut fastrand::Rng::with_seed(site.seed() ^ self.seed);
            has_chosen |= matches!(freedom, Freedom::Live | Freedom::Once);
            let choice = match freedom {
                Freedom::Returns => 1u8.into(),
                Freedom::Provenance => self.sample.location(rng).allocation.0.into(),
                Freedom::Oddity => BigUint::ZERO,
                _ => self.number(width, rng),
            };
            choices.insert((site, width), choice.clone());
            choice
        };
        let mut machine = Machine::in_place_of(body, (rewrite, side), &self.inputs, &self.sample.world, &mut chooser);
        machine.trace = is_traced.then(Vec::new);
        let outcome = machine.run();
        let (mut path, trace) = (machine.path, machine.trace.unwrap_or_default());
        path.extend((path.last() != Some(&machine.block)).then_some(machine.block));
        Run { outcome, path, trace, choices, has_chosen }
    }
}

impl Run {
    pub fn last_block(&self) -> BlockId {
        self.path[self.path.len() - 1]
    }

    pub fn is_undefined(&self) -> bool {
        matches!(self.outcome.ending, Ending::Undefined(_))
    }
}
