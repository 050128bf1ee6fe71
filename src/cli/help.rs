//! `completions` and `man`.

use std::io::Write;
use std::path::Path;

use clap::CommandFactory;

use super::arguments::Arguments;
use super::failure::Failure;
use crate::batch::Refusal;

pub fn completions(shell: clap_complete::Shell) -> Result<u8, Failure> {
    // The generator panics on a failed write.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "foldproof", &mut script);
    Ok(std::io::stdout().write_all(&script).map(|()| 0)?)
}

pub fn man(folder: &Path) -> Result<u8, Failure> {
    let command = Arguments::command().version(env!("CARGO_PKG_VERSION"));
    let written = std::fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(command, folder));
    Ok(written.map(|()| 0).map_err(Refusal::to_write(folder))?)
}
