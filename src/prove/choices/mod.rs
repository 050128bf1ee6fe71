//! Decides an obligation in which the source has choices: undef, `freeze`, NaN payloads.
//!
//! A violation counts only if it stands whatever the source picks. So any way of picking that
//! avoids it is a proof, and the source's choices are first guessed from the target's.

mod candidates;
mod carried;
mod instances;
mod shortcut;

use rustc_hash::{FxHashMap, FxHashSet};

pub use shortcut::{reads_inputs_once, undef_indices_are_harmless, undef_is_harmless};

use super::answer::{Answer, GaveUp, Provers};
use super::bdd;
use super::budget::Budget;
use super::fixed::{self, Effort};
use super::sample::sample;
use super::smt::{self, Quantifier, Strategy};
use crate::encode::{Choice, Obligation, Undef};
use crate::ir::{Side, Typing};
use crate::term::{Assignment, FALSE, Substitution, TRUE, Term, Terms};
use instances::Instances;

const MOST_SPLIT_FLAGS: usize = 5;

/// A part of an obligation that shares no choice of the source with the rest.
#[derive(Clone)]
pub struct Problem {
    violation: Term,
    source: Vec<Choice>,
    /// The target's live choices, if the source has once-made ones that must not depend on them.
    hidden: Vec<Term>,
    /// The source's reads of a wholly undef lane of several bits, which a partly undef one would restrict.
    wide_reads: FxHashSet<Term>,
    /// The undef flags that this case has fixed.
    assumed: Substitution,
}

/// Inputs and target choices that no choices of the source can match.
pub struct Witness {
    pub model: Assignment,
    pub problem: Problem,
    /// If it takes two uses of the results to see the fault: each live choice of the target, and its twin at the second.
    pub second_use: Vec<(Term, Term)>,
}

pub enum Finding {
    Holds(Provers),
    Fails(Witness),
    Open(GaveUp),
}

impl Problem {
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
        let vars = obligation.terms.vars_in(&[self.violation]);
        let flags: Vec<Term> = obligation
            .undef_flags
            .iter()
            .map(|&(flag, _)| flag)
            .filter(|flag| vars.binary_search(flag).is_ok())
            .collect();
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

    /// A model of this case, as a model of the whole obligation.
    pub fn complete(&self, terms: &Terms, mut model: Assignment) -> Assignment {
        model.extend(
            self.assumed.iter().filter_map(|(&flag, &value)| Some((terms.as_var(flag)?, (value == TRUE).into()))),
        );
        model
    }

    /// Faults that share no choice of the source can be avoided independently.
    fn parts(obligation: &mut Obligation) -> Vec<Problem> {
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
        fixed::decide(terms, avoided, effort, budget)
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
    fn used_twice(&self, obligation: &mut Obligation) -> (Problem, Vec<(Term, Term)>) {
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

    /// With hidden choices, `Sat` means only that there is no proof.
    fn settle(&self, obligation: &mut Obligation, effort: Effort, budget: &Budget) -> Answer {
        if self.source.is_empty() {
            return fixed::decide(&mut obligation.terms, self.violation, effort, budget);
        }
        let mut instances = Instances::new(obligation, self);
        let terms = &mut obligation.terms;
        for (guess, assumption) in instances.first_guesses(terms) {
            if let unsat @ Answer::Unsat(_) = fixed::decide(terms, guess, Effort::Quick, budget) {
                return unsat.assuming(assumption);
            }
        }
        // A quantifier ranges over all that a read can be.
        let quantified = if self.wide_reads.is_empty() { Provers::empty() } else { Provers::WHOLE_LANES };
        if let Some(answer) = bdd::decide(terms, self.violation, &self.prefix(), 100_000, budget) {
            return answer.assuming(quantified);
        }
        if effort == Effort::Full
            && let Some(model) = self.plain_counterexample(terms, &instances, budget)
        {
            return Answer::Sat(model);
        }
        let learned = instances.refine(terms, &[], effort, &budget.share(0.6));
        if !learned.is_unknown() || effort == Effort::Quick {
            return learned;
        }
        let answer =
            bdd::decide(terms, self.violation, &self.prefix(), 3_000_000, &budget.share(0.5)).unwrap_or_else(|| {
                if !super::fixed::pay_for_circuits(terms, self.violation, budget) {
                    return Answer::Unknown(super::GaveUp::Time);
                }
                match smt::solve(smt::script(terms, self.violation, &self.prefix()), Strategy::Quantified, budget) {
                    // A model of a quantified formula cannot simply be evaluated, so it is checked again.
                    Answer::Sat(model)
                        if self.hidden.is_empty()
                            && !matches!(self.escape(terms, &model, effort, budget), Answer::Unsat(_)) =>
                    {
                        learned
                    }
                    answer => answer,
                }
            });
        answer.assuming(quantified)
    }

    /// Corner values often leave the source so little to choose from that no solver is needed.
    fn plain_counterexample(&self, terms: &mut Terms, instances: &Instances, budget: &Budget) -> Option<Assignment> {
        let (guess, budget) = (instances.conjunction(terms), budget.share(0.1).at_most(30));
        (100..140).take_while(|_| !budget.is_spent()).find_map(|trials| {
            let model = sample(terms, guess, trials, &budget)?;
            matches!(self.escape(terms, &model, Effort::Quick, &budget), Answer::Unsat(_)).then_some(model)
        })
    }

    fn check(&self, obligation: &mut Obligation, effort: Effort, budget: &Budget) -> Finding {
        let has_order = !self.hidden.is_empty();
        let mut gave_up = match self.settle(obligation, effort, &budget.share(if has_order { 0.6 } else { 1.0 })) {
            Answer::Unsat(provers) => return Finding::Holds(provers),
            Answer::Sat(model) if !has_order => {
                return Finding::Fails(Witness { model, problem: self.clone(), second_use: Vec::new() });
            }
            Answer::Sat(_) => {
                GaveUp::because("the target may be more undefined than the source, but two uses of it do not show that")
            }
            Answer::Unknown(reason) => reason,
        };
        if has_order {
            let used_once = (Problem { hidden: Vec::new(), ..self.clone() }, Vec::new());
            for (problem, second_use) in [used_once, self.used_twice(obligation)] {
                match problem.settle(obligation, effort, &budget.share(0.7)) {
                    Answer::Sat(model) => return Finding::Fails(Witness { model, problem, second_use }),
                    Answer::Unknown(reason) => gave_up = reason,
                    Answer::Unsat(_) => {}
                }
            }
        }
        Finding::Open(gave_up)
    }
}

/// Decides an obligation at fixed widths.
pub fn check(obligation: &mut Obligation, effort: Effort, budget: &Budget) -> Finding {
    match obligation.repetition.clone() {
        Some(repetition) => carried::check(obligation, &repetition, effort, budget),
        None => check_one_run(obligation, effort, budget),
    }
}

fn check_one_run(obligation: &mut Obligation, effort: Effort, budget: &Budget) -> Finding {
    let (mut provers, mut open) = (Provers::empty(), Problem::parts(obligation));
    let mut gave_up = GaveUp::Time;
    // A quick pass over all parts first, so that a hard one cannot hide a fault in another.
    let has_two_passes = effort == Effort::Full && open.len() > 1;
    for effort in has_two_passes.then_some(Effort::Quick).into_iter().chain([effort]) {
        for problem in std::mem::take(&mut open) {
            match problem.check(obligation, effort, budget) {
                Finding::Holds(used) => provers |= used,
                Finding::Open(reason) => {
                    gave_up = reason;
                    open.push(problem);
                }
                fails => return fails,
            }
        }
    }
    if open.is_empty() { Finding::Holds(provers) } else { Finding::Open(gave_up) }
}

/// Formulas with no choices of the source, which prove the obligation if none has a model.
/// The choices are learned at `typings`, but as terms, so they serve at any width.
/// Each comes with what it assumes.
pub fn eliminate(obligation: &mut Obligation, typings: &[Typing], budget: &Budget) -> Option<Vec<(Term, Provers)>> {
    let formulas = Problem::parts(obligation).into_iter().map(|problem| {
        if problem.source.is_empty() {
            return Some((problem.violation, Provers::empty()));
        }
        let mut instances = Instances::new(obligation, &problem);
        let terms = &mut obligation.terms;
        instances.first_guesses(terms);
        let is_refuted =
            |typing: &Typing| matches!(instances.refine(terms, typing, Effort::Full, budget), Answer::Unsat(_));
        typings.iter().all(is_refuted).then(|| (instances.formula(terms), instances.assumption()))
    });
    formulas.collect()
}

/// The whole obligation as one problem.
pub fn whole(obligation: &Obligation) -> Problem {
    Problem::new(obligation, obligation.violation)
}

/// The baseline that benchmarks compare with: one query, with no preparation.
pub fn check_with_z3(obligation: &mut Obligation, budget: &Budget) -> Finding {
    if obligation.repetition.is_some() {
        return Finding::Open(GaveUp::because("Z3 alone is not asked about loops"));
    }
    let problem = whole(obligation);
    let terms = &mut obligation.terms;
    let has_floats = terms.contains(problem.violation, |term| matches!(terms[term].op, crate::term::Op::Float(..)));
    let strategy = if problem.has_choices() || has_floats { Strategy::Quantified } else { Strategy::Bits };
    match smt::solve(smt::script(terms, problem.violation, &problem.prefix()), strategy, budget) {
        Answer::Unsat(provers) => Finding::Holds(provers),
        Answer::Sat(model) if problem.hidden.is_empty() => {
            Finding::Fails(Witness { model, problem, second_use: Vec::new() })
        }
        Answer::Sat(_) => Finding::Open(GaveUp::because("Z3 alone gives no counterexample that can be replayed")),
        Answer::Unknown(reason) => Finding::Open(reason),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::{Source, entries};

    #[test]
    fn each_mix_of_undef_and_defined_inputs_is_a_case() {
        let file = Source::new("a.opt", "%r = fadd half %x, %y\n=>\n%r = fsub %x, %y");
        let mut obligation = crate::encode::encode(&entries(&file)[0].variants().unwrap()[0], Undef::Lanes).unwrap();
        let cases = whole(&obligation).by_undef_inputs(&mut obligation);
        let mix = |case: &Problem| Vec::from_iter(obligation.undef_flags.iter().map(|(flag, _)| case.assumed[flag]));
        assert_eq!(cases.iter().map(mix).collect::<FxHashSet<_>>().len(), 4);
    }
}
