//! Copies part of a graph out as a body, for the prover, the interpreter or the printer.

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::dag::{Dag, Id};
use crate::eval::Datum;
use crate::ir::{Body, Exit, Node, Op, Span, Type, Value};

pub fn push_constant(body: &mut Body, ty: &Type, lanes: &[Datum]) -> Value {
    let is_uniform = ty.element().is_some() && lanes.iter().all(|lane| *lane == lanes[0]);
    let members: Vec<Type> = match ty {
        _ if is_uniform => Vec::new(),
        Type::Vector(_, scalar) => vec![Type::Scalar(scalar.clone()); lanes.len()],
        _ => (0..).map_while(|field| ty.field(field).cloned()).collect(),
    };
    let mut rest = lanes;
    let args = members
        .iter()
        .map(|member| {
            push_constant(body, member, rest.split_off(..member.lane_count()).expect("the lanes fill the type"))
        })
        .collect();
    let op = match lanes.first().filter(|_| is_uniform) {
        Some(Datum::Bits(bits)) => Op::Literal(bits.clone().into()),
        Some(Datum::Undef) => Op::Undef,
        Some(Datum::OneOf(_)) => unreachable!("no constant is partly undef"),
        Some(Datum::Poison) => Op::Poison,
        None => Op::Aggregate,
    };
    body.push(Node::new(op, args, ty.clone(), Span::default()))
}

impl Dag {
    /// A body that returns `roots`. Its inputs are the values from outside the graph, numbered as in `inputs`.
    pub fn extract(&self, roots: &[Id], inputs: &mut IndexSet<Id>) -> Body {
        let (mut body, mut values, mut seen) = (Body::default(), FxHashMap::default(), FxHashSet::default());
        let mut value = |body: &mut Body, values: &mut FxHashMap<Id, Value>, id: Id| {
            *values.entry(id).or_insert_with(|| match self.lanes(id) {
                Some(lanes) => push_constant(body, self.ty(id), lanes),
                None => body.push(Node::new(
                    Op::Input(inputs.insert_full(id).0),
                    Vec::new(),
                    self.ty(id).clone(),
                    Span::default(),
                )),
            })
        };
        for id in self.cone(roots.iter().copied(), |id| seen.insert(id), |_| None) {
            let args = self.operands(id).iter().map(|&arg| value(&mut body, &mut values, arg)).collect();
            values.insert(id, body.push(Node { args, ..self.alone(id).1 }));
        }
        let results = roots.iter().map(|&root| value(&mut body, &mut values, root)).collect();
        body.end_block(Exit::Return(results), Span::default());
        body
    }
}
