//! Accesses that the target adds or drops, whose harm shows in no byte that is compared.

use super::history::{Touch, stands_for_loop};
use crate::encode::Encoder;
use crate::encode::execute::Run;
use crate::ir::memory::{ParameterContract, Permit};
use crate::ir::{Op, Side};
use crate::term::{FALSE, TRUE, Terms};

pub(super) fn suspect_accesses(encoder: &mut Encoder, source: &mut Run, target: &mut Run) {
    suspect_idle_stores(encoder, source, target);
    suspect_other_pointers(encoder, source, target);
    suspect_padding(encoder, source, target);
}

/// A store that leaves its bytes as they were can still break a promise, and so can the lack of one.
fn suspect_idle_stores(encoder: &mut Encoder, source: &mut Run, target: &mut Run) {
    let has_call = target.body.contains(&|node| matches!(node.op, Op::Call(_)));
    let (has_loop, memory) = (target.body.contains(&stands_for_loop), encoder.outside.memory.clone());
    let parameters = Vec::from_iter(memory.contract(Side::Target).parameters.iter().take(target.inputs.len()));
    let is_parameter = |it: &ParameterContract| has_call && parameters.iter().any(|own| own.tag == it.tag);
    let (old, new) = (&source.history().touches, &target.history().touches);
    let [old_writes, new_writes] = [old, new].map(|all| Vec::from_iter(all.iter().filter(|it| it.writes)));
    let binding = Vec::from_iter(new.iter().filter(|it| !it.writes && it.metadata.binds_all_accesses));
    for write in &new_writes {
        let mut is_felt = vec![encoder.is_based_on(write.pointer, |it| is_parameter(it) && it.minds_any_store())];
        if is_felt[0] == FALSE && binding.is_empty() {
            continue;
        }
        // The run has only one iteration, and the load may be in another.
        is_felt.extend((has_loop && !binding.is_empty()).then_some(TRUE));
        let exceeds = write.exceeds(&mut encoder.terms, &old_writes);
        for read in binding.iter().filter(|_| exceeds != FALSE) {
            let overlaps = write.overlaps(&mut encoder.terms, read);
            is_felt.push(encoder.terms.and(read.happens, overlaps));
        }
        let is_felt = encoder.terms.any(is_felt);
        let is_added = encoder.terms.and(is_felt, exceeds);
        encoder.suspect(is_added, "adds a store that a promise, such as `noalias`, may not allow");
        encoder.size.add(old.len());
    }
    // Until the function has written them, such bytes are poison to a callee too.
    let hides_bytes = |it: &ParameterContract| !it.initializes.is_empty() || !it.permit.contains(Permit::READ);
    for write in &old_writes {
        let is_needed = encoder.is_based_on(write.pointer, |it| is_parameter(it) && hides_bytes(it));
        if is_needed != FALSE {
            let alike = Vec::from_iter(new_writes.iter().copied().filter(|it| it.pointer.tag == write.pointer.tag));
            let exceeds = write.exceeds(&mut encoder.terms, &alike);
            let is_dropped = encoder.terms.and(is_needed, exceeds);
            encoder.suspect(is_dropped, "drops a store through an `initializes` or `writeonly` pointer, beside a call");
            encoder.size.add(new.len());
        }
    }
}

/// Whether a callee may get a pointer with this tag, and what it may then do with it.
fn lent_with(terms: &mut Terms, target: &Run, tag: u8) -> Permit {
    let history = target.history.as_ref().expect("it has memory");
    let of_calls = target.calls.iter().filter_map(|call| Some(&call.view.as_ref()?.reach));
    let (mut permit, is_captured) = (Permit::empty(), history.captured_tags.contains(&tag));
    for reach in of_calls.chain(history.asked.iter().map(|(_, reach)| reach)) {
        permit |= if is_captured { reach.other } else { Permit::empty() };
        let passed = reach.passed.iter().filter(|(pointer, _)| terms.equals(pointer.tag, tag) != FALSE);
        permit = passed.fold(permit, |permit, (_, effects)| permit | effects.permit);
    }
    permit
}

/// A callee's accesses through a `noalias` parameter clash with the function's own through any other pointer.
fn suspect_other_pointers(encoder: &mut Encoder, source: &mut Run, target: &mut Run) {
    let memory = encoder.outside.memory.clone();
    let parameters = memory.contract(Side::Target).parameters.iter().take(target.inputs.len()).enumerate();
    for (position, parameter) in parameters.filter(|(_, it)| it.is_noalias) {
        let terms = &mut encoder.terms;
        let (lent, origin) = (lent_with(terms, target, parameter.tag), target.origin(terms, position));
        let old = &source.history().touches;
        let is_felt = |it: &&Touch| lent.contains(Permit::WRITE) || it.writes && !lent.is_empty();
        for touch in target.history().touches.iter().filter(is_felt) {
            let terms = &mut encoder.terms;
            let is_alike = |it: &&Touch| it.pointer.tag == touch.pointer.tag && (it.writes || !touch.writes);
            let (is_near, is_own) =
                (terms.eq(touch.pointer.at.id, origin.id), terms.equals(touch.pointer.tag, parameter.tag));
            let mut clashes = terms.and_not(is_near, is_own);
            if clashes != FALSE {
                let exceeds = touch.exceeds(terms, &Vec::from_iter(old.iter().filter(is_alike)));
                clashes = terms.and(clashes, exceeds);
            }
            // A load of bytes that the source never touches is only speculated.
            if clashes != FALSE && !touch.writes {
                let own = Vec::from_iter(old.iter().filter(|it| terms.equals(it.pointer.tag, parameter.tag) != FALSE));
                let overlaps = Vec::from_iter(own.iter().map(|it| touch.overlaps(terms, it)));
                let is_used = terms.any(overlaps);
                clashes = terms.and(clashes, is_used);
            }
            encoder.suspect(clashes, "has an access that a callee's use of a `noalias` pointer may not allow");
            encoder.size.add(old.len());
        }
    }
}

/// All stores have the same padding here, so the target may see it only where the source does.
fn suspect_padding(encoder: &mut Encoder, source: &mut Run, target: &mut Run) {
    let is_whole_read = |it: &&Touch| !it.writes && !it.is_odd_sized;
    let (old, new) = (Vec::from_iter(source.history().touches.iter().filter(is_whole_read)), &target.history().touches);
    for write in new.iter().filter(|it| it.writes && it.is_odd_sized) {
        for read in new.iter().filter(is_whole_read) {
            let overlaps = read.overlaps(&mut encoder.terms, write);
            if overlaps != FALSE {
                let conditions = [write.happens, overlaps, read.exceeds(&mut encoder.terms, &old)];
                let sees_padding = encoder.terms.all(conditions);
                encoder.suspect(sees_padding, "reads a value that fills no whole bytes as another type");
            }
            encoder.size.add(old.len());
        }
    }
}
