//! Every order in which something is tried, and every slice of time. Nothing here bears on soundness.

mod formulas;

use std::time::Duration;

pub use formulas::*;

use crate::encode::Worlds;
use crate::ir::Undef;
use crate::prove::budget::Slice;
use crate::prove::methods::clause_learning::ClauseLearning;
use crate::prove::methods::diagrams::Diagrams;
use crate::prove::methods::method::{Step, step};
use crate::prove::methods::restated::Restated;
use crate::prove::methods::sampling::Sampling;
use crate::prove::methods::z3::Z3;
use crate::prove::transform::forms::{self};
use crate::prove::transform::window::Window;

/// What is asked of a proof, and how to go about it.
#[derive(Clone, Copy)]
pub struct Settings {
    pub undef: Undef,
    /// How many times a bounded check repeats each loop.
    pub unroll: u32,
    pub schedule: &'static Schedule,
}

// ---- A claim

/// The stages that a claim goes through, in this order.
#[derive(Debug)]
pub struct Schedule {
    /// It sets apart the results in a cache.
    pub name: &'static str,
    /// For faults in all the variants, before any proof, so that a hard variant cannot hide a wrong one.
    pub first_search: Option<Slice>,
    /// What the proofs get where there are several variants or lane counts. If they fail, the rest is for a longer search.
    pub before_last_search: Slice,
    /// For a proof with the annotations erased. Its time is shared among the variants.
    pub erasure: Option<Slice>,
    pub lane_routes: &'static [LaneRoute],
    pub width_routes: &'static [WidthRoute],
    pub undef_route: UndefRoute,
    /// For faults past the widths that were proved one by one.
    pub wide_search: Option<Slice>,
    /// For faults at the lane counts that a proof leaves out and that the text suggests.
    pub lane_search: Option<Slice>,
    /// For a fault that only the wrapping of a size hides.
    pub exact_sizes: Option<Slice>,
    /// After a counterexample at i1.
    pub wider_counterexample: Option<Slice>,
    pub safe_widths: Option<Slice>,
    pub repair: Option<Slice>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LaneRoute {
    OneLane,
    LaneIndex,
    /// For a fault at the counts that the first search had no time for.
    Search,
    EachCount,
}

#[derive(Clone, Copy, Debug)]
pub enum WidthRoute {
    /// The target is the source under other names.
    Unchanged,
    /// Briefly, for a domain that has only a few.
    EachOfFew,
    AllAtOnce,
    /// For a fault that the first search has only tested for.
    Search,
    EachWidth,
}

#[derive(Clone, Copy, Debug)]
pub enum UndefRoute {
    /// No undef, then whole lanes, then partly undef ones.
    InStages,
    /// One query, with a quantifier for the source's choices.
    OneQuery,
}

pub const USUAL: Schedule = Schedule {
    name: "usual",
    first_search: Some(Slice::share(0.3)),
    before_last_search: Slice::share(0.93),
    erasure: Some(Slice::share(0.3).up_to_millis(3000)),
    lane_routes: &[LaneRoute::OneLane, LaneRoute::LaneIndex, LaneRoute::Search, LaneRoute::EachCount],
    width_routes: &[
        WidthRoute::Unchanged,
        WidthRoute::EachOfFew,
        WidthRoute::AllAtOnce,
        WidthRoute::Search,
        WidthRoute::EachWidth,
    ],
    undef_route: UndefRoute::InStages,
    wide_search: Some(Slice::millis(400)),
    lane_search: Some(Slice::share(0.5).up_to_millis(1500)),
    exact_sizes: Some(Slice::share(0.5).up_to_millis(300)),
    wider_counterexample: Some(Slice::share(0.3).up_to_millis(300)),
    safe_widths: Some(Slice::share(0.5).up_to_millis(800)),
    repair: Some(Slice::millis(500)),
};

/// For the rules that a search comes up with.
pub const WITHOUT_ADVICE: Schedule =
    Schedule { name: "without advice", wider_counterexample: None, safe_widths: None, repair: None, ..USUAL };

/// The baseline of the benchmark: the same encoding, given straight to Z3 at each size.
pub const Z3_ALONE: Schedule = Schedule {
    name: "Z3 alone",
    first_search: None,
    before_last_search: Slice::ALL,
    erasure: None,
    lane_routes: &[LaneRoute::EachCount],
    width_routes: &[WidthRoute::EachWidth],
    undef_route: UndefRoute::OneQuery,
    wide_search: None,
    lane_search: None,
    exact_sizes: None,
    wider_counterexample: None,
    safe_widths: None,
    repair: None,
};

/// For the sizes that `Try:` names.
pub const SUSPECTS: Slice = Slice::share(0.3);
/// For one variant, divided by the square of their number: the proof that follows misses no fault.
pub const VARIANT_SEARCH: Slice = Slice::millis(10_000);
pub const LEAST_VARIANT_SEARCH: Duration = Duration::from_micros(1500);
/// Less where there are many lane counts, which one proof will often cover.
pub const MANY_COUNTS_SEARCH: Slice = Slice::millis(3);
/// Once that proof has failed.
pub const EACH_COUNT_SEARCH: Slice = Slice::share(0.3).up_to_millis(10);
/// Once a proof for all widths has failed.
pub const EACH_WIDTH_SEARCH: Slice = Slice::share(0.3).up_to_millis(1000);
/// Long vectors are slow to test.
pub const LONG_VECTOR_SEARCH: Slice = Slice::millis(100);
/// For one lane count of [`Schedule::lane_search`], one width of [`Schedule::wide_search`], or a roomy typing.
pub const ONE_PROBE: Slice = Slice::share(0.5);
/// For the other typings, after the roomy one.
pub const AFTER_PROBE: Slice = Slice::millis(30);
/// The time for erasure is divided among no more variants than this.
pub const MOST_ERASURE_SHARES: usize = 30;
/// Enough to see that most false generalisations are not worth a proof.
pub const ERASED_SEARCH: Slice = Slice::millis(40);
pub const ERASED_PROOF: Slice = Slice::share(0.7);
pub const LANE_INDEX: Slice = Slice::share(0.3).up_to_millis(4000);
pub const NO_TYPING: Slice = Slice::share(0.5);
pub const NEVER_APPLIES: Slice = Slice::share(0.4);

/// For a proof that does without the source's `reassoc`, `arcp` and `contract`, where they allow the rewrite.
pub const WITHOUT_ALGEBRA: Slice = Slice::share(0.2).up_to_millis(200);
pub const GAINED_FLAGS: Slice = Slice::share(0.25).up_to_millis(500);
pub const ALGEBRAIC_STEPS: Slice = Slice::share(0.5);
pub const ONE_ALGEBRAIC_STEP: Slice = Slice::millis(500);
pub const ONE_LEMMA: Slice = Slice::share(0.7);

// ---- Widths

pub const EACH_OF_FEW_WIDTHS: Slice = Slice::share(0.3).up_to_millis(300);
pub const ALL_WIDTHS: Slice = Slice::share(0.4).up_to_millis(8000);
/// In a small domain, one proof for all widths only saves time.
pub const ALL_OF_FEW_WIDTHS: Slice = Slice::share(0.4).up_to_millis(400);
/// For a batch of widths. The rest is kept to look for a fault at wider ones.
pub const WIDTH_BATCH: Slice = Slice::share(0.8);
/// After a proof for all widths that has assumed whole lanes.
pub const PARTIAL_UNDEF_AT_EACH_WIDTH: Slice = Slice::share(0.5).up_to_millis(3000);

// ---- Undef and the source's other choices

/// For inputs that are not undef, where undef is still to come.
pub const WITHOUT_UNDEF: Slice = Slice::share(0.8);
/// For partly undef lanes, once whole ones are done. The proof for those stands if this runs out.
pub const PARTIAL_UNDEF: Slice = Slice::share(0.5).up_to_millis(2000);
/// Of that. The rest is for a counterexample.
pub const PARTIAL_UNDEF_PROOF: Slice = Slice::share(0.6);
pub const PARTIAL_UNDEF_AT_ALL_WIDTHS: Slice = Slice::share(0.7).up_to_millis(2000);
/// For learning the source's choices at a few widths, before a proof for all.
pub const LEARNING_CHOICES: Slice = Slice::share(0.5);
/// Where the source must choose before the target does. The rest is for a counterexample.
pub const ORDERED_CHOICES: Slice = Slice::share(0.6);
pub const ORDERED_CHOICES_SEARCH: Slice = Slice::share(0.7);
/// For each guess at a choice that is made before a loop.
pub const CARRIED_CHOICE: Slice = Slice::share(0.5);

/// How hard to try at one typing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effort {
    /// A few inputs, none of them undef.
    Test,
    /// About a millisecond, and no solver.
    Quick,
    Full,
}

#[derive(Clone, Copy)]
pub enum ChoiceTactic {
    /// The source follows the target.
    Guess,
    QuantifiedDiagrams {
        steps: usize,
    },
    /// Corner values often leave the source so little to choose from that no solver is needed.
    CornerValues,
    WithoutHarmlessUndef,
    RefineGuesses,
    QuantifiedZ3,
}

/// For a formula in which the source chooses, each with the least effort at which it runs.
pub const CHOICES: &[(ChoiceTactic, Slice, Effort)] = &[
    (ChoiceTactic::Guess, Slice::ALL, Effort::Quick),
    (ChoiceTactic::QuantifiedDiagrams { steps: 100_000 }, Slice::ALL, Effort::Quick),
    (ChoiceTactic::CornerValues, Slice::share(0.1).up_to_millis(30), Effort::Full),
    (ChoiceTactic::WithoutHarmlessUndef, Slice::share(0.5), Effort::Full),
    (ChoiceTactic::RefineGuesses, Slice::share(0.6), Effort::Quick),
    (ChoiceTactic::QuantifiedDiagrams { steps: 3_000_000 }, Slice::share(0.5), Effort::Full),
    (ChoiceTactic::QuantifiedZ3, Slice::ALL, Effort::Full),
];

/// For a claim in which `fsub -0.0` is read as `fneg`.
pub const NEGATIONS: Slice = Slice::share(0.5);

// ---- Loops

pub const USUAL_UNROLL: u32 = 4;

#[derive(Clone, Copy)]
pub enum LoopStage {
    /// The interpreter runs both sides, and repeats a loop at most so many times.
    Search { repeats: u32 },
    /// The likeliest pairing of the loops, or else all the others.
    InStep { is_first: bool },
    /// A proof that no run outlasts the unrolled loops.
    Whole,
    /// With at most so many repeats, and at most `--unroll`.
    Bounded { repeats: u32 },
}

pub const LOOPS: &[(LoopStage, Slice)] = &[
    (LoopStage::Search { repeats: 16 }, Slice::share(0.1).up_to_millis(8)),
    (LoopStage::InStep { is_first: true }, Slice::share(0.6)),
    (LoopStage::Search { repeats: 1024 }, Slice::share(0.1).up_to_millis(100)),
    (LoopStage::Bounded { repeats: 1 }, Slice::share(0.25)),
    (LoopStage::Whole, Slice::share(0.25)),
    (LoopStage::Bounded { repeats: 2 }, Slice::share(0.5)),
    (LoopStage::InStep { is_first: false }, Slice::share(0.6)),
    (LoopStage::Bounded { repeats: USUAL_UNROLL }, Slice::ALL),
    (LoopStage::Bounded { repeats: u32::MAX }, Slice::ALL),
];
/// For one pairing of the loops, where more are to come.
pub const ONE_PAIRING: Slice = Slice::share(0.4);
/// For the runs from which a relation is guessed.
pub const OBSERVING: Slice = Slice::share(0.1).up_to_millis(10);
pub const INVARIANTS: Slice = Slice::share(0.3);
/// For a proof with only the likeliest invariants.
pub const WITH_FEW_INVARIANTS: Slice = Slice::share(0.75);
/// For a proof that no run stays within a bound.
pub const EMPTY_BOUND: Slice = Slice::millis(200);
pub const LEAST_EMPTY_BOUND: Duration = Duration::from_millis(100);

// ---- Memory

#[derive(Clone, Copy)]
pub enum Way {
    Whole,
    /// It can only prove.
    FaultByFault,
    /// It can only refute.
    Walk,
}

/// One try at a proof, or at a counterexample, as its worlds have it.
pub struct MemoryStage {
    pub worlds: Worlds,
    /// Nothing that is given is undef. Only a search may take it so.
    pub is_plain: bool,
    pub way: Way,
    pub effort: Effort,
    pub slice: Slice,
}

const fn with_undef(worlds: Worlds, effort: Effort, share: f64) -> MemoryStage {
    MemoryStage { worlds, is_plain: false, way: Way::Whole, effort, slice: Slice::share(share) }
}

const fn plain(worlds: Worlds, effort: Effort, share: f64) -> MemoryStage {
    MemoryStage { is_plain: true, ..with_undef(worlds, effort, share) }
}

const fn local(effort: Effort, share: f64) -> MemoryStage {
    MemoryStage { way: Way::FaultByFault, ..with_undef(Worlds::Loose, effort, share) }
}

const fn walk(worlds: Worlds) -> MemoryStage {
    within(25, MemoryStage { way: Way::Walk, ..plain(worlds, Effort::Quick, 0.1) })
}

const fn within(millis: u64, stage: MemoryStage) -> MemoryStage {
    MemoryStage { slice: stage.slice.up_to_millis(millis), ..stage }
}

pub const MEMORY: &[MemoryStage] = &[
    within(25, local(Effort::Quick, 0.3)),
    walk(Worlds::Apart),
    walk(Worlds::Near),
    within(25, plain(Worlds::Apart, Effort::Quick, 0.1)),
    local(Effort::Full, 0.5),
    within(100, plain(Worlds::Apart, Effort::Full, 0.1)),
    within(50, plain(Worlds::Near, Effort::Full, 0.1)),
    within(150, plain(Worlds::Anywhere, Effort::Full, 0.1)),
    plain(Worlds::Apart, Effort::Full, 0.2),
    plain(Worlds::Near, Effort::Full, 0.25),
    with_undef(Worlds::Loose, Effort::Full, 0.4),
    with_undef(Worlds::All, Effort::Full, 0.6),
    with_undef(Worlds::Apart, Effort::Full, 0.3),
    plain(Worlds::Anywhere, Effort::Full, 0.5),
    with_undef(Worlds::Near, Effort::Full, 0.5),
    with_undef(Worlds::Anywhere, Effort::Full, 1.0),
];

pub const PARTIAL_UNDEF_IN_MEMORY: &[MemoryStage] = &[
    within(25, local(Effort::Quick, 0.5)),
    within(25, with_undef(Worlds::Apart, Effort::Quick, 0.3)),
    local(Effort::Full, 0.5),
    with_undef(Worlds::Loose, Effort::Full, 0.5),
    with_undef(Worlds::Apart, Effort::Full, 1.0),
];

/// A function without memory that has so many blocks is first tried as one with, for this long.
pub const MANY_BLOCKS: usize = 16;
pub const BY_THE_CHANGE: Slice = Slice::share(0.4);

/// For a rewrite that stands for another, so that no counterexample to it counts.
pub const PROOF_IN_MEMORY: &[MemoryStage] = &[
    within(25, local(Effort::Quick, 0.3)),
    local(Effort::Full, 0.7),
    within(300, with_undef(Worlds::Loose, Effort::Full, 0.5)),
    within(300, with_undef(Worlds::All, Effort::Full, 0.5)),
];

/// For all the equalities between the two sides' values. After that, the rest of the source keeps its own terms.
pub const SWEEPING: Slice = Slice::share(0.5);
pub const ONE_EQUALITY: Slice = Slice::share(0.3).up_to_millis(300);
/// For all the faults at once. That is quickest for a small function, and a model shows that no window can help.
pub const ALL_FAULTS: [&[Step]; 2] = [
    &[step(&ClauseLearning { steps: 250_000 }, Slice::share(0.5))],
    &[step(&ClauseLearning { steps: 2_000_000 }, Slice::share(0.2))],
];
/// The rest is for the faults that are left, with all that is known.
pub const FAULT_BY_FAULT: Slice = Slice::share(0.7);
pub const ONE_FAULT: Slice = Slice::share(0.5);
/// With so many that are not ruled out, the others are not tried.
pub const MOST_OPEN_FAULTS: usize = 3;

pub const WINDOWS: &[Window] = &[
    Window { depth: 0, reach: 0 },
    Window { depth: 0, reach: 1 },
    Window { depth: 2, reach: 0 },
    Window { depth: 1, reach: 2 },
    Window { depth: 6, reach: 0 },
    Window { depth: 4, reach: 4 },
];
pub const WINDOWS_OF_AN_EQUALITY: &[Window] = &[WINDOWS[0], WINDOWS[2], WINDOWS[3], WINDOWS[4]];
pub const QUICKLY_IN_A_WINDOW: &[Step] = &[step(&Diagrams { steps: 10_000 }, Slice::ALL)];
pub const IN_A_WINDOW: &[Step] = &[
    QUICKLY_IN_A_WINDOW[0],
    step(&ClauseLearning { steps: 1_000_000 }, Slice::share(0.5)),
    step(&Sampling { trials: 32 }, Slice::ALL),
    step(&Z3, Slice::share(0.3).up_to_millis(40)),
    step(&Restated(&[forms::for_integer_solvers], &integer_queries(100)), brief(0.4)),
    step(&Z3, Slice::share(0.5)),
];

// ---- A counterexample

/// For the typings below the one at which it was found.
pub const NARROWING: Slice = Slice::share(0.5);
pub const ONE_NARROWER_TYPING: Slice = Slice::millis(250);
/// The search that found it may have been cut short at those.
pub const FEWER_LANES: Slice = Slice::share(0.3).up_to_millis(250);
/// For each search for one that needs less, such as no poison.
pub const PLAINER_COUNTEREXAMPLE: Slice = Slice::millis(150);
pub const SHRINKING: Slice = Slice::millis(300);
pub const LEAST_SHRINKING: Duration = Duration::from_millis(100);
/// For one that does not rest on the calls which are in doubt.
pub const PAST_CALLS: Slice = Slice::millis(1000);
pub const LEAST_PAST_CALLS: Duration = Duration::from_millis(300);
/// One that is found as time runs out still gets this long.
pub const REPLAY: Duration = Duration::from_secs(2);
pub const ONE_SAFE_WIDTH: Slice = Slice::millis(40);
pub const ALL_WIDER_ARE_SAFE: Slice = Slice::share(0.3);
pub const ONE_REPAIR: Slice = Slice::share(0.6);

// ---- Around a proof

/// For a rule without one of its assumptions. Most such attempts end at once, in a counterexample.
pub const NEEDLESS_ASSUMPTION: Duration = Duration::from_millis(300);
pub const AUDIT_QUERY: Slice = Slice::millis(400);
/// It has a process to start, too.
pub const AUDIT_SECOND_SOLVER: Duration = Duration::from_secs(1);
pub const AUDIT_RUNS: Slice = Slice::millis(200);
/// For the engine's first try at a proof of a whole rule, which then serves for every type.
pub const RULE_ON_DEMAND: Duration = Duration::from_millis(60);

// ---- Inference

/// For each set of a region. A rule is surveyed at ever wider typings, until these are not enough.
pub const REGION_STEPS: usize = 400_000;
pub const RULE_AS_WRITTEN: Slice = Slice::share(0.3);
pub const PRECONDITION_SEARCH: Slice = Slice::share(0.4).up_to_millis(1500);
pub const INFERRED_RULE: Slice = Slice::share(0.5);
/// A less general one may follow.
pub const GENERAL_RULE: Slice = Slice::share(0.3);
/// For a precondition with several clauses. If that fails, they are added one by one.
pub const ALL_CLAUSES: Slice = Slice::share(0.3).up_to_millis(1500);
pub const ONE_MORE_CLAUSE: Slice = Slice::share(0.3).up_to_millis(1000);
pub const OTHER_FLAGS: Slice = Slice::share(0.3).up_to_millis(3000);
/// For a rule that is likely to be wrong, or is at fixed types.
pub const TRIAL: Slice = Slice::share(0.3).up_to_millis(1000);
pub const ONE_GENERALISATION: Slice = Slice::share(0.5);
/// For a precondition that mends a refuted rule, and for each piece of the gate's advice.
pub const ADVICE: Duration = Duration::from_millis(600);
