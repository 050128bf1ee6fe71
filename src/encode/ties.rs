//! What the source chooses before a loop must do for every iteration, so it may not depend on the one at hand.

use super::Choice;
use crate::ir::memory::MemoryOp;
use crate::ir::{Body, Nesting, Op, Side};
use crate::term::{Substitution, Terms};

/// Takes such choices from the source. Each becomes a like one that the target makes in the same loop, or else stays
/// as a variable that may have any value.
pub fn tie_choices(choices: &mut Vec<Choice>, terms: &Terms, source: &Body, nesting: &Nesting) -> Substitution {
    let mut free = Vec::from_iter(choices.iter().copied().filter(|it| it.side == Side::Target && !it.live));
    let mut ties = Substitution::default();
    choices.retain(|choice| {
        let Some(own_loop) = nesting.source.get(choice.origin.0).copied().flatten() else { return true };
        if choice.side == Side::Target || choice.live && !keeps_its_read(&source[choice.origin].op) {
            return true;
        }
        let is_like = |other: &Choice| {
            let is_same_kind = (other.reads, other.is_operations) == (choice.reads, choice.is_operations);
            is_same_kind
                && terms.width(other.var) == terms.width(choice.var)
                && nesting.target[other.origin.0] == own_loop
        };
        ties.extend(free.iter().position(is_like).map(|position| (choice.var, free.remove(position).var)));
        false
    });
    ties
}

/// Whether its result rests on one read of its operands, which later uses cannot make again.
fn keeps_its_read(op: &Op) -> bool {
    matches!(op, Op::Call(callee) if callee.is_query()) || matches!(op.memory(), Some(MemoryOp::Scan(..)))
}
