//! What an import passed over or had to interpret, gathered so that each kind gets one warning.

use indexmap::IndexSet;

use super::Record;
use crate::error::counted;

/// The lists of rows hold each row's place.
#[derive(Default)]
pub struct Oddities {
    unread_columns: IndexSet<String>,
    pub total_rows: Vec<String>,
    /// Rows whose comment only says that there is none.
    pub rows_without_comment: Vec<String>,
    pub reversed_ranges: Vec<String>,
}

impl Oddities {
    /// Call this once the record has been read. `known` lists the names that only this importer reads.
    pub fn note_unread(&mut self, record: &Record, known: &[&[&str]]) {
        self.unread_columns
            .extend(record.unread(known).map(|name| format!("`{name}`")));
    }

    /// For a field that is read in other records, and was of no use in this one.
    pub fn note_unused(&mut self, record: &Record, names: &[&str]) {
        for name in names {
            if matches!(record.optional(&[name]), Ok(Some(_))) {
                self.unread_columns.insert(format!("`{name}`"));
            }
        }
    }

    /// `without_comment` says what became of a row whose comment is a placeholder.
    pub fn warnings(&self, without_comment: &str) -> Vec<String> {
        let mut warnings = Vec::new();
        if !self.unread_columns.is_empty() {
            let names: Vec<&str> = self.unread_columns.iter().map(String::as_str).collect();
            warnings.push(format!(
                "did not read {}: {}; a comment's own columns are `file`, `line` and `severity` (low, medium, high or critical)",
                counted(names.len(), "column"),
                names.join(", ")
            ));
        }
        if let Some(first) = self.total_rows.first() {
            let rows = counted(self.total_rows.len(), "row");
            warnings.push(format!("left out {rows} of totals, from {first} on"));
        }
        if let Some(first) = self.rows_without_comment.first() {
            let rows = counted(self.rows_without_comment.len(), "row");
            warnings.push(format!(
                "found a word such as N/A in place of the comment in {rows}, from {first} on; {without_comment}"
            ));
        }
        if let Some(first) = self.reversed_ranges.first() {
            let ranges = counted(self.reversed_ranges.len(), "range");
            warnings.push(format!(
                "turned round {ranges} of lines with the last line first, from {first} on"
            ));
        }
        warnings
    }
}
