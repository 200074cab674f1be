//! Each condition's misses, grouped by what is known of them without a model.

use crate::model::miss_reason::{MissCounts, MissReason};
use crate::model::results::Results;
use crate::view::link::{Link, Show};
use crate::view::table::{Cell, Columns, Table};

struct Row<'a> {
    project: &'a str,
    condition: &'a str,
    counts: &'a MissCounts,
}

impl Row<'_> {
    fn link(&self) -> Link {
        Link::to(self.project, &[self.condition]).show(Show::Missed)
    }
}

pub fn label(reason: MissReason) -> &'static str {
    match reason {
        MissReason::BeyondBudget => "Beyond the budget",
        MissReason::FileNotShown => "File not shown",
        MissReason::CommentOnLine => "Comment on that line",
        MissReason::CaughtByOtherTrial => "Another trial caught it",
        MissReason::CaughtByOtherCondition => "Another condition caught it",
        MissReason::NoneOfThese => "No known reason",
    }
}

pub fn table(results: &Results) -> Table {
    let mut rows = Vec::new();
    for (project, by_condition) in &results.misses {
        for (condition, counts) in by_condition {
            rows.push(Row {
                project,
                condition,
                counts,
            });
        }
    }
    let has_trials = rows.iter().any(|row| row.condition.contains('@'));
    let mut columns = Columns::new(&rows);
    columns.add("Project", |row| row.project);
    columns.add("Condition", |row| row.condition);
    columns.add("Missed", |row| {
        Cell::linked_count(row.counts.values().sum(), row.link())
    });
    for reason in MissReason::possible(results.budget()) {
        if reason != MissReason::CaughtByOtherTrial || has_trials {
            columns.add(label(reason), |row| {
                Cell::linked_count(row.counts[&reason], row.link().why(reason))
            });
        }
    }
    Table::new("misses", "Why it missed", columns).with_caption(
        "A miss counts under the first of these that holds, and no model was asked. A file was not shown if neither \
         the diff nor the context held it. A comment on that line is one that the judge found to say something else.",
    )
}
