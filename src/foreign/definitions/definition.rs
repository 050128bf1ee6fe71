//! One operation or helper: its signature in the compiler's own types, and its text in the plain rule language.

use super::templates::{Line, Section, inside, split};
use crate::syntax::{Diagnostic, Parsed};

/// Each of these headers is a call of the definition `effect.HEADER`.
const EFFECTS: [&str; 5] = ["Ok", "Panics", "Valid", "Given", "Traps"];

pub struct Definition {
    /// With its compiler's prefix.
    pub name: String,
    /// Its name in the vocabulary, where overloads differ.
    pub key: String,
    pub parameters: Vec<Field>,
    pub results: Vec<Field>,
    pub meaning: Meaning,
    /// What a proof that rests on it should mention.
    pub note: Option<String>,
    body: Vec<Line>,
}

pub struct Field {
    /// Without its `%`. A result may have none.
    pub name: String,
    pub sort: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Meaning {
    Written,
    /// `ret unknown`: any function of its operands.
    Unknown,
    /// `ret built_in`
    Primitive,
}

fn field(text: &str) -> Field {
    let (name, sort) = text.split_once(':').unwrap_or(("", text));
    Field { name: name.trim().trim_start_matches('%').to_owned(), sort: sort.trim().to_owned() }
}

fn signature(text: &str) -> Option<(&str, Vec<Field>, Vec<Field>)> {
    let (head, results) = text.rsplit_once("->")?;
    let (name, parameters) = head.split_at(head.find('(')?);
    let parameters = Vec::from_iter(split(inside(parameters, ['(', ')'])?).into_iter().map(field));
    let results = Vec::from_iter(inside(results, ['(', ')']).map_or(vec![results], split).into_iter().map(field));
    let is_whole = parameters.iter().all(|it| !it.name.is_empty()) && !results.is_empty();
    is_whole.then_some((name.trim(), parameters, results))
}

impl Definition {
    pub fn read(Section { span, mut lines }: Section) -> Parsed<Definition> {
        let header = lines.remove(0);
        let (name, parameters, results) = signature(&header.rest)
            .ok_or_else(|| Diagnostic::error(span, "expected `Op: NAME(%x: TYPE, …) -> TYPE`"))?;
        let note = lines.extract_if(.., |line| line.key == "Note").map(|line| line.rest).last();
        let meaning = match &lines[..] {
            [only] if only.rest == "ret unknown" && results.len() == 1 => Meaning::Unknown,
            [only] if only.rest == "ret built_in" => Meaning::Primitive,
            _ => Meaning::Written,
        };
        let (name, key) = (name.to_owned(), name.to_owned());
        Ok(Definition { name, key, parameters, results, meaning, note, body: lines })
    }

    /// As rules call it.
    pub fn short_name(&self) -> &str {
        let name = self.name.strip_suffix(".match").unwrap_or(&self.name);
        name.rsplit('.').next().unwrap_or(name)
    }

    /// `plain` gives a sort's type in the rule language.
    pub fn write(&self, text: &mut String, plain: impl Fn(&str) -> String) {
        let parameters = Vec::from_iter(self.parameters.iter().map(|it| format!("%{}: {}", it.name, plain(&it.sort))));
        let results = Vec::from_iter(self.results.iter().map(|it| plain(&it.sort)));
        *text += &format!("Op: {}({}) -> ({})\n", self.key, parameters.join(", "), results.join(", "));
        for Line { key, rest } in &self.body {
            *text += &match key.as_str() {
                _ if self.meaning != Meaning::Written => "ret poison\n".to_owned(),
                "" => format!("{rest}\n"),
                _ if EFFECTS.contains(&key.as_str()) => format!("_ = effect.{key}({rest})\n"),
                _ => format!("{key}: {rest}\n"),
            };
        }
    }
}
