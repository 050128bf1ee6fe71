//! States, for each block that has changed, the claim that it refines what it was.

use indexmap::{IndexMap, IndexSet};

use super::dag::{Dag, Id, Kind, Node, Trust};
use crate::ir::{Input, InputKind, Rewrite};

/// A block's number, and the claim about the values that its unmodelled instructions read.
/// Each is followed through other blocks too, to the parameters, loads, calls and phis that it depends on.
pub fn claims(dag: &mut Dag, before: &mut Vec<Node>, name: impl Fn(Id) -> String) -> Vec<(u32, Rewrite)> {
    let mut is_changed = vec![false; before.len()];
    let mut blocks: IndexMap<u32, IndexSet<(Id, Id)>> = IndexMap::new();
    // The nodes as they were read are in order.
    for (id, old) in (0..).map(Id).zip(before.iter()) {
        is_changed[id.0 as usize] =
            !dag.is_live(id) || old.args != dag[id].args || old.args.iter().any(|arg| is_changed[arg.0 as usize]);
        if old.kind == Kind::Use && is_changed[id.0 as usize] {
            blocks.entry(old.place.block).or_default().insert((old.args[0], dag[id].args[0]));
        }
    }
    let claim = |(block, pairs): (u32, IndexSet<(Id, Id)>)| {
        let ((old, new), mut inputs): ((Vec<Id>, Vec<Id>), _) = (pairs.into_iter().unzip(), IndexSet::new());
        let (source, target) =
            (dag.as_before(before, |dag| dag.extract(&old, &mut inputs)), dag.extract(&new, &mut inputs));
        let input = |&id: &Id| {
            let kind = if dag[id].kind == Kind::Given(Trust::Defined) { InputKind::Defined } else { InputKind::Value };
            Input { name: name(id), ty: dag.ty(id).clone(), kind }
        };
        let inputs = inputs.iter().map(input).collect();
        (block, Rewrite { inputs, source, target, big_endian: dag.big_endian, ..Rewrite::default() })
    };
    blocks.into_iter().map(claim).collect()
}
