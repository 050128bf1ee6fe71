//! What callees and the caller see of memory, and what callees do to it.

use std::collections::BTreeMap;

use super::pointer::{Location, Pointer};
use super::snapshot::{Reach, Seen, Snapshot};
use super::state::{Caveats, Cell, State};
use crate::eval::machine::{Halt, Machine};
use crate::eval::{Freedom, Lane, Position};
use crate::ir::memory::{AllocationId, ArgumentEffects, Effects, Permit, Storage};
use crate::ir::{ChoiceId, Node, Side, Type};

/// Each pointer among a call's arguments, with what the callee may do through it.
pub type Passed = Vec<(Pointer, ArgumentEffects)>;

fn pointers_in<'l>(lanes: &'l [Lane], ty: &'l Type) -> impl Iterator<Item = Pointer> + 'l {
    let typed = lanes.iter().zip(ty.scalars());
    typed.filter_map(|(lane, scalar)| Some(Pointer::of(lane.bits.as_ref()?, scalar.tracked_space()?)))
}

impl State<'_> {
    fn reach(&self, effects: &Effects, passed: &Passed, wanted: Permit) -> Reach {
        let has_all_but_locals = effects.other.intersects(wanted);
        let captured = self.captured.iter().filter(|_| has_all_but_locals).map(|&id| (id, 0..u64::MAX));
        let given = passed.iter().filter(|(_, it)| it.permit.intersects(wanted)).map(|(pointer, it)| {
            let Location { allocation, address } = pointer.at;
            (allocation, it.extent.map_or(0..u64::MAX, |length| address..address.saturating_add(length)))
        });
        Reach { has_all_but_locals, parts: captured.chain(given).collect() }
    }

    fn let_callee_write(&mut self, number: usize, reach: &Reach) {
        let world = self.world;
        for (&key @ (_, at), byte) in
            world.bytes.range((number, Location::default())..(number + 1, Location::default()))
        {
            let allocation = self.allocation(at.allocation);
            if !reach.has(at) || allocation.is_constant || !allocation.holds(at.address, 1) {
                continue;
            }
            self.admit(byte.provenance);
            self.cells.insert(at, Cell::Given(byte.clone(), key));
            if self.memory.global(at.allocation).is_some_and(|it| it.is_internal) {
                self.note(Caveats::HAS_INTERNAL_GLOBAL_WRITTEN);
            }
        }
    }

    fn let_callee_free(&mut self, number: usize) {
        let is_due = |id: &AllocationId| self.world.allocations.get(id)?.freed_by.map(|call| call <= number);
        let is_shared = |id: &AllocationId| !id.is_local() || self.captured.contains(id);
        let heap = self.footprint.allocations.iter().filter(|(_, it)| it.is_heap).map(|(id, _)| *id);
        let due = Vec::from_iter(heap.filter(|id| is_due(id) == Some(true) && is_shared(id)));
        self.freed.extend(due);
    }
}

impl Machine<'_> {
    pub(in crate::eval) fn passed(&self, call: &Node, args: &[Vec<Lane>], effects: &Effects) -> Passed {
        let each = call.args.iter().zip(args).zip(&effects.arguments);
        each.flat_map(|((&arg, lanes), &it)| pointers_in(lanes, &self.body[arg].ty).map(move |pointer| (pointer, it)))
            .collect()
    }

    /// `unwinds` says that the caller sees memory next.
    pub(in crate::eval) fn show_callee(
        &mut self,
        site: ChoiceId,
        effects: &Effects,
        passed: &Passed,
        unwinds: bool,
    ) -> Result<Snapshot, Halt> {
        let state = self.state();
        let mut reach = state.reach(effects, passed, Permit::READ);
        reach.has_all_but_locals |= unwinds;
        let is_in_frame = |id: &AllocationId| state.storage(*id).is_some_and(Storage::is_in_frame);
        if effects.is_tail && state.reach(effects, passed, Permit::all()).parts.iter().any(|(id, _)| is_in_frame(id)) {
            state.note(Caveats::SHOWS_STACK_TO_TAIL_CALL);
        }
        let cells = state.cells.clone();
        self.snapshot(site, reach, cells)
    }

    /// `number` is that of a call that is no query, from 1.
    pub(in crate::eval) fn let_callee_act(&mut self, number: Option<usize>, effects: &Effects, passed: &Passed) {
        let state = self.state();
        let reach = state.reach(effects, passed, Permit::WRITE);
        for (pointer, argument) in passed {
            state.passed_tags.insert(pointer.tag);
            if !argument.is_not_captured {
                state.capture(*pointer);
            }
        }
        let Some(number) = number else { return };
        state.let_callee_write(number, &reach);
        if effects.may_free() {
            state.let_callee_free(number);
        }
        if state.touches.iter().any(|it| it.metadata.binds_all_accesses) {
            state.note(Caveats::MAY_BREAK_METADATA);
        }
    }

    pub(in crate::eval) fn show_caller(&mut self, results: &[Vec<Lane>], types: &[Type]) -> Result<Snapshot, Halt> {
        let origins = self.origins();
        let state = self.state();
        for pointer in results.iter().zip(types).flat_map(|(lanes, ty)| pointers_in(lanes, ty)) {
            state.capture(pointer);
        }
        let heap = state.captured.iter().filter(|&&id| state.storage(id) == Some(Storage::Heap));
        let reach = Reach { has_all_but_locals: true, parts: heap.map(|&id| (id, 0..u64::MAX)).collect() };
        let mut cells = state.cells.clone();
        for (parameter, origin) in state.contract.parameters.iter().zip(&origins) {
            let promised = origin.iter().flat_map(|origin| {
                parameter.initializes.iter().cloned().flatten().map(|offset| origin.plus(offset as u64))
            });
            let unwritten = promised.filter(|&at| state.awaits_initialising(parameter.tag, at, &|it| origins[it]));
            cells.extend(unwritten.map(|at| (at, Cell::Blank)));
            for (&at, cell) in cells.iter_mut().filter(|_| parameter.is_dead_on_return) {
                if state.is_written_through(parameter.tag, at) {
                    *cell = Cell::Poison;
                }
            }
        }
        self.snapshot(ChoiceId::ROOT, reach, cells)
    }

    fn snapshot(
        &mut self,
        site: ChoiceId,
        reach: Reach,
        mut cells: BTreeMap<Location, Cell>,
    ) -> Result<Snapshot, Halt> {
        let state = self.state();
        cells.retain(|&at, _| reach.has(at) && !state.freed.contains(&at.allocation));
        let ended = state.ended.clone();
        let first = Vec::from_iter(cells.keys().map(|&at| state.first_cell(at)));
        let at = Position { use_site: site.observed(), run_site: ChoiceId::ONCE, frozen: false };
        let (now, mut first) = (Vec::from_iter(cells.values().cloned()), self.see(&first, at)?);
        // Each byte is seen on its own, so the source may read afresh for each. For the target, one read is a case of that.
        let together = if self.state().side == Side::Source { 1 } else { now.len().max(1) };
        let reads = now
            .chunks(together)
            .enumerate()
            .map(|(number, cells)| self.see(cells, if together == 1 && number > 0 { at.lane(number) } else { at }));
        let mut now = reads.collect::<Result<Vec<_>, _>>()?.concat();
        for byte in now.iter_mut().chain(&mut first).filter(|byte| byte.is_blank) {
            byte.bits = self.chooser.choose(at.use_site.blank(), Freedom::Live, 8).try_into().ok();
        }
        let both = now.into_iter().zip(first).map(<[Seen; 2]>::from);
        Ok(Snapshot { reach, written: cells.into_keys().zip(both).collect(), ended })
    }
}
