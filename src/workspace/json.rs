//! JSON as the stages store it: reading with the place of a fault, writing, and comparing by value.

use std::path::Path;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::error::{Error, Result};

/// The field that tells our files from those that came from elsewhere.
pub const DERIVED_BY: &str = "derived_by";

pub fn parse<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T> {
    serde_json::from_str(text).or_else(|_| {
        let text = without_non_finite(text);
        let mut reader = serde_json::Deserializer::from_str(&text);
        let value = serde_path_to_error::deserialize(&mut reader).map_err(|error| {
            let is_in_field = error.inner().is_data() && error.path().iter().next().is_some();
            if is_in_field {
                Error::in_file(path, error)
            } else {
                Error::in_file(path, error.inner())
            }
        })?;
        reader.end().map_err(|error| Error::in_file(path, error))?;
        Ok(value)
    })
}

#[derive(serde::Deserialize)]
struct Versioned {
    format: u32,
}

/// As [`parse`], for a file that states its `format`. A newer one is refused before its fields are read.
pub fn parse_versioned<T: DeserializeOwned>(path: &Path, text: &str, newest: u32) -> Result<T> {
    check_format(path, parse::<Versioned>(path, text)?.format, newest)?;
    parse(path, text)
}

/// The `format` that a file states, or 0 if it states none.
pub fn format_of(text: &str) -> u32 {
    serde_json::from_str::<Versioned>(text).map_or(0, |file| file.format)
}

pub fn check_format(path: &Path, format: u32, newest: u32) -> Result<()> {
    if format > newest {
        let problem = format!("format {format} is newer than this release");
        return Err(Error::in_file(path, problem).hint("upgrade relo"));
    }
    Ok(())
}

/// Python writes `Infinity` and `NaN`, which JSON lacks. They become null.
fn without_non_finite(text: &str) -> String {
    static STRING_OR_NON_FINITE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"("(?:[^"\\]|\\.)*")|-?Infinity|NaN"#).expect("the pattern is valid")
    });
    let replace = |found: &Captures| {
        found
            .get(1)
            .map_or("null", |string| string.as_str())
            .to_owned()
    };
    STRING_OR_NON_FINITE.replace_all(text, replace).into_owned()
}

pub fn value(content: &impl Serialize) -> Value {
    serde_json::to_value(content).expect("our types have string keys")
}

pub fn pretty(content: &impl Serialize) -> String {
    serde_json::to_string_pretty(content).expect("our types have string keys") + "\n"
}

/// A result as it is shown and stored: floats at 12 significant digits, past which platforms differ.
pub fn rounded(content: &impl Serialize) -> Value {
    fn round(value: &mut Value) {
        match value {
            Value::Number(number) if number.is_f64() => {
                let digits = format!("{:.11e}", number.as_f64().unwrap_or_default());
                // Adding 0 turns -0 into 0.
                *value = digits
                    .parse::<f64>()
                    .map_or(Value::Null, |float| Value::from(float + 0.0));
            }
            Value::Array(items) => items.iter_mut().for_each(round),
            Value::Object(fields) => fields.values_mut().for_each(round),
            _ => {}
        }
    }
    let mut value = value(content);
    round(&mut value);
    value
}

/// The text of a derived file. An object is marked as ours.
pub fn derived(content: &impl Serialize) -> String {
    let mut value = rounded(content);
    if let Value::Object(fields) = &mut value {
        fields.shift_insert(0, DERIVED_BY.to_owned(), "reviewlore".into());
    }
    pretty(&value)
}

/// The fields that hold a file's results. Every release has written them, so none may be absent.
const ESSENTIAL: [&str; 20] = [
    "review_threads",
    "comments",
    "body",
    "candidates",
    "rules_after",
    "Code Defect",
    "Maintainability and Readability",
    "Performance Issue",
    "Code Style",
    "text",
    "categorizations",
    "human_comments",
    "inline_comments",
    "general_comments",
    "comment",
    "verdicts",
    "verdict",
    "conditions",
    "judge_recall",
    "outputs",
];

/// Prepares `fresh` for comparison with `stored`, so that the two are equal exactly if `stored` is
/// still right.
///
/// Fields that `stored` lacks are dropped unless they are [`ESSENTIAL`]. The other fields take the
/// order of `stored`, and a number that nearly equals the stored one is replaced by it.
pub fn as_far_as(stored: &Value, fresh: &Value) -> Value {
    match (stored, fresh) {
        (Value::Object(stored), Value::Object(fresh)) => {
            let mut fields = Map::new();
            for (name, old) in stored {
                if let Some(new) = fresh.get(name) {
                    fields.insert(name.clone(), as_far_as(old, new));
                }
            }
            for (name, new) in fresh {
                if !stored.contains_key(name) && ESSENTIAL.contains(&name.as_str()) {
                    fields.insert(name.clone(), new.clone());
                }
            }
            Value::Object(fields)
        }
        (Value::Array(stored), Value::Array(fresh)) => {
            let each = |(index, new): (usize, &Value)| match stored.get(index) {
                Some(old) => as_far_as(old, new),
                None => new.clone(),
            };
            fresh.iter().enumerate().map(each).collect()
        }
        (Value::Number(old), Value::Number(new)) if old.is_f64() || new.is_f64() => {
            let old = old.as_f64().unwrap_or(f64::NAN);
            let new = new.as_f64().unwrap_or(f64::NAN);
            if (old - new).abs() <= 1e-9 * old.abs().max(new.abs()) {
                stored.clone()
            } else {
                fresh.clone()
            }
        }
        _ => fresh.clone(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn bare_infinity_is_null_but_a_string_keeps_it() {
        let read: Value = parse(
            Path::new("f"),
            r#"{"a": Infinity, "b": "\" Infinity", "c": [-Infinity, NaN]}"#,
        )
        .unwrap();
        assert_eq!(
            read,
            json!({"a": null, "b": "\" Infinity", "c": [null, null]})
        );
    }

    #[test]
    fn a_stored_value_holds_only_if_every_stored_field_does() {
        let stored = json!({"n": 3, "mean": 0.1, "list": [{"a": 1}]});
        let holds = |fresh| as_far_as(&stored, &fresh) == stored;
        assert!(holds(
            json!({"list": [{"a": 1, "new": 2}], "mean": 0.100_000_000_000_01, "n": 3, "new": 1})
        ));
        assert!(!holds(json!({"n": 4, "mean": 0.1, "list": [{"a": 1}]})));
        assert!(!holds(
            json!({"n": 3, "mean": 0.100_001, "list": [{"a": 1}]})
        ));
        assert!(!holds(
            json!({"n": 3, "mean": 0.1, "list": [{"a": 1}, {"a": 1}]})
        ));
        assert!(!holds(json!({"n": 3, "mean": 0.1, "list": []})));
        assert!(!holds(json!({"n": 3, "list": [{"a": 1}]})));
        assert!(!holds(
            json!({"n": 3, "mean": 0.1, "list": [{"a": 1, "verdict": "match"}]})
        ));
    }

    #[test]
    fn floats_keep_twelve_digits_at_any_size() {
        assert_eq!(
            rounded(&[0.1 + 0.2, 1.234_567_890_123_4e-200, -0.0]).to_string(),
            "[0.3,1.23456789012e-200,0.0]"
        );
    }
}
