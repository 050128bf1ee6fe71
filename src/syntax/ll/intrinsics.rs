//! The intrinsics that have no definition here. Each is an unknown function, with the attributes that LLVM gives it.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::annotations::{Annotation, Section};

/// These change what other instructions mean, or where control goes.
const UNLIKE_FUNCTIONS: [&str; 12] = [
    "coro.",
    "eh.",
    "stackrestore",
    "localescape",
    "call.preallocated.",
    "set.rounding",
    "set.fp",
    "reset.fp",
    "experimental.constrained.",
    "experimental.convergence.",
    "experimental.deoptimize",
    "experimental.gc.",
];
/// The targets that run many threads in step.
const CONVERGENT: [&str; 5] = ["amdgcn.", "r600.", "nvvm.", "spv.", "dx."];

/// The attributes of each name, without `llvm.`.
static TABLE: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
    let groups = include_str!("intrinsics.txt").split("\n= ").skip(1).filter_map(|group| group.split_once('\n'));
    groups.flat_map(|(attributes, names)| names.split_whitespace().map(move |name| (name, attributes))).collect()
});

pub fn is_like_a_function(name: &str) -> bool {
    !UNLIKE_FUNCTIONS.iter().any(|start| name.starts_with(start))
}

/// `names` has the name with ever fewer types. One that the table lacks may do anything.
pub fn attributes<'n>(mut names: impl Iterator<Item = &'n str> + Clone, only_computes: bool) -> Vec<Annotation> {
    let whole = names.clone().next().unwrap_or_default();
    let mut families =
        whole.rmatch_indices('.').filter(|_| only_computes).map(|(end, _)| format!("{}.*", &whole[..end]));
    let known =
        names.find_map(|name| TABLE.get(name)).or_else(|| families.find_map(|family| TABLE.get(family.as_str())));
    let may_converge = CONVERGENT.iter().any(|start| whole.starts_with(start));
    let written = known.copied().unwrap_or(if may_converge { "convergent" } else { "" });
    let each = written.split("; ").filter(|text| !text.is_empty()).map(|text| {
        let (name, arguments) = text.split_at(text.find('(').unwrap_or(text.len()));
        Annotation::new(&[Section::Function], name, arguments)
    });
    each.collect()
}
