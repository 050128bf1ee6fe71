//! The meaning of IR as terms: the value, poison and UB of each operation, and refinement.

mod chains;
mod execute;
mod float;
mod integer;
mod refinement;
mod structure;

use rustc_hash::FxHashMap;

pub use refinement::{Obligation, encode};

use crate::ir::{Flags, LaneOp, Scalar, Side, Site};
use crate::term::{FALSE, Term, Terms, Width};

/// One scalar of a value, as one use of the value sees it.
#[derive(Clone, Copy, Debug)]
pub struct Lane {
    pub bits: Term,
    pub poison: Term,
    /// Whether the lane is computed from undef, so that another use may see other bits.
    pub undef: Term,
}

impl Lane {
    fn defined(bits: Term) -> Lane {
        Lane { bits, poison: FALSE, undef: FALSE }
    }
}

/// A variable that a run, not its caller, gives a value.
#[derive(Clone, Copy, Debug)]
pub struct Choice {
    pub var: Term,
    pub side: Side,
    pub site: Site,
    /// Made afresh at each use of a result. Any other choice is made once per run.
    pub live: bool,
    /// For a read of an undef input, the variable that holds that input's bits otherwise.
    pub reads: Option<Term>,
    /// Made by an operation on its result, such as a NaN's payload; not by undef or `freeze`.
    pub is_operations: bool,
}

/// Undef makes the encoding grow with the number of paths through a function.
#[derive(Clone, Copy, Debug)]
pub struct TooLarge;

/// Where an operation is being evaluated.
#[derive(Clone, Copy)]
struct Place {
    /// Differs at each use of the operation's result.
    read: Site,
    /// The same at each use.
    once: Site,
    /// False under a `freeze`.
    live: bool,
}

impl Place {
    fn map(self, step: impl Fn(Site) -> Site) -> Place {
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
    undef_inputs: bool,
    big_endian: bool,
    choices: Vec<Choice>,
    chosen: FxHashMap<(Side, Site), Term>,
    /// The results of calls, which both sides share.
    answers: indexmap::IndexMap<(Site, Width), Term>,
    returns: Vec<Term>,
    undef_flags: indexmap::IndexSet<(Term, Term)>,
    /// The sets of approximating fast-math flags that the target uses.
    approximations: Vec<Flags>,
    /// The two operands that a term is the given operation of.
    chains: FxHashMap<(LaneOp, Term), [Term; 2]>,
    work: usize,
}

impl Encoder {
    fn width_of(&mut self, scalar: &Scalar) -> Width {
        self.terms.intern_size(&scalar.width())
    }

    fn choice(&mut self, site: Site, live: bool, width: Width, reads: Option<Term>) -> Term {
        *self.chosen.entry((self.side, site)).or_insert_with(|| {
            let var = self.terms.fresh(width);
            self.choices.push(Choice { var, side: self.side, site, live, reads, is_operations: false });
            var
        })
    }

    /// An operation's own choice. It is made once, unless an operand is undef: then the result
    /// is a set of values, and each use picks from all of it.
    fn choose(&mut self, operation: &Operation, slot: usize, width: Width) -> Term {
        let place = operation.place.map(|site| site.slot(slot));
        let varies = self.terms.any(operation.args.iter().map(|arg| arg.undef));
        let known = self.choices.len();
        let once = self.choice(place.once, false, width, None);
        let afresh = if varies == FALSE { once } else { self.choice(place.read, place.live, width, None) };
        self.choices[known..].iter_mut().for_each(|choice| choice.is_operations = true);
        self.terms.ite(varies, afresh, once)
    }

    /// One use of a lane that comes from outside.
    fn read_given(&mut self, given: Lane, place: Place) -> Lane {
        if given.undef == FALSE {
            return given;
        }
        self.undef_flags.insert((given.undef, given.bits));
        let any = self.choice(place.read, place.live, self.terms.width(given.bits), Some(given.bits));
        Lane { bits: self.terms.ite(given.undef, any, given.bits), ..given }
    }

    fn answer(&mut self, site: Site, width: Width) -> Term {
        *self.answers.entry((site, width)).or_insert_with(|| self.terms.fresh(width))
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
