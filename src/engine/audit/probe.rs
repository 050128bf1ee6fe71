//! Makes graphs on which a rule ought to fire: its source, at several types, with inputs that meet its conditions.

use indexmap::IndexSet;
use num_bigint::BigUint;

use crate::engine::graph::build::{Builder, Template};
use crate::engine::graph::dag::{Args, Id, Kind, Place, Trust};
use crate::engine::graph::tables::width;
use crate::engine::passes::stage::Stage;
use crate::engine::rules::pattern::Step;
use crate::engine::{Cycle, Engine};
use crate::eval::Datum;
use crate::ir::{
    Body, Claim, Exit, Flags, InputKind, LaneOp, Node, Op, Phase, Question, Rewrite, Scalar, Size, Span, Type, Typing,
    word,
};
use crate::prove::{self, Prover, Settings, Verdict, schedule};

/// Widths and lane counts. A rule on double words meets i128 at 64.
const SIZES: [(u32, u32); 6] = [(8, 1), (64, 1), (128, 1), (32, 4), (16, 3), (128, 2)];
const TRIES: usize = 60;
const MOST_DEPTH: u32 = 200;
pub const ROOT: Place = Place { block: 0, stretch: 0, statement: 1 };

/// The least typing at or above each of `SIZES`, as far as the rule allows.
pub fn typings(rewrite: &Rewrite) -> IndexSet<Typing> {
    SIZES.into_iter().filter_map(|(width, lanes)| prove::typing_near(&rewrite.domain, width, lanes)).collect()
}

/// Corner values, or now and then zeros, or lanes that count upward, as a mask's do.
pub fn random(rng: &mut fastrand::Rng, ty: &Type) -> Vec<Datum> {
    let start = (ty.lane_count() > 1 && rng.u8(..3) == 0).then(|| rng.usize(..2) * ty.lane_count());
    if rng.u8(..8) == 0 {
        return vec![Datum::Bits(BigUint::ZERO); ty.scalars().len()];
    }
    let lanes = ty.scalars().into_iter().map(|scalar| scalar.width().fixed()).enumerate();
    lanes
        .map(|(lane, width)| {
            Datum::Bits(start.map_or_else(|| word::corner(rng, width), |it| word::truncate((it + lane).into(), width)))
        })
        .collect()
}

/// Inputs that meet the precondition and the guard: those that refute a target which is always UB.
fn witness(fixed: &Rewrite, prover: &Prover) -> Option<Vec<Vec<Datum>>> {
    let mut rewrite = Rewrite { target: Body::default(), ..fixed.clone() };
    if let Some((fact, guard)) = fixed.precondition.or(fixed.firing.guard).zip(fixed.firing.guard) {
        let both = Node::new(Op::Lane(LaneOp::And), vec![fact, guard], Type::int(1), Span::default());
        rewrite.precondition = Some(rewrite.source.push(both));
        rewrite.source.blocks[0].nodes.end += 1;
    }
    rewrite.target.end_block(Exit::Unreachable, Span::default());
    rewrite.inputs.iter_mut().filter(|it| it.kind == InputKind::Value).for_each(|it| it.kind = InputKind::Defined);
    let prover = Prover { settings: Settings { schedule: &schedule::Z3_ALONE, ..prover.settings }, ..prover.clone() };
    let verdict = prover.decide(&Claim::of_rule(vec![rewrite]), &prover.budget("precondition", prover.time_limit));
    if let Verdict::Refuted(found) = verdict { Some(found.inputs) } else { None }
}

/// Whether the values of its inputs can decide if it fires.
pub fn has_choices(rewrite: &Rewrite) -> bool {
    rewrite.precondition.or(rewrite.firing.guard).is_some()
        || rewrite.inputs.iter().any(|it| it.kind != InputKind::Value)
}

/// A rule's source in the graph.
#[derive(Clone, Copy)]
pub struct Planted {
    pub rule: usize,
    pub root: Id,
    /// It stands for the rest of the program.
    pub user: Id,
}

impl Engine<'_> {
    fn apply(&mut self, op: Op, ty: &Type, args: [Id; 2], place: Place) -> Id {
        let (code, ty) = (self.dag.tables.code(&op), self.dag.tables.ty(ty));
        self.dag.operation(code, Flags::empty(), ty, Args::from_slice(&args), place)
    }

    /// The rule's source, and what reads it. With `pins`, the analyses know each register's value.
    fn plant(
        &mut self,
        rule: usize,
        fixed: &Rewrite,
        source: &Template,
        values: Vec<Vec<Datum>>,
        pins: bool,
    ) -> Planted {
        self.dag.clear(0);
        self.events.clear();
        self.most_depth = MOST_DEPTH;
        let must_be_constant = |index: usize| {
            let asks = |question| matches!(question, Question::IsConstant(it, true) if fixed.source[it].op == Op::Input(index));
            fixed.firing.questions.iter().any(|(_, question)| asks(*question))
        };
        let inputs = fixed.inputs.iter().zip(values.clone()).enumerate().map(|(index, (input, lanes))| {
            let (ty, outside) = (self.dag.tables.ty(&input.ty), Place::default());
            let zero = self.dag.constant(ty, vec![Datum::Bits(BigUint::ZERO); lanes.len()]);
            let (constant, given) = (
                self.dag.constant(ty, lanes),
                self.dag.add(Kind::Given(Trust::Defined), Flags::empty(), ty, Args::new(), outside),
            );
            Some(match input.kind {
                InputKind::Constant => constant,
                _ if input.ty == Type::Void => given,
                _ if must_be_constant(index) => constant,
                InputKind::Defined if pins => constant,
                _ if pins && input.ty.element().is_some_and(|it| it.format().is_none()) => {
                    let cleared = self.apply(Op::Lane(LaneOp::And), &input.ty, [given, zero], outside);
                    self.apply(Op::Lane(LaneOp::Or), &input.ty, [cleared, constant], outside)
                }
                _ => given,
            })
        });
        let inputs: Vec<Option<Id>> = inputs.collect();
        let (mut builder, steps) = (Builder::new(source, &inputs, ROOT), &self.rules[rule].pattern.steps);
        steps
            .iter()
            .filter(|(_, step)| *step == Step::Constant)
            .for_each(|(value, _)| _ = builder.build(&mut self.dag, *value));
        builder.folds = false;
        let root = builder.build(&mut self.dag, steps[0].0);
        let (ty, after) = (self.dag.ty(root).clone(), Place { statement: 2, ..ROOT });
        let read = fixed.firing.questions.iter().fold(root, |read, (answer, question)| {
            match (question, &fixed.source[*answer].op) {
                (Question::DemandedBits(_), Op::Input(index)) => {
                    let mask = self.dag.constant(self.dag[root].ty, vec![values[*index][0].clone(); ty.lane_count()]);
                    self.apply(Op::Lane(LaneOp::And), &ty, [read, mask], after)
                }
                (Question::DemandedLanes(_), Op::Input(index)) => {
                    let is_read = |(lane, truth): (u32, &Datum)| (*truth != Datum::Bits(BigUint::ZERO)).then_some(lane);
                    let mask: Vec<Option<u32>> = (0..).zip(&values[*index]).map(is_read).collect();
                    self.apply(Op::Shuffle(mask), &ty, [read, read], after)
                }
                _ => read,
            }
        });
        let read = if self.rules[rule].pattern.is_view() {
            self.apply(Op::Lane(LaneOp::Sub), &ty, [root, root], ROOT)
        } else {
            read
        };
        let user = self.dag.add(Kind::Use, Flags::empty(), self.dag[read].ty, Args::from_elem(read, 1), after);
        self.dag.remove_dead();
        Planted { rule, root, user }
    }

    /// Plants the rule's source with one set of inputs after another, until `attempt` gives something.
    pub fn probe<T>(
        &mut self,
        rule: usize,
        typing: &[u32],
        mut attempt: impl FnMut(&mut Self, Planted) -> Option<T>,
    ) -> Option<T> {
        let (fixed, rng) = (self.rules[rule].rewrite.at(typing), &mut fastrand::Rng::with_seed(7));
        let source = Template::new(fixed.source.clone(), &mut self.dag);
        let written = self.rules[rule].claim().inputs.len();
        (0..if has_choices(self.rules[rule].claim()) { TRIES } else { 1 }).find_map(|number| {
            let claim = || self.rules[rule].claim().at(typing);
            let solved = (number == TRIES - 1).then(|| witness(&claim(), &self.rules.prover)).flatten();
            let mut values =
                solved.unwrap_or_else(|| fixed.inputs[..written].iter().map(|it| random(rng, &it.ty)).collect());
            // The rest are a state of memory, and offsets from bases.
            values
                .extend(fixed.inputs[written..].iter().map(|it| vec![Datum::Bits(BigUint::ZERO); it.ty.lane_count()]));
            let planted = self.plant(rule, &fixed, &source, values, number >= TRIES / 2);
            attempt(self, planted)
        })
    }

    /// Takes one step at the root, as the rule's phase would. Gives the rule that fired, if one did.
    pub fn step_at(&mut self, Planted { rule, root, user }: Planted) -> Result<Option<usize>, Cycle> {
        match self.rules[rule].phase {
            Phase::Legalise if self.rules[rule].pattern.is_view() => {
                let (whole, reader) = (self.dag.ty(root).clone(), self.dag[user].args[0]);
                let half = whole.with_element(Scalar::Int(Size::of(width(&whole) / 2)));
                self.view(root, reader, [&whole, &half]).into_iter().for_each(|view| self.dag[user].args[0] = view);
            }
            _ if self.dag.op(root).is_none() => {}
            Phase::Legalise => _ = self.fire_best(root, root, None, |_| true)?,
            Phase::Emit => _ = self.simplify(root, Stage::Emit)?,
            _ => _ = self.simplify(root, Stage::Select)?,
        }
        Ok(self.fired_at_root())
    }

    pub fn fired_at_root(&self) -> Option<usize> {
        self.events.iter().filter(|event| event.statement == ROOT.statement).find_map(|event| event.rule)
    }
}
