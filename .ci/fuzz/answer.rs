//! An answer that is found in a reply has the field, and is found again when it stands alone.
#![no_main]

#[path = "../../src/prompt/answer.rs"]
mod answer;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(found) = answer::parse::<serde_json::Value>(text, &["a"]) {
        assert!(found.get("a").is_some());
        assert_eq!(answer::parse::<serde_json::Value>(&found.to_string(), &["a"]), Ok(found));
    }
});
