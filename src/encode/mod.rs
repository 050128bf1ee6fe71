//! The meaning of IR as terms: the value, poison and UB of each operation, and refinement.

mod calls;
mod chains;
mod defined;
mod events;
mod execute;
mod float;
mod follow;
mod integer;
mod lane;
mod memory;
mod paths;
mod refinement;
mod structure;
mod sweep;
mod sweeper;
mod ties;

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

pub use events::Question;
pub use lane::{Choice, Given, Lane};
pub use memory::{GivenWorld, Worlds};
pub use refinement::{
    Exploration, Obligation, encode, encode_in, encode_plainly, encode_swept, encode_to_refute, explore_target,
};
pub use sweeper::Sweeper;

use crate::ir::{ChoiceId, Flags, LaneOp, Scalar, Side, Undef, Value, Work};
use crate::term::{FALSE, Term, Terms, Width};

const MOST_SIZE: usize = 2_000_000;

/// The lanes and bytes that have been encoded for one rewrite, and the accesses that have been compared.
#[derive(Default)]
struct EncodedSize(usize);

impl EncodedSize {
    /// It counts on the clock too, since a comparison may make no term.
    fn add(&mut self, count: usize) {
        self.0 += count;
        Work::AccessCompared.charge(count);
    }
}

/// A lane that a callee returns.
#[derive(Clone, Debug)]
pub struct Answer {
    pub site: ChoiceId,
    pub given: Given,
    pub scalar: Scalar,
    /// For a query, which the interpreter does not find by `site`.
    pub question: Option<Question>,
}

/// A read by the target of a lane that has `others`.
#[derive(Clone, Copy, Debug)]
pub struct ListedRead {
    pub site: ChoiceId,
    pub given: Given,
    pub bits: Term,
}

/// Undef makes the encoding grow with the number of paths through a function.
#[derive(Clone, Copy, Debug)]
pub struct TooLarge;

/// Where an operation is being evaluated.
#[derive(Clone, Copy)]
struct Place {
    /// Differs at each use of the operation's result.
    read: ChoiceId,
    /// The same at each use.
    once: ChoiceId,
    /// False under a `freeze`.
    live: bool,
}

impl Place {
    fn map(self, step: impl Fn(ChoiceId) -> ChoiceId) -> Place {
        Place { read: step(self.read), once: step(self.once), live: self.live }
    }
}

/// What an operation yields in one lane. `second` is the other result of an overflow test or `frexp`.
struct Effect {
    bits: Term,
    second: Option<Term>,
    /// Poison that the operation itself creates.
    poison: Term,
    ub: Term,
}

impl Effect {
    fn of(bits: Term) -> Effect {
        Effect { bits, second: None, poison: FALSE, ub: FALSE }
    }
}

/// One lane of an operation on scalars.
struct Operation<'a> {
    args: &'a [Lane],
    flags: Flags,
    from: &'a Scalar,
    to: &'a Scalar,
    place: Place,
}

struct Encoder {
    terms: Terms,
    side: Side,
    undef: Undef,
    is_for_refuting: bool,
    /// The node that is being run, and the one that it has reached in reading its operands.
    running: Value,
    reading: Value,
    /// Sites at which the interpreter asks for a choice that was made at another.
    aliases: Vec<(ChoiceId, Term)>,
    listed_reads: Vec<ListedRead>,
    /// By the bits of a given lane, the target's reads of it, each with whether it is live.
    target_reads: FxHashMap<Term, indexmap::IndexSet<(Term, bool)>>,
    big_endian: bool,
    choices: Vec<Choice>,
    chosen: FxHashMap<(Side, ChoiceId), Term>,
    /// The results of calls, which both sides share.
    answers: indexmap::IndexMap<(ChoiceId, Scalar), Given>,
    returns: indexmap::IndexMap<ChoiceId, Term>,
    queries: Vec<events::Query>,
    query_answers: Vec<Answer>,
    /// If the calls are paired by where they are, and not by how many came before: the target's that are still free.
    unpaired: Option<VecDeque<events::Unpaired>>,
    sweeper: Option<Box<dyn Sweeper>>,
    paths: paths::Paths,
    following: follow::Following,
    outside: memory::Outside,
    /// The bits that are compared: the source's, then the target's.
    compared: Vec<(Term, Term)>,
    undef_flags: indexmap::IndexSet<(Term, Term)>,
    /// The sets of approximating fast-math flags that the target uses.
    approximations: Vec<Flags>,
    /// For a float that may hold a chosen NaN, what arithmetic reads in its place.
    numbers: FxHashMap<Term, Term>,
    /// The two operands that a term is the given operation of.
    chains: FxHashMap<(LaneOp, Term), [Term; 2]>,
    spelled_reductions: Vec<LaneOp>,
    size: EncodedSize,
}

impl Encoder {
    fn width_of(&mut self, scalar: &Scalar) -> Width {
        self.terms.intern_size(&scalar.width())
    }

    fn choice(&mut self, site: ChoiceId, live: bool, width: Width, reads: Option<Term>) -> Term {
        *self.chosen.entry((self.side, site)).or_insert_with(|| {
            if let Some(var) = live.then(|| self.following.next(width, reads)).flatten() {
                return var;
            }
            let var = self.terms.fresh(width);
            self.choices.push(Choice {
                var,
                side: self.side,
                site,
                live,
                reads,
                is_operations: false,
                keeps: None,
                origin: self.running,
            });
            var
        })
    }

    /// An operation's own choice. It is made once, unless an operand is undef: then the result
    /// is a set of values, and each use picks from all of it.
    fn choose(&mut self, operation: &Operation, slot: usize, width: Width) -> Term {
        let place = operation.place.map(|site| site.slot(slot));
        // One such as `undef & 0` has only one value. The target's run must still be the interpreter's.
        let may_vary =
            |arg: &&Lane| self.side == Side::Target || self.is_for_refuting || self.terms.as_const(arg.bits).is_none();
        let varying = Vec::from_iter(operation.args.iter().filter(may_vary).map(|arg| arg.undef));
        let varies = self.terms.any(varying);
        let known = self.choices.len();
        let once = self.choice(place.once, false, width, None);
        self.choices[known..].iter_mut().for_each(|choice| choice.origin = self.reading);
        let is_steady = self.is_for_refuting && self.side == Side::Target;
        self.aliases.extend(is_steady.then_some((place.read, once)));
        let afresh = if varies == FALSE || is_steady { once } else { self.choice(place.read, place.live, width, None) };
        self.choices[known..].iter_mut().for_each(|choice| choice.is_operations = true);
        self.terms.ite(varies, afresh, once)
    }

    fn fresh_lane(&mut self, scalar: &Scalar) -> Term {
        let Some(space) = scalar.tracked_space() else {
            let width = self.width_of(scalar);
            return self.terms.fresh(width);
        };
        self.fresh_pointer(space).bits(&mut self.terms)
    }

    /// A choice of any value. As a pointer it has no provenance.
    fn any_lane(&mut self, site: ChoiceId, live: bool, scalar: &Scalar) -> Term {
        let (width, data_width) = (self.width_of(scalar), self.terms.intern_size(&scalar.data_width()));
        let any = self.choice(site, live, data_width, None);
        self.terms.zext(any, width)
    }

    fn spend(&mut self, count: usize) -> Result<(), TooLarge> {
        self.size.add(count);
        if self.size.0 > MOST_SIZE { Err(TooLarge) } else { Ok(()) }
    }

    fn fresh_given(&mut self, scalar: &Scalar) -> Given {
        let (width, bits) = (self.width_of(scalar), self.fresh_lane(scalar));
        let is_listed = self.undef == Undef::Bits && self.is_for_refuting;
        let terms = &mut self.terms;
        if is_listed && scalar.tracked_space().is_some() {
            return Given { bits, poison: terms.fresh(Width::BOOL), undef: FALSE, others: None };
        }
        Given {
            bits,
            poison: terms.fresh(Width::BOOL),
            undef: if self.undef == Undef::None { FALSE } else { terms.fresh(Width::BOOL) },
            others: is_listed.then(|| [terms.fresh(width), terms.fresh(width)]),
        }
    }

    fn answer(&mut self, site: ChoiceId, scalar: &Scalar) -> Given {
        let known = self.answers.get(&(site, scalar.clone())).copied();
        let given = known.unwrap_or_else(|| self.fresh_given(scalar));
        self.answers.insert((site, scalar.clone()), given);
        given
    }

    /// One use of a lane that comes from outside.
    fn read_given(&mut self, given: Given, scalar: &Scalar, place: Place) -> Lane {
        let Given { bits, poison, undef, others } = given;
        if undef == FALSE {
            return Lane { bits, poison, undef };
        }
        self.undef_flags.insert((undef, bits));
        let read = match (others, scalar.tracked_space()) {
            (Some(others), _) => self.read_listed(given, others, place),
            (None, Some(space)) => self.read_any_pointer(bits, space, place),
            (None, None) => self.read_any(bits, place),
        };
        Lane { bits: self.terms.ite(undef, read, bits), poison, undef }
    }

    fn read_listed(&mut self, given: Given, others: [Term; 2], place: Place) -> Term {
        let bits = others.into_iter().enumerate().fold(given.bits, |earlier, (slot, other)| {
            let is_picked = self.choice(place.read.slot(slot), place.live, Width::BOOL, None);
            self.terms.ite(is_picked, other, earlier)
        });
        self.listed_reads.extend((self.side == Side::Target).then_some(ListedRead { site: place.read, given, bits }));
        bits
    }

    /// Of a partly undef lane, the source can count only on `bits` and on what the target has read. What it reads
    /// once for all uses cannot follow a live read.
    fn read_any(&mut self, bits: Term, place: Place) -> Term {
        let any = self.choice(place.read, place.live, self.terms.width(bits), Some(bits));
        if self.undef != Undef::Bits {
            return any;
        }
        let reads = self.target_reads.entry(bits).or_default();
        if self.side == Side::Target {
            reads.insert((any, place.live));
            return any;
        }
        if reads.contains(&(any, true)) {
            return any;
        }
        let known = reads.iter().filter(|(_, is_live)| place.live || !is_live);
        known.fold(bits, |earlier, &(read, _)| {
            let is_picked = self.terms.eq(any, read);
            self.terms.ite(is_picked, read, earlier)
        })
    }

    fn pick_given(&mut self, condition: Term, then: Given, otherwise: Given) -> Given {
        let mut pick = |then: Term, otherwise: Term| self.terms.ite(condition, then, otherwise);
        Given {
            bits: pick(then.bits, otherwise.bits),
            poison: pick(then.poison, otherwise.poison),
            undef: pick(then.undef, otherwise.undef),
            others: then.others.zip(otherwise.others).map(|([a, b], [c, d])| [pick(a, c), pick(b, d)]),
        }
    }

    fn pick(&mut self, condition: Term, then: Lane, otherwise: Lane) -> Lane {
        Lane {
            bits: self.terms.ite(condition, then.bits, otherwise.bits),
            poison: self.terms.ite(condition, then.poison, otherwise.poison),
            undef: self.terms.ite(condition, then.undef, otherwise.undef),
        }
    }

    /// `lane`, poison or undef wherever one of `causes` is.
    fn tainted(&mut self, lane: Lane, causes: &[Lane]) -> Lane {
        Lane {
            bits: lane.bits,
            poison: self.terms.any(causes.iter().chain([&lane]).map(|cause| cause.poison)),
            undef: self.terms.any(causes.iter().chain([&lane]).map(|cause| cause.undef)),
        }
    }
}
