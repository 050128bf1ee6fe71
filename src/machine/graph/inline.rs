//! Copies a definition into the graph, so that the flags that nothing reads can be dropped.

use super::nodes::Graph;
use crate::ir::{Body, Op, Value};

/// The name of such an input.
pub const LEFT_UNDEFINED: &str = "what an instruction leaves undefined";

impl Graph {
    /// Gives its results, and adds what it assumes to `assumed`. What it leaves undef is a new input.
    pub fn inline(&mut self, body: &Body, operands: &[Value], assumed: &mut Vec<Value>) -> Vec<Value> {
        // An operation with several results has a value for each.
        let mut values: Vec<Vec<Value>> = Vec::new();
        for node in &body.nodes {
            let args = Vec::from_iter(node.args.iter().flat_map(|arg| values[arg.0].iter().copied()));
            values.push(match &node.op {
                Op::Input(index) => vec![operands[*index]],
                Op::Literal(number) => vec![self.literal(number.clone(), &node.ty)],
                Op::Apply(expansion) => self.inline(&expansion.body, &args, assumed),
                Op::ExtractValue(path) if args.len() > 1 => vec![args[path[0] as usize]],
                Op::Undef => vec![self.input(LEFT_UNDEFINED, node.ty.clone())],
                Op::Assume => {
                    assumed.extend(args);
                    Vec::new()
                }
                op => vec![self.node(op.clone(), args, node.ty.clone())],
            });
        }
        body.results().iter().map(|result| values[result.0][0]).collect()
    }
}
