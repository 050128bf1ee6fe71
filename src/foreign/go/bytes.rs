//! Memory, and the bytes of values. Each is a chain of writes to bytes of which nothing is known.

use rustc_hash::FxHashMap;

use crate::foreign::case::Case;
use crate::foreign::linear;
use crate::ir::{IntPredicate, LaneOp, Type, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Version(pub usize);

#[derive(Clone, Copy)]
pub struct Range {
    pub start: Value,
    pub size: Value,
}

#[derive(Clone, Copy)]
enum Step {
    /// With whether the compiler has found that every byte is zero.
    Unknown(Option<Value>),
    Written {
        before: Version,
        at: Value,
        value: Value,
        is_big_endian: bool,
    },
    Cleared {
        before: Version,
        range: Range,
    },
    Copied {
        before: Version,
        range: Range,
        from: Version,
        start: Value,
    },
}

#[derive(Default)]
pub struct Bytes {
    /// Each with whether it is the program's memory.
    steps: Vec<(Step, bool)>,
    /// Where each value that was read came from. To write it is to copy those bytes.
    origins: FxHashMap<Value, (Version, Value)>,
}

impl Range {
    pub fn contains(self, case: &mut Case, address: Value) -> Value {
        let offset = linear::difference(&mut case.graph, address, self.start);
        case.graph.compare(IntPredicate::Ult, offset, self.size)
    }
}

impl Bytes {
    pub fn unknown(&mut self, is_memory: bool) -> Version {
        self.steps.push((Step::Unknown(None), is_memory));
        Version(self.steps.len() - 1)
    }

    pub fn version(&self, number: usize) -> Option<Version> {
        (number < self.steps.len()).then_some(Version(number))
    }

    pub fn is_memory(&self, version: Version) -> bool {
        self.steps[version.0].1
    }

    fn after(&mut self, before: Version, step: Step) -> Version {
        self.steps.push((step, self.is_memory(before)));
        Version(self.steps.len() - 1)
    }

    /// What an analysis answers. For bytes that were unknown, `true` makes them zero.
    pub fn found_zero(&mut self, case: &mut Case, version: Version) -> Value {
        let mut answer = || case.graph.input("found to be zero", Type::int(1));
        if let Step::Unknown(found) = &mut self.steps[version.0].0 {
            *found.get_or_insert_with(answer)
        } else {
            answer()
        }
    }

    pub fn write(&mut self, case: &mut Case, before: Version, at: Value, value: Value, is_big_endian: bool) -> Version {
        let Some(&(from, start)) = self.origins.get(&value) else {
            return self.after(before, Step::Written { before, at, value, is_big_endian });
        };
        let size = case.graph.literal(case.graph.bits(value) / 8, &case.graph.ty(at).clone());
        self.copy(before, Range { start: at, size }, from, start)
    }

    pub fn clear(&mut self, before: Version, range: Range) -> Version {
        self.after(before, Step::Cleared { before, range })
    }

    pub fn copy(&mut self, before: Version, range: Range, from: Version, start: Value) -> Version {
        self.after(before, Step::Copied { before, range, from, start })
    }

    pub fn read(&mut self, case: &mut Case, version: Version, at: Value, bits: u32, is_big_endian: bool) -> Value {
        if let Step::Written { at: start, value, .. } = self.steps[version.0].0
            && (start, case.graph.bits(value)) == (at, bits)
        {
            return value;
        }
        let mut whole = case.graph.literal(0, &Type::int(bits));
        for offset in 0..bits / 8 {
            let address = case.graph.with_number(LaneOp::Add, at, offset);
            let byte = self.byte(case, version, address);
            let byte = case.graph.resize(byte, bits, false);
            let placed = case.graph.with_number(LaneOp::Shl, byte, place(offset, bits, is_big_endian));
            whole = case.graph.binary(LaneOp::Or, whole, placed);
        }
        self.origins.entry(whole).or_insert((version, at));
        whole
    }

    pub fn byte(&self, case: &mut Case, version: Version, address: Value) -> Value {
        let zero = case.graph.literal(0, &Type::int(8));
        let choose =
            |case: &mut Case, is_inside: Value, inside: &dyn Fn(&mut Case) -> Value, before: Version| match case
                .truth_of(is_inside)
            {
                Some(true) => inside(case),
                Some(false) => self.byte(case, before, address),
                None => {
                    let (inside, outside) = (inside(case), self.byte(case, before, address));
                    case.graph.select(is_inside, inside, outside)
                }
            };
        stacker::maybe_grow(64 << 10, 1 << 20, || match self.steps[version.0].0 {
            Step::Unknown(found_zero) => {
                let address = linear::sum(&mut case.graph, &[(address, 1)]);
                let byte = case.apply_unknown(&format!("a byte of {}", version.0), &[address], &Type::int(8));
                found_zero.map_or(byte, |is_zero| case.graph.select(is_zero, zero, byte))
            }
            Step::Written { before, at, value, is_big_endian } => {
                let size = case.graph.literal(case.graph.bits(value) / 8, &case.graph.ty(at).clone());
                let is_inside = Range { start: at, size }.contains(case, address);
                let offset = linear::difference(&mut case.graph, address, at);
                choose(case, is_inside, &|case| byte_of(case, value, offset, is_big_endian), before)
            }
            Step::Cleared { before, range } => {
                let is_inside = range.contains(case, address);
                choose(case, is_inside, &|_| zero, before)
            }
            Step::Copied { before, range, from, start } => {
                let is_inside = range.contains(case, address);
                let source = linear::sum(&mut case.graph, &[(address, 1), (range.start, -1), (start, 1)]);
                choose(case, is_inside, &|case| self.byte(case, from, source), before)
            }
        })
    }
}

/// The lowest bit of the byte at `offset`.
fn place(offset: u32, bits: u32, is_big_endian: bool) -> u32 {
    if is_big_endian { bits - 8 - 8 * offset } else { 8 * offset }
}

fn byte_of(case: &mut Case, value: Value, offset: Value, is_big_endian: bool) -> Value {
    let (bits, graph) = (case.graph.bits(value), &mut case.graph);
    let each = Vec::from_iter((0..bits / 8).map(|at| {
        let shifted = graph.with_number(LaneOp::LShr, value, place(at, bits, is_big_endian));
        (graph.equals(offset, at), graph.resize(shifted, 8, false))
    }));
    each[1..].iter().fold(each[0].1, |otherwise, &(is_there, byte)| graph.select(is_there, byte, otherwise))
}
