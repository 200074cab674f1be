//! JSON as the stages store it: reading with the place of a fault, writing, and comparing by value.

use std::path::Path;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::conflict;
use crate::error::{Error, Result};

/// The field that tells our files from those that came from elsewhere.
pub const DERIVED_BY: &str = "derived_by";

pub fn parse<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T> {
    serde_json::from_str(text).or_else(|_| {
        if conflict::is_in(text) {
            return Err(conflict::error(path));
        }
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

/// Prepares `fresh` for comparison with `stored`, so that the two are equal exactly if `stored` is still right.
///
/// A field that `stored` lacks is dropped if `may_lack` accepts the names and indices that lead to it. The other fields
/// take the order of `stored`, and a float that nearly equals the stored number is replaced by it.
pub fn aligned(stored: &Value, fresh: &Value, may_lack: impl Fn(&[String]) -> bool) -> Value {
    aligned_at(&mut Vec::new(), stored, fresh, &may_lack)
}

/// As [`aligned`], for a file from elsewhere, which need hold only in what it states.
pub fn as_far_as(stored: &Value, fresh: &Value) -> Value {
    aligned(stored, fresh, |_| true)
}

fn aligned_at(
    place: &mut Vec<String>,
    stored: &Value,
    fresh: &Value,
    may_lack: &impl Fn(&[String]) -> bool,
) -> Value {
    match (stored, fresh) {
        (Value::Object(stored), Value::Object(fresh)) => {
            let mut fields = Map::new();
            let shared = stored.keys().filter(|name| fresh.contains_key(*name));
            let lacking = fresh.keys().filter(|name| !stored.contains_key(*name));
            for name in shared.chain(lacking) {
                place.push(name.clone());
                if let Some(old) = stored.get(name) {
                    fields.insert(name.clone(), aligned_at(place, old, &fresh[name], may_lack));
                } else if !may_lack(place) {
                    fields.insert(name.clone(), fresh[name].clone());
                }
                place.pop();
            }
            Value::Object(fields)
        }
        (Value::Array(stored), Value::Array(fresh)) => {
            let mut items = Vec::new();
            for (index, new) in fresh.iter().enumerate() {
                place.push(index.to_string());
                items.push(match stored.get(index) {
                    Some(old) => aligned_at(place, old, new, may_lack),
                    None => new.clone(),
                });
                place.pop();
            }
            Value::Array(items)
        }
        // A count has no tolerance: stored as `3.0`, it would not be read back as a count.
        (Value::Number(old), Value::Number(new)) if new.is_f64() => {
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
    fn a_stored_value_holds_only_if_it_has_the_same_fields_and_values() {
        let fresh = json!({"n": 3, "mean": 0.1, "sum": 2.0, "list": [{"a": 1, "b": null}]});
        let holds = |change: fn(&mut Value)| {
            let mut stored = fresh.clone();
            change(&mut stored);
            aligned(&stored, &fresh, |_| false) == stored
        };
        assert!(holds(|stored| stored["mean"] = json!(0.100_000_000_000_01)));
        assert!(holds(|stored| stored["sum"] = json!(2)));
        assert!(!holds(|stored| stored["mean"] = json!(0.100_001)));
        assert!(!holds(|stored| stored["n"] = json!(4)));
        assert!(!holds(|stored| stored["n"] = json!(3.0)));
        assert!(!holds(|stored| stored["n"] = json!(null)));
        assert!(!holds(|stored| stored["extra"] = json!(null)));
        assert!(!holds(|stored| stored["list"] = json!([])));
        assert!(!holds(|stored| stored["list"] = json!([{"a": 1}])));
        assert!(!holds(
            |stored| stored["list"] = json!([{"a": 1, "b": null}, {}])
        ));
    }

    #[test]
    fn a_field_may_be_lacking_at_one_place_and_not_at_another() {
        let fresh = json!({"n": 1, "list": [{"n": 2}]});
        let holds =
            |stored: Value| aligned(&stored, &fresh, |place| place == ["list", "0", "n"]) == stored;
        assert!(holds(json!({"n": 1, "list": [{}]})));
        assert!(!holds(json!({"list": [{"n": 2}]})));
        assert!(!holds(json!({"n": 1, "list": [{"n": 3}]})));
    }

    #[test]
    fn floats_keep_twelve_digits_at_any_size() {
        assert_eq!(
            rounded(&[0.1 + 0.2, 1.234_567_890_123_4e-200, -0.0]).to_string(),
            "[0.3,1.23456789012e-200,0.0]"
        );
    }
}
