//! Where each lane comes from, for an operation that only moves lanes.

use std::rc::Rc;

use num_traits::{One, ToPrimitive};

use super::dag::{Dag, Id, Kind};
use super::origin::{LaneMap, Origin};
use crate::eval::{Datum, Machine};
use crate::ir::{Body, LaneOp, Node, Op, Value};

impl Dag {
    /// `None` if the node computes, or if where a lane goes depends on a value that is not constant.
    pub fn lane_map(&mut self, id: Id) -> Option<Rc<LaneMap>> {
        let Kind::Op(code) = self[id].kind else { return None };
        if matches!(*self.tables[code], Op::Lane(_)) || self.ty(id).element().is_none() {
            return None;
        }
        let constant = |arg: Id| if let Kind::Constant(constant) = self[arg].kind { Some(constant) } else { None };
        let key = (code, self[id].ty, self.operands(id).iter().map(|&arg| (self[arg].ty, constant(arg))).collect());
        if let Some(known) = self.tables.lane_maps.get(&key) {
            return known.clone();
        }
        let operands = self.operands(id).iter().enumerate().map(|(position, &arg)| match self.lanes(arg) {
            Some(lanes) => lanes.iter().cloned().map(Origin::Constant).collect(),
            None => (0..self.ty(arg).lane_count()).map(|lane| Origin::Operand(position, lane)).collect(),
        });
        let (operands, (body, node)): (Vec<LaneMap>, _) = (operands.collect(), self.alone(id));
        let inputs: Vec<&[Origin]> = operands.iter().map(Vec::as_slice).collect();
        let map = Tracer::new(&body, &inputs, self.big_endian).node(&node).map(Rc::new);
        self.tables.lane_maps.entry(key).or_insert(map).clone()
    }
}

struct Tracer<'t> {
    body: &'t Body,
    inputs: &'t [&'t [Origin]],
    big_endian: bool,
    traced: Vec<Option<LaneMap>>,
}

impl<'t> Tracer<'t> {
    fn new(body: &'t Body, inputs: &'t [&'t [Origin]], big_endian: bool) -> Self {
        Tracer { body, inputs, big_endian, traced: vec![None; body.nodes.len()] }
    }

    fn value(&mut self, value: Value) -> Option<&[Origin]> {
        let node = &self.body[value];
        if let Op::Input(index) = node.op {
            return Some(self.inputs[index]);
        }
        if self.traced[value.0].is_none() {
            self.traced[value.0] = Some(stacker::maybe_grow(64 << 10, 1 << 20, || self.node(node))?);
        }
        self.traced[value.0].as_deref()
    }

    fn number(&mut self, value: Value) -> Option<Option<usize>> {
        match self.value(value)? {
            [Origin::Constant(Datum::Bits(bits))] => Some(bits.to_usize()),
            _ => None,
        }
    }

    fn node(&mut self, node: &Node) -> Option<LaneMap> {
        let (poison, count) = (Origin::Constant(Datum::Poison), node.ty.lane_count());
        match node.op {
            Op::Undef => return Some(vec![Origin::Constant(Datum::Undef); count]),
            Op::Lane(LaneOp::Select) if node.flags.is_empty() => {
                let is_true = self.number(node.args[0])?.is_some_and(|truth| truth.is_one());
                return self.value(node.args[if is_true { 1 } else { 2 }]).map(<[_]>::to_vec);
            }
            Op::ExtractElement => {
                let (index, lanes) = (self.number(node.args[1])?, self.value(node.args[0])?);
                return Some(vec![index.and_then(|index| lanes.get(index)).cloned().unwrap_or(poison)]);
            }
            _ => {}
        }
        let mut args: Vec<LaneMap> =
            node.args.iter().map(|&arg| self.value(arg).map(<[_]>::to_vec)).collect::<Option<_>>()?;
        let nested = |body: &Body, inputs: &[&[Origin]]| {
            let mut tracer = Tracer::new(body, inputs, self.big_endian);
            let [result] = body.results() else { return None };
            tracer.value(*result).map(<[_]>::to_vec)
        };
        let inputs: Vec<&[Origin]> = args.iter().map(Vec::as_slice).collect();
        match &node.op {
            Op::Copy | Op::Aggregate => Some(args.concat()),
            Op::Splat => Some(vec![args[0][0].clone(); count]),
            Op::Shuffle(mask) => {
                let lanes = args.concat();
                Some(
                    mask.iter().map(|at| at.and_then(|at| lanes.get(at as usize)).unwrap_or(&poison).clone()).collect(),
                )
            }
            Op::InsertElement => {
                let index = self.number(node.args[2])?.filter(|index| *index < count)?;
                args[0][index] = args[1][0].clone();
                Some(args.swap_remove(0))
            }
            Op::Apply(expansion) => nested(&expansion.body, &inputs),
            Op::Lanes(body) => {
                let lane = |lane: usize| {
                    let index = [Origin::Constant(Datum::Bits(lane.into()))];
                    nested(body, &[inputs.as_slice(), &[&index]].concat())?.pop()
                };
                (0..count).map(lane).collect()
            }
            _ => {
                let datum = |lane: &Origin| if let Origin::Constant(datum) = lane { Some(datum.clone()) } else { None };
                let args: Vec<Vec<Datum>> =
                    args.iter().map(|arg| arg.iter().map(datum).collect()).collect::<Option<_>>()?;
                let args: Vec<&[Datum]> = args.iter().map(Vec::as_slice).collect();
                // What is computed from undef is one choice among many, which says nothing of the others.
                let is_certain = !args.concat().contains(&Datum::Undef) && !node.chooses();
                let lanes = Machine::compute(self.body, node, &args, self.big_endian).filter(|_| is_certain)?;
                Some(lanes.into_iter().map(Origin::Constant).collect())
            }
        }
    }
}
