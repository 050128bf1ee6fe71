//! A call as it is written, with what its callee's declaration adds.

use super::attributes::FunctionAttributes;
use crate::ir::{Flags, Span, Type, Value};

pub const TRAPS: [&str; 2] = ["llvm.trap", "llvm.ubsantrap"];
/// It does nothing, but lets a caller's loop be endless, so it is kept as a call.
pub const SIDE_EFFECT: &str = "llvm.sideeffect";
/// The name of a callee that is called by address.
pub const BY_ADDRESS: &str = " indirect";
/// The name of the annotation that stands for an operand bundle.
pub const BUNDLE: &str = "bundle";

pub struct CallSite {
    pub name: String,
    pub args: Vec<Value>,
    /// The operands of its bundles, and the address of its callee.
    pub hidden: Vec<Value>,
    pub result: Type,
    pub flags: Flags,
    /// All that is not modelled: on the call, its result and its arguments, and on the callee.
    pub attributes: FunctionAttributes,
    /// The call has its callee's type, and passes its values as the callee takes them.
    pub is_as_declared: bool,
    /// The call's ABI or type is not its callee's, which may be UB.
    pub may_mismatch: bool,
    /// It has the name of a library function, and types that LLVM would not take for it.
    pub is_unlike_library: bool,
    pub is_tail: bool,
    pub is_invoked: bool,
    pub span: Span,
}

/// The name, and then the name with one type after another taken off its end: `ctpop.v4i32` and `ctpop`.
pub fn stems(name: &str) -> impl Iterator<Item = &str> + Clone {
    std::iter::successors(Some(name), |name| {
        let (stem, last) = name.rsplit_once('.')?;
        let scalar = last
            .trim_start_matches("nx")
            .strip_prefix('v')
            .map_or(last, |rest| rest.trim_start_matches(char::is_numeric));
        let letters = scalar.trim_end_matches(char::is_numeric);
        // An older name has what a pointer points to, as in `p0i8`.
        let is_pointer = scalar.strip_prefix('p').is_some_and(|rest| rest.starts_with(char::is_numeric));
        (is_pointer || letters.len() < scalar.len() && ["i", "f", "bf"].contains(&letters)).then_some(stem)
    })
}
