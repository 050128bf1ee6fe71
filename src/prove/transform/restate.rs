//! Restates a formula so that the provers see more of it. Each result has a model if the formula does.

use rustc_hash::FxHashMap;

use crate::ir::{Relation, Size};
use crate::term::{Op, Overflow, Substitution, Term, Terms, Width};

/// At fixed widths, if the words of open width are only moved and compared for equality.
/// A model then has no more different words than the formula has leaves, and a few bits can tell those apart.
pub fn as_tokens(terms: &mut Terms, formula: Term) -> Option<Term> {
    let is_open = |terms: &Terms, term: Term| terms.width(term).fixed().is_none();
    let is_leaf = |terms: &Terms, term: Term| {
        is_open(terms, term)
            && match (terms[term].op, terms[term].args()) {
                (Op::Extract(_), &[word]) => terms.as_var(word).is_some(),
                (_, args) => args.is_empty(),
            }
    };
    let mut slices = FxHashMap::default();
    let formula = terms.rewrite(formula, |terms, _, term| match (terms[term].op, terms[term].args()) {
        (Op::Extract(offset), &[word]) if is_open(terms, term) => {
            slice(terms, word, [offset, terms.width(term)], &mut slices)
        }
        (Op::Eq, &[a, b]) if is_open(terms, a) => equal_parts(terms, a, b, &mut slices),
        _ => term,
    });
    let reachable = terms.reachable_until(&[formula], |term| is_leaf(terms, term));
    let leaves = reachable.iter().filter(|&&term| is_leaf(terms, term)).count();
    let (width, mut done) = (Width::Fixed(leaves.max(2).ilog2() + 1), Substitution::default());
    for term in reachable {
        let node = terms[term];
        let args: Vec<Term> = node.args().iter().filter_map(|arg| done.get(arg).copied()).collect();
        let touches_open = node.args().iter().chain([&term]).any(|&each| is_open(terms, each));
        let new = match node.op {
            _ if is_leaf(terms, term) => terms.fresh(width),
            Op::Ite => terms.ite(args[0], args[1], args[2]),
            Op::Eq => terms.eq(args[0], args[1]),
            Op::Size(_) | Op::Extract(Width::Symbolic(_)) => return None,
            _ if touches_open => return None,
            op => terms.apply(op, &args, node.width),
        };
        done.insert(term, new);
    }
    Some(done[&formula])
}

type Slices = FxHashMap<(Term, [Width; 2]), Term>;

/// Compares a concatenation part by part.
fn equal_parts(terms: &mut Terms, a: Term, b: Term, done: &mut Slices) -> Term {
    let parted =
        [(a, b), (b, a)].into_iter().find_map(|(word, other)| Some((terms.operands(word, Op::Concat)?, other)));
    let Some(([high, low], other)) = parted else { return terms.eq(a, b) };
    let parts = [(high, terms.width(low)), (low, Width::Fixed(0))].map(|(part, offset)| {
        let counterpart = slice(terms, other, [offset, terms.width(part)], done);
        equal_parts(terms, part, counterpart, done)
    });
    terms.all(parts)
}

/// A slice of each word that `word` may be, however many there are to choose from.
fn slice(terms: &mut Terms, word: Term, place: [Width; 2], done: &mut Slices) -> Term {
    if let Some(&known) = done.get(&(word, place)) {
        return known;
    }
    let new = stacker::maybe_grow(64 << 10, 1 << 20, || match terms.operands(word, Op::Ite) {
        Some([condition, a, b]) => {
            let [a, b] = [a, b].map(|arm| slice(terms, arm, place, done));
            terms.ite(condition, a, b)
        }
        None => terms.extract(word, place[0], place[1]),
    });
    *done.entry((word, place)).or_insert(new)
}

/// Adds that two products agree in the bits below the lowest at which their factors differ.
pub fn with_low_products(terms: &mut Terms, mut formula: Term) -> Term {
    let products: Vec<(Term, [Term; 2])> = terms
        .reachable(&[formula])
        .into_iter()
        .filter_map(|term| Some((term, terms.operands(term, Op::Mul)?)))
        .collect();
    let [(first, [a, b]), (second, [c, d])] = products[..] else { return formula };
    for [c, d] in [[c, d], [d, c]].into_iter().filter(|&[c, d]| a == c || b == d) {
        let apart = if a == c { terms.xor(b, d) } else { terms.xor(a, c) };
        let (less, differing) = (terms.plus(apart, -1), terms.xor(first, second));
        let below = terms.and_not(less, apart);
        let wrong = terms.and(differing, below);
        let agree = terms.equals(wrong, 0);
        formula = terms.and(formula, agree);
    }
    formula
}

/// Does in a narrow word the arithmetic that was moved to the top of a wide one, or that was given more room than it needs.
pub fn narrowed(terms: &mut Terms, formula: Term) -> Term {
    terms.rewrite(formula, |terms, _, term| narrow(terms, term).unwrap_or(term))
}

fn narrow(terms: &mut Terms, term: Term) -> Option<Term> {
    let (node, size) = (terms[term], terms.size_of(term));
    let is_extension = |terms: &Terms, word: Term| matches!(terms[word].op, Op::ZExt | Op::SExt);
    match (node.op, node.args()) {
        (Op::Shl, &[word, amount]) => {
            let steps = terms.exact_size(amount)?;
            let is_inside = terms.at_most(&Size::of(1), &steps) && terms.at_most(&steps.plus(1), &size);
            let [kept, zeros] = is_inside.then(|| [&(&size - &steps), &steps].map(|it| terms.intern_size(it)))?;
            let (kept, zeros) = (terms.trunc(word, kept), terms.zero(zeros));
            Some(terms.concat(kept, zeros))
        }
        (Op::Extract(offset), &[word]) if terms[word].op == Op::SignBit => {
            (&terms.size(offset) + &size == terms.size_of(word)).then(|| terms.sign_bit(node.width))
        }
        (Op::Mul | Op::Eq, &[a, b]) if is_extension(terms, a) && terms[a].op == terms[b].op => {
            let (extend, [x, y]) = (terms[a].op, [a, b].map(|word| terms[word].args()[0]));
            let (first, second) = (terms.size_of(x), terms.size_of(y));
            let needed = match node.op {
                Op::Mul => Some(&first + &second).filter(|sum| terms.at_most(sum, &size))?,
                _ if terms.at_most(&first, &second) => second,
                _ => Some(first).filter(|first| terms.at_most(&second, first))?,
            };
            let needed = terms.intern_size(&needed);
            let [x, y] = [x, y].map(|word| terms.apply(extend, &[word], needed));
            if node.op == Op::Eq {
                return Some(terms.eq(x, y));
            }
            let product = terms.mul(x, y);
            Some(terms.apply(extend, &[product], node.width))
        }
        (Op::Or, &[a, b]) => [(a, b), (b, a)].into_iter().find_map(|(top, bottom)| {
            let ([high, zeros], [low]) = (terms.operands(top, Op::Concat)?, terms.operands(bottom, Op::ZExt)?);
            (terms.is_zero_const(zeros) && terms.width(zeros) == terms.width(low)).then(|| terms.concat(high, low))
        }),
        (Op::Ult, &[word, bound]) if matches!(terms[bound].op, Op::Size(_)) => {
            let ([high, low], most) = (terms.operands(word, Op::Concat)?, terms.exact_size(bound)?.plus(-1));
            let limit = terms.number(&most, terms.width(low));
            (terms.exact_size(limit)? == most).then(|| {
                let parts = [terms.equals(high, 0), terms.ule(low, limit)];
                terms.all(parts)
            })
        }
        (Op::Ctpop, &[word]) => {
            // A count fits in its own word, so neither part's is cut short.
            let counts = terms.operands::<2>(word, Op::Concat)?.map(|part| {
                let count = terms.unary(Op::Ctpop, part);
                terms.zext(count, node.width)
            });
            Some(terms.add(counts[0], counts[1]))
        }
        (Op::Overflows(Overflow::UMul | Overflow::SMul), _) => None,
        (op @ (Op::Add | Op::Sub | Op::Ult | Op::Slt | Op::Overflows(_)), &[a, b]) => {
            let ([x, zeros], [y, others]) = (terms.operands(a, Op::Concat)?, terms.operands(b, Op::Concat)?);
            (zeros == others && terms.is_zero_const(zeros)).then(|| match op {
                Op::Add | Op::Sub => {
                    let high = terms.apply(op, &[x, y], terms.width(x));
                    terms.concat(high, zeros)
                }
                _ => terms.apply(op, &[x, y], node.width),
            })
        }
        _ => None,
    }
}

/// Says what a width that is a power of two, and that width less one, do as masks.
pub fn with_width_masks(terms: &mut Terms, formula: Term) -> Term {
    let conditions = terms.domain().conditions.iter().filter(|condition| condition.relation == Relation::PowerOfTwo);
    let Some(power) = conditions.map(|condition| condition.size.clone()).find(|size| size.as_var().is_some()) else {
        return formula;
    };
    let mut facts = Vec::new();
    let masked = terms.rewrite(formula, |terms, _, term| as_masks(terms, term, &power, &mut facts).unwrap_or(term));
    terms.all([masked].into_iter().chain(facts))
}

/// In terms of `x & (power - 1)` and `x & power`, with an `x` that is as plain as can be.
fn as_masks(terms: &mut Terms, term: Term, power: &Size, facts: &mut Vec<Term>) -> Option<Term> {
    let node = terms[term];
    let (op @ (Op::And | Op::URem), &[word, operand]) = (node.op, node.args()) else { return None };
    let mask = terms.exact_size(operand)?.plus(if op == Op::URem { -1 } else { 0 });
    let parts = match mask {
        _ if mask == power.plus(-1) => [true, false],
        _ if mask == power.times(2).plus(-1) => [true, true],
        _ if mask == *power && op == Op::And => [false, true],
        _ => return None,
    };
    // A word of `power` bits holds every number below twice that.
    let own = terms.intern_size(power);
    let low = terms.at_most(power, &terms.size_of(word)).then(|| terms.trunc(word, own))?;
    let (x, is_flipped) = terms.operands(low, Op::Not).map_or((low, false), |[x]| (x, true));
    let masks = [terms.number(&power.plus(-1), own), terms.number(power, own)];
    let [rest, bit] = masks.map(|mask| terms.and(x, mask));
    let (excess, is_small) = (terms.sub(x, masks[1]), terms.ult(x, masks[1]));
    let (both, is_just_above) = (terms.add(rest, bit), terms.ult(excess, masks[1]));
    let (is_near, is_whole) = (terms.or(is_small, is_just_above), terms.eq(x, both));
    let ways = [terms.equals(bit, 0), terms.eq(bit, masks[1])];
    facts.extend([terms.any(ways), terms.implies(is_near, is_whole)]);
    let kept = [rest, bit].into_iter().zip(masks).zip(parts).filter(|(_, is_kept)| *is_kept);
    let sum = kept.fold(terms.zero(own), |sum, ((part, mask), _)| {
        let part = if is_flipped { terms.sub(mask, part) } else { part };
        terms.add(sum, part)
    });
    Some(terms.zext(sum, node.width))
}
