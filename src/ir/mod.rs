//! Types, operations and rewrites: what both readers produce and every later stage consumes.

mod body;
mod domain;
mod firing;
mod float;
pub mod ieee;
mod infer;
mod lane_index;
mod lanewise;
mod licences;
mod lift;
pub mod limits;
mod op;
mod rewrite;
mod signature;
mod site;
mod size;
mod types;
pub mod word;
mod work;
mod wrapping;

pub use body::{BlockId, Body, Exit, Node, Span, Value};
pub use domain::{Condition, Domain, Relation, SizeKind, Typing};
pub use firing::{Firing, Phase, Question};
pub use float::{FloatFormat, Rounding, class};
pub use infer::{Inference, Mismatch, Slot};
pub use lane_index::Choices;
pub use op::{Callee, Expansion, Flags, FloatPredicate, IntPredicate, LaneOp, NanRule, Op, Restriction};
pub use rewrite::{Input, InputKind, Repetition, Rewrite, Side};
pub use site::Site;
pub use size::{Size, SizeVar};
pub use types::{Scalar, Type};
pub use work::{Limit, Overrun, Work};
