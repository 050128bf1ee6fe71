//! Each result as it comes, a line of JSON each, after one that names the run. A kill tears the last line at most.

use std::fs::{File, TryLockError};
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;

use crate::batch::Refusal;
use crate::report::Outcome;

const FINISHED: &str = "{\"finished\":true}\n";

pub struct Journal {
    path: PathBuf,
    file: File,
}

impl Journal {
    pub fn lock(path: PathBuf) -> Result<Journal, Refusal> {
        let file =
            File::options().read(true).append(true).create(true).open(&path).map_err(Refusal::to_write(&path))?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => {
                Err(Refusal::Said(format!("another run is writing {}; give this one its own `--out`", path.display())))
            }
            // Some cluster file systems have no locks.
            _ => Ok(Journal { path, file }),
        }
    }

    /// The results of an unfinished run with this digest. Anything else is cleared.
    pub fn resume(&mut self, run: &str, is_wanted: bool) -> Result<Vec<Outcome>, Refusal> {
        let header = format!("{}\n", serde_json::json!({"journal": 1, "run": run}));
        let (mut reader, mut line, mut done, mut kept) = (BufReader::new(&self.file), String::new(), Vec::new(), 0);
        while is_wanted && reader.read_line(&mut line).is_ok() && line.ends_with('\n') {
            match serde_json::from_str(&line) {
                _ if kept == 0 && line == header => {}
                Ok(outcome) if kept > 0 => done.push(outcome),
                _ => break,
            }
            kept += std::mem::take(&mut line).len();
        }
        if line == FINISHED {
            (done, kept) = (Vec::new(), 0);
        }
        self.file.set_len(kept as u64).map_err(Refusal::to_write(&self.path))?;
        self.write(if kept == 0 { &header } else { "" }).map(|()| done)
    }

    pub fn append(&mut self, outcome: &Outcome) -> Result<(), Refusal> {
        self.write(&(serde_json::to_string(outcome).expect("it is plain data") + "\n"))
    }

    pub fn finish(&mut self) -> Result<(), Refusal> {
        self.write(FINISHED)
    }

    fn write(&mut self, line: &str) -> Result<(), Refusal> {
        self.file.write_all(line.as_bytes()).map_err(Refusal::to_write(&self.path))
    }
}
