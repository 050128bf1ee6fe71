//! The values that lifted assembly takes on concrete inputs, and those that the IR calls for.

use num_bigint::BigUint;

use crate::eval::Datum;
use crate::ir::{Value, word};
use crate::machine::abi::{Leaf, Location};
use crate::machine::graph::{Byte, bits_of};
use crate::machine::lift::{Lifted, Returned};
use crate::syntax::ll::Extension;

pub struct Run<'r, 'l, 'a> {
    pub lifted: &'r Lifted<'l, 'a>,
    values: Vec<Vec<BigUint>>,
    /// What each part of the result must hold.
    pub expectations: Vec<Expectation>,
}

/// A register or a piece of memory on return. Only the bits of `mask` are specified.
pub struct Expectation {
    pub leaf: usize,
    pub location: Location,
    /// Its bytes within the leaf's image.
    pub bytes: std::ops::Range<usize>,
    pub bits: BigUint,
    pub mask: BigUint,
}

impl<'r, 'l, 'a> Run<'r, 'l, 'a> {
    /// `inputs` are those that the target keeps, and then what it loads. The others do not matter, and are zero.
    pub fn new(lifted: &'r Lifted<'l, 'a>, inputs: &[Vec<BigUint>], result: &[Option<BigUint>]) -> Self {
        let (graph, (_, kept)) = (&lifted.lifter.graph, lifted.target());
        let mut given = Vec::from_iter(graph.inputs().iter().map(|input| vec![BigUint::ZERO; input.ty.lane_count()]));
        kept.into_iter()
            .chain(graph.loaded_inputs())
            .zip(inputs)
            .for_each(|(index, lanes)| given[index].clone_from(lanes));
        let values = graph.evaluate(|index| given[index].iter().cloned().map(Datum::Bits).collect());
        let bits = |lane: Datum| if let Datum::Bits(bits) = lane { bits } else { unreachable!("no value is poison") };
        let mut lanes = result.iter().cloned().chain(std::iter::repeat(None));
        let expectations = lifted.layout.result.iter().enumerate().flat_map(|(number, leaf)| {
            expectations(number, leaf, &Vec::from_iter(lanes.by_ref().take(leaf.ty.lane_count())))
        });
        Run {
            lifted,
            values: values.into_iter().map(|lanes| lanes.into_iter().map(bits).collect()).collect(),
            expectations: expectations.collect(),
        }
    }

    pub fn lanes(&self, value: Value) -> &[BigUint] {
        &self.values[value.0]
    }

    pub fn holds(&self, condition: Value) -> bool {
        self.lanes(condition)[0].bit(0)
    }

    pub fn number(&self, bytes: &[Byte]) -> BigUint {
        let each = bytes.iter().map(|byte| {
            let size = self.lifted.lifter.graph.bits(byte.value) as usize / 8;
            self.lanes(byte.value)[byte.index / size].to_bytes_le().get(byte.index % size).copied().unwrap_or(0)
        });
        BigUint::from_bytes_le(&Vec::from_iter(each))
    }

    pub fn returned(&self) -> Option<&'r Returned> {
        self.lifted.returns.iter().find(|returned| self.holds(returned.reached))
    }

    pub fn location_name(&self, location: Location, bytes: usize) -> String {
        let lifter = &self.lifted.lifter;
        match location {
            Location::Register(register) => lifter.architecture.register_name(register, bytes),
            Location::Stack(offset) | Location::Buffer(_, offset) => {
                format!("[{}+{offset}]", lifter.regions[lifter.in_memory(location).0].name)
            }
        }
    }
}

/// A poison lane may be anything.
fn expectations(number: usize, leaf: &Leaf, lanes: &[Option<BigUint>]) -> Vec<Expectation> {
    let (mut bits, mut mask) = (BigUint::ZERO, BigUint::ZERO);
    for (place, lane) in (0u32..).zip(lanes).filter_map(|(place, lane)| Some((place * leaf.stride, lane.as_ref()?))) {
        let extended = match leaf.extension {
            Some((Extension::Sign, extent)) => word::wrap(&word::signed(lane, bits_of(&leaf.ty)), extent),
            _ => lane.clone(),
        };
        bits |= extended << place;
        mask |= word::ones(leaf.defined_bits()) << place;
    }
    let mut end = 0;
    let parts = leaf.parts.iter().map(|&(location, size)| {
        let own = |whole: &BigUint| word::truncate(whole >> (8 * end), 8 * size as u32);
        let expectation =
            Expectation { leaf: number, location, bytes: end..end + size, bits: own(&bits), mask: own(&mask) };
        end += size;
        expectation
    });
    parts.collect()
}
