//! The types of Cranelift's IR, and those of ISLE that definitions use.

use std::sync::LazyLock;

use crate::foreign::definitions::Compiler;
use crate::ir::{Scalar, Size, Type};

pub static CRANELIFT: Compiler = Compiler {
    users_file: "foldproof-cranelift.opt",
    built_in: &[
        include_str!("../../../data/compilers/cranelift.opt"),
        include_str!("../../../data/compilers/cranelift-helpers.opt"),
    ],
    plain,
};

/// The vectors that every back end has.
const USUAL_VECTOR_BITS: u32 = 128;
const MOST_VECTOR_BITS: u32 = 512;

/// A float is held as its bits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ValueType {
    pub lane_bits: u32,
    pub is_float: bool,
    pub lanes: u32,
}

/// The likeliest first, so that a counterexample has one of those if it can.
pub static VALUE_TYPES: LazyLock<Vec<ValueType>> = LazyLock::new(|| {
    let lanes = [(false, 8), (false, 16), (false, 32), (false, 64), (false, 128)];
    let lanes = lanes.into_iter().chain([(true, 32), (true, 64), (true, 16), (true, 128)]);
    let with_counts = |(is_float, lane_bits)| (0..7).map(move |log| ValueType { lane_bits, is_float, lanes: 1 << log });
    let mut all = Vec::from_iter(lanes.flat_map(with_counts).filter(|ty| ty.bits() <= MOST_VECTOR_BITS));
    all.sort_by_key(|ty| (ty.lanes > 1, ty.is_odd_vector()));
    all
});

impl ValueType {
    pub fn bits(self) -> u32 {
        self.lane_bits * self.lanes
    }

    pub fn is_odd_vector(self) -> bool {
        self.lanes > 1 && self.bits() != USUAL_VECTOR_BITS
    }

    /// The number that stands for it in a definition.
    pub fn code(self) -> u32 {
        self.lanes << 16 | u32::from(self.is_float) << 8 | self.lane_bits
    }

    pub fn of_code(code: i64) -> Option<ValueType> {
        VALUE_TYPES.iter().copied().find(|ty| i64::from(ty.code()) == code)
    }

    pub fn named(name: &str) -> Option<ValueType> {
        let (lane, lanes) = name.split_once('X').unwrap_or((name, "1"));
        let (is_float, lane_bits) = (lane.starts_with('F'), lane.strip_prefix(['I', 'F'])?.parse().ok()?);
        Some(ValueType { lane_bits, is_float, lanes: lanes.parse().ok()? }).filter(|ty| VALUE_TYPES.contains(ty))
    }

    pub fn lane(self) -> Type {
        Type::int(self.lane_bits)
    }

    pub fn whole(self) -> Type {
        if self.lanes == 1 {
            self.lane()
        } else {
            Type::Vector(Size::of(self.lanes), Scalar::Int(Size::of(self.lane_bits)))
        }
    }
}

impl std::fmt::Display for ValueType {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}{}", if self.is_float { 'f' } else { 'i' }, self.lane_bits)?;
        if self.lanes > 1 { write!(out, "x{}", self.lanes) } else { Ok(()) }
    }
}

/// The width of one of ISLE's own types, and whether it is signed.
pub fn host_type(sort: &str) -> Option<(u32, bool)> {
    match sort {
        "bool" => Some((1, false)),
        "Type" => Some((32, false)),
        _ => Some((sort.strip_prefix(['i', 'u'])?.parse().ok().filter(|bits| *bits > 0)?, sort.starts_with('i'))),
    }
}

/// The type of an instruction's operand or result: `Int`, `truth(Int)`, or either after `whole`.
pub struct Sort<'s> {
    /// It stands for one type in all its places.
    pub variable: &'s str,
    pub function: Option<&'s str>,
    /// The definition sees all its lanes at once.
    pub is_whole: bool,
}

impl<'s> Sort<'s> {
    pub fn read(written: &'s str) -> Sort<'s> {
        let sort = written.strip_prefix("whole ").unwrap_or(written);
        let applied = sort.strip_suffix(')').and_then(|sort| sort.split_once('('));
        let (function, variable) = applied.map_or((None, sort), |(function, variable)| (Some(function), variable));
        Sort { variable, function, is_whole: sort.len() < written.len() }
    }
}

/// In a body, a variable's name is the width of its lanes.
fn plain(written: &str, base: &str) -> String {
    let Sort { variable, function, is_whole } = Sort::read(written);
    let width = function.map_or(variable.to_owned(), |function| format!("Of_{function}_{variable}"));
    match host_type(base) {
        Some((bits, _)) => format!("i{bits}"),
        None if !variable.starts_with(char::is_uppercase) => written.to_owned(),
        None if is_whole => format!("<Lanes_{width} x i{width}>"),
        None => format!("i{width}"),
    }
}
