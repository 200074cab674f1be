//! Typed records from JSON lines, a JSON array or Parquet, in a file or on huggingface.co.

pub mod hub;
mod parquet;

use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::error::{Error, Result, shown};
use crate::model::localization::FullName;
use crate::workspace::{json, limits, text};

/// One JSON object of a dataset.
pub struct Record {
    /// The file, and the line, item or row.
    pub place: String,
    pub value: Value,
}

impl Record {
    pub fn typed<T: DeserializeOwned>(&self) -> Result<T> {
        let typed = serde_path_to_error::deserialize(&self.value).map_err(|error| {
            match error.path().iter().next() {
                Some(_) => error.to_string(),
                None => error.inner().to_string(),
            }
        });
        typed.map_err(|problem| Error::input(problem).at(&self.place))
    }
}

pub fn read<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    records(path)?.iter().map(Record::typed).collect()
}

/// The content decides the format, and not the file's name.
pub fn records(path: &Path) -> Result<Vec<Record>> {
    let bytes = limits::DATASET
        .read(path)
        .map_err(|error| match error.kind() {
            std::io::ErrorKind::NotFound => Error::in_file(path, "no such file"),
            _ => Error::in_file(path, error),
        })?;
    let file = shown(path);
    let record = |unit, number: usize, value: Result<Value, String>| {
        let place = format!("{file}: {unit} {number}");
        match value {
            Ok(value) if value.is_object() => Ok(Record { place, value }),
            Ok(_) => Err(Error::input("it is not a JSON object").at(place)),
            Err(problem) => Err(Error::input(problem).at(place)),
        }
    };
    let all = |unit, values: Vec<Value>| {
        values
            .into_iter()
            .zip(1..)
            .map(|(value, number)| record(unit, number, Ok(value)))
            .collect()
    };
    if bytes.starts_with(b"PAR1") {
        return all("row", parquet::rows(path)?);
    }
    let content = text::decode(bytes).map_err(|problem| {
        Error::in_file(path, problem)
            .hint("a dataset is Parquet, or JSON lines or a JSON array in UTF-8")
    })?;
    if content.trim_start().starts_with('[') {
        return all("item", json::parse(path, &content)?);
    }
    json_lines(path, &text::normalized(&content))
        .map(|(number, value)| record("line", number, value))
        .collect()
}

/// Each line that is not blank, with its number.
pub(super) fn json_lines(
    path: &Path,
    content: &str,
) -> impl Iterator<Item = (usize, Result<Value, String>)> {
    // Joining files can leave a byte order mark in the middle.
    let lines = content
        .lines()
        .map(|line| line.trim_start_matches('\u{feff}'))
        .zip(1..);
    let parse = move |line: &str| {
        serde_json::from_str(line).or_else(|error| {
            json::parse(path, line)
                .map_err(|_| format!("it is not one JSON object (column {})", error.column()))
        })
    };
    lines
        .filter(|(line, _)| !line.trim().is_empty())
        .map(move |(line, number)| (number, parse(line)))
}

/// The dataset on huggingface.co that an argument names, unless it names a file or a folder. `path` is where it leads.
pub fn hub_name(argument: &Path, path: &Path) -> Option<FullName> {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let is_file = path.is_file()
        || ["json", "jsonl", "ndjson", "parquet"]
            .iter()
            .any(|known| extension == *known);
    if is_file || argument.starts_with(".") {
        return None;
    }
    FullName::try_from(argument.to_string_lossy().into_owned()).ok()
}

/// Replaces the file, with a line for each record.
pub fn write(path: &Path, records: &[impl Serialize]) -> Result<()> {
    text::write(path, &lines(records))
}

pub fn lines(records: &[impl Serialize]) -> String {
    let mut lines = String::new();
    for record in records {
        // Python's readers end a line at U+2028 and its like, and decode by the locale. ASCII is safe from both.
        for character in json::value(record).to_string().chars() {
            if character.is_ascii() {
                lines.push(character);
            } else {
                for unit in character.encode_utf16(&mut [0; 2]) {
                    lines += &format!("\\u{unit:04x}");
                }
            }
        }
        lines.push('\n');
    }
    lines
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn parquet_keeps_lists_structs_and_nulls() {
        let rows: Vec<Value> =
            read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/localize/zstd.parquet"))
                .unwrap();
        assert_eq!(
            rows[0]["issues"],
            json!([{"number": 7, "labels": ["bug", "é"]}, {"number": 8, "labels": []}])
        );
        assert_eq!(rows[0]["metadata"], json!({"effort": 2, "domain": null}));
        assert_eq!(
            (&rows[1]["issues"], &rows[1]["metadata"]),
            (&json!([]), &Value::Null)
        );
    }
}
