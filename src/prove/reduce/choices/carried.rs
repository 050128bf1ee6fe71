//! Choices that the source makes once before a loop, and that must then do for every iteration.
//!
//! Each is fixed to a term that nothing in the loop can change. What remains is a claim about any one iteration.

use rustc_hash::FxHashSet;

use super::candidates::{Candidates, candidates};
use super::one_run;
use super::problem::{Problem, Witness};
use crate::encode::{Choice, Obligation};
use crate::ir::{Repetition, Side};
use crate::prove::answer::{Answer, GaveUp, Provers};
use crate::prove::budget::Budget;
use crate::prove::driver::schedule::{self, Effort};
use crate::term::{Substitution, Term};

/// How many of each choice's candidates are tried.
const GUESSES: usize = 3;

pub fn decide(
    obligation: &mut Obligation,
    repetition: &Repetition,
    effort: Effort,
    budget: &Budget,
) -> Answer<Witness> {
    let marks = |side: Side| if side == Side::Source { &repetition.carried } else { &repetition.repeated };
    let is_outer = |choice: &Choice| {
        !choice.live && marks(choice.side).get(choice.origin.0) == Some(&(choice.side == Side::Source))
    };
    let (outer, inner): (Vec<Choice>, Vec<Choice>) = obligation.choices.iter().partition(|choice| is_outer(choice));
    if outer.iter().all(|choice| choice.side == Side::Target) {
        return one_run::decide(obligation, effort, budget);
    }
    let inputs = obligation.inputs.iter().zip(&repetition.inputs).filter(|(_, is_repeated)| **is_repeated);
    let varying: FxHashSet<Term> = inputs
        .flat_map(|(lanes, _)| lanes)
        .flat_map(|lane| lane.terms())
        .chain(inner.iter().map(|it| it.var))
        .collect();

    let mut before = Obligation { choices: outer, ..obligation.clone() };
    let zeros: Substitution = varying.into_iter().map(|var| (var, before.terms.constant_like(0, var))).collect();
    let problem = Problem::whole(&before);
    let Candidates { lists, always_open } = candidates(&mut before, &problem);
    let mut tried = Vec::new();
    for guess in 0..GUESSES {
        let picks = lists.iter().map(|list| before.terms.substitute(list[guess.min(list.len() - 1)], &zeros));
        let picks: Vec<(Term, Term)> = problem.source.iter().map(|choice| choice.var).zip(picks).collect();
        if tried.contains(&picks) {
            continue;
        }
        let is_open = picks.iter().all(|pick| !problem.wide_reads.contains(&pick.0) || always_open.contains(pick));
        let mut iteration = Obligation { terms: before.terms.clone(), ..obligation.clone() };
        fix(&mut iteration, &picks.iter().copied().collect());
        if let Answer::Unsat(provers) = one_run::decide(&mut iteration, effort, &budget.slice(schedule::CARRIED_CHOICE))
        {
            return Answer::Unsat(provers | Provers::whole_lanes_if(!is_open));
        }
        tried.push(picks);
    }
    match one_run::decide(obligation, effort, budget) {
        Answer::Unsat(_) => Answer::Unknown(GaveUp::because(
            "each iteration is right on its own, but no one choice before the loop was found to do for them all",
        )),
        answer => answer,
    }
}

fn fix(obligation: &mut Obligation, picks: &Substitution) {
    let Obligation { terms, violation, applies, fault, compared, choices, .. } = obligation;
    for term in [violation, applies, fault].into_iter().chain(compared.iter_mut().map(|(old, _)| old)) {
        *term = terms.substitute(*term, picks);
    }
    choices.retain(|choice| !picks.contains_key(&choice.var));
}
