//! A table as a part of what a command prints.

use super::{markdown, plain, typeset};
use crate::view::document::Document;
use crate::view::table::{Spelling, Table};

/// The heading, the grid and the caption, or nothing if the table has no rows.
pub fn section(document: &mut Document, table: &Table) {
    if table.is_empty() {
        return;
    }
    document.heading(&table.heading);
    grid(document, table);
    if !table.caption.is_empty() {
        document.paragraph(&table.caption);
    }
}

/// The same, with the figures spelt as the paper spells them.
pub fn typeset_section(document: &mut Document, table: &Table) {
    if table.is_empty() {
        return;
    }
    document.heading(&table.heading);
    markdown::grid(document, table, str::to_owned);
    document.paragraph(typeset::caption(table));
}

/// Only the headings of the columns, and the rows.
pub fn grid(document: &mut Document, table: &Table) {
    let mut header = Vec::new();
    let mut rows = vec![Vec::new(); table.row_count];
    for column in &table.columns {
        let is_interval_apart = column.spelling == Spelling::IntervalApart;
        header.push(column.heading.as_str());
        if is_interval_apart {
            header.push("95% interval");
        }
        for (row, cell) in rows.iter_mut().zip(&column.cells) {
            row.push(plain::spell(cell, column.spelling));
            if is_interval_apart {
                row.push(plain::spell_interval(cell));
            }
        }
    }
    document.table(&header, table.label_columns, rows);
}
