//! Finds a module's top-level entities. Each is parsed only when a function needs it.

use std::ops::Range;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::super::cursor::Cursor;
use super::super::diagnostic::Parsed;
use super::super::lexer::{self, Dialect, Kind, Token};
use super::super::{Diagnostic, Entry, Source};
use crate::ir::Span;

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
const BIG_ENDIAN: [&str; 13] = [
    "aarch64_be",
    "armeb",
    "thumbeb",
    "bpfeb",
    "lanai",
    "m68k",
    "mips",
    "mips64",
    "powerpc",
    "powerpc64",
    "s390x",
    "sparc",
    "sparcv9",
];

pub struct Definition {
    tokens: Range<usize>,
    pub span: Span,
    pub name_span: Span,
}

pub struct Module<'a> {
    pub file: &'a Source,
    tokens: Vec<Token<'a>>,
    pub definitions: IndexMap<&'a str, Definition>,
    declarations: FxHashMap<&'a str, Range<usize>>,
    /// Attribute groups, named types and metadata, by their names with the sigil.
    named: FxHashMap<&'a str, Range<usize>>,
    pub big_endian: bool,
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
            named: FxHashMap::default(),
            big_endian: false,
            faults: Vec::new(),
        };
        let (mut layout, mut triple, mut start, mut is_lost) = (None, None, 0, false);
        while start < module.tokens.len() {
            let end = module.end_of_entity(start);
            let was_lost = std::mem::take(&mut is_lost);
            match &module.tokens[start..end] {
                [keyword, ..] if keyword.is("define") || keyword.is("declare") => module.add_function(start..end),
                [keyword, group, _, ..] if keyword.is("attributes") => {
                    module.named.insert(group.text, start + 3..end);
                }
                [name, _, keyword, ..] if name.kind == Kind::Local && keyword.is("type") => {
                    module.named.insert(name.text, start + 3..end);
                }
                [name, equals, ..] if name.kind == Kind::Metadata && equals.is("=") => {
                    module.named.insert(name.text, start + 2..end);
                }
                [_, what, _, value] if what.is("datalayout") => layout = Some(value.name()),
                [_, what, _, value] if what.is("triple") => triple = Some(value.name()),
                [name, equals, ..] if (name.kind == Kind::Global || name.text.starts_with('$')) && equals.is("=") => {}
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
        module.big_endian = match (layout, triple) {
            (Some(layout), _) => layout.split('-').rfind(|part| part.eq_ignore_ascii_case("e")) == Some("E"),
            (None, triple) => {
                triple.and_then(|triple| triple.split('-').next()).is_some_and(|arch| BIG_ENDIAN.contains(&arch))
            }
        };
        module
    }

    /// An entity ends with its line or its brackets. A missing bracket costs only that entity.
    fn end_of_entity(&self, start: usize) -> usize {
        let (is_definition, mut depth, mut has_name) = (self.tokens[start].is("define"), 0, false);
        for (index, token) in self.tokens.iter().enumerate().skip(start) {
            let starts_another = token.kind == Kind::Word
                && KEYWORDS[..4].contains(&token.text)
                && !self.tokens.get(index + 1).is_some_and(|next| next.is("("));
            if index > start && token.starts_line && (starts_another || depth <= 0 && !is_definition) {
                return index;
            }
            depth += token.nesting();
            has_name |= token.kind == Kind::Global;
            if is_definition && has_name && depth == 0 && token.is("}") {
                return index + 1;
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
            self.declarations.insert(name.name(), range);
        } else if self.definitions.contains_key(name.name()) {
            self.faults.push((name.name(), Diagnostic::error(name.span, format!("`{}` is defined twice", name.text))));
        } else {
            let span = tokens[0].span.to(tokens[tokens.len() - 1].span);
            self.definitions.insert(name.name(), Definition { tokens: range, span, name_span: name.span });
        }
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
    pub fn wording(&self, name: &str) -> Vec<String> {
        let mut words = Vec::new();
        let tokens = self.definitions.get(name).map_or(&[][..], |it| &self.tokens[it.tokens.clone()]);
        let others = tokens.iter().filter(|token| token.kind == Kind::Global && token.name() != name);
        let headers = others.filter_map(|callee| self.function(callee.name())).flat_map(|cursor| {
            let tokens = cursor.rest();
            &tokens[..tokens.iter().skip(1).position(|it| it.starts_line).map_or(tokens.len(), |at| at + 1)]
        });
        for token in tokens.iter().chain(headers).filter(|it| it.kind != Kind::Global || it.name() != name) {
            match self.named.get(token.text) {
                Some(range) => words.extend(self.tokens[range.clone()].iter().map(|it| it.text.to_owned())),
                None => words.push(token.text.to_owned()),
            }
        }
        words
    }

    pub fn declares(&self, name: &str) -> bool {
        self.function(name).is_some()
    }

    /// What follows the `=` of `#0`, `%type` or `!0`.
    pub(super) fn named(&self, name: &str) -> Option<Cursor<'_, 'a>> {
        Some(Cursor::new(&self.tokens[self.named.get(name)?.clone()]))
    }
}
