//! Cuts a file of definitions into sections, and writes each out once for each member of its sets.

use rustc_hash::FxHashMap;

use crate::ir::{Span, limits};
use crate::syntax::{Diagnostic, Parsed, is_blank};

const VERSION: &str = "1";

pub struct Line {
    /// What comes before the colon of a header.
    pub key: String,
    pub rest: String,
}

/// An `Op:` or a `Type:`.
pub struct Section {
    pub span: Span,
    pub lines: Vec<Line>,
}

/// What each `Set:` so far has named.
#[derive(Default)]
pub struct Sets(FxHashMap<String, Vec<String>>);

/// At the commas that are in no brackets.
pub fn split(text: &str) -> Vec<&str> {
    let mut depth = 0;
    let parts = text.split(|character| {
        depth += i32::from("([{".contains(character)) - i32::from(")]}".contains(character));
        character == ',' && depth == 0
    });
    parts.map(str::trim).filter(|part| !part.is_empty()).collect()
}

pub fn inside(text: &str, [open, close]: [char; 2]) -> Option<&str> {
    text.trim().strip_prefix(open)?.strip_suffix(close)
}

/// A line goes on while a bracket is open, or after `,`, `&&` or `||`.
fn lines(text: &str) -> Vec<(Span, Line)> {
    let (mut joined, mut offset): (Vec<(Span, String)>, usize) = (Vec::new(), 0);
    let goes_on = |line: &str| {
        line.matches(['(', '[', '{']).count() > line.matches([')', ']', '}']).count() || line.ends_with([',', '&', '|'])
    };
    for line in text.split_inclusive('\n') {
        let (span, code) = (Span::from(offset..offset), line.split(';').next().unwrap_or(line).trim_matches(is_blank));
        offset += line.len();
        match joined.last_mut() {
            _ if code.is_empty() => {}
            Some((_, last)) if !code.starts_with("Op:") && goes_on(last) => last.extend([" ", code]),
            _ => joined.push((span, code.to_owned())),
        }
    }
    let is_key = |key: &str| key.starts_with(char::is_uppercase) && key.chars().all(char::is_alphabetic);
    let keyed = joined.into_iter().map(|(span, line)| match line.split_once(':').filter(|(key, _)| is_key(key)) {
        Some((key, rest)) => (span, Line { key: key.to_owned(), rest: rest.trim().to_owned() }),
        None => (span, Line { key: String::new(), rest: line }),
    });
    keyed.collect()
}

impl Sets {
    pub fn sections(&mut self, text: &str) -> Parsed<Vec<Section>> {
        let mut sections: Vec<Section> = Vec::new();
        for (span, line) in lines(text) {
            match (line.key.as_str(), sections.last_mut()) {
                ("Version", _) if line.rest == VERSION => {}
                ("Version", _) => {
                    let message = format!("this file is in version {} of the format of definitions", line.rest);
                    return Err(
                        Diagnostic::error(span, message).hint(format!("this foldproof reads version {VERSION}"))
                    );
                }
                ("Op" | "Type" | "Set", _) => sections.push(Section { span, lines: vec![line] }),
                (_, Some(section)) if section.lines[0].key == "Op" => section.lines.push(line),
                _ => return Err(Diagnostic::error(span, "expected `Op:`, `Type:` or `Set:`")),
            }
        }
        let mut expanded = Vec::new();
        for section in sections {
            match section.lines[0].key.as_str() {
                "Set" => self.define(&section)?,
                _ => expanded.extend(self.expand(section)?),
            }
        }
        Ok(expanded)
    }

    fn define(&mut self, section: &Section) -> Parsed<()> {
        let parts = section.lines[0].rest.split_once('=').and_then(|(name, list)| Some((name, self.members(list)?)));
        let (name, members) = parts.ok_or_else(|| Diagnostic::error(section.span, "expected `Set: NAME = {A, B}`"))?;
        self.0.insert(name.trim().to_owned(), members);
        Ok(())
    }

    fn members(&self, list: &str) -> Option<Vec<String>> {
        let named = |member: &str| self.0.get(member).cloned().unwrap_or_else(|| vec![member.to_owned()]);
        let members = split(inside(list, ['{', '}'])?).into_iter().flat_map(named);
        Some(Vec::from_iter(members.take(limits::VARIANTS + 1))).filter(|it| (1..=limits::VARIANTS).contains(&it.len()))
    }

    /// Each way to give values to the variables of `A in {…}` or `(A, B) in {(…), (…)}`.
    fn rows(&self, variables: &str, list: &str) -> Option<Vec<Vec<[String; 2]>>> {
        let Some(variables) = inside(variables, ['(', ')']).map(split) else {
            return Some(self.members(list)?.into_iter().map(|member| vec![[variables.to_owned(), member]]).collect());
        };
        let row = |member: &String| {
            let values = Some(split(inside(member, ['(', ')'])?)).filter(|values| values.len() == variables.len())?;
            Some(variables.iter().zip(values).map(|(variable, value)| [*variable, value].map(str::to_owned)).collect())
        };
        self.members(list)?.iter().map(row).collect()
    }

    fn expand(&self, Section { span, lines }: Section) -> Parsed<Vec<Section>> {
        let (headers, mut lines): (Vec<Line>, Vec<Line>) = lines.into_iter().partition(|line| line.key == "For");
        let mut ways: Vec<Vec<[String; 2]>> = vec![Vec::new()];
        for item in headers.iter().flat_map(|header| split(&header.rest)) {
            let Some((variables, list)) = item.split_once(" in ") else {
                lines.insert(1, Line { key: "For".to_owned(), rest: item.to_owned() });
                continue;
            };
            let malformed = || Diagnostic::error(span, "expected `A in {X, Y}` or `(A, B) in {(X, Y), (Z, W)}`");
            let rows = self.rows(variables, list).ok_or_else(malformed)?;
            if ways.len() * rows.len() > limits::VARIANTS {
                return Err(Diagnostic::error(
                    span,
                    format!("this stands for more than {} definitions", limits::VARIANTS),
                ));
            }
            ways = ways.iter().flat_map(|way| rows.iter().map(move |row| [&way[..], row].concat())).collect();
        }
        // The last variable goes first, so that its members may use the earlier ones.
        let filled = |line: &Line, way: &[[String; 2]]| {
            let fill = |text: String, [variable, value]: &[String; 2]| match text.contains('{') {
                true => text.replace(&format!("{{{variable}}}"), if value == "\"\"" { "" } else { value }),
                false => text,
            };
            Line { key: line.key.clone(), rest: way.iter().rev().fold(line.rest.clone(), fill) }
        };
        Ok(ways
            .iter()
            .map(|way| Section { span, lines: lines.iter().map(|line| filled(line, way)).collect() })
            .collect())
    }
}
