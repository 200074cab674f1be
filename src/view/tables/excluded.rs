//! The PRs that the config excludes, for a paper to state.

use crate::model::results::Results;
use crate::view::table::{Columns, Table};

struct Row<'a> {
    project: &'a str,
    pr: &'a str,
    reason: &'a str,
}

pub fn table(results: &Results) -> Table {
    let mut rows = Vec::new();
    for (project, metrics) in &results.projects {
        for (pr, reason) in &metrics.excluded {
            rows.push(Row {
                project,
                pr,
                reason,
            });
        }
    }
    let mut columns = Columns::new(&rows);
    columns.add("Project", |row| row.project);
    columns.add("PR", |row| row.pr);
    columns.add("Reason", |row| row.reason);
    Table::new("excluded", "Excluded PRs", columns).with_caption("These PRs are in no figure.")
}
