//! Registers and memory hold bytes of values, so that what is read back whole is the value that was written.

use super::nodes::{Graph, bits_of, lanes_of};
use crate::ir::{LaneOp, Op, Type, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Byte {
    pub value: Value,
    /// From the least significant.
    pub index: usize,
}

impl Byte {
    /// Whether it is the next byte of the same value.
    pub fn follows(self, lower: Byte) -> bool {
        self == Byte { index: lower.index + 1, ..lower }
    }
}

fn integer(bytes: usize) -> Type {
    Type::int(8 * bytes as u32)
}

fn size(ty: &Type) -> usize {
    ty.lane_count() * bits_of(ty) as usize / 8
}

impl Graph {
    /// The lowest first.
    pub fn bytes(&self, value: Value) -> Vec<Byte> {
        (0..size(self.ty(value))).map(|index| Byte { value, index }).collect()
    }

    pub fn constant_byte(&mut self, number: u8) -> Byte {
        Byte { value: self.literal(number, &Type::int(8)), index: 0 }
    }

    /// The first of `bytes`, as a value of this type.
    pub fn assemble(&mut self, bytes: &[Byte], ty: &Type) -> Value {
        let joined = self.join(&bytes[..size(ty)]);
        self.bitcast(joined, ty.clone())
    }

    /// A value of any type that has these bytes.
    pub fn join(&mut self, bytes: &[Byte]) -> Value {
        let nonzero = bytes.iter().rposition(|byte| self.as_number(byte.value) != Some(0)).map_or(0, |last| last + 1);
        if nonzero == 0 {
            self.literal(0, &integer(bytes.len()))
        } else if bytes.windows(2).all(|pair| pair[1].follows(pair[0])) {
            self.slice(bytes[0], bytes.len())
        } else if nonzero < bytes.len() {
            let low = self.assemble(bytes, &integer(nonzero));
            self.resize(low, 8 * bytes.len() as u32, false)
        } else {
            let length = if bytes.len().is_multiple_of(2) { bytes.len() / 2 } else { 1 };
            let parts = bytes.chunks(length).map(|part| self.assemble(part, &integer(length))).collect();
            self.node(Op::Aggregate, parts, lanes_of(bytes.len() / length, 8 * length as u32))
        }
    }

    fn slice(&mut self, first: Byte, length: usize) -> Value {
        let whole = size(self.ty(first.value));
        if whole == length {
            return first.value;
        }
        let number = self.bitcast(first.value, integer(whole));
        let shifted = self.with_number(LaneOp::LShr, number, 8 * first.index);
        self.resize(shifted, 8 * length as u32, false)
    }

    /// One choice between all the bytes, unless they are the same.
    pub fn select_bytes(&mut self, condition: Value, then: &[Byte], otherwise: &[Byte]) -> Vec<Byte> {
        if then == otherwise {
            return then.to_vec();
        }
        let first = self.join(then);
        let second = self.assemble(otherwise, &self.ty(first).clone());
        let chosen = self.select(condition, first, second);
        self.bytes(chosen)
    }
}
