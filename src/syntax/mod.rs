//! Readers of `.opt` rules and `.ll` functions, and the printer of `.ll`.

pub mod argument;
mod cursor;
mod diagnostic;
mod lexer;
pub mod ll;
pub mod opt;
mod source;

pub use diagnostic::{Diagnostic, Parsed, Severity};
pub use lexer::{is_blank, tidy};
pub use source::Source;

use crate::ir::{Phase, Rewrite, Span};

/// What a rule or a pair of functions claims.
#[derive(Clone, Debug, Default)]
pub struct Claim {
    /// All must hold.
    pub variants: Vec<Rewrite>,
    /// The same variants with their width annotations erased, and each erased width by name.
    /// Empty if there were none, or if the rule makes no sense without them.
    pub erased: Vec<(Rewrite, Vec<(String, u32)>)>,
    /// The variants narrowed by `Try:`. They can refute the claim, and no proof reads them.
    pub suspects: Vec<Rewrite>,
    /// For functions that were lifted to all widths, the variants narrowed to the widths that they were written at.
    pub written: Vec<Rewrite>,
    /// A rule's target may read the source's registers; a function's cannot.
    pub is_rule: bool,
}

impl Claim {
    pub fn of_rule(variants: Vec<Rewrite>) -> Claim {
        Claim { variants, is_rule: true, ..Claim::default() }
    }
}

/// One rule or pair of functions. It is found without being read, so a bad one hides no other.
pub struct Entry<'a> {
    pub name: String,
    /// Where the source side, then the target side, is written.
    pub sides: [Excerpt<'a>; 2],
    pub is_rule: bool,
    /// Another rule of its file has the same name.
    pub has_namesake: bool,
    pub phase: Phase,
    /// It fires only for the targets that it names.
    pub needs_target: bool,
    /// Takes whether the variants with erased annotations are wanted.
    read: Box<dyn Fn(bool) -> Result<Claim, Diagnostic> + Send + Sync + 'a>,
    canonical_tokens: Box<dyn Fn() -> Vec<String> + Send + Sync + 'a>,
}

#[derive(Clone)]
pub struct Excerpt<'a> {
    pub file: &'a Source,
    pub span: Span,
    /// What `run` calls this side.
    pub name: String,
}

impl<'a> Entry<'a> {
    pub fn read(&self) -> Result<Claim, Diagnostic> {
        (self.read)(true)
    }

    pub fn variants(&self) -> Result<Vec<Rewrite>, Diagnostic> {
        Ok((self.read)(false)?.variants)
    }

    /// Its tokens and those of what it refers to, without its name, comments or layout.
    /// Baselines hold digests of this, so it must not change.
    pub fn canonical_tokens(&self) -> Vec<String> {
        (self.canonical_tokens)()
    }

    pub fn line(&self) -> usize {
        self.sides[0].file.position(self.sides[0].span.start).0
    }

    /// A fault that belongs to no rule or function.
    pub fn fault(file: &'a Source, name: &str, diagnostic: Diagnostic) -> Entry<'a> {
        let excerpt = Excerpt { file, span: diagnostic.span, name: name.to_owned() };
        Entry {
            name: name.to_owned(),
            sides: [excerpt.clone(), excerpt],
            is_rule: false,
            has_namesake: false,
            phase: Phase::default(),
            needs_target: false,
            read: Box::new(move |_| Err(diagnostic.clone())),
            canonical_tokens: Box::new(Vec::new),
        }
    }
}

/// The rules of an `.opt` file, or the `@src`/`@tgt` pairs of an `.ll` file.
pub fn entries(file: &Source) -> Vec<Entry<'_>> {
    match &file.fault {
        Some(fault) => vec![Entry::fault(file, "", fault.clone())],
        None if file.is_llvm() => ll::pairs(file),
        None => opt::rules(file),
    }
}
