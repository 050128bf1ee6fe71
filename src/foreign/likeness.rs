//! Tells which goals of a rule are one claim, so that each is proved once.
//!
//! Two are alike if they differ only in how many lanes do the same work side by side, or in bits of an input that
//! nothing reads.

use rustc_hash::{FxHashMap, FxHashSet};

use super::goal::Goal;
use crate::ir::{LaneOp, Node, Op, Type, Value};
use crate::machine::Graph;

/// The nodes of a goal in the order of a walk from its roots, each with the places of its operands.
type Key = (Vec<(Op, Type, Vec<usize>)>, Vec<usize>);

#[derive(Default)]
pub struct Seen(FxHashSet<Key>);

struct Walk<'g> {
    graph: &'g Graph,
    is_lane_wise: bool,
    users: Vec<usize>,
    places: FxHashMap<Value, usize>,
    /// A literal is the same in a scalar and in each lane.
    literals: FxHashMap<(Op, Type), usize>,
    nodes: Vec<(Op, Type, Vec<usize>)>,
}

impl Seen {
    /// Whether no goal so far was like this one.
    pub fn is_new(&mut self, graph: &Graph, goal: &Goal) -> bool {
        let (roots, nodes) = (goal.roots(), &graph.body().nodes);
        let is_reached = graph.reaching(roots.iter().copied());
        let reached = || nodes.iter().zip(&is_reached).filter_map(|(node, is_reached)| is_reached.then_some(node));
        let mut users = vec![0; nodes.len()];
        reached().flat_map(|node| &node.args).chain(&roots).for_each(|value| users[value.0] += 1);
        let is_lane_wise = reached().all(|node| keeps_to_its_lane(graph, node));
        let (places, literals) = Default::default();
        let mut walk = Walk { graph, is_lane_wise, users, places, literals, nodes: Vec::new() };
        let roots = roots.iter().map(|root| walk.place(*root)).collect();
        self.0.insert((walk.nodes, roots))
    }
}

/// A choice that one scalar makes for all lanes is weaker than a choice in each.
fn keeps_to_its_lane(graph: &Graph, node: &Node) -> bool {
    match node.op {
        _ if node.chooses() && node.ty.lane_count() == 1 => false,
        Op::Input(_) | Op::Literal(_) | Op::Lane(_) | Op::Splat | Op::Poison | Op::Freeze | Op::ExtractValue(_) => true,
        Op::Bitcast => graph.ty(node.args[0]).lanes() == node.ty.lanes(),
        _ => false,
    }
}

impl Walk<'_> {
    fn place(&mut self, value: Value) -> usize {
        if let Some(&place) = self.places.get(&value) {
            return place;
        }
        let (body, node) = (self.graph.body(), &self.graph.body()[value]);
        let of_one_lane = |leaf: &Type| Type::Scalar(leaf.element().expect("it is a leaf").clone());
        let ty = if self.is_lane_wise { node.ty.map_leaves(&of_one_lane) } else { node.ty.clone() };
        let is_whole_input = |arg: Value| matches!(body[arg].op, Op::Input(_)) && self.users[arg.0] == 1;
        let place = match &node.op {
            Op::Splat if self.is_lane_wise => self.place(node.args[0]),
            Op::Literal(_) if let Some(&place) = self.literals.get(&(node.op.clone(), ty.clone())) => place,
            Op::Literal(_) => {
                self.literals.insert((node.op.clone(), ty.clone()), self.nodes.len());
                self.add(node.op.clone(), ty, Vec::new())
            }
            Op::Input(_) => self.add(Op::Input(0), ty, Vec::new()),
            Op::Lane(LaneOp::Trunc) if is_whole_input(node.args[0]) => self.add(Op::Input(0), ty, Vec::new()),
            op => {
                let args =
                    stacker::maybe_grow(64 << 10, 1 << 20, || node.args.iter().map(|it| self.place(*it)).collect());
                self.add(op.clone(), ty, args)
            }
        };
        self.places.insert(value, place);
        place
    }

    fn add(&mut self, op: Op, ty: Type, args: Vec<usize>) -> usize {
        self.nodes.push((op, ty, args));
        self.nodes.len() - 1
    }
}
