//! Small memories, drawn at random, for the interpreter to run a rewrite in.

use num_bigint::BigUint;

use crate::eval::{Allocation, Byte, Datum, Location, Pointer, World};
use crate::ir::memory::{AllocationId, Memory, MemoryOp};
use crate::ir::{Rewrite, Space};

/// How many the caller provides. They are few, so that pointers often meet.
const ALLOCATIONS: u16 = 3;
const SIZES: [u64; 8] = [4, 8, 16, 32, 32, 64, 64, 64];
const OFFSETS: [u64; 12] = [0, 0, 0, 0, 0, 0, 1, 2, 4, 4, 8, 16];
/// From the start of one allocation to that of the next.
const STRIDE: u64 = 0x1000;
const POINTER_BYTES: u64 = 8;
/// The callees that write.
const WRITERS: usize = 3;

pub struct Sample {
    pub world: World,
    /// Where pointers from outside may point.
    starts: Vec<Location>,
}

impl Sample {
    pub fn of(rewrite: &Rewrite, rng: &mut fastrand::Rng) -> Sample {
        Sample::with_room(rewrite, 0, rng)
    }

    /// Each of the caller's allocations goes on for `room` more bytes, which are zero.
    pub fn with_room(rewrite: &Rewrite, room: u64, rng: &mut fastrand::Rng) -> Sample {
        let mut sample = Sample { world: World::default(), starts: Vec::new() };
        let Some(memory) = &rewrite.memory else { return sample };
        let globals = memory.each_global().map(|(id, global)| (id, global.size));
        let first = memory.globals.len() as u16 + 1;
        let given = Vec::from_iter(
            (first..first + ALLOCATIONS).map(|id| (AllocationId(id), SIZES[rng.usize(..SIZES.len())] + room)),
        );
        let mut next = STRIDE;
        let mut place = |id: AllocationId, size: u64, is_heap: bool| {
            let start = next;
            next += (size + 1).next_multiple_of(STRIDE);
            sample.world.allocations.insert(id, Allocation { start, size, is_heap, ..Allocation::default() });
            Location { allocation: id, address: start }
        };
        let starts =
            Vec::from_iter(globals.chain(given).map(|(id, size)| place(id, size, id.0 >= first && rng.bool())));
        // A local has one address on both sides.
        for body in [&rewrite.source, &rewrite.target] {
            body.visit(&mut |node| {
                if let Some(MemoryOp::Allocate(local)) = node.op.memory() {
                    place(local.id, 0, false);
                }
            });
        }
        sample.starts = starts;
        for start in sample.starts.clone() {
            let size = sample.world.allocations[&start.allocation].size.min(SIZES[SIZES.len() - 1]);
            for (writer, offset) in (0..=WRITERS).flat_map(|it| (0..size).step_by(8).map(move |offset| (it, offset))) {
                if writer == 0 || rng.bool() {
                    let bytes = sample.word(memory, rng).into_iter().zip(offset..size);
                    sample.world.bytes.extend(bytes.map(|(byte, offset)| ((writer, start.plus(offset)), byte)));
                }
            }
        }
        sample
    }

    pub fn pointer(&self, space: Space, rng: &mut fastrand::Rng) -> BigUint {
        Pointer { at: self.location(rng), tag: 0 }.bits(space)
    }

    pub fn location(&self, rng: &mut fastrand::Rng) -> Location {
        match rng.choice(&self.starts) {
            Some(start) if rng.u8(..16) > 0 => start.plus(OFFSETS[rng.usize(..OFFSETS.len())]),
            _ => Location::default(),
        }
    }

    /// A pointer, or else numbers that are often small.
    fn word(&self, memory: &Memory, rng: &mut fastrand::Rng) -> Vec<Byte> {
        if rng.u8(..4) == 0 {
            let Location { allocation, address } = self.location(rng);
            let numbers = if memory.is_big_endian { address.to_be_bytes() } else { address.to_le_bytes() };
            let mut bytes = numbers.map(Byte::number);
            bytes[0].provenance = allocation;
            return bytes.into();
        }
        let is_small = rng.bool();
        let byte = |position: u64| match rng.u8(..64) {
            0 if !memory.holds_only_numbers => Byte { datum: Datum::Poison, ..Byte::number(0) },
            _ if is_small => Byte::number(if position.is_multiple_of(4) { rng.u8(..4) } else { 0 }),
            _ => Byte::number(rng.u8(..)),
        };
        (0..POINTER_BYTES).map(byte).collect()
    }
}
