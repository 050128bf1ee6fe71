//! Whether bounds on sums can be met by rational numbers, as in Dutertre and de Moura, "A Fast Linear-Arithmetic Solver
//! for DPLL(T)". Each conflict is checked against the sums as they were given, so no proof rests on the pivoting.

use num_integer::Integer;
use rustc_hash::FxHashMap;

use super::linear::{Parts, combined};

const LOW: usize = 0;
const HIGH: usize = 1;

pub enum Failure<Reason> {
    /// These bounds cannot all hold. There is at least one.
    Conflict(Vec<Reason>),
    /// A number has grown too large, or the steps have run out.
    GaveUp,
}

/// With no reason, it always holds.
type Bound<Reason> = Option<(i128, Option<Reason>)>;

struct Unknown<Reason> {
    bounds: [Bound<Reason>; 2],
    /// In terms of those that are no sums.
    definition: Parts,
    /// `None` if no row gives it. Then it has `value`, which is within its bounds.
    row: Option<usize>,
    value: i128,
}

/// `scale * basic` is the sum of `parts`, which is `total` at present.
struct Row {
    basic: usize,
    /// Positive.
    scale: i128,
    parts: Parts,
    total: i128,
}

pub struct Simplex<Reason> {
    unknowns: Vec<Unknown<Reason>>,
    rows: Vec<Row>,
    sums: FxHashMap<Parts, usize>,
    /// Each bound that has been replaced.
    trail: Vec<(usize, usize, Bound<Reason>)>,
    /// Some row may be out of its bounds.
    is_dirty: bool,
    /// Since the caller was last told.
    steps: usize,
}

impl<Reason> Default for Simplex<Reason> {
    fn default() -> Self {
        let (unknowns, rows, sums, trail) = Default::default();
        Simplex { unknowns, rows, sums, trail, is_dirty: false, steps: 0 }
    }
}

impl Row {
    fn factor(&self, unknown: usize) -> Option<i128> {
        self.parts.binary_search_by_key(&unknown, |part| part.0).ok().map(|at| self.parts[at].1)
    }

    /// Puts in what `other` says of its basic unknown.
    fn substitute(&mut self, other: &Row) -> Option<()> {
        let Some(factor) = self.factor(other.basic) else { return Some(()) };
        self.parts.retain(|part| part.0 != other.basic);
        self.parts = combined((other.scale, &self.parts), (factor, &other.parts))?;
        self.scale = self.scale.checked_mul(other.scale)?;
        if self.scale > 1 {
            let common = self.parts.iter().fold(self.scale, |common, (_, factor)| common.gcd(factor));
            self.parts.iter_mut().for_each(|(_, factor)| *factor /= common);
            self.scale /= common;
        }
        Some(())
    }
}

impl<Reason: Copy> Simplex<Reason> {
    pub fn unknown(&mut self, range @ [low, high]: [i128; 2]) -> usize {
        let (number, bounds) = (self.unknowns.len(), range.map(|end| Some((end, None))));
        self.unknowns.push(Unknown { bounds, definition: vec![(number, 1)], row: None, value: 0.clamp(low, high) });
        number
    }

    /// Of an unknown that is no sum. Between searches, its bounds are those that follow from the clauses.
    pub fn range(&self, unknown: usize) -> [i128; 2] {
        self.unknowns[unknown].bounds.map(|bound| bound.expect("it was given a range").0)
    }

    /// The unknown that stands for a sum of others, which are no sums.
    pub fn sum(&mut self, parts: Parts) -> Option<usize> {
        if let [(only, 1)] = parts[..] {
            return Some(only);
        } else if let Some(&known) = self.sums.get(&parts) {
            return Some(known);
        }
        let mut row = Row { basic: self.unknowns.len(), scale: 1, parts: parts.clone(), total: 0 };
        for own in parts.iter().filter_map(|&(unknown, _)| self.unknowns[unknown].row) {
            row.substitute(&self.rows[own])?;
        }
        row.total = total(&self.unknowns, &row.parts)?;
        self.sums.insert(parts.clone(), row.basic);
        self.unknowns.push(Unknown { bounds: [None; 2], definition: parts, row: Some(self.rows.len()), value: 0 });
        self.rows.push(row);
        Some(self.unknowns.len() - 1)
    }

    pub fn mark(&self) -> usize {
        self.trail.len()
    }

    pub fn undo(&mut self, mark: usize) {
        for (unknown, end, bound) in self.trail.drain(mark..).rev() {
            self.unknowns[unknown].bounds[end] = bound;
        }
    }

    pub fn bound_above(&mut self, unknown: usize, bound: i128, reason: Reason) -> Result<(), Failure<Reason>> {
        self.bound(unknown, HIGH, bound, reason)
    }

    pub fn bound_below(&mut self, unknown: usize, bound: i128, reason: Reason) -> Result<(), Failure<Reason>> {
        self.bound(unknown, LOW, bound, reason)
    }

    fn bound(&mut self, unknown: usize, end: usize, bound: i128, reason: Reason) -> Result<(), Failure<Reason>> {
        let is_beyond = |number: i128| if end == HIGH { number > bound } else { number < bound };
        let own = &mut self.unknowns[unknown];
        if own.bounds[end].is_some_and(|(old, _)| !is_beyond(old)) {
            return Ok(());
        } else if let Some((_, other)) = own.bounds[1 - end].filter(|&(other, _)| is_beyond(other)) {
            return Err(Failure::Conflict(other.into_iter().chain([reason]).collect()));
        }
        self.trail.push((unknown, end, own.bounds[end].replace((bound, Some(reason)))));
        match own.row {
            None if is_beyond(own.value) => self.assign(unknown, bound).ok_or(Failure::GaveUp)?,
            None => {}
            Some(row) => self.is_dirty |= self.violation(&self.rows[row]).is_some(),
        }
        Ok(())
    }

    fn assign(&mut self, unknown: usize, value: i128) -> Option<()> {
        let change = value.checked_sub(std::mem::replace(&mut self.unknowns[unknown].value, value))?;
        (self.is_dirty, self.steps) = (true, self.steps + self.rows.len() / 4);
        for row in &mut self.rows {
            if let Some(factor) = row.factor(unknown) {
                row.total = row.total.checked_add(factor.checked_mul(change)?)?;
            }
        }
        Some(())
    }

    /// The end of its range that a row's basic unknown is past.
    fn violation(&self, row: &Row) -> Option<usize> {
        let [low, high] = self.unknowns[row.basic].bounds.map(|it| it.map(|(end, _)| end.saturating_mul(row.scale)));
        if low.is_some_and(|low| row.total < low) {
            Some(LOW)
        } else {
            high.filter(|&high| row.total > high).map(|_| HIGH)
        }
    }

    /// `may_go_on` is told of the steps that are taken. Bland's rule keeps the pivots from going in a circle.
    pub fn check(&mut self, mut may_go_on: impl FnMut(usize) -> bool) -> Result<(), Failure<Reason>> {
        while self.is_dirty {
            if !may_go_on(std::mem::take(&mut self.steps) + self.rows.len() / 4) {
                return Err(Failure::GaveUp);
            }
            let violations =
                self.rows.iter().enumerate().filter_map(|(at, row)| Some((row.basic, at, self.violation(row)?)));
            let Some((basic, row, end)) = violations.min() else { break };
            let can_help = |&&(unknown, factor): &&(usize, i128)| {
                let own = &self.unknowns[unknown];
                own.bounds[if factor > 0 { 1 - end } else { end }].is_none_or(|(bound, _)| own.value != bound)
            };
            let Some(&(entering, _)) = self.rows[row].parts.iter().find(can_help) else {
                return Err(self.conflict(&self.rows[row], end).map_or(Failure::GaveUp, Failure::Conflict));
            };
            self.unknowns[basic].value = self.unknowns[basic].bounds[end].expect("it is past that bound").0;
            self.pivot(row, entering).ok_or(Failure::GaveUp)?;
        }
        self.is_dirty = false;
        Ok(())
    }

    fn pivot(&mut self, position: usize, entering: usize) -> Option<()> {
        let old = &self.rows[position];
        let (factor, leaving) = (old.factor(entering)?, old.basic);
        let mut parts = combined((factor.signum(), &[(leaving, old.scale)]), (-factor.signum(), &old.parts))?;
        parts.retain(|part| part.0 != entering);
        (self.unknowns[leaving].row, self.unknowns[entering].row) = (None, Some(position));
        let new = Row { basic: entering, scale: factor.abs(), total: total(&self.unknowns, &parts)?, parts };
        for row in self.rows.iter_mut().filter(|row| row.basic != leaving && row.factor(entering).is_some()) {
            row.substitute(&new)?;
            row.total = total(&self.unknowns, &row.parts)?;
            self.steps += 2 + row.parts.len();
        }
        self.rows[position] = new;
        Some(())
    }

    /// The reasons for the bounds that a row combines, if that sum vanishes and they say that it is negative.
    fn conflict(&self, row: &Row, end: usize) -> Option<Vec<Reason>> {
        let sign = if end == LOW { 1 } else { -1 };
        let (mut expanded, mut greatest, mut reasons) = (Parts::new(), 0i128, Vec::new());
        for (unknown, factor) in combined((sign, &row.parts), (-sign, &[(row.basic, row.scale)]))? {
            let own = &self.unknowns[unknown];
            let (bound, reason) = own.bounds[if factor > 0 { HIGH } else { LOW }]?;
            expanded = combined((1, &expanded), (factor, &own.definition))?;
            greatest = greatest.checked_add(factor.checked_mul(bound)?)?;
            reasons.extend(reason);
        }
        (expanded.is_empty() && greatest < 0 && !reasons.is_empty()).then_some(reasons)
    }
}

fn total<Reason>(unknowns: &[Unknown<Reason>], parts: &Parts) -> Option<i128> {
    parts
        .iter()
        .try_fold(0i128, |sum, &(unknown, factor)| sum.checked_add(factor.checked_mul(unknowns[unknown].value)?))
}
