//! Recognises the rows of a sheet that hold no comment: totals, and those that only say "none".
//!
//! A row of totals is left out. A comment such as `N/A` or `No issues` means that the PR has no comments. Each gets a
//! warning.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::{CASE, Record, TEXT};
use crate::model::spelling::is_placeholder;

impl Record {
    /// Whether the text of one of these names only says that there is nothing to say.
    pub fn says_nothing(&self, names: &[&str]) -> bool {
        static NOTHING: LazyLock<Regex> = LazyLock::new(|| {
            let pattern = r"(?i)\A\W*(?:nothing|no (?:golden |review )?(?:comment|issue|finding)s?)(?: found)?\W*\z";
            Regex::new(pattern).expect("the pattern is valid")
        });
        let text = self.value(names).and_then(Value::as_str);
        text.is_some_and(|text| is_placeholder(text) || NOTHING.is_match(text))
    }

    /// Whether this is a row that sums up others: it starts with a word such as `Total`, and has no real comment.
    pub fn is_total(&self) -> bool {
        static LABEL: LazyLock<Regex> = LazyLock::new(|| {
            let pattern = r"(?i)\b(?:(?:sub)?totals?|totale|sum|summe|gesamt|count|average|итого|合计|总计|合計|합계)\b";
            Regex::new(pattern).expect("the pattern is valid")
        });
        static FIGURE: LazyLock<Regex> = LazyLock::new(|| {
            let pattern = r"(?i)\A(?:[0-9][0-9.,]*%?(?: (?:comment|issue|finding|row|item|pr)s?)?|=[a-z]+\(.*\))\z";
            Regex::new(pattern).expect("the pattern is valid")
        });
        let is_label = |text: &str| text.split_whitespace().count() <= 3 && LABEL.is_match(text);
        if !self.first_text().is_some_and(is_label)
            || self.has(&["comments", "review", "review_text"])
        {
            return false;
        }
        let (Ok(case), Ok(comment)) = (self.text(CASE), self.optional(TEXT)) else {
            return false;
        };
        match comment {
            Some(comment) if FIGURE.is_match(&comment) => true,
            // As in `Total: 2`. A comment such as `Wrong total` has more words.
            Some(comment) => {
                let words = comment
                    .split_whitespace()
                    .filter(|word| word.contains(char::is_alphabetic));
                words.count() == 1 && is_label(&comment) && self.has(CASE) && case.is_none()
            }
            None => case.is_none_or(|case| is_label(&case) && !case.contains(['-', '/'])),
        }
    }
}
