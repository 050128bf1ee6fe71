//! For each rule of the library, a generated graph on which that rule must fire, and must keep the meaning.

use std::time::Duration;

use indexmap::IndexSet;
use num_bigint::BigUint;
use rayon::prelude::*;

use super::probe::{Planted, random, typings};
use super::{Engine, Proving, Rule, RuleSet, Standing, Target, truth_table};
use crate::eval::{Datum, Ending, Freedom, Machine};
use crate::ir::{Body, LaneOp, Phase, Rewrite, Site, SizeKind, Typing, word};
use crate::prove::Settings;
use crate::syntax::{self, Source};

const PROVING: Proving =
    Proving { settings: Settings { undef: true, only_z3: false }, timeout: Duration::from_secs(20), memory_mb: 400 };

/// The typings that are made of a machine's sizes.
fn usual_typings(rewrite: &Rewrite) -> Vec<Typing> {
    let all = rewrite.domain.vars.iter().fold(vec![vec![]], |all: Vec<Typing>, var| {
        let sizes: &[u32] = if var.kind == SizeKind::Width { &[128, 64, 32, 16, 8] } else { &[1, 2, 3, 4, 8] };
        all.iter().flat_map(|start| sizes.iter().map(move |&size| [&start[..], &[size]].concat())).collect()
    });
    all.into_iter().filter(|typing| rewrite.domain.admits(typing)).collect()
}

impl Engine<'_> {
    /// Whether the only rule fires at these sizes: by hand, or else through the legaliser.
    /// If so, the graph must then compute what it did.
    fn fires(&mut self, typing: &[u32], by_hand: bool) -> Result<bool, String> {
        let rng = &mut fastrand::Rng::with_seed(7);
        let attempt = |engine: &mut Self, planted: Planted| {
            let (mut inputs, is_view) = (IndexSet::new(), by_hand && engine.rules[0].pattern.is_view());
            let read = |engine: &Self| engine.dag[planted.user].args[0];
            let before = engine.dag.extract(&[if is_view { planted.root } else { read(engine) }], &mut inputs);
            if if by_hand { engine.step_at(planted).map(drop) } else { engine.legalise() }.is_err() {
                return Some(Err(format!("it fires without end at {typing:?}")));
            }
            engine.fired_at_root()?;
            let after = engine.dag.extract(&[read(engine)], &mut inputs);
            let mut samples = (0..8).map(|_| inputs.iter().map(|&input| random(rng, engine.dag.ty(input))).collect());
            let wrong = samples.find(|values: &Vec<_>| !agree(&before, &after, values, engine.dag.big_endian));
            Some(wrong.map_or(Ok(true), |values| Err(format!("it changes the meaning at {typing:?} on {values:?}"))))
        };
        self.probe(0, typing, attempt).unwrap_or(Ok(false))
    }
}

/// In each lane that is neither poison nor undef before.
fn agree(before: &Body, after: &Body, inputs: &[Vec<Datum>], big_endian: bool) -> bool {
    let mut choose = |site: Site, freedom: Freedom, width: u32| {
        word::truncate(if freedom == Freedom::Live { site.seed() } else { 0 }.into(), width)
    };
    if let Ending::Undefined(_) = Machine::new(before, inputs, big_endian, &mut |_, _, _| BigUint::ZERO).run().ending {
        return true;
    }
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

fn target(name: &str) -> Target {
    Target::read(&Target::built_in(name).unwrap()).unwrap()
}

/// Why a variant fails, if it does. Else at how many typings it fired, and whether the legaliser ever picks it.
fn probe(name: &str, phase: Phase, rewrite: &Rewrite) -> Result<(usize, bool), String> {
    let rule = || Rule::new(name, phase, Standing::Proved, rewrite.clone());
    let own = rewrite.firing.targets.first().map(String::as_str);
    let [wide, narrow, without_half] = ["generic64", "generic32", "x86"].map(|name| target(own.unwrap_or(name)));
    let (typings, first) = (typings(rewrite), rule()?);
    let lacking = wide.clone().without(&first.rewrite.source[first.pattern.steps[0].0].op);
    let rules = RuleSet::new(vec![first], Some(wide.clone()), PROVING);
    let mut engine = Engine::new(&rules, rewrite.big_endian);
    for typing in &typings {
        if !engine.fires(typing, true)? {
            return Err(format!("it does not fire at {}", rewrite.domain.render_typing(typing)));
        }
    }
    let is_reached = |target: &Target| {
        let rules = RuleSet::new(vec![rule().unwrap()], Some(target.clone()), PROVING);
        let mut engine = Engine::new(&rules, rewrite.big_endian);
        usual_typings(rewrite).iter().map(|typing| engine.fires(typing, false)).find(|fired| *fired != Ok(false))
    };
    let targets = [&wide, &narrow, &without_half, &lacking];
    Ok((typings.len(), phase != Phase::Legalise || targets.into_iter().find_map(is_reached).unwrap_or(Ok(false))?))
}

/// For each rule, how many variants and typings fired.
fn probe_all(file: &Source) -> Vec<Result<[usize; 2], String>> {
    let probe_entry = |entry: &syntax::Entry| {
        let described = |it: &Rewrite| {
            probe(&entry.name, entry.phase, it).map_err(|cause| format!("{} {:?}: {cause}", entry.name, it.variant))
        };
        let results = entry.variants().unwrap().par_iter().map(described).collect::<Result<Vec<_>, _>>()?;
        match results.iter().any(|(typings, is_picked)| *typings > 0 && *is_picked) {
            true => Ok([results.len(), results.iter().map(|(typings, _)| typings).sum()]),
            false => Err(format!("{}: the legaliser never picks it", entry.name)),
        }
    };
    syntax::entries(file).iter().map(probe_entry).collect()
}

#[test]
fn every_rule_fires_and_keeps_the_meaning() {
    let results: Vec<_> = crate::batch::files::library().par_iter().flat_map(probe_all).collect();
    let failures: Vec<&str> = results.iter().filter_map(|result| result.as_ref().err().map(String::as_str)).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    let [variants, typings] = [0, 1].map(|at| results.iter().flatten().map(|counts| counts[at]).sum::<usize>());
    println!("{} rules fired, in {variants} variants and at {typings} typings", results.len());
}

#[test]
fn a_rule_that_can_never_fire_fails() {
    for rule in [
        "%r = add C1, C2\n=>\n%r = C1 + C2",
        "%r = and %x, (shl 1, C)\n=>\n%r = and (shl 1, C), %x",
        "When: C != C\n%r = add %x, C\n=>\n%r = sub %x, -C",
        "For: M > 128\nPhase: legalise\n%r = add i64 %x, %y\n=>\n%r = trunc (add iM (zext %x), (zext %y))",
    ] {
        assert!(probe_all(&Source::new("a.opt", rule))[0].is_err(), "{rule}");
    }
}

#[test]
fn a_rule_that_changes_the_meaning_fails() {
    let results = probe_all(&Source::new("a.opt", "%r = add %x, %y\n=>\n%r = xor %x, %y"));
    assert!(results[0].as_ref().unwrap_err().contains("changes the meaning"));
}

#[test]
fn each_way_in_which_the_matcher_reads_a_node_is_proved() {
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
    let by_table = truth_table::NAMES.into_iter().flat_map(|name| (0..16).map(move |table| (name, table)));
    let by_table = by_table.map(|(name, table)| {
        let plain = truth_table::comparison(name, table).map(|op| format!("{} %a, %b", spelled(op)));
        let (sides, is_constant) =
            ([format!("{name} %a, %b, {table}"), plain.clone().unwrap_or(format!("{}", table & 1))], plain.is_none());
        let back =
            if is_constant { String::new() } else { format!("Name: a\n%r = {}\n=>\n%r = {}\n", sides[1], sides[0]) };
        format!("Name: a\n%r = {}\n=>\n%r = {}\n{back}", sides[0], sides[1])
    });
    let rules = rules + &by_table.collect::<String>();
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
