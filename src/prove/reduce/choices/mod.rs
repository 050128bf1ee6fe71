//! Decides an obligation in which the source has choices: undef, `freeze`, NaN payloads.
//!
//! A violation counts only if it stands whatever the source picks. So any way of picking that
//! avoids it is a proof, and the source's choices are first guessed from the target's.

mod candidates;
mod carried;
mod instances;
mod obligation;
mod one_run;
mod problem;
mod shortcut;
mod walk;

pub use obligation::{decide, decide_in_one_query, eliminate, prove_locally};
pub use problem::{Problem, Violation, Witness};
pub use shortcut::{reads_inputs_once, undef_bytes_are_harmless, undef_indices_are_harmless, undef_is_harmless};
pub use walk::walk;
