//! Cuts long chains of computations, so that a claim need not follow its values back to the start of the function.
//!
//! At a cut, the target's value must refine the source's, and later statements of both sides take it to be any value.

use rustc_hash::FxHashMap;

use super::align::Use;
use super::side::{Shapes, Version};

/// Well past what an analysis of the engine looks through.
const LONGEST_CHAIN: usize = 24;

/// Gives the uses that justify the cuts.
pub fn make([old, new]: [&mut Version; 2], shapes: &mut Shapes) -> Vec<Use> {
    let (mut lengths, mut cuts) = (FxHashMap::<usize, usize>::default(), Vec::new());
    for number in old.in_order() {
        let length = 1 + old.operands(old.value(number)).map(|operand| lengths[&operand]).max().unwrap_or(0);
        let cut = (length >= LONGEST_CHAIN).then(|| namesake(old, new, number)).flatten();
        lengths.insert(number, if cut.is_some() { 0 } else { length });
        cuts.extend(cut.map(|other| [number, other]));
    }
    if cuts.is_empty() {
        return Vec::new();
    }
    old.cut_at(&cuts.iter().map(|cut| cut[0]).collect(), shapes);
    new.cut_at(&cuts.iter().map(|cut| cut[1]).collect(), shapes);
    let justify = |[before, after]: [usize; 2]| {
        let (place, value) = (old.value(before).place, new.reference(after));
        let spans = [old.outline.function().statements[before].span, new.outline.function().statements[after].span];
        Use { place, old: before, chunk: None, is_changed: value.shape != old.value(before).shape, new: value, spans }
    };
    cuts.into_iter().map(justify).collect()
}

/// The target's statement that has the same name, type and place.
fn namesake(old: &Version, new: &Version, number: usize) -> Option<usize> {
    let name = old.outline.function().statements[number].name.as_deref()?;
    let &other = new.outline.definitions.get(name)?;
    let (before, after) = (old.value(number), new.computed.get(other)?.as_ref()?);
    (before.place == after.place && before.ty() == after.ty()).then_some(other)
}
