//! Cuts a file into rules, and expands each rule's `(a|b)`.

use std::ops::Range;

use super::ast::Rule;
use super::terms;
use super::tokens::Text;
use crate::ir::{Span, limits};
use crate::syntax::{Diagnostic, Parsed, is_blank};

/// A rule as it stands in its file.
pub struct Written {
    pub span: Span,
    /// On one line, without comments.
    text: Text,
}

/// A rule ends with the first line that leaves it a result, and no open bracket.
pub fn rules(file: &str) -> Vec<Written> {
    let (mut rules, mut text, mut offset) = (Vec::new(), Text::default(), 0);
    let (mut has_arrow, mut depth) = (false, 0isize);
    for line in file.split_inclusive('\n') {
        let code = line.split("//").next().unwrap_or(line);
        // A bracket that is never closed must not hide the rules after it.
        if has_arrow && code.contains("=>") {
            rules.extend(Written::of(std::mem::take(&mut text)));
            depth = 0;
        }
        for (at, character) in code.char_indices().chain([(code.len(), ' ')]) {
            match is_blank(character) {
                true if text.characters.is_empty() || text.characters.ends_with(' ') => {}
                true => text.push(' ', offset + at),
                false => text.push(character, offset + at),
            }
            depth += isize::from(character == '(') - isize::from(character == ')');
        }
        offset += line.len();
        has_arrow |= code.contains("=>");
        if has_arrow && depth <= 0 && !text.characters.ends_with("=> ") {
            rules.extend(Written::of(std::mem::take(&mut text)));
            (has_arrow, depth) = (false, 0);
        }
    }
    rules.extend(Written::of(text));
    rules
}

impl Written {
    fn of(text: Text) -> Option<Written> {
        let length = text.characters.trim_end().len();
        (length > 0).then(|| Written { span: text.span(0..length), text })
    }

    /// What comes before its condition and its result.
    pub fn pattern(&self) -> &str {
        let left = self.text.characters.split("=>").next().unwrap_or_default();
        left.split("&&").next().unwrap_or_default().trim()
    }

    /// Its words and symbols, whatever its layout.
    pub fn tokens(&self) -> Vec<String> {
        self.text.tokens().into_iter().map(|token| token.text.to_owned()).collect()
    }

    /// One rule for each of its alternatives.
    pub fn members(&self) -> Parsed<Vec<Rule>> {
        let (characters, groups) = (&self.text.characters, self.groups());
        let count = |group: &Range<usize>| characters[group.clone()].split('|').count();
        let Some(first) = groups.first() else { return Ok(vec![terms::rule(&self.text)?]) };
        if let Some(other) = groups.iter().find(|group| count(group) != count(first)) {
            let message = format!("this has {} alternatives, but the first group has {}", count(other), count(first));
            return Err(Diagnostic::error(self.text.span(other.clone()), message));
        } else if count(first) * characters.len() > limits::VARIANT_NODES {
            return Err(Diagnostic::error(self.span, "this rule has too many alternatives"));
        }
        (0..count(first)).map(|member| terms::rule(&self.member(&groups, member))).collect()
    }

    fn member(&self, groups: &[Range<usize>], member: usize) -> Text {
        let (mut text, mut copied) = (Text::default(), 0);
        for group in groups {
            text.extend(&self.text, copied..group.start - 1);
            let lengths = Vec::from_iter(self.text.characters[group.clone()].split('|').map(str::len));
            let start = group.start + lengths[..member].iter().sum::<usize>() + member;
            text.extend(&self.text, start..start + lengths[member]);
            copied = group.end + 1;
        }
        text.extend(&self.text, copied..self.text.characters.len());
        text
    }

    /// What is inside each `(a|b)`. In `[ ]` and in the condition, `|` is Go's operator.
    fn groups(&self) -> Vec<Range<usize>> {
        let characters = &self.text.characters;
        let condition = characters.find("&&").unwrap_or(usize::MAX)..characters.rfind("=>").unwrap_or(0);
        let is_word = |it: char| it.is_ascii_alphanumeric() || it == '_';
        let (mut groups, mut is_in_aux_int) = (Vec::new(), false);
        for (at, character) in characters.char_indices() {
            is_in_aux_int = character == '[' || is_in_aux_int && character != ']';
            if character != '(' || is_in_aux_int || condition.contains(&at) {
                continue;
            }
            let rest = &characters[at + 1..];
            let inside = &rest[..rest.find(|it| !is_word(it) && it != '|').unwrap_or(rest.len())];
            if rest[inside.len()..].starts_with(')') && inside.contains('|') && !inside.split('|').any(str::is_empty) {
                groups.push(at + 1..at + 1 + inside.len());
            }
        }
        groups
    }
}
