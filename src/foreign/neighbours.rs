//! The files beside a rule file: preludes, tables of operations, and the user's definitions.

use std::path::{Path, PathBuf};

use crate::ir::Span;
use crate::syntax::{Diagnostic, Parsed, Source};

pub trait Neighbours {
    /// `None` if there is no such file.
    fn read(&self, path: &Path) -> Option<Source>;

    fn list(&self, folder: &Path) -> Vec<PathBuf>;
}

pub struct Disk;

/// For a text that is in no file.
pub struct Nowhere;

impl Neighbours for Disk {
    fn read(&self, path: &Path) -> Option<Source> {
        path.symlink_metadata().is_ok().then(|| Source::load(path))
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let entries = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten();
        entries.map(|entry| folder.join(entry.file_name())).collect()
    }
}

impl Neighbours for Nowhere {
    fn read(&self, _: &Path) -> Option<Source> {
        None
    }

    fn list(&self, _: &Path) -> Vec<PathBuf> {
        Vec::new()
    }
}

pub fn folder_of(file: &Source) -> &Path {
    Path::new(&file.path).parent().unwrap_or(Path::new(""))
}

/// The file at `path`, if there is one. It is an error if it cannot be read.
pub fn beside(neighbours: &dyn Neighbours, path: &Path) -> Parsed<Option<Source>> {
    match neighbours.read(path) {
        Some(file) if let Some(fault) = file.fault.clone() => Err(in_neighbour(&file, fault)),
        found => Ok(found),
    }
}

/// A fault of `neighbour` as one of the file that needs it.
pub fn in_neighbour(neighbour: &Source, fault: Diagnostic) -> Diagnostic {
    let message = format!("in {}:{}: {}", neighbour.path, neighbour.position(fault.span.start).0, fault.message);
    Diagnostic { span: Span::default(), message, ..fault }
}
