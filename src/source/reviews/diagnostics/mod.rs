//! The findings of one run of a tool, as SARIF or as reviewdog's rdjson.

mod rdjson;
mod sarif;

use std::path::Path;

use serde_json::Value;

use crate::error::{Error, Result};
use crate::model::review::AiComment;
use crate::model::span::Span;
use crate::model::spelling::line;
use crate::source::records;

#[derive(Default)]
pub struct Findings {
    pub comments: Vec<AiComment>,
    /// The folders that the file says its paths start from.
    pub roots: Vec<String>,
}

/// Whether the file's name says that it is rdjson, in which a clean run may be an empty file.
pub fn is_named_rdjson(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.to_lowercase().contains(".rdjson")
}

/// `None` if the file is of neither kind.
pub fn read(path: &Path, content: &str) -> Result<Option<Findings>> {
    let values = records::json_values(path, content)?.unwrap_or_default();
    let values: Vec<Value> = values.into_iter().map(|(_, value)| value).collect();
    let findings = match &values[..] {
        [log] if log["runs"].is_array() => sarif::read(log).map(Some),
        _ => rdjson::read(&values, is_named_rdjson(path)),
    };
    findings.map_err(|problem| Error::in_file(path, problem))
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn comment(
    text: Option<String>,
    file: Option<String>,
    line: &Value,
    last_line: &Value,
    importance: Option<&str>,
) -> Result<AiComment, String> {
    let number = line::from_value(line).map_err(|_| format!("{line} is not a line number"))?;
    // Both formats count lines from 1, and tools write 0 for a whole file.
    let number = number.filter(|number| *number > 0);
    // A tool that takes its output for a terminal colours its messages.
    let text = console::strip_ansi_codes(&text.unwrap_or_default())
        .trim()
        .to_owned();
    if text.is_empty() {
        return Err("it has no message".to_owned());
    }
    let line_number = file.as_ref().and(number);
    let last_line = line::from_value(last_line).unwrap_or_default();
    let has_several_lines = line_number.is_some() && last_line > line_number;
    Ok(AiComment {
        line_number,
        span: has_several_lines.then_some(Span {
            last_line,
            side: None,
        }),
        file_path: file,
        importance: importance.map(str::to_owned),
        comment: text,
        ..AiComment::default()
    })
}

fn importance(level: &str) -> Result<Option<&'static str>, String> {
    match &*level.trim().to_lowercase() {
        "error" => Ok(Some("high")),
        "warning" => Ok(Some("medium")),
        "note" | "info" => Ok(Some("low")),
        "none" | "unknown_severity" => Ok(None),
        other => Err(format!("`{other}` is not a level")),
    }
}

fn in_finding(number: usize) -> impl Fn(String) -> String {
    move |problem| format!("finding {number}: {problem}")
}
