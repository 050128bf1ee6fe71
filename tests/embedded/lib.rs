//! foldproof inside a shared library, as a compiler's plugin would hold it.

use std::ffi::{CStr, c_char};

use foldproof::{Input, Options, Verifier};

/// Prints the verdict on each rule, then its reason or what it covers.
///
/// # Safety
///
/// Both are C strings in UTF-8. `worker` is empty, or the path of the `foldproof` program.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn print_verdicts(rules: *const c_char, worker: *const c_char) {
    // SAFETY: the caller's promise.
    let [rules, worker] = [rules, worker].map(|text| unsafe { CStr::from_ptr(text) }.to_str().expect("UTF-8"));
    let mut options = Options::default();
    options.worker = (!worker.is_empty()).then(|| worker.into());
    for outcome in Verifier::new(options).verify(&Input::new("a.opt", rules)) {
        println!("{:?}: {}", outcome.verdict, outcome.reason.unwrap_or(outcome.covered));
    }
}
