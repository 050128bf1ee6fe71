//! The verdict on another compiler's rule. Its claim is slow to make, so the cache knows it by its text.

use serde::{Deserialize, Serialize};

use super::verifier::Verifier;
use super::{audit, digest};
use crate::ir::Claim;
use crate::prove::{self, Budget, Prover};
use crate::report::{Outcome, Verdict};
use crate::syntax::{Entry, Imported};

#[derive(Serialize, Deserialize)]
struct Remembered {
    verdict: Verdict,
    reason: Option<String>,
    covered: String,
    provers: Vec<String>,
    hazards: Vec<String>,
}

impl Remembered {
    fn recall(self, entry: &Entry) -> Outcome {
        let outcome = match self.verdict {
            Verdict::Proved => Outcome::of_imported(entry, self.covered, self.provers, &self.hazards),
            verdict => Outcome::bare(entry, verdict, self.reason),
        };
        Outcome { cached: true, ..outcome }
    }
}

fn decide(prover: &Prover, claim: &Claim, budget: &Budget) -> prove::Verdict {
    if claim.variants.is_empty() {
        return prove::Verdict::Vacuous("no well-typed input matches its pattern and meets its conditions".to_owned());
    }
    match prover.decide(claim, budget) {
        prove::Verdict::Unknown(reason, _) => prove::Verdict::unknown(budget.interruption().unwrap_or(reason)),
        verdict => verdict,
    }
}

impl Verifier {
    pub(super) fn check_imported(&self, prover: &Prover, entry: &Entry, imported: &dyn Imported) -> Outcome {
        let cache = self.cache.as_ref().filter(|_| !self.options.audits);
        let time_limit = if self.options.has_usual_timeout { imported.usual_timeout() } else { prover.time_limit };
        let key = (
            "imported",
            cache.map(|_| digest::of_words(imported.identity())),
            self.options.key(),
            time_limit,
            prover.deterministic,
        );
        if let Some(remembered) = cache.and_then(|cache| cache.get::<Remembered>(&key)) {
            return remembered.recall(entry);
        }
        // A team lives with some refuted rules. A refutation quotes its file, and so lasts only as long as that.
        let file = entry.sides[0].file;
        let refutation_key = (&key, &file.path, &file.text, entry.sides[0].span.start);
        if let Some(refuted) = cache.and_then(|cache| cache.get::<Outcome>(&refutation_key)) {
            return Outcome { cached: true, ..refuted };
        }
        self.with_claim(entry, |claim| {
            let budget = &prover.budget(&entry.title(), time_limit);
            let (mut verdict, mut ordered) = (decide(prover, claim, budget), None);
            if matches!(verdict, prove::Verdict::Refuted(_))
                && let Some(Ok(narrower)) = imported.claim_after_earlier_rules()
            {
                match decide(prover, &narrower, budget) {
                    // A wrong rule that never fires is still wrong.
                    prove::Verdict::Vacuous(_) => {}
                    second => (verdict, ordered) = (second, Some(narrower)),
                }
            }
            let claim = ordered.as_ref().unwrap_or(claim);
            let outcome = Outcome { methods: budget.timings(), ..Outcome::checked(entry, claim, verdict) };
            let is_kept = outcome.verdict == Verdict::Proved && !self.is_cancelled() || budget.is_repeatable();
            match cache.filter(|_| is_kept) {
                Some(cache) if outcome.verdict == Verdict::Refuted => {
                    cache.put(refutation_key, &Outcome { methods: Vec::new(), ..outcome.clone() });
                }
                Some(cache) => {
                    let Outcome { verdict, reason, covered, provers, .. } = outcome.clone();
                    cache.put(&key, &Remembered { verdict, reason, covered, provers, hazards: claim.hazards.clone() });
                }
                None => {}
            }
            audit::audited(outcome, entry, claim, self)
        })
    }
}
