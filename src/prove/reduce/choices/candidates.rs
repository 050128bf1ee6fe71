//! Guesses, for each choice of the source, the terms that it may usefully be.

use rustc_hash::{FxHashMap, FxHashSet};

use super::problem::Problem;
use crate::encode::{Choice, Obligation};
use crate::ir::Side;
use crate::term::{Op, Substitution, TRUE, Term, Terms, Width};

const MOST_CANDIDATES: usize = 20;
const MOST_INVERSIONS: usize = 400;
const MOST_ROUTES: usize = 50_000;

/// What choices that may stand for each other share: the input that they read, whether they are live, whether they
/// keep an operand, and a width.
type Kind = (Option<Term>, bool, bool, Width);

fn kind(terms: &Terms, choice: &Choice) -> Kind {
    (choice.reads, choice.reads.is_some() || choice.live, choice.keeps.is_some(), terms.width(choice.var))
}

fn by_kind(terms: &Terms, choices: &[Choice]) -> FxHashMap<Kind, Vec<Term>> {
    let mut kinds: FxHashMap<Kind, Vec<Term>> = FxHashMap::default();
    choices.iter().for_each(|choice| kinds.entry(kind(terms, choice)).or_default().push(choice.var));
    kinds
}

pub struct Candidates {
    /// For each choice, terms with no choice of the source in them; the likeliest is first.
    pub lists: Vec<Vec<Term>>,
    /// Each choice with those of its terms that are open to it even if its input is only partly undef.
    pub always_open: FxHashSet<(Term, Term)>,
}

/// Whether `term` is always one of the words that `is_word` picks.
fn is_one_of(terms: &Terms, term: Term, is_word: impl Fn(Term) -> bool) -> bool {
    let (mut pending, mut seen) = (vec![term], FxHashSet::default());
    while let Some(term) = pending.pop() {
        match terms.operands(term, Op::Ite) {
            _ if is_word(term) || !seen.insert(term) => {}
            Some([_, then, otherwise]) => pending.extend([then, otherwise]),
            None => return false,
        }
    }
    true
}

pub fn candidates(obligation: &mut Obligation, problem: &Problem) -> Candidates {
    let in_problem: FxHashSet<Term> = obligation.terms.reachable(&[problem.violation]).into_iter().collect();
    let target: Vec<Choice> =
        obligation.choices_of(Side::Target).filter(|choice| in_problem.contains(&choice.var)).copied().collect();
    let given: Vec<Term> = problem.given(&obligation.terms);
    let terms = &mut obligation.terms;
    let chosen: FxHashSet<Term> = problem.source.iter().map(|choice| choice.var).collect();

    let (own_kinds, target_kinds) = (by_kind(terms, &problem.source), by_kind(terms, &target));
    let alike = |kind: &Kind| target_kinds.get(kind).map_or(&[][..], Vec::as_slice);
    let target_choices = FxHashSet::from_iter(target.iter().map(|choice| (kind(terms, choice), choice.var)));
    // The source's reads of an input are guessed to follow the target's: in blocks, or else in turn.
    let (mut aligned, mut in_turn) = (Substitution::default(), Substitution::default());
    for (kind @ &(input, .., width), own) in &own_kinds {
        let (others, fallback) = (alike(kind), input.unwrap_or_else(|| terms.zero(width)));
        for (position, &var) in own.iter().enumerate() {
            let at = |index: usize| others.get(index).copied().unwrap_or(fallback);
            aligned.insert(var, at(position * others.len().min(own.len()) / own.len()));
            in_turn.insert(var, at(position % others.len().max(1)));
        }
    }

    let mut inverter = Inverter {
        chosen: &chosen,
        found: FxHashMap::default(),
        slices: FxHashMap::default(),
        steps: 0,
        has_choice: FxHashMap::default(),
    };
    let relevant: Vec<(Term, Term)> = obligation
        .compared
        .iter()
        .copied()
        .filter(|&(old, _)| terms.contains(old, |term| chosen.contains(&term)))
        .collect();
    let compared: Vec<(Term, Term)> = relevant
        .into_iter()
        .map(|(old, new)| (terms.substitute(old, &problem.assumed), terms.substitute(new, &problem.assumed)))
        .collect();
    for &(old, new) in &compared {
        inverter.steps = 0;
        inverter.solve(terms, old, new);
    }
    let twins = problem.source.iter().filter(|choice| choice.reads.is_some());
    let twins = twins.map(|choice| (choice.var, alike(&kind(terms, choice)))).collect();
    let routed = by_paths(terms, &compared, &twins, &aligned, &obligation.undef_flags);
    let hidden: Substitution = problem.hidden.iter().map(|&var| (var, terms.constant_like(0, var))).collect();

    let all_slices = slices(terms, problem.violation);
    let (mut merges, mut align, mut hide) = (FxHashMap::default(), remembering(&aligned), remembering(&hidden));
    let mut always_open = FxHashSet::default();
    let lists = problem.source.iter().map(|choice| {
        let (width, kind) = (terms.width(choice.var), kind(terms, choice));
        let reads = &alike(&kind)[..alike(&kind).len().min(MOST_CANDIDATES)];
        let solved: Vec<Term> =
            inverter.found.get(&choice.var).into_iter().flatten().take(4).map(|&value| align(terms, value)).collect();
        let results: Vec<Term> =
            compared.iter().map(|&(_, new)| new).filter(|&new| terms.width(new) == width).take(2).collect();
        let mut list = match choice.reads {
            Some(_) => {
                let first = merges
                    .entry(kind)
                    .or_insert_with(|| merged(terms, &all_slices, alike(&kind)))
                    .unwrap_or(aligned[&choice.var]);
                [&[first, in_turn[&choice.var]][..], reads, &solved, &results].concat()
            }
            None if choice.is_operations => {
                let aimed =
                    inverter.assembled(terms, choice.var).or(results.first().copied()).unwrap_or(aligned[&choice.var]);
                let [alone, aimed] = [choice.keeps.unwrap_or(aimed), aimed].map(|word| align(terms, word));
                [&[if reads.is_empty() { alone } else { aligned[&choice.var] }, aimed][..], &results, &solved, reads]
                    .concat()
            }
            None if reads.is_empty() => [solved, results].concat(),
            None => {
                let (like, sign) = (aligned[&choice.var], terms.sign_bit(width));
                [
                    &[like, in_turn[&choice.var]][..],
                    reads,
                    &solved,
                    &results,
                    &[terms.xor(like, sign), terms.not(like), terms.neg(like)],
                ]
                .concat()
            }
        };
        let is_sliced = inverter.slices.get(&choice.var).is_some_and(|slices| slices.len() > 1);
        if is_sliced && choice.reads.is_none() && !choice.is_operations {
            list.splice(0..0, inverter.assembled(terms, choice.var).map(|word| align(terms, word)));
        }
        list.splice(0..0, routed.get(&choice.var).map(|&word| align(terms, word)));
        list.extend([
            terms.zero(width),
            terms.ones(width),
            terms.sign_bit(width),
            terms.signed_max(width),
            terms.constant(1, width),
        ]);
        if let [first, second, ..] = reads[..] {
            list.extend([terms.and(first, second), terms.or(first, second)]);
        }
        list.extend(given.iter().filter(|&&var| terms.width(var) == width).take(MOST_CANDIDATES));
        let mut distinct = FxHashSet::default();
        let list = list.into_iter().map(|term| if choice.live { term } else { hide(terms, term) });
        let list = list.enumerate().filter(|&(position, term)| distinct.insert(term) || position == 1);
        let list: Vec<Term> = list.map(|(_, term)| term).take(MOST_CANDIDATES).collect();
        if let Some(input) = choice.reads {
            let is_read = |word: Term| word == input || target_choices.contains(&(kind, word));
            let open = list.iter().filter(|&&term| is_one_of(terms, term, is_read));
            always_open.extend(open.map(|&term| (choice.var, term)));
        }
        list
    });
    Candidates { lists: lists.collect(), always_open }
}

/// Substitutes once in each term, however many choices want it.
fn remembering(substitution: &Substitution) -> impl FnMut(&mut Terms, Term) -> Term {
    let mut done = Substitution::default();
    move |terms, term| *done.entry(term).or_insert_with(|| terms.substitute(term, substitution))
}

/// Where an index may send a choice to one of several lanes: the target's value in the lane that each does reach,
/// or the one read of the same input that this value is made from. `twins` has the target's reads for each of the source's.
fn by_paths(
    terms: &mut Terms,
    compared: &[(Term, Term)],
    twins: &FxHashMap<Term, &[Term]>,
    aligned: &Substitution,
    undef_flags: &[(Term, Term)],
) -> Substitution {
    let mut pending: Vec<(Term, Term, Term)> = compared.iter().map(|&(old, new)| (TRUE, old, new)).collect();
    let (mut routes, mut steps) = (FxHashMap::<Term, Vec<(Term, Term)>>::default(), 0..MOST_ROUTES);
    while let Some(((path, old, new), _)) = pending.pop().zip(steps.next()) {
        let node = terms[old];
        match (node.op, node.args()) {
            (Op::Var(_), _) if aligned.contains_key(&old) => routes.entry(old).or_default().push((path, new)),
            (Op::Ite, &[flag, read, _]) if undef_flags.iter().any(|(own, _)| *own == flag) => {
                pending.push((path, read, new));
            }
            (Op::Ite, &[condition, a, b]) => {
                pending.extend([(terms.and(path, condition), a, new), (terms.and_not(path, condition), b, new)]);
            }
            (Op::Concat, &[high, low]) => {
                let (seam, rest) = (terms.width(low), terms.width(high));
                pending.extend([(path, high, terms.extract(new, seam, rest)), (path, low, terms.trunc(new, seam))]);
            }
            _ => {}
        }
    }
    if routes.values().all(|routes| routes.iter().all(|(_, new)| *new == routes[0].1)) {
        return Substitution::default();
    }
    let mut routes = Vec::from_iter(routes);
    routes.sort_unstable();
    let mut vars: FxHashMap<Term, Vec<Term>> = FxHashMap::default();
    let word = |(choice, routes): (Term, Vec<(Term, Term)>)| {
        let word = routes.into_iter().fold(aligned[&choice], |other, (path, new)| {
            let vars = vars.entry(new).or_insert_with(|| terms.vars_in(&[new]));
            let mut reads =
                twins.get(&choice).copied().unwrap_or(&[]).iter().filter(|read| vars.binary_search(read).is_ok());
            let only = reads.next().filter(|_| reads.next().is_none());
            terms.ite(path, *only.unwrap_or(&new), other)
        });
        (choice, word)
    };
    routes.into_iter().map(word).collect()
}

/// Each word of which a slice is taken, with the slice's offset and width.
fn slices(terms: &Terms, violation: Term) -> Vec<(Term, Width, Width)> {
    let slice = |term: Term| {
        let (Op::Extract(offset), &[arg]) = (terms[term].op, terms[term].args()) else { return None };
        // A slice of `ite(undef, read, bits)` may or may not have been pushed into the arms.
        Some((terms.operands(arg, Op::Ite).map_or(arg, |[_, read, _]| read), offset, terms.width(term)))
    };
    terms.reachable(&[violation]).into_iter().filter_map(slice).collect()
}

/// Where the target reads an input several times but takes a different slice each time, the
/// one word that has all those slices.
fn merged(terms: &mut Terms, all_slices: &[(Term, Width, Width)], reads: &[Term]) -> Option<Term> {
    let words = FxHashSet::from_iter(reads);
    let slices: Vec<_> = all_slices.iter().copied().filter(|(word, ..)| words.contains(word)).collect();
    let sliced = FxHashSet::from_iter(slices.iter().map(|(word, ..)| word));
    if reads.len() < 2 || sliced.len() < words.len() {
        return None;
    }
    let width = terms.width(reads[0]);
    let word = slices.into_iter().fold(reads[0], |word, (read, offset, length)| {
        let ones = terms.ones(length);
        let mask = terms.zext(ones, width);
        let mask = terms.shift_by(Op::Shl, mask, &terms.size(offset));
        let (kept, taken) = (terms.and_not(word, mask), terms.and(read, mask));
        terms.or(kept, taken)
    });
    Some(word)
}

/// Works back from "the source's result equals the target's" to the choices that would make it so.
struct Inverter<'c> {
    chosen: &'c FxHashSet<Term>,
    found: FxHashMap<Term, Vec<Term>>,
    /// For a choice, the first value wanted of it at each offset.
    slices: FxHashMap<Term, Vec<(Width, Term)>>,
    steps: usize,
    has_choice: FxHashMap<Term, bool>,
}

impl Inverter<'_> {
    fn has_choice(&mut self, terms: &Terms, root: Term) -> bool {
        for term in terms.reachable_until(&[root], |term| self.has_choice.contains_key(&term)) {
            if !self.has_choice.contains_key(&term) {
                let has = self.chosen.contains(&term) || terms[term].args().iter().any(|arg| self.has_choice[arg]);
                self.has_choice.insert(term, has);
            }
        }
        self.has_choice[&root]
    }

    /// The word that has each slice wanted of `choice`.
    fn assembled(&self, terms: &mut Terms, choice: Term) -> Option<Term> {
        let width = terms.width(choice);
        let parts: Vec<Term> = self
            .slices
            .get(&choice)?
            .iter()
            .map(|&(offset, slice)| {
                let wide = terms.zext(slice, width);
                terms.shift_by(Op::Shl, wide, &terms.size(offset))
            })
            .collect();
        parts.into_iter().reduce(|word, part| terms.or(word, part))
    }

    fn solve(&mut self, terms: &mut Terms, term: Term, wanted: Term) {
        self.steps += 1;
        if self.steps > MOST_INVERSIONS || !self.has_choice(terms, term) {
            return;
        }
        let node = terms[term];
        if let (Op::Extract(offset), &[choice]) = (node.op, node.args()) {
            let slices = self.slices.entry(choice).or_default();
            slices.extend(slices.iter().all(|(own, _)| *own != offset).then_some((offset, wanted)));
        }
        let goals: Vec<(Term, Term)> = match (node.op, node.args()) {
            (Op::Var(_), _) => return self.found.entry(term).or_default().push(wanted),
            (Op::Not | Op::Bswap | Op::BitReverse, &[a]) => vec![(a, terms.apply(node.op, &[wanted], node.width))],
            (Op::Add, &[a, b]) => vec![(a, terms.sub(wanted, b)), (b, terms.sub(wanted, a))],
            (Op::Sub, &[a, b]) => vec![(a, terms.add(wanted, b)), (b, terms.sub(a, wanted))],
            (Op::Xor, &[a, b]) => vec![(a, terms.xor(wanted, b)), (b, terms.xor(wanted, a))],
            (Op::And | Op::Or | Op::Mul, &[a, b]) | (Op::Ite, &[_, a, b]) => vec![(a, wanted), (b, wanted)],
            (Op::Shl, &[a, amount]) => vec![(a, terms.shift(Op::LShr, wanted, amount))],
            (Op::LShr | Op::AShr, &[a, amount]) => vec![(a, terms.shift(Op::Shl, wanted, amount))],
            (Op::URem | Op::SRem, &[a, _]) => vec![(a, wanted)],
            (Op::ZExt | Op::SExt, &[a]) => vec![(a, terms.trunc(wanted, terms.width(a)))],
            (Op::Extract(offset), &[a]) => vec![(a, placed(terms, wanted, offset, terms.width(a)))],
            (Op::Concat, &[high, low]) => {
                vec![
                    (high, terms.extract(wanted, terms.width(low), terms.width(high))),
                    (low, terms.trunc(wanted, terms.width(low))),
                ]
            }
            _ => Vec::new(),
        };
        goals.into_iter().for_each(|(term, wanted)| self.solve(terms, term, wanted));
    }
}

/// A word of `width` that has `slice` at `offset`. If the slice was cut from such a word, that word.
fn placed(terms: &mut Terms, slice: Term, offset: Width, width: Width) -> Term {
    match terms.operands(slice, Op::Extract(offset)) {
        Some([whole]) if terms.width(whole) == width => whole,
        _ => {
            let wide = terms.zext(slice, width);
            terms.shift_by(Op::Shl, wide, &terms.size(offset))
        }
    }
}
