//! Runs an optimiser over each module. The module goes by standard input, so no file's name reaches the shell.

use std::fs::File;
use std::path::Path;
use std::time::Duration;

use super::Request;
use super::inputs::{Input, Kind};
use crate::batch::{Refusal, digest, schedule, shell};
use crate::ir::Span;
use crate::syntax::{Diagnostic, Source};

/// Below the results, where the outputs stay so that a counterexample can be replayed.
pub const FOLDER: &str = "passed";
/// On one module, in time-outs for one function.
const PATIENCE: u32 = 10;

pub fn run_on_all(inputs: &mut [Input], command: &str, request: &Request) -> Result<(), Refusal> {
    let folder = request.folder.join(FOLDER);
    std::fs::create_dir_all(&folder).map_err(Refusal::to_write(&folder))?;
    let pass = |at: usize| {
        let Input { name, before, .. } = &inputs[at];
        let stem = Path::new(name).file_stem().unwrap_or_default().display();
        let output = folder.join(format!("{stem}.{}.ll", &digest::of_words([&before.path, command])[..8]));
        match () {
            _ if !request.shard.holds(&[name]) => Ok(Kind::Skipped),
            _ if before.fault.is_some() => Ok(Kind::Alone),
            _ => run(command, &before.text, &output, request.options.timeout * PATIENCE)
                .map(|()| Kind::Passed(Source::load(&output))),
        }
    };
    let kinds = schedule::map(inputs.len(), request.options.jobs, pass, |_| {});
    for (input, kind) in inputs.iter_mut().zip(kinds) {
        match kind {
            Ok(kind) => input.kind = kind,
            Err(cause) => {
                input.before.fault = Some(Diagnostic::error(Span::default(), format!("the pass failed: {cause}")))
            }
        }
    }
    Ok(())
}

fn run(command: &str, module: &str, output: &Path, patience: Duration) -> std::io::Result<()> {
    // A new file, since the pass of a run that was killed may still be writing the old one.
    std::fs::remove_file(output).ok();
    match shell::run(command, module, File::create(output)?, patience)? {
        None => Err(std::io::Error::other(format!("it did not end within {patience:?}"))),
        Some(ended) if !ended.status.success() => Err(ended.failure()),
        _ if output.metadata()?.len() == 0 => Err(std::io::Error::other("it wrote no module to standard output")),
        _ => Ok(()),
    }
}
