//! The widths and lane counts at which a rule is tried, smallest first.

use indexmap::IndexSet;

use crate::ir::{Body, Condition, Domain, LaneOp, Op, Rewrite, Size, SizeKind, SizeVar, Typing, limits};
use crate::prove::budget::Budget;

/// An unbounded width is checked at least up to this.
pub const WIDEST: u32 = 128;
const LANE_COUNTS: [u32; 8] = [1, 2, 3, 4, 8, 16, 32, 64];
/// Each `vscale` up to this is proved. SVE goes no further.
const SCALES: u32 = 16;
/// Where no vector has that many lanes, each `vscale` up to this is searched. RISC-V goes no further.
const LARGEST_SCALE: u32 = 1024;
/// How many typings are looked through for the first that a domain admits.
const MOST_CANDIDATES: usize = 1 << 22;
const MOST_FACTOR: u32 = 64;
const MOST_SUGGESTIONS: usize = 16;
/// Where machine words end, and far beyond.
const PROBES: [u32; 6] = [65, 127, 128, 129, 256, 1024];

/// The values that one variable takes. Those are all that it can only if it has a bound.
pub fn values(domain: &Domain, var: SizeVar) -> Vec<u32> {
    let least = domain.minima()[var.0];
    let is_width = domain.vars[var.0].kind == SizeKind::Width;
    let limit = if is_width { limits::WIDTH } else { limits::LANES };
    let is_possible = |value: &u32| {
        !domain
            .specialise(&domain.all_vars().map(|each| (each == var).then_some(*value)).collect::<Vec<_>>())
            .0
            .is_plainly_empty()
    };
    match domain.bound(var) {
        Some(most) => (least..=most).collect(),
        None if is_width => (least..=WIDEST.max(least + 63).min(limit)).collect(),
        None => {
            // The usual counts may all be ruled out, so the first few possible ones join them.
            let mut counts: Vec<u32> = (least..=limit)
                .filter(is_possible)
                .take(4)
                .chain(LANE_COUNTS.into_iter().filter(is_possible))
                .chain((1..=SCALES).filter(|_| domain.vars[var.0].kind == SizeKind::Scale).filter(is_possible))
                .collect();
            counts.sort_unstable();
            counts.dedup();
            counts
        }
    }
}

/// Each way to pick one value from each list. Those whose furthest pick is earlier come first.
pub fn combinations(lists: Vec<Vec<u32>>) -> impl Iterator<Item = Vec<u32>> {
    let shells = if lists.iter().any(Vec::is_empty) { 0 } else { lists.iter().map(Vec::len).max().unwrap_or(1) };
    let lengths: Vec<usize> = lists.iter().map(Vec::len).collect();
    let positions = (0..shells).flat_map(move |shell| {
        let lengths = lengths.clone();
        // `first` is the first variable that is at the shell's edge.
        let firsts: Vec<usize> = (0..lengths.len().max(1))
            .rev()
            .filter(|&first| lengths.get(first).is_none_or(|length| shell < *length))
            .collect();
        firsts.into_iter().flat_map(move |first| {
            let spans: Vec<usize> = lengths
                .iter()
                .enumerate()
                .map(|(var, &length)| if var == first { 1 } else { length.min(shell + usize::from(var > first)) })
                .collect();
            (0..spans.iter().fold(1usize, |count, &span| count.saturating_mul(span))).map(move |mut number| {
                let digits = spans.iter().enumerate().map(|(var, &span)| {
                    let digit = number % span;
                    number /= span;
                    if var == first { shell } else { digit }
                });
                digits.collect::<Vec<usize>>()
            })
        })
    });
    positions.map(move |positions| positions.iter().zip(&lists).map(|(&position, list)| list[position]).collect())
}

fn candidates(domain: &Domain) -> impl Iterator<Item = Typing> + use<> {
    let lists = if domain.is_plainly_empty() {
        vec![Vec::new()]
    } else {
        domain.all_vars().map(|var| values(domain, var)).collect()
    };
    combinations(lists)
}

/// The admitted typings. It ends early if the budget does, so callers must check for that.
pub fn ascending<'d>(domain: &'d Domain, budget: &'d Budget) -> impl Iterator<Item = Typing> + 'd {
    let in_time = candidates(domain).enumerate().take_while(|(number, _)| number % 1024 != 1023 || !budget.is_spent());
    in_time.map(|(_, typing)| typing).filter(|typing| domain.admits(typing))
}

pub fn is_bounded(domain: &Domain) -> bool {
    domain.all_vars().all(|var| domain.bound(var).is_some())
}

pub fn first_typing(domain: &Domain) -> Option<Typing> {
    candidates(domain).take(MOST_CANDIDATES).find(|typing| domain.admits(typing))
}

/// The least typing with widths and lane counts of at least these, as far as the domain allows.
pub fn near(domain: &Domain, width: u32, lanes: u32) -> Option<Typing> {
    let raised = domain.all_vars().fold(domain.clone(), |domain, var| {
        let least = if domain.vars[var.0].kind == SizeKind::Width { width } else { lanes };
        let raised = domain.with(Condition::at_least(&Size::var(var), &Size::of(least)));
        if first_typing(&raised).is_some() { raised } else { domain }
    });
    first_typing(&raised)
}

/// The literals that are a lane's index, or that meet a size, a bit count or a lane's number in an operation.
fn telling_numbers(rewrite: &Rewrite) -> IndexSet<u32> {
    fn collect(body: &Body, index: Option<usize>, numbers: &mut IndexSet<u32>) {
        let mut counts: Vec<bool> = Vec::new();
        for node in &body.nodes {
            let meets_count = node.args.iter().any(|arg| counts[arg.0]);
            let picks_lane = matches!(node.op, Op::ExtractElement | Op::InsertElement | Op::Apply(_));
            let literals = node.args.iter().filter(|_| meets_count || picks_lane).map(|&arg| &body[arg].op);
            numbers.extend(literals.filter_map(|op| {
                if let Op::Literal(value) = op { u32::try_from(value.magnitude()).ok() } else { None }
            }));
            if let Some(inner) = node.op.nested() {
                collect(inner, matches!(node.op, Op::Lanes(_)).then_some(node.args.len()), numbers);
            }
            let is_count =
                matches!(node.op, Op::Size(_) | Op::Lane(LaneOp::Ctpop | LaneOp::Ctlz | LaneOp::Cttz) | Op::Reduce(_));
            counts.push(meets_count || is_count || index.is_some_and(|index| node.op == Op::Input(index)));
        }
    }
    let mut numbers = IndexSet::new();
    [&rewrite.source, &rewrite.target].into_iter().for_each(|body| collect(body, None, &mut numbers));
    numbers
}

/// Counts that a proof by listing leaves out, at which the variable, or a multiple of it, passes such a literal.
pub fn suggested_lane_counts(rewrite: &Rewrite, var: SizeVar) -> Vec<u32> {
    let listed = values(&rewrite.domain, var);
    let is_all = rewrite.domain.bound(var).is_some();
    let mut factors = IndexSet::from([1]);
    let lanes = rewrite.leaf_types().into_iter().filter_map(|ty| ty.lanes().linear()).flatten();
    factors.extend(lanes.filter(|(own, _)| *own == var).filter_map(|(_, factor)| u32::try_from(factor).ok()));
    let numbers = telling_numbers(rewrite);
    let is_only_a_number = rewrite.domain.vars[var.0].kind == SizeKind::Scale
        && rewrite.leaf_types().iter().all(|ty| ty.lanes().vars().all(|own| own != var));
    // As in `vscale * 4 == 80` and `vscale << 2 == 80`.
    factors.extend(numbers.iter().filter(|number| (2..=MOST_FACTOR).contains(number)));
    factors.extend(numbers.iter().filter(|amount| **amount <= MOST_FACTOR.ilog2()).map(|amount| 1 << amount));
    let quotients = factors.iter().flat_map(|factor| numbers.iter().map(move |number| number / factor));
    let counts = quotients.flat_map(|count| [count, count.saturating_add(1)]);
    let is_new = |count: &u32| !is_all && (1..=limits::WIDTH).contains(count) && !listed.contains(count);
    let suggested = counts.filter(is_new).collect::<IndexSet<u32>>().into_iter().take(MOST_SUGGESTIONS);
    let each_scale = if is_only_a_number { 1..LARGEST_SCALE + 1 } else { 0..0 };
    suggested.chain(each_scale.filter(is_new)).collect()
}

/// A few wide typings: the usual suspects, and those near a number that the rule mentions.
pub fn probes(rewrite: &Rewrite) -> Vec<Typing> {
    let mut widths = PROBES.to_vec();
    let telling = telling_numbers(rewrite).into_iter().filter(|number| (WIDEST..limits::WIDTH).contains(number));
    widths.extend(telling.flat_map(|number| [number, number + 1]));
    for body in [&rewrite.source, &rewrite.target] {
        body.visit(&mut |node| {
            let Op::Literal(value) = &node.op else { return };
            let numbers = [u32::try_from(value.magnitude()).ok(), u32::try_from(value.bits()).ok()];
            widths.extend(
                numbers
                    .into_iter()
                    .flatten()
                    .filter(|number| (WIDEST..=4096).contains(number))
                    .flat_map(|number| [number, number + 1]),
            );
            // A shift by `k` sets apart the widths from `2^k` on, where a count has that bit.
            widths.extend(u32::try_from(value).ok().filter(|steps| (9..=12).contains(steps)).map(|steps| 1 << steps));
        });
    }
    let (domain, minima) = (&rewrite.domain, rewrite.domain.minima());
    let mut typings = Vec::new();
    for width in widths.into_iter().take(24) {
        for raised in (1..1u32 << minima.len().min(3)).map(|subset| move |var: usize| subset >> var.min(2) & 1 == 1) {
            let top = (0..minima.len()).filter(|&var| raised(var)).map(|var| minima[var]).max().unwrap_or(0);
            let at = |width: u32| {
                minima
                    .iter()
                    .enumerate()
                    .map(|(var, &least)| least + if raised(var) { width.saturating_sub(top) } else { 0 })
                    .collect::<Typing>()
            };
            typings.extend((width..width + 16).map(at).find(|typing| domain.admits(typing)));
        }
    }
    typings.sort_by_key(|typing| (typing.iter().max().copied(), typing.clone()));
    typings.dedup();
    typings
}
