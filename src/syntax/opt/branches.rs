//! Rules with `br`. The target gives the blocks that change, by their labels, and the others stay as they are.
//!
//! What is under a branch can have no effect, so every block is computed. A value is compared where the source reaches it.

use indexmap::IndexMap;

use super::ast::{Expr, Name, Statement};
use super::elaborator::{Elaborator, Part};
use crate::ir::builder::DraftOp;
use crate::ir::{Flags, LaneOp, Node, Op, Rewrite, Span, Type, Value};
use crate::syntax::diagnostic::{Diagnostic, Parsed};

struct Block {
    /// The first of the source's nodes that it has.
    start: usize,
    /// A node of the source. `None` if it always is.
    reached: Option<Value>,
}

/// How a block ends.
pub struct Ending {
    pub block: usize,
    pub is_branch: bool,
    /// The number of the next block, or what is returned.
    pub values: Vec<Value>,
    pub span: Span,
}

#[derive(Default)]
pub struct Flow<'a> {
    /// By label, which is empty for a first block that has none.
    blocks: IndexMap<&'a str, Block>,
    /// The block whose statements are being read.
    pub current: usize,
    /// The statements of either side that are under a branch.
    conditional: Vec<Span>,
}

impl<'a> Flow<'a> {
    /// It has no blocks if there is no branch.
    pub fn of(source: &[Statement<'a>]) -> Parsed<Flow<'a>> {
        let mut blocks = IndexMap::new();
        for (position, statement) in source.iter().enumerate() {
            match statement {
                Statement::Label(label) if blocks.contains_key(label.text) => {
                    return Err(Diagnostic::error(label.span, format!("the label `{}` is defined twice", label.text)));
                }
                Statement::Label(label) => _ = blocks.insert(label.text, Block { start: usize::MAX, reached: None }),
                _ if position == 0 => _ = blocks.insert("", Block { start: 0, reached: None }),
                _ => {}
            }
        }
        let has_branch = source.iter().any(|statement| matches!(statement, Statement::Branch { .. }));
        Ok(Flow { blocks: if has_branch { blocks } else { IndexMap::new() }, ..Flow::default() })
    }

    pub fn has_branches(&self) -> bool {
        !self.blocks.is_empty()
    }

    fn block(&self, label: &str, span: Span) -> Parsed<usize> {
        let found = self.blocks.get_index_of(label);
        found.ok_or_else(|| Diagnostic::error(span, format!("the source has no block `{label}:`")))
    }

    pub fn note(&mut self, statement: Span) {
        self.conditional.extend((self.current > 0).then_some(statement));
    }

    pub fn check_effects(&self, rewrite: &Rewrite) -> Parsed<()> {
        let is_conditional = |span: Span| self.conditional.iter().any(|own| own.range().contains(&span.start));
        // The source would choose to avoid a block, though the branch that is kept takes the target there.
        let choice = rewrite.source.nodes.iter().find(|node| self.has_branches() && node.contains(&Node::chooses));
        if let Some(node) = choice {
            let construct = format_args!("`{}`, whose result is a choice, in a source with branches", node.op.name());
            return Err(Diagnostic::unsupported(node.span, construct));
        }
        let mut nodes = rewrite.source.nodes.iter().chain(&rewrite.target.nodes);
        match nodes.find(|node| node.has_effect() && is_conditional(node.span)) {
            Some(node) => Err(Diagnostic::unsupported(node.span, format_args!("`{}` under a branch", node.op.name()))),
            None => Ok(()),
        }
    }
}

impl<'a> Elaborator<'a, '_> {
    pub fn start_block(&mut self, flow: &mut Flow<'a>, label: Name<'a>, is_first: bool) -> Parsed<()> {
        let block = flow.block(label.text, label.span)?;
        if block <= flow.current && !is_first {
            return Err(Diagnostic::error(label.span, "the target must have its blocks in the source's order"));
        } else if self.scope.part == Part::Source {
            if block > 0 && flow.blocks[block].reached.is_none() {
                return Err(Diagnostic::error(label.span, "no earlier block branches to this one"));
            }
            flow.blocks[block].start = self.scope.draft.nodes.len();
        }
        flow.current = block;
        Ok(())
    }

    pub fn branch(
        &mut self,
        flow: &mut Flow<'a>,
        condition: Option<&Expr<'a>>,
        labels: &[Name],
        span: Span,
    ) -> Parsed<Ending> {
        let (truth, number) = (self.inference.exactly(&Type::int(1)), self.inference.exactly(&Type::int(32)));
        let [always, never] =
            [1, 0].map(|bit| self.push(DraftOp::Core(Op::Literal(bit.into())), Vec::new(), truth, span));
        let is_source = self.scope.part == Part::Source;
        let own = flow.blocks.get_index(flow.current).map(|(_, block)| block);
        let reached = own.ok_or_else(|| Diagnostic::error(span, "the source has no branch"))?.reached;
        let reached = reached.map_or(always, |own| if is_source { own } else { self.copy_from_source(own) });
        let condition = condition.map_or(Ok(always), |expr| self.value(expr))?;
        let condition = self.constrain(condition, truth, span)?;
        let choose = |this: &mut Self, args: [Value; 3]| this.lane_op(LaneOp::Select, args.to_vec(), span);
        let checked = choose(self, [reached, condition, never])?;
        self.core(Op::NoUndef, vec![checked], Flags::empty(), span)?;

        let mut numbers = Vec::new();
        for (label, arms) in labels.iter().zip([[always, never], [never, always]]) {
            let next = flow.block(&label.text[1..], label.span)?;
            if next <= flow.current {
                return Err(Diagnostic::unsupported(label.span, "a branch to an earlier block"));
            } else if is_source {
                let is_taken = choose(self, [condition, arms[0], arms[1]])?;
                let earlier = flow.blocks[next].reached.unwrap_or(never);
                let arrives = choose(self, [reached, is_taken, never])?;
                flow.blocks[next].reached = Some(choose(self, [arrives, always, earlier])?);
            }
            numbers.push(self.push(DraftOp::Core(Op::Literal(next.into())), Vec::new(), number, span));
        }
        let next = choose(self, [condition, numbers[0], numbers[numbers.len() - 1]])?;
        Ok(Ending { block: flow.current, is_branch: true, values: vec![next], span })
    }

    /// Makes each result of the source poison where its block is not reached. `blocks` has those that are known.
    pub fn hide_unreached(&mut self, flow: &Flow, blocks: &[Option<usize>], span: Span) -> Parsed<()> {
        std::mem::swap(&mut self.scope, &mut self.source);
        for (position, known) in blocks.iter().enumerate().filter(|_| flow.has_branches()) {
            let value = self.scope.draft.results[position];
            let block = known.or_else(|| flow.blocks.values().rposition(|block| block.start <= value.0));
            if let Some(reached) = block.and_then(|block| flow.blocks[block].reached) {
                let poison = self.push(DraftOp::Core(Op::Poison), Vec::new(), self.slot(value), span);
                self.scope.draft.results[position] =
                    self.lane_op(LaneOp::Select, vec![reached, value, poison], span)?;
            }
        }
        std::mem::swap(&mut self.scope, &mut self.source);
        Ok(())
    }
}
