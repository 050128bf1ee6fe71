//! Why two runs that differ in or through memory may be no counterexample.

use super::counterexample::Run;
use crate::eval::{Caveats, Difference, Ending, Lane, Mismatch, Outcome, Pointer};
use crate::ir::memory::{AllocationId, Memory, MemoryOp, Storage};
use crate::ir::{Op, Rewrite, Type};

const OF_EITHER: [(Caveats, &str); 4] = [
    (Caveats::IS_IMPOSSIBLE, "the sides differ in a memory that cannot be laid out"),
    (
        Caveats::READS_POINTER_AS_NUMBER,
        "the sides differ where a pointer's bytes are read as a number, on which LangRef is silent",
    ),
    (Caveats::READS_ODD_SIZE, "the sides differ where a value that fills no whole bytes is read as another type"),
    (
        Caveats::HAS_INTERNAL_GLOBAL_WRITTEN,
        "the sides differ if a callee writes an internal global, which LLVM may know that it does not",
    ),
];
const OF_SOURCE: [(Caveats, &str); 5] = [
    (
        Caveats::SEES_LOCAL_ADDRESS,
        "the sides differ, but the source depends on the address of a local, which it may choose otherwise",
    ),
    (
        Caveats::LEAKS_PROMISED_POINTER,
        "the sides differ, but the source hands on a pointer of which it promises something",
    ),
    (Caveats::MAY_BREAK_METADATA, "the sides differ, but the source's metadata, such as `!tbaa`, may allow that"),
    (Caveats::SHOWS_STACK_TO_TAIL_CALL, "the sides differ, but a `tail` call of the source is given its stack"),
    (
        Caveats::HAS_PROMISED_MEMORY_FREED,
        "the sides differ only if `dereferenceable` memory may be freed, on which LangRef is silent",
    ),
];

pub fn doubt(rewrite: &Rewrite, [source, target]: [&Run; 2], difference: Difference) -> Option<&'static str> {
    let is_poison = |lane: &Lane| lane.bits.is_none();
    if source.outcome.queries.iter().any(|query| query.args.iter().flatten().any(is_poison)) {
        return Some("the sides differ, but the source passes poison to a function that may then return it");
    }
    let memory = rewrite.memory.as_ref()?;
    let (own, either) = (source.footprint.caveats, source.footprint.caveats | target.footprint.caveats);
    let noted = OF_EITHER.iter().find(|(caveat, _)| either.contains(*caveat));
    if let Some((_, reason)) = noted.or_else(|| OF_SOURCE.iter().find(|(caveat, _)| own.contains(*caveat))) {
        return Some(reason);
    }
    let provenances = provenances([&source.outcome, &target.outcome], difference);
    let is_poison_or_ub =
        difference == Difference::TargetUndefined || target.trace.iter().any(|(.., cause)| cause.is_some());
    if either.contains(Caveats::GUESSES_PROVENANCE)
        && (is_poison_or_ub || provenances.is_some_and(|[old, new]| old != new))
    {
        return Some(
            "the sides differ by the provenance of a pointer that is made from a number, on which LangRef is silent",
        );
    }
    if let Difference::Memory(Some(_), Mismatch::Byte(at)) = difference
        && memory.global(at.allocation).is_some_and(|it| it.is_internal)
    {
        return Some("the sides differ if a callee reads an internal global, which LLVM may know that it does not");
    }
    provenances.and_then(|both| may_stand_for(rewrite, memory, both))
}

/// Those of the two pointers that differ, if it is pointers that do.
fn provenances(outcomes: [&Outcome; 2], difference: Difference) -> Option<[AllocationId; 2]> {
    let of_lane = |lanes: &[Lane], ty: &Type, lane: usize| {
        Some(Pointer::of(lanes[lane].bits.as_ref()?, ty.scalars()[lane].tracked_space()?).at.allocation)
    };
    let [old, new] = match difference {
        Difference::Argument { call, argument, lane } => {
            outcomes.map(|it| of_lane(&it.calls[call].args[argument], &it.calls[call].types[argument], lane))
        }
        Difference::Result { result, lane } => outcomes.map(|it| match &it.ending {
            Ending::Returned(values) => of_lane(&values[result], &it.types[result], lane),
            _ => None,
        }),
        Difference::Memory(call, Mismatch::Byte(at)) => {
            let [old, new] = outcomes.map(|it| call.map_or(&it.memory, |call| &it.calls[call].memory));
            old.both(new, at).map(|byte| byte.provenance())
        }
        _ => return None,
    };
    Some([old?, new.unwrap_or_default()])
}

fn may_stand_for(rewrite: &Rewrite, memory: &Memory, [old, new]: [AllocationId; 2]) -> Option<&'static str> {
    let is_on_heap =
        |op: &Op| matches!(op.memory(), Some(MemoryOp::Allocate(it)) if it.id == old && it.storage == Storage::Heap);
    let is_constant = |id: AllocationId| memory.global(id).is_some_and(|it| it.constant_bytes().is_some());
    match () {
        _ if old == new => None,
        _ if old.is_local() && (new.is_local() || !rewrite.source.contains(&|node| is_on_heap(&node.op))) => {
            Some("the source hands on a local of its own, and the target may have other memory that stands for it")
        }
        _ if is_constant(old) && is_constant(new) && memory.global(old).is_some_and(|it| it.may_be_merged) => {
            Some("the sides hand on different constants, which may stand for each other")
        }
        _ => None,
    }
}
