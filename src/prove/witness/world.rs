//! A model's memory, as the interpreter takes it.

use num_traits::ToPrimitive;

use crate::encode::GivenWorld;
use crate::eval::{Allocation, Byte, Datum, Location, World};
use crate::ir::memory::AllocationId;
use crate::term::{Program, Term, Terms};

pub fn terms_of(given: &GivenWorld) -> impl Iterator<Item = Term> {
    let allocations = given
        .allocations
        .iter()
        .flat_map(|it| [it.id, it.start, it.end, it.is_constant, it.is_heap, it.is_freed, it.freed_by, it.fails]);
    let bytes = given.bytes.iter().flat_map(|it| [it.id, it.address, it.bits, it.poison, it.undef]);
    allocations.chain(bytes).chain(given.provenances.iter().flat_map(|it| [it.id, it.address, it.provenance]))
}

/// `program` has been run on the model.
pub fn world_of(given: &GivenWorld, terms: &Terms, program: &Program) -> World {
    let number = |term: Term| program.value(term).to_u64().expect("it is narrow");
    let id = |term: Term| AllocationId(number(term) as u16);
    let mut world = World::default();
    // What is looked up for a pointer that turns out to be into a local says nothing of that local.
    for it in given.allocations.iter().filter(|it| !id(it.id).is_local() || terms.as_const(it.id).is_some()) {
        let allocation = Allocation {
            start: if program.holds(it.fails) { 0 } else { number(it.start) },
            size: number(it.end).wrapping_sub(number(it.start)),
            is_constant: program.holds(it.is_constant),
            is_heap: program.holds(it.is_heap),
            freed_by: program.holds(it.is_freed).then(|| number(it.freed_by) as usize),
        };
        world.allocations.entry(id(it.id)).or_insert(allocation);
    }
    world.allocations.remove(&AllocationId::NONE);
    for it in &given.bytes {
        let datum = match () {
            _ if program.holds(it.poison) => Datum::Poison,
            _ if program.holds(it.undef) => Datum::Undef,
            _ => Datum::Bits(program.value(it.bits).clone()),
        };
        let at = Location { allocation: id(it.id), address: number(it.address) };
        world.bytes.entry((it.writer, at)).or_insert(Byte { datum, provenance: AllocationId::NONE });
    }
    for it in &given.provenances {
        let at = Location { allocation: id(it.id), address: number(it.address) };
        world.bytes.entry((it.writer, at)).and_modify(|byte| byte.provenance = id(it.provenance));
    }
    world
}
