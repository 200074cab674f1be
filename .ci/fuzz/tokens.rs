//! No token is empty or holds a space.
#![no_main]

#[path = "../../src/metrics/treebank.rs"]
mod treebank;

libfuzzer_sys::fuzz_target!(|text: &str| {
    treebank::each_token(text, |token| assert!(!token.is_empty() && !token.contains(' ')));
});
