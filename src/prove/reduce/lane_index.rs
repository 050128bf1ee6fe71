//! Proves a rule that moves lanes for every lane count and width, by the lane at an unknown index.

use super::choices;
use crate::ir::{Choices, Node, Op, Rewrite, Undef};
use crate::prove::answer::{LANE_INDEX, Provers, prove_each};
use crate::prove::budget::Budget;
use crate::prove::driver::schedule::Settings;
use crate::prove::driver::task::Task;

pub fn prove(rewrite: &Rewrite, settings: Settings, budget: &Budget) -> Option<Provers> {
    if rewrite.memory.is_some() {
        return None;
    }
    // What only the precondition chooses, it claims of every choice.
    let is_determined = !rewrite.source.results_contain(&Node::chooses)
        && (settings.undef == Undef::None || choices::reads_inputs_once(rewrite));
    let has_undef = rewrite.source.results_contain(&|node| node.op == Op::Undef);
    let ways: &[Choices] = match (is_determined, has_undef) {
        (true, true) => &[Choices::Own, Choices::None, Choices::All],
        (true, false) => &[Choices::None, Choices::All],
        (false, _) => &[Choices::All],
    };
    ways.iter().find_map(|&way| {
        let undef = if way == Choices::All { settings.undef } else { Undef::None };
        let scalars = budget.traced(LANE_INDEX, || rewrite.at_any_lane(way, &|| budget.is_spent()))?;
        let settings = Settings { undef, ..settings };
        let provers = prove_each(scalars, |scalar| Task::new(scalar, settings).prove_all_widths(budget))?;
        let assumes_whole_lanes = undef == Undef::Bits && !choices::undef_indices_are_harmless(rewrite);
        Some(provers | Provers::of(LANE_INDEX) | Provers::whole_lanes_if(assumes_whole_lanes))
    })
}
