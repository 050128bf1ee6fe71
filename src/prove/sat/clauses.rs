//! The SAT solver, with gates and inequalities for its literals.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;

use batsat::{Callbacks, Lit, Solver, SolverInterface, SolverOpts, Theory, TheoryArg, lbool};
use rustc_hash::FxHashMap;

use super::linear::Linear;
use super::simplex::{Failure, Simplex};
use crate::ir::Work;
use crate::prove::budget::Budget;
use crate::prove::gates::{Bit, Gates};

/// How many steps a gate counts for.
const GATE_STEPS: usize = 12;
/// How many steps pass between two looks at the budget.
const LOOK_EVERY: usize = 1 << 12;

/// The steps that are left. With none, the solver stops.
#[derive(Clone)]
struct Fuel(Rc<Cell<usize>>);

impl Fuel {
    fn spend(&self, steps: usize, budget: &Budget) {
        Work::SatStep.charge(steps);
        let (before, after) = (self.0.get(), self.0.get().saturating_sub(steps));
        self.0.set(if before / LOOK_EVERY != after / LOOK_EVERY && budget.is_spent() { 0 } else { after });
    }
}

impl Callbacks for Fuel {
    fn stop(&self) -> bool {
        self.0.get() == 0
    }
}

pub struct Clauses<'b> {
    solver: Solver<Fuel>,
    gates: FxHashMap<[Bit; 3], Bit>,
    /// Each says that an unknown is at most a number.
    atoms: BTreeMap<(usize, i128), Bit>,
    inequalities: Inequalities<'b>,
}

struct Inequalities<'b> {
    simplex: Simplex<Lit>,
    /// By the number of a variable of the solver, what it bounds if it is true.
    bounds: Vec<Option<(usize, i128)>>,
    /// How many literals of the solver's trail have been taken in.
    seen: usize,
    /// That number and the simplex's mark, at the start of each level.
    levels: Vec<(usize, usize)>,
    fuel: Fuel,
    budget: &'b Budget,
}

impl<'b> Clauses<'b> {
    pub fn new(steps: usize, budget: &'b Budget) -> Self {
        let fuel = Fuel(Rc::new(Cell::new(steps)));
        let solver = Solver::new(SolverOpts::default(), fuel.clone());
        let inequalities =
            Inequalities { simplex: Simplex::default(), bounds: Vec::new(), seen: 0, levels: Vec::new(), fuel, budget };
        let mut clauses = Clauses { solver, gates: FxHashMap::default(), atoms: BTreeMap::new(), inequalities };
        let first = clauses.fresh();
        clauses.add(&[!first]);
        clauses
    }

    pub fn fresh(&mut self) -> Bit {
        self.inequalities.fuel.spend(1, self.inequalities.budget);
        self.inequalities.bounds.push(None);
        Bit(self.solver.new_var_default().idx() << 1)
    }

    fn literal(&mut self, bit: Bit) -> Lit {
        Lit::new(self.solver.var_of_int(bit.number() as u32), !bit.is_complemented())
    }

    pub fn add(&mut self, clause: &[Bit]) {
        let mut literals = clause.iter().map(|&bit| self.literal(bit)).collect();
        self.solver.add_clause_reuse(&mut literals);
    }

    /// A new integer in this range.
    pub fn unknown(&mut self, range: [i128; 2]) -> Linear {
        Linear::unknown(self.inequalities.simplex.unknown(range))
    }

    /// `None` on overflow, here and below.
    pub fn range(&self, sum: &Linear) -> Option<[i128; 2]> {
        sum.range(|unknown| self.inequalities.simplex.range(unknown))
    }

    pub fn is_at_most(&mut self, sum: &Linear, bound: i128) -> Option<Bit> {
        let [low, high] = self.range(sum)?;
        if high <= bound || low > bound {
            return Some(Bit::constant(high <= bound));
        }
        let (parts, factor) = sum.primitive();
        let unknown = self.inequalities.simplex.sum(parts)?;
        let room = bound.checked_sub(sum.constant)?.div_euclid(factor.abs());
        // With a negative factor, it says that the unknown is at least `-room`.
        Some(if factor > 0 { self.atom(unknown, room) } else { !self.atom(unknown, -room - 1) })
    }

    pub fn is_zero(&mut self, sum: &Linear) -> Option<Bit> {
        let (at_most, below) = (self.is_at_most(sum, 0)?, self.is_at_most(sum, -1)?);
        Some(self.and(at_most, !below))
    }

    fn atom(&mut self, unknown: usize, bound: i128) -> Bit {
        if let Some(&known) = self.atoms.get(&(unknown, bound)) {
            return known;
        }
        let atom = self.fresh();
        self.inequalities.bounds[atom.number()] = Some((unknown, bound));
        let tighter = self.atoms.range((unknown, i128::MIN)..(unknown, bound)).next_back().map(|(_, &it)| [!it, atom]);
        let looser = self.atoms.range((unknown, bound)..=(unknown, i128::MAX)).next().map(|(_, &it)| [!atom, it]);
        tighter.into_iter().chain(looser).for_each(|clause| self.add(&clause));
        *self.atoms.entry((unknown, bound)).or_insert(atom)
    }

    pub fn solve(&mut self) -> lbool {
        if self.is_exhausted() { lbool::UNDEF } else { self.solver.solve_limited_th(&mut self.inequalities, &[]) }
    }

    /// In the model that was found last.
    pub fn holds(&self, bit: Bit) -> bool {
        (self.solver.get_model()[bit.number()] == lbool::TRUE) != bit.is_complemented()
    }
}

impl Gates for Clauses<'_> {
    fn choice(&mut self, f: Bit, g: Bit, h: Bit) -> Bit {
        if let Some(&known) = self.gates.get(&[f, g, h]) {
            return known;
        } else if self.is_exhausted() {
            return Bit::FALSE;
        }
        self.inequalities.fuel.spend(GATE_STEPS, self.inequalities.budget);
        let gate = self.fresh();
        for clause in [[!f, !g, gate], [!f, g, !gate], [f, !h, gate], [f, h, !gate], [!g, !h, gate], [g, h, !gate]] {
            self.add(&clause);
        }
        *self.gates.entry([f, g, h]).or_insert(gate)
    }

    fn is_exhausted(&self) -> bool {
        self.inequalities.fuel.stop()
    }
}

impl Inequalities<'_> {
    fn take_in(&mut self, trail: &[Lit]) -> Result<(), Failure<Lit>> {
        self.fuel.spend(1 + trail.len() - self.seen, self.budget);
        while let Some(&literal) = trail.get(self.seen) {
            match self.bounds[literal.var().idx() as usize] {
                Some((unknown, bound)) if literal.sign() => self.simplex.bound_above(unknown, bound, literal)?,
                Some((unknown, bound)) => self.simplex.bound_below(unknown, bound + 1, literal)?,
                None => {}
            }
            self.seen += 1;
        }
        self.simplex.check(|steps| {
            self.fuel.spend(steps, self.budget);
            !self.fuel.stop()
        })
    }
}

impl Theory for Inequalities<'_> {
    fn partial_check(&mut self, solver: &mut TheoryArg) {
        match self.take_in(solver.model()) {
            Ok(()) => {}
            Err(Failure::Conflict(reasons)) => {
                solver.raise_conflict(&Vec::from_iter(reasons.into_iter().map(|reason| !reason)), false)
            }
            Err(Failure::GaveUp) => self.fuel.0.set(0),
        }
    }

    /// It follows a partial check of the same trail.
    fn final_check(&mut self, _: &mut TheoryArg) {}

    fn create_level(&mut self) {
        self.levels.push((self.seen, self.simplex.mark()));
    }

    fn pop_levels(&mut self, count: usize) {
        if let Some((seen, mark)) = self.levels.drain(self.levels.len() - count..).next() {
            self.seen = seen;
            self.simplex.undo(mark);
        }
    }

    fn n_levels(&self) -> usize {
        self.levels.len()
    }

    fn explain_propagation(&mut self, _: Lit) -> &[Lit] {
        unreachable!("it propagates nothing")
    }
}
