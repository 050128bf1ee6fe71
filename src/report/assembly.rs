//! A counterexample whose target is assembly: its registers, its own lines, and a program that shows the fault.

use super::explain::{self, Binding, Counterexample, Listing, Row};
use super::value;
use crate::eval::{Datum, Difference, Ending, Pointer};
use crate::ir::{Rewrite, Scalar, Span, Type};
use crate::syntax::{Entry, Held, Mistake, Narration, Source};
use crate::{machine, prove};

const CHOICES: &str = ". The IR has other runs, by its `freeze`, undef or rounding, and none of them agrees either";

/// What `entry` does on these inputs, beside a run of its source. `None` unless its target is assembly.
pub fn narrate(entry: &Entry, variant: &Rewrite, inputs: &[Vec<Datum>], source: &Ending) -> Option<Narration> {
    let number = |lane: &Datum| if let Datum::Bits(bits) = lane { bits.clone() } else { 0u8.into() };
    let mut inputs: Vec<Vec<_>> = inputs.iter().map(|lanes| lanes.iter().map(number).collect()).collect();
    for (lanes, input) in inputs.iter_mut().zip(&variant.inputs) {
        if let Some(space) = input.ty.element().and_then(Scalar::tracked_space) {
            lanes[0] = Pointer::of(&lanes[0], space).at.address.into();
        }
    }
    let returned = if let Ending::Returned(values) = source { values.concat() } else { Vec::new() };
    Some(entry.narrator.as_ref()?(variant, &inputs, &Vec::from_iter(returned.into_iter().map(|lane| lane.bits))))
}

pub fn binding(held: &Held) -> Binding {
    let lanes = Vec::from_iter(held.lanes.iter().cloned().map(Datum::Bits));
    let text = match &held.address {
        Some(address) => address.clone(),
        None if held.ty == Type::int(1) => held.lanes[0].to_string(),
        None => value::whole(&lanes, &held.ty, None, &Default::default()),
    };
    Binding::new(&held.name, &held.ty, &lanes, text)
}

/// Replaces all that `plain` says of the lifted body.
pub fn explain(entry: &Entry, found: &prove::Counterexample, mut plain: Counterexample) -> Counterexample {
    let (inputs, ending) = ([found.inputs.clone(), loaded(found)].concat(), &found.source.outcome.ending);
    let Some(mut narration) = narrate(entry, &found.rewrite, &inputs, ending) else { return plain };
    // The registers do not show a fault in memory.
    let in_memory = match (&found.target.outcome.ending, found.difference) {
        (Ending::Undefined(fault), _) => Some(fault.span).filter(|span| *span != Span::default()),
        (_, Difference::Memory(..)) => narration.steps.last().map(|(span, _)| *span),
        _ => None,
    };
    let in_memory = in_memory.map(|span| Mistake { cause: plain.cause.clone(), span, lane: None });
    let mistake = &in_memory.or(narration.mistake.take()).expect("the interpreter has confirmed the fault");
    let has_memory = found.rewrite.memory.is_some();
    let file = entry.sides[1].file;
    plain.inputs.truncate(narration.parameter_count);
    plain.inputs.extend(narration.entry.iter().map(binding));
    plain.listings[1] = listing(file, &narration, mistake.span);

    let path =
        if file.path.starts_with('-') && file.path != "-" { format!("./{}", file.path) } else { file.path.clone() };
    let triple = narration.triple.iter().map(|triple| format!(" --triple {}", explain::quote(triple)));
    let start = format!("foldproof run --assembly {}{}", explain::quote(&path), String::from_iter(triple));
    let rest = plain.commands[0].trim_start_matches("foldproof run");
    Counterexample {
        cause: format!("{}{}", mistake.cause, if found.source_chooses { CHOICES } else { "" }),
        lane: mistake.lane,
        target: narration.steps.iter().flat_map(|(_, writes)| writes).map(binding).collect(),
        fix: None,
        commands: [format!("{start}{rest}")]
            .into_iter()
            .chain((!has_memory).then(|| format!("{start} --program{rest} | sh")))
            .collect(),
        program: (!has_memory).then_some(narration.program),
        ..plain
    }
}

/// What each load through a pointer has found. One that has not run finds zeros.
fn loaded(found: &prove::Counterexample) -> Vec<Vec<Datum>> {
    let nodes = found.rewrite.target.nodes.iter().enumerate();
    let loads = nodes.filter(|(_, node)| node.name.as_deref() == Some(machine::LOADED)).map(|(at, node)| {
        let run = found.target.trace.iter().find(|(value, ..)| value.0 == at);
        run.map_or(vec![Datum::Poison; node.ty.lane_count()], |(_, lanes, _)| value::data(lanes))
    });
    loads.collect()
}

fn listing(file: &Source, narration: &Narration, blamed: Span) -> Listing {
    let mut spans = Vec::from_iter(narration.lines.iter().chain(narration.steps.iter().map(|(span, _)| span)).copied());
    spans.sort_by_key(|span| span.start);
    spans.dedup();
    let note = |held: &Held| format!("{} = {}", held.name, binding(held).text);
    let writes: rustc_hash::FxHashMap<Span, &Vec<Held>> =
        narration.steps.iter().map(|(span, writes)| (*span, writes)).collect();
    let rows = spans.into_iter().map(|span| {
        let code =
            Vec::from_iter(file.text[span.range()].split([' ', '\t', ';']).filter(|it| !it.is_empty())).join(" ");
        let is_last = narration.steps.last().is_some_and(|(last, _)| *last == span);
        let held = writes.get(&span).into_iter().copied().flatten().chain(narration.result.iter().filter(|_| is_last));
        Row {
            line: file.position(span.start).0,
            code: if code.ends_with(':') { code } else { format!("  {code}") },
            notes: held.map(note).collect(),
            blame: (span == blamed).then(|| "here".to_owned()),
        }
    });
    Listing { file: file.path.clone(), rows: rows.collect(), has_note_on_each_line: false }
}
