//! An address is the base of a region, which may be any aligned number, plus an offset.

use std::collections::{BTreeMap, BTreeSet};

use num_bigint::BigUint;
use num_traits::ToPrimitive;
use rustc_hash::FxHashMap;

use super::nodes::Graph;
use crate::eval::{Datum, Machine};
use crate::ir::LaneOp::*;
use crate::ir::{IntPredicate, LaneOp, Op, Type, Value, limits, word};

/// How many operations deep an address is looked into.
const DEPTH: u32 = 10;
/// How often a choice between addresses is split into its cases.
const MOST_CASES: usize = 64;
/// A value with no more free bits than this has all its values listed.
const FREE_BITS: u64 = 8;

/// A value as a sum of multiples of others, modulo its width.
#[derive(Default)]
pub struct Sum {
    pub terms: BTreeMap<Value, i64>,
    pub constant: i64,
}

type Values = Option<BTreeSet<BigUint>>;

impl Graph {
    /// The start of a new region.
    pub fn base(&mut self, name: String, bits: u32, alignment: u64) -> Value {
        let any = self.input(name, Type::int(bits));
        let base = self.with_number(And, any, -i128::from(alignment));
        self.bases.insert(base, alignment);
        base
    }

    pub fn alignment(&self, base: Value) -> u64 {
        self.bases[&base]
    }

    pub fn is_base(&self, value: Value) -> bool {
        self.bases.contains_key(&value)
    }

    /// Its base and its offset, if that is constant.
    pub fn as_address(&self, value: Value) -> Option<(Value, i64)> {
        let (base, offset) = match self.operands(value, Add) {
            Some(&[base, offset]) => (base, self.as_number(offset)?),
            _ => (value, 0),
        };
        self.is_base(base).then_some((base, offset))
    }

    /// `and` or `or` of the low bits of an address, which its base leaves clear.
    pub(super) fn masked_address(&mut self, op: LaneOp, address: Value, mask: i64) -> Option<Value> {
        let (base, offset) = self.as_address(address)?;
        let is_low = |bits: i64| bits.cast_unsigned() < self.bases[&base];
        let rounding = mask.wrapping_neg().cast_unsigned();
        match op {
            Or if is_low(mask) => Some(self.with_number(Add, base, offset | mask)),
            And if is_low(!mask) => Some(self.with_number(Add, base, offset & mask)),
            And if is_low(mask) => Some(self.literal(offset & mask, &self.ty(address).clone())),
            And if rounding.is_power_of_two() => {
                self.realignments.entry(base).and_modify(|most| *most = rounding.max(*most)).or_insert(rounding);
                None
            }
            _ => None,
        }
    }

    pub fn sum(&self, value: Value) -> Sum {
        let mut sum = Sum::default();
        self.add_to(&mut sum, value, 1, DEPTH);
        sum.terms.retain(|_, factor| *factor != 0);
        sum
    }

    fn add_to(&self, sum: &mut Sum, value: Value, factor: i64, depth: u32) {
        let node = &self.body[value];
        match (&node.op, &node.args[..]) {
            _ if let Some(number) = self.as_number(value) => {
                sum.constant = sum.constant.wrapping_add(number.wrapping_mul(factor))
            }
            (&Op::Lane(op @ (Add | Sub)), &[a, b]) if depth > 0 => {
                self.add_to(sum, a, factor, depth - 1);
                self.add_to(sum, b, if op == Add { factor } else { factor.wrapping_neg() }, depth - 1);
            }
            (Op::Lane(Shl), &[a, count]) if let Some(count @ 0..4) = self.as_number(count).filter(|_| depth > 0) => {
                self.add_to(sum, a, factor << count, depth - 1)
            }
            _ => _ = sum.terms.entry(value).and_modify(|own| *own = own.wrapping_add(factor)).or_insert(factor),
        }
    }

    /// Each base from which `address` may be computed: the condition for that, the base, and the offset from it.
    /// A wrong guess is harmless, since each access is checked to lie within its region.
    pub fn split_address(&mut self, address: Value) -> Vec<[Value; 3]> {
        let (mut pending, mut found) = (vec![(self.truth(true), address)], Vec::new());
        for _ in 0..MOST_CASES {
            let Some((condition, address)) = pending.pop() else { return found };
            let mut bases = BTreeSet::new();
            self.sum(address).terms.keys().for_each(|&term| self.add_origins(term, DEPTH, &mut bases));
            match Vec::from_iter(bases)[..] {
                [] => {}
                [base] => found.push([condition, base, self.offset_from(base, address)]),
                _ => {
                    // A case that mixes addresses has no place, so it is shown not to arise, or stays unknown.
                    let (chooser, values) = self.chooser(address, DEPTH).unwrap_or((address, BTreeSet::new()));
                    for number in values {
                        let literal = self.literal(number, &self.ty(chooser).clone());
                        let is_so = self.compare(IntPredicate::Eq, chooser, literal);
                        let case = self.substituted(address, [chooser, literal], DEPTH);
                        pending.push((self.binary(And, condition, is_so), case));
                    }
                }
            }
        }
        Vec::new()
    }

    /// Whether an address may pass through it.
    fn carries(&self, value: Value) -> bool {
        !self.is_base(value) && matches!(self.body[value].op, Op::Lane(Add | Sub | And | Or | Xor | Select))
    }

    fn add_origins(&self, value: Value, depth: u32, bases: &mut BTreeSet<Value>) {
        bases.extend(self.is_base(value).then_some(value));
        if depth > 0 && self.carries(value) {
            self.body[value].args.iter().for_each(|&arg| self.add_origins(arg, depth - 1, bases));
        }
    }

    fn has_origin(&self, value: Value) -> bool {
        let mut bases = BTreeSet::new();
        self.add_origins(value, DEPTH, &mut bases);
        !bases.is_empty()
    }

    /// A condition or a mask that chooses between addresses, with its one or two values.
    fn chooser(&self, address: Value, depth: u32) -> Option<(Value, BTreeSet<BigUint>)> {
        let node =
            Some(&self.body[address]).filter(|_| depth > 0 && self.carries(address) && self.has_origin(address))?;
        let own = node.args.iter().filter(|&&arg| matches!(node.op, Op::Lane(Select | And)) && !self.has_origin(arg));
        let mut own = own.filter_map(|&arg| Some((arg, self.values(arg, DEPTH, &mut FxHashMap::default())?)));
        own.find(|(_, values)| values.len() <= 2)
            .or_else(|| node.args.iter().find_map(|&arg| self.chooser(arg, depth - 1)))
    }

    fn substituted(&mut self, value: Value, [old, new]: [Value; 2], depth: u32) -> Value {
        if value == old || depth == 0 || !self.carries(value) || !self.has_origin(value) {
            return if value == old { new } else { value };
        }
        let node = self.body[value].clone();
        let args = node.args.iter().map(|&arg| self.substituted(arg, [old, new], depth - 1)).collect();
        self.node(node.op, args, node.ty)
    }

    fn offset_from(&mut self, base: Value, address: Value) -> Value {
        let mut sum = self.sum(address);
        sum.terms.entry(base).and_modify(|factor| *factor = factor.wrapping_sub(1)).or_insert(-1);
        let mut offset = self.literal(sum.constant, &self.ty(address).clone());
        for (term, factor) in sum.terms.into_iter().filter(|(_, factor)| *factor != 0) {
            let size = factor.unsigned_abs();
            let multiple = if size.is_power_of_two() {
                self.with_number(Shl, term, size.ilog2())
            } else {
                self.with_number(Mul, term, size)
            };
            offset = self.binary(if factor > 0 { Add } else { Sub }, offset, multiple);
        }
        offset
    }

    /// All the values that an offset can take, if they are few.
    pub fn offsets(&self, offset: Value) -> Option<Vec<i64>> {
        let values = self.values(offset, 3 * DEPTH, &mut FxHashMap::default())?;
        values.iter().map(|value| word::signed(value, self.bits(offset)).to_i64()).collect()
    }

    /// How many low bits of an offset are clear, at least.
    pub fn clear_bits(&self, offset: Value) -> u32 {
        let sum = self.sum(offset);
        sum.terms.values().fold(sum.constant, |all, factor| all | factor).trailing_zeros()
    }

    fn values(&self, value: Value, depth: u32, known: &mut FxHashMap<Value, Values>) -> Values {
        if let Some(values) = known.get(&value) {
            return values.clone();
        }
        let values = match self.as_literal(value) {
            _ if !matches!(self.ty(value), Type::Scalar(_)) => None,
            Some(number) => Some(BTreeSet::from([number.clone()])),
            // It cancels out of an offset.
            None if self.is_base(value) => Some(BTreeSet::from([BigUint::ZERO])),
            None => self.values_by_operands(value, depth, known).or_else(|| self.values_by_free_bits(value)),
        };
        known.insert(value, values.clone());
        values
    }

    fn values_by_operands(&self, value: Value, depth: u32, known: &mut FxHashMap<Value, Values>) -> Values {
        let node = Some(&self.body[value]).filter(|node| matches!(node.op, Op::Lane(_)) && depth > 0)?;
        // A base does not cancel out of a product or a shift.
        if !self.carries(value) && node.args.iter().any(|&arg| self.has_origin(arg)) {
            return None;
        }
        let mut choices: Vec<Vec<[Datum; 1]>> = vec![Vec::new()];
        for &arg in &node.args {
            let own =
                self.values(arg, depth - 1, known).filter(|own| own.len() * choices.len() <= limits::ADDRESSES)?;
            let with = |number: &BigUint, earlier: &[[Datum; 1]]| [earlier, &[[Datum::Bits(number.clone())]]].concat();
            choices = choices.iter().flat_map(|earlier| own.iter().map(|number| with(number, earlier))).collect();
        }
        let results = choices.iter().map(|operands| {
            let operands = Vec::from_iter(operands.iter().map(|operand| &operand[..]));
            match Machine::compute(&self.body, node, &operands, false)?.pop()? {
                Datum::Bits(bits) => Some(bits),
                _ => None,
            }
        });
        results.collect()
    }

    fn values_by_free_bits(&self, value: Value) -> Values {
        let (node, all) = (&self.body[value], word::ones(self.bits(value)));
        let free = match (&node.op, node.args.get(1).and_then(|&second| self.as_literal(second))) {
            (Op::Lane(And), Some(mask)) => mask.clone(),
            (Op::Lane(LShr), Some(count)) => all >> count.to_u32()?,
            (Op::Lane(UMin), Some(most)) => word::ones(most.bits() as u32),
            _ => all,
        };
        let places = (0..free.bits()).filter(|place| free.bit(*place));
        (free.count_ones() <= FREE_BITS).then(|| {
            places.fold(BTreeSet::from([BigUint::ZERO]), |values, place| {
                values.iter().flat_map(|value| [value.clone(), value | word::power(place as u32)]).collect()
            })
        })
    }
}
