//! The formula that says a target fails to refine its source.

use rustc_hash::FxHashMap;

use super::execute::{Call, Identity, Run};
use super::{Choice, Encoder, Lane, TooLarge};
use crate::ir::{Flags, InputKind, Op, Rewrite, Side, Site};
use crate::term::{FALSE, TRUE, Term, Terms, Width};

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
    pub inputs: Vec<Vec<Lane>>,
    /// What the callees do.
    pub answers: Vec<(Site, Term)>,
    /// The answers that say whether a call returns.
    pub returns: Vec<Term>,
    /// The variables that say an input is undef, each with the one for its bits otherwise.
    pub undef_flags: Vec<(Term, Term)>,
    /// Those on which `violation` depends.
    pub choices: Vec<Choice>,
    /// The bits that are compared: the source's, then the target's.
    pub compared: Vec<(Term, Term)>,
}

/// Lane counts must be fixed; widths need not be.
pub fn encode(rewrite: &Rewrite, undef_inputs: bool) -> Result<Obligation, TooLarge> {
    let mut encoder = Encoder::new(rewrite, undef_inputs);
    let inputs = encoder.inputs(rewrite);
    let target = Run::of(&mut encoder, &rewrite.target, &inputs)?;
    encoder.side = Side::Source;
    let mut source = Run::of(&mut encoder, &rewrite.source, &inputs)?;
    // What an analysis knows holds of every read, so the source may pick one that breaks it.
    let precondition = match rewrite.precondition {
        Some(value) => source.read(&mut encoder, value, Site::ROOT.slot(0), true)?[0].bits,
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
    let answers = encoder.answers.into_iter().map(|((site, _), var)| (site, var)).collect();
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
        returns: encoder.returns,
        precondition,
        inputs,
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
    fn new(rewrite: &Rewrite, undef_inputs: bool) -> Encoder {
        let mut approximations = Vec::new();
        rewrite.target.visit(&mut |node| match node.op {
            Op::Lane(op) | Op::Reduce(op) if op.rounds() => approximations.push(node.flags & Flags::APPROXIMATE),
            _ => {}
        });
        Encoder {
            terms: Terms::new(rewrite.domain.clone()),
            side: Side::Target,
            undef_inputs,
            big_endian: rewrite.big_endian,
            choices: Vec::new(),
            chosen: Default::default(),
            answers: Default::default(),
            undef_flags: Default::default(),
            returns: Vec::new(),
            approximations,
            chains: Default::default(),
            work: 0,
        }
    }

    fn inputs(&mut self, rewrite: &Rewrite) -> Vec<Vec<Lane>> {
        let inputs = rewrite.inputs.iter().map(|input| {
            let lanes = input.ty.scalars().into_iter().map(|scalar| {
                let width = self.width_of(scalar);
                let bits = self.terms.fresh(width);
                let mut flag = |wanted: bool| {
                    if wanted && input.kind == InputKind::Value { self.terms.fresh(Width::BOOL) } else { FALSE }
                };
                Lane { bits, poison: flag(true), undef: flag(self.undef_inputs) }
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
            if (source.bits, source.poison) == (target.bits, target.poison) {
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
