//! Lays the unmodelled instructions of the two sides beside each other, and pairs their operands.

use rustc_hash::FxHashMap;

use super::chunks::{Chunk, Written};
use super::side::{Computed, Piece, Place, Shapes, Version};
use crate::ir::Span;
use crate::syntax::cursor::Cursor;
use crate::syntax::diagnostic::{Diagnostic, Parsed};
use crate::syntax::lexer::Kind;

/// A computed value that an unmodelled instruction reads, or that is left in memory.
pub struct Use {
    /// For a phi, the end of the block that the value comes from.
    pub place: Place,
    /// The source's statement.
    pub old: usize,
    /// The part of its value that is meant, if it is a store.
    pub chunk: Option<Computed>,
    pub new: Computed,
    pub is_changed: bool,
    /// The instruction, in the source and in the target.
    pub spans: [Span; 2],
}

fn changed(span: Span) -> Diagnostic {
    Diagnostic::unsupported(span, "adding, removing or changing an instruction that is not modelled")
}

pub fn uses(old: &Version, new: &mut Version, shapes: &mut Shapes) -> Parsed<Vec<Use>> {
    let label = |side: &Version, block: usize| {
        let label = side.outline.function().label(block);
        (label.name.as_deref().map(str::to_owned), label.span)
    };
    let mut uses = Vec::new();
    for block in 0..old.skeleton.len().max(new.skeleton.len()) {
        let (Some(before), Some(after)) = (old.skeleton.get(block), new.skeleton.get(block).cloned()) else {
            return Err(changed(label(new, 0).1));
        };
        if label(old, block).0 != label(new, block).0 || before.len() != after.len() {
            return Err(changed(label(new, block).1));
        }
        for (stretch, (&before, after)) in before.iter().zip(after).enumerate() {
            uses.extend(pair_operands(old, new, [before, after], Place { block, stretch }, shapes)?);
        }
    }
    Ok(uses)
}

/// The use that later code makes of a chunk of memory.
pub fn left_in_memory(sides: [&Version; 2], written: &Written, shapes: &mut Shapes) -> Use {
    let Written { chunks, chunk_bits, statements } = written;
    let &Chunk::Stored(store, _) = &chunks[0] else { unreachable!("the source has written it") };
    let (last, spans) =
        (statements[0], [0, 1].map(|side| sides[side].outline.function().statements[statements[side]].span));
    let place = Place { block: sides[0].blocks[last].expect("it has been read"), stretch: sides[0].stretches[last] };
    let [old, new] = [0, 1].map(|side| sides[side].chunk((&chunks[side], *chunk_bits), place, spans[side], shapes));
    Use { place, old: store, is_changed: old.shape != new.shape, chunk: Some(old), new, spans }
}

fn pair_operands(
    old: &Version,
    new: &mut Version,
    [before, after]: [usize; 2],
    place: Place,
    shapes: &mut Shapes,
) -> Parsed<Vec<Use>> {
    let spans = [old.outline.function().statements[before].span, new.outline.function().statements[after].span];
    let registers = old.outline.operands(before).map(|operand| operand.map(|(span, number)| (span.start, number)));
    let registers: FxHashMap<usize, usize> = registers.collect::<Parsed<_>>()?;
    let (tokens, mut cursor) =
        (old.outline.function().tokens(before), Cursor::new(new.outline.function().tokens(after)));
    let mut uses = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        let register = registers.get(&token.span.start).copied();
        // A phi's value is followed by a comma and the block that it comes from.
        let from = tokens.get(index + 2).filter(|_| tokens[0].is("phi") && tokens[index.max(1) - 1].is("["));
        let place = match from.and_then(|label| registers.get(&label.span.start)).map(|&label| old.blocks.get(label)) {
            Some(Some(&Some(block))) => Place { block, stretch: old.skeleton[block].len() - 1 },
            Some(_) => {
                while !cursor.peek().is(",") && !cursor.is_done() {
                    crate::syntax::ll::type_syntax::skip_base(&mut cursor);
                }
                continue;
            }
            None => place,
        };
        match register.and_then(|number| Some((number, old.computed.get(number)?.as_ref()?))) {
            Some((number, value)) => {
                let piece = Piece::of(new.outline.model_operand(&mut cursor, value.ty())?);
                let computed = new.link(piece, place, None, shapes)?;
                let is_changed = computed.shape != value.shape;
                uses.push(Use { place, old: number, chunk: None, is_changed, new: computed, spans });
            }
            None => {
                let other = cursor.next();
                let is_computed = |number: usize| new.computed.get(number).is_some_and(Option::is_some);
                let is_redefined =
                    register.is_some() && other.kind == Kind::Local && is_computed(new.outline.definition(&other)?);
                if other.text != token.text || is_redefined {
                    return Err(changed(spans[1]));
                }
            }
        }
    }
    let is_same = cursor.is_done()
        && old.outline.function().statements[before].name == new.outline.function().statements[after].name;
    if is_same { Ok(uses) } else { Err(changed(spans[1])) }
}
