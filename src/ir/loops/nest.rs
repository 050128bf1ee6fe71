//! The loops of a body, and how they lie in each other.

use std::collections::BTreeSet;

use crate::ir::{Body, Op, Value, Work};

/// All the blocks that are on a cycle through the header, and through no earlier block.
pub struct Loop {
    pub header: usize,
    pub blocks: BTreeSet<usize>,
    /// Those that branch back to the header.
    pub latches: Vec<usize>,
    pub parent: Option<usize>,
    /// Control enters only at the header.
    pub is_natural: bool,
}

pub struct Nest {
    /// Each comes before those that it holds.
    pub loops: Vec<Loop>,
    /// For each block, the loops that hold it, the outermost first.
    pub around: Vec<Vec<usize>>,
    pub predecessors: Vec<Vec<usize>>,
}

impl Nest {
    pub fn of(body: &Body) -> Nest {
        Nest::up_to(body, usize::MAX).expect("there is no limit")
    }

    /// `None` if the loops have more blocks than that, each counted in every loop that holds it.
    pub fn up_to(body: &Body, most_blocks: usize) -> Option<Nest> {
        let successors = body.blocks.iter().map(|block| block.exit.successors().iter().map(|next| next.0).collect());
        let successors: Vec<Vec<usize>> = successors.collect();
        let mut predecessors = vec![Vec::new(); successors.len()];
        for (block, all) in successors.iter().enumerate() {
            all.iter().for_each(|&next| predecessors[next].push(block));
        }
        predecessors.iter_mut().for_each(Vec::dedup);
        let (mut loops, mut around) = (Vec::new(), vec![Vec::new(); successors.len()]);
        let mut room = most_blocks;
        for header in 0..successors.len() {
            let latches = Vec::from_iter(predecessors[header].iter().copied().filter(|&from| from >= header));
            if latches.is_empty() {
                continue;
            }
            let leading_back = reached(header, &predecessors, |block| block > header);
            let blocks = reached(header, &successors, |block| leading_back.contains(&block));
            room = room.checked_sub(blocks.len())?;
            Work::TermVisited.charge(leading_back.len());
            let is_entered = |block: &usize| predecessors[*block].iter().any(|from| !blocks.contains(from));
            let (is_natural, parent) = (!blocks.iter().skip(1).any(is_entered), around[header].last().copied());
            blocks.iter().for_each(|&block| around[block].push(loops.len()));
            loops.push(Loop { header, blocks, latches, parent, is_natural });
        }
        Some(Nest { loops, around, predecessors })
    }
}

impl Loop {
    pub fn values<'b>(&'b self, body: &'b Body) -> impl Iterator<Item = Value> + 'b {
        self.blocks.iter().flat_map(|&block| body.blocks[block].nodes.clone().map(Value))
    }

    /// The values that one iteration hands to the next.
    pub fn phis(&self, body: &Body) -> Vec<Value> {
        body.blocks[self.header].nodes.clone().map(Value).filter(|&it| matches!(body[it].op, Op::Phi(_))).collect()
    }

    pub fn is_left_from(&self, body: &Body, block: usize) -> bool {
        body.blocks[block].exit.successors().iter().any(|next| !self.blocks.contains(&next.0))
    }

    /// The operands of a header's phi: those with which the loop is entered, and those with which it is repeated.
    pub fn incoming(&self, body: &Body, phi: Value) -> (Vec<Value>, Vec<Value>) {
        let Op::Phi(sources) = &body[phi].op else { unreachable!("it is a phi") };
        let from = |is_inside: bool| {
            let each = sources.iter().zip(&body[phi].args);
            each.filter(|(source, _)| self.blocks.contains(&source.0) == is_inside).map(|(_, &arg)| arg).collect()
        };
        (from(false), from(true))
    }
}

fn reached(start: usize, edges: &[Vec<usize>], may_pass: impl Fn(usize) -> bool) -> BTreeSet<usize> {
    let (mut reached, mut pending) = (BTreeSet::from([start]), vec![start]);
    while let Some(block) = pending.pop() {
        pending.extend(edges[block].iter().filter(|&&next| may_pass(next) && reached.insert(next)));
    }
    reached
}
