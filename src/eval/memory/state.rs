//! The allocations and bytes of one run.

use std::collections::{BTreeMap, BTreeSet};

use super::pointer::{Location, Pointer};
use super::world::{Allocation, Byte, World};
use crate::eval::Datum;
use crate::ir::memory::{AllocationId, Contract, InitialByte, Local, Memory, Metadata, ParameterContract, Storage};
use crate::ir::{Side, Space, Value};

/// What an allocation with no given place leaves free below it.
const GAP: u64 = 64;

bitflags::bitflags! {
    /// What a run has done on which LangRef is silent, or that breaks a promise which is not enforced.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Caveats: u16 {
        const READS_POINTER_AS_NUMBER = 1;
        const READS_ODD_SIZE = 1 << 1;
        const SEES_LOCAL_ADDRESS = 1 << 2;
        const GUESSES_PROVENANCE = 1 << 3;
        const LEAKS_PROMISED_POINTER = 1 << 4;
        const MAY_BREAK_METADATA = 1 << 5;
        const SHOWS_STACK_TO_TAIL_CALL = 1 << 6;
        const HAS_INTERNAL_GLOBAL_WRITTEN = 1 << 7;
        const HAS_PROMISED_MEMORY_FREED = 1 << 8;
        const IS_IMPOSSIBLE = 1 << 9;
        const BROADCASTS_UNDEF = 1 << 10;
    }
}

/// How much of its world a run has needed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Footprint {
    /// All that there were, where they were.
    pub allocations: BTreeMap<AllocationId, Allocation>,
    /// Keys of [`World::bytes`].
    pub bytes: BTreeSet<(usize, Location)>,
    pub caveats: Caveats,
}

#[derive(Clone, Debug)]
pub(super) enum Cell {
    /// With its key in [`World::bytes`].
    Given(Byte, (usize, Location)),
    Blank,
    Poison,
    /// The byte at this position of what a `store` or a `memset` has written. It is read afresh if it varies.
    Stored(Value, usize),
}

pub(super) struct Touch<'a> {
    pub pointer: Pointer,
    pub length: u64,
    pub writes: bool,
    pub metadata: &'a Metadata,
}

pub struct State<'a> {
    pub(super) memory: &'a Memory,
    pub(super) contract: &'a Contract,
    pub(super) side: Side,
    pub(super) world: &'a World,
    pub footprint: Footprint,
    pub(super) cells: BTreeMap<Location, Cell>,
    pub(super) locals: BTreeMap<AllocationId, Local>,
    /// By the function itself.
    pub(super) ended: BTreeSet<AllocationId>,
    /// By a callee, or before entry.
    pub(super) freed: BTreeSet<AllocationId>,
    pub(super) captured: BTreeSet<AllocationId>,
    /// The tags that a callee has been given.
    pub(super) passed_tags: BTreeSet<u8>,
    pub(super) touches: Vec<Touch<'a>>,
    pub(super) loaded: BTreeMap<Value, Vec<Cell>>,
}

impl<'a> State<'a> {
    pub fn new(memory: &'a Memory, side: Side, world: &'a World) -> State<'a> {
        let given = world.allocations.iter().filter(|(id, _)| !id.is_local() && **id != AllocationId::NONE);
        let mut state = State {
            memory,
            contract: memory.contract(side),
            side,
            world,
            footprint: Footprint { allocations: given.map(|(id, it)| (*id, *it)).collect(), ..Footprint::default() },
            cells: BTreeMap::new(),
            locals: BTreeMap::new(),
            ended: BTreeSet::new(),
            freed: BTreeSet::new(),
            captured: BTreeSet::new(),
            passed_tags: BTreeSet::new(),
            touches: Vec::new(),
            loaded: BTreeMap::new(),
        };
        for (id, global) in memory.each_global() {
            let larger = world.allocations.get(&id).filter(|_| global.may_be_larger).map_or(0, |it| it.size);
            let placed = state.place(id, global.size.max(larger), global.alignment, global.space);
            state.footprint.allocations.insert(id, Allocation { is_constant: global.is_constant, ..placed });
        }
        let all = Vec::from_iter(state.footprint.allocations.values());
        if (0..all.len()).any(|position| all[..position].iter().any(|other| other.overlaps(all[position]))) {
            state.note(Caveats::IS_IMPOSSIBLE);
        }
        let dead = state.footprint.allocations.iter().filter(|(_, it)| it.freed_by == Some(0));
        state.freed = dead.map(|(id, _)| *id).collect();
        state
    }

    /// Where the world has it, or else above all others.
    pub(super) fn place(&mut self, id: AllocationId, size: u64, alignment: u64, space: Space) -> Allocation {
        let start = self.world.allocations.get(&id).map(|it| it.start).unwrap_or_else(|| {
            let all = self.world.allocations.values().chain(self.footprint.allocations.values());
            let top = all.map(Allocation::end).max().unwrap_or(0) + u128::from(GAP);
            top.next_multiple_of(alignment.max(GAP).into()) as u64
        });
        let placed = Allocation { start, size, ..Allocation::default() };
        if placed.end() >> space.width != 0 || !start.is_multiple_of(alignment) {
            self.note(Caveats::IS_IMPOSSIBLE);
        }
        placed
    }

    pub(super) fn note(&mut self, caveat: Caveats) {
        self.footprint.caveats |= caveat;
    }

    pub(super) fn allocation(&self, id: AllocationId) -> Allocation {
        self.footprint.allocations.get(&id).copied().unwrap_or_default()
    }

    pub(super) fn storage(&self, id: AllocationId) -> Option<Storage> {
        self.locals.get(&id).map(|local| local.storage)
    }

    pub(super) fn is_alive(&self, id: AllocationId) -> bool {
        !self.ended.contains(&id) && !self.freed.contains(&id)
    }

    pub(super) fn capture(&mut self, pointer: Pointer) {
        self.captured.insert(pointer.at.allocation);
        // A tag may be there only to tell argument memory from other memory.
        let is_plain =
            |it: &ParameterContract| *it == ParameterContract { tag: it.tag, ..ParameterContract::default() };
        if self.contract.tagged().any(|it| it.tag == pointer.tag && !is_plain(it)) {
            self.note(Caveats::LEAKS_PROMISED_POINTER);
        }
    }

    /// Takes in a provenance that comes from outside, where only captured locals are known.
    pub fn admit(&mut self, id: AllocationId) {
        if id.is_local() && !self.captured.contains(&id) {
            self.note(Caveats::IS_IMPOSSIBLE);
        }
    }

    pub fn tag_of(&self, parameter: usize) -> u8 {
        self.contract.parameters.get(parameter).map_or(0, |it| it.tag)
    }

    pub(super) fn cell(&self, at: Location) -> Cell {
        self.cells.get(&at).cloned().unwrap_or_else(|| self.first_cell(at))
    }

    pub(super) fn first_cell(&self, at: Location) -> Cell {
        if at.allocation.is_local() && !matches!(self.storage(at.allocation), Some(Storage::Incoming(_))) {
            return Cell::Blank;
        }
        let global = self.memory.global(at.allocation);
        let given = self.world.bytes.get(&(0, at)).filter(|_| global.is_none_or(|it| it.constant_bytes().is_none()));
        let offset = at.address.wrapping_sub(self.allocation(at.allocation).start) as usize;
        let initial = || Some(self.initial_byte(*global?.initialiser.get(offset)?));
        Cell::Given(given.cloned().or_else(initial).unwrap_or(Byte::number(0)), (0, at))
    }

    fn initial_byte(&self, byte: InitialByte) -> Byte {
        match byte {
            InitialByte::Number(value) => Byte::number(value),
            InitialByte::Undef => Byte { datum: Datum::Undef, ..Byte::number(0) },
            InitialByte::Poison => Byte { datum: Datum::Poison, ..Byte::number(0) },
            InitialByte::Pointer { target, offset, position } => {
                let address = self.allocation(target).start.wrapping_add_signed(offset);
                let length = self.memory.global(target).map_or(8, |it| it.space.width / 8) as u8;
                let significance = if self.memory.is_big_endian { length - 1 - position } else { position };
                let provenance = if position == 0 { target } else { AllocationId::NONE };
                Byte { provenance, ..Byte::number((address >> (8 * significance)) as u8) }
            }
        }
    }
}
