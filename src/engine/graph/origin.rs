//! Where a lane comes from.

use crate::eval::Datum;

#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    /// An operand by its position, and one of its lanes.
    Operand(usize, usize),
    Constant(Datum),
}

pub type LaneMap = Vec<Origin>;
