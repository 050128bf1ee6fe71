//! Cuts a function's body into blocks and statements, without reading what they do.

use std::borrow::Cow;
use std::ops::Range;

use super::super::diagnostic::{Diagnostic, Parsed};
use super::super::lexer::{Kind, Token};
use crate::ir::Span;

const TERMINATORS: [&str; 11] = [
    "ret",
    "br",
    "switch",
    "unreachable",
    "invoke",
    "callbr",
    "indirectbr",
    "resume",
    "catchswitch",
    "catchret",
    "cleanupret",
];
/// The instructions that may have a value. Of these, the calls have one unless they return `void`.
const VALUED_TERMINATORS: [&str; 3] = ["invoke", "callbr", "catchswitch"];
const CALLS: [&str; 6] = ["call", "tail", "musttail", "notail", "invoke", "callbr"];
/// The words that start a later line of `invoke`, `callbr` or `landingpad`.
const CONTINUATIONS: [&str; 5] = ["to", "unwind", "catch", "filter", "cleanup"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Label,
    Instruction,
    /// It only tells a debugger about a value, so it must not keep that value alive.
    Debug,
    /// It orders the uses of a value, which a rewrite changes.
    UseList,
}

pub struct Statement<'a> {
    pub role: Role,
    /// Empty for a label that is left out.
    pub span: Span,
    /// What it defines, without `%`.
    pub name: Option<Cow<'a, str>>,
    /// The name is the next number, and is not written.
    pub is_implicit: bool,
    /// From the opcode on.
    pub(super) tokens: Range<usize>,
}

/// Each block starts with its label. `unnamed` is the number of the first value or block that has no name.
pub fn split<'a>(tokens: &[Token<'a>], mut unnamed: usize, end: Span) -> Parsed<Vec<Statement<'a>>> {
    let mut statements: Vec<Statement> = Vec::new();
    let mut add = |role: Role, span: Span, name: Option<Option<&'a str>>, tokens: Range<usize>| {
        let is_implicit = name == Some(None);
        let name = name.map(|written| written.map_or_else(|| unnamed.to_string().into(), Cow::Borrowed));
        let number = name.as_ref().and_then(|name| name.parse::<usize>().ok());
        unnamed = number.map_or(unnamed, |number| number.saturating_add(1));
        statements.push(Statement { role, span, name, is_implicit, tokens });
    };
    let unfinished = |span: Span| {
        Diagnostic::error(span, "the block before this does not end with a terminator, such as `ret` or `br`")
    };
    let (mut start, mut has_ended) = (0, true);
    while let Some(first) = tokens.get(start) {
        if first.kind == Kind::Label {
            if !has_ended {
                return Err(unfinished(first.span));
            }
            add(Role::Label, Span { end: first.span.end + 1, ..first.span }, Some(Some(first.name())), start..start);
            (start, has_ended) = (start + 1, false);
            continue;
        }
        let is_named = first.kind == Kind::Local && tokens.get(start + 1).is_some_and(|next| next.is("="));
        let opcode = start + if is_named { 2 } else { 0 };
        let finish = end_of_statement(tokens, opcode)?;
        let (own, span) = (&tokens[opcode..finish], first.span.to(tokens[finish - 1].span));
        let is_call = CALLS.contains(&own[0].text);
        let role = match () {
            _ if own[0].is("uselistorder") => Role::UseList,
            _ if own[0].kind == Kind::Hash => Role::Debug,
            _ if is_call && own.iter().any(|token| token.text.starts_with("@llvm.dbg.")) => Role::Debug,
            _ => Role::Instruction,
        };
        if has_ended && role != Role::UseList {
            add(Role::Label, Span { end: span.start, ..span }, Some(None), start..start);
        }
        has_ended = TERMINATORS.contains(&own[0].text) || has_ended && role == Role::UseList;
        let has_value = || match own[0].text {
            _ if is_call => !own.iter().take_while(|it| it.kind != Kind::Global).any(|token| token.is("void")),
            opcode if has_ended => VALUED_TERMINATORS.contains(&opcode),
            opcode => role == Role::Instruction && opcode != "store" && opcode != "fence",
        };
        add(role, span, if is_named { Some(Some(first.name())) } else { has_value().then_some(None) }, opcode..finish);
        start = finish;
    }
    if has_ended && !tokens.is_empty() { Ok(statements) } else { Err(unfinished(end)) }
}

fn end_of_statement(tokens: &[Token], opcode: usize) -> Parsed<usize> {
    let Some(first) = tokens.get(opcode) else {
        return Err(Diagnostic::error(tokens[opcode - 1].span, "expected an instruction after `=`"));
    };
    let mut depth = first.nesting();
    for (index, token) in tokens.iter().enumerate().skip(opcode + 1) {
        let is_assignment = token.kind == Kind::Local && tokens.get(index + 1).is_some_and(|next| next.is("="));
        let starts_another = match token.kind {
            _ if depth != 0 || tokens[index - 1].is(",") => false,
            Kind::Label => true,
            Kind::Hash => token.text.starts_with("#dbg_"),
            Kind::Word if token.starts_line => !CONTINUATIONS.contains(&token.text),
            Kind::Word => TERMINATORS.contains(&token.text),
            _ => false,
        };
        if is_assignment && depth != 0 {
            break;
        } else if is_assignment || starts_another {
            return Ok(index);
        }
        depth += token.nesting();
    }
    if depth == 0 {
        Ok(tokens.len())
    } else {
        Err(Diagnostic::error(first.span, "the brackets of this instruction do not match"))
    }
}
