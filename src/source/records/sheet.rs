//! CSV as spreadsheets save it: any usual separator, a title above the header, and blank rows.

use std::path::Path;

use serde_json::{Map, Value};

use super::column_name;
use crate::error::{Error, Result};

const SEPARATORS: [u8; 4] = *b",;\t|";

type Rows = Vec<(usize, Vec<String>)>;

/// Each row with its number as a spreadsheet shows it. The header is the first row that has a column of each of `required`.
pub fn rows(
    path: &Path,
    text: &str,
    required: &[&[&str]],
) -> Result<Vec<(usize, Map<String, Value>)>> {
    let is_header = |cells: &[String]| {
        required.iter().all(|names| {
            cells
                .iter()
                .any(|cell| names.contains(&&*column_name(cell)))
        })
    };
    let text = &text.replace("\r\n", "\n").replace('\r', "\n");
    let readings = SEPARATORS.map(|separator| split(text, separator));
    let found = readings
        .iter()
        .zip(SEPARATORS)
        .filter_map(|(rows, separator)| {
            Some((
                rows.iter().position(|(_, cells)| is_header(cells))?,
                rows,
                separator,
            ))
        });
    let (at, rows, separator) = found
        .max_by_key(|(at, rows, _)| rows[*at].1.len())
        .ok_or_else(|| {
            let wanted: Vec<String> = required
                .iter()
                .map(|names| format!("one of {}", names.join(", ")))
                .collect();
            Error::in_file(path, "no row is a header")
                .hint(format!("it needs a column named {}", wanted.join("; and ")))
        })?;
    let in_row =
        |number: usize, problem: String| Error::in_file(path, format!("row {number}: {problem}"));
    if let Some(number) = stray_quote(text, separator) {
        let error = in_row(
            number,
            "a quote opens a cell, and does not close at its end".to_owned(),
        );
        return Err(error.hint("put the whole cell in double quotes, and double those inside it"));
    }
    let rows = &rows[at..];
    let header: Vec<String> = rows[0].1.iter().map(|cell| column_name(cell)).collect();
    if let Some((_, twice)) = header
        .iter()
        .enumerate()
        .find(|(at, name)| !name.is_empty() && header[..*at].contains(name))
    {
        return Err(in_row(
            rows[0].0,
            format!("two columns are named `{twice}`"),
        ));
    }
    let is_data = |(_, cells): &&(usize, Vec<String>)| {
        *cells != rows[0].1 && cells.iter().any(|cell| !cell.trim().is_empty())
    };
    let record = |(number, cells): &(usize, Vec<String>)| {
        let named = header
            .iter()
            .rposition(|name| !name.is_empty())
            .map_or(0, |last| last + 1);
        if cells.iter().skip(named).any(|cell| !cell.trim().is_empty()) {
            let error = in_row(
                *number,
                "it has more cells than the header has names".to_owned(),
            );
            return Err(error.hint("put a cell that holds the separator in double quotes"));
        }
        Ok((
            *number,
            header
                .iter()
                .cloned()
                .zip(cells.iter().map(|cell| cell.as_str().into()))
                .collect(),
        ))
    };
    rows[1..].iter().filter(is_data).map(record).collect()
}

fn split(text: &str, separator: u8) -> Rows {
    let reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let (mut rows, mut number) = (Vec::new(), 0);
    for record in reader
        .into_records()
        .map(|record| record.expect("text in memory has rows of any length"))
    {
        // The reader passes over empty lines, which are rows to a spreadsheet.
        let start = record.position().map_or(0, |at| at.byte() as usize);
        number += 1 + text[start..]
            .bytes()
            .take_while(|byte| *byte == b'\n')
            .count();
        rows.push((number, record.iter().map(str::to_owned).collect()));
    }
    rows
}

/// The row of the first such cell. The reader would take the rows after it for its text.
fn stray_quote(text: &str, separator: u8) -> Option<usize> {
    let (mut rest, mut number, ends) = (text, 1, [char::from(separator), '\n']);
    loop {
        if rest.starts_with('"') {
            // A doubled quote closes the cell and opens it again.
            while let Some(inside) = rest.strip_prefix('"') {
                let Some((_, after)) = inside.split_once('"') else {
                    return Some(number);
                };
                rest = after;
            }
            if !rest
                .split(ends)
                .next()
                .unwrap_or_default()
                .trim()
                .is_empty()
            {
                return Some(number);
            }
        }
        let end = rest.find(ends)?;
        number += usize::from(rest[end..].starts_with('\n'));
        rest = &rest[end + 1..];
    }
}
