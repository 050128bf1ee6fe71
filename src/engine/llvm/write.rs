//! Turns a function's graph back into text, as edits to the text that it was read from.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::read::Reading;
use crate::engine::graph::dag::{Dag, Id};
use crate::engine::graph::extract::push_constant;
use crate::ir::{Body, Flags, Op, Span};
use crate::syntax::ll::{Operand, Outline, Printer, Role};
use crate::syntax::{Diagnostic, Parsed, is_blank};

/// Text to put in place of a span.
pub type Edit = (Span, String);

pub struct Writer<'w> {
    text: &'w str,
    dag: &'w Dag,
    reading: &'w Reading,
    printer: Printer,
    names: FxHashMap<Id, String>,
    /// Whether each statement keeps its own text.
    is_kept: Vec<bool>,
}

pub struct Written {
    /// In order.
    pub edits: Vec<Edit>,
    pub declarations: BTreeMap<String, String>,
    /// How many instructions the modelled ones have become.
    pub instructions: usize,
}

pub fn write(text: &str, outline: &Outline, reading: &Reading, dag: &Dag) -> Parsed<Written> {
    let mut writer = Writer {
        text,
        dag,
        reading,
        printer: Printer::new(dag.big_endian),
        names: FxHashMap::default(),
        is_kept: vec![true; reading.lines.len()],
    };
    writer.printer.names =
        outline.definitions.keys().filter(|name| name.starts_with('t')).map(|name| name.to_string()).collect();
    // A register keeps its name only at its own statement, since numbered ones must stay in order.
    for (number, (line, statement)) in (0..).zip(reading.lines.iter().zip(&outline.function().statements)) {
        let Some(id) = line.node.map(|id| dag.successor(id).0) else { continue };
        if dag.op(id).is_some() && dag[id].place.statement == number {
            let numbered = || format!("%{}", statement.name.as_deref().unwrap_or(""));
            writer.names.insert(id, statement.written.map_or_else(numbered, str::to_owned));
        }
    }
    let mut placed: Vec<Vec<Id>> = vec![Vec::new(); reading.lines.len()];
    dag.in_order().into_iter().for_each(|id| placed[dag[id].place.statement as usize].push(id));

    let (mut edits, mut instructions) = (Vec::new(), 0);
    let modelled = outline.function().blocks.iter().flat_map(Clone::clone);
    for number in modelled.filter(|&number| reading.lines[number].node.is_some()) {
        instructions += writer.statement(outline, number, &placed[number], &mut edits)?;
    }
    for (line, statement) in
        reading.lines.iter().zip(&outline.function().statements).filter(|(line, _)| line.node.is_none())
    {
        match statement.role {
            Role::Debug => writer.describe(&line.operands, &mut edits),
            Role::Instruction => writer.substitute(&line.operands, &mut edits),
            Role::Label | Role::UseList => {}
        }
    }
    if !edits.is_empty() {
        writer.number_explicitly(outline, &mut edits);
    }
    edits.sort_by_key(|(span, _)| (span.start, span.end));
    Ok(Written { edits, declarations: writer.printer.declarations, instructions })
}

impl Writer<'_> {
    /// Writes the nodes that are placed at a modelled statement, and counts the instructions.
    fn statement(&mut self, outline: &Outline, number: usize, nodes: &[Id], edits: &mut Vec<Edit>) -> Parsed<usize> {
        let (span, line) = (outline.function().statements[number].span, &self.reading.lines[number]);
        self.is_kept[number] = matches!(nodes, &[only] if Some(only) == line.node && self.dag[only].is_as_written);
        if self.is_kept[number] {
            self.substitute(&line.operands, edits);
            return Ok(1);
        }
        self.printer.attachments = outline.location(number).map_or("", |it| &self.text[it.range()]).to_owned();
        for &id in nodes {
            let args: Vec<Operand> = self
                .dag
                .operands(id)
                .iter()
                .map(|&arg| Operand { ty: self.dag.ty(arg).clone(), text: self.name(arg) })
                .collect();
            let node = self.dag.alone(id).1;
            let is_one_instruction = node.op != Op::Aggregate && !node.flags.contains(Flags::TOTAL);
            let register = self.names.remove(&id).filter(|_| is_one_instruction);
            let printed =
                self.printer.node(&node, &args, &[], register).map_err(|cause| Diagnostic::error(span, cause))?;
            self.names.insert(id, printed.text);
        }
        let text = std::mem::take(&mut self.printer.text);
        edits.push(if text.is_empty() { self.removal(span) } else { (span, text.trim().to_owned()) });
        Ok(text.lines().count())
    }

    /// A statement that has a line to itself takes the line with it.
    fn removal(&self, span: Span) -> Edit {
        let start = self.text[..span.start].trim_end_matches(|it| it != '\n' && is_blank(it)).len();
        let has_line = self.text[..start].ends_with('\n') && self.text[span.end..].starts_with('\n');
        (if has_line { Span { start, end: span.end + 1 } } else { span }, String::new())
    }

    fn substitute(&mut self, operands: &[(Span, Id)], edits: &mut Vec<Edit>) {
        for &(span, id) in operands {
            let name = self.name(self.dag.successor(id).0);
            if name != self.text[span.range()] {
                edits.push((span, name));
            }
        }
    }

    /// A debugger is told nothing of a value that is gone, or is now right only in the bits that are read.
    fn describe(&mut self, operands: &[(Span, Id)], edits: &mut Vec<Edit>) {
        for &(span, id) in operands {
            match self.dag.successor(id) {
                (now, true) if self.dag.is_live(now) => self.substitute(&[(span, id)], edits),
                _ => edits.push((span, "poison".to_owned())),
            }
        }
    }

    fn name(&mut self, id: Id) -> String {
        if let Some(span) = self.reading.given.get(&id) {
            return self.text[span.range()].to_owned();
        }
        let name = self.names.entry(id).or_insert_with(|| {
            let (mut body, mut printed) = (Body::default(), Vec::<Operand>::new());
            push_constant(
                &mut body,
                self.dag.ty(id),
                self.dag.lanes(id).expect("an operation is named before its users"),
            );
            for node in &body.nodes {
                let args: Vec<Operand> = node.args.iter().map(|arg| printed[arg.0].clone()).collect();
                printed.push(self.printer.node(node, &args, &[], None).expect("LLVM IR has every constant"));
            }
            printed.pop().expect("a constant has a node").text
        });
        name.clone()
    }

    /// A number that is left out is one more than the last, which may be gone. So may a value whose uses are ordered.
    fn number_explicitly(&self, outline: &Outline, edits: &mut Vec<Edit>) {
        for (statement, is_kept) in outline.function().statements.iter().zip(&self.is_kept).skip(1) {
            let (start, name) =
                (Span { end: statement.span.start, ..statement.span }, statement.name.as_deref().unwrap_or(""));
            match statement.role {
                Role::UseList => edits.push(self.removal(statement.span)),
                Role::Label if statement.is_implicit() => edits.push((start, format!("{name}: "))),
                _ if statement.is_implicit() && *is_kept => edits.push((start, format!("%{name} = "))),
                _ => {}
            }
        }
    }
}
