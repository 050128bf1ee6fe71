//! Whether a callee or the caller can tell the target's memory from the source's.

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::added_accesses::suspect_accesses;
use super::address::{Location, Sum, id_term, is_local, known_id, number};
use super::chunk::{Chunk, Marks, Provenances, Request};
use super::fetch::Reader;
use super::history::{Flag, History, State, StateId, View};
use super::metadata::suspect_promises;
use super::packing::shape_of;
use super::reach::Reach;
use crate::encode::events::{Call, pairs};
use crate::encode::execute::Run;
use crate::encode::{Encoder, Place, TooLarge};
use crate::ir::memory::{ALLOCATION_BITS, AllocationId, MemoryOp, Permit, Storage, TAG_BITS};
use crate::ir::{Body, ChoiceId, Op, Side, Type};
use crate::term::{FALSE, TRUE, Term, Terms, Width};

/// A longer range is compared at one byte that may be any.
const LONGEST_WHOLE: u64 = 64;

pub const TAIL_CALL: &str = "marks a call `tail` whose callee may access the stack";

/// The start, length and alignment of what may have been written.
type Range = (Location, Term, u32);

struct Comparison<'r, 'a> {
    encoder: &'r mut Encoder,
    /// The source, then the target.
    runs: [&'r mut Run<'a>; 2],
    has_pointers: bool,
    has_odd_sizes: bool,
    /// For each side, the earliest state that may hold a write.
    first_writes: [StateId; 2],
    /// The offset at which each long range is compared.
    probes: FxHashMap<Range, Term>,
}

/// One moment of each side, at which someone looks at memory.
struct Observation {
    happens: Term,
    views: [View; 2],
    sites: [ChoiceId; 2],
    /// The callee leaves by unwinding, so the caller sees all that is not local.
    unwinds: Term,
    /// See [`crate::ir::memory::Effects::releases`].
    releases: bool,
    is_return: bool,
}

const SIDES: [Side; 2] = [Side::Source, Side::Target];

pub fn memory_differs<'a>(encoder: &mut Encoder, source: &mut Run<'a>, target: &mut Run<'a>) -> Result<Term, TooLarge> {
    let moves = |test: fn(&Type) -> bool| [source.body, target.body].into_iter().any(|body| accesses(body, test));
    let copies = |body: &Body| body.contains(&|node| matches!(node.op.memory(), Some(MemoryOp::Copy { .. })));
    let has_pointers = moves(|ty| ty.has_pointer()) || copies(source.body) || copies(target.body);
    let has_odd_sizes = moves(|ty| shape_of(ty) != 0);
    if !encoder.outside.worlds.are_replayable() {
        encoder.side = Side::Target;
        suspect_promises(encoder, source, target);
        suspect_accesses(encoder, source, target);
    }
    let mut observations = Vec::new();
    for [old, new] in pairs(&source.calls, &target.calls) {
        observations.push(at_call(encoder, target, old, new));
    }
    let views = [&mut *source, &mut *target].map(|run| view_of_caller(encoder, run.history()));
    observations.push(Observation {
        happens: source.returns,
        views,
        sites: [ChoiceId::ROOT; 2],
        unwinds: FALSE,
        releases: false,
        is_return: true,
    });
    let first_writes = [&mut *source, &mut *target]
        .map(|run| run.history().states.iter().take_while(|state| !matches!(state, State::Write(..))).count());
    let (runs, probes) = ([source, target], FxHashMap::default());
    let mut comparison = Comparison { encoder, runs, has_pointers, has_odd_sizes, first_writes, probes };
    comparison.suspect_smaller(&observations);
    let mut faults = Vec::new();
    for observation in observations.iter().filter(|it| it.happens != FALSE) {
        faults.push(comparison.lifetimes_differ(observation));
        faults.extend(comparison.bytes_differ(observation)?);
        comparison.encoder.spend(0)?;
    }
    Ok(encoder.terms.any(faults))
}

/// Whether it loads or stores a type that passes `test`.
fn accesses(body: &Body, test: fn(&Type) -> bool) -> bool {
    body.nodes.iter().any(|node| match node.op.memory() {
        Some(MemoryOp::Load(_)) => test(&node.ty),
        Some(MemoryOp::Store(_)) => test(&body[node.args[1]].ty),
        _ => false,
    })
}

fn at_call(encoder: &mut Encoder, target: &Run, old: &Call, new: &Call) -> Observation {
    let views = [old, new].map(|call| call.view.clone().expect("it has memory"));
    let happens = encoder.terms.and(old.happens, new.happens);
    if new.callee.effects.is_tail && !old.callee.effects.is_tail {
        let sees_stack = target.sees_stack(encoder, &views[1]);
        let sees_stack = encoder.terms.and(happens, sees_stack);
        encoder.suspect(sees_stack, TAIL_CALL);
    }
    let is_caught =
        old.callee.effects.never_unwinds || old.callee.is_invoked && encoder.outside.worlds.are_replayable();
    let unwinds = if is_caught { FALSE } else { encoder.terms.not(old.returns) };
    Observation {
        happens,
        views,
        sites: [old, new].map(|call| ChoiceId::ROOT.node(call.node.0)),
        unwinds,
        releases: old.callee.effects.releases,
        is_return: false,
    }
}

impl Run<'_> {
    pub(in crate::encode) fn sees_stack(&self, encoder: &mut Encoder, view: &View) -> Term {
        // A `va_list` may point to the variable arguments, which are in the frame.
        if self.body.contains(&|node| matches!(&node.op, Op::Call(it) if it.starts_va_list())) {
            return TRUE;
        }
        let locals = self.history.iter().flat_map(|history| &history.locals);
        locals.filter(|(_, it)| it.local.storage.is_in_frame()).fold(FALSE, |any, (&id, _)| {
            let id = id_term(&mut encoder.terms, id);
            let is_seen = view.reach.has_part_of(&mut encoder.terms, Permit::all(), id);
            encoder.terms.or(any, is_seen)
        })
    }
}

fn view_of_caller(encoder: &mut Encoder, history: &mut History) -> View {
    history.join_returns(&mut encoder.terms);
    let heap = history.locals.iter().filter(|(_, it)| it.local.storage == Storage::Heap);
    let captured = heap.map(|(&id, _)| (id, history.now.flags.get(Flag::Captured(id)))).collect();
    View {
        moment: history.now.clone(),
        reach: Rc::new(Reach { other: Permit::READ, inaccessible: Permit::empty(), captured, passed: Vec::new() }),
    }
}

impl Comparison<'_, '_> {
    /// `has` tells whether one side's reach has the thing, which is in the allocation `id`.
    fn is_seen(&mut self, observation: &Observation, id: Term, has: impl Fn(&mut Encoder, &Reach) -> Term) -> Term {
        let [old, new] = observation.views.each_ref().map(|view| has(self.encoder, &view.reach));
        let later = self.is_local_seen_later(observation, id);
        let terms = &mut self.encoder.terms;
        let (by_both, is_local) = (terms.and(old, new), is_local(terms, id));
        let by_caller = terms.and_not(observation.unwinds, is_local);
        let is_seen = terms.any([by_both, by_caller, later]);
        let has_ended = observation.views[0].moment.flags.has_ended(terms, id);
        let is_seen = terms.and_not(is_seen, has_ended);
        terms.and(observation.happens, is_seen)
    }

    /// By the caller once the callee has unwound, or by another thread. The interpreter shows neither.
    fn is_local_seen_later(&mut self, observation: &Observation, id: Term) -> Term {
        let (terms, source) = (&mut self.encoder.terms, &mut self.runs[0]);
        let is_local = is_local(terms, id);
        if is_local == FALSE || self.encoder.outside.worlds.are_replayable() {
            return FALSE;
        }
        let is_on_heap = source.has_storage(terms, id, |it| it == Storage::Heap);
        let by_caller = [observation.unwinds, is_on_heap, observation.views[0].reach.keeps(terms, id)];
        let is_published = if observation.releases { source.history().exposes(terms, id) } else { FALSE };
        let cases = [terms.all(by_caller), terms.and(is_local, is_published)];
        terms.any(cases)
    }

    fn sees_part_of(&mut self, observation: &Observation, id: Term, wanted: Permit) -> Term {
        self.is_seen(observation, id, |encoder, reach| reach.has_part_of(&mut encoder.terms, wanted, id))
    }

    /// The target must not have ended an allocation that is still in use, nor one whose address is known: another may then get that.
    fn lifetimes_differ(&mut self, observation: &Observation) -> Term {
        let mut differ = FALSE;
        for (&flag, &holds) in &observation.views[1].moment.flags.0 {
            if let Flag::Ended(id) = flag
                && holds != observation.views[0].moment.flags.get(flag)
            {
                let is_seen = self.sees_part_of(observation, id, Permit::all());
                let own = self.encoder.terms.and(is_seen, holds);
                differ = self.encoder.terms.or(differ, own);
                let terms = &mut self.encoder.terms;
                if known_id(terms, id).is_some_and(AllocationId::is_local) && !observation.is_return {
                    let has_ended = observation.views[0].moment.flags.has_ended(terms, id);
                    let is_exposed = self.runs[1].history().exposes(terms, id);
                    let conditions = [observation.happens, holds, terms.not(has_ended), is_exposed];
                    let is_shortened = terms.all(conditions);
                    self.encoder
                        .suspect(is_shortened, "may give a local's address to another, while the source's lives");
                }
            }
        }
        differ
    }

    fn suspect_smaller(&mut self, observations: &[Observation]) {
        let [old, new] = self.runs.each_mut().map(|run| &run.history().locals);
        let sizes = old
            .iter()
            .filter_map(|(&id, old)| Some((id, old.size, new.get(&id)?.size)).filter(|(_, old, new)| old != new));
        for (id, old, new) in Vec::from_iter(sizes) {
            let id = id_term(&mut self.encoder.terms, id);
            let mut is_seen = Vec::from_iter(observations.iter().map(|it| self.sees_part_of(it, id, Permit::all())));
            let terms = &mut self.encoder.terms;
            for (happens, reach) in &self.runs[1].history().asked {
                let is_read = reach.has_part_of(terms, Permit::READ, id);
                is_seen.push(terms.and(*happens, is_read));
            }
            let conditions = [terms.any(is_seen), terms.ult(new, old)];
            let is_smaller = self.encoder.terms.all(conditions);
            self.encoder.suspect(is_smaller, "hands on an allocation that is smaller than the source's");
        }
    }

    /// Each range that either side has written since the two were last compared there, with when it has.
    fn written(&mut self, observation: &Observation) -> IndexMap<Range, Term> {
        let (terms, mut ranges) = (&mut self.encoder.terms, IndexMap::new());
        let sides = self.runs.iter_mut().zip(&observation.views).zip(SIDES).zip(self.first_writes);
        for (((run, view), side), first_write) in sides {
            let (mut pending, mut seen) = (vec![(view.moment.state, false)], FxHashSet::default());
            let has_locals = !run.history().locals.is_empty();
            while let Some(next @ (state, is_past_barrier)) = pending.pop() {
                match &run.history().states[state] {
                    _ if state < first_write || is_past_barrier && !has_locals || !seen.insert(next) => {}
                    State::Entry => {}
                    State::Merge(ways) => pending.extend(ways.iter().map(|&(_, way)| (way, is_past_barrier))),
                    State::Call(before, clobber) => {
                        pending.push((*before, is_past_barrier || clobber.reach.is_barrier()))
                    }
                    State::Write(before, write) => {
                        pending.push((*before, is_past_barrier));
                        if !is_past_barrier || is_local(terms, write.pointer.at.id) != FALSE {
                            let when =
                                ranges.entry((write.pointer.at, write.length, write.alignment_bits)).or_insert(FALSE);
                            *when = terms.or(*when, write.happens);
                        }
                    }
                }
            }
            self.encoder.size.add(seen.len());
            let parameters = self.encoder.outside.memory.contract(side).parameters.iter().enumerate();
            for (position, parameter) in parameters.filter(|_| observation.is_return) {
                for range in &parameter.initializes {
                    let at = run.origin(terms, position).plus(terms, range.start);
                    ranges.insert((at, terms.constant_like(range.end - range.start, at.address), 0), TRUE);
                }
            }
        }
        ranges
    }

    fn bytes_differ(&mut self, observation: &Observation) -> Result<Vec<Term>, TooLarge> {
        let mut target_reader = Reader::at(observation.sites[1].observed(), true);
        let mut faults = Vec::new();
        for (number, (range, when)) in self.written(observation).into_iter().enumerate() {
            if self.sees_part_of(observation, range.0.id, Permit::READ) == FALSE {
                continue;
            }
            let (request, is_within) = self.request_for(range);
            let new = self.seen_by(observation, Side::Target, &mut target_reader, request)?;
            let site = observation.sites[0].observed().slot(number);
            let old = self.seen_in_source(observation, site, request)?;
            if old == new {
                continue;
            }
            let when = self.encoder.terms.and(when, is_within);
            let is_seen = (0..request.length).map(|byte| {
                let at = request.at.plus(&mut self.encoder.terms, byte.into());
                let is_seen =
                    self.is_seen(observation, at.id, |encoder, reach| reach.has(&mut encoder.terms, Permit::READ, at));
                self.encoder.terms.and(when, is_seen)
            });
            let is_seen = Vec::from_iter(is_seen);
            faults.extend(self.encoder.chunks_differ([&old, &new], &is_seen, [site, target_reader.site], request));
        }
        Ok(faults)
    }

    /// With the condition under which it is inside the range.
    fn request_for(&mut self, range @ (at, length, alignment_bits): Range) -> (Request, Term) {
        let encoder = &mut *self.encoder;
        let (request, is_within) =
            match number(&encoder.terms, length).filter(|length| (1..=LONGEST_WHOLE).contains(length)) {
                Some(length) => (Request::plain(at, length as u32, alignment_bits), TRUE),
                None => {
                    let probe = *self.probes.entry(range).or_insert_with(|| {
                        let probe = encoder.terms.fresh(encoder.terms.width(length));
                        encoder.choose_late(probe);
                        probe
                    });
                    let terms = &mut encoder.terms;
                    let address = Sum::of(terms, [(at.address, 1), (probe, 1)]).term(terms, terms.width(probe));
                    (Request::plain(Location { address, ..at }, 1, 0), terms.ult(probe, length))
                }
            };
        let provenances = if self.has_pointers { Provenances::All } else { Provenances::None };
        let shape = if self.has_odd_sizes && !encoder.outside.worlds.are_replayable() { u32::MAX } else { 0 };
        (Request { provenances, shape, ..request }, is_within)
    }

    /// Each byte is seen on its own. A proof may hold the source to one read for all, and a counterexample may not.
    fn seen_in_source(
        &mut self,
        observation: &Observation,
        site: ChoiceId,
        request: Request,
    ) -> Result<Chunk, TooLarge> {
        let whole = self.seen_by(observation, Side::Source, &mut Reader::at(site, true), request)?;
        if !self.encoder.outside.worlds.are_replayable() || whole.marks.iter().all(|marks| marks.varies == FALSE) {
            return Ok(whole);
        }
        let bytes = (0..request.length).map(|byte| {
            let part = request.part(&mut self.encoder.terms, byte..byte + 1);
            self.seen_by(observation, Side::Source, &mut Reader::at(site.lane(byte as usize), true), part)
        });
        let bytes = bytes.collect::<Result<Vec<_>, _>>()?;
        Ok(self.encoder.joined(&bytes))
    }

    fn seen_by(
        &mut self,
        observation: &Observation,
        side: Side,
        reader: &mut Reader,
        request: Request,
    ) -> Result<Chunk, TooLarge> {
        let position = usize::from(side == Side::Target);
        let (encoder, run, moment) =
            (&mut *self.encoder, &mut self.runs[position], &observation.views[position].moment);
        encoder.side = side;
        let mut chunk = run.fetch(encoder, reader, moment.state, request)?;
        let memory = encoder.outside.memory.clone();
        for (number, parameter) in memory.contract(side).parameters.iter().enumerate() {
            let ends_on_return =
                observation.is_return && (parameter.is_dead_on_return || !parameter.initializes.is_empty());
            for (byte, marks) in (0..).zip(&mut chunk.marks).filter(|_| ends_on_return) {
                let at = request.at.plus(&mut encoder.terms, byte);
                if !parameter.initializes.is_empty() {
                    let awaits = run.awaits_initialising(encoder, moment, (number, parameter), at);
                    (marks.is_blank, marks.poison) =
                        (encoder.terms.or(marks.is_blank, awaits), encoder.terms.and_not(marks.poison, awaits));
                }
                if parameter.is_dead_on_return {
                    let is_written = run.is_written(encoder, moment.state, at, Some(parameter.tag));
                    marks.poison = encoder.terms.or(marks.poison, is_written);
                }
            }
        }
        Ok(chunk)
    }
}

impl Encoder {
    /// One fault for each run of bytes that are marked alike, so that words stay whole.
    fn chunks_differ(
        &mut self,
        [old, new]: [&Chunk; 2],
        is_seen: &[Term],
        sites: [ChoiceId; 2],
        request: Request,
    ) -> Vec<Term> {
        let place = |site: ChoiceId| {
            let read = site.slot(request.at.address.number()).slot(request.at.id.number());
            Place { read, once: ChoiceId::ONCE, live: true }
        };
        self.side = Side::Target;
        let any = |encoder: &mut Encoder| {
            let byte = encoder.choice(sites[1].blank(), true, Width::Fixed(8), None);
            encoder.terms.concat_all(&vec![byte; request.length as usize])
        };
        let read_new = self.settled(new, any, place(sites[1]));
        self.side = Side::Source;
        // A blank byte of the source needs no read, as it allows any.
        let unblank = Chunk { marks: old.marks.iter().map(|&it| Marks { is_blank: FALSE, ..it }).collect(), ..*old };
        let read_old = self.settled(&unblank, |_| FALSE, place(sites[0]));
        self.compared.push((read_old.bits, read_new.bits));

        let mut faults = Vec::new();
        let each = (0..old.marks.len()).map(|byte| {
            let (old, new) = (old.marks[byte], new.marks[byte]);
            (is_seen[byte], old.poison, old.is_blank, new.poison)
        });
        let mut start = 0;
        for run in Vec::from_iter(each).chunk_by(|a, b| a == b) {
            let ((is_seen, old_poison, is_blank, new_poison), range) = (run[0], start..start + run.len() as u32);
            start = range.end;
            let [own, other] = [&read_old, &read_new].map(|chunk| self.bytes_in(chunk, range.clone()).bits);
            let mut differ = self.terms.ne(own, other);
            for byte in range.map(|byte| byte as usize) {
                let marks_differ = self.marks_differ(old.marks[byte], new.marks[byte], is_seen);
                differ = self.terms.or(differ, marks_differ);
            }
            let terms = &mut self.terms;
            let differ = terms.and_not(differ, is_blank);
            let is_more_poison = if old_poison == new_poison { FALSE } else { new_poison };
            let conditions = [is_seen, terms.not(old_poison), terms.or(is_more_poison, differ)];
            faults.push(terms.all(conditions));
        }
        faults
    }

    /// Whether two bytes differ in provenance. What LangRef leaves open between numbers and pointers is a suspicion.
    fn marks_differ(&mut self, old: Marks, new: Marks, is_seen: Term) -> Term {
        let tag =
            |encoder: &mut Encoder, marks: Marks| encoder.terms.slice(marks.provenance, ALLOCATION_BITS, TAG_BITS);
        let [old_tag, new_tag] = [old, new].map(|marks| tag(self, marks));
        self.suspect_leak(is_seen, [(old.poison, old_tag), (new.poison, new_tag)]);
        let terms = &mut self.terms;
        let [old_has_one, new_has_one] = [old, new].map(|marks| terms.is_nonzero(marks.provenance));
        let is_stored_pointer =
            |terms: &mut Terms, marks: Marks, has_one: Term| terms.and_not(has_one, marks.is_outside);
        let (was_pointer, is_pointer) =
            (is_stored_pointer(terms, old, old_has_one), is_stored_pointer(terms, new, new_has_one));
        let puns = [
            terms.and(was_pointer, new.is_number),
            terms.and(old.is_number, is_pointer),
            terms.ne(old.shape, new.shape),
        ];
        let conditions = [is_seen, terms.not(old.poison), terms.not(old.is_blank), terms.any(puns)];
        let puns = terms.all(conditions);
        let conditions = [old_has_one, terms.not(new.is_number), terms.ne(old.provenance, new.provenance)];
        let differ = terms.all(conditions);
        self.suspect(puns, "writes bytes as another type, where LangRef does not say that this is the same");
        differ
    }
}
