//! Finds and reads the files of JSON, JSON lines or CSV that hold records.

mod aacr;
mod filler;
mod oddities;
mod pr;
mod pr_name;
mod record;
mod sheet;

use std::path::{Path, PathBuf};

pub use oddities::Oddities;
pub use pr::{LONGEST_CASE_ID, PrAddress, case_id, pr_address};
pub use pr_name::PrName;
pub use record::{CASE, FILE, REPOSITORY, Record, TEXT, column_name};
use serde_json::Value;

use super::dataset;
use crate::error::{Error, Result, shown};
use crate::workspace::{json, text};

pub fn extension(path: &Path) -> String {
    path.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}

/// The file itself, or the files in the folder and in its folders that have one of these extensions.
pub fn files(path: &Path, extensions: &[&str], depth: usize) -> Result<Vec<PathBuf>> {
    if !path.exists() {
        return Err(Error::in_file(path, "no such file or folder"));
    }
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut found = Vec::new();
    for name in text::names_in(path)? {
        // A spreadsheet program keeps `~$name` beside a file that it has open.
        if name.starts_with("~$") {
            continue;
        }
        let inside = path.join(name);
        let is_wanted = if inside.is_dir() {
            depth > 0
        } else {
            extensions.contains(&&*extension(&inside))
        };
        if is_wanted {
            found.extend(files(&inside, extensions, depth.saturating_sub(1))?);
        }
    }
    Ok(found)
}

pub fn content(path: &Path) -> Result<String> {
    if matches!(&*extension(path), "xlsx" | "xls" | "ods" | "numbers") {
        return Err(Error::in_file(path, "it is a workbook").hint("save the sheet as CSV in UTF-8"));
    }
    let content = text::read(path)?.unwrap_or_default();
    if content.trim().is_empty() {
        return Err(Error::in_file(path, "it is empty"));
    }
    Ok(content)
}

/// JSON values one after another, each with the line that it starts on. `None` for text that is not meant as JSON.
pub fn json_values(path: &Path, content: &str) -> Result<Option<Vec<(usize, Value)>>> {
    if !is_meant_as_json(path, content) {
        return Ok(None);
    }
    let mut stream = serde_json::Deserializer::from_str(content).into_iter();
    let mut values = Vec::new();
    let mut line = 1;
    let mut previous_start = 0;
    let error = loop {
        let start = content.len() - content[stream.byte_offset()..].trim_start().len();
        line += content[previous_start..start].matches('\n').count();
        previous_start = start;
        match stream.next() {
            None => return Ok(Some(values)),
            Some(Ok(value)) => values.push((line, value)),
            Some(Err(error)) => break error,
        }
    };

    // Python writes `NaN`, which is not JSON. So we read the text again with a parser that allows it: first line by
    // line, and then as one value.
    let by_line: Option<Vec<_>> = dataset::json_lines(path, content)
        .map(|(line, value)| Some((line, value.ok()?)))
        .collect();
    if by_line.is_some() {
        Ok(by_line)
    } else if values.is_empty() {
        Ok(Some(vec![(1, json::parse(path, content)?)]))
    } else {
        Err(Error::in_file(path, error))
    }
}

fn is_meant_as_json(path: &Path, content: &str) -> bool {
    let extension = extension(path);
    if matches!(&*extension, "csv" | "tsv") {
        return false;
    }
    extension.contains("json") || content.trim_start().starts_with(['[', '{'])
}

/// `required` lists the columns that a CSV file's header must have, each with the names that it may go by.
pub fn read(path: &Path, content: &str, required: &[&[&str]]) -> Result<Vec<Record>> {
    let file = shown(path);
    let mut records = Vec::new();
    let Some(values) = json_values(path, content)? else {
        for (number, fields) in sheet::rows(path, content, required)? {
            records.push(Record::new(format!("{file}: row {number}"), fields.into())?);
        }
        return Ok(records);
    };
    for (line, value) in values {
        match value {
            Value::Array(items) => {
                for item in items.into_iter().flat_map(page_entries) {
                    let place = format!("{file}: entry {}", records.len() + 1);
                    records.push(aacr::record(place, item)?);
                }
            }
            other => records.push(aacr::record(format!("{file}: line {line}"), other)?),
        }
    }
    Ok(records)
}

/// An item of a list may be a whole page of entries, since `gh api --paginate --slurp` gives a list of pages.
fn page_entries(item: Value) -> Vec<Value> {
    match item {
        Value::Array(page) => page,
        entry => vec![entry],
    }
}
