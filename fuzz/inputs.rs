//! Gives the same bytes to the review parser and to the manifest reader.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| devicegate::internals::survives(bytes));
