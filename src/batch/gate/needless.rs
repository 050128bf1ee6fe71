//! Puts into words an assumption that a rule can do without.

use crate::ir::Span;
use crate::prove::needless::Assumption;
use crate::report::Check;
use crate::syntax::Entry;

pub fn check(assumption: &Assumption) -> Check {
    if matches!(assumption, Assumption::Flag(..)) { Check::NeedlessFlag } else { Check::NeedlessPrecondition }
}

/// With its line.
pub fn complaint(assumption: &Assumption, entry: &Entry) -> (Check, usize, String) {
    let (file, whole) = (entry.sides[0].file, entry.sides[0].span);
    let line =
        |span: &Span| if whole.range().contains(&span.start) { file.position(span.start).0 } else { entry.line() };
    let code = |span: &Span| file.text.get(span.range()).unwrap_or("").split_whitespace().collect::<Vec<_>>().join(" ");
    let (line, what) = match assumption {
        Assumption::Condition(_, span) => (line(span), format!("the precondition `{}`", code(span))),
        Assumption::Defined(_, name) => (entry.line(), format!("`noundef({name})`")),
        Assumption::Flag(flag, span) => (line(span), format!("`{}` in `{}`", flag.words().concat(), code(span))),
    };
    (check(assumption), line, format!("it is also proved without {what}"))
}
