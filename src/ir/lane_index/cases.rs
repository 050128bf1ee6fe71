//! Splits on comparisons of lane indices, which are linear in integer unknowns.
//!
//! A case is dropped only if its inequalities have no solution. One that is kept in doubt only adds work.

use num_integer::Integer;
use rustc_hash::FxHashMap;

const MOST_CASES: usize = 2000;
const MOST_ROWS: usize = 300;
/// Keeps the products of one elimination far from overflow.
const LARGEST_FACTOR: i128 = 1 << 26;
const LARGEST_CONSTANT: i128 = 1 << 98;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Linear {
    /// By unknown, with no zero at the end.
    factors: Vec<i128>,
    constant: i128,
}

impl Linear {
    pub fn of(constant: impl Into<i128>) -> Linear {
        Linear { factors: Vec::new(), constant: constant.into() }
    }

    pub fn unknown(number: usize) -> Linear {
        Linear { factors: (0..=number).map(|each| (each == number).into()).collect(), constant: 0 }
    }

    pub fn as_constant(&self) -> Option<i128> {
        self.factors.is_empty().then_some(self.constant)
    }

    fn factor(&self, unknown: usize) -> i128 {
        self.factors.get(unknown).copied().unwrap_or(0)
    }

    pub fn is_modest(&self) -> bool {
        self.constant.abs() <= LARGEST_CONSTANT && self.factors.iter().all(|factor| factor.abs() <= LARGEST_FACTOR)
    }

    /// `self + times * other`.
    pub fn plus(&self, times: i128, other: &Linear) -> Linear {
        let unknowns = 0..self.factors.len().max(other.factors.len());
        let mut factors: Vec<i128> = unknowns.map(|at| self.factor(at) + times * other.factor(at)).collect();
        while factors.pop_if(|last| *last == 0).is_some() {}
        Linear { factors, constant: self.constant + times * other.constant }
    }

    pub fn times(&self, factor: i128) -> Linear {
        Linear::default().plus(factor, self)
    }

    pub fn offset(&self, amount: i128) -> Linear {
        self.plus(amount, &Linear::of(1))
    }
}

/// One way for the comparisons to come out.
#[derive(Default)]
pub struct Case {
    /// None is negative.
    facts: Vec<Linear>,
    unknowns: usize,
    /// How the open comparisons come out, in the order asked. Later ones are true.
    script: Vec<bool>,
    asked: usize,
}

impl Case {
    /// Runs `work` in each case. It must ask the same questions for as long as it gets the same answers.
    pub fn each(is_late: &dyn Fn() -> bool, mut work: impl FnMut(&mut Case) -> Option<()>) -> Option<()> {
        let mut script = Vec::new();
        for _ in (0..MOST_CASES).take_while(|_| !is_late()) {
            let mut case = Case { script, ..Case::default() };
            work(&mut case)?;
            script = case.script;
            let Some(last_true) = script.iter().rposition(|answer| *answer) else { return Some(()) };
            script.truncate(last_true);
            script.push(false);
        }
        None
    }

    /// A new unknown, from zero up to just below `end`.
    pub fn below(&mut self, end: &Linear) -> Linear {
        let unknown = Linear::unknown(self.unknowns);
        self.unknowns += 1;
        self.facts.extend([unknown.clone(), end.plus(-1, &unknown).offset(-1)]);
        unknown
    }

    pub fn assume_not_negative(&mut self, form: Linear) {
        self.facts.push(form);
    }

    pub fn is_less(&mut self, a: &Linear, b: &Linear) -> bool {
        let (if_true, if_false) = (b.plus(-1, a).offset(-1), a.plus(-1, b));
        if let Some(gap) = if_true.as_constant() {
            return gap >= 0;
        }
        let (can_hold, can_fail) = (self.allows(&if_true), self.allows(&if_false));
        if !(can_hold && can_fail) {
            return can_hold;
        }
        self.script.extend((self.asked == self.script.len()).then_some(true));
        let truth = self.script[self.asked];
        self.asked += 1;
        self.facts.push(if truth { if_true } else { if_false });
        truth
    }

    pub fn is_equal(&mut self, a: &Linear, b: &Linear) -> bool {
        !self.is_less(a, b) && !self.is_less(b, a)
    }

    /// Fourier-Motzkin elimination, rounding each bound as integers allow.
    fn allows(&self, fact: &Linear) -> bool {
        let mut rows: Vec<Linear> = self.facts.iter().chain([fact]).cloned().collect();
        loop {
            let mut tightest: FxHashMap<Vec<i128>, i128> = FxHashMap::default();
            for Linear { mut factors, mut constant } in rows {
                let has_unit = factors.iter().any(|factor| factor.abs() == 1);
                let divisor = if has_unit { 1 } else { factors.iter().fold(0, |divisor, factor| factor.gcd(&divisor)) };
                if divisor == 0 && constant < 0 {
                    return false;
                } else if divisor != 0 {
                    // Dividing an `i128` is slow, and most rows need none.
                    if divisor != 1 {
                        factors.iter_mut().for_each(|factor| *factor /= divisor);
                        constant = constant.div_euclid(divisor);
                    }
                    tightest.entry(factors).and_modify(|least| *least = constant.min(*least)).or_insert(constant);
                }
            }
            rows = tightest.into_iter().map(|(factors, constant)| Linear { factors, constant }).collect();
            let count =
                |unknown: usize, sign: i128| rows.iter().filter(|row| row.factor(unknown).signum() == sign).count();
            let counts = (0..self.unknowns).map(|unknown| (unknown, count(unknown, 1), count(unknown, -1)));
            let cheapest = counts.filter(|(_, up, down)| up + down > 0).min_by_key(|(_, up, down)| up * down);
            let Some((unknown, ..)) =
                cheapest.filter(|_| rows.len() <= MOST_ROWS && rows.iter().all(Linear::is_modest))
            else {
                return true;
            };
            let with = |sign: i128| rows.iter().filter(move |row| row.factor(unknown).signum() == sign);
            let sums = with(1).flat_map(|up| {
                with(-1).map(move |down| up.times(-down.factor(unknown)).plus(up.factor(unknown), down))
            });
            rows = with(0).cloned().chain(sums).collect();
        }
    }
}
