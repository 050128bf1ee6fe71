//! The stages of a run.

/// Which rules a sweep fires, besides those that always apply.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Combine,
    /// The target's own rules too.
    Select,
    Legalise,
    /// As `Select`, but nothing is made that the target lacks.
    Tidy,
    Emit,
}
