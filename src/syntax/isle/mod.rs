//! Cranelift's ISLE: its S-expressions, and the terms that they declare.

mod forms;
mod program;

pub use forms::{Form, FormKind, forms};
pub use program::{Program, Rule, Term};
