//! Finds the loads and stores that have changed. A region is a part of a block in which nothing else may write.

use rustc_hash::{FxHashMap, FxHashSet};

use super::chunks::{self, Event, Rewritten};
use crate::syntax::diagnostic::Parsed;
use crate::syntax::lexer::{Kind, Token};
use crate::syntax::ll::{Addresses, Outline, Role, Touch};

/// How the statements of one side are read, where that depends on the other side.
#[derive(Default)]
pub struct Plan<'a> {
    /// The loads and stores of the regions that differ.
    pub accesses: FxHashMap<usize, Rewritten<'a>>,
    /// Each `getelementptr` by a constant that the other side lacks. Only those accesses can need it.
    pub skipped: FxHashSet<usize>,
}

/// For each block that is reached, the events of each of its regions.
type Regions<'a> = Vec<Vec<Vec<Event<'a>>>>;

/// The source's and the target's, and the chunks that must be compared.
pub fn plans<'a>(mut outlines: [&mut Outline<'_, 'a>; 2]) -> Parsed<([Plan<'a>; 2], Vec<chunks::Written>)> {
    let [(old, old_offsets), (new, new_offsets)] = outlines.each_mut().map(|outline| regions(outline));
    let (mut plans, mut written) = ([Plan::default(), Plan::default()], Vec::new());
    let outlines = outlines.map(|outline| &*outline);
    for (side, offsets) in [old_offsets, new_offsets].into_iter().enumerate() {
        let name = |number: usize| outlines[side].function().statements[number].name.as_deref().unwrap_or("");
        let is_lacking = |&number: &usize| !outlines[1 - side].definitions.contains_key(name(number));
        plans[side].skipped.extend(offsets.into_iter().filter(is_lacking));
    }
    // Where the counts differ, so do the instructions that are not modelled, which is refused later.
    for (block, (old, new)) in old.iter().zip(&new).enumerate().filter(|(_, (old, new))| old.len() == new.len()) {
        for (number, (old, new)) in old.iter().zip(new).enumerate() {
            if old.len() == new.len() && old.iter().zip(new).all(|(old, new)| is_unchanged(outlines, [old, new])) {
                continue;
            }
            let label = outlines[0].function().label(block);
            let name = format!("block %{}, region {}", label.name.as_deref().unwrap_or(""), number + 1);
            let span = new.first().map_or(outlines[1].function().label(block).span, |event| event.span);
            let region = chunks::divide([old, new], &name, span)?;
            plans.iter_mut().zip(region.accesses).for_each(|(plan, accesses)| plan.accesses.extend(accesses));
            written.extend(region.written);
        }
    }
    Ok((plans, written))
}

/// Also gives the statements that are a `getelementptr` by a constant.
fn regions<'a>(outline: &mut Outline<'_, 'a>) -> (Regions<'a>, Vec<usize>) {
    let (function, mut addresses) = (outline.function(), Addresses::new(outline));
    let (mut blocks, mut offsets) = (Vec::new(), Vec::new());
    let reached = function.blocks[..function.cfg.block_count()].to_vec();
    for statements in reached {
        let (mut regions, mut events) = (Vec::new(), Vec::new());
        for statement in statements {
            let own = &outline.function().statements[statement];
            let (span, role) = (own.span, own.role);
            match if role == Role::Instruction { addresses.touch(outline, statement) } else { Touch::Nothing } {
                Touch::Nothing => {}
                Touch::Offset => offsets.push(statement),
                Touch::Access(access) => events.push(Event { statement, span, access: Some(access) }),
                Touch::Reads => events.push(Event { statement, span, access: None }),
                // An intrinsic that only computes.
                Touch::Anything if matches!(outline.model(statement), Ok(Some(_))) => {}
                Touch::Anything => regions.push(std::mem::take(&mut events)),
            }
        }
        blocks.push(regions);
    }
    (blocks, offsets)
}

/// Whether the two are written alike, except for the value that replaces a stored register.
fn is_unchanged(outlines: [&Outline; 2], events: [&Event; 2]) -> bool {
    let [old, new] = [0, 1].map(|side| outlines[side].function().tokens(events[side].statement));
    let [old_name, new_name] = [0, 1].map(|side| &outlines[side].function().statements[events[side].statement].name);
    let mut compared = [old, new];
    if let [Some(before), Some(after)] = events.map(|event| event.access.as_ref().filter(|access| access.is_store)) {
        let pointer = |tokens: &[Token], start: usize| {
            let at = tokens.partition_point(|token| token.span.start < start);
            tokens[..at].iter().rposition(|token| token.is("ptr")).unwrap_or(0)
        };
        let starts = [pointer(old, before.pointer.start), pointer(new, after.pointer.start)];
        if before.ty == after.ty && old[starts[0] - 2].kind == Kind::Local {
            compared = [&old[starts[0]..], &new[starts[1]..]];
        }
    }
    old_name == new_name && compared[0].iter().map(|token| token.text).eq(compared[1].iter().map(|token| token.text))
}
