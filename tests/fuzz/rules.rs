//! Fuzzes the reader of rules.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    foldproof::exercise("a.opt", &String::from_utf8_lossy(bytes));
});
