//! Whether an access is allowed: by its allocation, and by the function's promises.

use std::iter::repeat;

use super::address::{Location, Pointer, Sum, is_local, known_id, number};
use super::extent::Extent;
use super::history::{Flag, History, Moment, Touch};
use crate::encode::Encoder;
use crate::encode::execute::Run;
use crate::ir::Side;
use crate::ir::memory::{Access, ParameterContract, Permit, Storage};
use crate::term::{FALSE, Op, TRUE, Term, Terms};

/// How many choices between allocations are looked through.
const MOST_CHOICES: u32 = 6;
/// How many accesses are compared, each with each.
const MOST_APART: usize = 16;

impl Touch<'_> {
    pub(super) fn overlaps(&self, terms: &mut Terms, other: &Touch) -> Term {
        let cases = [(self, other), (other, self)]
            .map(|(one, other)| one.pointer.at.is_within(terms, other.pointer.at, other.length));
        terms.any(cases)
    }
}

impl History<'_> {
    pub fn touches_are_apart(&self, terms: &mut Terms) -> bool {
        let mut pairs =
            self.touches.iter().enumerate().flat_map(|(at, own)| self.touches[..at].iter().zip(repeat(own)));
        self.touches.len() <= MOST_APART && pairs.all(|(earlier, own)| own.overlaps(terms, earlier) == FALSE)
    }
}

impl Encoder {
    /// Whether the pointer is based on a parameter that passes `test`.
    pub(super) fn is_based_on(&mut self, pointer: Pointer, test: impl Fn(&ParameterContract) -> bool) -> Term {
        let parameters = self.outside.memory.contract(self.side).tagged().filter(|it| test(it));
        let cases = Vec::from_iter(parameters.map(|it| self.terms.equals(pointer.tag, it.tag)));
        self.terms.any(cases)
    }

    /// Whether the function has promised not to do this through the pointer.
    pub(super) fn forbids(&mut self, wanted: Permit, pointer: Pointer, extent: &Extent) -> Term {
        let by_parameter = self.is_based_on(pointer, |it| !it.permit.contains(wanted));
        let (terms, contract) = (&mut self.terms, self.outside.memory.contract(self.side));
        let [for_arguments, for_others] =
            [contract.arguments, contract.other].map(|it| if it.contains(wanted) { FALSE } else { TRUE });
        let (is_tagged, is_local) = (terms.is_nonzero(pointer.tag), is_local(terms, pointer.at.id));
        let for_others = terms.and_not(for_others, is_local);
        let by_function = terms.ite(is_tagged, for_arguments, for_others);
        let by_function = terms.and_not(by_function, extent.is_constant);
        terms.or(by_parameter, by_function)
    }
}

impl<'a> Run<'a> {
    pub(super) fn extent(&mut self, encoder: &mut Encoder, at: Location) -> Extent {
        self.extent_by_cases(encoder, at, MOST_CHOICES)
    }

    fn extent_by_cases(&mut self, encoder: &mut Encoder, at: Location, choices: u32) -> Extent {
        if let Some([condition, then, otherwise]) = encoder.terms.operands(at.id, Op::Ite).filter(|_| choices > 0) {
            let [then, otherwise] =
                [then, otherwise].map(|id| self.extent_by_cases(encoder, Location { id, ..at }, choices - 1));
            return Extent::pick(&mut encoder.terms, condition, then, otherwise);
        }
        let locals = &self.history().locals;
        let fits = |terms: &Terms, extent: &Extent| terms.width(extent.start) == terms.width(at.address);
        if let Some(own) =
            known_id(&encoder.terms, at.id).and_then(|id| locals.get(&id)).filter(|it| fits(&encoder.terms, &it.extent))
        {
            return own.extent;
        }
        let mut extent = encoder.outside_extent(at);
        for (id, own) in locals {
            let is_it = encoder.terms.equals(at.id, id.0);
            if is_it != FALSE && fits(&encoder.terms, &own.extent) {
                extent = Extent::pick(&mut encoder.terms, is_it, own.extent, extent);
            }
        }
        extent
    }

    /// Whether it is a local whose storage passes `test`.
    pub(super) fn has_storage(&mut self, terms: &mut Terms, id: Term, test: impl Fn(Storage) -> bool) -> Term {
        let locals = self.history().locals.iter().filter(|(_, it)| test(it.local.storage));
        let cases = Vec::from_iter(locals.map(|(own, _)| terms.equals(id, own.0)));
        terms.any(cases)
    }

    pub(super) fn is_dead(terms: &mut Terms, moment: &Moment, id: Term, extent: &Extent) -> Term {
        let (is_local, is_handed_on) = (is_local(terms, id), moment.flags.has_handed_on(terms, id));
        let conditions =
            [extent.is_freed, terms.ule(extent.freed_by, moment.last_free), terms.implies(is_local, is_handed_on)];
        let cases = [terms.all(conditions), moment.flags.has_ended(terms, id)];
        terms.any(cases)
    }

    /// Whether so many bytes, which are more than none, cannot be accessed. `length` may have any width.
    pub(super) fn is_out_of_reach(&mut self, encoder: &mut Encoder, at: Location, length: Term, writes: bool) -> Term {
        let (extent, terms) = (self.extent(encoder, at), &mut encoder.terms);
        let (is_too_long, length) = narrowed(terms, length, at);
        let end = Sum::of(terms, [(at.address, 1), (length, 1)]).term(terms, terms.width(length));
        let inside = [extent.holds(terms, at.address), extent.holds(terms, end)];
        let is_inside = terms.all(inside);
        let is_dead = Run::is_dead(terms, &self.history().now, at.id, &extent);
        // A stack object that is dead reads as poison.
        let is_harmless = if writes { FALSE } else { self.has_storage(terms, at.id, |it| it == Storage::Scoped) };
        let faults = [
            is_too_long,
            terms.not(is_inside),
            terms.and_not(is_dead, is_harmless),
            if writes { extent.is_constant } else { FALSE },
        ];
        terms.any(faults)
    }

    /// Adds the UB of an access that is made if `is_enabled`. Gives its length at the pointer's width.
    pub(super) fn touch(
        &mut self,
        encoder: &mut Encoder,
        (pointer, length): (Pointer, Term),
        is_enabled: Term,
        writes: bool,
        access: &'a Access,
    ) -> Term {
        let mut faults = vec![self.is_out_of_reach(encoder, pointer.at, length, writes)];
        faults.push(encoder.is_based_on(pointer, |it| it.permit.is_empty()));
        if writes {
            let extent = self.extent(encoder, pointer.at);
            faults.push(encoder.forbids(Permit::WRITE, pointer, &extent));
        }
        let terms = &mut encoder.terms;
        if access.alignment_bits > 0 {
            let low = terms.slice(pointer.at.address, 0, access.alignment_bits.min(pointer.at.space.width));
            faults.push(terms.is_nonzero(low));
        }
        if access.is_tail {
            faults.push(self.has_storage(terms, pointer.at.id, Storage::is_in_frame));
        }
        let (happens, (_, length)) = (terms.and(self.reached, is_enabled), narrowed(terms, length, pointer.at));
        let touch = Touch { happens, pointer, length, writes, metadata: &access.metadata, is_odd_sized: false };
        faults.push(self.breaks_noalias(encoder, &touch));
        self.history().touches.push(touch);
        for fault in faults {
            let fault = encoder.terms.and(is_enabled, fault);
            self.add_ub(encoder, fault);
        }
        length
    }

    /// For an access through a choice between a pointer and null: the pointer, since the other way is UB.
    pub(super) fn without_null(&mut self, encoder: &mut Encoder, pointer: Pointer, is_enabled: Term) -> Pointer {
        let terms = &mut encoder.terms;
        let Some((condition, cases)) = pointer.at.by_cases(terms) else { return pointer };
        let Some(null) = cases.iter().position(|at| terms.is_zero_const(at.id)) else { return pointer };
        let is_null = if null == 0 { condition } else { terms.not(condition) };
        let tag = terms.operands::<3>(pointer.tag, Op::Ite).filter(|it| it[0] == condition).map(|it| it[2 - null]);
        let ub = terms.and(is_enabled, is_null);
        self.add_ub(encoder, ub);
        Pointer { at: cases[1 - null], tag: tag.unwrap_or(pointer.tag) }
    }

    fn breaks_noalias(&mut self, encoder: &mut Encoder, touch: &Touch) -> Term {
        if !encoder.outside.memory.contract(encoder.side).tagged().any(|it| it.is_noalias) {
            return FALSE;
        }
        let (is_noalias, mut any) = (encoder.is_based_on(touch.pointer, |it| it.is_noalias), FALSE);
        for earlier in self.history().touches.iter().filter(|earlier| earlier.writes || touch.writes) {
            let either = [is_noalias, encoder.is_based_on(earlier.pointer, |it| it.is_noalias)];
            let terms = &mut encoder.terms;
            let conditions = [terms.any(either), terms.ne(earlier.pointer.tag, touch.pointer.tag), earlier.happens];
            let is_promised = terms.all(conditions);
            if is_promised != FALSE {
                let overlaps = touch.overlaps(terms, earlier);
                let is_broken = terms.and(is_promised, overlaps);
                any = terms.or(any, is_broken);
            }
            encoder.size.add(1);
        }
        any
    }

    /// For each of so many bytes, whether a read through `pointer` finds poison whatever the byte holds.
    pub(super) fn hidden_bytes(&mut self, encoder: &mut Encoder, pointer: Pointer, length: u32) -> Vec<Term> {
        let (extent, now) = (self.extent(encoder, pointer.at), self.history().now.clone());
        let is_unreadable = encoder.forbids(Permit::READ, pointer, &extent);
        let is_scoped = self.has_storage(&mut encoder.terms, pointer.at.id, |it| it == Storage::Scoped);
        let has_ended = now.flags.has_ended(&mut encoder.terms, pointer.at.id);
        let is_dead = encoder.terms.and(is_scoped, has_ended);
        let memory = encoder.outside.memory.clone();
        let each = |byte: u32| {
            let (at, mut is_hidden) = (pointer.at.plus(&mut encoder.terms, byte.into()), is_dead);
            if is_unreadable != FALSE {
                let is_written = self.is_written(encoder, now.state, at, None);
                let is_old = encoder.terms.and_not(is_unreadable, is_written);
                is_hidden = encoder.terms.or(is_hidden, is_old);
            }
            for (position, parameter) in memory.contract(encoder.side).parameters.iter().enumerate() {
                let is_it = if parameter.initializes.is_empty() {
                    FALSE
                } else {
                    encoder.terms.equals(pointer.tag, parameter.tag)
                };
                if is_it != FALSE {
                    let awaits = self.awaits_initialising(encoder, &now, (position, parameter), at);
                    let is_early = encoder.terms.and(is_it, awaits);
                    is_hidden = encoder.terms.or(is_hidden, is_early);
                }
            }
            is_hidden
        };
        (0..length).map(each).collect()
    }

    /// Where the pointer parameter at this position points.
    pub(super) fn origin(&self, terms: &mut Terms, position: usize) -> Location {
        let input = self.body.nodes.iter().find(|node| node.op == crate::ir::Op::Input(position));
        let space = input.and_then(|node| node.ty.space()).expect("only a pointer is initialised");
        Pointer::of(terms, self.inputs[position][0].bits, space).at
    }

    /// Whether the function has yet to keep its promise to write this byte.
    pub(super) fn awaits_initialising(
        &mut self,
        encoder: &mut Encoder,
        moment: &Moment,
        (position, parameter): (usize, &ParameterContract),
        at: Location,
    ) -> Term {
        let (origin, terms) = (self.origin(&mut encoder.terms, position), &mut encoder.terms);
        let offset = at.distance_from(terms, origin).term(terms);
        let ranges = parameter.initializes.iter().map(|range| {
            let (offset, length) =
                (terms.plus(offset, -range.start), terms.constant_like(range.end - range.start, offset));
            terms.ult(offset, length)
        });
        let ranges = Vec::from_iter(ranges);
        let conditions = [
            terms.eq(at.id, origin.id),
            terms.any(ranges),
            terms.not(moment.flags.get(Flag::TagPassed(parameter.tag))),
        ];
        let is_promised = terms.all(conditions);
        let is_written =
            if is_promised == FALSE { FALSE } else { self.is_written(encoder, moment.state, at, Some(parameter.tag)) };
        encoder.terms.and_not(is_promised, is_written)
    }

    /// The tag of the `noalias` parameter that the pointer is plainly based on, or 0.
    pub(super) fn shield_of(encoder: &mut Encoder, pointer: Pointer) -> u8 {
        let is_noalias = encoder.is_based_on(pointer, |it| it.is_noalias) == TRUE;
        number(&encoder.terms, pointer.tag).filter(|_| is_noalias).map_or(0, |tag| tag as u8)
    }

    /// Two allocations that are alive together share no address. It matters only once their addresses are compared.
    pub(super) fn separate(&mut self, encoder: &mut Encoder, both: [Location; 2]) {
        let is_none = |at: &Location| encoder.terms.is_zero_const(at.id);
        if both[0].id == both[1].id
            || both.iter().any(is_none)
            || both[0].space != both[1].space
            || encoder.outside.worlds.are_replayable()
        {
            return;
        }
        let [first, second] = both.map(|at| self.extent(encoder, at));
        let (terms, now) = (&mut encoder.terms, &self.history().now.clone());
        let excuses = [
            terms.not(self.reached),
            terms.eq(both[0].id, both[1].id),
            Run::is_dead(terms, now, both[0].id, &first),
            Run::is_dead(terms, now, both[1].id, &second),
            terms.and(first.may_be_merged, second.is_constant),
            terms.and(second.may_be_merged, first.is_constant),
            first.is_apart_from(terms, &second),
        ];
        let are_apart = terms.any(excuses);
        // The source takes the target's addresses. Two locals that are never alive together there may have the same.
        let is_shared = |terms: &mut Terms, at: Location| {
            let cases = Vec::from_iter(encoder.outside.targets_locals.iter().map(|id| terms.equals(at.id, id.0)));
            terms.any(cases)
        };
        let mortal = both.map(|at| self.has_storage(terms, at.id, |it| it.is_mortal() && encoder.side == Side::Source));
        let conditions = [is_shared(terms, both[0]), is_shared(terms, both[1]), terms.any(mortal)];
        let mut must_be_shown = terms.all(conditions);
        // So may an allocation of the heap, and one that the target has freed by the time that it makes that.
        for (id, birth) in encoder.outside.targets_births.iter().filter(|_| encoder.side == Side::Source) {
            for (own, other, extent) in [(both[0], both[1], &second), (both[1], both[0], &first)] {
                let is_it = terms.equals(own.id, id.0);
                if is_it != FALSE {
                    let is_free = Run::is_dead(terms, birth, other.id, extent);
                    let may_reuse = terms.and(is_it, is_free);
                    must_be_shown = terms.or(must_be_shown, may_reuse);
                }
            }
        }
        encoder.outside.facts.push(terms.or(must_be_shown, are_apart));
        let may_meet = terms.and_not(must_be_shown, are_apart);
        encoder.suspect(may_meet, "may give one address to two allocations that the source keeps apart");
    }
}

/// Whether no allocation is so long, and the length at the width of an address.
pub(super) fn narrowed(terms: &mut Terms, length: Term, at: Location) -> (Term, Term) {
    let (own, needed) = (terms.bits(length), at.space.index_width - 1);
    let is_too_long = if own > needed {
        let high = terms.slice(length, needed, own - needed);
        terms.is_nonzero(high)
    } else {
        FALSE
    };
    (is_too_long, terms.resize(false, length, terms.width(at.address)))
}
