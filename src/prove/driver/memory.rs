//! A rewrite with memory. A proof is of all worlds, and a counterexample is looked for in the plainest first.

use std::cell::RefCell;
use std::rc::Rc;

use super::schedule::{self, Effort, Settings, Way};
use crate::encode::{self, Obligation, TooLarge, Worlds};
use crate::ir::{Rewrite, Undef};
use crate::prove::answer::{Answer, GaveUp, Provers};
use crate::prove::budget::Budget;
use crate::prove::reduce::choices::{self, Violation};
use crate::prove::reduce::sweeping::Sweeping;
use crate::term::Program;

const NO_COUNTEREXAMPLE: &str = "the sides may differ, but not in any memory in which a counterexample was looked for";

type Decided = Answer<Box<Violation>>;

/// All sizes must be fixed.
pub fn decide(rewrite: &Rewrite, settings: Settings, effort: Effort, budget: &Budget) -> Decided {
    let whole = in_stages(rewrite, settings.undef.min(Undef::Lanes), schedule::MEMORY, effort, budget);
    let may_be_partial = |provers: &Provers| settings.undef == Undef::Bits && provers.assumes_whole_lanes;
    match whole {
        Answer::Unsat(provers) if may_be_partial(&provers) => {
            let budget = &budget.slice(schedule::PARTIAL_UNDEF);
            match budget.enforce(|| in_stages(rewrite, Undef::Bits, schedule::PARTIAL_UNDEF_IN_MEMORY, effort, budget))
            {
                Ok(Answer::Unsat(more)) => Answer::Unsat((provers | more).without_assumption()),
                Ok(refuted @ Answer::Sat(_)) => refuted,
                _ => Answer::Unsat(provers),
            }
        }
        Answer::Unsat(provers) => Answer::Unsat(provers.without_assumption()),
        answer => answer,
    }
}

/// For `undef` itself, with no look for a counterexample. The proof says if it is only for whole lanes.
pub fn prove(rewrite: &Rewrite, undef: Undef, budget: &Budget) -> Option<Provers> {
    let provers = in_stages(rewrite, undef, schedule::PROOF_IN_MEMORY, Effort::Full, budget).proof()?;
    Some(if undef == Undef::Bits { provers.without_assumption() } else { provers })
}

fn in_stages(
    rewrite: &Rewrite,
    undef: Undef,
    stages: &[schedule::MemoryStage],
    effort: Effort,
    budget: &Budget,
) -> Decided {
    let mut encoded: Vec<((Worlds, Undef), Result<Obligation, TooLarge>)> = Vec::new();
    let (mut decided, mut gave_up, equalities) = (Vec::new(), GaveUp::Time, Rc::default());
    for stage in stages.iter().filter(|stage| stage.effort <= effort.max(Effort::Quick)) {
        let key @ (worlds, _) = (stage.worlds, if stage.is_plain { Undef::None } else { undef });
        if decided.contains(&key) || budget.is_spent() {
            continue;
        }
        let slice = budget.slice(stage.slice);
        if encoded.iter().all(|(own, _)| *own != key) {
            let time = if worlds == Worlds::Loose { budget } else { &slice };
            let encoding = time.enforce(|| budget.traced("encoding", || encode(rewrite, key, &equalities, budget)));
            let Ok(obligation) = encoding else { continue };
            encoded.push((key, obligation));
        }
        let position = encoded.iter().position(|(own, _)| *own == key).expect("it has been encoded");
        let obligation = match &mut encoded[position].1 {
            Ok(obligation) => obligation,
            Err(too_large) => {
                gave_up = if worlds == Worlds::Loose { (*too_large).into() } else { gave_up };
                continue;
            }
        };
        let (slice, effort) = (budget.slice(stage.slice), stage.effort.min(effort));
        let decide = || match stage.way {
            Way::Whole => Some(choices::decide(obligation, effort, &slice)),
            Way::FaultByFault => {
                budget.traced("windows", || choices::prove_locally(obligation, effort, &slice)).map(Answer::Unsat)
            }
            Way::Walk => budget.traced("walk", || choices::walk(obligation, &slice)).map(Answer::Sat),
        };
        match slice.enforce(decide).and_then(|it| it.ok_or(GaveUp::Time)).unwrap_or_else(Answer::Unknown) {
            Answer::Unsat(provers) if !worlds.are_replayable() => {
                let provers = if worlds == Worlds::Loose { provers | equalities.take() } else { provers };
                let omits_bytes =
                    obligation.omits_undef_bytes && !choices::undef_bytes_are_harmless(rewrite, obligation);
                return Answer::Unsat(provers | Provers::whole_lanes_if(obligation.assumes_whole_lanes || omits_bytes));
            }
            Answer::Sat(witness) if worlds.are_replayable() => {
                let obligation = encoded.swap_remove(position).1.expect("it has been decided");
                return Answer::Sat(Box::new(Violation { obligation, witness }));
            }
            Answer::Sat(witness) if worlds == Worlds::All => gave_up = suspicion(obligation, &witness),
            Answer::Sat(_) | Answer::Unsat(_) => {}
            Answer::Unknown(reason) => {
                gave_up = if worlds == Worlds::All { reason } else { gave_up };
                continue;
            }
        }
        decided.push(key);
    }
    Answer::Unknown(gave_up)
}

fn encode(
    rewrite: &Rewrite,
    (worlds, undef): (Worlds, Undef),
    equalities: &Rc<RefCell<Provers>>,
    budget: &Budget,
) -> Result<Obligation, TooLarge> {
    if worlds != Worlds::Loose {
        return encode::encode_in(rewrite, undef, worlds);
    }
    let sweeping = Sweeping::new(budget.slice(schedule::SWEEPING), Rc::clone(equalities));
    encode::encode_swept(rewrite, undef, Box::new(sweeping))
}

/// Why a model that stands in the way of a proof may be no counterexample.
fn suspicion(obligation: &Obligation, witness: &choices::Witness) -> GaveUp {
    let mut program =
        Program::new(&obligation.terms, &Vec::from_iter(obligation.suspicions.iter().map(|(term, _)| *term)));
    program.run_on(&witness.model);
    let found = obligation.suspicions.iter().find(|(term, _)| program.holds(*term));
    GaveUp::Other(found.map_or(NO_COUNTEREXAMPLE.to_owned(), |(_, what)| format!("the target {what}")))
}
