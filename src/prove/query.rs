//! A whole rewrite as one query, for export and for the audit.

use super::reduce::choices::Problem;
use super::smt::script::Script;
use super::smt::{Strategy, bit_vectors};
use super::transform::opaque;
use crate::encode::{encode, encode_plainly};
use crate::ir::{Rewrite, Undef};

/// `unsat` means that the rewrite is right.
pub struct Query {
    pub script: Script,
    pub strategy: Strategy,
    is_plain: bool,
}

impl Query {
    /// Sizes must be fixed. A plain one has not been simplified, and keeps to the standard, so that any solver can
    /// check the whole claim. `None` if it is too large.
    pub fn of(rewrite: &Rewrite, undef: Undef, is_plain: bool) -> Option<Query> {
        let mut obligation = if is_plain { encode_plainly(rewrite, undef) } else { encode(rewrite, undef) }.ok()?;
        let problem = Problem::whole(&obligation);
        let is_of_bits = !problem.has_choices() && !opaque::has_floats(&obligation.terms, obligation.violation);
        let script = bit_vectors::script(&mut obligation.terms, obligation.violation, &problem.prefix());
        Some(Query { script, strategy: if is_of_bits { Strategy::Bits } else { Strategy::Quantified }, is_plain })
    }

    /// As a file for a solver.
    pub fn text(&self) -> String {
        format!("{}{}(check-sat)\n", if self.is_plain { "(set-logic ALL)\n" } else { "" }, self.script)
    }
}
