//! `icmp` and `fcmp` as the operations that take their predicate as a truth table.

use crate::ir::{FloatPredicate, IntPredicate, LaneOp, Op};

pub const NAMES: [&str; 3] = ["ucmp_table", "scmp_table", "fcmp_table"];

/// The comparison that the operation `name` is with this table. An integer one that is constant has none.
pub fn comparison(name: &str, table: u8) -> Option<LaneOp> {
    use IntPredicate::*;
    let by_table = match name {
        "ucmp_table" => [Eq, Ugt, Uge, Ult, Ule, Ne],
        "scmp_table" => [Eq, Sgt, Sge, Slt, Sle, Ne],
        _ => return Some(LaneOp::FCmp(FloatPredicate(table))),
    };
    by_table.get(usize::from(table & 7).checked_sub(1)?).copied().map(LaneOp::ICmp)
}

/// Each operation and table that a comparison is.
pub fn forms(op: LaneOp) -> impl Iterator<Item = (&'static str, u8)> {
    NAMES.into_iter().filter_map(move |name| Some((name, (0..16).find(|&table| comparison(name, table) == Some(op))?)))
}

pub fn name_of(op: &Op) -> Option<&'static str> {
    NAMES.into_iter().find(|name| op.is_built_in(name))
}
