//! What is known of a graph's nodes, each worked out when it is first asked for.

use std::rc::Rc;

use smallvec::SmallVec;

use super::facts::{Fact, transfer};
use crate::engine::graph::dag::{Dag, Id};
use crate::ir::{Op, Type};

impl Dag {
    pub fn fact(&self, id: Id) -> &Rc<Fact> {
        self[id].fact.get_or_init(|| Rc::new(stacker::maybe_grow(128 << 10, 2 << 20, || self.find_fact(id))))
    }

    fn find_fact(&self, id: Id) -> Fact {
        let ty = self.ty(id);
        let Some(op) = self.op(id).filter(|op| op.memory().is_none()) else {
            return self.lanes(id).map_or_else(|| Fact::nothing(ty), |lanes| Fact::of_constant(lanes, ty));
        };
        let operands = self.operands(id);
        let args: SmallVec<[&Fact; 3]> = operands.iter().map(|&arg| &**self.fact(arg)).collect();
        // Frozen poison is any value at all.
        if *op == Op::Freeze {
            return if self.is_defined(operands[0]) { args[0].clone() } else { Fact::nothing(ty) };
        }
        if matches!(op, Op::Apply(_)) {
            let (body, node) = self.alone(id);
            return Fact::of(&body, &node, &args, self.big_endian);
        }
        transfer(
            op,
            self[id].flags,
            ty,
            &args,
            &operands.iter().map(|&arg| self.ty(arg)).collect::<SmallVec<[&Type; 3]>>(),
        )
    }
}
