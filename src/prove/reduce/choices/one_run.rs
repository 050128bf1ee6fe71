//! Decides an obligation for one run of each side.

use super::instances::Instances;
use super::problem::{Problem, Witness};
use crate::encode::Obligation;
use crate::prove::answer::{Answer, GaveUp, Provers};
use crate::prove::bdd;
use crate::prove::budget::Budget;
use crate::prove::driver::formula;
use crate::prove::driver::schedule::{self, ChoiceTactic, Effort};
use crate::prove::methods::sampling::sample;
use crate::prove::methods::z3;
use crate::prove::smt::Strategy;
use crate::term::{Assignment, Terms};

pub fn decide(obligation: &mut Obligation, effort: Effort, budget: &Budget) -> Answer<Witness> {
    let mut open = Problem::parts(obligation);
    let mut provers = Provers::default();
    let mut gave_up = GaveUp::Time;
    // A quick pass over all parts first, so that a hard one cannot hide a fault in another.
    let has_two_passes = effort == Effort::Full && open.len() > 1;
    for effort in has_two_passes.then_some(Effort::Quick).into_iter().chain([effort]) {
        for problem in std::mem::take(&mut open) {
            match decide_part(&problem, obligation, effort, budget) {
                Answer::Unsat(used) => provers |= used,
                Answer::Sat(witness) => return Answer::Sat(witness),
                Answer::Unknown(reason) => {
                    gave_up = reason;
                    open.push(problem);
                }
            }
        }
    }
    if open.is_empty() { Answer::Unsat(provers) } else { Answer::Unknown(gave_up) }
}

fn decide_part(problem: &Problem, obligation: &mut Obligation, effort: Effort, budget: &Budget) -> Answer<Witness> {
    if problem.hidden.is_empty() {
        let answer = settle(problem, obligation, effort, budget);
        return answer.map_model(|model| Witness { model, problem: problem.clone(), second_use: Vec::new() });
    }
    let mut gave_up = match settle(problem, obligation, effort, &budget.slice(schedule::ORDERED_CHOICES)) {
        Answer::Unsat(provers) => return Answer::Unsat(provers),
        Answer::Sat(_) => {
            GaveUp::because("the target may be more undefined than the source, but two uses of it do not show that")
        }
        Answer::Unknown(reason) => reason,
    };
    let used_once = (Problem { hidden: Vec::new(), ..problem.clone() }, Vec::new());
    for (problem, second_use) in [used_once, problem.used_twice(obligation)] {
        match settle(&problem, obligation, effort, &budget.slice(schedule::ORDERED_CHOICES_SEARCH)) {
            Answer::Sat(model) => return Answer::Sat(Witness { model, problem, second_use }),
            Answer::Unknown(reason) => gave_up = reason,
            Answer::Unsat(_) => {}
        }
    }
    Answer::Unknown(gave_up)
}

/// With hidden choices, `Sat` means only that there is no proof.
fn settle(problem: &Problem, obligation: &mut Obligation, effort: Effort, budget: &Budget) -> Answer {
    if !problem.has_choices() {
        return formula::decide(&mut obligation.terms, problem.violation, effort, budget);
    }
    if effort == Effort::Test {
        return Answer::Unknown(GaveUp::Time);
    }
    let mut instances = budget.traced("choices", || Instances::new(obligation, problem));
    // A quantifier ranges over all that a read can be.
    let quantified = || Provers::whole_lanes_if(!problem.wide_reads.is_empty());
    let mut gave_up = GaveUp::Time;
    for &(tactic, slice, _) in schedule::CHOICES.iter().filter(|(.., least)| *least <= effort) {
        let (terms, budget) = (&mut obligation.terms, &budget.slice(slice));
        let answer = match tactic {
            ChoiceTactic::Guess => budget.traced("choices", || by_first_guesses(&mut instances, terms, budget)),
            ChoiceTactic::QuantifiedDiagrams { steps } => budget
                .traced("quantified-bdd", || bdd::decide(terms, problem.violation, &problem.prefix(), steps, budget))
                .map(|answer| answer.resting_on(quantified())),
            ChoiceTactic::CornerValues => {
                budget.traced("sampling", || among_corner_values(problem, &instances, terms, budget).map(Answer::Sat))
            }
            ChoiceTactic::WithoutHarmlessUndef => budget
                .traced("choices", || problem.without_harmless_undef(obligation, budget))
                .and_then(|rest| settle(&rest, obligation, effort, budget).proof())
                .map(|provers| Answer::Unsat(provers | quantified())),
            ChoiceTactic::RefineGuesses => {
                Some(budget.traced("choices", || instances.refine(terms, &[], effort, budget)))
            }
            ChoiceTactic::QuantifiedZ3 => budget
                .traced("quantified-z3", || by_quantifier(problem, terms, budget))
                .map(|answer| answer.resting_on(quantified())),
        };
        match answer {
            None => {}
            Some(Answer::Unknown(reason)) => gave_up = reason,
            Some(answer) => return answer,
        }
    }
    Answer::Unknown(gave_up)
}

fn by_first_guesses(instances: &mut Instances, terms: &mut Terms, budget: &Budget) -> Option<Answer> {
    instances.first_guesses(terms).into_iter().find_map(|(guess, assumption)| {
        Some(Answer::Unsat(formula::decide(terms, guess, Effort::Quick, budget).proof()? | assumption))
    })
}

fn among_corner_values(
    problem: &Problem,
    instances: &Instances,
    terms: &mut Terms,
    budget: &Budget,
) -> Option<Assignment> {
    let guess = instances.conjunction(terms);
    // The number of trials is also their seed.
    (100..140).take_while(|_| !budget.is_spent()).find_map(|trials| {
        let model = sample(terms, guess, trials, budget)?;
        problem.escape(terms, &model, Effort::Quick, budget).is_unsat().then_some(model)
    })
}

fn by_quantifier(problem: &Problem, terms: &mut Terms, budget: &Budget) -> Option<Answer> {
    let answer = z3::decide(terms, problem.violation, &problem.prefix(), Strategy::Quantified, budget);
    // A model of a quantified formula cannot simply be evaluated, so it is checked again.
    if let Answer::Sat(model) = &answer
        && problem.hidden.is_empty()
        && !problem.escape(terms, model, Effort::Full, budget).is_unsat()
    {
        return None;
    }
    Some(answer)
}
