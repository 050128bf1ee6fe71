//! The forms of each instruction, and what each does. They are data, in `data/instructions`.

mod action;
mod pattern;
mod sets;
mod table;

pub use action::{Action, Meaning, Name};
#[cfg(test)]
pub use pattern::Pattern;
pub use pattern::{Class, Slot};
#[cfg(test)]
pub use table::Form;
pub use table::{Decoded, Table};
