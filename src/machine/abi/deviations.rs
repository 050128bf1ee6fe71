//! What a function's attributes and its system change in the machine's usual convention.

use super::convention::Convention;
use crate::ir::Type;
use crate::machine::graph::bits_of;
use crate::syntax::asm::Architecture;
use crate::syntax::ll::Interface;

/// Features that name a register which the function must leave as it was, as `-ffixed-x9` does.
const KEEPING: [&str; 2] = ["+reserve-", "+call-saved-"];
/// The systems that have a use of their own for AArch64's `x18`.
const RESERVING_X18: [&str; 4] = ["android", "fuchsia", "ohos", "liteos"];
/// Features under which vectors are not passed in vector registers.
const WITHOUT_VECTORS: [&str; 4] = ["-sse", "-sse2", "-neon", "-fp-armv8"];
const YMM_BITS: usize = 256;

/// The entries of its `"target-features"`, such as `+avx2`.
pub fn target_features(interface: &Interface) -> impl Iterator<Item = &str> {
    let lists = interface.attributes.iter().filter_map(|it| it.strip_prefix("\"target-features\""));
    lists.flat_map(|list| list.split(['"', ','])).filter(|word| word.starts_with(['+', '-']))
}

impl Convention {
    /// An error says in words what is not modelled.
    pub fn of_function(architecture: Architecture, triple: &str, interface: &Interface) -> Result<Convention, String> {
        if let Some(feature) = target_features(interface).find(|feature| moves_vectors(feature, interface)) {
            return Err(format!("passing such vectors under `{feature}`"));
        }
        let usual = Convention::of(architecture).clone();
        let reserves_x18 = architecture == Architecture::Aarch64 && RESERVING_X18.iter().any(|it| triple.contains(it));
        let named = target_features(interface).filter_map(|it| KEEPING.iter().find_map(|start| it.strip_prefix(start)));
        let reserved = named
            .chain(reserves_x18.then_some("x18"))
            .filter_map(|name| Some(architecture.view(name, "")?.register))
            .filter(|register| *register != usual.stack_pointer && Some(*register) != usual.link)
            .collect();
        let has_red_zone = !interface.attributes.iter().any(|it| it == "noredzone");
        Ok(Convention { reserved, red_zone: if has_red_zone { usual.red_zone } else { 0 }, ..usual })
    }
}

fn moves_vectors(feature: &str, interface: &Interface) -> bool {
    let leaves = interface.parameters.iter().chain([&interface.result]).flat_map(|passed| passed.ty.leaves());
    let mut vectors = leaves.filter(|leaf| matches!(leaf, Type::Vector(..)));
    vectors.any(|vector| {
        let needs_zmm = vector.lane_count() * bits_of(vector) as usize > YMM_BITS;
        WITHOUT_VECTORS.contains(&feature) || needs_zmm && feature.starts_with("+avx512")
    })
}
