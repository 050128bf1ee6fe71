//! What a compiler calls: inputs, the verifier's methods, and the rewriter.

mod check;
mod input;
mod rewrite;

pub use input::Input;
pub use rewrite::{RewriteError, RewriteOptions, Rewriter, Rewritten};
