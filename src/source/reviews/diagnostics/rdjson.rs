//! Reads reviewdog's rdjson, and rdjsonl, which has a diagnostic on each line.
//!
//! Both are JSON made from Protocol Buffers. So an empty list may be left out, and a severity may be its number.

use serde_json::Value;

use super::{Findings, comment, importance, in_finding, items};
use crate::model::instance::number_or_null;
use crate::model::review::AiComment;
use crate::source::records;

/// In the order of their numbers.
const SEVERITIES: [&str; 4] = ["unknown_severity", "error", "warning", "info"];

/// `None` if the values of a file are not rdjson.
pub fn read(values: &[Value], is_named_rdjson: bool) -> Result<Option<Findings>, String> {
    let is_diagnostic =
        |value: &Value| value.get("message").is_some() && value["location"].is_object();
    let names_case = |value: &Value| records::CASE.iter().any(|name| value.get(name).is_some());
    let comments = match values {
        [run] if run["diagnostics"].is_array() || is_clean_run(run, is_named_rdjson) => {
            comments(items(&run["diagnostics"]), &run["severity"])
        }
        [list] if items(list).any(is_diagnostic) && !items(list).any(names_case) => {
            comments(items(list), &Value::Null)
        }
        lines if lines.iter().any(is_diagnostic) => comments(lines.iter(), &Value::Null),
        _ => return Ok(None),
    };
    Ok(Some(Findings {
        comments: comments?,
        roots: Vec::new(),
    }))
}

/// A run that has nothing but its tool and its default severity. An object with any other field may tell of a failure.
fn is_clean_run(run: &Value, is_named_rdjson: bool) -> bool {
    let Some(fields) = run.as_object() else {
        return false;
    };
    let has_only_known_fields = fields
        .keys()
        .all(|name| ["source", "severity", "diagnostics"].contains(&name.as_str()));
    has_only_known_fields && run["diagnostics"].is_null() && (is_named_rdjson || !fields.is_empty())
}

fn comments<'a>(
    diagnostics: impl Iterator<Item = &'a Value>,
    default_severity: &Value,
) -> Result<Vec<AiComment>, String> {
    let default_importance = severity(default_severity)?;
    let mut comments = Vec::new();
    for (diagnostic, number) in diagnostics.zip(1..) {
        let location = &diagnostic["location"];
        if let Some(name) = foreign_field(location) {
            return Err(in_finding(number)(format!(
                "its location has `{name}`, so this is a tool's own JSON; have the tool write SARIF or rdjson"
            )));
        }
        let text = diagnostic["message"].as_str().map(str::to_owned);
        let file = location["path"].as_str().map(str::to_owned);
        let line = &location["range"]["start"]["line"];
        let last_line = &location["range"]["end"]["line"];
        let importance = severity(&diagnostic["severity"]).map_err(in_finding(number))?;
        let comment = comment(
            text,
            file,
            line,
            last_line,
            importance.or(default_importance),
        );
        comments.push(comment.map_err(in_finding(number))?);
    }
    Ok(comments)
}

/// A field that rdjson does not have, of a location that has none of rdjson's own.
fn foreign_field(location: &Value) -> Option<&String> {
    let fields = location.as_object()?;
    if fields.contains_key("path") || fields.contains_key("range") {
        return None;
    }
    fields.keys().next()
}

fn severity(value: &Value) -> Result<Option<&'static str>, String> {
    match (number_or_null(value), value.as_str()) {
        (Ok(None), _) => Ok(None),
        (Ok(Some(number @ 0..=3)), _) => importance(SEVERITIES[number as usize]),
        (_, Some(name)) => importance(name),
        (_, None) => Err(format!("`{value}` is not a level")),
    }
}
