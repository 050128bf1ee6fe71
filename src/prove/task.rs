//! One variant of a rule at fixed lane counts, and the ways to check it at one width or at all.

use super::answer::{GaveUp, Provers};
use super::budget::Budget;
use super::choices::{self, Finding, Witness};
use super::fixed::Effort;
use super::needs::{self, Needs};
use super::replay::{self, Counterexample};
use super::undef::{self, Decision};
use super::{Settings, shrink, typings};
use crate::encode::{Obligation, TooLarge, Undef};
use crate::ir::{Domain, Rewrite, Typing};

/// How many of the narrowest typings are tried before anything else.
const NARROW: usize = 10;
/// How many typings are checked side by side.
const BATCH: usize = 16;
const THOROUGH_MILLISECONDS: u64 = 30;
const PARTIAL_UNDEF_MILLISECONDS: u64 = 3000;
/// For each search for a counterexample that needs less.
const PLAINER_MILLISECONDS: u64 = 150;
/// A counterexample that is found as time runs out still gets this long to be replayed.
const REPLAY_MILLISECONDS: u64 = 2000;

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

    pub fn by_whole_lanes(&self) -> Task {
        let settings = Settings { undef: self.settings.undef.min(Undef::Lanes), ..self.settings };
        Task { rewrite: self.rewrite.clone(), lanes: self.lanes.clone(), settings }
    }

    pub fn check(&self, typing: &[u32], effort: Effort, budget: &Budget) -> Check {
        budget.enforce(|| self.decide_at(typing, effort, budget)).unwrap_or_else(Check::Open)
    }

    fn decide_at(&self, typing: &[u32], effort: Effort, budget: &Budget) -> Check {
        let fixed = (!typing.is_empty()).then(|| self.rewrite.at(typing));
        match undef::decide(fixed.as_ref().unwrap_or(&self.rewrite), self.settings, effort, budget) {
            Decision::Holds(provers) => Check::Holds(provers),
            Decision::Open(reason) => Check::Open(reason),
            Decision::Fails(found) => {
                let (obligation, witness) = *found;
                Check::Fails(Box::new(Failure { typing: typing.to_vec(), obligation, witness }))
            }
        }
    }

    /// Looks for a fault at the narrowest widths and at a few wide ones.
    pub fn search(&self, budget: &Budget) -> Option<Box<Failure>> {
        let narrow: Vec<Typing> = typings::ascending(self.domain(), budget).take(NARROW).collect();
        let mut typings = narrow.into_iter().chain(typings::probes(&self.rewrite)).take_while(|_| !budget.is_spent());
        typings.find_map(|typing| {
            if let Check::Fails(failure) = self.check(&typing, Effort::Quick, budget) { Some(failure) } else { None }
        })
    }

    /// As [`Task::search`], with every method at one roomy typing too.
    pub fn search_thoroughly(&self, budget: &Budget) -> Option<Box<Failure>> {
        let typing = typings::near(self.domain(), 8, 1)?;
        match self.check(&typing, Effort::Full, &budget.share(0.5)) {
            Check::Fails(failure) => Some(failure),
            _ if self.domain().vars.is_empty() => None,
            _ => self.search(&budget.at_most(THOROUGH_MILLISECONDS)),
        }
    }

    pub fn prove_every_width(&self, budget: &Budget) -> Option<Provers> {
        budget.enforce(|| self.refute_every_violation(budget)).ok()?
    }

    fn refute_every_violation(&self, budget: &Budget) -> Option<Provers> {
        // Narrow typings have the odd corners; a roomier one keeps guesses from fitting by luck.
        let lessons: Vec<Typing> = typings::ascending(self.domain(), budget).take(NARROW).collect();
        let lessons: Vec<Typing> = [4, 1, 0]
            .into_iter()
            .filter_map(|position| lessons.get(position.min(lessons.len().saturating_sub(1))).cloned())
            .collect();
        undef::prove_every_width(&self.rewrite, self.settings.undef, &lessons, budget)
    }

    pub fn establish(&self, budget: &Budget) -> Reach {
        if self.rewrite.changes_nothing() && !self.settings.only_z3 {
            return Reach::EveryWidth(Provers::empty());
        }
        let is_general = !self.domain().vars.is_empty() && !self.settings.only_z3;
        // In a small domain, one proof for all widths only saves time.
        let is_small = self.domain().vars.len() == 1 && typings::is_bounded(self.domain());
        let patience = budget.share(0.4).at_most(if is_small { 400 } else { 8000 });
        match is_general.then(|| self.prove_every_width(&patience)).flatten() {
            Some(provers) if provers.assumes_whole_lanes() => self.look_for_partial_undef(provers, budget),
            Some(provers) => Reach::EveryWidth(provers),
            None => self.check_each_typing(is_general, budget),
        }
    }

    /// A proof for all widths has assumed whole lanes. Without that, single widths may be proved or refuted.
    fn look_for_partial_undef(&self, whole: Provers, budget: &Budget) -> Reach {
        match self.check_each_typing(true, &budget.share(0.5).at_most(PARTIAL_UNDEF_MILLISECONDS)) {
            refuted @ Reach::Refuted(_) => refuted,
            Reach::EachTyping(provers) if !provers.assumes_whole_lanes() && typings::is_bounded(self.domain()) => {
                Reach::EachTyping(provers)
            }
            _ => Reach::EveryWidth(whole),
        }
    }

    fn check_each_typing(&self, is_general: bool, budget: &Budget) -> Reach {
        let (mut provers, mut proved, mut gave_up) = (Provers::empty(), 0, None);
        let mut remaining = typings::ascending(self.domain(), budget).peekable();
        while remaining.peek().is_some() && !budget.is_spent() {
            let batch: Vec<Typing> = remaining.by_ref().take(BATCH).collect();
            // Once one width is open the rule cannot be proved, but a wider one may still refute it.
            let effort = if gave_up.is_some() { Effort::Quick } else { Effort::Full };
            let slice = budget.share(if is_general { 0.8 } else { 1.0 });
            // Once one width has had to assume whole lanes, more would be wasted on the others.
            let by_whole_lanes = provers.assumes_whole_lanes().then(|| self.by_whole_lanes());
            let task = by_whole_lanes.as_ref().unwrap_or(self);
            for checked in budget.map(&batch, |_, typing| task.check(typing, effort, &slice)) {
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

        let Failure { typing, obligation, witness } = *failure;
        let mut counterexample = plainest(self.rewrite.at(&typing), obligation, witness, budget)?;
        let widths = self.domain().vars.iter().map(|info| info.name.clone()).zip(typing);
        counterexample.sizes = widths.chain(self.lanes.iter().cloned()).collect();
        counterexample.is_smallest = is_smallest && !self.domain().vars.is_empty();
        Ok(counterexample)
    }
}

/// Replays the witness or, if there is one at the same typing, a counterexample that needs less.
fn plainest(
    rewrite: Rewrite,
    mut obligation: Obligation,
    witness: Witness,
    budget: &Budget,
) -> Result<Counterexample, GaveUp> {
    let mut best = shrink_and_replay(&rewrite, &mut obligation, witness, budget);
    for (least, restriction) in needs::restrictions(&rewrite, &obligation) {
        let patience = budget.at_most(PLAINER_MILLISECONDS);
        // One that is in doubt may have a plainer one that is not.
        let is_better = |needs: Needs| best.as_ref().map_or(true, |best| needs < best.needs);
        if !is_better(least) {
            continue;
        }
        let mut restricted = restriction();
        if let Ok(Finding::Fails(witness)) =
            patience.enforce(|| choices::check(&mut restricted, Effort::Full, &patience))
            && let Ok(found) = shrink_and_replay(&rewrite, &mut restricted, witness, budget)
            && is_better(found.needs)
        {
            best = Ok(found);
        }
    }
    best
}

fn shrink_and_replay(
    rewrite: &Rewrite,
    obligation: &mut Obligation,
    mut witness: Witness,
    budget: &Budget,
) -> Result<Counterexample, GaveUp> {
    let patience = budget.at_most(300);
    // The witness is a whole one after each step, so it may be left at any.
    patience.enforce(|| shrink::simplify(obligation, &mut witness, &patience)).ok();
    witness.model = witness.problem.complete(&obligation.terms, witness.model);
    budget.at_least(REPLAY_MILLISECONDS).enforce(|| replay::confirm(rewrite.clone(), obligation, &witness))?
}
