//! The verdicts that a file expects, in `; expect:` and `; expect-all:` comments.

use crate::ir::Span;
use crate::report::{Check, Finding, Level, Outcome, Verdict};
use crate::syntax::{Diagnostic, Entry, OtherCompiler, Parsed, Source};

struct Comment {
    span: Span,
    is_for_all: bool,
    verdicts: Parsed<Vec<Verdict>>,
}

pub fn verdicts(text: &str, span: Span) -> Parsed<Vec<Verdict>> {
    let mut verdicts = Vec::new();
    for word in text.to_lowercase().split([' ', '\t', ',']).filter(|word| !["", "or"].contains(word)) {
        verdicts.push(Verdict::ALL.into_iter().find(|verdict| verdict.word() == word).ok_or_else(|| {
            Diagnostic::error(span, format!("`{word}` is not a verdict"))
                .hint(format!("the verdicts are {}", Verdict::ALL.map(Verdict::word).join(", ")))
        })?);
    }
    if verdicts.is_empty() { Err(Diagnostic::error(span, "this names no verdict")) } else { Ok(verdicts) }
}

fn comments(file: &Source) -> Vec<Comment> {
    let (mut end, mark) = (0, if file.compiler() == Some(OtherCompiler::Go) { "//" } else { ";" });
    let comments = file.text.split_inclusive('\n').filter_map(|line| {
        end += line.len();
        let comment = line.split_once(mark)?.1;
        let (key, value) = comment.split_once(':')?;
        let is_for_all = match key.trim_matches([';', ' ', '\t']).to_lowercase().as_str() {
            "expect" | "expected" => false,
            "expect-all" => true,
            _ => return None,
        };
        let span =
            Span { start: end - comment.len() - mark.len(), end: end - (comment.len() - comment.trim_end().len()) };
        Some(Comment { span, is_for_all, verdicts: verdicts(value.trim(), span) })
    });
    comments.collect()
}

/// `expect:` is for the entry that holds it, else the next, else the last. `expect-all:` is for all after it.
/// In a foreign file, such a comment that names no verdicts is only prose.
pub fn attach<'a>(
    entries: Vec<Entry<'a>>,
    file: &'a Source,
    usual: &[Verdict],
    is_foreign: bool,
) -> Vec<(Entry<'a>, Vec<Verdict>)> {
    let comments = comments(file).into_iter().filter(|comment| !is_foreign || comment.verdicts.is_ok());
    let (mut comments, mut usual) = (comments.peekable(), usual.to_vec());
    let (mut attached, mut faults) = (Vec::new(), Vec::new());
    let last = entries.iter().rposition(|entry| std::ptr::eq(entry.sides[0].file, file));
    for (at, entry) in entries.into_iter().enumerate() {
        let is_here = |span: &Span| {
            let (own, end) = (entry.sides[0].file, entry.sides[0].span.end);
            std::ptr::eq(own, file) && (span.start < end || !file.text[end..span.start].contains('\n'))
        };
        let mut own: Option<Vec<Verdict>> = None;
        while let Some(comment) = comments.next_if(|it| Some(at) == last && !it.is_for_all || is_here(&it.span)) {
            match comment.verdicts {
                Err(fault) => faults.push(fault),
                Ok(verdicts) if comment.is_for_all => usual = verdicts,
                Ok(_) if own.is_some() => {
                    faults.push(Diagnostic::error(comment.span, format!("`{}` already has an `expect:`", entry.name)))
                }
                Ok(verdicts) => own = Some(verdicts),
            }
        }
        attached.push((entry, own.unwrap_or_else(|| usual.clone())));
    }
    attached.extend(faults.into_iter().map(|fault| (Entry::fault(file, "", fault), vec![Verdict::Proved])));
    attached
}

/// In a corpus, only a surprise is held against a case.
pub fn judge(outcome: &mut Outcome, expected: &[Verdict]) {
    let words: Vec<&str> = expected.iter().map(|verdict| verdict.word()).collect();
    let why = outcome
        .reason
        .as_ref()
        .filter(|_| outcome.explanation.is_none())
        .map_or(String::new(), |reason| format!(": {reason}"));
    let after = outcome.command.as_ref().map_or(String::new(), |command| format!(" after `{command}`"));
    let message = format!("expected {}, but it is {}{after}{why}", words.join(" or "), outcome.verdict.word());
    let finding = Finding { check: Check::Unexpected, level: Level::Error, line: outcome.line, message };
    let is_accepted = outcome.is_accepted() && expected.contains(&Verdict::Proved);
    if !outcome.has_failed_audit() && !is_accepted {
        outcome.findings = Vec::from_iter((!expected.contains(&outcome.verdict)).then_some(finding));
    }
    outcome.expected = Some(expected.to_vec());
}
