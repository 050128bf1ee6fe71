//! A counterexample to another compiler's rule: its own variables, and each of its operations with its value.

use super::explain::{Binding, Counterexample, Listing, Row};
use super::value;
use crate::eval::Datum;
use crate::ir::Span;
use crate::prove;
use crate::syntax::{Entry, Shown, Source};

/// An operation that is longer is named by its start.
const LONGEST_OPERATION: usize = 48;

fn binding(shown: &Shown) -> Binding {
    let lanes = Vec::from_iter(shown.lanes.iter().cloned().map(Datum::Bits));
    let text = shown.words.clone().unwrap_or_else(|| value::whole(&lanes, &shown.ty, None, &Default::default()));
    let mut binding = Binding { ty: shown.sort.clone(), ..Binding::new(&shown.name, &shown.ty, &lanes, text) };
    if let Some(words) = &shown.words {
        (binding.lanes, binding.hex) = (vec![words.clone()], vec![None]);
    }
    binding
}

/// Replaces all that `plain` says of the claim's own nodes.
pub fn explain(entry: &Entry, found: &prove::Counterexample, plain: Counterexample) -> Counterexample {
    let Some(imported) = &entry.imported else { return plain };
    let number = |lane: &Datum| if let Datum::Bits(bits) = lane { bits.clone() } else { 0u8.into() };
    let inputs = Vec::from_iter(found.inputs.iter().map(|lanes| lanes.iter().map(number).collect()));
    let account = imported.account(&found.rewrite, &inputs);
    let (file, span) = (entry.sides[0].file, entry.sides[0].span);
    let last_built = account.operations[1].last().map_or(Span { start: span.end - 1, ..span }, |last| last.span);
    let (blamed, word) = account.mistake.as_ref().map_or((last_built, "differs"), |(span, _)| (*span, "here"));
    let [source, target] = account.operations.each_ref().map(|all| all.iter().map(binding).collect());
    Counterexample {
        inputs: account.variables.iter().map(binding).collect(),
        listings: vec![listing(file, span, account.operations.iter().flatten(), (blamed, word))],
        cause: account.mistake.map_or(plain.cause, |(_, message)| message),
        source,
        target,
        smallest: false,
        needs: None,
        place: String::new(),
        ..plain
    }
}

fn listing<'s>(file: &Source, rule: Span, operations: impl Iterator<Item = &'s Shown>, blame: (Span, &str)) -> Listing {
    let line_of = |offset: usize| file.position(offset).0;
    let (operations, mut rows) = (Vec::from_iter(operations), Vec::new());
    for line in line_of(rule.start)..=line_of(rule.end - 1) {
        let code = file.line(line).split("//").next().unwrap_or_default().to_owned();
        let blame = (line_of(blame.0.start) == line).then(|| blame.1.to_owned());
        rows.push(Row { line, code, notes: Vec::new(), blame });
        let mut notes = indexmap::IndexSet::new();
        for shown in operations.iter().filter(|shown| line_of(shown.span.start) == line) {
            let cut =
                shown.name.char_indices().nth(LONGEST_OPERATION).map(|(end, _)| format!("{}…", &shown.name[..end]));
            notes.insert(format!("{} = {}", cut.as_ref().unwrap_or(&shown.name), binding(shown).text));
        }
        rows.last_mut().expect("it was just added").notes.extend(notes);
    }
    Listing { file: file.path.clone(), rows, has_note_on_each_line: true }
}
