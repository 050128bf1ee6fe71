//! Splits a formula into cases, and simplifies each by what it assumes. Works at any width.

use num_bigint::BigUint;
use rustc_hash::FxHashSet;

use crate::term::{Assignment, FALSE, Op, Program, Substitution, TRUE, Term, Terms};

/// Past this many conjuncts, only the last is simplified by the others. In a violation, that is the fault.
const MOST_CONJUNCTS: usize = 200;

#[derive(Clone)]
pub struct Case {
    pub formula: Term,
    /// The variables that were solved for, in order, and their values.
    solved: Vec<(Term, Term)>,
}

impl Case {
    pub fn of(terms: &mut Terms, formula: Term) -> Case {
        Case { formula, solved: Vec::new() }.assuming(terms, TRUE)
    }

    pub fn assuming(&self, terms: &mut Terms, condition: Term) -> Case {
        let mut case = Case { formula: terms.and(self.formula, condition), solved: self.solved.clone() };
        for _ in 0..8 {
            let before = case.formula;
            case.solve(terms);
            case.formula = propagate(terms, case.formula);
            if case.formula == before {
                break;
            }
        }
        case
    }

    /// The case in which `var` has `value`, which leaves `rest` of the formula.
    pub fn at(&self, terms: &mut Terms, var: Term, value: BigUint, rest: Term) -> Case {
        let solved = [self.solved.as_slice(), &[(var, terms.constant_like(value, var))]].concat();
        Case { formula: rest, solved }.assuming(terms, TRUE)
    }

    /// Eliminates each variable that a conjunct defines.
    fn solve(&mut self, terms: &mut Terms) {
        let conjuncts = terms.conjuncts(self.formula);
        let literals: Substitution = conjuncts
            .iter()
            .map(|&conjunct| literal(terms, conjunct))
            .filter(|(atom, _)| terms.as_var(*atom).is_some())
            .collect();
        self.solved.extend(literals.iter().map(|(&var, &value)| (var, value)));
        self.formula = terms.substitute(self.formula, &literals);
        for _ in 0..MOST_CONJUNCTS {
            // As many at once as do not read each other.
            let (mut values, mut read) = (Substitution::default(), FxHashSet::default());
            for conjunct in terms.conjuncts(self.formula) {
                let Some((var, value)) = definition(terms, conjunct) else { continue };
                let own = terms.vars_in(&[value]);
                if !read.contains(&var) && !own.iter().chain([&var]).any(|each| values.contains_key(each)) {
                    read.extend(own);
                    values.insert(var, value);
                    self.solved.push((var, value));
                }
            }
            if values.is_empty() {
                return;
            }
            self.formula = terms.substitute(self.formula, &values);
        }
    }

    /// The cases of the last disjunction, which in a violation is the list of faults.
    /// With `exclusive`, each case also assumes that the earlier ones do not hold.
    pub fn split(&self, terms: &mut Terms, exclusive: bool) -> Option<Vec<Case>> {
        let conjuncts = terms.conjuncts(self.formula);
        let (position, parts) = conjuncts.iter().enumerate().rev().find_map(|(position, &conjunct)| {
            Some((position, terms.disjuncts(conjunct))).filter(|(_, parts)| parts.len() > 1)
        })?;
        let rest = terms
            .all(conjuncts.iter().enumerate().filter(|(index, _)| *index != position).map(|(_, &conjunct)| conjunct));
        let rest = Case { formula: rest, solved: self.solved.clone() };
        let mut earlier = FALSE;
        let cases = parts.into_iter().map(|part| {
            let own = terms.and_not(part, earlier);
            earlier = if exclusive { terms.or(earlier, part) } else { FALSE };
            rest.assuming(terms, own)
        });
        Some(cases.filter(|case| case.formula != FALSE).collect())
    }

    pub fn split_on(&self, terms: &mut Terms, condition: Term) -> Vec<Case> {
        let sides = [condition, terms.not(condition)];
        sides.into_iter().map(|side| self.assuming(terms, side)).filter(|case| case.formula != FALSE).collect()
    }

    /// Extends a model of this case to the variables that were solved for. Widths must be fixed.
    pub fn complete(&self, terms: &Terms, mut model: Assignment) -> Assignment {
        for &(var, value) in self.solved.iter().rev() {
            let value = Program::new(terms, &[value]).run_on(&model).value(value).clone();
            model.insert(terms.as_var(var).expect("only variables are solved for"), value);
        }
        model
    }
}

/// A conjunct's atom, and the truth value that it gives it.
pub fn literal(terms: &Terms, conjunct: Term) -> (Term, Term) {
    terms.operands(conjunct, Op::Not).map_or((conjunct, TRUE), |[atom]| (atom, FALSE))
}

fn definition(terms: &mut Terms, conjunct: Term) -> Option<(Term, Term)> {
    let [a, b] = terms.operands(conjunct, Op::Eq)?;
    [(b, a), (a, b)].into_iter().find_map(|(side, other)| {
        let node = terms[side];
        let (var, value) = match (node.op, node.args()) {
            (Op::Var(_), _) => (side, other),
            (Op::Not, &[x]) if terms.as_var(x).is_some() => (x, terms.not(other)),
            (Op::Xor, &[x, y] | &[y, x]) if terms.as_var(x).is_some() => (x, terms.xor(other, y)),
            (Op::Add, &[x, y] | &[y, x]) if terms.as_var(x).is_some() => (x, terms.sub(other, y)),
            (Op::Sub, &[x, y]) if terms.as_var(x).is_some() => (x, terms.add(other, y)),
            (Op::Sub, &[y, x]) if terms.as_var(x).is_some() => (x, terms.sub(y, other)),
            _ => return None,
        };
        (!terms.contains(value, |term| term == var)).then_some((var, value))
    })
}

/// Each conjunct is simplified by the atoms that the others assert. An atom is only replaced
/// inside a larger one, so by induction on size no conjunct is justified by itself.
fn propagate(terms: &mut Terms, formula: Term) -> Term {
    let conjuncts = terms.conjuncts(formula);
    if conjuncts.len() < 2 {
        return formula;
    }
    let mut known = Substitution::default();
    for &conjunct in &conjuncts {
        let (atom, truth) = literal(terms, conjunct);
        if known.insert(atom, truth).is_some_and(|other| other != truth) {
            return FALSE;
        }
    }
    let (mut simplified, kept) =
        (conjuncts.clone(), if conjuncts.len() > MOST_CONJUNCTS { conjuncts.len() - 1 } else { 0 });
    for conjunct in &mut simplified[kept..] {
        let (atom, truth) = literal(terms, *conjunct);
        known.remove(&atom);
        *conjunct = terms.substitute(*conjunct, &known);
        known.insert(atom, truth);
    }
    if simplified == conjuncts { formula } else { terms.all(simplified) }
}
