//! Resolves a read against the writes before it.

use rustc_hash::FxHashMap;

use super::Worlds;
use super::address::{Location, Sum, is_local, known_id};
use super::chunk::{Chunk, Request};
use super::history::{Clobber, Contents, Flag, Flags, State, StateId, Write};
use super::world::Function;
use crate::encode::execute::Run;
use crate::encode::{Encoder, TooLarge};
use crate::ir::memory::{MemoryOp, Permit, Storage};
use crate::ir::{ChoiceId, Op, Side, Value};
use crate::term::{FALSE, TRUE, Term};

/// How many times a read is split on a choice between allocations.
const MOST_SPLITS: u32 = 4;

/// One reader of memory. It reads each stored value once.
pub struct Reader {
    pub site: ChoiceId,
    pub live: bool,
    stored: FxHashMap<Value, Chunk>,
    /// What this reader has found, and another may find otherwise.
    fetched: FxHashMap<(StateId, Request), Chunk>,
    /// How often it has met such a thing.
    varying: usize,
}

impl Reader {
    pub fn at(site: ChoiceId, live: bool) -> Reader {
        Reader { site, live, stored: FxHashMap::default(), fetched: FxHashMap::default(), varying: 0 }
    }

    /// In a value that was stored.
    pub fn has_met_undef(&self) -> bool {
        self.varying > 0
    }
}

type Fetched = Result<Chunk, TooLarge>;

impl Run<'_> {
    pub(super) fn fetch(
        &mut self,
        encoder: &mut Encoder,
        reader: &mut Reader,
        state: StateId,
        request: Request,
    ) -> Fetched {
        self.fetch_by_cases(encoder, reader, state, request, MOST_SPLITS)
    }

    fn fetch_by_cases(
        &mut self,
        encoder: &mut Encoder,
        reader: &mut Reader,
        state: StateId,
        request: Request,
        splits: u32,
    ) -> Fetched {
        if let Some((condition, cases)) = request.at.by_cases(&mut encoder.terms).filter(|_| splits > 0) {
            let [then, otherwise] =
                cases.map(|at| self.fetch_by_cases(encoder, reader, state, Request { at, ..request }, splits - 1));
            return Ok(Chunk::pick(&mut encoder.terms, condition, &then?, &otherwise?));
        }
        let id = known_id(&encoder.terms, request.at.id);
        if id == Some(Default::default()) {
            // Nothing can be read there.
            return Ok(Chunk::blank(&mut encoder.terms, request.length).poisoned());
        }
        let is_constant = id.and_then(|id| encoder.outside.memory.global(id)).is_some_and(|it| it.is_constant);
        self.fetch_at(encoder, reader, if is_constant { 0 } else { state }, request)
    }

    fn fetch_at(&mut self, encoder: &mut Encoder, reader: &mut Reader, state: StateId, request: Request) -> Fetched {
        if let Some(known) = self.history().fetched.get(&(state, request)) {
            return Ok(known.clone());
        } else if let Some(known) = reader.fetched.get(&(state, request)) {
            reader.varying += 1;
            return Ok(known.clone());
        }
        encoder.spend(request.length as usize)?;
        let varying = reader.varying;
        let chunk = stacker::maybe_grow(256 << 10, 4 << 20, || match &self.history().states[state] {
            State::Entry => Ok(self.on_entry(encoder, &request)),
            &State::Write(before, write) => self.after_write(encoder, reader, before, &write, request),
            State::Call(before, clobber) => {
                let (before, clobber) = (*before, clobber.clone());
                self.after_call(encoder, reader, before, &clobber, request)
            }
            State::Merge(ways) => {
                let ways = ways
                    .clone()
                    .into_iter()
                    .map(|(taken, way)| Ok((taken, self.fetch_at(encoder, reader, way, request)?)));
                let ways = ways.collect::<Result<Vec<_>, _>>()?;
                Ok(first_that_holds(encoder, ways))
            }
        })?;
        let known = if reader.varying == varying { &mut self.history().fetched } else { &mut reader.fetched };
        known.insert((state, request), chunk.clone());
        Ok(chunk)
    }

    fn on_entry(&mut self, encoder: &mut Encoder, request: &Request) -> Chunk {
        let terms = &mut encoder.terms;
        let mut is_blank = is_local(terms, request.at.id);
        for (id, _) in self.history().locals.iter().filter(|(_, it)| matches!(it.local.storage, Storage::Incoming(_))) {
            let is_filled = terms.equals(request.at.id, id.0);
            is_blank = terms.and_not(is_blank, is_filled);
        }
        let blank = Chunk::blank(terms, request.length);
        if is_blank == TRUE {
            return blank;
        }
        let given = encoder.initial_bytes(request, |encoder| encoder.admitted_bytes(0, request, &Flags::default()));
        Chunk::pick(&mut encoder.terms, is_blank, &blank, &given)
    }

    /// What `store` writes, or the byte that it fills with.
    pub(super) fn stored(&mut self, encoder: &mut Encoder, reader: &mut Reader, store: Value) -> Fetched {
        let value = self.body[store].args[1];
        if self.body[value].op == Op::Undef {
            return Ok(Chunk::blank(&mut encoder.terms, self.body[value].ty.stored_bits().div_ceil(8)));
        } else if !reader.stored.contains_key(&store) {
            let lanes = match self.history().adopted.get(&store) {
                Some(lanes) => lanes.clone(),
                None => self.read(encoder, value, reader.site.stored(store.0), reader.live)?,
            };
            reader.stored.extend([(store, encoder.packed(&lanes, &self.body[value].ty))]);
        }
        reader.varying += usize::from(!self.is_settled(value));
        Ok(reader.stored[&store].clone())
    }

    fn after_write(
        &mut self,
        encoder: &mut Encoder,
        reader: &mut Reader,
        before: StateId,
        write: &Write,
        request: Request,
    ) -> Fetched {
        if let Contents::Stored(store) = write.contents {
            return self.after_store(encoder, reader, before, (store, write), request);
        }
        let covered = (0..request.length).map(|byte| {
            let at = request.at.plus(&mut encoder.terms, byte.into());
            write.covers(encoder, at)
        });
        let covered = Vec::from_iter(covered);
        let copied = |run: &mut Self, encoder: &mut Encoder, reader: &mut Reader, part: Request, from: Location| {
            let terms = &mut encoder.terms;
            let offset = part.at.distance_from(terms, write.pointer.at).term(terms);
            let offset = terms.resize(true, offset, terms.width(from.address));
            let address = Sum::of(terms, [(from.address, 1), (offset, 1)]).term(terms, terms.width(offset));
            let at = Location { address, ..from };
            run.fetch(encoder, reader, before, Request { at, alignment_bits: 0, shield: 0, typed_as: None, ..part })
        };
        // Byte by byte, each copy would multiply the reads of what is before it by their length.
        let is_open = !encoder.outside.worlds.are_replayable() && covered.iter().all(|it| ![TRUE, FALSE].contains(it));
        let whole = match write.contents {
            Contents::Copied(from) if is_open => Some(copied(self, encoder, reader, request, from)?),
            _ => None,
        };
        self.by_runs(encoder, reader, before, request, &covered, |run, encoder, reader, part| match write.contents {
            Contents::Filled(fill) => {
                let byte = run.stored(encoder, reader, fill)?;
                Ok(encoder.joined(&vec![byte; part.length as usize]).fitted(&mut encoder.terms, &part))
            }
            Contents::Copied(_) if let Some(whole) = &whole => {
                let start = part.position - request.position;
                Ok(encoder.bytes_in(whole, start..start + part.length))
            }
            Contents::Copied(from) => copied(run, encoder, reader, part, from),
            Contents::Blank | Contents::Stored(_) => Ok(Chunk::blank(&mut encoder.terms, part.length)),
        })
    }

    fn after_store(
        &mut self,
        encoder: &mut Encoder,
        reader: &mut Reader,
        before: StateId,
        (store, write): (Value, &Write),
        request: Request,
    ) -> Fetched {
        let length = self.body[self.body[store].args[1]].ty.stored_bits().div_ceil(8);
        let overlaps = request.overlaps(&mut encoder.terms, write.pointer.at, length, write.alignment_bits);
        if overlaps.is_empty() {
            return self.fetch_at(encoder, reader, before, request);
        }
        if self.are_apart_by_type(request.typed_as, store) && overlaps.iter().all(|it| it.when != TRUE) {
            // To read what was stored as such another type is UB, of which poison is one outcome.
            let mut chunk = self.fetch_at(encoder, reader, before, request)?;
            for overlap in overlaps {
                let when = encoder.terms.and(overlap.when, write.is_enabled);
                for marks in &mut chunk.marks[overlap.own.start as usize..overlap.own.end as usize] {
                    marks.poison = encoder.terms.or(marks.poison, when);
                }
            }
            return Ok(chunk);
        }
        let stored = self.stored(encoder, reader, store)?;
        let piece = |encoder: &mut Encoder, start: u32, part: &Request| {
            encoder.bytes_in(&stored, start..start + part.length).fitted(&mut encoder.terms, part)
        };
        if let [only] = &overlaps[..] {
            let when = encoder.terms.and(only.when, write.is_enabled);
            let covered =
                Vec::from_iter((0..request.length).map(|byte| if only.own.contains(&byte) { when } else { FALSE }));
            return self.by_runs(encoder, reader, before, request, &covered, |_, encoder, _, part| {
                Ok(piece(encoder, only.start, &part))
            });
        }
        let mut chunk = self.fetch_at(encoder, reader, before, request)?;
        for overlap in overlaps {
            let part = request.part(&mut encoder.terms, overlap.own.clone());
            let (piece, when) =
                (piece(encoder, overlap.start, &part), encoder.terms.and(overlap.when, write.is_enabled));
            chunk = encoder.overlaid(&chunk, when, overlap.own.start, &piece);
            encoder.spend(0)?;
        }
        Ok(chunk)
    }

    fn are_apart_by_type(&self, load: Option<Value>, store: Value) -> bool {
        match (load.and_then(|load| self.body[load].op.memory()), self.body[store].op.memory()) {
            (Some(MemoryOp::Load(read)), Some(MemoryOp::Store(write))) => read.metadata.is_apart_from(&write.metadata),
            _ => false,
        }
    }

    fn after_call(
        &mut self,
        encoder: &mut Encoder,
        reader: &mut Reader,
        before: StateId,
        clobber: &Clobber,
        request: Request,
    ) -> Fetched {
        let mut is_spared = match encoder.outside.worlds {
            Worlds::Loose => FALSE,
            _ => self.extent(encoder, request.at).is_constant,
        };
        if request.shield != 0 {
            // To write these bytes by another pointer would be UB.
            let is_shared =
                [Flag::TagCaptured(request.shield), Flag::TagPassed(request.shield)].map(|it| clobber.flags.get(it));
            let is_shared = encoder.terms.any(is_shared);
            is_spared = encoder.terms.implies(is_shared, is_spared);
        }
        let covered = (0..request.length).map(|byte| {
            let at = request.at.plus(&mut encoder.terms, byte.into());
            let is_reached = clobber.replaces(encoder, at);
            encoder.terms.and_not(is_reached, is_spared)
        });
        let covered = Vec::from_iter(covered);
        self.by_runs(encoder, reader, before, request, &covered, |_, encoder, _, part| {
            let each = clobber
                .numbers
                .iter()
                .map(|&(condition, number)| (condition, encoder.admitted_bytes(number, &part, &clobber.flags)));
            let each = each.collect();
            Ok(first_that_holds(encoder, each))
        })
    }

    /// Each byte is as `new` gives it if it is `covered`, and else as it was `before`.
    fn by_runs(
        &mut self,
        encoder: &mut Encoder,
        reader: &mut Reader,
        before: StateId,
        request: Request,
        covered: &[Term],
        mut new: impl FnMut(&mut Self, &mut Encoder, &mut Reader, Request) -> Fetched,
    ) -> Fetched {
        // The old bytes are fetched together, so that they stay one word.
        let all_old =
            (!covered.contains(&TRUE)).then(|| self.fetch_at(encoder, reader, before, request)).transpose()?;
        let (mut parts, mut start) = (Vec::new(), 0);
        for run in covered.chunk_by(Term::eq) {
            let range = start..start + run.len() as u32;
            let part = request.part(&mut encoder.terms, range.clone());
            start = range.end;
            let old = match &all_old {
                _ if run[0] == TRUE => None,
                Some(all) => Some(encoder.bytes_in(all, range)),
                None => Some(self.fetch_at(encoder, reader, before, part)?),
            };
            parts.push(match old {
                Some(old) if run[0] == FALSE => old,
                Some(old) => {
                    let new = new(self, encoder, reader, part)?;
                    Chunk::pick(&mut encoder.terms, run[0], &new, &old)
                }
                None => new(self, encoder, reader, part)?,
            });
        }
        Ok(encoder.joined(&parts))
    }

    /// Whether a write through a pointer with this tag has met the byte. With no tag any write counts, and any callee's.
    pub(super) fn is_written(&mut self, encoder: &mut Encoder, state: StateId, at: Location, tag: Option<u8>) -> Term {
        let mut is_written: Vec<Term> = Vec::new();
        for each in &self.history().states[..=state] {
            let (before, is_met) = match (each, tag) {
                (State::Entry, _) => (FALSE, FALSE),
                (State::Write(before, write), _) => {
                    let conditions = [
                        write.covers(encoder, at),
                        tag.map_or(TRUE, |tag| encoder.terms.equals(write.pointer.tag, tag)),
                    ];
                    (is_written[*before], encoder.terms.all(conditions))
                }
                // What has not been written may read as poison, and a loop need not have written all that it may.
                (State::Call(before, clobber), None) if !clobber.is_loop || encoder.side == Side::Source => {
                    (is_written[*before], clobber.reach.has(&mut encoder.terms, Permit::WRITE, at))
                }
                (State::Call(before, _), _) => (is_written[*before], FALSE),
                (State::Merge(ways), _) => {
                    let last = is_written[ways[ways.len() - 1].1];
                    (
                        ways.iter()
                            .rev()
                            .fold(last, |other, &(taken, way)| encoder.terms.ite(taken, is_written[way], other)),
                        FALSE,
                    )
                }
            };
            is_written.push(encoder.terms.or(before, is_met));
        }
        encoder.size.add(state);
        is_written[state]
    }
}

impl Clobber {
    /// What a callee may also read is the same on both sides, so to leave it alone is one way to replace it.
    fn replaces(&self, encoder: &mut Encoder, at: Location) -> Term {
        let [may_read, may_write] = [Permit::READ, Permit::WRITE].map(|it| self.reach.has(&mut encoder.terms, it, at));
        if may_write == FALSE || may_read == may_write || encoder.outside.worlds.are_replayable() {
            return may_write;
        }
        let mut writes = may_read;
        for &(condition, number) in &self.numbers {
            let is_written =
                encoder.look_up(Function::Written(number), &[at.id, at.address], |it| vec![it.fresh_bits(1)])[0];
            let own = encoder.terms.and(condition, is_written);
            writes = encoder.terms.or(writes, own);
        }
        encoder.terms.and(may_write, writes)
    }
}

impl Write {
    pub(super) fn covers(&self, encoder: &mut Encoder, at: Location) -> Term {
        let is_within = at.is_within(&mut encoder.terms, self.pointer.at, self.length);
        encoder.terms.and(self.is_enabled, is_within)
    }
}

/// The last needs no condition.
fn first_that_holds(encoder: &mut Encoder, mut ways: Vec<(Term, Chunk)>) -> Chunk {
    let (_, last) = ways.pop().expect("there is a way");
    ways.iter().rev().fold(last, |other, (taken, way)| Chunk::pick(&mut encoder.terms, *taken, way, &other))
}
