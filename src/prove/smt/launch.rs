//! Which program to start as a worker.

use std::ffi::{CStr, OsStr, c_void};
use std::io::{Error, Result};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

/// What to do where foldproof cannot start its own workers.
pub const ADVICE: &str = "set `Options::worker` to the path of the `foldproof` program";

/// The program that the user has named, or else whatever holds this code.
pub fn command(named: Option<&Path>) -> Result<Command> {
    if let Some(program) = named {
        return Ok(Command::new(program));
    }
    let Some(library) = own_shared_library() else { return Ok(Command::new(std::env::current_exe()?)) };
    if !cfg!(target_os = "linux") || library.as_os_str().as_bytes().iter().any(|byte| b" :".contains(byte)) {
        return Err(Error::other(format!("{} cannot be preloaded; {ADVICE}", library.display())));
    }
    // The host must not be started again, so the library takes over a program that would do nothing.
    let mut command = Command::new("true");
    command.env("LD_PRELOAD", library);
    Ok(command)
}

/// Why `Options::worker` could not be started.
pub fn explained(cause: Error, named: Option<&Path>) -> Error {
    match named {
        Some(program) => Error::other(format!("{}: {cause}; {ADVICE}", program.display())),
        None => cause,
    }
}

/// The file that holds this code, unless that is the running program.
fn own_shared_library() -> Option<PathBuf> {
    let (base, path) = object_at(own_shared_library as *const c_void)?;
    (base != program_base()).then(|| std::path::absolute(&path).unwrap_or(path))
}

/// Where the object that holds `address` is loaded, and from which file.
fn object_at(address: *const c_void) -> Option<(*const c_void, PathBuf)> {
    // SAFETY: `Dl_info` is plain pointers, and a name that `dladdr` gives is a string that lives as long as its object.
    unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        if libc::dladdr(address, &mut info) == 0 || info.dli_fname.is_null() {
            return None;
        }
        Some((info.dli_fbase.cast_const(), OsStr::from_bytes(CStr::from_ptr(info.dli_fname).to_bytes()).into()))
    }
}

#[cfg(not(target_vendor = "apple"))]
fn program_base() -> *const c_void {
    // SAFETY: it only reads the auxiliary vector.
    let headers = unsafe { libc::getauxval(libc::AT_PHDR) };
    object_at(headers as *const c_void).map_or(std::ptr::null(), |(base, _)| base)
}

#[cfg(target_vendor = "apple")]
fn program_base() -> *const c_void {
    unsafe extern "C" {
        fn _NSGetMachExecuteHeader() -> *const c_void;
    }
    // SAFETY: it takes nothing, and gives the address of the program's header.
    unsafe { _NSGetMachExecuteHeader() }
}
