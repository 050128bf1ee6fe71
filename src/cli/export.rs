//! `export`.

use std::io::Write;

use super::arguments::{Export, ExportFormat};
use super::failure::Failure;
use super::select;
use crate::batch::files;
use crate::eval::{Datum, Machine};
use crate::ir::{Body, Node, Op, Scalar, Type};
use crate::prove::Query;
use crate::syntax;

pub fn export(arguments: Export) -> Result<u8, Failure> {
    let file = select::load(&arguments.path)?;
    let entries = files::entries(&file);
    let is_named = |entry: &syntax::Entry| arguments.filter.as_ref().is_none_or(|filter| filter.is_match(&entry.name));
    let mut rewrite =
        select::instance(select::only(&entries, is_named, "pick one with `--filter`")?, &arguments.instance)?;
    if rewrite.has_loop() {
        return Err(Failure::Usage("a pair of functions with a loop cannot be exported".to_owned()));
    } else if rewrite.memory.is_some() {
        [&mut rewrite.source, &mut rewrite.target].into_iter().for_each(|body| fold_words(body, rewrite.big_endian));
    }
    let text = match arguments.format {
        ExportFormat::Ll => syntax::ll::print(&rewrite).map_err(Failure::Usage)?,
        format => Query::of(&rewrite, arguments.undef.chosen(), format == ExportFormat::PlainSmt2)
            .map(|query| query.text())
            .ok_or_else(|| Failure::Usage("undef is read along too many paths; try `--no-undef`".to_owned()))?,
    };
    std::io::stdout().write_all(text.as_bytes())?;
    Ok(0)
}

/// A rule computes the size of each type that it allocates or steps over. Written out, that would bury the rest.
fn fold_words(body: &mut Body, big_endian: bool) {
    let mut values: Vec<Option<Vec<Datum>>> = Vec::new();
    for position in 0..body.nodes.len() {
        let node = &body.nodes[position];
        let is_plain = matches!(node.op, Op::Literal(_) | Op::Size(_) | Op::BigEndian | Op::Lane(_)) && !node.chooses();
        let args: Option<Vec<&[Datum]>> = node.args.iter().map(|arg| values[arg.0].as_deref()).collect();
        let value = args
            .filter(|_| is_plain && node.name.is_none())
            .and_then(|args| Machine::compute(body, node, &args, big_endian));
        if let (Type::Scalar(Scalar::Int(_)), Some([Datum::Bits(bits)])) = (&node.ty, value.as_deref()) {
            body.nodes[position] = Node::new(Op::Literal(bits.clone().into()), Vec::new(), node.ty.clone(), node.span);
        }
        values.push(value);
    }
}
