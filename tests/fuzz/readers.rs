//! Feeds any text to the reader that `EXTENSION` names: `opt` or `ll`.

#![no_main]

use std::time::Duration;

use foldproof::{Options, verify};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut options = Options::default();
    // With no time, nothing reaches the solver.
    (options.timeout, options.jobs) = (Duration::ZERO, 1);
    let path = format!("a.{}", std::env::var("EXTENSION").expect("EXTENSION is `opt` or `ll`"));
    assert!(!verify(&path, &String::from_utf8_lossy(bytes), &options).is_empty());
});
