//! The functions that LLVM knows by name.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::machine::Machine;
use crate::ir::Type;

/// All of TargetLibraryInfo's, and a few that other compilers fold.
static NAMES: LazyLock<FxHashSet<&str>> =
    LazyLock::new(|| include_str!("library_functions.txt").split_whitespace().collect());

/// Names that start with two underscores belong to the compiler. One that starts with `\01` is not mangled, so it may
/// be the symbol of another.
pub fn is_known_to_llvm(name: &str) -> bool {
    ["__", "\\01"].iter().any(|start| name.starts_with(start))
        || [Some(name), name.strip_suffix(['f', 'l'])].iter().flatten().any(|it| NAMES.contains(it))
}

/// Whether the C integer types of a function have the widths that they can have on this machine.
pub fn has_prototype(name: &str, parameters: &[Type], result: &Type, machine: &Machine) -> bool {
    let widths: &[u32] = match name {
        "ffs" => &[machine.int_width()],
        "ffsl" => &[32, 64],
        "ffsll" => &[64],
        _ => return true,
    };
    *result == Type::int(machine.int_width()) && widths.iter().any(|&width| parameters == [Type::int(width)])
}
