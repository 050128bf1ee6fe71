//! The formula that says a target fails to refine its source.

use rustc_hash::FxHashMap;

use super::execute::{Call, Identity, Run};
use super::{Answer, Choice, Encoder, Given, Lane, ListedRead, TooLarge};
use crate::ir::{ChoiceId, Flags, InputKind, Op, Repetition, Rewrite, Side, Undef, Value};
use crate::term::{FALSE, TRUE, Term, Terms};

/// The rewrite is right if and only if
///
/// ```text
/// for all inputs, answers and once-made target choices, there are once-made source choices such that
/// for all live target choices, there are live source choices such that `violation` is false.
/// ```
#[derive(Clone)]
pub struct Obligation {
    pub terms: Terms,
    /// `applies && fault`.
    pub violation: Term,
    /// The precondition holds, and the source has no UB.
    pub applies: Term,
    pub fault: Term,
    pub precondition: Term,
    pub undef: Undef,
    pub repetition: Option<Repetition>,
    pub inputs: Vec<Vec<Given>>,
    pub answers: Vec<Answer>,
    /// Whether each call returns.
    pub returns: Vec<(ChoiceId, Term)>,
    pub listed_reads: Vec<ListedRead>,
    /// The variables that say an input is undef, each with the one for its bits otherwise.
    pub undef_flags: Vec<(Term, Term)>,
    /// Those on which `violation` depends.
    pub choices: Vec<Choice>,
    /// Further sites at which the target makes one of those choices.
    pub aliases: Vec<(ChoiceId, Term)>,
    /// The bits that are compared: the source's, then the target's.
    pub compared: Vec<(Term, Term)>,
}

/// Lane counts must be fixed; widths need not be.
pub fn encode(rewrite: &Rewrite, undef: Undef) -> Result<Obligation, TooLarge> {
    obligation(rewrite, Encoder::new(rewrite, undef))
}

/// Fewer runs than [`encode`] allows, so that a violation stands on any reading of LangRef, and can be replayed.
/// The target picks each NaN once, even if an operand is undef. A partly undef lane has at most three values.
pub fn encode_to_refute(rewrite: &Rewrite, undef: Undef) -> Result<Obligation, TooLarge> {
    obligation(rewrite, Encoder { is_for_refuting: true, ..Encoder::new(rewrite, undef) })
}

/// As [`encode`] at fixed sizes, with nothing simplified.
pub fn encode_plainly(rewrite: &Rewrite, undef: Undef) -> Result<Obligation, TooLarge> {
    obligation(rewrite, Encoder { terms: Terms::plain(), ..Encoder::new(rewrite, undef) })
}

fn obligation(rewrite: &Rewrite, mut encoder: Encoder) -> Result<Obligation, TooLarge> {
    let inputs = encoder.inputs(rewrite);
    let target = Run::of(&mut encoder, &rewrite.target, &inputs)?;
    encoder.side = Side::Source;
    let mut source = Run::of(&mut encoder, &rewrite.source, &inputs)?;
    // What an analysis knows holds of every read, so the source may pick one that breaks it.
    let precondition = match rewrite.precondition {
        Some(value) => source.read(&mut encoder, value, ChoiceId::ROOT.slot(0), true)?[0].bits,
        None => TRUE,
    };

    let mut judge = Judge { terms: &mut encoder.terms, compared: Vec::new() };
    let wrong_result = judge.differ(source.returns, &source.results, &target.results);
    let faults = [target.ub, judge.calls_differ(&source.calls, &target.calls), wrong_result];
    let Judge { terms, compared } = judge;
    let (applies, fault) = (terms.and_not(precondition, source.ub), terms.any(faults));
    let violation = terms.and(applies, fault);

    let used = terms.vars_in(&[violation]);
    encoder.choices.retain(|choice| used.binary_search(&choice.var).is_ok());
    let answers = encoder.answers.into_iter().map(|((site, scalar), given)| Answer { site, given, scalar }).collect();
    let undef_flags = encoder
        .undef_flags
        .into_iter()
        .filter(|&(flag, bits)| [flag, bits].iter().all(|&it| encoder.terms.as_var(it).is_some()))
        .collect();
    Ok(Obligation {
        terms: encoder.terms,
        violation,
        applies,
        fault,
        undef_flags,
        returns: encoder.returns.into_iter().collect(),
        precondition,
        undef: encoder.undef,
        repetition: rewrite.repetition.clone(),
        inputs,
        listed_reads: encoder.listed_reads,
        aliases: encoder.aliases,
        answers,
        choices: encoder.choices,
        compared,
    })
}

impl Obligation {
    pub fn choices_of(&self, side: Side) -> impl Iterator<Item = &Choice> {
        self.choices.iter().filter(move |choice| choice.side == side)
    }
}

impl Encoder {
    fn new(rewrite: &Rewrite, undef: Undef) -> Encoder {
        let mut approximations = Vec::new();
        rewrite.target.visit(&mut |node| match node.op {
            Op::Lane(op) | Op::Reduce(op) if op.rounds() => approximations.push(node.flags & Flags::APPROXIMATE),
            _ => {}
        });
        Encoder {
            terms: Terms::new(rewrite.domain.clone()),
            side: Side::Target,
            undef,
            is_for_refuting: false,
            running: Value(0),
            reading: Value(0),
            aliases: Vec::new(),
            listed_reads: Vec::new(),
            target_reads: Default::default(),
            big_endian: rewrite.big_endian,
            choices: Vec::new(),
            chosen: Default::default(),
            answers: Default::default(),
            undef_flags: Default::default(),
            returns: Default::default(),
            approximations,
            chains: Default::default(),
            spelled_reductions: super::chains::spelled_reductions(rewrite),
            work: 0,
        }
    }

    fn inputs(&mut self, rewrite: &Rewrite) -> Vec<Vec<Given>> {
        let inputs = rewrite.inputs.iter().map(|input| {
            let lanes = input.ty.scalars().into_iter().map(|scalar| match input.kind {
                InputKind::Value => self.fresh_given(scalar),
                _ => {
                    let width = self.width_of(scalar);
                    Given { bits: self.terms.fresh(width), poison: FALSE, undef: FALSE, others: None }
                }
            });
            lanes.collect()
        });
        inputs.collect()
    }
}

struct Judge<'a> {
    terms: &'a mut Terms,
    compared: Vec<(Term, Term)>,
}

impl Judge<'_> {
    /// A poison lane of the source allows anything.
    fn differ(&mut self, is_seen: Term, source: &[Lane], target: &[Lane]) -> Term {
        let mut differ = FALSE;
        for (source, target) in source.iter().zip(target) {
            self.compared.push((source.bits, target.bits));
            // Each lane that is left in becomes a case of its own, and most of a long function is unchanged.
            if (source.bits, source.poison) == (target.bits, target.poison) && !self.terms.is_plain() {
                continue;
            }
            let unequal = self.terms.ne(source.bits, target.bits);
            let wrong = self.terms.or(target.poison, unequal);
            let is_defined = self.terms.and_not(is_seen, source.poison);
            let matters = self.terms.and(is_defined, wrong);
            differ = self.terms.or(differ, matters);
        }
        differ
    }

    /// Each side must make the other's calls, in order, the target with refined arguments.
    fn calls_differ(&mut self, source: &[Call], target: &[Call]) -> Term {
        let (mut faults, [in_source, in_target]) = (Vec::new(), [source, target].map(by_identity));
        for (own, others) in [(source, &in_target), (target, &in_source)] {
            for call in own {
                let alike = others.get(&call.identity()).into_iter().flatten();
                let is_matched = self.terms.any(alike.map(|other| other.happens));
                faults.push(self.terms.and_not(call.happens, is_matched));
            }
        }
        for call in source {
            for other in in_target.get(&call.identity()).into_iter().flatten() {
                let both_happen = self.terms.and(call.happens, other.happens);
                faults.push(self.differ(both_happen, &call.args, &other.args));
            }
        }
        self.terms.any(faults)
    }
}

fn by_identity<'c>(calls: &'c [Call<'c>]) -> FxHashMap<Identity<'c>, Vec<&'c Call<'c>>> {
    let mut alike: FxHashMap<Identity, Vec<&Call>> = FxHashMap::default();
    calls.iter().for_each(|call| alike.entry(call.identity()).or_default().push(call));
    alike
}
