//! CSV as spreadsheets save it: any usual separator, a title above the header, and blank rows.

use std::path::Path;

use serde_json::{Map, Value};

use super::column_name;
use crate::error::{Error, Result};

const SEPARATORS: [u8; 4] = *b",;\t|";

struct Row {
    /// As a spreadsheet shows it.
    number: usize,
    cells: Vec<String>,
}

/// The text, split by one separator.
struct Table {
    separator: u8,
    header: Row,
    /// The rows below the header.
    rows: Vec<Row>,
}

/// Each row's number and fields. The header is the first row that has a column of each of `required`.
pub fn rows(
    path: &Path,
    text: &str,
    required: &[&[&str]],
) -> Result<Vec<(usize, Map<String, Value>)>> {
    let text = &text.replace("\r\n", "\n").replace('\r', "\n");
    // The right separator is the one that gives the widest header.
    let table = SEPARATORS
        .into_iter()
        .filter_map(|separator| Table::find(text, separator, required))
        .max_by_key(|table| table.header.cells.len())
        .ok_or_else(|| no_header(path, required))?;
    let in_row =
        |number: usize, problem: &str| Error::in_file(path, format!("row {number}: {problem}"));
    if let Some(number) = unclosed_quote(text, table.separator) {
        let error = in_row(
            number,
            "a quote opens a cell, and does not close at its end",
        );
        return Err(error.hint("put the whole cell in double quotes, and double those inside it"));
    }

    let names: Vec<String> = table
        .header
        .cells
        .iter()
        .map(|cell| column_name(cell))
        .collect();
    for (index, name) in names.iter().enumerate() {
        if !name.is_empty() && names[..index].contains(name) {
            let problem = format!("two columns are named `{name}`");
            return Err(in_row(table.header.number, &problem));
        }
    }
    let last_named = names.iter().rposition(|name| !name.is_empty());
    let width = last_named.map_or(0, |last| last + 1);

    let is_filled = |cell: &String| !cell.trim().is_empty();
    let mut records = Vec::new();
    for row in table.rows {
        if row.cells == table.header.cells || !row.cells.iter().any(is_filled) {
            continue;
        }
        if row.cells.iter().skip(width).any(is_filled) {
            let error = in_row(row.number, "it has more cells than the header has names");
            return Err(error.hint("put a cell that holds the separator in double quotes"));
        }
        let values = row.cells.into_iter().map(Value::from);
        records.push((row.number, names.iter().cloned().zip(values).collect()));
    }
    Ok(records)
}

impl Table {
    /// `None` if no row is a header with this separator.
    fn find(text: &str, separator: u8, required: &[&[&str]]) -> Option<Self> {
        let mut rows = split(text, separator).into_iter();
        let header = rows.find(|row| required.iter().all(|names| row.has_column(names)))?;
        Some(Self {
            separator,
            header,
            rows: rows.collect(),
        })
    }
}

impl Row {
    fn has_column(&self, names: &[&str]) -> bool {
        self.cells
            .iter()
            .any(|cell| names.contains(&&*column_name(cell)))
    }
}

fn no_header(path: &Path, required: &[&[&str]]) -> Error {
    let wanted: Vec<String> = required
        .iter()
        .map(|names| format!("one of {}", names.join(", ")))
        .collect();
    Error::in_file(path, "no row is a header")
        .hint(format!("it needs a column named {}", wanted.join("; and ")))
}

fn split(text: &str, separator: u8) -> Vec<Row> {
    let reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let mut rows = Vec::new();
    let mut number = 0;
    for record in reader.into_records() {
        let record = record.expect("text in memory has rows of any length");
        // The reader passes over empty lines, which are rows to a spreadsheet.
        let start = record
            .position()
            .map_or(0, |position| position.byte() as usize);
        let empty_lines = text[start..]
            .bytes()
            .take_while(|byte| *byte == b'\n')
            .count();
        number += 1 + empty_lines;
        let cells = record.iter().map(str::to_owned).collect();
        rows.push(Row { number, cells });
    }
    rows
}

/// The row of the first cell that opens with a quote and does not close with one. The CSV reader would silently take
/// the rows after it for that cell's text.
fn unclosed_quote(text: &str, separator: u8) -> Option<usize> {
    let cell_ends = [char::from(separator), '\n'];
    let mut rest = text;
    let mut number = 1;
    loop {
        if rest.starts_with('"') {
            // A doubled quote closes the cell and opens it again.
            while let Some(inside) = rest.strip_prefix('"') {
                let Some((_, after)) = inside.split_once('"') else {
                    return Some(number);
                };
                rest = after;
            }
            let after_quote = rest.split(cell_ends).next().unwrap_or_default();
            if !after_quote.trim().is_empty() {
                return Some(number);
            }
        }
        let end = rest.find(cell_ends)?;
        if rest[end..].starts_with('\n') {
            number += 1;
        }
        rest = &rest[end + 1..];
    }
}
