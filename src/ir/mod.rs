//! Types, operations and rewrites: what both readers produce and every later stage consumes.

mod body;
mod choice_id;
mod domain;
mod fast_math;
mod firing;
mod float;
pub mod ieee;
mod lane_index;
mod lanewise;
mod lift;
pub mod limits;
mod op;
mod rewrite;
mod signature;
mod size;
mod typeck;
mod types;
pub mod word;
mod work;
mod wrapping;

pub use body::{BlockId, Body, Exit, Node, Span, Value};
pub use choice_id::ChoiceId;
pub use domain::{Condition, Domain, Relation, SizeKind, Typing};
pub use firing::{Firing, Phase, Question};
pub use float::{FloatFormat, Rounding, class};
pub use lane_index::Choices;
pub use op::{Callee, Expansion, Flags, FloatPredicate, IntPredicate, LaneOp, NanRule, Op, Restriction};
pub use rewrite::{Input, InputKind, Repetition, Rewrite, Side};
pub use size::{Size, SizeVar};
pub use typeck::{Inference, Mismatch, Slot};
pub use types::{Scalar, Type};
pub use work::{Limit, Overrun, Work};
