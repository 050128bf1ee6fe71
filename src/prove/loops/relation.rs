//! Guesses how each phi of the source follows from those of the target: by their looks, unless a run says otherwise.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use num_bigint::{BigInt, BigUint};
use rustc_hash::FxHashMap;

use super::likeness::Looks;
use super::pairing::Pairing;
use super::runs::Draw;
use crate::ir::loops::{Past, Unfolded};
use crate::ir::{Body, Flags, LaneOp, Op, Rewrite, Side, Value, word};
use crate::prove::budget::Budget;

const DRAWS: u64 = 16;
const REPEATS: u32 = 3;

/// The source's phi is refined by `cast(from) * scale + offset`.
#[derive(Clone, Debug)]
pub struct Link {
    pub phi: Value,
    /// A phi of the target. With none, it is the constant `offset`.
    pub from: Option<Value>,
    pub cast: Option<LaneOp>,
    pub scale: BigInt,
    pub offset: BigInt,
    /// Those of the sum.
    pub flags: Flags,
}

/// For each pair of loops.
pub type Relation = Vec<Vec<Link>>;

/// A run's number, and the iteration of each loop.
type Moment = (u64, Vec<u32>);
/// What a phi has held, where that was neither poison nor undef.
type Values = BTreeMap<Moment, Vec<BigUint>>;

struct Guesser<'p> {
    pairing: &'p Pairing,
    looks: [Looks; 2],
    values: [FxHashMap<Value, Values>; 2],
}

/// `None` if a run shows that the loops do not keep step.
pub fn guess(rewrite: &Rewrite, pairing: &Pairing, budget: &Budget) -> Option<Relation> {
    let looks = pairing.sides.each_ref().map(|side| Looks::of(&side.body));
    let mut guesser = Guesser { pairing, looks, values: Default::default() };
    let unrolled = pairing.sides.each_ref().map(|side| side.unrolled(REPEATS, Past::Unexplored));
    if let [Some(source), Some(target)] = &unrolled {
        for seed in (0..DRAWS).take_while(|_| !budget.is_spent()) {
            guesser.observe(rewrite, [source, target], seed)?;
        }
    }
    Some(pairing.pairs.iter().map(|&pair| guesser.links(pair)).collect())
}

impl Guesser<'_> {
    fn observe(&mut self, rewrite: &Rewrite, unrolled: [&Unfolded; 2], seed: u64) -> Option<()> {
        let draw = Draw::new(rewrite, seed, REPEATS + 1);
        let runs =
            [(Side::Source, 0), (Side::Target, 1)].map(|(side, at)| draw.run(rewrite, side, &unrolled[at].body, true));
        if runs[0].has_chosen {
            return Some(());
        }
        let [old, new] = [0, 1].map(|side| {
            let headers = self.pairing.pairs.iter().map(|pair| self.pairing.sides[side].nest.loops[pair[side]].header);
            let numbers = FxHashMap::from_iter(headers.zip(0..));
            let blocks = runs[side].path.iter().filter_map(|block| unrolled[side].original_blocks[block.0]);
            Vec::<usize>::from_iter(blocks.filter_map(|block| numbers.get(&block).copied()))
        });
        let is_cut_short = runs[0].is_undefined() || self.pairing.dropped().next().is_some();
        if old != new && !is_cut_short {
            return None;
        }
        // After UB, the sides need not have kept step.
        for side in [0, 1].into_iter().filter(|_| new.starts_with(&old)) {
            let Unfolded { body, originals, iterations, .. } = unrolled[side];
            for (value, lanes, _) in runs[side].trace.iter().filter(|(value, ..)| matches!(body[*value].op, Op::Phi(_)))
            {
                let bits = Option::from_iter(lanes.iter().map(|lane| lane.bits.clone().filter(|_| !lane.varies)));
                if let Some((original, bits)) = originals[value.0].zip(bits) {
                    let moment = (seed, iterations[body.block_of(*value).0].clone());
                    self.values[side].entry(original).or_default().insert(moment, bits);
                }
            }
        }
        Some(())
    }

    fn body(&self, side: usize) -> &Body {
        &self.pairing.sides[side].body
    }

    fn links(&self, pair: [usize; 2]) -> Vec<Link> {
        let [old, new] = [0, 1].map(|side| self.pairing.sides[side].nest.loops[pair[side]].phis(self.body(side)));
        let mut candidates = Vec::new();
        for both in old.iter().flat_map(|&phi| new.iter().map(move |&from| [phi, from])) {
            if let Some(link) = self.link(pair, both) {
                let oddity = (
                    link.scale != 1.into(),
                    link.offset != BigInt::ZERO && self.sunk_sum(pair, both).is_none(),
                    link.cast.is_some(),
                );
                candidates.push((oddity, Reverse(self.likeness(pair, [&old, &new], both)), link));
            }
        }
        candidates.sort_by_key(|(oddity, likeness, _)| (*oddity, *likeness));
        let (mut links, mut taken) = (BTreeMap::<Value, Link>::new(), BTreeSet::new());
        // A phi of the target stands for a second one only if runs bear that out.
        for may_share in [false, true] {
            for (.., link) in &candidates {
                let from = link.from.expect("a candidate has a phi of the target");
                let is_free = !taken.contains(&from) || may_share && self.is_seen_repeated([link.phi, from]);
                if is_free && !links.contains_key(&link.phi) {
                    taken.insert(from);
                    links.insert(link.phi, link.clone());
                }
            }
        }
        old.iter().filter_map(|phi| links.remove(phi).or_else(|| self.constant(*phi))).collect()
    }

    fn likeness(&self, pair: [usize; 2], phis: [&[Value]; 2], both: [Value; 2]) -> usize {
        let [old, new] = [0, 1].map(|side| {
            let (body, phi) = (self.body(side), both[side]);
            let alike = Vec::from_iter(phis[side].iter().filter(|&&other| body[other].ty == body[phi].ty));
            let (entering, repeating) = self.pairing.sides[side].nest.loops[pair[side]].incoming(body, phi);
            let name = body[phi].name.as_ref().filter(|name| name[1..].parse::<u64>().is_err());
            (name, alike.iter().position(|&&other| other == phi), alike.len(), entering[0], repeating[0])
        });
        let [looks, others] = &self.looks;
        let by_name = if old.0.is_some() && old.0 == new.0 { 16 } else { 0 };
        let by_position = usize::from(old.1 == new.1) * if old.2 == new.2 { 4 } else { 1 };
        let by_operands = looks.in_operands(others, [old.3, new.3]) + looks.in_operands(others, [old.4, new.4]);
        by_name + by_position + by_operands + looks.in_users(others, both)
    }

    fn sightings(&self, [phi, from]: [Value; 2]) -> impl Iterator<Item = (&Moment, &Vec<BigUint>, &Vec<BigUint>)> {
        let (own, others) = (self.values[0].get(&phi).into_iter().flatten(), self.values[1].get(&from));
        own.filter_map(move |(moment, bits)| Some((moment, bits, others?.get(moment)?)))
    }

    fn is_seen_repeated(&self, both: [Value; 2]) -> bool {
        self.sightings(both).any(|((_, iterations), ..)| iterations.last() > Some(&0))
    }

    /// The plainest that agrees with all runs.
    fn link(&self, pair: [usize; 2], both @ [phi, from]: [Value; 2]) -> Option<Link> {
        let (old, new) = (&self.body(0)[phi].ty, &self.body(1)[from].ty);
        let same =
            Link { phi, from: Some(from), cast: None, scale: 1.into(), offset: BigInt::ZERO, flags: Flags::empty() };
        let Some((width, from_width)) = old.int_width().zip(new.int_width()) else {
            return (old == new && self.sightings(both).all(|(_, old, new)| old == new)).then_some(same);
        };
        if let Some((offset, flags)) = self.sunk_sum(pair, both).filter(|_| width == from_width) {
            let agrees = |(_, old, new): (_, &Vec<BigUint>, &Vec<BigUint>)| {
                word::wrap(&(BigInt::from(new[0].clone()) + &offset), width) == old[0]
            };
            if self.sightings(both).all(agrees) {
                return Some(Link { offset, flags, ..same });
            }
        }
        let is_sext = |arg: &Value| self.body(0)[*arg].op == Op::Lane(LaneOp::SExt);
        let casts = match width.cmp(&from_width) {
            std::cmp::Ordering::Equal => vec![None],
            std::cmp::Ordering::Less => vec![Some(LaneOp::Trunc)],
            std::cmp::Ordering::Greater if self.body(0)[phi].args.iter().any(is_sext) => {
                vec![Some(LaneOp::SExt), Some(LaneOp::ZExt)]
            }
            std::cmp::Ordering::Greater => vec![Some(LaneOp::ZExt), Some(LaneOp::SExt)],
        };
        casts.into_iter().find_map(|cast| {
            let read = |bits: &BigUint| {
                if cast == Some(LaneOp::SExt) { word::signed(bits, from_width) } else { bits.clone().into() }
            };
            let points = Vec::from_iter(self.sightings(both).map(|(_, old, new)| (read(&new[0]), &old[0])));
            let (scale, offset) = line_through(&points, width)?;
            let is_plain = scale == 1.into() && offset == BigInt::ZERO;
            (is_plain || self.is_seen_repeated(both)).then(|| Link { cast, scale, offset, ..same.clone() })
        })
    }

    /// Where the source's phi is given only sums with one number, and the target adds that to its own phi instead.
    fn sunk_sum(&self, pair: [usize; 2], [phi, from]: [Value; 2]) -> Option<(BigInt, Flags)> {
        let addend = |body: &Body, value: Value| match (&body[value].op, &body[*body[value].args.get(1)?].op) {
            (Op::Lane(LaneOp::Add), Op::Literal(number)) => Some(number.clone()),
            (Op::Lane(LaneOp::Sub), Op::Literal(number)) => Some(-number),
            _ => None,
        };
        let (source, target, own) = (self.body(0), self.body(1), &self.pairing.sides[1].nest.loops[pair[1]]);
        let number = addend(source, source[phi].args[0])?;
        let is_sum = |body: &Body, value: Value| addend(body, value).as_ref() == Some(&number);
        let is_sunk = source[phi].args.iter().all(|&arg| is_sum(source, arg))
            && !target[from].args.iter().all(|&arg| is_sum(target, arg));
        let mut in_header = target.blocks[own.header].nodes.clone().map(Value);
        let sum = in_header.find(|&value| is_sunk && is_sum(target, value) && target[value].args[0] == from)?;
        Some((number, target[sum].flags))
    }

    fn constant(&self, phi: Value) -> Option<Link> {
        let values = self.values[0].get(&phi).filter(|_| self.body(0)[phi].ty.int_width().is_some())?;
        let (_, first) = values.iter().find(|((_, iterations), _)| iterations.last() > Some(&0))?;
        let link = Link {
            phi,
            from: None,
            cast: None,
            scale: BigInt::ZERO,
            offset: first[0].clone().into(),
            flags: Flags::empty(),
        };
        values.values().all(|bits| bits == first).then_some(link)
    }
}

/// A scale other than 0 and an offset that take the first of each point to its second, at this width.
fn line_through(points: &[(BigInt, &BigUint)], width: u32) -> Option<(BigInt, BigInt)> {
    let Some((x, y)) = points.first().map(|(x, y)| (x, BigInt::from((*y).clone()))) else {
        return Some((1.into(), BigInt::ZERO));
    };
    let signed = |value: BigInt| word::signed(&word::wrap(&value, width), width);
    let steps =
        points.iter().map(|(other_x, other_y)| (signed(other_x - x), signed(BigInt::from((*other_y).clone()) - &y)));
    let slope = steps.filter(|(run, _)| *run != BigInt::ZERO).map(|(run, rise)| rise / run).next();
    [1.into()].into_iter().chain(slope.filter(|it| *it != BigInt::ZERO)).find_map(|scale: BigInt| {
        let offset = signed(&y - x * &scale);
        points.iter().all(|(x, y)| word::wrap(&(x * &scale + &offset), width) == **y).then_some((scale, offset))
    })
}
