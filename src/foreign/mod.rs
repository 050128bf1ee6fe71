//! Other compilers' own rule files. Each rule is run on symbolic values, once for each way in which it can match, and
//! each run gives a variant of its claim. `docs/go.md` and `docs/cranelift.md` have the models.

mod account;
mod case;
mod choices;
mod cranelift;
mod definitions;
mod equalities;
mod go;
mod goal;
mod inline;
mod likeness;
mod linear;
mod neighbours;
mod rule;
#[cfg(test)]
mod tests;

pub use definitions::is_users_file;
pub use neighbours::{Disk, Neighbours, Nowhere};

use crate::syntax::{self, Entry, OtherCompiler, Source};

/// The rules of a file in any language, or its pairs of functions.
pub fn entries<'a>(file: &'a Source, neighbours: &dyn Neighbours) -> Vec<Entry<'a>> {
    let read = match file.compiler().filter(|_| file.fault.is_none()) {
        Some(OtherCompiler::Go) => go::entries(file, neighbours),
        Some(OtherCompiler::Cranelift) => cranelift::entries(file, neighbours),
        None => return syntax::entries(file),
    };
    read.unwrap_or_else(|fault| vec![Entry::fault(file, "", fault)])
}
