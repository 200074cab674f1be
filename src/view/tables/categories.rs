//! Recall by the category of the reference comment, over all histories.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::conditions::mark;
use crate::model::evaluation::Scores;
use crate::model::report::Report;
use crate::model::results::{POOLED, Results};
use crate::view::link::{Link, Show};
use crate::view::plot::{self, Group, Intervals, Plot};
use crate::view::table::{Cell, Columns, Fraction, Layout, Table};

const MOST_PLOTTED_ROWS: usize = 24;
const FEWEST_PLOTTED_COMMENTS: usize = 5;

struct Row<'a> {
    category: &'a str,
    comments: usize,
    /// How many PRs its intervals rest on.
    prs: usize,
}

impl Row<'_> {
    fn recall(&self, scores: &Scores, condition: &str) -> Fraction {
        let fraction = match scores.per_category_recall[condition].get(self.category) {
            Some(recall) => Fraction::from_recall(recall, self.prs),
            None => Fraction::undefined(),
        };
        fraction.linked(
            Link::to(POOLED, &[condition])
                .category(self.category)
                .show(Show::Caught),
        )
    }
}

pub fn table(results: &Results, layout: Layout) -> Table {
    let scores = &results.pooled;
    let is_one_project = results.histories().count() == 1;
    let mut rows = match layout {
        Layout::Terminal => judged_categories(scores, is_one_project),
        Layout::Report(report) => all_categories(report),
    };
    rows.sort_by_key(|row| (Reverse(row.comments), row.category));

    let mut columns = Columns::new(&rows);
    columns.add("Category", |row| row.category);
    if layout.is_report() {
        columns.add("Comments", |row| {
            Cell::linked_count(row.comments, Link::within(POOLED).category(row.category))
        });
    }
    for condition in scores.per_category_recall.keys() {
        columns.add(condition, |row| row.recall(scores, condition));
    }
    if layout.is_terminal() && !is_one_project {
        return Table::new(
            "categories",
            "Recall by category, pooled, from 5 comments up",
            columns,
        );
    }
    let table = Table::new("categories", "Recall by category", columns);
    match layout {
        Layout::Terminal => table,
        Layout::Report(_) => with_caption_and_plot(table, &rows, scores),
    }
}

/// Without the cases, a category is known only by its judged comments. Those of several projects are many, so the
/// categories with few comments are left out.
fn judged_categories(scores: &Scores, is_one_project: bool) -> Vec<Row<'_>> {
    let mut sizes = BTreeMap::<&str, usize>::new();
    for (category, recall) in scores.per_category_recall.values().flatten() {
        if is_one_project || !recall.low_sample {
            let size = sizes.entry(category).or_default();
            *size = recall.total.max(*size);
        }
    }
    sizes
        .into_iter()
        .map(|(category, comments)| Row {
            category,
            comments,
            prs: scores.n_prs,
        })
        .collect()
}

fn all_categories(report: &Report) -> Vec<Row<'_>> {
    if report.results.pooled.conditions.is_empty() {
        return Vec::new();
    }
    let mut sizes = BTreeMap::<&str, usize>::new();
    for reported in report.cases_of(POOLED) {
        for reference in &reported.case.references {
            *sizes.entry(&reference.category).or_default() += 1;
        }
    }
    sizes
        .into_iter()
        .map(|(category, comments)| Row {
            category,
            comments,
            prs: report.prs_with(category),
        })
        .collect()
}

fn with_caption_and_plot(table: Table, rows: &[Row], scores: &Scores) -> Table {
    let most_groups = (MOST_PLOTTED_ROWS / scores.conditions.len().max(1)).max(2);
    let groups: Vec<Group> = rows
        .iter()
        .filter(|row| row.comments >= FEWEST_PLOTTED_COMMENTS)
        .take(most_groups)
        .map(|row| plot_group(row, scores))
        .collect();
    let mut caption =
        "Reference comments caught, over all histories, with 95% intervals.".to_owned();
    if groups.len() < 2 {
        return table.with_caption(caption);
    }
    if groups.len() < rows.len() {
        caption += &format!(
            " The plot has the {} commonest of {} categories.",
            groups.len(),
            rows.len()
        );
    }
    table
        .with_caption(caption)
        .with_plot(Plot::Intervals(Intervals {
            axis: "Recall".to_owned(),
            groups,
        }))
}

fn plot_group(row: &Row, scores: &Scores) -> Group {
    let mut rows = Vec::new();
    for condition in scores.per_category_recall.keys() {
        rows.push(plot::Row::new(
            condition,
            row.recall(scores, condition).rate,
            mark(scores, condition),
        ));
    }
    Group {
        heading: format!("{} ({} comments)", row.category, row.comments),
        rows,
    }
}
