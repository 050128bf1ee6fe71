//! Restates the loads and stores of a region that has changed as values, so that no claim needs memory.
//!
//! What is accessed through one base is cut into chunks of one size. The stores are cut into runs through one base,
//! which the two sides must make in step. A load puts together the chunks that are there, and at the end of each run the
//! target's chunks must refine the source's. Other bases may point anywhere, so after a run they hold new inputs.

use std::ops::Range;

use num_integer::Integer;
use rustc_hash::FxHashMap;

use crate::ir::{Span, limits};
use crate::syntax::diagnostic::{Diagnostic, Parsed};
use crate::syntax::ll::PlainAccess;

pub struct Event<'a> {
    pub statement: usize,
    pub span: Span,
    /// `None` for a load that is not plain, and so is the same on both sides.
    pub access: Option<PlainAccess<'a>>,
}

#[derive(Clone, PartialEq)]
pub enum Chunk {
    /// It was there before, and has this name on both sides.
    Given(String),
    /// By the store's statement, and its position among those that the store writes.
    Stored(usize, u32),
}

pub struct Rewritten<'a> {
    pub access: PlainAccess<'a>,
    pub chunk_bits: u32,
    /// What a load reads.
    pub chunks: Vec<Chunk>,
}

/// What the source and the target leave at one place, at the end of a run.
pub struct Written {
    pub chunks: [Chunk; 2],
    pub chunk_bits: u32,
    /// The last store of the run, on each side.
    pub statements: [usize; 2],
}

pub struct Region<'a> {
    /// The source's and the target's, by statement.
    pub accesses: [FxHashMap<usize, Rewritten<'a>>; 2],
    pub written: Vec<Written>,
}

struct Run<'a> {
    base: &'a str,
    /// How many loads that are not plain come before it.
    reads: usize,
    /// As positions among the events.
    stores: Vec<usize>,
}

/// One side of the region.
struct Side<'s, 'a> {
    name: &'s str,
    events: &'s [Event<'a>],
    runs: Vec<Run<'a>>,
    /// In bytes, for each base.
    sizes: &'s FxHashMap<&'a str, i64>,
}

/// `name` sets the region apart from all others, and `span` is where the target has it.
pub fn divide<'a>(events: [&[Event<'a>]; 2], name: &str, span: Span) -> Parsed<Region<'a>> {
    let sizes = &chunk_sizes(events);
    let new = Side { name, events: events[1], runs: runs(events[1]), sizes };
    let runs = runs_like(events[0], &new)
        .ok_or_else(|| Diagnostic::unsupported(span, "this change to the order of stores"))?;
    let old = Side { name, events: events[0], runs, sizes };
    for (position, access) in new.accesses() {
        let is_justified = old.reads_or_writes(position, access, &new) && old.is_as_demanding(position, access, &new);
        if !is_justified || access.bytes().count() / sizes[access.address.base] as usize > limits::LANES as usize {
            return Err(Diagnostic::unsupported(new.events[position].span, "an access that the source does not make"));
        }
    }
    let mut written = Vec::new();
    for (before, after) in old.runs.iter().zip(&new.runs) {
        let (ends, size) = ([before, after].map(|run| run.stores[run.stores.len() - 1]), sizes[before.base]);
        let mut offsets = Vec::from_iter(before.stores.iter().flat_map(|&store| old.offsets(old.access(store))));
        offsets.sort_unstable();
        offsets.dedup();
        for offset in offsets {
            let chunks = [(&old, ends[0]), (&new, ends[1])].map(|(side, end)| side.chunk(end + 1, before.base, offset));
            if !old.binds_as_much(&chunks[0], &new, &chunks[1]) {
                return Err(Diagnostic::unsupported(new.events[ends[1]].span, "a store with a new promise"));
            }
            let statements = [old.events[ends[0]].statement, new.events[ends[1]].statement];
            written.push(Written { chunks, chunk_bits: 8 * size as u32, statements });
        }
    }
    Ok(Region { accesses: [old.rewritten(), new.rewritten()], written })
}

/// For each base, the most bytes that no access and no lane of one cuts through.
fn chunk_sizes<'a>(events: [&[Event<'a>]; 2]) -> FxHashMap<&'a str, i64> {
    let mut known: FxHashMap<&str, (i64, i64)> = FxHashMap::default();
    for access in events.into_iter().flatten().filter_map(|event| event.access.as_ref()) {
        let (origin, size) = known.entry(access.address.base).or_insert((access.address.offset, 0));
        let lane = i64::from(access.ty.stored_bits() / 8) / access.ty.lane_count() as i64;
        *size = size.gcd(&lane).gcd(&(access.address.offset - *origin));
    }
    known.into_iter().map(|(base, (_, size))| (base, size)).collect()
}

/// A run ends where anything but an access through its base comes.
fn runs<'a>(events: &[Event<'a>]) -> Vec<Run<'a>> {
    let (mut runs, mut reads, mut open) = (Vec::<Run>::new(), 0, None);
    for (position, event) in events.iter().enumerate() {
        let base = event.access.as_ref().map(|access| access.address.base);
        open = open.filter(|open| base == Some(*open));
        reads += usize::from(base.is_none());
        if let Some(base) = base.filter(|_| event.access.as_ref().is_some_and(|access| access.is_store)) {
            if open.replace(base).is_none() {
                runs.push(Run { base, reads, stores: Vec::new() });
            }
            runs.last_mut().expect("one is open").stores.push(position);
        }
    }
    runs
}

/// The source's runs, joined where the target no longer has a load between them. Any way to pair them is sound.
fn runs_like<'a>(events: &[Event<'a>], target: &Side<'_, 'a>) -> Option<Vec<Run<'a>>> {
    let length = |events: &[Event], run: &Run| -> usize {
        run.stores.iter().filter_map(|&store| events[store].access.as_ref()).map(|it| it.bytes().count()).sum()
    };
    let are_alike = |a: &Run, b: &Run| (a.base, a.reads) == (b.base, b.reads);
    let (mut own, mut joined) = (runs(events).into_iter().peekable(), Vec::new());
    for (number, wanted) in target.runs.iter().enumerate() {
        let is_continued = target.runs.get(number + 1).is_some_and(|next| are_alike(next, wanted));
        let mut run = own.next_if(|run| are_alike(run, wanted))?;
        while (!is_continued || length(events, &run) < length(target.events, wanted))
            && let Some(next) = own.next_if(|run| are_alike(run, wanted))
        {
            run.stores.extend(next.stores);
        }
        joined.push(run);
    }
    own.next().is_none().then_some(joined)
}

impl<'a> Side<'_, 'a> {
    fn access(&self, position: usize) -> &PlainAccess<'a> {
        self.events[position].access.as_ref().expect("it is plain")
    }

    fn accesses(&self) -> impl Iterator<Item = (usize, &PlainAccess<'a>)> {
        self.events.iter().enumerate().filter_map(|(position, event)| Some((position, event.access.as_ref()?)))
    }

    /// Where its chunks start.
    fn offsets(&self, access: &PlainAccess) -> std::iter::StepBy<Range<i64>> {
        access.bytes().step_by(self.sizes[access.address.base] as usize)
    }

    /// The number of the last run that starts before an event, or at it.
    fn run_at(&self, position: usize) -> Option<usize> {
        self.runs.partition_point(|run| run.stores[0] <= position).checked_sub(1)
    }

    /// What is there just before the event at `position`.
    fn chunk(&self, position: usize, base: &str, offset: i64) -> Chunk {
        let (size, mut moment) = (self.sizes[base], String::new());
        for (number, run) in self.runs.iter().enumerate().rev().filter(|(_, run)| run.stores[0] < position) {
            if run.base != base {
                // Only the source has a load within a run through another base, so this name is its own.
                let is_over = run.stores[run.stores.len() - 1] < position;
                moment = if is_over { format!(", after run {}", number + 1) } else { format!(", access {position}") };
                break;
            }
            let mut stores = run.stores.iter().rev().filter(|&&store| store < position);
            if let Some(&store) = stores.find(|&&store| self.access(store).bytes().contains(&offset)) {
                let index = (offset - self.access(store).address.offset) / size;
                return Chunk::Stored(self.events[store].statement, index as u32);
            }
        }
        Chunk::Given(format!("(bytes {offset}..{} at {base} in {}{moment})", offset + size, self.name))
    }

    fn chunks(&self, position: usize) -> Vec<Chunk> {
        let access = self.access(position);
        self.offsets(access).map(|offset| self.chunk(position, access.address.base, offset)).collect()
    }

    fn rewritten(&self) -> FxHashMap<usize, Rewritten<'a>> {
        let each = |(position, access): (usize, &PlainAccess<'a>)| {
            let chunks = if access.is_store { Vec::new() } else { self.chunks(position) };
            let chunk_bits = 8 * self.sizes[access.address.base] as u32;
            (self.events[position].statement, Rewritten { access: access.clone(), chunk_bits, chunks })
        };
        self.accesses().map(each).collect()
    }

    /// The source's accesses of the kind of one of the target, through its base. A store must be in the same run.
    fn counterparts(&self, position: usize, wanted: &PlainAccess, target: &Side) -> Vec<usize> {
        let is_counterpart = |&(own, access): &(usize, &PlainAccess)| {
            (access.is_store, access.address.base) == (wanted.is_store, wanted.address.base)
                && (!wanted.is_store || self.run_at(own) == target.run_at(position))
        };
        self.accesses().filter(is_counterpart).map(|(own, _)| own).collect()
    }

    /// Whether the source reads each byte that a load of the target reads, or writes each that a store writes.
    fn reads_or_writes(&self, position: usize, wanted: &PlainAccess, target: &Side) -> bool {
        let counterparts = self.counterparts(position, wanted, target);
        target.offsets(wanted).all(|offset| counterparts.iter().any(|&own| self.access(own).bytes().contains(&offset)))
    }

    /// Whether the source has UB wherever the flags, the alignment or the metadata of the target's access give it.
    fn is_as_demanding(&self, position: usize, wanted: &PlainAccess, target: &Side) -> bool {
        let address = wanted.address;
        let neighbours = || self.accesses().map(|(_, access)| access).filter(|it| it.address.base == address.base);
        let is_aligned = |access: &PlainAccess| {
            access.alignment_bits.min((access.address.offset - address.offset).trailing_zeros())
                >= wanted.alignment_bits
        };
        let is_alike = |(old, new): (Chunk, Chunk)| match new {
            Chunk::Given(_) => old == new,
            Chunk::Stored(..) => self.binds_as_much(&old, target, &new),
        };
        let is_twin = |own: usize| {
            let (access, chunks) = (self.access(own), || self.chunks(own).into_iter().zip(target.chunks(position)));
            (access.address.offset, &access.ty, &access.promises) == (address.offset, &wanted.ty, &wanted.promises)
                && (wanted.is_store || chunks().all(is_alike))
        };
        neighbours().any(is_aligned)
            && (address.last_flagged.is_none()
                || neighbours().any(|it| it.address.last_flagged == address.last_flagged))
            && (wanted.promises.is_empty() || self.counterparts(position, wanted, target).into_iter().any(is_twin))
    }

    /// Whether the store that has written a chunk of the source promises all that the target's does.
    fn binds_as_much(&self, old: &Chunk, target: &Side, new: &Chunk) -> bool {
        target.promises(new).iter().all(|promise| self.promises(old).contains(promise))
    }

    fn promises(&self, chunk: &Chunk) -> &[String] {
        let Chunk::Stored(statement, _) = chunk else { return &[] };
        &self.access(self.events.partition_point(|event| event.statement < *statement)).promises
    }
}
