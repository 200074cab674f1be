//! A report's tables and plots as files for a paper.

use super::formats::{csv, latex, markdown};
use super::plot::Medium;
use super::table::Table;
use super::{results, tables};
use crate::model::report::Report;

/// Each file's name and content.
pub fn files(report: &Report) -> impl Iterator<Item = (String, String)> {
    let mut tables = tables::in_report(report);
    // The page lists the excluded PRs among its notes, so only the paper needs this table.
    let excluded = tables::excluded::table(&report.results);
    if !excluded.is_empty() {
        tables.push(excluded);
    }
    let in_words = results::in_words(&report.results).markdown();
    let conclusions =
        (!in_words.trim().is_empty()).then(|| ("conclusions.md".to_owned(), in_words));
    let table_files = tables.into_iter().flat_map(|table| table_files(&table));
    table_files.chain(conclusions)
}

fn table_files(table: &Table) -> Vec<(String, String)> {
    let name = &table.name;
    let mut files = vec![
        (format!("{name}.md"), markdown::render(table)),
        (format!("{name}.csv"), csv::render(table)),
        (format!("{name}.tex"), latex::render(table)),
    ];
    if let Some(plot) = &table.plot {
        files.push((
            format!("{name}.svg"),
            plot.svg(&table.heading, Medium::Paper),
        ));
    }
    files
}
