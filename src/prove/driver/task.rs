//! One variant of a rule at fixed lane counts, which can be checked at one typing or at all.

use super::schedule::{Effort, Settings};
use super::{typings, undef};
use crate::ir::{Domain, Rewrite, Typing, Undef};
use crate::prove::answer::{Answer, Provers};
use crate::prove::budget::Budget;
use crate::prove::reduce::choices::Violation;

/// The positions, in ascending order, of the typings at which the source's choices are learned. Narrow ones have the
/// odd corners; a roomier one keeps guesses from fitting by luck.
const LESSONS: [usize; 3] = [4, 1, 0];

pub struct Task {
    /// Its only variables are widths.
    pub rewrite: Rewrite,
    /// The lane counts that were fixed, by name.
    pub lanes: Vec<(String, u32)>,
    pub settings: Settings,
}

/// What a prover found, before the interpreter has confirmed it.
pub struct Failure {
    pub typing: Typing,
    pub violation: Box<Violation>,
}

impl Task {
    pub fn new(rewrite: Rewrite, settings: Settings) -> Task {
        Task { rewrite, lanes: Vec::new(), settings }
    }

    pub fn domain(&self) -> &Domain {
        &self.rewrite.domain
    }

    pub fn by_whole_lanes(&self) -> Task {
        let settings = Settings { undef: self.settings.undef.min(Undef::Lanes), ..self.settings };
        Task { rewrite: self.rewrite.clone(), lanes: self.lanes.clone(), settings }
    }

    pub fn check(&self, typing: &[u32], effort: Effort, budget: &Budget) -> Answer<Failure> {
        let answer = budget.enforce(|| {
            let fixed = (!typing.is_empty()).then(|| self.rewrite.at(typing));
            undef::decide(fixed.as_ref().unwrap_or(&self.rewrite), self.settings, effort, budget)
        });
        answer.unwrap_or_else(Answer::Unknown).map_model(|violation| Failure { typing: typing.to_vec(), violation })
    }

    pub fn prove_all_widths(&self, budget: &Budget) -> Option<Provers> {
        let prove = || {
            let narrow: Vec<Typing> = typings::ascending(self.domain(), budget).take(LESSONS[0] + 1).collect();
            let mut lessons =
                Vec::from_iter(LESSONS.iter().filter_map(|&at| narrow.get(at).or(narrow.last())).cloned());
            lessons.dedup();
            undef::prove_all_widths(&self.rewrite, self.settings.undef, &lessons, budget)
        };
        budget.enforce(prove).ok()?
    }
}
