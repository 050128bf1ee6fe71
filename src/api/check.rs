//! `verify` and `validate`.

use super::input::Input;
use crate::batch::{Verifier, decide};
use crate::report::Outcome;

impl Verifier {
    /// Checks each rule, or each `@src`/`@tgt` pair of a module.
    pub fn verify(&self, input: &Input) -> Vec<Outcome> {
        self.check_all(&input.entries(), |_| {})
    }

    /// Checks each function of the module `before` against its namesake in `after`, which is a module or assembly.
    ///
    /// ```
    /// use foldproof::{Input, Options, Verdict, Verifier};
    ///
    /// let before = Input::new("a.ll", "define i8 @f(i8 %x) {\n %r = mul i8 %x, 4\n ret i8 %r\n}");
    /// let after = Input::new("b.ll", "define i8 @f(i8 %x) {\n %r = shl i8 %x, 2\n ret i8 %r\n}");
    /// let outcomes = Verifier::new(Options::default()).validate(&before, &after);
    /// assert_eq!((outcomes[0].name.as_str(), outcomes[0].verdict), ("f", Verdict::Proved));
    ///
    /// let mut options = Options::default();
    /// options.triple = Some("riscv64".to_owned());
    /// let outcomes = Verifier::new(options).validate(&before, &Input::new("a.s", "f:\n slli a0, a0, 3\n ret"));
    /// assert_eq!(outcomes[0].verdict, Verdict::Refuted);
    /// ```
    pub fn validate(&self, before: &Input, after: &Input) -> Vec<Outcome> {
        self.check_all(&decide::namesakes(&before.source, &after.source, self.options.triple.as_deref()), |_| {})
    }
}
