//! The widths and lane counts that a rule claims.

use super::{Size, SizeVar, limits};

/// A value for each size variable.
pub type Typing = Vec<u32>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SizeKind {
    Width,
    Lanes,
    /// The lanes of a type that was left out; one lane stands for the scalar too.
    LanesOrScalar,
    /// LLVM's `vscale`.
    Scale,
}

#[derive(Clone, Debug)]
pub struct SizeInfo {
    pub name: String,
    pub kind: SizeKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    NonNegative,
    Zero,
    NonZero,
    MultipleOf(i64),
    PowerOfTwo,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Condition {
    pub size: Size,
    pub relation: Relation,
}

impl Condition {
    pub fn at_least(large: &Size, small: &Size) -> Condition {
        Condition { size: large - small, relation: Relation::NonNegative }
    }

    pub fn above(large: &Size, small: &Size) -> Condition {
        Condition::at_least(large, &small.plus(1))
    }

    pub fn equal(left: &Size, right: &Size) -> Condition {
        Condition { size: left - right, relation: Relation::Zero }
    }

    pub fn holds_of(&self, value: i64) -> bool {
        match self.relation {
            Relation::NonNegative => value >= 0,
            Relation::Zero => value == 0,
            Relation::NonZero => value != 0,
            Relation::MultipleOf(divisor) => value % divisor == 0,
            Relation::PowerOfTwo => value > 0 && value.count_ones() == 1,
        }
    }

    pub fn substitute(&self, value: &impl Fn(SizeVar) -> Size) -> Condition {
        Condition { size: self.size.substitute(value), relation: self.relation }
    }

    pub fn is_false(&self) -> bool {
        self.size.as_constant().is_some_and(|value| !self.holds_of(value))
    }
}

/// Every variable is at least 1, besides meeting the conditions.
#[derive(Clone, Debug, Default)]
pub struct Domain {
    pub vars: Vec<SizeInfo>,
    pub conditions: Vec<Condition>,
}

impl Domain {
    pub fn all_vars(&self) -> impl Iterator<Item = SizeVar> + use<> {
        (0..self.vars.len()).map(SizeVar)
    }

    pub fn widths(&self) -> impl Iterator<Item = SizeVar> {
        self.all_vars().filter(|var| self.vars[var.0].kind == SizeKind::Width)
    }

    pub fn lane_counts(&self) -> impl Iterator<Item = SizeVar> {
        self.all_vars().filter(|var| self.vars[var.0].kind != SizeKind::Width)
    }

    /// Without the conditions that mention a lane count.
    pub fn for_one_lane(&self) -> Domain {
        let mut domain = self.clone();
        domain.conditions.retain(|it| it.size.vars().all(|var| self.vars[var.0].kind == SizeKind::Width));
        domain
    }

    /// Whether there are widths, and each can grow without end.
    pub fn has_unbounded_widths(&self) -> bool {
        self.widths().next().is_some() && self.widths().all(|var| self.maximum(var).is_none())
    }

    /// The greatest value of `var`, if it has one within foldproof's limits.
    pub fn bound(&self, var: SizeVar) -> Option<u32> {
        let limit = if self.vars[var.0].kind == SizeKind::Width { limits::WIDTH } else { limits::LANES };
        self.maximum(var).filter(|most| *most <= limit.into()).map(|most| most.max(0) as u32)
    }

    pub fn declare(&mut self, name: String, kind: SizeKind) -> Size {
        self.vars.push(SizeInfo { name, kind });
        Size::var(SizeVar(self.vars.len() - 1))
    }

    pub fn with(&self, condition: Condition) -> Domain {
        let mut domain = self.clone();
        domain.conditions.push(condition);
        domain
    }

    pub fn admits(&self, typing: &[u32]) -> bool {
        typing.iter().all(|&size| size >= 1) && self.conditions.iter().all(|it| it.holds_of(it.size.eval(typing)))
    }

    /// The conditions that say some size is non-negative; an equation says so twice.
    pub fn inequalities(&self) -> Vec<Size> {
        let sizes = self.conditions.iter().flat_map(|condition| match condition.relation {
            Relation::NonNegative => vec![condition.size.clone()],
            Relation::Zero => vec![condition.size.clone(), condition.size.times(-1)],
            _ => Vec::new(),
        });
        sizes.collect()
    }

    /// For each variable, a value that it is never below.
    pub fn minima(&self) -> Typing {
        let mut minima = vec![1u32; self.vars.len()];
        let inequalities = self.inequalities();
        for _ in 0..=self.vars.len() {
            let before = minima.clone();
            for size in &inequalities {
                let mut rising = size.terms().iter().filter(|(_, factor)| *factor > 0);
                let (Some((vars, factor)), None) = (rising.next(), rising.next()) else { continue };
                if let [var] = vars[..] {
                    let rest = size - &Size::var(var).times(*factor);
                    let needed = num_integer::div_ceil(rest.eval(&minima).saturating_neg(), *factor);
                    minima[var.0] = minima[var.0].max(needed.clamp(1, 1 << 24) as u32);
                }
            }
            for condition in &self.conditions {
                let Some(var) = condition.size.vars().next() else { continue };
                // Steps over the gaps that `N % 16 == 0` or `N != 1` leave at the bottom.
                if condition.relation != Relation::NonNegative && condition.size.vars().all(|other| other == var) {
                    for _ in 0..1024 {
                        minima[var.0] += u32::from(!condition.holds_of(condition.size.eval(&minima)));
                    }
                }
            }
            if minima == before {
                break;
            }
        }
        minima
    }

    /// A value that `size` is never below, where one is easily found.
    pub fn lower_bound(&self, size: &Size) -> Option<i64> {
        size.as_constant().or_else(|| lower_bound(size, &self.inequalities(), &self.minima(), 3))
    }

    /// A value that `var` is never above, where one is easily found.
    pub fn maximum(&self, var: SizeVar) -> Option<i64> {
        // In `L * N <= 128` each factor is bounded, though no linear argument shows it.
        let by_products = self
            .inequalities()
            .into_iter()
            .filter(|size| size.terms().iter().all(|(_, factor)| *factor < 0))
            .filter_map(|size| {
                size.terms().iter().find(|(vars, _)| vars.contains(&var)).map(|(_, factor)| size.offset() / -factor)
            });
        by_products.chain(self.lower_bound(&Size::var(var).times(-1)).map(|bound| -bound)).min()
    }

    /// Fixes the variables for which `sizes` has a value. Also gives what each old variable now is.
    pub fn specialise(&self, sizes: &[Option<u32>]) -> (Domain, Vec<Size>) {
        let mut domain = Domain::default();
        let values: Vec<Size> = self
            .vars
            .iter()
            .zip(sizes)
            .map(|(info, size)| size.map_or_else(|| domain.declare(info.name.clone(), info.kind), Size::of))
            .collect();
        let conditions = self.conditions.iter().map(|condition| condition.substitute(&|var| values[var.0].clone()));
        domain.conditions = conditions.filter(|it| it.is_false() || it.size.as_constant().is_none()).collect();
        (domain, values)
    }

    /// Whether it is plain that no typing is admitted.
    pub fn is_plainly_empty(&self) -> bool {
        let minima = self.minima();
        self.conditions.iter().any(Condition::is_false)
            || self.all_vars().any(|var| self.maximum(var).is_some_and(|most| most < minima[var.0].into()))
    }

    pub fn render(&self, size: &Size) -> String {
        size.render(&|var| self.vars[var.0].name.clone())
    }

    pub fn render_condition(&self, condition: &Condition) -> String {
        let size = &condition.size;
        let rising = size.terms().iter().filter(|(_, factor)| *factor > 0).fold(Size::of(0), |sum, (vars, factor)| {
            &sum + &vars.iter().fold(Size::of(*factor), |product, &var| &product * &Size::var(var))
        });
        let falling = &rising - size;
        let compare = |sign: &str, right: &Size| format!("{} {sign} {}", self.render(&rising), self.render(right));
        match condition.relation {
            Relation::NonNegative if rising == Size::of(0) => {
                format!("{} <= {}", self.render(&falling.plus(size.offset())), size.offset())
            }
            Relation::NonNegative if falling.offset() == 1 && falling.as_constant().is_none() => {
                compare(">", &falling.plus(-1))
            }
            Relation::NonNegative => compare(">=", &falling),
            Relation::Zero => compare("==", &falling),
            Relation::NonZero => compare("!=", &falling),
            Relation::MultipleOf(divisor) => format!("{} a multiple of {divisor}", self.render(size)),
            Relation::PowerOfTwo => format!("{} a power of two", self.render(size)),
        }
    }

    pub fn render_typing(&self, typing: &[u32]) -> String {
        let shown =
            self.vars.iter().zip(typing).filter(|(info, size)| info.kind != SizeKind::LanesOrScalar || **size > 1);
        shown.map(|(info, size)| format!("{}={size}", info.name)).collect::<Vec<_>>().join(", ")
    }
}

/// Subtracts sizes known to be non-negative until no coefficient is negative.
fn lower_bound(size: &Size, inequalities: &[Size], minima: &[u32], depth: u32) -> Option<i64> {
    let Some((falling, factor)) = size.terms().iter().find(|(_, factor)| *factor < 0) else {
        return Some(size.eval(minima));
    };
    let depth = depth.checked_sub(1)?;
    let bounds = inequalities.iter().filter_map(|known| {
        let (_, known_factor) = known.terms().iter().find(|(vars, factor)| vars == falling && *factor < 0)?;
        let scaled = &size.times(-known_factor) - &known.times(-factor);
        Some(num_integer::div_ceil(lower_bound(&scaled, inequalities, minima, depth)?, -known_factor))
    });
    bounds.max()
}
