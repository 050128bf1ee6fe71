//! Builds rewrites whose types are inferred. A front end makes drafts, and solves them once all is known.

mod draft;
mod solution;
mod unsolved;

pub use draft::{Draft, DraftOp};
pub use solution::Solution;
pub use unsolved::UnsolvedRewrite;
