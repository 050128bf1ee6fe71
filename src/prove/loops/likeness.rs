//! How alike a value or a loop of the source and one of the target look. It only guides guesses.

use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::ir::loops::Loop;
use crate::ir::{Body, Node, Op, Value};

/// How far the operands and the users of a value are looked at.
const DEPTH: usize = 3;

pub struct Looks {
    /// By depth, a hash for each value of what it is computed from.
    from_operands: Vec<Vec<u64>>,
    /// The same, of what is computed from it.
    from_users: Vec<Vec<u64>>,
}

fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

fn label(node: &Node) -> u64 {
    match &node.op {
        Op::Input(position) => hash((0, position)),
        Op::Literal(value) => hash((1, value)),
        Op::Call(callee) => hash(&callee.name),
        op => hash(op.name()),
    }
}

impl Looks {
    pub fn of(body: &Body) -> Looks {
        let labels = Vec::from_iter(body.nodes.iter().map(label));
        let (mut from_operands, mut from_users) = (vec![labels.clone()], vec![labels.clone()]);
        for depth in 0..DEPTH {
            let (mut down, mut up) = (labels.clone(), labels.clone());
            for (user, node) in body.nodes.iter().enumerate() {
                for arg in &node.args {
                    down[user] = down[user].wrapping_add(hash((2, from_operands[depth][arg.0])));
                    up[arg.0] = up[arg.0].wrapping_add(hash((3, from_users[depth][user])));
                }
            }
            from_operands.push(down);
            from_users.push(up);
        }
        Looks { from_operands, from_users }
    }

    /// To how many depths two values are computed alike.
    pub fn in_operands(&self, other: &Looks, [own, new]: [Value; 2]) -> usize {
        self.from_operands.iter().zip(&other.from_operands).filter(|(a, b)| a[own.0] == b[new.0]).count()
    }

    pub fn in_users(&self, other: &Looks, [own, new]: [Value; 2]) -> usize {
        self.from_users.iter().zip(&other.from_users).filter(|(a, b)| a[own.0] == b[new.0]).count()
    }
}

/// How many operations of each kind a loop has.
pub struct Census(FxHashMap<u64, usize>);

impl Census {
    pub fn of(body: &Body, own: &Loop) -> Census {
        let mut counts = FxHashMap::default();
        own.values(body).for_each(|value| *counts.entry(label(&body[value])).or_default() += 1);
        Census(counts)
    }

    /// From 0 to 1.
    pub fn likeness(&self, other: &Census) -> f64 {
        let shared: usize = self.0.iter().map(|(kind, count)| *count.min(other.0.get(kind).unwrap_or(&0))).sum();
        let all: usize = self.0.values().chain(other.0.values()).sum();
        (2 * shared + 1) as f64 / (all + 1) as f64
    }
}
