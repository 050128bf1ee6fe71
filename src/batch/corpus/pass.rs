//! Runs an optimiser or a back end over each module. The module goes by standard input, so no file's name reaches the shell.

use std::fs::File;
use std::path::Path;
use std::time::Duration;

use super::inputs::{Compiled, Input, Kind, PASSED, Shard};
use crate::batch::{Refusal, Verifier, compiler, digest, shell, threads};
use crate::ir::Span;
use crate::prove::CancelToken;
use crate::syntax::{Diagnostic, Source};

/// On one module, in time-outs for one function.
const TIME_LIMIT: u32 = 10;

pub fn run_on_all(
    inputs: &mut [Input],
    command: &str,
    results: &Path,
    shard: Shard,
    verifier: &Verifier,
) -> Result<(), Refusal> {
    let folder = results.join(PASSED);
    std::fs::create_dir_all(&folder).map_err(Refusal::to_write(&folder))?;
    let pass = |at: usize| {
        let Input { name, before, .. } = &inputs[at];
        let stem = Path::new(name).file_stem().unwrap_or_default().display();
        let output = folder.join(format!("{stem}.{}.ll", &digest::of_words([&before.path, command])[..8]));
        match () {
            _ if !shard.holds(&[name]) => Ok(Kind::Skipped),
            _ if before.fault.is_some() => Ok(Kind::Alone),
            _ => run(command, &before.text, &output, verifier.options.timeout * TIME_LIMIT, &verifier.cancel_token())
                .and_then(|messages| written(command, before, &output, &messages)),
        }
    };
    let kinds = threads::map(inputs.len(), verifier.options.jobs, pass, |_| {});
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

/// `output` is renamed if it is assembly.
fn written(command: &str, module: &Source, output: &Path, messages: &str) -> std::io::Result<Kind> {
    let after = Source::load(output);
    if !Source::new("", &after.text).is_assembly() {
        return Ok(Kind::Passed(after));
    }
    let path = output.with_extension("s");
    std::fs::rename(output, &path)?;
    let (triple, fallbacks) = (compiler::triple(command, module), compiler::fallbacks(messages));
    Ok(Kind::Compiled(Compiled { assembly: Source::load(&path), triple, fallbacks }))
}

/// Gives the command's messages.
fn run(
    command: &str,
    module: &str,
    output: &Path,
    time_limit: Duration,
    cancel: &CancelToken,
) -> std::io::Result<String> {
    // A new file, since the pass of a run that was killed may still be writing the old one.
    std::fs::remove_file(output).ok();
    let ended = shell::run(command, module, File::create(output)?, time_limit, shell::Overrun::SignalFirst, cancel)?;
    match ended.status {
        None => {
            let place = compiler::function_at_fault(&ended.messages).map(|name| format!(", and was at `@{name}`"));
            Err(std::io::Error::other(format!("it did not end within {time_limit:?}{}", place.unwrap_or_default())))
        }
        Some(status) if !status.success() => Err(ended.failure(status)),
        _ if output.metadata()?.len() == 0 => Err(std::io::Error::other("it wrote no module to standard output")),
        Some(_) => Ok(ended.messages),
    }
}
