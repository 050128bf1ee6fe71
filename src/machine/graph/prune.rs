//! From the graph to the target of a rewrite.

use super::nodes::Graph;
use crate::ir::{Body, Exit, LaneOp, Node, Op, Span, Type, Value};

impl Graph {
    /// For each node, whether one of `roots` depends on it.
    pub fn reaching(&self, roots: impl IntoIterator<Item = Value>) -> Vec<bool> {
        let mut reaches = vec![false; self.body.nodes.len()];
        roots.into_iter().for_each(|root| reaches[root.0] = true);
        for (at, node) in self.body.nodes.iter().enumerate().rev() {
            if reaches[at] {
                node.args.iter().for_each(|arg| reaches[arg.0] = true);
            }
        }
        reaches
    }

    /// A body that has UB unless all `demands` hold, and whose result is poison unless it is well formed. With it, the
    /// inputs that it keeps: the first `parameters`, and those that it reads.
    pub fn pruned(&self, parameters: usize, demands: &[Value], result: Option<[Value; 2]>) -> (Body, Vec<usize>) {
        let of_transfers = self.transfers.iter().flat_map(|it| [it.condition, it.base, it.offset, it.value]);
        let reaches = self.reaching(demands.iter().copied().chain(result.into_iter().flatten()).chain(of_transfers));
        let (mut body, mut inputs, mut moved) = (Body::default(), Vec::from_iter(0..parameters), Vec::new());
        let mut transfers = self.transfers.iter().peekable();
        for ((at, node), is_needed) in self.body.nodes.iter().enumerate().zip(reaches) {
            let mut made = None;
            while let Some(transfer) = transfers.next_if(|it| it.position == at) {
                made = self.push_transfer(&mut body, transfer, &moved);
            }
            let is_pointer = is_needed && self.pointers.contains_key(&Value(at));
            let made = made.or_else(|| is_pointer.then(|| self.push_pointer(&mut body, Value(at))));
            moved.push(made.unwrap_or(Value(body.nodes.len())));
            if !is_needed || made.is_some() {
                continue;
            }
            let mut node = node.clone();
            node.args.iter_mut().for_each(|arg| *arg = moved[arg.0]);
            if let Op::Input(index) = &mut node.op
                && *index >= parameters
            {
                inputs.push(*index);
                *index = inputs.len() - 1;
            }
            body.push(node);
        }
        transfers.for_each(|transfer| _ = self.push_transfer(&mut body, transfer, &moved));
        let mut push =
            |op: Op, args: Vec<Value>, ty: &Type| body.push(Node::new(op, args, ty.clone(), Span::default()));
        demands.iter().for_each(|demand| _ = push(Op::Assume, vec![moved[demand.0]], &Type::Void));
        let returned = result.map(|[value, is_well_formed]| {
            if self.as_number(is_well_formed) == Some(-1) {
                return moved[value.0];
            }
            let poison = push(Op::Poison, Vec::new(), self.ty(value));
            push(Op::Lane(LaneOp::Select), vec![moved[is_well_formed.0], moved[value.0], poison], self.ty(value))
        });
        body.end_block(Exit::Return(Vec::from_iter(returned)), Span::default());
        (body, inputs)
    }
}
