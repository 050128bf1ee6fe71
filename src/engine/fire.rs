//! One firing: from a match to the replacement of its root.

use std::rc::Rc;

use super::build::Builder;
use super::conditions::{Binding, Conditions, needs_freeze};
use super::dag::{Args, Id};
use super::instance::{Instance, Types};
use super::matcher::Match;
use super::rules::{Rule, Standing};
use super::tables::Ty;
use super::{Cycle, Engine, Event};
use crate::ir::Rewrite;
use crate::prove::{self, Budget, Verdict};
use crate::syntax::Claim;

/// How many of the last firings are named when rules are found to undo each other.
const CYCLE_WINDOW: usize = 96;

/// A match that meets its rule's conditions.
pub struct Ready {
    pub found: Match,
    pub instance: Rc<Instance>,
    pub binding: Binding,
}

impl Engine<'_> {
    pub(super) fn instance(&mut self, found: &Match, wanted: Option<Ty>) -> Option<Rc<Instance>> {
        let types: Types = found.nodes.iter().map(|&id| self.dag[id].ty).collect();
        let made = self.instances.entry((found.rule, types, wanted)).or_insert_with_key(|(rule, types, wanted)| {
            Instance::new(&self.rules[*rule], types, *wanted, &mut self.dag).map(Rc::new)
        });
        made.clone()
    }

    pub(super) fn prepare(&mut self, found: Match, instance: Rc<Instance>) -> Option<Ready> {
        let (rule, dag) = (&self.rules[found.rule], &mut self.dag);
        let binding = Conditions::check(rule, &instance, &found.nodes, dag)?;
        // A new operation that can trap must not come after a call that the old one came before.
        let stretch = dag[found.nodes[0]].place.stretch;
        let moves_trap = rule
            .pattern
            .operations()
            .any(|at| dag.can_trap(found.nodes[at]) && dag[found.nodes[at]].place.stretch != stretch)
            && instance.operations.iter().any(|&made| instance.target.body[made].has_effect());
        let is_usable = !moves_trap && *instance.is_proved.get_or_init(|| self.prove(found.rule, &instance.typing));
        is_usable.then_some(Ready { found, instance, binding })
    }

    fn prove(&mut self, number: usize, typing: &[u32]) -> bool {
        let Rule { name, standing, rewrite, .. } = &self.rules[number];
        if *standing != Standing::Open && prove::is_always_covered(&rewrite.domain, typing) {
            return true;
        }
        let attempt = |rewrite: Rewrite| {
            let claim = Claim { variants: vec![rewrite], erased: Vec::new(), is_rule: true };
            prove::prove(&claim, self.proving.settings, &Budget::new(self.proving.timeout / 2, self.proving.memory_mb))
        };
        let is_total = self.totals.entry(number).or_insert(None);
        let verdict = match *is_total {
            Some(true) => return true,
            _ => attempt(rewrite.at(typing)),
        };
        let complaint = match verdict {
            Verdict::Proved(_) => return true,
            Verdict::Refuted(_) => "is wrong",
            _ if *is_total
                .get_or_insert_with(|| matches!(attempt(rewrite.clone()), Verdict::Proved(it) if it.is_total)) =>
            {
                return true;
            }
            _ => "could not be proved",
        };
        let sizes = Some(rewrite.domain.render_typing(typing)).filter(|sizes| !sizes.is_empty());
        self.unproved.push(format!(
            "`{name}` {complaint}{}, so it did not fire",
            sizes.map_or(String::new(), |it| format!(" at {it}"))
        ));
        false
    }

    /// Makes the target's nodes at the place of `root`. `None` if they read `root` itself.
    pub(super) fn build(&mut self, ready: &Ready, root: Id, folds: bool) -> Option<Id> {
        let (place, dag) = (self.dag[root].place, &mut self.dag);
        let mut inputs = ready.binding.inputs.clone();
        for (input, &reads) in inputs.iter_mut().zip(&ready.instance.reads) {
            *input = input.map(|id| if needs_freeze(dag, id, reads) { dag.settled(id, place) } else { id });
        }
        let mut builder = Builder::new(&ready.instance.target, &inputs, place);
        builder.folds = folds;
        let results: Args =
            self.rules[ready.found.rule].pattern.replacements.iter().map(|&it| builder.build(dag, it)).collect();
        let new = dag.bundle(dag[ready.found.nodes[0]].ty, results, place);
        (new == root || !builder.has_read(root)).then_some(new)
    }

    /// Whether anything changed. `is_wanted` sees the nodes that would be new, and may decline them.
    pub(super) fn fire(
        &mut self,
        ready: &Ready,
        root: Id,
        is_wanted: impl FnOnce(&Self, Id) -> bool,
    ) -> Result<bool, Cycle> {
        let (rule, first) = (ready.found.rule, self.dag.next_id());
        let new =
            self.build(ready, root, true).ok_or_else(|| Cycle { rules: vec![rule], place: self.dag[root].place })?;
        if new == root || !is_wanted(self, first) {
            self.discard();
            return Ok(false);
        }
        self.commit(Some(rule), root, new, !ready.binding.uses_demand).map(|()| true)
    }

    /// Removes what was built for nothing.
    pub(super) fn discard(&mut self) {
        let touched = self.dag.touched.len();
        self.dag.remove_dead();
        self.dag.touched.truncate(touched);
    }

    /// A rule of `None` is the interpreter's folding.
    pub(super) fn commit(&mut self, rule: Option<usize>, root: Id, new: Id, is_exact: bool) -> Result<(), Cycle> {
        let (depth, place) = (self.dag[root].depth, self.dag[root].place);
        self.events.push(Event { rule, statement: place.statement, ty: self.dag[root].ty });
        if depth > self.most_depth {
            let mut rules: Vec<usize> =
                self.events.iter().rev().take(CYCLE_WINDOW).filter_map(|event| event.rule).collect();
            rules.sort_unstable();
            rules.dedup();
            return Err(Cycle { rules, place });
        }
        self.dag.replace(root, new, is_exact);
        Ok(())
    }
}
