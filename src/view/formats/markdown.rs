//! A table as a Markdown file, in which text from the data stays text.

use super::typeset;
use crate::view::document::Document;
use crate::view::table::{Cell, Table};

pub fn render(table: &Table) -> String {
    let mut document = Document::default();
    grid(&mut document, table, escaped);
    document.paragraph(escaped(&format!(
        "{}. {}",
        table.heading,
        typeset::caption(table)
    )));
    document.markdown()
}

/// `escape` is applied to the headings and to words, but not to figures.
pub(super) fn grid(document: &mut Document, table: &Table, escape: fn(&str) -> String) {
    let written = |cell: &Cell| {
        let line = typeset::spell(cell).line();
        match cell {
            Cell::Words(_) => escape(&line),
            _ => line,
        }
    };
    let headings: Vec<String> = table
        .columns
        .iter()
        .map(|column| escape(&typeset::single_line(&column.heading)))
        .collect();
    let header: Vec<&str> = headings.iter().map(String::as_str).collect();
    let rows = table.rows().map(|row| row.map(written).collect());
    document.table(&header, table.label_columns, rows);
}

fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    let mut previous = ' ';
    for character in text.chars() {
        // Most conditions have an underscore in their name. Within a word it opens no emphasis, so it can stay.
        let opens_emphasis = character == '_' && !previous.is_alphanumeric();
        if opens_emphasis || "\\`*[]<>&~$".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
        previous = character;
    }
    escaped
}
