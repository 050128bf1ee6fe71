//! The words that start an instruction.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use crate::ir::LaneOp;
use crate::syntax::lexer::{Kind, Token};

pub const TERMINATORS: [&str; 11] = [
    "ret",
    "br",
    "switch",
    "unreachable",
    "invoke",
    "callbr",
    "indirectbr",
    "resume",
    "catchswitch",
    "catchret",
    "cleanupret",
];
pub const CALLS: [&str; 6] = ["call", "tail", "musttail", "notail", "invoke", "callbr"];
pub const OPCODES: [&str; 18] = [
    "icmp",
    "fcmp",
    "freeze",
    "bitcast",
    "extractelement",
    "insertelement",
    "shufflevector",
    "extractvalue",
    "insertvalue",
    "phi",
    "call",
    "tail",
    "musttail",
    "notail",
    "ret",
    "br",
    "switch",
    "unreachable",
];
/// They act on memory, or unwind.
pub const ON_MEMORY: [&str; 22] = [
    "load",
    "store",
    "alloca",
    "getelementptr",
    "ptrtoint",
    "ptrtoaddr",
    "inttoptr",
    "addrspacecast",
    "fence",
    "cmpxchg",
    "atomicrmw",
    "va_arg",
    "invoke",
    "callbr",
    "indirectbr",
    "resume",
    "landingpad",
    "catchswitch",
    "catchpad",
    "cleanuppad",
    "catchret",
    "cleanupret",
];

pub fn is_opcode(token: Token) -> bool {
    static OTHERS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| OPCODES.into_iter().chain(ON_MEMORY).collect());
    token.kind == Kind::Word && (OTHERS.contains(token.text) || LaneOp::in_llvm(token.text).is_some())
}
