//! The extents that the world gives to globals, to locals and to what the caller provides.

use super::Worlds;
use super::address::{Distance, Location, id_term, known_id};
use super::extent::{CALL_NUMBER, Extent};
use super::world::Function;
use super::world::GivenAllocation;
use crate::encode::Encoder;
use crate::ir::memory::{AllocationId, Global};
use crate::ir::{Side, Space};
use crate::term::{FALSE, TRUE, Term, Terms, Width};

/// In a small world: the bits of a size, the usual size, and the bits by which a start may move.
const SIZE_BITS: u32 = 12;
const USUAL_SIZE: u32 = 64;
const START_BITS: u32 = 6;

impl Encoder {
    /// The start of a global or a local, and whether there is no room for it.
    pub(super) fn placement(&mut self, id: AllocationId, alignment: u64, space: Space) -> [Term; 2] {
        let key = id_term(&mut self.terms, id);
        let fresh = |encoder: &mut Encoder| {
            let zeros = alignment.ilog2().min(space.width - 1);
            let width = Width::Fixed(space.width);
            let free = if encoder.is_small(space) { START_BITS.saturating_sub(zeros) } else { space.width - zeros };
            let mut start = if encoder.is_small(space) { encoder.zone(key, space) } else { encoder.terms.zero(width) };
            if free > 0 {
                let mut offset = encoder.fresh_bits(free);
                if zeros > 0 {
                    let low = encoder.terms.zero(Width::Fixed(zeros));
                    offset = encoder.terms.concat(offset, low);
                }
                let offset = encoder.terms.zext(offset, width);
                start = encoder.terms.or(start, offset);
            }
            if encoder.outside.memory.reserves_null(space) || encoder.outside.worlds.are_replayable() {
                let is_not_null = encoder.terms.is_nonzero(start);
                encoder.outside.facts.push(is_not_null);
            }
            vec![start, encoder.fresh_bits(1)]
        };
        self.look_up(Function::Placement, &[key], fresh).try_into().expect("it has two")
    }

    /// Takes it as known that an extent keeps to LangRef's rules, and in a small world to its zone.
    pub(super) fn assume_valid(&mut self, extent: &Extent, space: Space) {
        let largest = if self.is_small(space) { 1 << (SIZE_BITS + 1) } else { space.largest_size() };
        let size = Distance::between(&self.terms, extent.end, extent.start).term(&mut self.terms);
        let largest = self.terms.constant_like(largest, size);
        let facts = [self.terms.ule(extent.start, extent.end), self.terms.ule(size, largest)];
        self.outside.facts.extend(facts);
    }

    /// Takes it as known that a local fits where it starts. A fact must not let the source choose its way out, so a
    /// local of the source's own starts in the lower half, where any size fits.
    pub(super) fn assume_room(&mut self, extent: &Extent, is_too_large: Term, space: Space, is_shared: bool) {
        if self.side == Side::Target || self.outside.worlds.are_replayable() {
            let known = self.outside.facts.len();
            self.assume_valid(extent, space);
            self.outside.facts[known..].iter_mut().for_each(|fact| *fact = self.terms.or(is_too_large, *fact));
        } else if !is_shared {
            let is_high = self.terms.is_negative(extent.start);
            self.outside.facts.push(self.terms.not(is_high));
        }
    }

    pub(super) fn note_allocation(&mut self, id: Term, extent: &Extent, fails: Term) {
        let Extent { start, end, is_constant, is_heap, is_freed, freed_by, .. } = *extent;
        self.outside.given.allocations.push(GivenAllocation {
            id,
            start,
            end,
            is_constant,
            is_heap,
            is_freed,
            freed_by,
            fails,
        });
    }

    pub(super) fn extent_of_global(&mut self, id: AllocationId, global: &Global) -> Extent {
        let key = id_term(&mut self.terms, id);
        if let Some(known) = self.outside.extents.get(&(key, global.space)) {
            return *known;
        }
        let [start, _] = self.placement(id, global.alignment, global.space);
        let mut size = self.terms.constant_like(global.size, start);
        if global.may_be_larger {
            let more =
                self.fresh_bits(if self.is_small(global.space) { SIZE_BITS } else { global.space.index_width - 1 });
            let more = self.terms.zext(more, self.terms.width(start));
            size = self.terms.add(size, more);
        }
        let [is_constant, may_be_merged] =
            [global.is_constant, global.may_be_merged].map(|it| if it { TRUE } else { FALSE });
        let extent = Extent { is_constant, may_be_merged, ..Extent::plain(&mut self.terms, start, size) };
        self.assume_valid(&extent, global.space);
        self.note_allocation(key, &extent, FALSE);
        self.outside.extents.insert((key, global.space), extent);
        extent
    }

    /// Of an allocation that is not local.
    pub(super) fn outside_extent(&mut self, Location { id, space, address }: Location) -> Extent {
        let (memory, zero) = (self.outside.memory.clone(), self.terms.constant_like(0, address));
        let none = Extent::plain(&mut self.terms, zero, zero);
        match known_id(&self.terms, id).map(|id| (id, memory.global(id).filter(|it| it.space == space))) {
            Some((AllocationId::NONE, _)) => return none,
            Some((id, Some(global))) => return self.extent_of_global(id, global),
            _ => {}
        }
        if let Some(known) = self.outside.extents.get(&(id, space)) {
            return *known;
        }
        let mut extent =
            Extent::of(&self.look_up(Function::Extent(space.number), &[id], |it| it.fresh_extent(id, space).fields()));
        if self.outside.worlds != Worlds::Loose {
            let is_none = self.terms.equals(id, 0);
            extent = Extent::pick(&mut self.terms, is_none, none, extent);
            for (own, global) in memory.each_global().filter(|(_, global)| global.space == space) {
                let is_it = self.terms.equals(id, own.0);
                if is_it != FALSE {
                    let known = self.extent_of_global(own, global);
                    extent = Extent::pick(&mut self.terms, is_it, known, extent);
                }
            }
        }
        self.note_allocation(id, &extent, FALSE);
        self.outside.extents.insert((id, space), extent);
        extent
    }

    fn fresh_extent(&mut self, id: Term, space: Space) -> Extent {
        let width = Width::Fixed(space.width);
        let [start, end] = if self.is_small(space) {
            let (before, after) = (self.fresh_bits(START_BITS), self.fresh_bits(SIZE_BITS));
            let usual = self.terms.constant_like(USUAL_SIZE, after);
            let after = self.terms.xor(after, usual);
            let [before, after] = [before, after].map(|it| self.terms.zext(it, width));
            let zone = self.zone(id, space);
            [self.terms.sub(zone, before), self.terms.add(zone, after)]
        } else {
            [self.terms.fresh(width), self.terms.fresh(width)]
        };
        let [is_constant, is_heap, is_freed] = [(); 3].map(|()| self.fresh_bits(1));
        let is_heap = self.terms.or(is_heap, is_freed);
        let freed_by = self.terms.fresh(CALL_NUMBER);
        // It may be one of the named globals.
        let may_be_merged =
            if self.outside.memory.globals.iter().any(|it| it.may_be_merged) { is_constant } else { FALSE };
        let extent = Extent { start, end, is_constant, is_heap, is_freed, freed_by, may_be_merged };
        if !self.is_small(space) {
            self.assume_valid(&extent, space);
            let is_not_null =
                if self.outside.memory.reserves_null(space) { self.terms.is_nonzero(start) } else { TRUE };
            self.outside.facts.push(is_not_null);
        }
        extent
    }

    /// Outside a small world, nothing else keeps a counterexample's allocations from overlapping.
    pub(in crate::encode) fn keep_allocations_apart(&mut self) {
        let all = self.outside.given.allocations.clone();
        let extent = |terms: &mut Terms, it: &GivenAllocation| Extent {
            end: it.end,
            ..Extent::plain(terms, it.start, it.start)
        };
        for (position, own) in all.iter().enumerate() {
            self.size.add(position);
            for other in &all[..position] {
                let [first, second] = [own, other].map(|it| extent(&mut self.terms, it));
                let cases = [self.terms.eq(own.id, other.id), first.is_apart_from(&mut self.terms, &second)];
                let fact = self.terms.any(cases);
                self.outside.facts.push(fact);
            }
        }
    }
}
