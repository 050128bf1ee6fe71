//! What only a function with a loop needs: phis that name later values, and the metadata on its latches.

use super::annotations::{Annotation, Change, Doubt};
use super::module::Module;
use super::names::unescape;
use super::reader::{LateOperand, Reader};
use crate::ir::loops::{Graph, Nest};
use crate::ir::{BlockId, Value, limits};
use crate::syntax::cursor::Cursor;
use crate::syntax::diagnostic::{Diagnostic, Parsed};
use crate::syntax::lexer::{Kind, Token};

const MUST_PROGRESS: &str = "llvm.loop.mustprogress";
/// The one property that is a promise about accesses. All others only steer passes.
const PARALLEL: &str = "llvm.loop.parallel_accesses";

impl<'a> Reader<'_, 'a> {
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
        let mut graph = Graph::of(std::mem::take(&mut self.body));
        constants.into_iter().for_each(|(source, value)| graph.parts[source.0].steps.push(value));
        self.body = graph.finish().0;
        Ok(())
    }

    /// As in LLVM, a loop has metadata only if all its latches have the same. It says nothing of the loops inside.
    pub fn mark_progress(&mut self) -> Parsed<()> {
        let attributes = &self.function.header.attributes;
        let is_for_all = attributes.has("mustprogress") || attributes.has("willreturn");
        let nest = Nest::up_to(&self.body, limits::BLOCKS_IN_LOOPS).ok_or_else(|| {
            let construct = format!("a nest of loops with more than {} blocks in all", limits::BLOCKS_IN_LOOPS);
            Diagnostic::unsupported(self.body.blocks[0].exit_span, construct)
        })?;
        for own in nest.loops {
            let of_latch = |latch: &usize| self.progressing.get(&BlockId(*latch));
            let first = of_latch(&own.latches[0]);
            let must_progress = is_for_all || first.is_some() && own.latches.iter().all(|it| of_latch(it) == first);
            own.blocks.iter().for_each(|&block| self.body.blocks[block].must_progress = must_progress);
        }
        Ok(())
    }

    /// Reads the `!llvm.loop` that `rest`, the end of the present block's terminator, may have. LLVM keeps the last.
    pub fn loop_metadata(&mut self, rest: &[Token<'a>]) -> Parsed<()> {
        let module = self.types.module;
        let Some(&[_, name]) = rest.windows(2).rfind(|pair| pair[0].text == "!llvm.loop") else { return Ok(()) };
        let all = operands(module, &[name]);
        // LLVM takes a node for a loop's only if it starts with itself.
        if !matches!(all.first().map(Vec::as_slice), Some([first]) if first.text == name.text) {
            return Ok(());
        }
        let properties = Vec::from_iter(all[1..].iter().map(|operand| operands(module, operand)));
        let named = |wanted: &str| properties.iter().find(|it| it.first().is_some_and(|name| is_string(name, wanted)));
        let must_progress = match named(MUST_PROGRESS).map(|property| &property[1..]) {
            None => false,
            Some([]) => true,
            Some([value])
                if let [_, value] = value[..]
                    && ["true", "false"].contains(&value.text) =>
            {
                value.is("true")
            }
            Some(_) => return Err(Diagnostic::unsupported(name.span, format_args!("this form of `{MUST_PROGRESS}`"))),
        };
        self.progressing.extend(must_progress.then_some((self.user, name.text)));
        let spelled = self.types.speller.metadata(module, &[name]);
        if named(PARALLEL).is_some() || spelled.contains(PARALLEL) {
            let promise = Annotation::equal(format!("!{PARALLEL}"));
            // Its groups may not change either.
            self.promises.places.push(((0, 0), Annotation::equal(spelled)));
            self.promise_here([Annotation { change: Change::Drop, doubt: Doubt::Always, ..promise }]);
        }
        Ok(())
    }
}

/// Of a node that is named or written in place. Anything else has none.
fn operands<'a>(module: &Module<'a>, node: &[Token<'a>]) -> Vec<Vec<Token<'a>>> {
    let named = if let [name] = node { module.named(name).filter(|_| name.kind == Kind::Metadata) } else { None };
    let mut cursor = named.unwrap_or_else(|| Cursor::new(node));
    cursor.eat("distinct");
    let operand = |cursor: &mut Cursor<'_, 'a>| {
        let mut tokens = Vec::new();
        while !cursor.is_done() && !cursor.peek().is(",") && !cursor.peek().is("}") {
            tokens.extend(cursor.skip_group());
        }
        Ok(tokens)
    };
    if cursor.eat("!") && cursor.eat("{") { cursor.list("}", operand).unwrap_or_default() } else { Vec::new() }
}

fn is_string(operand: &[Token], wanted: &str) -> bool {
    let text = String::from_iter(operand.iter().map(|token| token.text));
    text.strip_prefix("!\"").and_then(|it| it.strip_suffix('"')).is_some_and(|it| unescape(it) == wanted.as_bytes())
}
