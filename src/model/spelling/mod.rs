//! Reads lines, paths and empty values as people, models and tools write them.
//!
//! Imports use this under every recipe. A model's answer is read by it from recipe 2 on.
//!
//! SWE-CARE's predictions are the exception: they are imported as SWE-CARE reads them, so that `rule` gives its
//! figures.

pub mod line;
pub mod path;

/// Whether this is what people and data frames write where there is no value, such as `N/A` or `-`.
pub fn is_placeholder(text: &str) -> bool {
    const WORDS: [&str; 11] = [
        "",
        "n/a",
        "n.a",
        "na",
        "#n/a",
        "nan",
        "nil",
        "none",
        "null",
        "not applicable",
        "无",
    ];
    let is_decoration = |c: char| c.is_whitespace() || "-–—.()<>".contains(c);
    let word = text.trim_matches(is_decoration);
    WORDS.iter().any(|known| known.eq_ignore_ascii_case(word))
}
