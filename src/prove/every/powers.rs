//! Turns a variable that is assumed to be a power of two into `1 << k`.

use super::super::cases::{Case, literal};
use crate::term::{FALSE, Op, TRUE, Term, Terms};

/// A formula that has a model if this one does.
pub fn eliminate(terms: &mut Terms, mut formula: Term) -> Term {
    for _ in 0..8 {
        let conjuncts = terms.conjuncts(formula);
        let Some((test, subject)) =
            conjuncts.iter().find_map(|&conjunct| Some((conjunct, tested_word(terms, conjunct)?)))
        else {
            break;
        };
        let exponent = terms.fresh(terms.width(subject));
        let (power, width) = (terms.power(exponent), terms.number(&terms.size_of(subject), terms.width(subject)));
        let (in_range, is_zero) = (terms.ult(exponent, width), terms.equals(subject, 0));
        let is_nonzero = conjuncts.iter().any(|&conjunct| literal(terms, conjunct) == (is_zero, FALSE));

        // An exponent of the width gives zero, so that case needs no split.
        let mut known = vec![(test, TRUE)];
        let bound = if is_nonzero {
            let top = terms.plus(width, -1);
            known.extend([
                (is_zero, FALSE),
                (terms.unary(Op::Ctlz, subject), terms.sub(top, exponent)),
                (terms.unary(Op::Ctpop, subject), terms.constant_like(1, subject)),
            ]);
            in_range
        } else {
            terms.ule(exponent, width)
        };
        known.extend([(terms.unary(Op::Cttz, subject), exponent), (subject, power)]);
        let parts = [bound, terms.eq(subject, power), terms.substitute(formula, &known.into_iter().collect())];
        let rewritten = terms.all(parts);
        formula = Case::of(terms, rewritten).formula;
    }
    formula
}

/// The `x` of `x & (x - 1) == 0`.
fn tested_word(terms: &mut Terms, conjunct: Term) -> Option<Term> {
    let [masked, _] = terms.operands(conjunct, Op::Eq).filter(|&[_, zero]| terms.is_zero_const(zero))?;
    let [a, b] = terms.operands(masked, Op::And)?;
    [(a, b), (b, a)].into_iter().find(|&(word, less)| terms.plus(word, -1) == less).map(|(word, _)| word)
}
