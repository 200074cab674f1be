//! Sets `recipe:` in reviewlore.yaml by editing its text, so that the user's comments and layout stay.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::error::{Error, Result};

/// The config's text with this recipe. A line that has to be added ends in `newline`.
pub fn set(yaml: &str, number: u32, newline: &str) -> Result<String> {
    let parse = |text: &str| serde_saphyr::from_str::<Value>(text).ok();
    let refusal = || {
        Error::input("its layout cannot be edited safely").hint(
            "give `recipe:` a line of its own with its present number, 1 if it has none, and upgrade again",
        )
    };
    let mut expected = parse(yaml).filter(Value::is_object).ok_or_else(refusal)?;
    let candidates = if expected.get("recipe").is_some() {
        with_each_value_replaced(yaml, number)
    } else {
        Vec::from_iter(with_key_added(yaml, number, newline))
    };
    expected["recipe"] = number.into();
    // Editing text can go wrong, so each result is parsed and compared with what was intended.
    candidates
        .into_iter()
        .find(|edited| parse(edited).as_ref() == Some(&expected))
        .ok_or_else(refusal)
}

/// One text for each place that looks like the key. A comment or a project may look like it too.
fn with_each_value_replaced(yaml: &str, number: u32) -> Vec<String> {
    static STATED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"recipe["']?\s*:\s*(["']?[\w+]+["']?)"#).expect("the pattern is valid")
    });
    STATED
        .captures_iter(yaml)
        .filter_map(|found| found.get(1))
        .map(|value| format!("{}{number}{}", &yaml[..value.start()], &yaml[value.end()..]))
        .collect()
}

/// The key goes first. It does not come between a later comment and the key that it is about.
fn with_key_added(yaml: &str, number: u32, newline: &str) -> Option<String> {
    let mut offset = 0;
    let mut paragraph_start = None;
    for line in yaml.split_inclusive(newline) {
        let content = line.trim_start();
        let indent = &line[..line.len() - content.len()];
        if content.is_empty() || content.starts_with("---") || content.starts_with('%') {
            paragraph_start = Some(offset + line.len());
        } else if content.starts_with('{') {
            let (before, after) = yaml.split_at(offset + indent.len() + 1);
            return Some(format!("{before}\"recipe\": {number}, {after}"));
        } else if !content.starts_with('#') {
            let (before, after) = yaml.split_at(paragraph_start.unwrap_or(offset));
            return Some(format!("{before}{indent}recipe: {number}{newline}{after}"));
        }
        offset += line.len();
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_number_changes() {
        for (before, after) in [
            ("# recipe: 1 is old\nrecipe:   ", " # why\nagent: relay"),
            ("projects:\n  p: {recipe: 1}\n'recipe': ", "\n"),
            ("{\"agent\": \"relay\", \"recipe\": ", "}"),
            ("recipe:\r\n  ", "\r\n"),
        ] {
            assert_eq!(
                set(&format!("{before}1{after}"), 2, "\n").unwrap(),
                format!("{before}2{after}")
            );
        }
    }

    #[test]
    fn a_config_without_the_key_gains_it() {
        for (before, added, after, newline) in [
            ("", "recipe: 2\n", "agent: relay", "\n"),
            ("# Ours.\r\n", "recipe: 2\r\n", "agent: relay\r\n", "\r\n"),
            ("# Ours.\n\n", "recipe: 2\n", "# Who.\nagent: relay\n", "\n"),
            ("---\n", "  recipe: 2\n", "  agent: relay\n", "\n"),
            ("{", "\"recipe\": 2, ", "\"agent\": \"relay\"}\n", "\n"),
        ] {
            assert_eq!(
                set(&format!("{before}{after}"), 2, newline).unwrap(),
                format!("{before}{added}{after}")
            );
        }
    }

    #[test]
    fn a_number_that_another_key_shares_is_refused() {
        let refusal = set("recipe: &one 1\nattempts: *one\n", 2, "\n").unwrap_err();
        assert!(refusal.to_string().contains("a line of its own"));
    }
}
