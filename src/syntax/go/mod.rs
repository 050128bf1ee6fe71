//! The Go compiler's `.rules` files, as its `rulegen` reads them, and its tables of operations.

mod ast;
mod expression;
mod layout;
mod table;
mod terms;
mod tokens;

pub use ast::{Expr, ExprKind, Operation, Rest, Rule, Term};
pub use layout::{Written, rules};
pub use table::Table;
