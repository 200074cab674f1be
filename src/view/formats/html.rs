//! A table and its plot as the values that the page's template lays out.

use serde::Serialize;

use super::typeset::{self, Typeset};
use crate::view::plot::Medium;
use crate::view::table::{Placement, Table};

/// A table with more rows is folded away under its plot.
const UNFOLDED_ROWS: usize = 8;
/// If a row has more characters, each interval goes below its figure.
const LINE_LENGTH: usize = 100;

#[derive(Serialize)]
pub struct Section<'a> {
    name: &'a str,
    contents_entry: Option<&'a str>,
    /// Whether the whole section is hidden until the reader opens it.
    is_folded: bool,
    heading: &'a str,
    caption: String,
    /// The plot as SVG, once for a wide screen and once for a phone.
    plots: String,
    is_table_folded: bool,
    is_dense: bool,
    columns: Vec<Heading<'a>>,
    rows: Vec<Vec<Typeset>>,
}

#[derive(Serialize)]
struct Heading<'a> {
    name: &'a str,
    is_words: bool,
}

pub fn section(table: &Table) -> Section<'_> {
    let columns: Vec<Heading> = table
        .columns
        .iter()
        .map(|column| Heading {
            name: &column.heading,
            is_words: column.is_words(),
        })
        .collect();
    let rows: Vec<Vec<Typeset>> = table
        .rows()
        .map(|row| row.map(typeset::spell).collect())
        .collect();
    let contents_entry = match &table.placement {
        Placement::Section(entry) => Some(entry.as_str()),
        Placement::Subsection | Placement::Folded => None,
    };
    let caption = match &table.plot {
        Some(_) => typeset::plot_caption(table),
        None => typeset::caption(table),
    };
    let plots = match &table.plot {
        Some(plot) => {
            plot.svg(&table.heading, Medium::Page) + &plot.svg(&table.heading, Medium::Phone)
        }
        None => String::new(),
    };
    Section {
        name: &table.name,
        contents_entry,
        is_folded: matches!(table.placement, Placement::Folded),
        heading: &table.heading,
        caption,
        plots,
        is_table_folded: table.plot.is_some()
            && table.row_count > UNFOLDED_ROWS
            && !table.is_ranking,
        is_dense: rows
            .iter()
            .any(|row| row_length(&columns, row) > LINE_LENGTH),
        columns,
        rows,
    }
}

fn row_length(columns: &[Heading], row: &[Typeset]) -> usize {
    let mut length = 0;
    for (column, cell) in columns.iter().zip(row) {
        let characters = cell.text.chars().count() + cell.aside.chars().count();
        length += characters.max(column.name.len());
    }
    length
}
