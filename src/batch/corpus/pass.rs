//! Runs an optimiser over each module. The module goes by standard input, so no file's name reaches the shell.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use super::super::{Refusal, digest, schedule};
use super::Request;
use super::inputs::{Input, Kind};
use crate::ir::Span;
use crate::prove;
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
    let (mut input, mut errors, end) = (tempfile::tempfile()?, tempfile::tempfile()?, Instant::now() + patience);
    input.write_all(module.as_bytes()).and_then(|()| input.rewind())?;
    // A new file, since the pass of a run that was killed may still be writing the old one.
    std::fs::remove_file(output).ok();
    let mut shell = Command::new("sh");
    shell.args(["-c", command]).stdin(input).stdout(File::create(output)?).stderr(errors.try_clone()?);
    let mut child = shell.process_group(0).spawn()?;
    let status = loop {
        match child.try_wait()? {
            Some(status) => break status,
            None if Instant::now() < end && !prove::is_interrupted() => std::thread::sleep(Duration::from_millis(2)),
            None => {
                // SAFETY: the group is the child's own, and the child has not been reaped.
                unsafe { libc::killpg(child.id() as libc::pid_t, libc::SIGKILL) };
                child.wait()?;
                return Err(std::io::Error::other(format!("it did not end within {patience:?}")));
            }
        }
    };
    let mut said = Vec::new();
    errors.rewind().and_then(|()| errors.take(600).read_to_end(&mut said))?;
    match () {
        _ if !status.success() => {
            Err(std::io::Error::other(format!("{status}. {}", String::from_utf8_lossy(&said).trim())))
        }
        _ if output.metadata()?.len() == 0 => Err(std::io::Error::other("it wrote no module to standard output")),
        _ => Ok(()),
    }
}
