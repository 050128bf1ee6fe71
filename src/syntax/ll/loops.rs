//! What only a function with a loop needs: phis that name later values, and the metadata on its latches.

use super::annotations::{Annotation, Change, Doubt};
use super::module::Module;
use super::reader::{LateOperand, Reader};
use crate::ir::loops::{Graph, Nest};
use crate::ir::{BlockId, Value};
use crate::syntax::cursor::Cursor;
use crate::syntax::diagnostic::Parsed;
use crate::syntax::lexer::{Kind, Token};

const MUST_PROGRESS: &str = "llvm.loop.mustprogress";
/// The one property that is a promise about accesses. All others only steer passes.
const PARALLEL: &str = "llvm.loop.parallel_accesses";

impl Reader<'_, '_> {
    /// Once all blocks have been read.
    pub fn close_loops(&mut self) -> Parsed<()> {
        let mut constants = Vec::new();
        for LateOperand { phi, source, tokens } in self.late_operands.take().unwrap_or_default() {
            let (first, mut cursor, ty) = (self.body.nodes.len(), Cursor::new(tokens), self.body[phi].ty.clone());
            self.user = source;
            let operand = self.operand(&mut cursor, &ty)?;
            cursor.finish()?;
            self.body.nodes[phi.0].args.push(operand);
            constants.extend((first..self.body.nodes.len()).map(|value| (source, Value(value))));
        }
        self.mark_progress();
        let mut graph = Graph::of(std::mem::take(&mut self.body));
        constants.into_iter().for_each(|(source, value)| graph.parts[source.0].steps.push(value));
        self.body = graph.finish().0;
        Ok(())
    }

    /// As in LLVM, a loop has metadata only if all its latches do.
    fn mark_progress(&mut self) {
        let attributes = &self.function.header.attributes;
        let is_for_all = attributes.has("mustprogress") || attributes.has("willreturn");
        for own in Nest::of(&self.body).loops {
            if is_for_all || own.latches.iter().all(|&latch| self.progressing.contains(&BlockId(latch))) {
                own.blocks.iter().for_each(|&block| self.body.blocks[block].must_progress = true);
            }
        }
    }

    /// Reads the `!llvm.loop` that `rest`, the end of the present block's terminator, may have.
    pub fn loop_metadata(&mut self, rest: &[Token]) {
        let Some(position) = rest.iter().position(|token| token.text == "!llvm.loop") else { return };
        let module = self.types.module;
        let Some((name, node)) = rest.get(position + 1).and_then(|name| Some((name, module.named(name)?))) else {
            return;
        };
        // LLVM takes a node for a loop's only if it starts with itself.
        if node.rest().iter().find(|token| token.kind == Kind::Metadata).is_none_or(|first| first.text != name.text) {
            return;
        }
        let properties = Vec::from_iter(node.rest().iter().filter_map(|token| property(module, token)));
        self.progressing.extend(properties.contains(&MUST_PROGRESS).then_some(self.user));
        if self.types.speller.metadata(module, &rest[position + 1..position + 2]).contains(PARALLEL) {
            let text = format!("!{PARALLEL}");
            self.promises.of_body.insert(Annotation {
                change: Change::Drop,
                doubt: Doubt::Always,
                ..Annotation::equal(text)
            });
        }
    }
}

/// The name of the property that an operand of a loop's node stands for, or is.
fn property<'a>(module: &Module<'a>, operand: &Token<'a>) -> Option<&'a str> {
    let name = match module.named(operand).filter(|_| operand.kind == Kind::Metadata) {
        Some(node) => *node.rest().iter().find(|token| !token.is("!") && !token.is("{"))?,
        None => *operand,
    };
    Some(name.text.trim_start_matches('!').trim_matches('"'))
}
