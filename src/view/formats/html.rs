//! A table and its plot as the values that the page's template lays out.

use serde::Serialize;

use super::typeset::{self, Typeset};
use crate::view::plot::{Medium, Plot};
use crate::view::table::{Placement, Table};
use crate::view::tables::group_heading;

/// A table with more rows is folded away under its plot.
const UNFOLDED_ROWS: usize = 8;
/// Without a plot, a table is folded away only if it has more rows than this.
const UNFOLDED_ROWS_WITHOUT_PLOT: usize = 24;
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
    row_count: usize,
    groups: Vec<Group>,
}

/// The rows of one project. Its name stands above them, so that the first column says what a row is about.
#[derive(Serialize)]
struct Group {
    project: Option<String>,
    rows: Vec<Vec<Typeset>>,
}

#[derive(Serialize)]
struct Heading<'a> {
    name: &'a str,
    is_words: bool,
}

pub fn section(table: &Table) -> Section<'_> {
    let mut columns: Vec<Heading> = table
        .columns
        .iter()
        .map(|column| Heading {
            name: &column.heading,
            is_words: column.is_words(),
        })
        .collect();
    let is_by_project = columns.first().is_some_and(|it| it.name == "Project");
    if is_by_project {
        columns.remove(0);
    }
    let groups = groups(table, is_by_project);
    let unfolded_rows = match table.plot {
        Some(_) => UNFOLDED_ROWS,
        None => UNFOLDED_ROWS_WITHOUT_PLOT,
    };
    let contents_entry = match &table.placement {
        Placement::Section(entry) => Some(entry.as_str()),
        Placement::Subsection | Placement::Folded => None,
    };
    let caption = match &table.plot {
        // Curves have no intervals, and their dashes only tell them apart.
        Some(Plot::Curves(_)) | None => typeset::caption(table),
        Some(_) => typeset::plot_caption(table),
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
        is_table_folded: table.row_count > unfolded_rows
            && !table.is_ranking
            && !matches!(table.placement, Placement::Folded),
        is_dense: groups
            .iter()
            .flat_map(|group| &group.rows)
            .any(|row| row_length(&columns, row) > LINE_LENGTH),
        columns,
        row_count: table.row_count,
        groups,
    }
}

fn groups(table: &Table, is_by_project: bool) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    for row in table.rows() {
        let mut cells: Vec<Typeset> = row.map(typeset::spell).collect();
        let project = is_by_project.then(|| group_heading(&cells.remove(0).text));
        match groups.last_mut() {
            Some(group) if group.project == project => group.rows.push(cells),
            _ => groups.push(Group {
                project,
                rows: vec![cells],
            }),
        }
    }
    groups
}

fn row_length(columns: &[Heading], row: &[Typeset]) -> usize {
    let mut length = 0;
    for (column, cell) in columns.iter().zip(row) {
        let characters = cell.text.chars().count() + cell.aside.chars().count();
        length += characters.max(column.name.len());
    }
    length
}
