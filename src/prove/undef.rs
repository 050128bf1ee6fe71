//! The models of undef in turn, plainest first: none, whole lanes, then partly undef ones.
//!
//! Most proofs for whole lanes carry over to partly undef ones, because the source only reads what the target has
//! read. One that does not is marked, and the source is then held to such reads.

use super::answer::{GaveUp, Provers};
use super::budget::Budget;
use super::choices::{self, Finding, Witness};
use super::fixed::Effort;
use super::{Settings, every};
use crate::encode::{Obligation, Undef, encode, encode_to_refute};
use crate::ir::{Rewrite, Side, Typing};

/// For partly undef lanes, once whole ones are done. The proof for those stands if this time runs out.
const PARTIAL_MILLISECONDS: u64 = 2000;

pub enum Decision {
    Holds(Provers),
    Fails(Box<(Obligation, Witness)>),
    Open(GaveUp),
}

/// Decides a rewrite whose sizes are all fixed.
pub fn decide(rewrite: &Rewrite, settings: Settings, effort: Effort, budget: &Budget) -> Decision {
    let staged = if settings.only_z3 {
        by_z3_alone(rewrite, settings, budget)
    } else {
        in_stages(rewrite, settings.undef, effort, budget)
    };
    staged.unwrap_or_else(Decision::Open)
}

fn by_z3_alone(rewrite: &Rewrite, settings: Settings, budget: &Budget) -> Result<Decision, GaveUp> {
    let mut obligation = encode(rewrite, settings.undef.min(Undef::Lanes))?;
    Ok(match choices::check_with_z3(&mut obligation, budget) {
        Finding::Holds(provers) if settings.undef == Undef::Bits => Decision::Holds(provers | Provers::WHOLE_LANES),
        finding => Decision::of(finding, obligation),
    })
}

fn in_stages(rewrite: &Rewrite, undef: Undef, effort: Effort, budget: &Budget) -> Result<Decision, GaveUp> {
    let mut obligation = encode(rewrite, Undef::None)?;
    let is_last = undef == Undef::None || choices::undef_is_harmless(rewrite, &obligation);
    let plain = check(rewrite, &mut obligation, effort, &budget.share(if is_last { 1.0 } else { 0.8 }));
    if is_last || matches!(plain, Finding::Fails(_)) {
        return Ok(Decision::of(plain, obligation));
    }

    let mut obligation = encode(rewrite, Undef::Lanes)?;
    let whole = match (plain, check(rewrite, &mut obligation, effort, budget)) {
        (_, fails @ Finding::Fails(_)) => return Ok(Decision::of(fails, obligation)),
        (Finding::Holds(first), Finding::Holds(second)) => Ok(first | second),
        (Finding::Open(reason), _) | (_, Finding::Open(reason)) => Err(reason),
        (Finding::Fails(_), _) => unreachable!("a plain counterexample ends the search"),
    };
    if undef == Undef::Lanes || whole.as_ref().is_ok_and(|provers| !provers.assumes_whole_lanes()) {
        return Ok(Decision::Holds(whole? - Provers::WHOLE_LANES));
    }

    let budget = budget.share(0.5).at_most(PARTIAL_MILLISECONDS);
    if let Ok(whole) = whole
        && let Ok(Some(provers)) = budget.enforce(|| prove_partial(rewrite, effort, &budget.share(0.6)))
    {
        return Ok(Decision::Holds((whole - Provers::WHOLE_LANES) | provers));
    }
    match budget.enforce(|| refute_partial(rewrite, effort, &budget)) {
        Ok(Some(found)) => Ok(Decision::Fails(found)),
        _ => whole.map(Decision::Holds),
    }
}

fn prove_partial(rewrite: &Rewrite, effort: Effort, budget: &Budget) -> Option<Provers> {
    let finding = choices::check(&mut encode(rewrite, Undef::Bits).ok()?, effort, budget);
    if let Finding::Holds(provers) = finding { Some(provers) } else { None }
}

fn refute_partial(rewrite: &Rewrite, effort: Effort, budget: &Budget) -> Option<Box<(Obligation, Witness)>> {
    let mut obligation = encode_to_refute(rewrite, Undef::Bits).ok()?;
    let finding = choices::check(&mut obligation, effort, budget);
    if let Finding::Fails(witness) = finding { Some(Box::new((obligation, witness))) } else { None }
}

/// LangRef does not say whether each use of a NaN that is computed from undef may see another payload.
/// So a proof allows the target that, and a refutation does not.
fn check(rewrite: &Rewrite, obligation: &mut Obligation, effort: Effort, budget: &Budget) -> Finding {
    let finding = choices::check(obligation, effort, budget);
    let picks_nans_afresh = obligation.choices_of(Side::Target).any(|choice| choice.is_operations && choice.live);
    if !matches!(finding, Finding::Fails(_)) || !picks_nans_afresh {
        return finding;
    }
    *obligation = match encode_to_refute(rewrite, obligation.undef) {
        Ok(steady) => steady,
        Err(too_large) => return Finding::Open(too_large.into()),
    };
    match choices::check(obligation, effort, budget) {
        Finding::Holds(_) => Finding::Open(GaveUp::because(
            "the sides differ only if each use of a NaN that is computed from undef may see another payload",
        )),
        finding => finding,
    }
}

impl Decision {
    fn of(finding: Finding, obligation: Obligation) -> Decision {
        match finding {
            Finding::Holds(provers) => Decision::Holds(provers),
            Finding::Fails(witness) => Decision::Fails(Box::new((obligation, witness))),
            Finding::Open(reason) => Decision::Open(reason),
        }
    }
}

/// One proof for all widths. The source's choices are learned at `lessons`.
pub fn prove_every_width(rewrite: &Rewrite, undef: Undef, lessons: &[Typing], budget: &Budget) -> Option<Provers> {
    let mut obligation = encode(rewrite, Undef::None).ok()?;
    if undef != Undef::None && !choices::undef_is_harmless(rewrite, &obligation) {
        obligation = encode(rewrite, Undef::Lanes).ok()?;
    }
    let whole = refute_violations(obligation, lessons, budget)?;
    if undef != Undef::Bits || !whole.assumes_whole_lanes() {
        return Some(whole - Provers::WHOLE_LANES);
    }
    let budget = budget.share(0.7).at_most(PARTIAL_MILLISECONDS);
    let partial = budget.enforce(|| refute_violations(encode(rewrite, Undef::Bits).ok()?, lessons, &budget));
    partial.ok().flatten().or(Some(whole))
}

fn refute_violations(mut obligation: Obligation, lessons: &[Typing], budget: &Budget) -> Option<Provers> {
    let formulas = choices::eliminate(&mut obligation, lessons, &budget.share(0.5))?;
    formulas.into_iter().try_fold(Provers::empty(), |provers, (formula, assumption)| {
        Some(provers | assumption | every::refute(&mut obligation.terms, formula, budget)?)
    })
}
