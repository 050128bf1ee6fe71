//! Puts IR values where the ABI has them, and takes them back.

use super::lifter::{Lifter, STACK};
use crate::ir::{IntPredicate, LaneOp, Scalar, Size, Value};
use crate::machine::abi::{Leaf, Location};
use crate::machine::graph::{Byte, bits_of};
use crate::syntax::Parsed;
use crate::syntax::ll::Extension;

fn is_signed(leaf: &Leaf) -> bool {
    matches!(leaf.extension, Some((Extension::Sign, _)))
}

impl Lifter<'_, '_> {
    /// The region and offset of a location that is not a register.
    pub fn in_memory(&self, location: Location) -> (usize, i64) {
        match location {
            Location::Stack(offset) => (STACK, self.entry_offset + offset),
            Location::Buffer(number, offset) => (STACK + 1 + number, offset),
            Location::Register(_) => unreachable!("a register is not in memory"),
        }
    }

    /// The rest of a register stays as it was.
    pub fn deposit(&mut self, location: Location, bytes: &[Byte]) {
        if let Location::Register(register) = location {
            return self.state.registers[&register][..bytes.len()].copy_from_slice(bytes);
        }
        let (region, offset) = self.in_memory(location);
        self.put(region, offset, bytes);
    }

    pub fn pass(&mut self, leaf: &Leaf, value: Value) {
        let mut image = self.graph.resize(value, leaf.defined_bits(), is_signed(leaf));
        if leaf.stride > leaf.defined_bits() {
            image = self.graph.resize(image, leaf.stride, false);
            let unspecified = self.graph.input("the bits above a narrow value", self.graph.ty(image).clone());
            let above = self.graph.with_number(LaneOp::Shl, unspecified, leaf.defined_bits());
            image = self.graph.binary(LaneOp::Or, above, image);
        }
        let bytes = self.graph.bytes(image);
        let mut rest = &bytes[..];
        for &(location, size) in &leaf.parts {
            let own;
            (own, rest) = rest.split_at(size.min(rest.len()));
            self.deposit(location, own);
        }
    }

    /// All the bytes of its parts.
    pub fn image(&mut self, leaf: &Leaf) -> Parsed<Vec<Byte>> {
        let mut bytes = Vec::new();
        for &(location, size) in &leaf.parts {
            if let Location::Register(register) = location {
                bytes.extend(&self.state.registers[&register][..size]);
            } else {
                let (region, offset) = self.in_memory(location);
                bytes.extend(self.held(region, offset, size)?);
            }
        }
        Ok(bytes)
    }

    /// The value in `image`, and whether it is extended as it must be.
    pub fn receive(&mut self, leaf: &Leaf, image: &[Byte]) -> [Value; 2] {
        let spread = self.graph.assemble(image, &leaf.ty.with_element(Scalar::Int(Size::of(leaf.stride))));
        let value = self.graph.resize(spread, bits_of(&leaf.ty), false);
        let is_extended = if leaf.extension.is_some() {
            let extended = self.graph.resize(value, leaf.stride, is_signed(leaf));
            self.graph.compare(IntPredicate::Eq, spread, extended)
        } else {
            self.graph.truth(true)
        };
        [self.graph.bitcast(value, leaf.ty.clone()), is_extended]
    }
}
