//! Finds and reads the files of JSON, JSON lines or CSV that hold records.

mod pr;
mod record;
mod sheet;

use std::path::{Path, PathBuf};

pub use pr::{LONGEST_CASE_ID, PrAddress, case_id, pr_address};
pub use record::{CASE, FILE, REPOSITORY, Record, SEVERITY, TEXT, column_name};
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
    if !path.is_dir() {
        return if path.exists() {
            Ok(vec![path.to_owned()])
        } else {
            Err(Error::in_file(path, "no such file or folder"))
        };
    }
    let mut found = Vec::new();
    // A spreadsheet program keeps `~$name` beside a file that it has open.
    for inside in text::names_in(path)?
        .iter()
        .filter(|name| !name.starts_with("~$"))
        .map(|name| path.join(name))
    {
        if if inside.is_dir() {
            depth > 0
        } else {
            extensions.contains(&&*extension(&inside))
        } {
            found.extend(files(&inside, extensions, depth.saturating_sub(1))?);
        }
    }
    Ok(found)
}

pub fn content(path: &Path) -> Result<String> {
    if matches!(&*extension(path), "xlsx" | "xls" | "ods" | "numbers") {
        return Err(Error::in_file(path, "it is a workbook").hint("save the sheet as CSV in UTF-8"));
    }
    match text::read(path)?.unwrap_or_default() {
        blank if blank.trim().is_empty() => Err(Error::in_file(path, "it is empty")),
        content => Ok(content),
    }
}

/// JSON values one after another, each with the line that it starts on. `None` for text that is not meant as JSON.
pub fn json_values(path: &Path, content: &str) -> Result<Option<Vec<(usize, Value)>>> {
    if matches!(&*extension(path), "csv" | "tsv")
        || !extension(path).contains("json") && !content.trim_start().starts_with(['[', '{'])
    {
        return Ok(None);
    }
    let (mut stream, mut values) = (
        serde_json::Deserializer::from_str(content).into_iter(),
        Vec::new(),
    );
    let (mut line, mut counted) = (1, 0);
    loop {
        let start = content.len() - content[stream.byte_offset()..].trim_start().len();
        (line, counted) = (line + content[counted..start].matches('\n').count(), start);
        match stream.next() {
            None => return Ok(Some(values)),
            Some(Ok(value)) => values.push((line, value)),
            // These second readings allow for Python's NaN, and else the fault is named.
            Some(Err(error)) => {
                let lines = dataset::json_lines(path, content)
                    .map(|(line, value)| Some((line, value.ok()?)));
                return match lines.collect() {
                    None if values.is_empty() => Ok(Some(vec![(1, json::parse(path, content)?)])),
                    None => Err(Error::in_file(path, error)),
                    all => Ok(all),
                };
            }
        }
    }
}

/// `required` says by which columns a CSV file's header is known.
pub fn read(path: &Path, content: &str, required: &[&[&str]]) -> Result<Vec<Record>> {
    let file = shown(path);
    let Some(values) = json_values(path, content)? else {
        let rows = sheet::rows(path, content, required)?.into_iter();
        return rows
            .map(|(number, fields)| Record::of(format!("{file}: row {number}"), fields.into()))
            .collect();
    };
    let mut records = Vec::new();
    for (line, value) in values {
        match value {
            Value::Array(items) => {
                // `gh api --paginate --slurp` gives a list of pages.
                for item in items.into_iter().flat_map(|it| {
                    if let Value::Array(page) = it {
                        page
                    } else {
                        vec![it]
                    }
                }) {
                    records.push(Record::of(
                        format!("{file}: entry {}", records.len() + 1),
                        item,
                    )?);
                }
            }
            other => records.push(Record::of(format!("{file}: line {line}"), other)?),
        }
    }
    Ok(records)
}
