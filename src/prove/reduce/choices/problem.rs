//! A formula in which the source has choices, and the parts into which an obligation falls.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::encode::{Choice, Obligation};
use crate::ir::{Side, Undef};
use crate::prove::answer::Answer;
use crate::prove::budget::Budget;
use crate::prove::driver::formula;
use crate::prove::driver::schedule::Effort;
use crate::prove::smt::expression::Quantifier;
use crate::term::{Assignment, FALSE, Substitution, TRUE, Term, Terms};

const MOST_SPLIT_FLAGS: usize = 5;

/// A part of an obligation that shares no choice of the source with the rest.
#[derive(Clone)]
pub struct Problem {
    pub(super) violation: Term,
    pub(super) source: Vec<Choice>,
    /// The target's live choices, if the source has once-made ones that must not depend on them.
    pub(super) hidden: Vec<Term>,
    /// The source's reads of a wholly undef lane of several bits, which a partly undef one would restrict.
    pub(super) wide_reads: FxHashSet<Term>,
    /// The undef flags that this case has fixed.
    pub(super) assumed: Substitution,
}

/// Inputs and target choices that no choices of the source can match.
pub struct Witness {
    pub model: Assignment,
    pub problem: Problem,
    /// If it takes two uses of the results to see the fault: each live choice of the target, and its twin at the second.
    pub second_use: Vec<(Term, Term)>,
}

/// A model of an obligation that no choice of the source avoids.
pub struct Violation {
    pub obligation: Obligation,
    pub witness: Witness,
}

impl Problem {
    pub fn whole(obligation: &Obligation) -> Problem {
        Problem::new(obligation, obligation.violation)
    }

    fn new(obligation: &Obligation, violation: Term) -> Problem {
        let vars: FxHashSet<Term> = obligation.terms.vars_in(&[violation]).into_iter().collect();
        let used = |side: Side| obligation.choices_of(side).filter(|choice| vars.contains(&choice.var));
        let source: Vec<Choice> = used(Side::Source).copied().collect();
        let has_order = source.iter().any(|choice| !choice.live);
        let is_wide_read = |choice: &&Choice| {
            obligation.undef == Undef::Lanes && choice.reads.is_some() && !obligation.terms.is_bool(choice.var)
        };
        Problem {
            violation,
            wide_reads: source.iter().filter(is_wide_read).map(|choice| choice.var).collect(),
            source,
            hidden: used(Side::Target).filter(|choice| has_order && choice.live).map(|choice| choice.var).collect(),
            assumed: Substitution::default(),
        }
    }

    /// Whether an operation chooses once or at each use depends on which inputs are undef,
    /// so where the source has such choices and the flags are few, each setting is a case.
    fn by_undef_inputs(self, obligation: &mut Obligation) -> Vec<Problem> {
        let flags = self.undef_flags(obligation);
        if flags.len() > MOST_SPLIT_FLAGS || !self.source.iter().any(|choice| choice.is_operations) {
            return vec![self];
        }
        let cases = (0..1u32 << flags.len()).map(|setting| {
            let assumed: Substitution = flags
                .iter()
                .enumerate()
                .map(|(place, &flag)| (flag, if setting >> place & 1 == 1 { TRUE } else { FALSE }))
                .collect();
            let violation = obligation.terms.substitute(self.violation, &assumed);
            Problem { assumed, ..Problem::new(obligation, violation) }
        });
        cases.collect()
    }

    /// An undef divisor or shift amount lets the source avoid the violation, by choosing all zeros or all ones. This is
    /// the case that is left, in which no such input is undef.
    pub(super) fn without_harmless_undef(&self, obligation: &mut Obligation, budget: &Budget) -> Option<Problem> {
        let flags = self.undef_flags(obligation);
        let terms = &mut obligation.terms;
        let at_extremes = [0, -1].map(|number| {
            let chosen = self.source.iter().map(|choice| (choice.var, terms.constant_like(number, choice.var)));
            let chosen = Substitution::from_iter(chosen);
            terms.substitute(self.violation, &chosen)
        });
        let harmless = flags
            .into_iter()
            .take_while(|_| !budget.is_spent())
            .filter(|&flag| at_extremes.iter().any(|&violation| terms.replace(violation, flag, TRUE) == FALSE));
        let mut assumed = self.assumed.clone();
        assumed.extend(harmless.map(|flag| (flag, FALSE)));
        let violation = terms.substitute(self.violation, &assumed);
        (violation != self.violation).then(|| Problem { assumed, ..Problem::new(obligation, violation) })
    }

    fn undef_flags(&self, obligation: &Obligation) -> Vec<Term> {
        let vars = obligation.terms.vars_in(&[self.violation]);
        obligation.undef_flags.iter().map(|&(flag, _)| flag).filter(|flag| vars.binary_search(flag).is_ok()).collect()
    }

    /// A model of this case, as a model of the whole obligation.
    pub fn complete(&self, terms: &Terms, mut model: Assignment) -> Assignment {
        model.extend(
            self.assumed.iter().filter_map(|(&flag, &value)| Some((terms.as_var(flag)?, (value == TRUE).into()))),
        );
        model
    }

    /// Faults that share no choice of the source can be avoided independently.
    pub(super) fn parts(obligation: &mut Obligation) -> Vec<Problem> {
        let chosen: FxHashSet<Term> = obligation.choices_of(Side::Source).map(|choice| choice.var).collect();
        let terms = &mut obligation.terms;
        let choices_in = |terms: &Terms, term: Term| {
            terms.vars_in(&[term]).into_iter().filter(|var| chosen.contains(var)).collect::<Vec<_>>()
        };
        if chosen.is_empty() {
            return vec![Problem::new(obligation, obligation.violation)];
        }
        let faults = terms.disjuncts(obligation.fault);
        let shared = choices_in(terms, obligation.applies);
        let (mut owner, mut groups): (FxHashMap<Term, usize>, Vec<Vec<Term>>) = (FxHashMap::default(), Vec::new());
        for fault in faults {
            let mut own = choices_in(terms, fault);
            // A choice that the premise makes too ties the fault to all that the premise chooses.
            if own.iter().any(|var| shared.binary_search(var).is_ok()) {
                own.extend(&shared);
            }
            let (number, mut members) = (groups.len(), vec![fault]);
            let touched: FxHashSet<usize> = own.iter().filter_map(|var| owner.get(var).copied()).collect();
            touched.iter().for_each(|&group| members.append(&mut groups[group]));
            if !touched.is_empty() {
                owner.values_mut().filter(|group| touched.contains(group)).for_each(|group| *group = number);
            }
            owner.extend(own.into_iter().map(|var| (var, number)));
            members.sort();
            groups.push(members);
        }
        let violations = groups.into_iter().filter(|group| !group.is_empty()).map(|group| {
            let fault = terms.any(group);
            terms.and(obligation.applies, fault)
        });
        let violations: Vec<Term> = violations.filter(|&violation| violation != FALSE).collect();
        violations
            .into_iter()
            .flat_map(|violation| Problem::new(obligation, violation).by_undef_inputs(obligation))
            .collect()
    }

    pub fn violation(&self) -> Term {
        self.violation
    }

    pub fn has_choices(&self) -> bool {
        !self.source.is_empty()
    }

    /// The variables that a model gives values.
    pub fn given(&self, terms: &Terms) -> Vec<Term> {
        let chosen: FxHashSet<Term> = self.source.iter().map(|choice| choice.var).collect();
        terms.vars_in(&[self.violation]).into_iter().filter(|var| !chosen.contains(var)).collect()
    }

    /// Whether the source can pick its way out of the violation at `model`, and how.
    pub fn escape(&self, terms: &mut Terms, model: &Assignment, effort: Effort, budget: &Budget) -> Answer {
        let at_model = terms.assign(self.violation, &self.given(terms), model);
        let avoided = terms.not(at_model);
        formula::decide(terms, avoided, effort, budget)
    }

    pub fn prefix(&self) -> Vec<(Quantifier, Vec<Term>)> {
        let source = |live: bool| {
            self.source.iter().filter(|choice| choice.live == live).map(|choice| choice.var).collect::<Vec<_>>()
        };
        match self.hidden.is_empty() {
            true => vec![(Quantifier::ForAll, [source(false), source(true)].concat())],
            false => vec![
                (Quantifier::ForAll, source(false)),
                (Quantifier::Exists, self.hidden.clone()),
                (Quantifier::ForAll, source(true)),
            ],
        }
    }

    /// The violation at either of two uses of the results, which share only the once-made choices.
    pub(super) fn used_twice(&self, obligation: &mut Obligation) -> (Problem, Vec<(Term, Term)>) {
        let (mut source, mut second_use, mut renamed) = (self.source.clone(), Vec::new(), Substitution::default());
        let own: FxHashSet<Term> = self.source.iter().map(|choice| choice.var).chain(self.hidden.clone()).collect();
        let is_own = |choice: &&Choice| own.contains(&choice.var);
        for choice in obligation.choices.clone().iter().filter(|choice| choice.live).filter(is_own) {
            let again = Choice { var: obligation.terms.fresh(obligation.terms.width(choice.var)), ..*choice };
            renamed.insert(choice.var, again.var);
            if choice.side == Side::Source { source.push(again) } else { second_use.push((choice.var, again.var)) }
        }
        let again = obligation.terms.substitute(self.violation, &renamed);
        (
            Problem {
                violation: obligation.terms.or(self.violation, again),
                source,
                hidden: Vec::new(),
                ..self.clone()
            },
            second_use,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::encode;
    use crate::prove::tests::budget;
    use crate::syntax::{Source, entries, ll};

    #[test]
    fn each_mix_of_undef_and_defined_inputs_is_a_case() {
        let file = Source::new("a.opt", "%r = fadd half %x, %y\n=>\n%r = fsub %x, %y");
        let mut obligation = encode::encode(&entries(&file)[0].variants().unwrap()[0], Undef::Lanes).unwrap();
        let cases = Problem::whole(&obligation).by_undef_inputs(&mut obligation);
        let mix = |case: &Problem| Vec::from_iter(obligation.undef_flags.iter().map(|(flag, _)| case.assumed[flag]));
        assert_eq!(cases.iter().map(mix).collect::<FxHashSet<_>>().len(), 4);
    }

    /// Whether each of `%x` and `%y` is taken to be defined, against a target that reads both twice.
    fn taken_as_defined(source: &str) -> [bool; 2] {
        let text = format!(
            "define i8 @src(i8 %x, i8 %y) {{\n{source}\nret i8 %r\n}}\ndefine i8 @tgt(i8 %x, i8 %y) {{\n\
             %a = mul i8 %x, %y\n%b = mul i8 %a, %x\n%r = add i8 %b, %y\nret i8 %r\n}}\n"
        );
        let file = Source::new("a.ll", &text);
        let claim = ll::pairs(&file)[0].read().ok().unwrap();
        let mut obligation = encode::encode(&claim.variants[0], Undef::Lanes).ok().unwrap();
        let rest = Problem::whole(&obligation).without_harmless_undef(&mut obligation, &budget(1000));
        let assumed = rest.map(|it| it.assumed).unwrap_or_default();
        [0, 1].map(|input| assumed.contains_key(&obligation.inputs[input][0].undef))
    }

    #[test]
    fn only_an_input_whose_undef_always_frees_the_source_is_taken_to_be_defined() {
        for (source, expected) in [
            ("%r = udiv i8 %x, %y", [false, true]),
            ("%r = shl i8 %y, %x", [true, false]),
            ("%d = shl i8 1, %x\n%e = and i8 %d, %y\n%r = urem i8 7, %e", [true, true]),
            ("%d = or i8 %y, 1\n%r = udiv i8 %x, %d", [false, false]),
            ("%n = and i8 %x, 7\n%r = shl i8 %y, %n", [false, false]),
            ("%s = shl i8 %y, %x\n%r = freeze i8 %s", [false, false]),
            ("%c = icmp eq i8 %y, 5\n%s = shl i8 1, %x\n%r = select i1 %c, i8 %s, i8 0", [false, false]),
        ] {
            assert_eq!(taken_as_defined(source), expected, "{source}");
        }
    }
}
