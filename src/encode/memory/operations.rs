//! The operations that act on memory, each run where it is written.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::access::narrowed;
use super::address::{Location, Pointer, id_term, is_local, known_id};
use super::chunk::{Provenances, Request};
use super::extent::{CALL_NUMBER, Extent};
use super::fetch::Reader;
use super::history::{Allocated, Clobber, Contents, Flag, Loaded, State, View, Write};
use super::packing::shape_of;
use super::reach::Reach;
use super::world::Function;
use crate::encode::execute::Run;
use crate::encode::{Encoder, Lane, Place, TooLarge};
use crate::ir::memory::{Access, Effects, Local, MemoryOp, Permit, Storage};
use crate::ir::{ChoiceId, Op, Side, Type, Value};
use crate::term::{FALSE, TRUE, Term, Width};

/// How many earlier addresses each new one is held apart from.
const MOST_OBSERVED: usize = 8;

type Done = Result<(), TooLarge>;

impl<'a> Run<'a> {
    /// An operand that is UB unless it is defined, or unless `is_enabled` is false.
    pub(super) fn defined_operand(
        &mut self,
        encoder: &mut Encoder,
        value: Value,
        position: usize,
        is_enabled: Term,
    ) -> Result<Term, TooLarge> {
        let site = ChoiceId::ROOT.node(value.0).operand(position);
        Ok(self.read_defined_if(encoder, self.body[value].args[position], site, is_enabled)?[0].bits)
    }

    pub(super) fn pointer_operand(
        &mut self,
        encoder: &mut Encoder,
        value: Value,
        position: usize,
        is_enabled: Term,
    ) -> Result<Pointer, TooLarge> {
        let space = self.body[self.body[value].args[position]].ty.space().expect("the operand is a pointer");
        let bits = self.defined_operand(encoder, value, position, is_enabled)?;
        Ok(Pointer::of(&mut encoder.terms, bits, space))
    }

    /// A length, and whether it is more than 0.
    pub(super) fn length_operand(
        &mut self,
        encoder: &mut Encoder,
        value: Value,
        position: usize,
    ) -> Result<(Term, Term), TooLarge> {
        let length = self.defined_operand(encoder, value, position, TRUE)?;
        Ok((length, encoder.terms.is_nonzero(length)))
    }

    fn condition_operand(&mut self, encoder: &mut Encoder, value: Value, position: usize) -> Result<Term, TooLarge> {
        if position < self.body[value].args.len() {
            self.defined_operand(encoder, value, position, TRUE)
        } else {
            Ok(TRUE)
        }
    }

    /// Where the pointers in a value point, at one of its reads.
    fn pointers_in(&mut self, encoder: &mut Encoder, value: Value) -> Result<Vec<Pointer>, TooLarge> {
        let ty = &self.body[value].ty;
        let lanes = if ty.has_pointer() { self.read_steadily(encoder, value)? } else { Vec::new() };
        let typed = lanes.iter().zip(ty.scalars());
        Ok(typed
            .filter_map(|(lane, scalar)| Some(Pointer::of(&mut encoder.terms, lane.bits, scalar.tracked_space()?)))
            .collect())
    }

    /// Captures each local that some read of a value may point into.
    fn capture_value(&mut self, encoder: &mut Encoder, value: Value, condition: Term) -> Done {
        let steady = self.pointers_in(encoder, value)?;
        steady.iter().for_each(|&pointer| self.capture(encoder, pointer, condition));
        let has_locals = !self.history().locals.is_empty();
        if !has_locals || self.is_settled(value) || encoder.outside.worlds.are_replayable() {
            return Ok(());
        }
        self.arms_by_undef(encoder, value)?.into_iter().for_each(|arm| self.capture(encoder, arm, condition));
        Ok(())
    }

    /// The pointers between which an undef condition may choose in computing `value`.
    fn arms_by_undef(&mut self, encoder: &mut Encoder, value: Value) -> Result<Vec<Pointer>, TooLarge> {
        let (mut found, mut pending, mut seen) = (Vec::new(), vec![value], FxHashSet::default());
        while let Some(value) = pending.pop() {
            let node = &self.body[value];
            if self.is_settled(value) || !node.ty.has_pointer() || !seen.insert(value) {
                continue;
            }
            let (pointers, others): (Vec<Value>, Vec<Value>) =
                node.args.iter().partition(|&&arg| self.body[arg].ty.has_pointer());
            let chooses = node.op.memory().is_none() && others.iter().any(|&arg| !self.is_settled(arg));
            for &arm in pointers.iter().filter(|_| chooses) {
                found.extend(self.pointers_in(encoder, arm)?);
            }
            let is_computed = !matches!(node.op, Op::Call(_)) && !matches!(node.op.memory(), Some(MemoryOp::Load(_)));
            pending.extend(pointers.into_iter().filter(|_| is_computed));
        }
        Ok(found)
    }

    pub(in crate::encode) fn step_in_memory(&mut self, encoder: &mut Encoder, value: Value, op: &'a MemoryOp) -> Done {
        let node = &self.body[value];
        match op {
            MemoryOp::Allocate(local) => return self.allocate(encoder, value, *local),
            MemoryOp::StartLifetime | MemoryOp::EndLifetime => {
                return self.mark_lifetime(encoder, value, *op == MemoryOp::StartLifetime);
            }
            MemoryOp::Free => return self.free(encoder, value),
            MemoryOp::Store(access) => return self.store(encoder, value, access),
            MemoryOp::Fill(access) => {
                let (length, is_enabled) = self.length_operand(encoder, value, 2)?;
                let pointer = self.pointer_operand(encoder, value, 0, is_enabled)?;
                self.write(encoder, (pointer, length), is_enabled, access, Contents::Filled(value));
                return Ok(());
            }
            MemoryOp::Copy { access, may_overlap } => return self.copy(encoder, value, access, *may_overlap),
            MemoryOp::Scan(scan, access) => return self.scan(encoder, value, *scan, access),
            MemoryOp::Dereferenceable { is_writable } => {
                let (length, is_enabled) = self.length_operand(encoder, value, 1)?;
                let at = self.pointer_operand(encoder, value, 0, is_enabled)?.at;
                let is_out_of_reach = self.is_out_of_reach(encoder, at, length, *is_writable);
                let ub = encoder.terms.and(is_enabled, is_out_of_reach);
                self.add_ub(encoder, ub);
                return Ok(());
            }
            MemoryOp::Load(access) => self.load(encoder, value, access)?,
            MemoryOp::Address { exposes } => {
                for pointer in self.pointers_in(encoder, node.args[0])? {
                    let observed = self.history().observed.clone();
                    observed
                        .iter()
                        .rev()
                        .take(MOST_OBSERVED)
                        .for_each(|&earlier| self.separate(encoder, [earlier, pointer.at]));
                    self.history().observed.push(pointer.at);
                    self.history().exposed.insert(pointer.at.id);
                }
                self.capture_value(encoder, node.args[0], if *exposes { TRUE } else { FALSE })?;
            }
            MemoryOp::Compare(_) => {
                let (left, right) =
                    (self.pointers_in(encoder, node.args[0])?, self.pointers_in(encoder, node.args[1])?);
                left.into_iter().zip(right).for_each(|(left, right)| self.separate(encoder, [left.at, right.at]));
            }
            MemoryOp::FromAddress => {
                let history = self.history();
                history.casts.insert(value, history.now.flags.clone());
            }
            MemoryOp::Global(_) | MemoryOp::Offset { .. } | MemoryOp::Remaining => {}
        }
        // A value that varies is evaluated only where it is used.
        if matches!(op, MemoryOp::Load(_)) || node.args.iter().all(|arg| self.is_settled(*arg)) {
            self.evaluate(encoder, value, ChoiceId::ROOT, true)?;
        }
        Ok(())
    }

    fn allocate(&mut self, encoder: &mut Encoder, value: Value, local: Local) -> Done {
        let (size, space) =
            (self.defined_operand(encoder, value, 0, TRUE)?, self.body[value].ty.space().expect("it gives a pointer"));
        let [start, has_no_room] = encoder.placement(local.id, local.alignment, space);
        let at = Location { id: id_term(&mut encoder.terms, local.id), address: start, space };
        let (is_too_large, size) = narrowed(&mut encoder.terms, size, at);
        let mut extent = Extent::plain(&mut encoder.terms, start, size);
        let is_shared = encoder.side == Side::Target || encoder.outside.targets_locals.contains(&local.id);
        let mut fails = FALSE;
        if local.storage == Storage::Heap {
            // An allocation that is removed is taken to have succeeded.
            fails = if is_shared { has_no_room } else { FALSE };
            let fresh = |encoder: &mut Encoder| vec![encoder.fresh_bits(1), encoder.terms.fresh(CALL_NUMBER)];
            let fate = encoder.look_up(Function::Fate, &[at.id], fresh);
            let is_by_callee = encoder.terms.is_nonzero(fate[1]);
            (extent.is_heap, extent.is_freed, extent.freed_by) =
                (TRUE, encoder.terms.and(fate[0], is_by_callee), fate[1]);
        } else {
            self.add_ub(encoder, is_too_large);
        }
        encoder.assume_room(&extent, is_too_large, space, is_shared);
        encoder.note_allocation(at.id, &extent, fails);
        encoder.outside.targets_locals.extend((encoder.side == Side::Target).then_some(local.id));
        let (terms, history) = (&mut encoder.terms, self.history());
        if encoder.side == Side::Target && local.storage == Storage::Heap {
            encoder.outside.targets_births.push((local.id, history.now.clone()));
        }
        history.locals.insert(local.id, Allocated { local, extent, size, space, has_started: false });
        history.now.flags.raise(terms, Flag::Ended(at.id), if local.storage == Storage::Scoped { TRUE } else { FALSE });
        let mut pointer = Pointer::untagged(terms, at);
        if let Storage::Incoming(position) = local.storage {
            pointer.tag = terms
                .constant_like(encoder.outside.memory.contract(encoder.side).parameters[position].tag, pointer.tag);
        }
        let mut bits = pointer.bits(terms);
        if local.storage == Storage::Heap {
            let (is_null, null) = (terms.or(fails, is_too_large), terms.constant_like(0, bits));
            bits = terms.ite(is_null, null, bits);
        }
        self.settle(value, vec![Lane::defined(bits)]);
        // By the time that two are compared, a callee may have freed one.
        if local.storage == Storage::Heap
            && self.body.contains(&|node| matches!(node.op.memory(), Some(MemoryOp::Compare(_))))
        {
            let earlier = self.history().births.clone();
            let own = Pointer::of(&mut encoder.terms, bits, space).at;
            earlier.iter().rev().take(MOST_OBSERVED).for_each(|&earlier| self.separate(encoder, [earlier, own]));
            self.history().births.push(own);
        }
        Ok(())
    }

    fn mark_lifetime(&mut self, encoder: &mut Encoder, value: Value, starts: bool) -> Done {
        let (pointer, happens) = (self.pointer_operand(encoder, value, 0, TRUE)?, self.reached);
        let (id, history) =
            (known_id(&encoder.terms, pointer.at.id).expect("the operand is an `alloca`"), self.history());
        history.now.flags.0.insert(Flag::Ended(pointer.at.id), if starts { FALSE } else { TRUE });
        let own = &mut history.locals[&id];
        // Before its first start, nothing can have written it.
        if starts && std::mem::replace(&mut own.has_started, true) {
            let write = Write {
                pointer,
                length: own.size,
                alignment_bits: 0,
                is_enabled: TRUE,
                happens,
                contents: Contents::Blank,
            };
            history.advance(State::Write(history.now.state, write));
        }
        Ok(())
    }

    fn free(&mut self, encoder: &mut Encoder, value: Value) -> Done {
        let pointer = self.pointer_operand(encoder, value, 0, TRUE)?;
        let (at, extent) = (pointer.at, self.extent(encoder, pointer.at));
        let promises =
            [encoder.forbids(Permit::WRITE, pointer, &extent), encoder.is_based_on(pointer, |it| it.is_never_freed)];
        let terms = &mut encoder.terms;
        let is_local = is_local(terms, at.id);
        let faults = [
            terms.not(extent.is_heap),
            terms.ne(at.address, extent.start),
            Run::is_dead(terms, &self.history().now, at.id, &extent),
            if encoder.outside.memory.contract(encoder.side).never_frees { terms.not(is_local) } else { FALSE },
        ];
        let (is_not_null, is_wrong) = (terms.is_nonzero(at.address), terms.any(faults.into_iter().chain(promises)));
        self.history().now.flags.raise(terms, Flag::Ended(at.id), is_not_null);
        let ub = terms.and(is_not_null, is_wrong);
        self.add_ub(encoder, ub);
        Ok(())
    }

    fn load(&mut self, encoder: &mut Encoder, value: Value, access: &'a Access) -> Done {
        let is_enabled = self.condition_operand(encoder, value, 1)?;
        let pointer = self.pointer_operand(encoder, value, 0, is_enabled)?;
        let pointer = self.without_null(encoder, pointer, is_enabled);
        let mut loaded = self.start_load(encoder, pointer, &self.body[value].ty, is_enabled, access);
        let is_typed = !access.metadata.type_tags.is_empty() && !encoder.outside.worlds.are_replayable();
        loaded.request.typed_as = is_typed.then_some(value);
        self.history().loads.insert(value, loaded);
        Ok(())
    }

    pub(super) fn start_load(
        &mut self,
        encoder: &mut Encoder,
        pointer: Pointer,
        ty: &Type,
        is_enabled: Term,
        access: &'a Access,
    ) -> Loaded {
        let length = ty.stored_bits().div_ceil(8);
        let bytes = encoder.terms.constant(length, Width::Fixed(64));
        self.touch(encoder, (pointer, bytes), is_enabled, false, access);
        self.note_type(ty);
        let request = Request {
            provenances: ty.space().map_or(Provenances::None, Provenances::Every),
            shape: if encoder.outside.worlds.are_replayable() { 0 } else { shape_of(ty) },
            shield: Run::shield_of(encoder, pointer),
            ..Request::plain(pointer.at, length, access.alignment_bits)
        };
        let is_hidden = self.hidden_bytes(encoder, pointer, length);
        let now = &self.history().now;
        Loaded { state: now.state, request, flags: now.flags.clone(), is_hidden }
    }

    /// That of the last access.
    fn note_type(&mut self, ty: &Type) {
        self.history().touches.last_mut().expect("it has just been made").is_odd_sized = shape_of(ty) != 0;
    }

    /// One use of what a load has found.
    pub(in crate::encode) fn loaded(
        &mut self,
        encoder: &mut Encoder,
        value: Value,
        place: Place,
    ) -> Result<Vec<Lane>, TooLarge> {
        let loaded = self.history().loads[&value].clone();
        self.finish_load(encoder, &loaded, &self.body[value].ty, place)
    }

    /// Exactly when a load of whole bytes finds one that is undef, unless it may find a value that is computed from undef.
    pub(in crate::encode) fn finds_undef(&mut self, encoder: &mut Encoder, value: Value) -> Option<Term> {
        let Loaded { state, request, .. } = *self.history().loads.get(&value)?;
        let (reader, was_steady) =
            (&mut Reader::at(ChoiceId::ONCE.again(), false), std::mem::replace(&mut self.is_steady, true));
        let chunk = self.fetch(encoder, reader, state, request);
        self.is_steady = was_steady;
        let chunk = chunk.ok().filter(|_| !reader.has_met_undef() && shape_of(&self.body[value].ty) == 0)?;
        Some(encoder.terms.any(chunk.marks.iter().flat_map(|marks| [marks.is_blank, marks.is_partly_undef])))
    }

    pub(super) fn finish_load(
        &mut self,
        encoder: &mut Encoder,
        loaded: &Loaded,
        ty: &Type,
        place: Place,
    ) -> Result<Vec<Lane>, TooLarge> {
        let mut chunk = self.fetch(encoder, &mut Reader::at(place.read, place.live), loaded.state, loaded.request)?;
        if !self.is_steady {
            let width = encoder.terms.width(chunk.bits);
            chunk =
                encoder.settled(&chunk, |encoder| encoder.choice(place.read.blank(), place.live, width, None), place);
        }
        for (marks, &is_hidden) in chunk.marks.iter_mut().zip(&loaded.is_hidden) {
            marks.poison = encoder.terms.or(marks.poison, is_hidden);
        }
        Ok(encoder.unpacked(&chunk, ty, loaded.request.shape, &loaded.flags))
    }

    fn write(
        &mut self,
        encoder: &mut Encoder,
        (pointer, length): (Pointer, Term),
        is_enabled: Term,
        access: &'a Access,
        contents: Contents,
    ) {
        let length = self.touch(encoder, (pointer, length), is_enabled, true, access);
        let (happens, history) = (encoder.terms.and(self.reached, is_enabled), self.history());
        // A range of no bytes covers none anyway.
        let is_enabled = if matches!(contents, Contents::Stored(_)) { is_enabled } else { TRUE };
        let write = Write { pointer, length, alignment_bits: access.alignment_bits, is_enabled, happens, contents };
        if happens != FALSE {
            history.advance(State::Write(history.now.state, write));
        }
    }

    fn store(&mut self, encoder: &mut Encoder, value: Value, access: &'a Access) -> Done {
        let (args, is_enabled) = (&self.body[value].args, self.condition_operand(encoder, value, 2)?);
        let pointer = self.pointer_operand(encoder, value, 0, is_enabled)?;
        let pointer = self.without_null(encoder, pointer, is_enabled);
        let length = encoder.terms.constant(self.body[args[1]].ty.stored_bits().div_ceil(8), Width::Fixed(64));
        self.write(encoder, (pointer, length), is_enabled, access, Contents::Stored(value));
        self.note_type(&self.body[args[1]].ty);
        self.sweep_store(encoder, value, pointer.at)?;
        if !self.history().private.contains(&args[0]) {
            self.capture_value(encoder, args[1], is_enabled)?;
        }
        Ok(())
    }

    fn copy(&mut self, encoder: &mut Encoder, value: Value, access: &'a Access, may_overlap: bool) -> Done {
        let (length, is_enabled) = self.length_operand(encoder, value, 2)?;
        let (to, from) = (
            self.pointer_operand(encoder, value, 0, is_enabled)?,
            self.pointer_operand(encoder, value, 1, is_enabled)?,
        );
        self.touch(encoder, (from, length), is_enabled, false, access);
        let read = *self.history().touches.last().expect("it has just been made");
        self.suspect_hidden_read(encoder, &read);
        self.write(encoder, (to, length), is_enabled, access, Contents::Copied(from.at));
        if !may_overlap {
            let (terms, written) = (&mut encoder.terms, self.history().touches.last().expect("it has just been made"));
            let is_same = to.at.distance_from(terms, from.at).equals(terms, 0);
            let conditions = [is_enabled, written.overlaps(terms, &read), terms.not(is_same)];
            let ub = terms.all(conditions);
            self.add_ub(encoder, ub);
        }
        Ok(())
    }

    /// What a callee can get at, before it has done anything.
    pub(in crate::encode) fn view_of_callee(
        &mut self,
        encoder: &mut Encoder,
        call: Value,
        effects: &Effects,
    ) -> Result<View, TooLarge> {
        let mut passed = Vec::new();
        for (&arg, &argument) in self.body[call].args.iter().zip(&effects.arguments) {
            let mut pointers = self.pointers_in(encoder, arg)?;
            if !encoder.outside.worlds.are_replayable() {
                pointers.extend(self.arms_by_undef(encoder, arg)?);
            }
            passed.extend(pointers.into_iter().map(|pointer| (pointer, argument)));
        }
        for &(root, effects) in effects.of_loop.iter().flatten() {
            passed.extend(self.pointers_of_root(encoder, root).into_iter().map(|pointer| (pointer, effects)));
        }
        let moment = self.history().now.clone();
        let captured = moment
            .flags
            .0
            .iter()
            .filter_map(|(flag, &holds)| if let Flag::Captured(id) = flag { Some((*id, holds)) } else { None });
        let reach = Rc::new(Reach {
            other: effects.other,
            inaccessible: effects.inaccessible,
            captured: captured.collect(),
            passed,
        });
        Ok(View { moment, reach })
    }

    /// `numbers` has each number that the call may have, from 1, with its condition. A query has none.
    pub(in crate::encode) fn let_callee_act(
        &mut self,
        encoder: &mut Encoder,
        view: &View,
        effects: &Effects,
        numbers: Vec<(Term, usize)>,
    ) {
        for &(pointer, argument) in &view.reach.passed {
            self.capture(encoder, pointer, if argument.is_not_captured { FALSE } else { TRUE });
            self.history().exposed.extend((!argument.is_address_hidden).then_some(pointer.at.id));
            if argument.is_not_captured && argument.permit.contains(Permit::WRITE) && effects.may_free() {
                self.lend(encoder, pointer);
            }
            for parameter in encoder
                .outside
                .memory
                .contract(encoder.side)
                .tagged()
                .filter(|_| argument.permit.contains(Permit::WRITE))
            {
                let is_it = encoder.terms.equals(pointer.tag, parameter.tag);
                self.history().now.flags.raise(&mut encoder.terms, Flag::TagPassed(parameter.tag), is_it);
            }
        }
        if effects.of_loop.is_some() {
            self.let_loop_act(encoder);
        }
        let (terms, history) = (&mut encoder.terms, self.history());
        let each =
            Vec::from_iter(numbers.iter().map(|&(condition, number)| (condition, terms.constant(number, CALL_NUMBER))));
        if let Some(&(_, last)) = each.last() {
            let number =
                each.iter().rev().fold(last, |other, &(condition, number)| terms.ite(condition, number, other));
            history.now.last_call = number;
            if effects.may_free() {
                history.now.last_free = number;
            }
            if effects.inaccessible.contains(Permit::WRITE) {
                history.now.last_hidden_write = number;
            }
        }
        if effects.visible().contains(Permit::WRITE) {
            let (reach, flags) = (view.reach.clone(), Rc::new(history.now.flags.clone()));
            let clobber = Clobber { reach, numbers, flags, is_loop: effects.of_loop.is_some() };
            history.advance(State::Call(history.now.state, clobber));
        }
    }

    /// To free a pointer is not to capture it. The interpreter's callees free only what has been captured.
    fn lend(&mut self, encoder: &mut Encoder, pointer: Pointer) {
        let history = self.history();
        let heap = history.locals.iter().filter(|(_, it)| it.local.storage == Storage::Heap);
        for (&id, _) in heap.filter(|_| !encoder.outside.worlds.are_replayable()) {
            let is_it = encoder.terms.equals(pointer.at.id, id.0);
            history.now.flags.raise(&mut encoder.terms, Flag::Lent(id), is_it);
        }
    }

    pub(in crate::encode) fn return_from_memory(&mut self, encoder: &mut Encoder, values: &[Value]) -> Done {
        for &value in values {
            self.capture_value(encoder, value, TRUE)?;
        }
        let reached = self.reached;
        self.history().note_return(reached);
        Ok(())
    }
}
