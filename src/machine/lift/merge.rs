//! Joins paths. Where two that one branch parted meet again, each value that differs is one `select` on its condition.

use std::collections::BTreeSet;

use super::lifter::{Lifter, Path, State};
use crate::ir::{LaneOp, Type, Value};
use crate::machine::graph::Byte;

/// The halves of a `ymm` register are chosen apart, since most code touches only the low one.
const WIDEST_CHOICE: usize = 16;

fn shared_length(a: &Path, b: &Path) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

impl Lifter<'_, '_> {
    /// No two of the paths can both be taken. `select` takes a condition and what to choose between.
    pub fn merged<T>(
        &mut self,
        mut all: Vec<(Path, T)>,
        select: impl Fn(&mut Self, Value, T, T) -> T,
    ) -> Option<(Path, T)> {
        all.sort_by(|(a, _), (b, _)| a.cmp(b));
        while let Some(at) = (1..all.len()).max_by_key(|&at| shared_length(&all[at - 1].0, &all[at].0)) {
            let ((second_path, second), (mut path, first)) = (all.remove(at), all.remove(at - 1));
            let shared = shared_length(&path, &second_path);
            let [own, other] = [&path, &second_path].map(|path| self.graph.all(path[shared..].iter().copied()));
            path.truncate(shared);
            if self.graph.not(own) != other {
                path.push(self.graph.binary(LaneOp::Or, own, other));
            }
            all.insert(at - 1, (path, select(self, own, first, second)));
        }
        all.pop()
    }

    pub fn select_state(&mut self, condition: Value, mut then: State, mut otherwise: State) -> State {
        for (own, other) in then.registers.values_mut().zip(otherwise.registers.values()) {
            let parts = own.chunks(WIDEST_CHOICE).zip(other.chunks(WIDEST_CHOICE));
            *own = parts.flat_map(|(own, other)| self.graph.select_bytes(condition, own, other)).collect();
        }
        let places: BTreeSet<(usize, i64)> = then.memory.keys().chain(otherwise.memory.keys()).copied().collect();
        let pairs = places.into_iter().map(|place| {
            (
                place,
                [&mut then, &mut otherwise]
                    .map(|state| state.memory.remove(&place).unwrap_or_else(|| self.unwritten_byte(place))),
            )
        });
        let pairs: Vec<((usize, i64), [Byte; 2])> = pairs.collect();
        let runs = pairs.chunk_by(|((region, offset), lower), (place, upper)| {
            *place == (*region, offset + 1) && (upper[0].follows(lower[0]) || upper[1].follows(lower[1]))
        });
        for run in runs {
            let [own, other] = [0, 1].map(|side| Vec::from_iter(run.iter().map(|(_, bytes)| bytes[side])));
            then.memory
                .extend(run.iter().map(|(place, _)| *place).zip(self.graph.select_bytes(condition, &own, &other)));
        }
        then
    }

    fn unwritten_byte(&mut self, place: (usize, i64)) -> Byte {
        let byte = Byte { value: self.graph.input("memory that was never written", Type::int(8)), index: 0 };
        self.unwritten.push((place, byte));
        byte
    }
}
