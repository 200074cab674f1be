//! Fuzzes the parser that `PARSER` names.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| reviewlore::fuzz::run(text));
