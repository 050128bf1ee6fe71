//! Draws a function's graph in Graphviz's language.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::access::STORED;
use super::dag::{Dag, Id, Kind};
use crate::engine::llvm::read::Reading;
use crate::eval::Datum;
use crate::ir::{LaneOp, Op, word};
use crate::syntax::ll::Outline;

const LONGEST_LABEL: usize = 60;

fn quoted(text: &str) -> String {
    let shown: String =
        text.chars().take(LONGEST_LABEL).chain((text.chars().count() > LONGEST_LABEL).then_some('…')).collect();
    format!(
        "\"{}\"",
        shown.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace(char::is_control, " ")
    )
}

impl Dag {
    /// An operation in a few words, such as `icmp ult i128`.
    pub fn describe(&self, id: Id) -> String {
        let op = self.op(id).expect("it is an operation");
        let (detail, typed) = match op {
            Op::Lane(LaneOp::ICmp(predicate)) => (Some(predicate.name().to_owned()), self[id].args[0]),
            Op::Lane(LaneOp::FCmp(predicate)) => (Some(predicate.name().to_owned()), self[id].args[0]),
            Op::Lane(op) if op.is_cast() => (Some(format!("{} to", self.ty(self[id].args[0]))), id),
            Op::Memory(_) if self.is_store(id) => (None, self[id].args[STORED]),
            Op::ExtractValue(path) => (Some(format!("{path:?}")), id),
            _ => (None, id),
        };
        let words =
            [op.name()].into_iter().chain(self[id].flags.words()).chain(detail).chain([self.ty(typed).to_string()]);
        words.collect::<Vec<_>>().join(" ")
    }
}

/// One cluster for the function, and one within it for each block.
pub fn function(dag: &Dag, name: &str, text: &str, outline: &Outline, reading: &Reading) -> String {
    // Sets its nodes apart from other functions'.
    let key = outline.function().statements[0].span.start;
    let mut blocks: BTreeMap<u32, String> = BTreeMap::new();
    let (mut outside, mut edges) = (String::new(), String::new());
    let label = |id: Id| match (dag[id].kind, dag.op(id)) {
        (_, Some(_)) => dag.describe(id),
        (Kind::Constant(constant), _) => {
            let lanes = dag.tables[constant].iter().zip(dag.ty(id).scalars()).map(|(lane, scalar)| match lane {
                Datum::Bits(bits) if scalar.format().is_some() => format!("{bits:#x}"),
                Datum::Bits(bits) => word::signed(bits, scalar.width().fixed().max(2)).to_string(),
                Datum::Undef | Datum::OneOf(_) => "undef".to_owned(),
                Datum::Poison => "poison".to_owned(),
            });
            lanes.collect::<Vec<_>>().join(", ")
        }
        (Kind::Given(_), _) => match reading.given.get(&id) {
            Some(span) => format!("{} {}", dag.ty(id), &text[span.range()]),
            None => reading.bases.get(&id).map_or("memory", |base| &base.text).to_owned(),
        },
        _ => text[outline.function().statements[dag[id].place.statement as usize].span.range()].to_owned(),
    };
    for id in dag.live().filter(|&id| dag[id].uses > 0 || dag[id].kind == Kind::Use) {
        let (shape, list) = match dag[id].kind {
            Kind::Op(_) => ("ellipse", blocks.entry(dag[id].place.block).or_default()),
            Kind::Use => ("box", blocks.entry(dag[id].place.block).or_default()),
            _ => ("plaintext", &mut outside),
        };
        writeln!(list, "    n{key}_{} [shape={shape}, label={}];", id.0, quoted(&label(id))).ok();
        for (position, arg) in dag[id].args.iter().enumerate() {
            let label = if dag[id].args.len() > 1 { format!(" [label={position}]") } else { String::new() };
            writeln!(edges, "    n{key}_{} -> n{key}_{}{label};", arg.0, id.0).ok();
        }
    }
    let clusters = blocks.iter().map(|(&block, nodes)| {
        let name = outline.function().statements[outline.function().blocks[block as usize].start]
            .name
            .as_deref()
            .unwrap_or("");
        format!("    subgraph cluster_{key}_{block} {{\n    label={};\n{nodes}    }}\n", quoted(&format!("%{name}")))
    });
    format!(
        "  subgraph cluster_{key} {{\n    label={};\n{outside}{}{edges}  }}\n",
        quoted(&format!("@{name}")),
        clusters.collect::<String>()
    )
}
