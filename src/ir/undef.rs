//! The models of undef.

use serde::{Deserialize, Serialize};

/// How much of an input, or of a call's result, may be undef.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Undef {
    None,
    /// All the bits of a lane, or none.
    Lanes,
    /// Anything that can be computed from undef, as `undef & 1` is: each read of a lane gives any of some set.
    Bits,
}
