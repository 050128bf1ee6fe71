//! `icmp` and `fcmp` as the operations that take their predicate as a truth table.

use crate::ir::{FloatPredicate, IntPredicate, LaneOp, Op, Properties};

pub const KINDS: Properties = Properties::UNSIGNED_TABLE.union(Properties::SIGNED_TABLE).union(Properties::FLOAT_TABLE);

/// The comparison that an operation of this kind is with this table. An integer one that is constant has none.
pub fn comparison(kind: Properties, table: u8) -> Option<LaneOp> {
    use IntPredicate::*;
    let by_table = match kind {
        Properties::UNSIGNED_TABLE => [Eq, Ugt, Uge, Ult, Ule, Ne],
        Properties::SIGNED_TABLE => [Eq, Sgt, Sge, Slt, Sle, Ne],
        _ => return Some(LaneOp::FCmp(FloatPredicate(table))),
    };
    by_table.get(usize::from(table & 7).checked_sub(1)?).copied().map(LaneOp::ICmp)
}

/// Each kind of operation and table that a comparison is.
pub fn forms(op: LaneOp) -> impl Iterator<Item = (Properties, u8)> {
    KINDS.iter().filter_map(move |kind| Some((kind, (0..16).find(|&table| comparison(kind, table) == Some(op))?)))
}

pub fn kind_of(op: &Op) -> Option<Properties> {
    KINDS.iter().find(|&kind| op.has(kind))
}
