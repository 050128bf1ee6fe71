//! One result type, and one file for each way to print it.

pub mod assembly;
mod document;
mod explain;
mod fault;
mod finding;
#[cfg(feature = "cli")]
pub mod github;
#[cfg(feature = "cli")]
pub mod html;
mod imported;
mod iterations;
#[cfg(feature = "cli")]
pub mod junit;
mod listing;
#[cfg(feature = "cli")]
pub mod markdown;
pub mod memory;
pub mod names;
mod outcome;
mod rewriting;
#[cfg(feature = "cli")]
pub mod sarif;
mod style;
#[cfg(feature = "cli")]
pub mod text;
pub mod value;

pub use document::{Change, CorpusRun, Report};
pub use explain::{Binding, Counterexample};
pub use fault::Fault;
pub use finding::{Check, Finding, Level};
pub use outcome::{Outcome, Verdict};
pub use rewriting::Rewriting;
pub use style::tame;
