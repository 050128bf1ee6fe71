//! Proves compiler rewrites at every width, or shows the smallest counterexample.
//!
//! ```
//! use foldproof::{Options, Verdict, verify};
//!
//! let rule = "%r = sub %x, %x\n=>\n%r = 0";
//! let outcomes = verify("example.opt", rule, &Options::default());
//! assert_eq!(outcomes[0].verdict, Verdict::Proved);
//! assert!(outcomes[0].every_width);
//! ```
//!
//! A program that uses this crate needs Z3's shared library. `cargo run` and `cargo test` find it; elsewhere, put
//! the folder that holds it in `LD_LIBRARY_PATH`.

#![warn(missing_docs)]

// Each module uses only those below it.
mod cli;

mod batch;

mod report;

mod engine;

mod prove;

mod encode;
mod eval;

mod syntax;
mod term;

mod ir;

pub use batch::Options;
#[cfg(fuzzing)]
#[doc(hidden)]
pub use batch::fuzzing::exercise;
pub use report::{Outcome, Verdict};

/// Checks the rules of an `.opt` text, or the `@src`/`@tgt` pairs of an `.ll` text.
///
/// `path` is not opened: it names the text in the results, and its extension gives the language.
pub fn verify(path: &str, text: &str, options: &Options) -> Vec<Outcome> {
    batch::check_all(&syntax::entries(&syntax::Source::new(path, text)), options, |_| {})
}

/// Runs the `foldproof` command on this process's arguments.
pub fn main() -> std::process::ExitCode {
    cli::main()
}
