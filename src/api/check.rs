//! `verify` and `validate`.

use super::input::Input;
use crate::batch::Verifier;
use crate::report::Outcome;
use crate::syntax::ll;

impl Verifier {
    /// Checks each rule, or each `@src`/`@tgt` pair of a module.
    pub fn verify(&self, input: &Input) -> Vec<Outcome> {
        self.check_all(&input.entries(), |_| {})
    }

    /// Checks each function of the module `before` against its namesake in `after`.
    ///
    /// ```
    /// use foldproof::{Input, Options, Verdict, Verifier};
    ///
    /// let before = Input::new("a.ll", "define i8 @f(i8 %x) {\n %r = mul i8 %x, 4\n ret i8 %r\n}");
    /// let after = Input::new("b.ll", "define i8 @f(i8 %x) {\n %r = shl i8 %x, 2\n ret i8 %r\n}");
    /// let outcomes = Verifier::new(Options::default()).validate(&before, &after);
    /// assert_eq!((outcomes[0].name.as_str(), outcomes[0].verdict), ("f", Verdict::Proved));
    /// ```
    pub fn validate(&self, before: &Input, after: &Input) -> Vec<Outcome> {
        self.check_all(&ll::namesakes(&before.source, &after.source), |_| {})
    }
}
