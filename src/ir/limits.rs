//! Sizes past which input is refused. `docs/commands.md` lists them for users.

pub const FILE_BYTES: u64 = 256 << 20;
pub const WIDTH: u32 = 1 << 16;
/// Counts the scalars of an aggregate too.
pub const LANES: u32 = 1 << 12;
pub const NESTING: usize = 256;
/// Variants of one rule, from `For:` sets and from predicates and float types left open.
pub const VARIANTS: usize = 4096;
/// Nodes that one rule's operation definitions may expand to.
pub const EXPANSION: usize = 100_000;
/// Nodes in all the variants of a rule that has several.
pub const VARIANT_NODES: usize = 2_000_000;
/// The members of an aggregate type, at any depth, with an array's counted once.
pub const TYPE_PARTS: usize = 1 << 14;
/// Widths and lane counts that one rule leaves free.
pub const FREE_SIZES: usize = 256;
/// What is read of the constants after one label in assembly.
pub const CONSTANT_BYTES: usize = 1 << 16;
/// What is read of a constant global's initialiser. The bytes of a larger one are not known.
pub const INITIALISER_BYTES: u64 = 1 << 16;
/// The globals that a pair of functions names, and the allocations that either makes.
pub const ALLOCATIONS: usize = 1 << 13;
/// The places that one load or store with a computed address may reach.
pub const ADDRESSES: usize = 1 << 12;
/// The nodes and blocks of a function once its loops are unrolled.
pub const UNROLLED_NODES: usize = 400_000;
/// The blocks of a function's loops, each counted in every loop that holds it.
pub const BLOCKS_IN_LOOPS: usize = 1 << 20;
