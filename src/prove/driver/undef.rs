//! The models of undef in turn, plainest first: none, whole lanes, then partly undef ones.
//!
//! Most proofs for whole lanes carry over to partly undef ones, because the source only reads what the target has
//! read. One that does not is marked, and the source is then held to such reads.

use super::schedule::{self, Effort, Settings, UndefRoute};
use super::{all_widths, memory};
use crate::encode::{self, Obligation, TooLarge};
use crate::ir::memory::{Contract, Memory};
use crate::ir::{Rewrite, Side, Typing, Undef};
use crate::prove::answer::{Answer, GaveUp, Provers, prove_each};
use crate::prove::budget::Budget;
use crate::prove::reduce::choices::{self, Violation, Witness};
use crate::prove::reduce::lemmas;

fn with_obligation(answer: Answer<Witness>, obligation: Obligation) -> Answer<Box<Violation>> {
    answer.map_model(|witness| Box::new(Violation { obligation, witness }))
}

fn encode(rewrite: &Rewrite, undef: Undef, budget: &Budget) -> Result<Obligation, TooLarge> {
    budget.traced("encoding", || encode::encode(rewrite, undef))
}

/// Decides a rewrite whose sizes are all fixed.
pub fn decide(rewrite: &Rewrite, settings: Settings, effort: Effort, budget: &Budget) -> Answer<Box<Violation>> {
    if rewrite.memory.is_some() {
        return memory::decide(rewrite, settings, effort, budget);
    }
    if effort == Effort::Full
        && matches!(settings.schedule.undef_route, UndefRoute::InStages)
        && let Some(provers) = by_the_change(rewrite, settings, &budget.slice(schedule::BY_THE_CHANGE))
    {
        return Answer::Unsat(provers);
    }
    let answer = match settings.schedule.undef_route {
        UndefRoute::InStages => in_stages(rewrite, settings.undef, effort, budget),
        UndefRoute::OneQuery => in_one_query(rewrite, settings.undef, budget),
    };
    answer.unwrap_or_else(|too_large| Answer::Unknown(too_large.into()))
}

/// A function with many branches is encoded as one with memory is, so that all that has not changed drops out.
fn by_the_change(rewrite: &Rewrite, settings: Settings, budget: &Budget) -> Option<Provers> {
    if rewrite.source.blocks.len() < schedule::MANY_BLOCKS || rewrite.repetition.is_some() {
        return None;
    }
    let contract = Contract { parameters: vec![Default::default(); rewrite.inputs.len()], ..Contract::default() };
    let memory = Memory { contracts: [contract.clone(), contract], ..Memory::default() };
    let provers = prove(&Rewrite { memory: Some(memory.into()), ..rewrite.clone() }, settings, budget)?;
    (!provers.assumes_whole_lanes).then_some(provers)
}

/// As [`decide`], where no counterexample is wanted.
pub fn prove(rewrite: &Rewrite, settings: Settings, budget: &Budget) -> Option<Provers> {
    let prove = || {
        if rewrite.memory.is_none() {
            return decide(rewrite, settings, Effort::Full, budget).proof();
        }
        let whole = memory::prove(rewrite, settings.undef.min(Undef::Lanes), budget)?;
        if settings.undef != Undef::Bits || !whole.assumes_whole_lanes {
            return Some(whole.without_assumption());
        }
        memory::prove(rewrite, Undef::Bits, &budget.slice(schedule::PARTIAL_UNDEF)).or(Some(whole))
    };
    budget.enforce(prove).ok()?
}

fn in_one_query(rewrite: &Rewrite, undef: Undef, budget: &Budget) -> Result<Answer<Box<Violation>>, TooLarge> {
    let mut obligation = encode(rewrite, undef.min(Undef::Lanes), budget)?;
    let answer = choices::decide_in_one_query(&mut obligation, budget);
    Ok(with_obligation(answer.resting_on(Provers::whole_lanes_if(undef == Undef::Bits)), obligation))
}

fn in_stages(
    rewrite: &Rewrite,
    undef: Undef,
    effort: Effort,
    budget: &Budget,
) -> Result<Answer<Box<Violation>>, TooLarge> {
    let obligation = encode(rewrite, Undef::None, budget)?;
    if undef == Undef::None || choices::undef_is_harmless(rewrite, &obligation) {
        return Ok(check(rewrite, obligation, effort, budget));
    }
    let plain = check(rewrite, obligation, effort, &budget.slice(schedule::WITHOUT_UNDEF));
    match plain {
        Answer::Sat(_) => return Ok(plain),
        _ if effort == Effort::Test => return Ok(Answer::Unknown(GaveUp::Time)),
        _ => {}
    }
    let whole = Answer::any([plain, check(rewrite, encode(rewrite, Undef::Lanes, budget)?, effort, budget)]);
    Ok(match whole {
        Answer::Unsat(provers) if undef == Undef::Lanes || !provers.assumes_whole_lanes => {
            Answer::Unsat(provers.without_assumption())
        }
        Answer::Sat(_) => whole,
        _ if undef == Undef::Lanes => whole,
        _ => with_partial_undef(rewrite, whole, effort, &budget.slice(schedule::PARTIAL_UNDEF)),
    })
}

/// `whole` is the answer for whole lanes, which stands if no better one is found.
fn with_partial_undef(
    rewrite: &Rewrite,
    whole: Answer<Box<Violation>>,
    effort: Effort,
    budget: &Budget,
) -> Answer<Box<Violation>> {
    let prove = || {
        let mut obligation = encode(rewrite, Undef::Bits, budget).ok()?;
        choices::decide(&mut obligation, effort, &budget.slice(schedule::PARTIAL_UNDEF_PROOF)).proof()
    };
    if let Answer::Unsat(whole) = &whole
        && let Ok(Some(provers)) = budget.enforce(prove)
    {
        return Answer::Unsat(whole.clone().without_assumption() | provers);
    }
    let refute = || {
        let mut obligation = encode::encode_to_refute(rewrite, Undef::Bits).ok()?;
        with_obligation(choices::decide(&mut obligation, effort, budget), obligation).model()
    };
    budget.enforce(refute).ok().flatten().map_or(whole, Answer::Sat)
}

/// LangRef does not say whether each use of a NaN that is computed from undef may see another payload.
/// So a proof allows the target that, and a refutation does not.
fn check(rewrite: &Rewrite, mut obligation: Obligation, effort: Effort, budget: &Budget) -> Answer<Box<Violation>> {
    let answer = with_lemmas(rewrite, &mut obligation, effort, budget);
    let picks_nans_afresh = obligation.choices_of(Side::Target).any(|choice| choice.is_operations && choice.live);
    if !matches!(answer, Answer::Sat(_)) || !picks_nans_afresh {
        return with_obligation(answer, obligation);
    }
    let mut picked_once = match encode::encode_to_refute(rewrite, obligation.undef) {
        Ok(obligation) => obligation,
        Err(too_large) => return Answer::Unknown(too_large.into()),
    };
    match choices::decide(&mut picked_once, effort, budget) {
        Answer::Unsat(_) => Answer::Unknown(GaveUp::because(
            "the sides differ only if each use of a NaN that is computed from undef may see another payload",
        )),
        answer => with_obligation(answer, picked_once),
    }
}

fn with_lemmas(rewrite: &Rewrite, obligation: &mut Obligation, effort: Effort, budget: &Budget) -> Answer<Witness> {
    if effort != Effort::Full || rewrite.lemmas.is_empty() {
        return choices::decide(obligation, effort, budget);
    }
    let prove = |lemma: &Rewrite| {
        let budget = &budget.slice(schedule::ONE_LEMMA);
        with_lemmas(lemma, &mut encode(lemma, Undef::None, budget).ok()?, effort, budget).proof()
    };
    let (provers, left_out) = lemmas::add(rewrite, obligation, prove);
    match (choices::decide(obligation, effort, budget), left_out) {
        (Answer::Unknown(_), Some(name)) => Answer::Unknown(GaveUp::Other(format!(
            "the lemma `{name}` is not proved, or does not fit the values of its names"
        ))),
        (answer, _) => answer.resting_on(provers),
    }
}

/// One proof for all widths. The source's choices are learned at `lessons`.
pub fn prove_all_widths(rewrite: &Rewrite, undef: Undef, lessons: &[Typing], budget: &Budget) -> Option<Provers> {
    if rewrite.memory.is_some() {
        return None;
    }
    let mut obligation = encode(rewrite, Undef::None, budget).ok()?;
    if undef != Undef::None && !choices::undef_is_harmless(rewrite, &obligation) {
        obligation = encode(rewrite, Undef::Lanes, budget).ok()?;
    }
    let whole = has_no_violation(obligation, lessons, budget)?;
    if undef != Undef::Bits || !whole.assumes_whole_lanes {
        return Some(whole.without_assumption());
    }
    let budget = &budget.slice(schedule::PARTIAL_UNDEF_AT_ALL_WIDTHS);
    let partial = budget.enforce(|| has_no_violation(encode(rewrite, Undef::Bits, budget).ok()?, lessons, budget));
    partial.ok().flatten().or(Some(whole))
}

fn has_no_violation(mut obligation: Obligation, lessons: &[Typing], budget: &Budget) -> Option<Provers> {
    let formulas = choices::eliminate(&mut obligation, lessons, &budget.slice(schedule::LEARNING_CHOICES))?;
    prove_each(formulas, |(formula, assumption)| {
        Some(assumption | all_widths::is_unsat(&mut obligation.terms, formula, budget)?)
    })
}
