//! Finds a module's top-level entities. Each is parsed only when a function needs it.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{OnceLock, RwLock};

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::machine::Machine;
use super::names::{key, numbered_key};
use crate::ir::{Flags, LaneOp, Span, Type};
use crate::syntax::cursor::Cursor;
use crate::syntax::diagnostic::Parsed;
use crate::syntax::lexer::{self, Dialect, Kind, Token};
use crate::syntax::{Diagnostic, Entry, Source};

const KEYWORDS: [&str; 9] = [
    "define",
    "declare",
    "attributes",
    "target",
    "source_filename",
    "module",
    "uselistorder",
    "uselistorder_bb",
    "deplibs",
];

/// Where the tokens of each definition of one name are.
type Parts = SmallVec<[Range<usize>; 1]>;

/// An operation, how many operands it has, and their types, then any written type of its result.
type Signature = (LaneOp, Flags, usize, Vec<Type>);

pub struct Definition<'a> {
    /// As it is written, without its sigil and quotes.
    pub name: &'a str,
    tokens: Range<usize>,
    pub span: Span,
    pub name_span: Span,
}

pub struct Module<'a> {
    pub file: &'a Source,
    tokens: Vec<Token<'a>>,
    /// By their keys, as are the declarations.
    pub definitions: IndexMap<Cow<'a, str>, Definition<'a>>,
    declarations: FxHashMap<Cow<'a, str>, Range<usize>>,
    /// Variables and aliases.
    globals: FxHashMap<Cow<'a, str>, Range<usize>>,
    /// Attribute groups, named types and metadata. A group may be written in several parts.
    named: FxHashMap<(Kind, Cow<'a, str>), Parts>,
    pub machine: Machine<'a>,
    mentions_resuming: OnceLock<bool>,
    /// The result type of each operation that has been checked. Few differ, even in a large module.
    pub(super) typed: RwLock<FxHashMap<Signature, Type>>,
    pub faults: Vec<(&'a str, Diagnostic)>,
}

impl<'a> Module<'a> {
    pub fn read(file: &'a Source) -> Module<'a> {
        let tokens = lexer::tokens(&file.text, Span { start: 0, end: file.text.len() }, Dialect::Llvm);
        let mut module = Module {
            file,
            tokens,
            definitions: IndexMap::new(),
            declarations: FxHashMap::default(),
            globals: FxHashMap::default(),
            named: FxHashMap::default(),
            machine: Machine::default(),
            mentions_resuming: OnceLock::new(),
            typed: RwLock::default(),
            faults: Vec::new(),
        };
        let (mut start, mut is_lost) = (0, false);
        while start < module.tokens.len() {
            let end = module.end_of_entity(start);
            let was_lost = std::mem::take(&mut is_lost);
            match &module.tokens[start..end] {
                [keyword, ..] if keyword.is("define") || keyword.is("declare") => module.add_function(start..end),
                &[keyword, group, _, ..] if keyword.is("attributes") => module.add_named(group, start + 3..end),
                &[name, _, keyword, ..] if name.kind == Kind::Local && keyword.is("type") => {
                    module.add_named(name, start + 3..end)
                }
                &[name, equals, ..] if name.kind == Kind::Metadata && equals.is("=") => {
                    module.add_named(name, start + 2..end)
                }
                [keyword, ..] if keyword.is("target") => {
                    if let Err(fault) = module.machine.read(Cursor::new(&module.tokens[start..end])) {
                        module.faults.push(("", fault));
                    }
                }
                &[name, equals, ..] if name.kind == Kind::Global && equals.is("=") => {
                    module.add_global(name, start + 2..end)
                }
                [name, equals, ..] if name.text.starts_with('$') && equals.is("=") => {}
                [dollar, _quoted_comdat, equals, ..] if dollar.is("$") && equals.is("=") => {}
                [first, ..] if KEYWORDS[4..].contains(&first.text) || first.is("^") => {}
                entity => {
                    is_lost = true;
                    let fault =
                        Cursor::new(entity).unexpected("`define`, `declare` or another top-level entity of LLVM IR");
                    module.faults.extend((!was_lost).then_some(("", fault)));
                }
            }
            start = end;
        }
        module
    }

    /// An entity ends with its line or its brackets. A missing bracket costs only that entity.
    fn end_of_entity(&self, start: usize) -> usize {
        let (is_definition, mut depth, mut has_name) = (self.tokens[start].is("define"), 0, false);
        // Braces in a header belong to metadata, or to the type and then the value of prefix data.
        let mut groups_before_body = 0;
        for (index, token) in self.tokens.iter().enumerate().skip(start) {
            let starts_another = token.kind == Kind::Word
                && KEYWORDS[..4].contains(&token.text)
                && !self.tokens.get(index + 1).is_some_and(|next| next.is("("));
            if index > start && token.starts_line && (starts_another || depth <= 0 && !is_definition) {
                return index;
            }
            if is_definition && depth == 0 && token.is("{") {
                match self.tokens[index - 1].text {
                    "!" => groups_before_body = 1,
                    "prefix" | "prologue" => groups_before_body = 2,
                    _ => {}
                }
            }
            depth += token.nesting();
            has_name |= token.kind == Kind::Global;
            if is_definition && has_name && depth == 0 && token.is("}") {
                if groups_before_body == 0 {
                    return index + 1;
                }
                groups_before_body -= 1;
            }
        }
        self.tokens.len()
    }

    fn add_function(&mut self, range: Range<usize>) {
        let tokens = &self.tokens[range.clone()];
        let Some(&name) = tokens.iter().find(|token| token.kind == Kind::Global) else {
            return self.faults.push((
                "",
                Diagnostic::error(tokens[0].span, "this function has no name")
                    .hint("a function's name starts with `@`"),
            ));
        };
        if tokens[0].is("declare") {
            // LLVM ignores how an intrinsic is declared.
            let earlier =
                self.declarations.insert(key(&name), range.clone()).filter(|_| !name.name().starts_with("llvm."));
            if earlier.is_some_and(|earlier| !self.is_alike(&earlier, &range)) {
                self.faults
                    .push(("", Diagnostic::error(name.span, format!("`{}` is declared in two ways", name.text))));
            }
        } else if self.definitions.contains_key(&key(&name)) {
            self.faults.push((name.name(), Diagnostic::error(name.span, format!("`{}` is defined twice", name.text))));
        } else {
            let span = tokens[0].span.to(tokens[tokens.len() - 1].span);
            self.definitions
                .insert(key(&name), Definition { name: name.name(), tokens: range, span, name_span: name.span });
        }
    }

    fn add_global(&mut self, name: Token<'a>, range: Range<usize>) {
        if self.globals.insert(key(&name), range.clone()).is_some_and(|earlier| !self.is_alike(&earlier, &range)) {
            self.faults.push(("", Diagnostic::error(name.span, format!("`{}` is defined in two ways", name.text))));
        }
    }

    /// What follows the `=` of a variable or an alias.
    pub(super) fn global(&self, name: &str) -> Option<Cursor<'_, 'a>> {
        Some(Cursor::new(&self.tokens[self.globals.get(name)?.clone()]))
    }

    fn add_named(&mut self, name: Token<'a>, range: Range<usize>) {
        let is_single =
            name.kind == Kind::Local || name.kind == Kind::Metadata && name.text[1..].parse::<u64>().is_ok();
        let earlier = self.parts(&name).last().filter(|_| is_single);
        if earlier.is_some_and(|earlier| !self.is_alike(earlier, &range)) {
            self.faults.push(("", Diagnostic::error(name.span, format!("`{}` is defined in two ways", name.text))));
        }
        self.named.entry(named_key(&name)).or_default().push(range);
    }

    fn is_alike(&self, first: &Range<usize>, second: &Range<usize>) -> bool {
        let [first, second] = [first, second].map(|range| self.tokens[range.clone()].iter().map(|token| token.text));
        first.eq(second)
    }

    fn parts(&self, name: &Token<'a>) -> &[Range<usize>] {
        let is_name = matches!(name.kind, Kind::Local | Kind::Metadata | Kind::Hash);
        is_name.then(|| self.named.get(&named_key(name))).flatten().map_or(&[], |parts| parts)
    }

    /// The key of the function that is defined under this name, as users write it.
    pub fn find(&self, name: &str) -> Option<&str> {
        let mut written = self.definitions.iter().filter(|(_, definition)| definition.name == name);
        self.definitions.get_key_value(name).or_else(|| written.next()).map(|(key, _)| &**key)
    }

    /// A string or a name with a byte that is not UTF-8, which could not be written back as it was.
    pub fn undecodable(&self) -> Option<Diagnostic> {
        let tokens = if self.file.text.contains(char::REPLACEMENT_CHARACTER) { &self.tokens[..] } else { &[] };
        let token = tokens.iter().find(|token| token.text.contains(char::REPLACEMENT_CHARACTER))?;
        Some(
            Diagnostic::error(token.span, "this has a byte that is not UTF-8")
                .hint("write the byte as an escape, such as `\\E9`"),
        )
    }

    pub fn faults(&self) -> Vec<Entry<'a>> {
        self.faults.iter().map(|(name, fault)| Entry::fault(self.file, name, fault.clone())).collect()
    }

    /// The definition or declaration of `@name`.
    pub(super) fn function(&self, name: &str) -> Option<Cursor<'_, 'a>> {
        let range = self.definitions.get(name).map(|definition| &definition.tokens).or(self.declarations.get(name))?;
        Some(Cursor::new(&self.tokens[range.clone()]))
    }

    /// The tokens between the braces of `@name`, given a cursor just past its header, and where they close.
    pub(super) fn body<'t>(&self, name: &str, mut cursor: Cursor<'t, 'a>) -> Parsed<(&'t [Token<'a>], Span)> {
        cursor.expect("{")?;
        let (close, tokens) = cursor.rest().split_last().filter(|(close, _)| close.is("}")).ok_or_else(|| {
            let end = self.definitions[name].span.end;
            Diagnostic::error(Span { start: end, end }, format!("`@{name}` has no closing `}}`"))
        })?;
        Ok((tokens, close.span))
    }

    /// A function's tokens without its name, and with the attributes, metadata, types and callees that they name.
    pub fn canonical_tokens(&self, name: &str) -> Vec<String> {
        let mut words = Vec::new();
        for token in self.with_callees(name) {
            match self.parts(token).last() {
                Some(range) => words.extend(self.tokens[range.clone()].iter().map(|it| it.text.to_owned())),
                None => words.push(token.text.to_owned()),
            }
        }
        words
    }

    pub(super) fn with_callees(&self, name: &str) -> impl Iterator<Item = &Token<'a>> {
        let tokens = self.definitions.get(name).map_or(&[][..], |it| &self.tokens[it.tokens.clone()]);
        let others = tokens.iter().filter(move |token| token.kind == Kind::Global && key(token) != name);
        let headers = others.filter_map(|callee| self.function(&key(callee))).flat_map(|cursor| {
            let tokens = cursor.rest();
            &tokens[..tokens.iter().skip(1).position(|it| it.starts_line).map_or(tokens.len(), |at| at + 1)]
        });
        tokens.iter().chain(headers).filter(move |it| it.kind != Kind::Global || key(it) != name)
    }

    /// Whether `@name` makes a call that can return again later, as `setjmp` does. That is a loop with no branch.
    pub(super) fn may_resume(&self, name: &str) -> bool {
        let is_telling = |word: &str| word == "returns_twice" || word == "@llvm.eh.sjlj.setjmp";
        *self.mentions_resuming.get_or_init(|| self.tokens.iter().any(|token| is_telling(token.text)))
            && self.canonical_tokens(name).iter().any(|word| is_telling(word))
    }

    /// Whether another function mentions `@name`.
    pub fn is_used(&self, name: &str) -> bool {
        let others = self.definitions.iter().filter(|(own, _)| *own != name);
        others.flat_map(|(_, it)| &self.tokens[it.tokens.clone()]).any(|it| it.kind == Kind::Global && key(it) == name)
    }

    /// The tokens of a definition that come before its body.
    pub(super) fn header_text(&self, name: &str) -> Vec<&'a str> {
        let tokens = &self.tokens[self.definitions[name].tokens.clone()];
        let mut depth = 0;
        let opening = tokens.iter().rposition(|token| {
            depth += token.nesting();
            depth == 0
        });
        tokens[..opening.unwrap_or(0)].iter().map(|token| token.text).collect()
    }

    pub fn declares(&self, name: &str) -> bool {
        self.function(name).is_some()
    }

    /// What follows the `=` of `%type` or `!0`.
    pub(super) fn named(&self, name: &Token<'a>) -> Option<Cursor<'_, 'a>> {
        self.group(name).last()
    }

    /// What follows each `=` of `#0`.
    pub(super) fn group(&self, name: &Token<'a>) -> impl Iterator<Item = Cursor<'_, 'a>> + use<'_, 'a> {
        self.parts(name).iter().map(|range| Cursor::new(&self.tokens[range.clone()]))
    }
}

fn named_key<'a>(name: &Token<'a>) -> (Kind, Cow<'a, str>) {
    (name.kind, if name.kind == Kind::Local { key(name) } else { numbered_key(name) })
}
