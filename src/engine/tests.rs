//! For each rule of the library, a generated graph on which that rule must fire, and must keep the meaning.

use std::time::Duration;

use indexmap::IndexSet;
use num_bigint::BigUint;
use rayon::prelude::*;

use super::build::{Builder, Template, width};
use super::combine::Stage;
use super::dag::{Args, Id, Kind, Place, Trust};
use super::pattern::Step;
use super::{Engine, Proving, Rule, RuleSet, Standing, Target};
use crate::eval::{Datum, Ending, Freedom, Machine};
use crate::ir::{
    Body, Condition, Exit, Flags, InputKind, LaneOp, Op, Phase, Question, Rewrite, Site, Size, SizeKind, Span, Type,
    Typing, word,
};
use crate::prove::{self, Budget, Settings, Verdict};
use crate::syntax::{self, Claim, Source};

const PROVING: Proving =
    Proving { settings: Settings { undef: true, only_z3: false }, timeout: Duration::from_secs(20), memory_mb: 400 };
/// Widths and lane counts. A rule on double words meets i128 at 64.
const SIZES: [(u32, u32); 6] = [(8, 1), (64, 1), (128, 1), (32, 4), (16, 3), (128, 2)];
const TRIES: usize = 60;
const ROOT: Place = Place { block: 0, stretch: 0, statement: 1 };

/// The least typing at or above each of `SIZES`, as far as the rule allows.
fn typings(rewrite: &Rewrite) -> IndexSet<Typing> {
    let near = |(width, lanes): (u32, u32)| {
        let domain = rewrite.domain.all_vars().fold(rewrite.domain.clone(), |domain, var| {
            let least = if domain.vars[var.0].kind == SizeKind::Width { width } else { lanes };
            let raised = domain.with(Condition::at_least(&Size::var(var), &Size::of(least)));
            if prove::first_typing(&raised).is_some() { raised } else { domain }
        });
        prove::first_typing(&domain)
    };
    SIZES.into_iter().filter_map(near).collect()
}

/// The typings that are made of a machine's sizes.
fn usual_typings(rewrite: &Rewrite) -> Vec<Typing> {
    let all = rewrite.domain.vars.iter().fold(vec![vec![]], |all: Vec<Typing>, var| {
        let sizes: &[u32] = if var.kind == SizeKind::Width { &[128, 64, 32, 16, 8] } else { &[1, 2, 3, 4, 8] };
        all.iter().flat_map(|start| sizes.iter().map(move |&size| [&start[..], &[size]].concat())).collect()
    });
    all.into_iter().filter(|typing| rewrite.domain.admits(typing)).collect()
}

/// Corner values, or now and then lanes that count upward, as a mask's do.
fn random(rng: &mut fastrand::Rng, ty: &Type) -> Vec<Datum> {
    let start = (ty.lane_count() > 1 && rng.u8(..3) == 0).then(|| rng.usize(..2) * ty.lane_count());
    let lanes = ty.scalars().into_iter().map(|scalar| scalar.width().fixed()).enumerate();
    lanes
        .map(|(lane, width)| {
            Datum::Bits(start.map_or_else(|| word::corner(rng, width), |it| word::truncate((it + lane).into(), width)))
        })
        .collect()
}

/// Inputs that meet the precondition: those that refute a target which is always UB.
fn witness(fixed: &Rewrite) -> Option<Vec<Vec<Datum>>> {
    let mut rewrite = Rewrite { target: Body::default(), ..fixed.clone() };
    rewrite.target.end_block(Exit::Unreachable, Span::default());
    rewrite.inputs.iter_mut().filter(|it| it.kind == InputKind::Value).for_each(|it| it.kind = InputKind::Defined);
    let (claim, settings) = (
        Claim { variants: vec![rewrite], erased: vec![], is_rule: true },
        Settings { only_z3: true, ..PROVING.settings },
    );
    if let Verdict::Refuted(found) = prove::prove(&claim, settings, &Budget::new(PROVING.timeout, 400)) {
        Some(found.inputs)
    } else {
        None
    }
}

impl Engine<'_> {
    fn apply(&mut self, op: Op, ty: &Type, args: [Id; 2], place: Place) -> Id {
        let (code, ty) = (self.dag.tables.code(&op), self.dag.tables.ty(ty));
        self.dag.operation(code, Flags::empty(), ty, Args::from_slice(&args), place)
    }

    /// The rule's source, and what reads it. With `pins`, the analyses know each register's value.
    fn plant(&mut self, fixed: &Rewrite, source: &Template, values: Vec<Vec<Datum>>, pins: bool) -> (Id, Id) {
        self.dag.clear(0);
        self.events.clear();
        self.most_depth = 100;
        let inputs = fixed.inputs.iter().zip(values).map(|(input, lanes)| {
            let (ty, outside) = (self.dag.tables.ty(&input.ty), Place::default());
            let zero = self.dag.constant(ty, vec![Datum::Bits(BigUint::ZERO); lanes.len()]);
            let (constant, given) = (
                self.dag.constant(ty, lanes),
                self.dag.add(Kind::Given(Trust::Defined), Flags::empty(), ty, Args::new(), outside),
            );
            Some(match input.kind {
                InputKind::Constant => constant,
                InputKind::Defined if pins => constant,
                _ if pins && input.ty.element().is_some_and(|it| it.format().is_none()) => {
                    let cleared = self.apply(Op::Lane(LaneOp::And), &input.ty, [given, zero], outside);
                    self.apply(Op::Lane(LaneOp::Or), &input.ty, [cleared, constant], outside)
                }
                _ => given,
            })
        });
        let inputs: Vec<Option<Id>> = inputs.collect();
        let (mut builder, steps) = (Builder::new(source, &inputs, ROOT), &self.rules[0].pattern.steps);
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
                    let lane = self.dag.lanes(inputs[*index].unwrap()).unwrap()[0].clone();
                    let mask = self.dag.constant(self.dag[root].ty, vec![lane; ty.lane_count()]);
                    self.apply(Op::Lane(LaneOp::And), &ty, [read, mask], after)
                }
                (Question::DemandedLanes(_), _) => {
                    let last = self.dag.lane_index((ty.lane_count() - 1).max(1));
                    self.apply(Op::ExtractElement, &Type::Scalar(ty.element().unwrap().clone()), [read, last], after)
                }
                _ => read,
            }
        });
        let read = if self.rules[0].pattern.is_view() {
            self.apply(Op::Lane(LaneOp::Sub), &ty, [root, root], ROOT)
        } else {
            read
        };
        let user = self.dag.add(Kind::Use, Flags::empty(), self.dag[read].ty, Args::from_elem(read, 1), after);
        self.dag.remove_dead();
        (root, user)
    }

    /// Fires the rule on `root`: through the legaliser if there is a target, and else by hand.
    fn run(&mut self, root: Id, user: Id, by_hand: bool) -> bool {
        match self.rules[0].phase {
            Phase::Legalise if !by_hand => self.legalise().unwrap(),
            Phase::Legalise if self.rules[0].pattern.is_view() => {
                let (whole, reader) = (self.dag.ty(root).clone(), self.dag[user].args[0]);
                let half = whole.with_element(crate::ir::Scalar::Int(Size::of(width(&whole) / 2)));
                self.view(root, reader, [&whole, &half]).into_iter().for_each(|view| self.dag[user].args[0] = view);
            }
            Phase::Legalise => _ = self.dag.op(root).is_some() && self.fire_best(root, root, None, |_| true).unwrap(),
            Phase::Emit => _ = self.simplify(root, Stage::Emit).unwrap(),
            _ => _ = self.simplify(root, Stage::Select).unwrap(),
        }
        self.events.iter().any(|event| event.rule.is_some() && event.statement == ROOT.statement)
    }

    /// Whether the rule fires at these sizes. If so, the graph must then compute what it did.
    fn fires(&mut self, typing: &[u32], by_hand: bool) -> bool {
        let (fixed, rng) = (self.rules[0].rewrite.at(typing), &mut fastrand::Rng::with_seed(7));
        let source = Template::new(fixed.source.clone(), &mut self.dag);
        let has_choices = fixed.precondition.is_some() || fixed.inputs.iter().any(|it| it.kind == InputKind::Constant);
        (0..if has_choices { TRIES } else { 1 }).any(|attempt| {
            let solved = (by_hand && attempt == TRIES - 1).then(|| witness(&fixed)).flatten();
            let values = solved.unwrap_or_else(|| fixed.inputs.iter().map(|input| random(rng, &input.ty)).collect());
            let (root, user) = self.plant(&fixed, &source, values, attempt >= TRIES / 2);
            let (mut inputs, is_view) = (IndexSet::new(), by_hand && self.rules[0].pattern.is_view());
            let before = self.dag.extract(&[if is_view { root } else { self.dag[user].args[0] }], &mut inputs);
            let has_fired = self.run(root, user, by_hand);
            let after = self.dag.extract(&[self.dag[user].args[0]], &mut inputs);
            for _ in (0..8).filter(|_| has_fired) {
                let values: Vec<Vec<Datum>> = inputs.iter().map(|&input| random(rng, self.dag.ty(input))).collect();
                assert!(
                    agree(&before, &after, &values, fixed.big_endian),
                    "{} {:?} at {typing:?} on {values:?}",
                    self.rules[0].name,
                    fixed.variant
                );
            }
            has_fired
        })
    }
}

/// In each lane that is neither poison nor undef before.
fn agree(before: &Body, after: &Body, inputs: &[Vec<Datum>], big_endian: bool) -> bool {
    let mut choose = |site: Site, freedom: Freedom, width: u32| {
        word::truncate(if freedom == Freedom::Live { site.seed() } else { 0 }.into(), width)
    };
    let is_nan = |bits: &Option<BigUint>| {
        let format = before[before.results()[0]].ty.element().and_then(|it| it.format());
        format.zip(bits.as_ref()).is_some_and(|(format, bits)| format.is_nan(bits.try_into().unwrap()))
    };
    match [before, after].map(|body| Machine::new(body, inputs, big_endian, &mut choose).run().ending) {
        [Ending::Returned(old), Ending::Returned(new)] => old[0].iter().zip(&new[0]).all(|(old, new)| {
            old.varies || old.bits.is_none() || old.bits == new.bits || is_nan(&old.bits) && is_nan(&new.bits)
        }),
        [old, _] => matches!(old, Ending::Undefined(_)),
    }
}

/// Why the rule fails, if it does.
fn probe(name: &str, phase: Phase, rewrite: &Rewrite) -> Result<usize, String> {
    let rule = || Rule::new(name, phase, Standing::Proved, rewrite.clone());
    let own = rewrite.firing.targets.first().map(String::as_str);
    let [wide, narrow] =
        ["generic64", "generic32"].map(|name| Target::read(&Target::built_in(own.unwrap_or(name)).unwrap()).unwrap());
    let (typings, first) = (typings(rewrite), rule()?);
    let lacking = wide.clone().without(&first.rewrite.source[first.pattern.steps[0].0].op);
    let rules = RuleSet::new(vec![first], Some(wide.clone()), PROVING);
    let mut engine = Engine::new(&rules, rewrite.big_endian);
    if let Some(typing) = typings.iter().find(|typing| !engine.fires(typing, true)) {
        return Err(format!("it does not fire at {}", rewrite.domain.render_typing(typing)));
    }
    let is_reached = |target: &Target| {
        let rules = RuleSet::new(vec![rule().unwrap()], Some(target.clone()), PROVING);
        let mut engine = Engine::new(&rules, rewrite.big_endian);
        usual_typings(rewrite).iter().any(|typing| engine.fires(typing, false))
    };
    if phase == Phase::Legalise && ![&wide, &narrow, &lacking].into_iter().any(is_reached) {
        return Err("the legaliser never picks it".to_owned());
    }
    Ok(typings.len())
}

fn probe_all(file: &Source) -> Vec<Result<usize, String>> {
    let probe_entry = |entry: &syntax::Entry| {
        let described = |it: &Rewrite| {
            probe(&entry.name, entry.phase, it).map_err(|cause| format!("{} {:?}: {cause}", entry.name, it.variant))
        };
        entry.variants().unwrap().par_iter().map(described).collect::<Vec<_>>()
    };
    syntax::entries(file).iter().flat_map(probe_entry).collect()
}

#[test]
fn every_rule_fires_and_keeps_the_meaning() {
    let results: Vec<_> = crate::batch::files::library().par_iter().flat_map(probe_all).collect();
    let failures: Vec<&str> = results.iter().filter_map(|result| result.as_ref().err().map(String::as_str)).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    println!("{} variants fired at {} typings", results.len(), results.iter().flatten().sum::<usize>());
}

#[test]
fn a_rule_that_can_never_fire_fails() {
    for rule in [
        "%r = add C1, C2\n=>\n%r = C1 + C2",
        "%r = and %x, (shl 1, C)\n=>\n%r = and (shl 1, C), %x",
        "When: C != C\n%r = add %x, C\n=>\n%r = sub %x, -C",
        "Phase: legalise\n%r = icmp ne i1 %x, false\n=>\n%r = lo (build_pair %x, false)",
    ] {
        assert!(probe_all(&Source::new("a.opt", rule))[0].is_err(), "{rule}");
    }
}

#[test]
#[should_panic(expected = "wrong [] at")]
fn a_rule_that_changes_the_meaning_fails() {
    probe_all(&Source::new("a.opt", "Name: wrong\n%r = add %x, %y\n=>\n%r = xor %x, %y"));
}

#[test]
fn each_commutation_that_the_matcher_makes_is_proved() {
    use crate::ir::{FloatPredicate, IntPredicate};
    let spelled = |op: LaneOp| match op {
        LaneOp::ICmp(predicate) => format!("icmp {}", predicate.name()),
        LaneOp::FCmp(predicate) => format!("fcmp {}", predicate.name()),
        _ => op.name().to_owned(),
    };
    let comparisons =
        IntPredicate::ALL.map(LaneOp::ICmp).into_iter().chain((0..16).map(|it| LaneOp::FCmp(FloatPredicate(it))));
    let ops = LaneOp::rule_names().filter_map(LaneOp::in_rules).chain(comparisons);
    let rules: String = ops
        .filter_map(|op| {
            Some(format!("Name: a\n%r = {} %a, %b\n=>\n%r = {} %b, %a\n", spelled(op), spelled(op.commuted()?)))
        })
        .collect();
    let outcomes = crate::verify("a.opt", &rules, &crate::Options::default());
    assert!(outcomes.len() > 40 && outcomes.iter().all(|it| it.verdict == crate::Verdict::Proved), "{outcomes:?}");
}

#[test]
fn validation_refutes_the_work_of_a_wrong_rule() {
    let rules = Source::new("a.opt", "%r = add %x, %y\n=>\n%r = xor %x, %y");
    let wrong =
        Rule::new("wrong", Phase::Combine, Standing::Proved, syntax::entries(&rules)[0].variants().unwrap().remove(0));
    let blocks = "%s = add i8 %x, 1\nbr label %next\nnext:\n%r = mul i8 %s, 3\nret i8 %r";
    let file = Source::new("a.ll", &format!("define i8 @f(i8 %x) {{\n{blocks}\n}}"));
    let requests = super::Requests { claims: true, ..Default::default() };
    let done = super::rewrite(&file, &RuleSet::new(vec![wrong.unwrap()], None, PROVING), |_| true, requests, 1)
        .unwrap()
        .record;
    let outcomes = crate::batch::rewriting::validate(&file, &done, &crate::Options::default());
    assert_eq!(outcomes.iter().map(|it| (it.line, it.verdict)).collect::<Vec<_>>(), [(4, crate::Verdict::Refuted)]);
}
