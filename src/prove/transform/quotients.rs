//! What an exact quotient says of a product by its divisor.

use crate::term::{Op, Term, Terms};

const MOST_FACTS: usize = 12;

/// The same formula with those facts, if there are any.
pub fn with_cancellations(terms: &mut Terms, formula: Term) -> Option<Term> {
    let reachable = terms.reachable(&[formula]);
    let of = |terms: &Terms, op: Op| Vec::from_iter(reachable.iter().filter_map(|&term| terms.operands::<2>(term, op)));
    let (quotients, remainders, products) = (of(terms, Op::UDiv), of(terms, Op::URem), of(terms, Op::Mul));
    let divisions = quotients.iter().filter(|division| remainders.contains(division));
    let pairs = divisions.flat_map(|&division| products.iter().map(move |&product| (division, product)));
    let pairs = Vec::from_iter(pairs.filter(|([x, _], [a, _])| terms.bits(*a) <= terms.bits(*x)).take(MOST_FACTS));
    let mut facts = Vec::new();
    for (division, [a, b]) in pairs {
        facts.extend([[a, b], [b, a]].map(|factors| cancellation(terms, division, factors)));
    }
    (!facts.is_empty()).then(|| terms.all(facts.into_iter().chain([formula])))
}

/// If `x = q * d` and `d` is odd, then `a * d = x` just when `a = q`, also in the low bits alone: an odd word has an
/// inverse.
fn cancellation(terms: &mut Terms, [dividend, divisor]: [Term; 2], [factor, scale]: [Term; 2]) -> Term {
    let [quotient, remainder] = [Op::UDiv, Op::URem].map(|op| terms.divide(op, dividend, divisor));
    let width = terms.width(factor);
    let [low_dividend, low_divisor, low_quotient] =
        [dividend, divisor, quotient].map(|word| terms.resize(false, word, width));
    let conditions = [terms.equals(remainder, 0), terms.eq(scale, low_divisor), terms.slice(scale, 0, 1)];
    let (applies, product) = (terms.all(conditions), terms.mul(factor, scale));
    let (is_dividend, is_quotient) = (terms.eq(product, low_dividend), terms.eq(factor, low_quotient));
    let agree = terms.eq(is_dividend, is_quotient);
    terms.implies(applies, agree)
}
