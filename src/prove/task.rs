//! One variant of a rule at fixed lane counts, and the ways to check it at one width or at all.

use super::answer::{GaveUp, Provers};
use super::budget::Budget;
use super::choices::{self, Finding, Witness};
use super::fixed::Effort;
use super::replay::{self, Counterexample};
use super::{Settings, every, shrink, typings};
use crate::encode::{Obligation, TooLarge, encode};
use crate::ir::{Domain, Rewrite, Typing};

/// How many of the narrowest typings are tried before anything else.
const NARROW: usize = 10;
/// How many typings are checked side by side.
const BATCH: usize = 16;

pub struct Task {
    /// Its only variables are widths.
    pub rewrite: Rewrite,
    /// The lane counts that were fixed, by name.
    pub lanes: Vec<(String, u32)>,
    pub settings: Settings,
}

pub enum Check {
    Holds(Provers),
    Fails(Box<Failure>),
    Open(GaveUp),
}

/// What a prover found, before the interpreter has confirmed it.
pub struct Failure {
    typing: Typing,
    obligation: Obligation,
    witness: Witness,
}

/// How far a task was proved.
pub enum Reach {
    EveryWidth(Provers),
    /// Each typing up to the usual limit, or all of them if there is a bound.
    EachTyping(Provers),
    /// This many typings, in ascending order and with no gap.
    Partly(usize, GaveUp),
    Refuted(Box<Failure>),
}

impl From<TooLarge> for GaveUp {
    fn from(_: TooLarge) -> GaveUp {
        GaveUp::because("it is too large to encode; if undef is read along many paths, `--no-undef` helps")
    }
}

impl Task {
    pub fn domain(&self) -> &Domain {
        &self.rewrite.domain
    }

    pub fn check(&self, typing: &[u32], effort: Effort, budget: &Budget) -> Check {
        budget.enforce(|| self.decide_at(typing, effort, budget)).unwrap_or_else(Check::Open)
    }

    /// Without undef first: that is often enough, and gives the plainer counterexample.
    fn decide_at(&self, typing: &[u32], effort: Effort, budget: &Budget) -> Check {
        let fixed = (!typing.is_empty()).then(|| self.rewrite.at(typing));
        let rewrite = fixed.as_ref().unwrap_or(&self.rewrite);
        let mut provers = Provers::empty();
        let mut gave_up = None;
        for undef in [false, true].into_iter().filter(|&undef| {
            if self.settings.only_z3 { undef == self.settings.undef } else { !undef || self.settings.undef }
        }) {
            let mut obligation = match encode(rewrite, undef) {
                Ok(obligation) => obligation,
                Err(too_large) => return Check::Open(too_large.into()),
            };
            let is_last = undef || !self.settings.undef || choices::undef_is_harmless(rewrite, &obligation);
            let finding = match self.settings.only_z3 {
                true => choices::check_with_z3(&mut obligation, budget),
                false => choices::check(&mut obligation, effort, &budget.share(if is_last { 1.0 } else { 0.8 })),
            };
            match finding {
                Finding::Holds(used) => provers |= used,
                Finding::Fails(witness) => {
                    return Check::Fails(Box::new(Failure { typing: typing.to_vec(), obligation, witness }));
                }
                Finding::Open(reason) => gave_up = gave_up.or(Some(reason)),
            }
            if is_last {
                break;
            }
        }
        gave_up.map_or(Check::Holds(provers), Check::Open)
    }

    /// Looks for a fault at the narrowest widths and at a few wide ones.
    pub fn search(&self, budget: &Budget) -> Option<Box<Failure>> {
        let narrow: Vec<Typing> = typings::ascending(self.domain(), budget).take(NARROW).collect();
        let mut typings = narrow.into_iter().chain(typings::probes(&self.rewrite)).take_while(|_| !budget.is_spent());
        typings.find_map(|typing| {
            if let Check::Fails(failure) = self.check(&typing, Effort::Quick, budget) { Some(failure) } else { None }
        })
    }

    pub fn prove_every_width(&self, budget: &Budget) -> Option<Provers> {
        budget.enforce(|| self.refute_every_violation(budget)).ok()?
    }

    fn refute_every_violation(&self, budget: &Budget) -> Option<Provers> {
        let mut obligation = encode(&self.rewrite, false).ok()?;
        if self.settings.undef && !choices::undef_is_harmless(&self.rewrite, &obligation) {
            obligation = encode(&self.rewrite, true).ok()?;
        }
        // Narrow typings have the odd corners; a roomier one keeps guesses from fitting by luck.
        let lessons: Vec<Typing> = typings::ascending(self.domain(), budget).take(NARROW).collect();
        let lessons: Vec<Typing> = [4, 1, 0]
            .into_iter()
            .filter_map(|position| lessons.get(position.min(lessons.len().saturating_sub(1))).cloned())
            .collect();
        let formulas = choices::eliminate(&mut obligation, &lessons, &budget.share(0.5))?;
        formulas.into_iter().try_fold(Provers::empty(), |provers, formula| {
            Some(provers | every::refute(&mut obligation.terms, formula, budget)?)
        })
    }

    pub fn establish(&self, budget: &Budget) -> Reach {
        if self.rewrite.changes_nothing() && !self.settings.only_z3 {
            return Reach::EveryWidth(Provers::empty());
        }
        let is_general = !self.domain().vars.is_empty() && !self.settings.only_z3;
        // In a small domain, one proof for all widths only saves time.
        let is_small = self.domain().vars.len() == 1 && typings::is_bounded(self.domain());
        let patience = budget.share(0.4).at_most(if is_small { 400 } else { 8000 });
        if let Some(provers) = is_general.then(|| self.prove_every_width(&patience)).flatten() {
            return Reach::EveryWidth(provers);
        }
        let (mut provers, mut proved, mut gave_up) = (Provers::empty(), 0, None);
        let mut remaining = typings::ascending(self.domain(), budget).peekable();
        while remaining.peek().is_some() && !budget.is_spent() {
            let batch: Vec<Typing> = remaining.by_ref().take(BATCH).collect();
            // Once one width is open the rule cannot be proved, but a wider one may still refute it.
            let effort = if gave_up.is_some() { Effort::Quick } else { Effort::Full };
            let slice = budget.share(if is_general { 0.8 } else { 1.0 });
            for checked in budget.map(&batch, |_, typing| self.check(typing, effort, &slice)) {
                match checked {
                    Check::Fails(failure) => return Reach::Refuted(failure),
                    Check::Open(reason) => gave_up = gave_up.or(Some(reason)),
                    Check::Holds(used) => {
                        provers |= used;
                        proved += usize::from(gave_up.is_none());
                    }
                }
            }
        }
        // A list of typings ends early when time does, which must not pass for having finished.
        let is_cut_short = remaining.peek().is_some() || !self.domain().vars.is_empty() && budget.is_spent();
        match gave_up.or(is_cut_short.then_some(GaveUp::Time)) {
            Some(reason) => Reach::Partly(proved, reason),
            None if proved == 0 => {
                Reach::Partly(0, GaveUp::because("no widths within the limits meet the rule's conditions"))
            }
            None => self.probe_beyond(budget).map_or(Reach::EachTyping(provers), Reach::Refuted),
        }
    }

    /// With no proof for every width, the wide typings deserve more than a quick look.
    fn probe_beyond(&self, budget: &Budget) -> Option<Box<Failure>> {
        let beyond = typings::probes(&self.rewrite)
            .into_iter()
            .filter(|typing| !self.settings.only_z3 && typing.iter().any(|width| *width > typings::WIDEST));
        let budget = budget.at_most(400);
        beyond.into_iter().find_map(|typing| {
            if let Check::Fails(failure) = self.check(&typing, Effort::Full, &budget.share(0.5)) {
                Some(failure)
            } else {
                None
            }
        })
    }

    /// Shrinks a failure to the narrowest typing and plainest values, and replays it.
    pub fn confirm(&self, mut failure: Box<Failure>, budget: &Budget) -> Result<Counterexample, GaveUp> {
        // Failure is not monotone in the width, so the narrower typings are tried in turn.
        let (scan, found_at) = (budget.share(0.5), failure.typing.clone());
        let order =
            |typing: &Typing| typing.iter().zip(self.domain().minima()).map(|(width, least)| width - least).max();
        let mut is_smallest =
            typings::is_bounded(self.domain()) || found_at.iter().all(|width| *width <= typings::WIDEST + 1);
        let beyond = (typings::WIDEST + 1..found_at.first().copied().unwrap_or(0))
            .map(|width| vec![width])
            .filter(|typing| found_at.len() == 1 && self.domain().admits(typing));
        is_smallest |= found_at.len() == 1;
        for typing in typings::ascending(self.domain(), &scan)
            .chain(beyond)
            .take_while(|typing| *typing != found_at && order(typing) <= order(&found_at))
        {
            match self.check(&typing, Effort::Full, &scan.at_most(250)) {
                Check::Holds(_) => {}
                Check::Open(_) => is_smallest = false,
                Check::Fails(narrower) => {
                    failure = narrower;
                    break;
                }
            }
            if scan.is_spent() {
                is_smallest = false;
                break;
            }
        }

        let Failure { typing, mut obligation, mut witness } = *failure;
        let patience = budget.at_most(300);
        // The witness is a whole one after each step, so it may be left at any.
        patience.enforce(|| shrink::simplify(&mut obligation, &mut witness, &patience)).ok();
        witness.model = witness.problem.complete(&obligation.terms, witness.model);
        let mut counterexample = replay::confirm(self.rewrite.at(&typing), &obligation, &witness)?;
        let widths = self.domain().vars.iter().map(|info| info.name.clone()).zip(typing);
        counterexample.sizes = widths.chain(self.lanes.iter().cloned()).collect();
        counterexample.is_smallest = is_smallest && !self.domain().vars.is_empty();
        Ok(counterexample)
    }
}
