//! Runs a user's shell command on a text. The text goes by standard input, so none of it reaches the shell.

use std::fs::File;
use std::io::{Error, Read, Result, Seek, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use crate::prove;

pub struct Ended {
    pub status: ExitStatus,
    /// The start of its standard error.
    complaint: String,
}

impl Ended {
    pub fn failure(&self) -> Error {
        Error::other(format!("{}. {}", self.status, self.complaint))
    }
}

/// `None` if it had to be killed.
pub fn run(command: &str, text: &str, output: File, patience: Duration) -> Result<Option<Ended>> {
    let (mut input, mut errors, end) = (tempfile::tempfile()?, tempfile::tempfile()?, Instant::now() + patience);
    input.write_all(text.as_bytes()).and_then(|()| input.rewind())?;
    let mut shell = Command::new("sh");
    shell.args(["-c", command]).stdin(input).stdout(output).stderr(errors.try_clone()?);
    let mut child = shell.process_group(0).spawn()?;
    let status = loop {
        match child.try_wait()? {
            Some(status) => break status,
            None if Instant::now() < end && !prove::is_interrupted() => std::thread::sleep(Duration::from_millis(2)),
            None => {
                // SAFETY: the group is the child's own, and the child has not been reaped.
                unsafe { libc::killpg(child.id() as libc::pid_t, libc::SIGKILL) };
                return child.wait().map(|_| None);
            }
        }
    };
    Ok(Some(Ended { status, complaint: start_of(&mut errors)? }))
}

pub fn start_of(file: &mut File) -> Result<String> {
    let mut start = Vec::new();
    file.rewind().and_then(|()| file.take(600).read_to_end(&mut start))?;
    Ok(String::from_utf8_lossy(&start).trim().to_owned())
}
