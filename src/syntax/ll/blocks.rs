//! Finds a function's blocks and their order, before their instructions are read.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::header::key_or_number;
use super::names::key;
use super::statements::{TERMINATORS, has_value, starts_instruction};
use crate::ir::{BlockId, Span};
use crate::syntax::diagnostic::{Diagnostic, Parsed};
use crate::syntax::lexer::{Kind, Token};

/// The blocks that control can reach, each after all that lead to it.
#[derive(Default)]
pub struct Layout<'t, 'a> {
    pub blocks: Vec<&'t [Token<'a>]>,
    /// The numbers that each block's values may take.
    pub numbers: Vec<Range<usize>>,
    /// Whether a block after the first takes its number by counting.
    pub has_unnamed_blocks: bool,
    /// `None` for a block that is never reached.
    labels: FxHashMap<String, Option<BlockId>>,
    /// In ascending order.
    pub predecessors: Vec<Vec<BlockId>>,
    /// The blocks that each dominates, as places in a walk of the dominator tree. Its own is the first.
    subtrees: Vec<Range<usize>>,
}

struct Written<'t, 'a> {
    label: String,
    is_unnamed: bool,
    tokens: &'t [Token<'a>],
    numbers: Range<usize>,
    span: Span,
}

impl<'t, 'a> Layout<'t, 'a> {
    /// `unnamed` is the number of the first value or block that has no name.
    pub fn of(tokens: &'t [Token<'a>], unnamed: usize, end: Span) -> Parsed<Self> {
        let written = split(tokens, unnamed, end);
        let mut numbers: FxHashMap<&str, usize> = FxHashMap::default();
        for (number, block) in written.iter().enumerate() {
            if numbers.insert(&block.label, number).is_some() {
                return Err(Diagnostic::error(block.span, format!("the label `{}` is defined twice", block.label)));
            }
            if block.tokens.is_empty() {
                return Err(Diagnostic::error(block.span, "this block has no instructions"));
            }
        }
        let successors = written.iter().map(|block| {
            let targets = block.tokens.windows(2).filter(|pair| pair[0].is("label") && pair[1].kind == Kind::Local);
            targets
                .map(|pair| Ok((*numbers.get(&*key(&pair[1])).ok_or_else(|| no_such_label(pair[1]))?, pair[1].span)))
                .collect()
        });
        let successors: Vec<Vec<(usize, Span)>> = successors.collect::<Parsed<_>>()?;

        let order = topological_order(&successors)?;
        let mut ids = vec![None; written.len()];
        order.iter().enumerate().for_each(|(position, &number)| ids[number] = Some(BlockId(position)));
        let mut predecessors = vec![Vec::new(); order.len()];
        for (position, &number) in order.iter().enumerate() {
            successors[number]
                .iter()
                .filter_map(|(next, _)| ids[*next])
                .for_each(|next| predecessors[next.0].push(BlockId(position)));
        }
        let mut dominators = vec![BlockId(0); order.len()];
        for block in 1..order.len() {
            predecessors[block].dedup();
            let common = predecessors[block].iter().copied().rev().reduce(|mut a, mut b| {
                while a != b {
                    (a, b) = (a.min(b), dominators[a.max(b).0]);
                }
                a
            });
            dominators[block] = common.expect("a reached block has a predecessor");
        }
        let blocks = order.iter().map(|&number| written[number].tokens).collect();
        Ok(Layout {
            blocks,
            numbers: order.iter().map(|&number| written[number].numbers.clone()).collect(),
            has_unnamed_blocks: written.iter().skip(1).any(|block| block.is_unnamed),
            labels: written.into_iter().map(|block| block.label).zip(ids).collect(),
            predecessors,
            subtrees: subtrees(&dominators),
        })
    }

    pub fn block(&self, label: Token) -> Parsed<Option<BlockId>> {
        self.labels.get(&*key(&label)).copied().ok_or_else(|| no_such_label(label))
    }

    pub fn dominates(&self, above: BlockId, block: BlockId) -> bool {
        above == block || self.subtrees[above.0].contains(&self.subtrees[block.0].start)
    }
}

/// Each block but the first comes after its parent.
fn subtrees(parents: &[BlockId]) -> Vec<Range<usize>> {
    let mut sizes = vec![1; parents.len()];
    for block in (1..parents.len()).rev() {
        sizes[parents[block].0] += sizes[block];
    }
    let (mut starts, mut next) = (vec![0; parents.len()], vec![1; parents.len()]);
    for (block, parent) in parents.iter().enumerate().skip(1) {
        starts[block] = next[parent.0];
        next[parent.0] += sizes[block];
        next[block] = starts[block] + 1;
    }
    starts.into_iter().zip(sizes).map(|(start, size)| start..start + size).collect()
}

fn no_such_label(label: Token) -> Diagnostic {
    Diagnostic::error(label.span, format!("there is no block `{}`", label.text))
}

/// A block starts at a label or after a terminator, where it takes the next number.
fn split<'t, 'a>(tokens: &'t [Token<'a>], mut unnamed: usize, end: Span) -> Vec<Written<'t, 'a>> {
    let mut blocks: Vec<Written> = Vec::new();
    let (mut depth, mut has_ended, mut start) = (0, true, 0);
    for (index, token) in tokens.iter().enumerate() {
        let is_label = depth == 0 && token.kind == Kind::Label;
        let is_named = token.kind == Kind::Local && tokens.get(index + 1).is_some_and(|next| next.is("="));
        let is_instruction = depth == 0 && starts_instruction(tokens, index);
        if is_label || index == 0 || has_ended && (is_named || is_instruction || token.text.starts_with("#dbg_")) {
            let label = key_or_number(Some(token).filter(|_| is_label), &mut unnamed);
            blocks.push(Written {
                label,
                is_unnamed: !is_label,
                tokens: &[],
                numbers: unnamed..unnamed,
                span: token.span,
            });
            (start, has_ended) = (index + usize::from(is_label), false);
        }
        if is_named || is_instruction && !(index > 0 && tokens[index - 1].is("=")) && has_value(&tokens[index..]) {
            key_or_number(Some(token).filter(|_| is_named), &mut unnamed);
        }
        has_ended |= is_instruction && TERMINATORS.contains(&token.text);
        depth += token.nesting();
        let block = blocks.last_mut().expect("the first token starts a block");
        (block.tokens, block.numbers.end) = (&tokens[start..index + 1], unnamed);
    }
    if blocks.is_empty() {
        blocks.push(Written { label: String::new(), is_unnamed: true, tokens, numbers: 0..0, span: end });
    }
    blocks
}

fn topological_order(successors: &[Vec<(usize, Span)>]) -> Parsed<Vec<usize>> {
    #[derive(Clone, Copy, PartialEq)]
    enum Visit {
        New,
        Open,
        Done,
    }
    let (mut visits, mut order) = (vec![Visit::New; successors.len()], Vec::new());
    let mut path = vec![(0, successors[0].iter())];
    visits[0] = Visit::Open;
    while let Some((block, rest)) = path.last_mut() {
        match rest.next_back() {
            Some(&(next, span)) if visits[next] == Visit::Open => return Err(Diagnostic::unsupported(span, "a loop")),
            Some(&(next, _)) if visits[next] == Visit::New => {
                visits[next] = Visit::Open;
                path.push((next, successors[next].iter()));
            }
            Some(_) => {}
            None => {
                visits[*block] = Visit::Done;
                order.push(*block);
                path.pop();
            }
        }
    }
    order.reverse();
    Ok(order)
}
