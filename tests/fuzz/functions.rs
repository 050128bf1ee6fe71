//! Fuzzes the reader of LLVM IR.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    foldproof::exercise("a.ll", &String::from_utf8_lossy(bytes));
});
