//! Pairs the source's allocations with the target's. The source may put one anywhere, so it may take the place of
//! any that is as large and as well aligned. A poor guess can only cost a proof.

use super::uses::Uses;
use crate::ir::memory::{AllocationId, Local, MemoryOp, Storage};
use crate::ir::{Body, Op, Space, Value};
use num_bigint::BigInt;

struct Candidate {
    node: Value,
    local: Local,
    space: Option<Space>,
    size: Option<BigInt>,
    /// A number is no name: a pass changes those.
    name: Option<String>,
    /// The first callee that is given it, and as which argument.
    first_call: Option<(String, usize)>,
    may_escape: bool,
}

fn size_of(body: &Body, value: Value) -> Option<BigInt> {
    let node = &body[value];
    match &node.op {
        Op::Literal(size) => Some(crate::ir::word::wrap(size, node.ty.element()?.width().fixed()).into()),
        Op::Lane(crate::ir::LaneOp::ZExtOrTrunc) => size_of(body, node.args[0]),
        Op::Lane(crate::ir::LaneOp::Mul) => Some(size_of(body, node.args[0])? * size_of(body, node.args[1])?),
        _ => None,
    }
}

fn candidates(body: &Body) -> Vec<Candidate> {
    let each = (0..).map(Value).zip(&body.nodes).filter_map(|(value, node)| {
        let Some(&MemoryOp::Allocate(local)) = node.op.memory() else { return None };
        let uses = Uses::of(body, value, value.0);
        let first_call = body.nodes[value.0..].iter().find_map(|user| {
            let Op::Call(callee) = &user.op else { return None };
            Some((callee.name.clone(), user.args.iter().position(|arg| uses.is_derived[arg.0])?))
        });
        let is_returned = body.blocks.iter().flat_map(|block| block.exit.operands()).any(|it| uses.is_derived[it.0]);
        Some(Candidate {
            node: value,
            local,
            space: node.ty.space(),
            size: size_of(body, node.args[0]),
            name: node.name.clone().filter(|name| name[1..].parse::<u64>().is_err()),
            may_escape: is_returned || first_call.is_some() || uses.capture > super::effects::Capture::WhetherNull,
            first_call,
        })
    });
    each.collect()
}

impl Candidate {
    fn may_become(&self, new: &Candidate) -> bool {
        let is_alike = self.local.storage == new.local.storage
            || (self.local.storage, new.local.storage) == (Storage::Scoped, Storage::Stack);
        let fits = self.size.as_ref().zip(new.size.as_ref()).is_none_or(|(old, new)| old <= new);
        is_alike && fits && self.space == new.space && self.local.alignment <= new.local.alignment
    }
}

/// The likeliest signs that two stand for each other come first.
const SIGNS: [fn(&Candidate, &Candidate) -> bool; 6] = [
    |old, _| matches!(old.local.storage, Storage::Incoming(_)),
    |old, new| {
        old.first_call.is_some() && old.first_call == new.first_call && old.name == new.name && old.size == new.size
    },
    |old, new| old.first_call.is_some() && old.first_call == new.first_call,
    |old, new| old.name.is_some() && old.name == new.name && old.may_escape == new.may_escape,
    |old, new| old.may_escape && new.may_escape,
    |old, new| old.size == new.size && old.may_escape == new.may_escape,
];

pub fn number_locals(source: &mut Body, target: &mut Body) {
    let (old, new) = (candidates(source), candidates(target));
    let mut partners: Vec<Option<usize>> = vec![None; old.len()];
    let mut is_taken = vec![false; new.len()];
    for sign in SIGNS {
        for (own, partner) in old.iter().zip(&mut partners).filter(|(_, partner)| partner.is_none()) {
            *partner = (0..new.len()).find(|&at| !is_taken[at] && own.may_become(&new[at]) && sign(own, &new[at]));
            partner.iter().for_each(|&at| is_taken[at] = true);
        }
    }
    let mut unpaired = new.len()..;
    let numbers =
        partners.into_iter().map(|partner| partner.or_else(|| unpaired.next()).expect("the range is endless"));
    renumber(source, old.iter().zip(numbers));
    renumber(target, new.iter().zip(0..));
}

fn renumber<'c>(body: &mut Body, numbered: impl Iterator<Item = (&'c Candidate, usize)>) {
    for (candidate, number) in numbered {
        let id = AllocationId(AllocationId::FIRST_LOCAL.0 + number as u16);
        body.nodes[candidate.node.0].op = MemoryOp::Allocate(Local { id, ..candidate.local }).into();
    }
}
