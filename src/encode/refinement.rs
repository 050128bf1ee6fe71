//! The formula that says a target fails to refine its source.

use std::collections::VecDeque;

use super::execute::Run;
use super::memory::{GivenWorld, Outside, Pointer, Worlds, memory_differs};
use super::ties::tie_choices;
use super::{Answer, Choice, Encoder, Given, Lane, ListedRead, Sweeper, TooLarge, calls};
use crate::ir::{ChoiceId, Flags, InputKind, Op, Repetition, Rewrite, Side, Type, Undef, Value};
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
    /// The world is a possible one, the precondition holds, and the source has no UB.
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
    /// For each lemma, the bits of its arguments, if each is one lane that is the same at every use.
    pub lemma_arguments: Vec<Option<Vec<Term>>>,
    pub world: GivenWorld,
    /// Parts of `fault` that no counterexample shows, each with what it says of the target.
    pub suspicions: Vec<(Term, &'static str)>,
    /// Whether it counts on a lane's being wholly undef.
    pub assumes_whole_lanes: bool,
    /// Whether it reads bytes from outside, which only [`Undef::Bits`] lets be undef.
    pub omits_undef_bytes: bool,
    /// The target plainly accesses no byte twice.
    pub accesses_are_apart: bool,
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

/// For a rewrite with memory. Worlds that can be replayed are encoded as by [`encode_to_refute`].
pub fn encode_in(rewrite: &Rewrite, undef: Undef, worlds: Worlds) -> Result<Obligation, TooLarge> {
    let encoder = Encoder {
        outside: Outside::new(rewrite, worlds),
        is_for_refuting: worlds.are_replayable(),
        ..Encoder::new(rewrite, undef)
    };
    obligation(rewrite, encoder)
}

/// For a proof with memory, in [`Worlds::Loose`]. A model of it means nothing.
pub fn encode_swept(rewrite: &Rewrite, undef: Undef, sweeper: Box<dyn Sweeper>) -> Result<Obligation, TooLarge> {
    let encoder = Encoder {
        outside: Outside::new(rewrite, Worlds::Loose),
        unpaired: calls::are_as_many(rewrite).then(VecDeque::new),
        sweeper: Some(sweeper),
        ..Encoder::new(rewrite, undef)
    };
    obligation(rewrite, encoder)
}

/// As [`encode`] at fixed sizes, with nothing simplified. Memory cannot do without the simplifier.
pub fn encode_plainly(rewrite: &Rewrite, undef: Undef) -> Result<Obligation, TooLarge> {
    if rewrite.memory.is_some() {
        return encode(rewrite, undef);
    }
    obligation(rewrite, Encoder { terms: Terms::plain(), ..Encoder::new(rewrite, undef) })
}

/// The target alone, with nothing undef.
pub struct Exploration {
    pub terms: Terms,
    /// The world is a possible one, and there is no UB.
    pub applies: Term,
    /// For each [`Op::Explored`], when it is reached and is false.
    pub unexplored: Vec<(Value, Term)>,
}

pub fn explore_target(rewrite: &Rewrite) -> Result<Exploration, TooLarge> {
    let mut encoder = Encoder { outside: Outside::new(rewrite, Worlds::Loose), ..Encoder::new(rewrite, Undef::None) };
    encoder.unpaired = Some(VecDeque::new());
    let inputs = encoder.inputs(rewrite);
    let Run { ub, unexplored, .. } = encoder.run(rewrite, Side::Target, &inputs)?;
    let Encoder { mut terms, outside, .. } = encoder;
    let facts = terms.all(outside.facts);
    Ok(Exploration { applies: terms.and_not(facts, ub), terms, unexplored })
}

fn obligation(rewrite: &Rewrite, mut encoder: Encoder) -> Result<Obligation, TooLarge> {
    let inputs = encoder.inputs(rewrite);
    let mut target = encoder.run(rewrite, Side::Target, &inputs)?;
    encoder.outside.facts.extend(target.unexplored.iter().map(|&(_, is_left)| encoder.terms.not(is_left)));
    let mut source = encoder.run(rewrite, Side::Source, &inputs)?;
    // What an analysis knows holds of every read, so the source may pick one that breaks it.
    let precondition = match rewrite.precondition {
        Some(value) => source.read(&mut encoder, value, ChoiceId::ROOT.slot(0), true)?[0].bits,
        None => TRUE,
    };

    let wrong_result = encoder.differ(source.returns, [&source.results, &target.results], &source.result_types);
    let mut faults =
        vec![target.ub, encoder.calls_differ(&source.calls, &target.calls), wrong_result, encoder.queries_differ()];
    faults.extend(source.unexplored.iter().map(|(_, is_left)| is_left));
    if rewrite.memory.is_some() {
        (source.reached, target.reached) = (FALSE, FALSE);
        faults.push(memory_differs(&mut encoder, &mut source, &mut target)?);
    }
    if encoder.outside.worlds == Worlds::Anywhere {
        encoder.keep_allocations_apart();
    }
    encoder.spend(0)?;
    let argument =
        |&(side, value): &(Side, Value)| match if side == Side::Source { &source } else { &target }.settled(value)? {
            [lane] => Some(lane.bits),
            _ => None,
        };
    let lemma_arguments = rewrite.lemmas.iter().map(|lemma| lemma.arguments.iter().map(argument).collect()).collect();
    let accesses_are_apart = target.history.as_ref().is_some_and(|it| it.touches_are_apart(&mut encoder.terms));
    let Outside { facts, suspicions, given: world, assumes_whole_lanes, omits_undef_bytes, .. } = encoder.outside;
    faults.extend(suspicions.iter().map(|(suspicion, _)| suspicion));
    let terms = &mut encoder.terms;
    let premise = facts.into_iter().fold(precondition, |all, fact| terms.and(all, fact));
    let (mut applies, mut fault) = (terms.and_not(premise, source.ub), terms.any(faults));
    if let Some(nesting) = &rewrite.nesting {
        let ties = tie_choices(&mut encoder.choices, terms, &rewrite.source, nesting);
        for term in [&mut applies, &mut fault].into_iter().filter(|_| !ties.is_empty()) {
            *term = terms.substitute(*term, &ties);
        }
    }
    let violation = terms.and(applies, fault);

    let used = terms.vars_in(&[violation]);
    encoder.choices.retain(|choice| used.binary_search(&choice.var).is_ok());
    let answers =
        encoder.answers.into_iter().map(|((site, scalar), given)| Answer { site, given, scalar, question: None });
    let answers = answers.chain(encoder.query_answers).collect();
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
        compared: encoder.compared,
        lemma_arguments,
        world,
        suspicions,
        assumes_whole_lanes,
        omits_undef_bytes,
        accesses_are_apart,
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
            queries: Vec::new(),
            query_answers: Vec::new(),
            unpaired: None,
            sweeper: None,
            paths: Default::default(),
            following: Default::default(),
            outside: Outside::new(rewrite, Worlds::All),
            compared: Vec::new(),
            approximations,
            numbers: Default::default(),
            chains: Default::default(),
            spelled_reductions: super::chains::spelled_reductions(rewrite),
            size: Default::default(),
        }
    }

    fn inputs(&mut self, rewrite: &Rewrite) -> Vec<Vec<Given>> {
        let inputs = rewrite.inputs.iter().map(|input| {
            let lanes = input.ty.scalars().into_iter().map(|scalar| match input.kind {
                InputKind::Value => self.fresh_given(scalar),
                _ => Given { bits: self.fresh_lane(scalar), poison: FALSE, undef: FALSE, others: None },
            });
            lanes.collect()
        });
        inputs.collect()
    }

    fn run<'a>(&mut self, rewrite: &'a Rewrite, side: Side, inputs: &[Vec<Given>]) -> Result<Run<'a>, TooLarge> {
        self.side = side;
        let mut inputs = inputs.to_vec();
        for (position, (lanes, input)) in
            inputs.iter_mut().zip(&rewrite.inputs).enumerate().filter(|_| rewrite.memory.is_some())
        {
            for (lane, scalar) in lanes.iter_mut().zip(input.ty.scalars()) {
                *lane = scalar.tracked_space().map_or(*lane, |space| self.as_parameter(*lane, position, space));
            }
        }
        Run::of(self, rewrite.body(side), inputs, rewrite.memory.is_some())
    }

    /// A poison lane of the source allows anything.
    pub(super) fn differ(&mut self, is_seen: Term, [source, target]: [&[Lane]; 2], types: &[&Type]) -> Term {
        let mut differ = FALSE;
        for ((source, target), scalar) in source.iter().zip(target).zip(types.iter().flat_map(|ty| ty.scalars())) {
            let pointers = scalar
                .tracked_space()
                .map(|space| [source, target].map(|it| Pointer::of(&mut self.terms, it.bits, space)));
            self.compared
                .push(pointers.map_or((source.bits, target.bits), |[old, new]| (old.at.address, new.at.address)));
            // Each lane that is left in becomes a case of its own, and most of a long function is unchanged.
            if (source.bits, source.poison) == (target.bits, target.poison) && !self.terms.is_plain() {
                continue;
            }
            let unequal = match pointers {
                Some([old, new]) => {
                    self.suspect_leaked_lane(is_seen, [source, target], old.at.space);
                    self.pointers_differ(old, new)
                }
                None => self.terms.ne(source.bits, target.bits),
            };
            let wrong = self.terms.or(target.poison, unequal);
            let is_defined = self.terms.and_not(is_seen, source.poison);
            let matters = self.terms.and(is_defined, wrong);
            differ = self.terms.or(differ, matters);
        }
        differ
    }
}
