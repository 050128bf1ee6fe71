//! What is given to a verifier.

use std::fmt;

use crate::engine::Target;
use crate::foreign;
use crate::syntax::opt::Rule;
use crate::syntax::{Entry, Source};

/// Rules, an LLVM module, assembly or a target's description. A fault in it is reported when it is used.
pub struct Input {
    pub(super) source: Source,
    /// `source` is then only how it prints.
    pub(super) built: Option<Rule>,
}

impl Input {
    /// `path` is not opened: it names the text in the results, and its extension gives the language.
    pub fn new(path: &str, text: &str) -> Input {
        Input { source: Source::new(path, text), built: None }
    }

    /// The description of a built-in target, such as `generic32` or `x86`.
    pub fn built_in_target(name: &str) -> Option<Input> {
        Target::built_in(name).map(|source| Input { source, built: None })
    }

    pub(super) fn entries(&self) -> Vec<Entry<'_>> {
        match &self.built {
            Some(rule) => vec![rule.entry(&self.source)],
            None => foreign::entries(&self.source, &foreign::Nowhere),
        }
    }
}

impl From<Rule> for Input {
    fn from(rule: Rule) -> Input {
        Input { source: Source::new(rule.file_name(), &rule.to_string()), built: Some(rule) }
    }
}

impl fmt::Debug for Input {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Input").field("path", &self.source.path).finish_non_exhaustive()
    }
}
