//! What a scalar is known to be, among the numbers that lane indices are made of.

/// What a scalar depends on. A node's class is the greatest of its own and its operands'.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    Literal,
    /// A word of at most 64 bits that is neither poison nor undef.
    Number,
    /// Such a word that depends on an index or a lane count, so its comparisons are split on.
    Position,
    Data,
    /// It may differ from read to read, or from run to run.
    Chosen,
}
