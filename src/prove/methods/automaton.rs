//! A machine that reads one bit of every word at each step, lowest first.
//!
//! A run of length `w` is an assignment at width `w`, and the machine has finitely many states
//! whatever `w` is. So if no reachable state accepts, the formula has no model at any width.
//! An operation that it cannot compute is one more free input, which only adds runs.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::method::Method;
use crate::ir::word;
use crate::prove::answer::Answer;
use crate::prove::bdd::{Bdd, Manager};
use crate::prove::budget::Budget;
use crate::prove::gates::Gates;
use crate::prove::transform::cases::Case;
use crate::prove::transform::{halves, opaque, streams};
use crate::term::{Op, Term, Terms, Width};

const MOST_NODES: usize = 500;
/// The position is counted up to the longest constant or fixed width, if that is at most this.
const MOST_POSITIONS: u32 = 512;

/// Where a width stands at the current step.
#[derive(Clone, Copy)]
struct Extent {
    ended: Bdd,
    is_last: Bdd,
}

struct Machine<'t> {
    terms: &'t mut Terms,
    manager: Manager,
    /// Whether each level is an input. A state bit has two: now, then next.
    is_input: Vec<bool>,
    initial: Bdd,
    /// Each state bit's level and its next value.
    updates: Vec<(u32, Bdd)>,
    /// What each step must satisfy, and what the final state must.
    each_step: Vec<Bdd>,
    at_end: Vec<Bdd>,
    /// The step number, in binary, stopping at `horizon`.
    position: Vec<Bdd>,
    horizon: u32,
    extents: IndexMap<Width, Extent>,
    /// A word's current bit, or a Boolean's final value.
    values: FxHashMap<Term, Bdd>,
    guesses: FxHashMap<Term, Bdd>,
}

pub struct Automaton {
    /// Of its decision diagrams.
    pub steps: usize,
}

impl Method for Automaton {
    fn name(&self) -> &'static str {
        "automaton"
    }

    fn decide(&self, terms: &mut Terms, formula: Term, budget: &Budget) -> Option<Answer> {
        self.proof_if(is_unsat(terms, formula, self.steps, budget))
    }
}

fn is_unsat(terms: &mut Terms, formula: Term, steps: usize, budget: &Budget) -> bool {
    // What the machine cannot compute, it can at least see to be equal on equal operands.
    let formula = opaque::with_congruences(terms, formula);
    let formula = halves::split(terms, formula);
    let formula = Case::of(terms, formula).formula;
    let formula = streams::restate(terms, formula);
    let reachable = terms.reachable(&[formula]);
    if reachable.len() > MOST_NODES {
        return false;
    }
    let lengths = reachable.iter().flat_map(|&term| {
        [terms.width(term).fixed(), terms.as_const(term).map(|value| word::signed_width(value) as u32)]
    });
    let least = terms.domain().minima().into_iter().max().unwrap_or(0).min(16);
    let horizon = lengths.flatten().filter(|length| *length <= MOST_POSITIONS).max().unwrap_or(0).max(least).max(1);
    stacker::maybe_grow(1 << 20, 4 << 20, || {
        let mut machine = Machine::new(terms, horizon, steps);
        for term in reachable {
            let value = if machine.terms.is_bool(term) { machine.boolean(term) } else { machine.bit(term) };
            machine.values.insert(term, value);
        }
        machine.at_end.push(machine.values[&formula]);
        machine.never_accepts(budget)
    })
}

impl<'t> Machine<'t> {
    fn new(terms: &'t mut Terms, horizon: u32, steps: usize) -> Self {
        let mut machine = Machine {
            terms,
            manager: Manager::new(steps),
            is_input: Vec::new(),
            initial: Bdd::TRUE,
            updates: Vec::new(),
            each_step: Vec::new(),
            at_end: Vec::new(),
            position: Vec::new(),
            horizon,
            extents: IndexMap::new(),
            values: FxHashMap::default(),
            guesses: FxHashMap::default(),
        };
        let digits: Vec<(u32, Bdd)> = (0..=horizon.ilog2()).map(|_| machine.state(Some(false))).collect();
        machine.position = digits.iter().map(|(_, digit)| *digit).collect();
        let mut carry = !machine.reached(horizon);
        for (level, digit) in digits {
            let next = machine.manager.xor(digit, carry);
            machine.updates.push((level, next));
            carry = machine.manager.and(digit, carry);
        }
        machine
    }

    fn input(&mut self) -> Bdd {
        self.is_input.push(true);
        self.manager.var(self.is_input.len() as u32 - 1)
    }

    /// With no initial value, it may start with either.
    fn state(&mut self, initial: Option<bool>) -> (u32, Bdd) {
        let level = self.is_input.len() as u32;
        self.is_input.extend([false, false]);
        let now = self.manager.var(level);
        if let Some(value) = initial {
            self.initial = self.manager.and(self.initial, if value { now } else { !now });
        }
        (level, now)
    }

    /// A state bit that changes only while `width` lasts.
    fn register(&mut self, width: Width, initial: bool, next: impl FnOnce(&mut Manager, Bdd) -> Bdd) -> Bdd {
        let (ended, (level, now)) = (self.extent(width).ended, self.state(Some(initial)));
        let next = next(&mut self.manager, now);
        self.updates.push((level, self.manager.ite(ended, now, next)));
        now
    }

    /// Whether the step number is at least `step`, which must not pass the horizon.
    fn reached(&mut self, step: u32) -> Bdd {
        let digits = self.position.clone().into_iter().enumerate();
        digits.fold(Bdd::TRUE, |at_least, (place, digit)| {
            self.manager.majority(digit, Bdd::constant(step >> place & 1 == 0), at_least)
        })
    }

    fn extent(&mut self, width: Width) -> Extent {
        if let Some(&extent) = self.extents.get(&width) {
            return extent;
        }
        let ((level, ended), ends) = (self.state(Some(false)), self.input());
        let (is_last, is_over) = (self.manager.and(ends, !ended), self.manager.or(ends, ended));
        self.updates.push((level, is_over));
        self.at_end.push(ended);

        let least = self.terms.least(width);
        let may_end = self.reached((least - 1).min(self.horizon));
        self.each_step.push(self.manager.or(!is_last, may_end));
        if width.fixed().is_some_and(|bits| bits <= self.horizon) {
            self.each_step.push(self.manager.or(!may_end, is_over));
        }
        let own = Extent { ended, is_last };
        for (other_width, other) in self.extents.clone() {
            for ((short, first), (long, second)) in
                [((width, own), (other_width, other)), ((other_width, other), (width, own))]
            {
                let gap = &self.terms.size(long) - &self.terms.size(short);
                let first_is_over = match self.terms.lower_bound(&gap) {
                    Some(0) => self.manager.or(first.ended, first.is_last),
                    Some(1..) => first.ended,
                    _ => continue,
                };
                self.each_step.push(self.manager.or(!second.is_last, first_is_over));
            }
        }
        self.extents.insert(width, own);
        own
    }

    /// A Boolean that a word needs before the end is guessed at the start, and checked at the end.
    fn guess(&mut self, term: Term) -> Bdd {
        if matches!(self.terms[term].op, Op::Var(_) | Op::Const(_)) {
            return self.values[&term];
        }
        if let Some([inner]) = self.terms.operands(term, Op::Not) {
            return !self.guess(inner);
        }
        if !self.guesses.contains_key(&term) {
            let guess = self.constant_state();
            let differs = self.manager.xor(guess, self.values[&term]);
            self.at_end.push(!differs);
            self.guesses.insert(term, guess);
        }
        self.guesses[&term]
    }

    fn constant_state(&mut self) -> Bdd {
        let (level, now) = self.state(None);
        self.updates.push((level, now));
        now
    }

    fn logic(&mut self, op: Op, args: &[Bdd]) -> Option<Bdd> {
        Some(match (op, args) {
            (Op::Not, &[a]) => !a,
            (Op::And, &[a, b]) => self.manager.and(a, b),
            (Op::Or, &[a, b]) => self.manager.or(a, b),
            (Op::Xor, &[a, b]) => self.manager.xor(a, b),
            (Op::Ite, &[condition, a, b]) => self.manager.ite(condition, a, b),
            _ => return None,
        })
    }

    fn boolean(&mut self, term: Term) -> Bdd {
        let node = self.terms[term];
        let args: Vec<Bdd> = node.args().iter().map(|arg| self.values[arg]).collect();
        let width = node.args().first().map_or(Width::BOOL, |&arg| self.terms.width(arg));
        match (node.op, args.as_slice()) {
            (Op::Const(_), _) => Bdd::constant(!self.terms.is_zero_const(term)),
            _ if width == Width::BOOL => self.logic(node.op, &args).unwrap_or_else(|| self.constant_state()),
            (Op::Eq, &[a, b]) => self.register(width, true, |manager, equal| {
                let differ = manager.xor(a, b);
                manager.and(equal, !differ)
            }),
            (Op::Ult | Op::Slt, &[a, b]) => {
                let is_sign = if node.op == Op::Slt { self.extent(width).is_last } else { Bdd::FALSE };
                self.register(width, false, |manager, less| {
                    let (differ, decides) = (manager.xor(a, b), manager.xor(b, is_sign));
                    manager.ite(differ, decides, less)
                })
            }
            (Op::Extract(Width::Fixed(0)), &[a]) => {
                let is_later = self.reached(1);
                self.register(width, false, |manager, lowest| manager.ite(is_later, lowest, a))
            }
            _ => self.constant_state(),
        }
    }

    fn bit(&mut self, term: Term) -> Bdd {
        let node = self.terms[term];
        let extent = self.extent(node.width);
        let args: Vec<Bdd> = node
            .args()
            .iter()
            .map(|&arg| if self.terms.is_bool(arg) { self.guess(arg) } else { self.values[&arg] })
            .collect();
        let from = node.args().first().map_or(node.width, |&arg| self.terms.width(arg));
        let computed = match (node.op, args.as_slice()) {
            (Op::Const(_), _) => self.literal(term),
            (Op::SignBit, _) => Some(extent.is_last),
            (Op::Add | Op::Sub, &[a, b]) => {
                let b = if node.op == Op::Sub { !b } else { b };
                let carry =
                    self.register(node.width, node.op == Op::Sub, |manager, carry| manager.majority(a, b, carry));
                let differ = self.manager.xor(a, b);
                Some(self.manager.xor(differ, carry))
            }
            (Op::Extract(Width::Fixed(0)), &[a]) => Some(a),
            (Op::SExt, &[a]) if from == Width::BOOL => Some(a),
            (Op::ZExt, &[a]) => {
                let is_past = if from == Width::BOOL { self.reached(1) } else { self.extent(from).ended };
                Some(self.manager.and(a, !is_past))
            }
            (Op::SExt, &[a]) => {
                let (is_past, sign) = (self.extent(from).ended, self.register(from, false, |_, _| a));
                Some(self.manager.ite(is_past, sign, a))
            }
            (Op::Shl | Op::LShr | Op::AShr, &[a, _]) => self.shift(term, a),
            (op, args) => self.logic(op, args),
        };
        computed.unwrap_or_else(|| self.input())
    }

    fn literal(&mut self, term: Term) -> Option<Bdd> {
        let value = self.terms.as_const(term).filter(|value| word::signed_width(value) <= self.horizon.into())?.clone();
        let changes = (1..self.horizon).filter(|&step| value.bit(step.into()) != value.bit((step - 1).into()));
        Some(changes.fold(Bdd::constant(value.bit(0)), |bit, step| {
            let is_past = self.reached(step);
            self.manager.xor(bit, is_past)
        }))
    }

    /// The bits that came 1 to `steps` steps ago, or zeros.
    fn delays(&mut self, width: Width, bit: Bdd, steps: i64) -> Vec<Bdd> {
        let mut line = vec![bit];
        for _ in 0..steps {
            let previous = line[line.len() - 1];
            line.push(self.register(width, false, |_, _| previous));
        }
        line.split_off(1)
    }

    fn shift(&mut self, term: Term, bit: Bdd) -> Option<Bdd> {
        let node = self.terms[term];
        let steps = self
            .terms
            .exact_size(node.args()[1])?
            .as_constant()
            .filter(|steps| (1..=streams::MOST_DELAY).contains(steps))?;
        if node.op == Op::Shl {
            return self.delays(node.width, bit, steps).pop();
        }
        // The result's bits come before the operand's, so they are inputs, and are checked later.
        let (result, ended) = (self.input(), self.extent(node.width).ended);
        let (recent, filled) = (self.delays(node.width, result, steps), self.delays(node.width, Bdd::TRUE, steps));
        let differs = self.manager.xor(recent[recent.len() - 1], bit);
        let is_checked = self.manager.and(filled[filled.len() - 1], !ended);
        self.each_step.push(self.manager.or(!is_checked, !differs));
        let fill = if node.op == Op::AShr { self.register(node.width, false, |_, _| bit) } else { Bdd::FALSE };
        for (top, exists) in recent.into_iter().zip(filled) {
            let differs = self.manager.xor(top, fill);
            self.at_end.push(self.manager.or(!exists, !differs));
        }
        Some(result)
    }

    fn never_accepts(mut self, budget: &Budget) -> bool {
        let manager = &mut self.manager;
        let accepts = self.at_end.iter().rev().fold(Bdd::TRUE, |all, &condition| manager.and(all, condition));
        let mut step = self.each_step.iter().rev().fold(Bdd::TRUE, |all, &condition| manager.and(all, condition));
        let mut is_bound = vec![true; self.is_input.len()];
        self.updates.sort();
        for &(level, value) in self.updates.iter().rev() {
            let next = manager.var(level + 1);
            let differs = manager.xor(next, value);
            step = manager.and(step, !differs);
            is_bound[level as usize + 1] = false;
        }
        let (mut reached, mut frontier) = (self.initial, self.initial);
        while manager.and(frontier, accepts) == Bdd::FALSE && !manager.is_exhausted() && !budget.is_spent() {
            let image = manager.exists(frontier, step, &is_bound);
            let image = manager.raise(image, &mut FxHashMap::default());
            frontier = manager.and(image, !reached);
            reached = manager.or(reached, image);
            if frontier == Bdd::FALSE {
                return !manager.is_exhausted();
            }
        }
        false
    }
}
