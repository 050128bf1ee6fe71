//! Writes a variable that the formula bounds as the extension of its low bits, so that its range is plain to see.

use super::opaque::is_nonlinear;
use crate::prove::bdd::Values;
use crate::term::{Substitution, Term, Terms};

const MOST_STEPS: usize = 100_000;

/// Any model of the formula is one of the result.
pub fn narrowed(terms: &mut Terms, formula: Term) -> Term {
    let (mut conjuncts, mut narrow) = (terms.conjuncts(formula), Substitution::default());
    // A bound is a plain comparison, and a product would only swell the diagram.
    conjuncts.retain(|&conjunct| !is_nonlinear(terms, conjunct));
    let supports: Vec<Vec<Term>> = conjuncts.iter().map(|&conjunct| terms.vars_in(&[conjunct])).collect();
    for var in terms.vars_in(&[formula]) {
        let own = conjuncts.iter().zip(&supports).filter(|(_, vars)| **vars == [var]);
        let premise = terms.all(own.map(|(conjunct, _)| *conjunct));
        if let Some((is_signed, bits)) =
            Values::of(terms, var, premise, MOST_STEPS).and_then(|mut values| values.narrowest())
        {
            let low = terms.slice(var, 0, bits);
            narrow.insert(var, terms.extend(is_signed, low, terms.width(var)));
        }
    }
    terms.substitute(formula, &narrow)
}
