//! What a call that stands for the iterations of a loop does, beyond what any callee may.

use super::address::{Location, Pointer, id_term};
use super::history::Flag;
use crate::encode::Encoder;
use crate::encode::execute::Run;
use crate::ir::Op;
use crate::ir::memory::{Root, Storage};
use crate::term::TRUE;

impl Run<'_> {
    /// There is none for a local that this side has not made by now.
    pub(super) fn pointers_of_root(&mut self, encoder: &mut Encoder, root: Root) -> Vec<Pointer> {
        match root {
            Root::Parameter(position) => {
                let input = self.body.nodes.iter().find(|node| node.op == Op::Input(position));
                let lanes = self.inputs[position].iter().zip(input.expect("each parameter has a node").ty.scalars());
                let pointers = lanes.filter_map(|(lane, scalar)| Some((lane.bits, scalar.space()?)));
                pointers.map(|(bits, space)| Pointer::of(&mut encoder.terms, bits, space)).collect()
            }
            Root::Allocation(id) if !id.is_local() => vec![encoder.pointer_to_global(id)],
            Root::Allocation(id) => {
                let Some(&own) = self.history().locals.get(&id) else { return Vec::new() };
                let at = Location { id: id_term(&mut encoder.terms, id), address: own.extent.start, space: own.space };
                let mut pointer = Pointer::untagged(&mut encoder.terms, at);
                if let Storage::Incoming(position) = own.local.storage {
                    let tag = encoder.outside.memory.contract(encoder.side).parameters[position].tag;
                    pointer.tag = encoder.terms.constant_like(tag, pointer.tag);
                }
                vec![pointer]
            }
        }
    }

    /// Any lifetime may have started before, and what any callee has returned may have been handed on.
    pub(super) fn let_loop_act(&mut self, encoder: &mut Encoder) {
        let parameters = self.inputs.len();
        let history = self.history();
        history.locals.values_mut().for_each(|local| local.has_started = true);
        for result in encoder.outside.memory.contract(encoder.side).parameters.iter().skip(parameters) {
            history.now.flags.raise(&mut encoder.terms, Flag::TagCaptured(result.tag), TRUE);
        }
    }
}
