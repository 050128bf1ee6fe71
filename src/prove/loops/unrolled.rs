//! The claims about both sides with their loops unrolled.

use crate::encode::TooLarge;
use crate::ir::loops::{Looping, Past};
use crate::ir::{Body, Claim, Exit, Rewrite, Span};
use crate::prove::answer::{Provers, UNROLLING};
use crate::prove::budget::Budget;
use crate::prove::driver::claim::decide_claim;
use crate::prove::driver::schedule::Settings;
use crate::prove::driver::undef;
use crate::prove::verdict::Verdict;

/// For the runs in which neither side repeats a loop more often. `Proved` is no more than that.
pub fn check(rewrite: &Rewrite, sides: &[Looping; 2], repeats: u32, settings: Settings, budget: &Budget) -> Verdict {
    let unrolled = sides[0].unrolled(repeats, Past::Undefined).zip(sides[1].unrolled(repeats, Past::Unexplored));
    let Some((source, target)) = unrolled else { return Verdict::unknown(TooLarge.into()) };
    let claim = Claim { variants: vec![rewrite.between(source.body, target.body)], ..Claim::default() };
    let mut verdict = decide_claim(&claim, settings, budget);
    if let Verdict::Refuted(found) = &mut verdict {
        found.iterations = Some([source.iterations, target.iterations]);
    }
    verdict
}

/// Here it is a fault if either side repeats a loop more often.
pub fn prove_whole(
    rewrite: &Rewrite,
    sides: &[Looping; 2],
    repeats: u32,
    settings: Settings,
    budget: &Budget,
) -> Option<Provers> {
    let (source, target) =
        (sides[0].unrolled(repeats, Past::Unexplored)?, sides[1].unrolled(repeats, Past::Undefined)?);
    let whole = rewrite.between(source.body, target.body);
    Some(undef::prove(&whole, settings, budget)? | Provers::of(UNROLLING))
}

/// Whether it is proved that each run of the source has UB, or repeats a loop more often.
pub fn has_no_run(rewrite: &Rewrite, sides: &[Looping; 2], repeats: u32, settings: Settings, budget: &Budget) -> bool {
    let Some(source) = sides[0].unrolled(repeats, Past::Undefined).filter(|_| rewrite.domain.vars.is_empty()) else {
        return false;
    };
    let mut never = Body::default();
    never.end_block(Exit::Unreachable, Span::default());
    undef::prove(&rewrite.between(source.body, never), settings, budget).is_some()
}
