//! Where a rule is right, exactly, at a few narrow typings, and points drawn from that.

use std::rc::Rc;

use fastrand::Rng;
use indexmap::IndexSet;
use num_traits::ToPrimitive;

use super::expression::{Class, Expr, Form, Point, Subject, Vocabulary, mask};
use super::pool::Grammar;
use crate::eval::Datum;
use crate::ir::{Claim, Domain, InputKind, Op, Rewrite, Scalar, Size, SizeInfo, SizeKind, Type, Typing, Value, word};
use crate::prove::{Budget, Counterexample, Region, Set};

const MOST_TYPINGS: usize = 10;
const MOST_SUBJECTS: usize = 8;
/// In the source. Naming its values takes quadratic time.
const MOST_NODES: usize = 2000;
/// A width goes as far as this, or a little past its least.
const WIDEST: u32 = 8;
/// Below this width much is right by chance.
const ROOMY: u32 = 4;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Label {
    Wrong,
    /// Right only because the source is poison or UB, or because the rest of the precondition fails.
    Idle,
    Right,
}

/// One typing.
pub struct Map {
    pub typing: Typing,
    /// It is a typing of the rule with its annotations erased, and so says nothing for sure.
    pub is_erased: bool,
    pub widths: Vec<u32>,
    pub region: Region,
    /// Where the rule is right and not idle.
    pub good: Set,
}

pub struct Survey {
    pub vocabulary: Vocabulary,
    pub grammar: Grammar,
    pub maps: Vec<Map>,
    pub rng: Rng,
    /// The least width of a point that counts in choosing a clause.
    roomy: u32,
}

fn int_width(ty: &Type) -> Option<&Size> {
    if let Some(Scalar::Int(width)) = ty.element() { Some(width) } else { None }
}

/// Its inputs, and then its source's registers.
fn members(rewrite: &Rewrite) -> impl Iterator<Item = (&String, &Size)> {
    let inputs = rewrite.inputs.iter().map(|input| (&input.name, &input.ty));
    let registers = rewrite.source.nodes.iter().filter_map(|node| Some((node.name.as_ref()?, &node.ty)));
    inputs
        .chain(registers)
        .filter(|(name, _)| !name.contains('('))
        .filter_map(|(name, ty)| Some((name, int_width(ty)?)))
}

fn variants(claim: &Claim, is_erased: bool, typing: &[u32]) -> Option<Vec<Rewrite>> {
    let all: Vec<&Rewrite> =
        if is_erased { claim.erased.iter().map(|it| &it.rewrite).collect() } else { claim.variants.iter().collect() };
    let have_these_sizes = !all.is_empty() && all.iter().all(|it| it.domain.vars.len() == typing.len());
    have_these_sizes.then(|| all.iter().filter(|it| it.domain.admits(typing)).map(|it| it.at(typing)).collect())
}

/// A few narrow ones, the narrowest first.
fn typings(domain: &Domain, rng: &mut Rng) -> Vec<Typing> {
    let minima = domain.minima();
    let draw = |_| {
        let size = |(info, &least): (&SizeInfo, &u32)| match info.kind {
            SizeKind::Width => rng.u32(least..=WIDEST.max(least + 2)),
            _ => least,
        };
        domain.vars.iter().zip(&minima).map(size).collect::<Typing>()
    };
    let drawn = (0..300).map(draw).chain(crate::prove::first_typing(domain)).filter(|typing| domain.admits(typing));
    let mut all = Vec::from_iter(IndexSet::<Typing>::from_iter(drawn));
    all.sort_by_key(|typing| (typing.iter().max().copied(), typing.clone()));
    let count = all.len().min(MOST_TYPINGS);
    (0..count).map(|step| all[step * (all.len() - 1) / (count - 1).max(1)].clone()).collect()
}

impl Survey {
    /// Its subjects are the constants and, with `registers`, the input registers. `sizes` are the names of widths that the
    /// rule's text may use.
    pub fn of(claim: &Claim, registers: bool, sizes: &[&str], budget: &Budget) -> Option<Survey> {
        let first = claim.variants.first().filter(|it| it.source.nodes.len() <= MOST_NODES)?;
        let (vocabulary, grammar) = words(first, registers, sizes)?;
        let names = Vec::from_iter(vocabulary.subjects.iter().map(|subject| subject.name.clone()));
        let (mut rng, mut maps) = (Rng::with_seed(1), Vec::new());
        let domains = [(Some(first), false), (claim.erased.first().map(|it| &it.rewrite), true)];
        for (rewrite, is_erased) in domains.into_iter().filter_map(|(rewrite, is_erased)| Some((rewrite?, is_erased))) {
            let map = |typing: Typing| {
                let fixed = variants(claim, is_erased, &typing)?;
                let mut region = Region::of(&fixed, &names, budget)?;
                let (widths, good) =
                    (vocabulary.widths_in(&fixed[0])?, region.space.both(region.right, region.useful)?);
                Some(Map { typing, is_erased, widths, region, good })
            };
            maps.extend(typings(&rewrite.domain, &mut rng).into_iter().map_while(map));
        }
        let mut survey = Survey { vocabulary, grammar, maps, rng, roomy: 1 };
        survey.roomy = survey.maps.iter().map(|map| survey.narrowest(&map.widths)).max()?.min(ROOMY);
        Some(survey)
    }

    /// Of the subjects' widths that vary or are above 1.
    fn narrowest(&self, widths: &[u32]) -> u32 {
        let is_boolean = |class: usize| self.maps.iter().all(|map| map.widths[class] == 1);
        let classes = self.vocabulary.subjects.iter().map(|subject| subject.class).filter(|&class| !is_boolean(class));
        classes.map(|class| widths[class]).min().unwrap_or(ROOMY)
    }

    pub fn is_roomy(&self, widths: &[u32]) -> bool {
        self.narrowest(widths) >= self.roomy
    }

    /// Up to `count` different members of a set of the map at `position`. Some are near the points of `near`.
    pub fn draw(&mut self, position: usize, set: Set, count: usize, near: &[Point]) -> Vec<(Point, Label)> {
        let (map, rng, mut drawn) = (&self.maps[position], &mut self.rng, IndexSet::new());
        let widths = Vec::from_iter(self.vocabulary.subjects.iter().map(|subject| map.widths[subject.class]));
        for _ in 0..3 * count {
            let mut wish = Vec::from_iter(widths.iter().map(|&width| match rng.bool() {
                true => rng.u64(..) & mask(width),
                false => word::corner(rng, width).to_u64().unwrap_or(0),
            }));
            if let Some(point) = rng.choice(near).filter(|_| rng.bool() && !wish.is_empty()) {
                let (changed, fresh) = (rng.usize(..wish.len()), std::mem::replace(&mut wish, point.values.clone()));
                let (own, width) = (wish[changed], widths[changed]);
                let others = [own ^ 1 << rng.u32(..width), own.wrapping_add(1), own.wrapping_sub(1), fresh[changed]];
                wish[changed] = others[rng.usize(..others.len())] & mask(width);
            }
            drawn.extend(map.region.space.nearest(set, &wish).filter(|_| drawn.len() < count));
        }
        let labelled = drawn.into_iter().map(|values| {
            let label = match [map.good, map.region.right].map(|set| map.region.space.contains(set, &values)) {
                [true, _] => Label::Right,
                [_, true] => Label::Idle,
                _ => Label::Wrong,
            };
            (Point { widths: map.widths.clone(), values }, label)
        });
        labelled.collect()
    }

    /// About `count` points, of each label and from each map.
    pub fn points(&mut self, count: usize) -> Vec<(Point, Label)> {
        let (mut points, roomy) = (Vec::new(), self.maps.iter().filter(|map| self.is_roomy(&map.widths)).count());
        for position in 0..self.maps.len() {
            let map = &self.maps[position];
            let share = if self.is_roomy(&map.widths) { count / roomy } else { count / 24 };
            let (good, idle, wrong) = (map.good, !map.region.useful, !map.region.right);
            let right = self.draw(position, good, share * 2 / 5, &[]);
            let near = Vec::from_iter(right.iter().map(|(point, _)| point.clone()));
            points.extend(
                [right, self.draw(position, idle, share / 10, &near), self.draw(position, wrong, share / 2, &near)]
                    .concat(),
            );
        }
        points
    }

    /// For each map, where the precondition of `claim` holds, if that can be computed. It has the surveyed rule's inputs.
    pub fn allowed_by(&mut self, claim: &Claim, budget: &Budget) -> Vec<Option<Set>> {
        let each = self.maps.iter_mut().map(|map| match variants(claim, map.is_erased, &map.typing)? {
            fixed if fixed.is_empty() => Some(Set::FALSE),
            fixed => map.region.allowed_by(&fixed, budget),
        });
        each.collect()
    }

    pub fn point_of(&self, found: &Counterexample) -> Option<Point> {
        let value = |subject: &Subject| {
            let position = found.rewrite.inputs.iter().position(|input| input.name == subject.name)?;
            if let [Datum::Bits(bits)] = &found.inputs[position][..] { bits.to_u64() } else { None }
        };
        let values = self.vocabulary.subjects.iter().map(value).collect::<Option<_>>()?;
        Some(Point { widths: self.vocabulary.widths_in(&found.rewrite)?, values })
    }
}

impl Vocabulary {
    /// Of each class, in a rewrite whose sizes are fixed.
    fn widths_in(&self, fixed: &Rewrite) -> Option<Vec<u32>> {
        let width = |class: &Class| members(fixed).find(|(name, _)| **name == class.member).map(|(_, it)| it.fixed());
        self.classes.iter().map(|class| width(class).filter(|width| *width <= u64::BITS)).collect()
    }
}

fn words(rewrite: &Rewrite, registers: bool, sizes: &[&str]) -> Option<(Vocabulary, Grammar)> {
    let is_subject = |name: &String| {
        let input = rewrite.inputs.iter().find(|input| input.name == *name);
        input.is_some_and(|input| registers || input.kind == InputKind::Constant)
    };
    let is_too_wide = |width: &Size| width.eval(&rewrite.domain.minima()) > 16 && width.as_constant().is_none();
    let counts = |(name, width): &(&String, &Size)| is_subject(name) || **width != Size::of(1) && !is_too_wide(width);
    let (mut widths, mut classes, mut subjects) = (IndexSet::new(), Vec::new(), Vec::new());
    for (name, width) in members(rewrite).filter(counts) {
        let (class, is_new) = widths.insert_full(width.clone());
        if is_new {
            let size = Some(rewrite.domain.render(width)).filter(|size| sizes.contains(&size.as_str()));
            let width = size.unwrap_or_else(|| format!("width({name})"));
            classes.push(Class { member: name.clone(), width, narrower: Vec::new() });
        }
        subjects.extend(is_subject(name).then(|| Subject {
            name: name.clone(),
            class,
            is_register: name.starts_with('%'),
        }));
    }
    for (class, own) in classes.iter_mut().zip(&widths) {
        let is_narrower =
            |other: &usize| rewrite.domain.lower_bound(&(own - &widths[*other])).is_some_and(|gap| gap > 0);
        class.narrower = (0..widths.len()).filter(is_narrower).collect();
    }
    let leaf = |op: &Op| match op {
        Op::Input(index) => {
            let is_it = |subject: &Subject| subject.name == rewrite.inputs[*index].name && !subject.is_register;
            subjects.iter().position(is_it).map(Form::Subject)
        }
        Op::Size(size) => widths.get_index_of(size).map(Form::Width),
        _ => None,
    };
    let seeds = [&rewrite.source, &rewrite.target]
        .into_iter()
        .flat_map(|body| Expr::all_of(body, |value: Value| widths.get_index_of(int_width(&body[value].ty)?), leaf));
    let seeds: Vec<Rc<Expr>> = seeds.flatten().filter(|seed| seed.cost > 2).collect();
    let minima = rewrite.domain.minima();
    let keeps_one_bit = widths.iter().any(|width| width.as_constant().is_none() && width.eval(&minima) == 1);
    let vocabulary = Vocabulary { subjects, classes, keeps_one_bit };
    (vocabulary.subjects.len() <= MOST_SUBJECTS).then(|| (vocabulary, Grammar::of(rewrite, seeds)))
}
