//! Splits each word of width `2 * N` into two of width `N`, so that an automaton, which cannot
//! count to the middle of a word, can run over both halves side by side.

use rustc_hash::FxHashMap;

use crate::ir::Size;
use crate::term::{Op, Overflow, Substitution, Term, Terms, Width};

/// A formula that has a model if this one does.
pub fn split(terms: &mut Terms, formula: Term) -> Term {
    let reachable = terms.reachable(&[formula]);
    let widths: Vec<Width> =
        reachable.iter().map(|&term| terms.width(term)).filter(|width| width.fixed().is_none()).collect();
    let doubled = widths.iter().find_map(|&half| {
        let whole = terms.intern_size(&terms.size(half).times(2));
        widths.contains(&whole).then_some((half, whole))
    });
    let Some((half, whole)) = doubled else { return formula };

    let mut splitter = Splitter { half, size: terms.size(half), pairs: FxHashMap::default() };
    let mut done = Substitution::default();
    for term in reachable {
        let node = terms[term];
        let args: Vec<Term> = node.args().iter().map(|arg| done[arg]).collect();
        let halves: Vec<Option<[Term; 2]>> = node.args().iter().map(|arg| splitter.pairs.get(arg).copied()).collect();
        let plain = terms.apply(node.op, &args, node.width);
        let new = if node.width == whole {
            let [low, high] = splitter.word(terms, plain, node.op, &args, &halves);
            splitter.pairs.insert(term, [low, high]);
            // A constant stays whole, so that it is still recognised as a shift amount.
            if args.is_empty() && terms.as_var(term).is_none() { term } else { terms.concat(high, low) }
        } else if let &[Some(a), Some(b)] = halves.as_slice() {
            predicate(terms, node.op, a, b).unwrap_or(plain)
        } else {
            plain
        };
        done.insert(term, new);
    }
    done[&formula]
}

struct Splitter {
    half: Width,
    size: Size,
    /// The low half, then the high.
    pairs: FxHashMap<Term, [Term; 2]>,
}

impl Splitter {
    fn word(&self, terms: &mut Terms, whole: Term, op: Op, args: &[Term], halves: &[Option<[Term; 2]>]) -> [Term; 2] {
        let zero = terms.zero(self.half);
        let is_by_half = |terms: &mut Terms| terms.exact_size(args[1]).as_ref() == Some(&self.size);
        match (op, halves) {
            (Op::Var(_), _) => [terms.fresh(self.half), terms.fresh(self.half)],
            (Op::SignBit, _) => [zero, terms.sign_bit(self.half)],
            (Op::Const(_), _) if terms.as_const(whole).is_some_and(|value| value.bits() <= 1) => {
                [terms.trunc(whole, self.half), if terms.is_const(whole, -1) { terms.ones(self.half) } else { zero }]
            }
            (Op::Not, &[Some(a)]) => a.map(|part| terms.not(part)),
            (Op::And | Op::Or | Op::Xor, &[Some(a), Some(b)]) => {
                [0, 1].map(|part| terms.apply(op, &[a[part], b[part]], self.half))
            }
            (Op::Ite, &[_, Some(a), Some(b)]) => [0, 1].map(|part| terms.ite(args[0], a[part], b[part])),
            (Op::Add | Op::Sub, &[Some(a), Some(b)]) => sum(terms, op, a, b),
            (Op::Shl, &[Some([low, _]), _]) if is_by_half(terms) => [zero, low],
            (Op::LShr, &[Some([_, high]), _]) if is_by_half(terms) => [high, zero],
            (Op::AShr, &[Some([_, high]), _]) if is_by_half(terms) => {
                let negative = terms.is_negative(high);
                [high, terms.sext(negative, self.half)]
            }
            _ => [terms.trunc(whole, self.half), terms.extract(whole, self.half, self.half)],
        }
    }
}

fn sum(terms: &mut Terms, op: Op, a: [Term; 2], b: [Term; 2]) -> [Term; 2] {
    let half = terms.width(a[0]);
    let carry = if op == Op::Add { terms.overflows(Overflow::UAdd, a[0], b[0]) } else { terms.ult(a[0], b[0]) };
    let ([low, high], carry) = ([0, 1].map(|part| terms.apply(op, &[a[part], b[part]], half)), terms.zext(carry, half));
    [low, terms.apply(op, &[high, carry], half)]
}

fn predicate(terms: &mut Terms, op: Op, a: [Term; 2], b: [Term; 2]) -> Option<Term> {
    Some(match op {
        Op::Eq => {
            let parts = [0, 1].map(|part| terms.eq(a[part], b[part]));
            terms.all(parts)
        }
        Op::Ult | Op::Slt => {
            let (is_tied, by_low, by_high) =
                (terms.eq(a[1], b[1]), terms.ult(a[0], b[0]), terms.less(op == Op::Slt, a[1], b[1]));
            terms.ite(is_tied, by_low, by_high)
        }
        Op::Overflows(Overflow::UAdd) => {
            let room = b.map(|part| terms.not(part));
            predicate(terms, Op::Ult, room, a)?
        }
        Op::Overflows(kind @ (Overflow::SAdd | Overflow::SSub)) => {
            let result = sum(terms, if kind == Overflow::SAdd { Op::Add } else { Op::Sub }, a, b);
            let [a, b, result] = [a, b, result].map(|[_, high]| terms.is_negative(high));
            let (signs_differ, sign_changes) = (terms.xor(a, b), terms.xor(a, result));
            if kind == Overflow::SAdd {
                terms.and_not(sign_changes, signs_differ)
            } else {
                terms.and(sign_changes, signs_differ)
            }
        }
        _ => return None,
    })
}
