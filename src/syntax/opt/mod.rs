//! The rule language: Alive's `.opt`, Alive2's dialect of it, and this project's additions.

mod ast;
mod branches;
mod builder;
mod canonical_tokens;
mod claim;
mod definition;
mod elaborator;
mod expansion;
mod expression;
mod file;
mod imports;
mod instruction;
mod layout;
mod lemmas;
mod memory;
mod operations;
mod parser;
mod precondition;
mod print;
mod rule;
mod sets;
mod spellings;
mod types;
mod value_syntax;
mod vocabulary;
mod written;

pub use builder::{Expr, Rule, Type};
pub use definition::{built_in_texts, is_helper};
pub use expansion::expand_builtin;
pub use file::rules;
pub use imports::{Defined, defined, only_shares, plain_path, with_imports};
pub use instruction::{comparison, core_names};
pub use operations::Operations;
pub use vocabulary::Vocabulary;
pub use written::{Conjunct, Subject, Written};
