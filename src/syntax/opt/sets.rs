//! Expands a rule that ranges over sets (`For: op in {add, sub}`, an open `icmp` predicate)
//! into one list of tokens for each combination of members.

use rustc_hash::FxHashMap;

use super::layout::{Line, Section, spelled};
use crate::ir::{IntPredicate, Span, limits};
use crate::syntax::cursor::{self, Cursor};
use crate::syntax::diagnostic::{Diagnostic, Parsed};
use crate::syntax::lexer::{Kind, Token};

pub type Choices = Vec<(String, String)>;

struct Set<'a> {
    names: Vec<&'a str>,
    /// For each member, the tokens that stand for each name.
    members: Vec<Vec<Vec<Token<'a>>>>,
}

/// A file's `Set:` lines, each as the tokens of its members.
#[derive(Default)]
pub struct NamedSets<'a>(FxHashMap<&'a str, Vec<Line<'a>>>);

impl<'a> NamedSets<'a> {
    /// The members of an imported set are taken to be where it is imported.
    pub fn define(&mut self, section: &Section<'a>, imported_at: Option<Span>) -> Parsed<()> {
        let lines = section.lines();
        if let Some(extra) = lines.get(1) {
            return Err(Diagnostic::error(extra[0].span, "the set has already ended")
                .hint("a rule after a set needs a `Name:` line"));
        }
        let mut cursor = Cursor::new(&lines[0][2..]);
        let name = cursor.take(Kind::Word, "the set's name")?;
        let mut members = cursor.expect("=").and_then(|()| self.members(&mut cursor))?;
        members.iter_mut().flatten().for_each(|token| token.span = imported_at.unwrap_or(token.span));
        match self.0.insert(name.text, members) {
            Some(_) => Err(Diagnostic::error(name.span, format!("`{}` is defined twice", name.text))),
            None => Ok(()),
        }
    }

    /// A set's name, or a list in braces, in which a set's name stands for its members.
    fn members(&self, cursor: &mut Cursor<'_, 'a>) -> Parsed<Vec<Line<'a>>> {
        let (first, written) = (cursor.peek(), cursor.clone().skip_group());
        if first.kind == Kind::Word && !self.0.contains_key(first.text) {
            let fault = Diagnostic::error(first.span, format!("there is no set `{}`", first.text));
            return Err(fault.hint("list the members in braces").suggest(first.text, self.0.keys().copied()));
        }
        if first.kind != Kind::Word {
            cursor.clone().expect("{")?;
        }
        cursor.skip_group();
        cursor.finish()?;
        let mut members = Vec::new();
        for member in split_at_commas(if first.kind == Kind::Word { written } else { inside(written, "{", "}")? }) {
            match member {
                [name] if self.0.contains_key(name.text) => members.extend_from_slice(&self.0[name.text]),
                _ => members.push(member.to_vec()),
            }
            if members.len() > limits::VARIANTS {
                return Err(Diagnostic::error(first.span, format!("this has more than {} members", limits::VARIANTS)));
            }
        }
        Ok(members)
    }
}

pub fn too_many(section: &Section) -> Diagnostic {
    Diagnostic::error(section.span, format!("this rule has more than {} variants", limits::VARIANTS))
        .hint("split its sets over several rules")
}

pub fn expand<'a>(
    section: &Section<'a>,
    named: &NamedSets<'a>,
) -> Parsed<impl ExactSizeIterator<Item = (Vec<Line<'a>>, Choices)>> {
    let (mut lines, mut sets) = (section.lines(), Vec::new());
    for line in lines.iter_mut().filter(|line| line[0].is("For") && line.len() > 2) {
        *line = take_sets(line, named, &mut sets)?;
    }
    for line in &mut lines {
        open_predicates(line, &mut sets);
    }
    let count = sets.iter().fold(1usize, |count, set| count.saturating_mul(set.members.len()));
    if count > limits::VARIANTS {
        return Err(too_many(section));
    }
    Ok((0..count).map(move |mut number| {
        let mut bindings: Vec<(&str, &[Token])> = Vec::new();
        for set in sets.iter().rev() {
            bindings.splice(
                0..0,
                set.names.iter().copied().zip(set.members[number % set.members.len()].iter().map(Vec::as_slice)),
            );
            number /= set.members.len();
        }
        let choices = bindings.iter().map(|(name, tokens)| (name.to_string(), spelled(tokens))).collect();
        (lines.iter().map(|line| substitute(line, &bindings)).collect(), choices)
    }))
}

/// Moves the sets of a `For:` line into `sets`, and returns the line with its other clauses.
fn take_sets<'a>(line: &[Token<'a>], named: &NamedSets<'a>, sets: &mut Vec<Set<'a>>) -> Parsed<Line<'a>> {
    let mut kept = line[..2].to_vec();
    for clause in split_at_commas(&line[2..]) {
        let Some(position) = clause.iter().position(|token| token.is("in")) else {
            kept.extend(
                (kept.len() > 2).then_some(Token { text: ",", ..line[1] }).into_iter().chain(clause.iter().copied()),
            );
            continue;
        };
        let mut cursor = Cursor::new(clause);
        let name = |cursor: &mut Cursor<'_, 'a>| Ok(cursor.take(Kind::Word, "a name")?.text);
        let names = if cursor.eat("(") { cursor.list(")", name)? } else { vec![name(&mut cursor)?] };
        cursor.expect("in")?;
        let members = named.members(&mut cursor)?;
        let members = members.iter().map(Vec::as_slice).map(|member| {
            let parts = if names.len() > 1 && !member.is_empty() {
                split_at_commas(inside(member, "(", ")")?)
            } else {
                vec![member]
            };
            if parts.len() != names.len() || parts.iter().any(|part| part.is_empty()) {
                let span = member.first().unwrap_or(&clause[position]).span;
                return Err(Diagnostic::error(
                    span,
                    format!("each member of this set needs a value for {}", names.join(" and ")),
                ));
            }
            Ok(parts.into_iter().map(<[Token]>::to_vec).collect())
        });
        let members = members.collect::<Parsed<_>>()?;
        if let Some(name) = names.iter().find(|name| sets.iter().any(|set| set.names.contains(name))) {
            return Err(Diagnostic::error(clause[0].span, format!("`{name}` already ranges over a set")));
        }
        sets.push(Set { names, members });
    }
    Ok(kept)
}

fn inside<'t, 'a>(tokens: &'t [Token<'a>], open: &str, close: &str) -> Parsed<&'t [Token<'a>]> {
    match tokens {
        [first, inner @ .., last] if first.is(open) && last.is(close) => Ok(inner),
        _ => Err(Diagnostic::error(tokens[0].span, format!("expected a list between `{open}` and `{close}`"))),
    }
}

fn split_at_commas<'t, 'a>(tokens: &'t [Token<'a>]) -> Vec<&'t [Token<'a>]> {
    let mut depth = 0;
    let is_separator = |token: &Token| {
        depth += token.nesting();
        depth == 0 && token.is(",")
    };
    tokens.split(is_separator).collect()
}

/// Makes a set of each `icmp` predicate that is a free name, or missing: then the register names it.
fn open_predicates<'a>(line: &mut Line<'a>, sets: &mut Vec<Set<'a>>) {
    let Some(opcode) = line.iter().position(|token| token.is("icmp")) else { return };
    let at = opcode + 1 + usize::from(line.get(opcode + 1).is_some_and(|token| token.is("samesign")));
    let (Some(&word), Some(next)) = (line.get(at), line.get(at + 1)) else { return };
    let is_bound = |name: &str| sets.iter().any(|set| set.names.contains(&name));
    if IntPredicate::named(word.text).is_some() || word.kind == Kind::Word && is_bound(word.text) {
        return;
    }
    let is_type = cursor::int_type(word).is_some() || super::value_syntax::names_type(word);
    let precedes_operand =
        next.kind != Kind::Symbol || !next.is_joined && (next.is("(") || next.is("<") || next.is("-") || next.is("~"));
    if word.kind != Kind::Word
        || is_type
        || !precedes_operand
        || super::value_syntax::is_constant(word.text) && next.kind == Kind::Symbol
    {
        line.insert(at, Token { kind: Kind::Word, text: line[0].text, ..line[opcode] });
    }
    if !is_bound(line[at].text) {
        let members =
            IntPredicate::ALL.iter().map(|predicate| vec![vec![Token { text: predicate.name(), ..line[at] }]]);
        sets.push(Set { names: vec![line[at].text], members: members.collect() });
    }
}

/// Whether it is an expression such as `N - 1`, which an operator beside it would tear apart.
fn has_loose_operator(member: &[Token]) -> bool {
    let mut depth = 0;
    let is_type_or_vector = member.first().is_some_and(|first| first.is("<"));
    let is_binary = |three: &[Token]| {
        let (before, operator, after) = (three[0], three[1], three[2]);
        depth += before.nesting();
        let is_sign = !operator.is_joined && after.is_joined && (operator.is("-") || operator.is("~"));
        let is_operand = before.kind != Kind::Symbol || before.nesting() < 0;
        depth == 0
            && is_operand
            && !is_sign
            && operator.kind == Kind::Symbol
            && operator.nesting() == 0
            && !operator.is(",")
    };
    !is_type_or_vector && member.windows(3).any(is_binary)
}

/// Replacements keep the place of the name that they replace. `iW` becomes `i(…)`.
fn substitute<'a>(line: &[Token<'a>], bindings: &[(&str, &[Token<'a>])]) -> Line<'a> {
    let mut result = Vec::new();
    for &token in line {
        let bound = |name: &str| {
            bindings.iter().find(|(known, _)| *known == name && token.kind == Kind::Word).map(|(_, tokens)| *tokens)
        };
        let placed = |tokens: &[Token<'a>]| -> Line<'a> {
            let spacing = |index: usize, new: &Token| if index == 0 { token.is_joined } else { new.is_joined };
            tokens
                .iter()
                .enumerate()
                .map(|(index, new)| Token { span: token.span, is_joined: spacing(index, new), ..*new })
                .collect()
        };
        let symbol = |text: &'a str| Token { kind: Kind::Symbol, text, is_joined: true, ..token };
        if let Some(tokens) = bound(token.text) {
            let is_bracketed = has_loose_operator(tokens);
            result.extend(is_bracketed.then(|| Token { is_joined: token.is_joined, ..symbol("(") }));
            result.extend(placed(tokens));
            result.extend(is_bracketed.then(|| symbol(")")));
        } else if let Some(width) =
            token.text.strip_prefix('i').filter(|_| super::value_syntax::names_type(token)).and_then(bound)
        {
            result.extend([vec![Token { text: "i", ..token }, symbol("(")], placed(width), vec![symbol(")")]].concat());
        } else {
            result.push(token);
        }
    }
    result
}
