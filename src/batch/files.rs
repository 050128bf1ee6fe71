//! The files that paths stand for, and the library that is built in.

use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use walkdir::WalkDir;

use crate::ir::Span;
use crate::syntax::{Diagnostic, Source};

static LIBRARY: Dir = include_dir!("$CARGO_MANIFEST_DIR/rewrites");

pub fn library() -> Vec<Source> {
    let (mut sources, mut folders) = (Vec::new(), vec![&LIBRARY]);
    while let Some(folder) = folders.pop() {
        folders.extend(folder.dirs());
        let rules = folder.files().filter(|file| is_input(file.path()));
        sources.extend(rules.map(|file| {
            Source::new(
                format!("rewrites/{}", file.path().display()),
                file.contents_utf8().expect("the library is text"),
            )
        }));
    }
    sources.sort_by(|a, b| a.path.cmp(&b.path));
    sources
}

fn is_input(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("opt") || extension.eq_ignore_ascii_case("ll"))
}

/// Each file as it is, and the `.opt` and `.ll` files under each folder, by name.
pub fn find(paths: &[PathBuf]) -> Vec<Source> {
    let unreadable = |path: &Path, message: String| {
        Source::unreadable(path.display().to_string(), Diagnostic::error(Span::default(), message))
    };
    let sources = paths.iter().flat_map(|path| {
        if !path.is_dir() {
            return vec![Source::load(path)];
        }
        let is_visible =
            |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
        let found =
            WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_visible).filter_map(
                |entry| match entry {
                    Ok(entry) => {
                        (!entry.file_type().is_dir() && is_input(entry.path())).then(|| Source::load(entry.path()))
                    }
                    Err(cause) => Some(unreadable(cause.path().unwrap_or(path), format!("cannot read this: {cause}"))),
                },
            );
        let found: Vec<Source> = found.collect();
        if found.is_empty() {
            vec![unreadable(path, "there is no `.opt` or `.ll` file in this folder".to_owned())]
        } else {
            found
        }
    });
    sources.collect()
}
