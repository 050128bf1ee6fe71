//! A counterexample's memory, in the words that `run --memory` takes.

use std::collections::{BTreeMap, BTreeSet};

use num_traits::ToPrimitive;

use super::names::Names;
use crate::eval::{Allocation, Byte, Datum, Footprint, Location, Pointer, Seen, Snapshot, World};
use crate::ir::Rewrite;
use crate::ir::memory::{AllocationId, Memory};

/// Each allocation that `is_shown` picks, then the bytes that the runs have read.
pub fn statements(
    rewrite: &Rewrite,
    world: &World,
    footprints: &[&Footprint],
    names: &Names,
    is_shown: impl Fn(AllocationId) -> bool,
) -> Vec<String> {
    let Some(memory) = &rewrite.memory else { return Vec::new() };
    let all: BTreeMap<_, _> = footprints.iter().rev().flat_map(|footprint| &footprint.allocations).collect();
    let allocations = all
        .into_iter()
        .filter(|(id, _)| is_shown(**id))
        .map(|(&id, allocation)| describe(memory, names, id, allocation));
    let read = BTreeSet::from_iter(footprints.iter().flat_map(|footprint| &footprint.bytes));
    let is_known = |at: Location| memory.global(at.allocation).is_some_and(|it| it.constant_bytes().is_some());
    let bytes = read
        .into_iter()
        .filter(|(_, at)| !is_known(*at))
        .map(|key| (*key, world.bytes.get(key).cloned().unwrap_or(Byte::number(0))));
    allocations.chain(runs_of(rewrite, names, bytes.collect())).collect()
}

fn describe(memory: &Memory, names: &Names, id: AllocationId, allocation: &Allocation) -> String {
    let ((name, origin), global) = (names.name(id), memory.global(id));
    let is_given = global.is_none() && !id.is_local();
    let low = allocation.start.wrapping_sub(origin) as i64;
    let parts = [
        (is_given || global.is_some_and(|it| it.size != allocation.size))
            .then(|| format!("{low}..{}", low.wrapping_add_unsigned(allocation.size))),
        Some(format!("at {origin:#x}")),
        (is_given && allocation.is_constant).then(|| "constant".to_owned()),
        allocation
            .freed_by
            .map(|call| format!("freed by {call}"))
            .or((is_given && allocation.is_heap).then(|| "heap".to_owned())),
    ];
    format!("{name}: {}", Vec::from_iter(parts.into_iter().flatten()).join(", "))
}

/// The bytes that a run leaves for its caller.
pub fn written(rewrite: &Rewrite, names: &Names, snapshot: &Snapshot) -> Vec<String> {
    let byte = |seen: Seen| {
        let datum =
            seen.bits.map_or(Datum::Poison, |bits| if seen.is_blank { Datum::Undef } else { Datum::Bits(bits.into()) });
        Byte { datum, provenance: seen.provenance().unwrap_or_default() }
    };
    runs_of(rewrite, names, snapshot.written().map(|(at, seen)| ((0, at), byte(seen))).collect())
}

/// One statement for each run of consecutive bytes.
fn runs_of(rewrite: &Rewrite, names: &Names, bytes: Vec<((usize, Location), Byte)>) -> Vec<String> {
    let space = rewrite.leaf_types().iter().find_map(|ty| ty.space());
    let runs = bytes.chunk_by(|((writer, at), _), (next, _)| (*writer, at.plus(1)) == *next).map(|mut run| {
        let ((writer, start), mut items) = (run[0].0, Vec::new());
        while let [(_, first), ..] = run {
            let whole = space
                .filter(|_| first.provenance != AllocationId::NONE)
                .and_then(|space| run.get(..space.width as usize / 8));
            let pointer = whole.and_then(|whole| pointer_in(whole.iter().map(|(_, byte)| byte), rewrite.big_endian));
            items.push(
                pointer.map_or_else(|| show_byte(names, first), |pointer| format!("&{}", names.word(pointer.at))),
            );
            run = &run[pointer.and(whole).map_or(1, <[_]>::len)..];
        }
        let call = if writer == 0 { String::new() } else { format!("call {writer}: ") };
        format!("{call}{} = {}", names.word(start), items.join(" "))
    });
    runs.collect()
}

fn pointer_in<'b>(bytes: impl Iterator<Item = &'b Byte> + Clone, is_big_endian: bool) -> Option<Pointer> {
    let number = |(position, byte): (usize, &Byte)| match &byte.datum {
        Datum::Bits(bits) if position == 0 || byte.provenance == AllocationId::NONE => bits.to_u64(),
        _ => None,
    };
    let mut high_first: Vec<u64> = bytes.clone().enumerate().map(number).collect::<Option<_>>()?;
    if !is_big_endian {
        high_first.reverse();
    }
    Some(Pointer::to(
        bytes.into_iter().next()?.provenance,
        high_first.into_iter().fold(0, |address, byte| address << 8 | byte),
    ))
}

fn show_byte(names: &Names, byte: &Byte) -> String {
    match &byte.datum {
        Datum::Bits(bits) if byte.provenance == AllocationId::NONE => format!("{bits:02x}"),
        Datum::Bits(bits) => format!("{bits:02x}({})", names.name(byte.provenance).0),
        Datum::Poison => "poison".to_owned(),
        Datum::Undef | Datum::OneOf(_) => "undef".to_owned(),
    }
}

/// A byte that differs, in a sentence.
pub fn in_words(names: &Names, seen: Seen) -> String {
    match (seen.bits, seen.provenance().filter(|id| *id != AllocationId::NONE)) {
        (None, _) => "poison".to_owned(),
        _ if seen.is_blank => "undef".to_owned(),
        (Some(bits), None) => format!("{bits:#04x}"),
        (Some(bits), Some(id)) => format!("{bits:#04x} (the start of a pointer into `{}`)", names.name(id).0),
    }
}
