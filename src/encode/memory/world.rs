//! What is known so far of the world that both sides run in.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Worlds;
use super::address::{Location, Pointer};
use super::chunk::{Chunk, Request};
use super::extent::Extent;
use super::history::Moment;
use super::joins::Joins;
use crate::encode::Lane;
use crate::ir::memory::{AllocationId, Memory, ParameterContract};
use crate::ir::{Op, Rewrite, Side, Space};
use crate::term::Term;

/// An unknown function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    /// Of an allocation in this address space.
    Extent(u32),
    /// Of a global or a local, which the two sides share.
    Placement,
    /// Of a local on the heap: whether a callee frees it, and which.
    Fate,
    /// Of what the call with this number, or else the caller, has left at a location.
    Provenance(usize),
    Shape(usize),
    /// Whether the call with this number has written a location that it may not read.
    Written(usize),
    /// Of an address that is made a pointer.
    Owner,
    Version,
    Scan,
}

#[derive(Default)]
pub struct Table {
    pub rows: IndexMap<Vec<Term>, (Vec<Term>, Side), FxBuildHasher>,
}

/// The terms from which a model's world is read.
#[derive(Clone, Default)]
pub struct GivenWorld {
    pub allocations: Vec<GivenAllocation>,
    pub bytes: Vec<GivenByte>,
    pub provenances: Vec<GivenProvenance>,
}

#[derive(Clone, Copy)]
pub struct GivenAllocation {
    pub id: Term,
    pub start: Term,
    pub end: Term,
    pub is_constant: Term,
    pub is_heap: Term,
    pub is_freed: Term,
    pub freed_by: Term,
    /// It is a local on the heap, for which there is no room.
    pub fails: Term,
}

#[derive(Clone, Copy)]
pub struct GivenByte {
    /// The number of the call that writes it, or 0.
    pub writer: usize,
    pub id: Term,
    pub address: Term,
    pub bits: Term,
    pub poison: Term,
    pub undef: Term,
}

#[derive(Clone, Copy)]
pub struct GivenProvenance {
    pub writer: usize,
    pub id: Term,
    pub address: Term,
    pub provenance: Term,
}

/// Some bytes that have been asked for.
pub(super) struct Reading {
    pub(super) request: Request,
    pub(super) chunk: Chunk,
    pub(super) side: Side,
}

/// What a state of memory is recognised by on the other side.
#[derive(PartialEq, Eq, Hash)]
pub enum Landmark {
    Entry,
    /// When, and at which address.
    Write(Term, Term),
    Call(Option<usize>),
}

pub struct Outside {
    pub worlds: Worlds,
    pub memory: Arc<Memory>,
    /// What holds of every real world, or of every one that can be replayed.
    pub facts: Vec<Term>,
    /// Faults that the interpreter does not look for, each with what it says of the target.
    pub suspicions: Vec<(Term, &'static str)>,
    pub given: GivenWorld,
    /// Whether the formula would have been another, had part of a lane been undef.
    pub assumes_whole_lanes: bool,
    /// The same, for a byte from outside.
    pub omits_undef_bytes: bool,
    pub(super) tables: FxHashMap<Function, Table>,
    pub(super) extents: FxHashMap<(Term, Space), Extent>,
    pub(super) targets_locals: Vec<AllocationId>,
    /// The moment at which the target makes each allocation of the heap.
    pub(super) targets_births: Vec<(AllocationId, Moment)>,
    pub(super) joins: Joins,
    /// Those of the target's states that no state of the source has yet.
    pub(super) labels: FxHashMap<Landmark, VecDeque<Term>>,
    /// The values that the target stores, by when and at which address.
    pub(super) stored: FxHashMap<(Term, Term), Vec<Vec<Lane>>>,
    /// The bits that fill up a value to whole bytes.
    pub(super) padding: Option<Term>,
    pub(super) readings: FxHashMap<usize, Vec<Reading>>,
    /// In a small world, the pointer that some bytes are made from.
    pub(super) pointers: IndexMap<(usize, Location), Pointer>,
    pub(super) last_id: u16,
}

impl Outside {
    pub fn new(rewrite: &Rewrite, worlds: Worlds) -> Outside {
        let mut memory = rewrite.memory.clone().unwrap_or_default();
        // New memory from a callee is kept apart as that of a `noalias` parameter is.
        let calls =
            rewrite.source.nodes.iter().filter_map(|node| if let Op::Call(it) = &node.op { Some(it) } else { None });
        let tags = BTreeSet::from_iter(calls.map(|callee| callee.result_tag).filter(|tag| *tag != 0));
        for tag in tags.into_iter().filter(|_| !worlds.are_replayable()) {
            for contract in &mut Arc::make_mut(&mut memory).contracts {
                contract.parameters.push(ParameterContract { tag, is_noalias: true, ..ParameterContract::default() });
            }
        }
        Outside {
            worlds,
            last_id: memory.globals.len() as u16,
            memory,
            facts: Vec::new(),
            suspicions: Vec::new(),
            given: GivenWorld::default(),
            assumes_whole_lanes: false,
            omits_undef_bytes: false,
            tables: FxHashMap::default(),
            extents: FxHashMap::default(),
            targets_locals: Vec::new(),
            targets_births: Vec::new(),
            joins: Joins::default(),
            labels: FxHashMap::default(),
            stored: FxHashMap::default(),
            padding: None,
            readings: FxHashMap::default(),
            pointers: IndexMap::new(),
        }
    }
}
