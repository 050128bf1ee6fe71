//! What can be said of a core operation without its types.

use super::memory::MemoryOp;
use super::{Body, Flags, Op, Properties, Restriction};

impl Op {
    pub fn has_effect(&self, flags: Flags) -> bool {
        match self {
            Op::Lane(op) => op.can_trap() && !flags.contains(Flags::TOTAL),
            Op::NoUndef | Op::Assume | Op::Explored | Op::Call(_) | Op::Unwound => true,
            Op::Memory(op) => op.has_effect(),
            op => op.nested().is_some_and(|body| body.nodes.iter().any(|node| node.has_effect())),
        }
    }

    /// Whether it is a defined operation that declares any of these.
    pub fn has(&self, properties: Properties) -> bool {
        matches!(self, Op::Apply(expansion) if expansion.properties.intersects(properties))
    }

    /// 0 if it takes the low half of its operand, and 1 for the high half.
    pub fn half(&self) -> Option<usize> {
        [Properties::LOW_HALF, Properties::HIGH_HALF].into_iter().position(|half| self.has(half))
    }

    pub fn memory(&self) -> Option<&MemoryOp> {
        if let Op::Memory(op) = self { Some(op) } else { None }
    }

    pub fn nested(&self) -> Option<&Body> {
        match self {
            Op::Apply(expansion) => Some(&expansion.body),
            Op::Lanes(body) => Some(body),
            _ => None,
        }
    }

    pub fn nested_mut(&mut self) -> Option<&mut Body> {
        match self {
            Op::Apply(expansion) => Some(&mut expansion.body),
            Op::Lanes(body) => Some(body),
            _ => None,
        }
    }

    pub fn name(&self) -> String {
        let name = match self {
            Op::Lane(op) => op.name(),
            Op::Reduce(op) => return format!("reduce_{}", op.name()),
            Op::Apply(expansion) => &expansion.name,
            Op::Input(_) => "input",
            Op::Literal(_) | Op::Size(_) | Op::BigEndian | Op::Aggregate => "constant",
            Op::Undef => "undef",
            Op::Poison => "poison",
            Op::Copy => "copy",
            Op::Splat => "splat",
            Op::Freeze => "freeze",
            Op::Bitcast => "bitcast",
            Op::ExtractElement => "extractelement",
            Op::InsertElement => "insertelement",
            Op::Shuffle(_) => "shufflevector",
            Op::ExtractValue(_) => "extractvalue",
            Op::InsertValue(_) => "insertvalue",
            Op::Phi(_) => "phi",
            Op::Restrict(Restriction::Ranges(_)) => "range",
            Op::Restrict(Restriction::NoFloatClass(_)) => "nofpclass",
            Op::Restrict(Restriction::NonNull) => "nonnull",
            Op::Restrict(Restriction::Aligned(_)) => "align",
            Op::NoUndef => "noundef",
            Op::Assume => "assume",
            Op::Explored => "explored",
            Op::Holds => "precondition",
            Op::Call(_) => "call",
            Op::Unwound => "invoke",
            Op::Memory(op) => op.name(),
            Op::Lanes(_) => "lanes",
        };
        name.to_owned()
    }
}

impl From<MemoryOp> for Op {
    fn from(op: MemoryOp) -> Op {
        Op::Memory(Box::new(op))
    }
}
