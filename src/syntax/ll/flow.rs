//! The branches of a function that may have loops.

/// Of the blocks that control can reach, numbered in reverse post-order.
#[derive(Default)]
pub struct Flow {
    successors: Vec<Vec<usize>>,
}

impl Flow {
    pub fn new(successors: Vec<Vec<usize>>) -> Flow {
        Flow { successors }
    }

    /// For each block, whether it may be in a loop: it lies between the ends of a branch that goes back.
    pub fn may_loop(&self) -> Vec<bool> {
        let mut lowest_entry = usize::MAX;
        let backwards = self.successors.iter().enumerate().rev().map(|(block, next)| {
            lowest_entry = next.iter().copied().filter(|next| *next <= block).fold(lowest_entry, usize::min);
            lowest_entry <= block
        });
        backwards.collect::<Vec<_>>().into_iter().rev().collect()
    }

    /// Whether `block` can run twice with no run of `other` in between.
    pub fn repeats_without(&self, block: usize, other: usize) -> bool {
        block != other && self.reaches(block, block, other)
    }

    pub fn dominates(&self, above: usize, block: usize) -> bool {
        above == block || above == 0 || above < block && !self.reaches(0, block, above)
    }

    /// By one branch or more.
    fn reaches(&self, from: usize, to: usize, avoided: usize) -> bool {
        let (mut is_seen, mut pending) = (vec![false; self.successors.len()], vec![from]);
        while let Some(block) = pending.pop() {
            let open = self.successors[block].iter().filter(|&&next| next != avoided);
            pending.extend(open.filter(|&&next| !std::mem::replace(&mut is_seen[next], true)));
        }
        is_seen[to]
    }
}
