//! One run of lifted assembly on concrete inputs: in words, and as a program for the real machine.

mod narrate;
mod program;
mod run;

pub use narrate::narrate;
#[cfg(test)]
pub use program::{flag_bit, script};
