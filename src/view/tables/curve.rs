//! Recall within each review's first K comments: a few values of K in the table, and every one in the plot.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::conditions::mark;
use crate::model::comment_budget::CommentBudget;
use crate::model::estimate::Estimate;
use crate::model::evaluation::{Curve, Scores, rate};
use crate::model::report::Report;
use crate::model::results::{POOLED, Results};
use crate::view::figures::amount;
use crate::view::plot::{Curves, Line, Plot, Unit};
use crate::view::reviewers;
use crate::view::table::{Cell, Columns, Fraction, Layout, Spelling, Table};

const USUAL_COLUMNS: [usize; 5] = [1, 2, 3, 5, 10];
const MOST_PLOTTED_COMMENTS: usize = 20;
const MOST_PLOTTED_LINES: usize = 8;
const INTRODUCTION: &str = "The share of the reference comments that an AI review has caught by its first comment, \
                            by its second, and so on.";

struct Row<'a> {
    project: &'a str,
    condition: &'a str,
    scores: &'a Scores,
    curve: &'a Curve,
}

impl Row<'_> {
    fn recall_within(&self, comments: usize) -> Option<f64> {
        rate(self.curve.caught(comments), self.curve.all_comments.total)
    }

    fn fraction_within(&self, comments: usize) -> Fraction {
        let recall = Estimate {
            value: self.recall_within(comments),
            interval: None,
        };
        let caught = self.curve.caught(comments);
        let total = self.curve.all_comments.total;
        Fraction::new(caught, total, recall, self.scores.n_prs)
    }
}

pub fn table(results: &Results, layout: Layout) -> Table {
    let rows = rows(results);
    let budget = results.budget();
    let mut counts = BTreeSet::from(USUAL_COLUMNS);
    counts.retain(|count| *count < longest_review(&rows));
    counts.extend(budget.map(CommentBudget::get));

    let mut columns = Columns::new(&rows);
    columns.add("Project", |row| row.project);
    columns.add("Condition", |row| row.condition);
    for count in counts {
        columns
            .add(format!("Within {count}"), |row| row.fraction_within(count))
            .spell(Spelling::WithoutInterval);
    }
    columns.add("All comments", |row| {
        Fraction::from_recall(&row.curve.all_comments, row.scores.n_prs)
    });
    columns.add("Comments a case", |row| {
        Cell::Number(row.curve.comments_per_case, Unit::Plain(1))
    });
    let table = Table::new("curve", "Recall within the first comments", columns);

    let mut sentences = vec![match budget {
        Some(budget) => format!("Conclusions go by the budget of {budget}."),
        None => "Conclusions go by all comments, since the config sets no `budget`.".to_owned(),
    }];
    if results.leaderboards().next().is_some() {
        sentences
            .push("This table counts every reference comment, under the first judge.".to_owned());
    }
    sentences.extend(one_match_note(&rows));
    let Layout::Report(report) = layout else {
        return table.with_caption(sentences.join(" "));
    };
    let plotted = plotted_rows(&rows);
    let Some(first) = plotted.first() else {
        return table;
    };
    sentences.insert(0, INTRODUCTION.to_owned());
    if plotted.len() < rows.len() {
        let n_own = rows
            .iter()
            .filter(|row| row.project == first.project)
            .count();
        let which = if plotted.len() < n_own {
            format!("the {} highest of ", plotted.len())
        } else {
            String::new()
        };
        sentences.push(format!("The plot shows {which}{}.", subject(first)));
    }
    table
        .with_caption(sentences.join(" "))
        .with_plot(plot(report, &plotted))
}

fn subject<'a>(row: &Row<'a>) -> &'a str {
    if row.project == POOLED {
        "all histories together"
    } else {
        row.project
    }
}

/// Those of each project, benchmarks too, and then those of the pool.
fn rows(results: &Results) -> Vec<Row<'_>> {
    let projects = results.projects.iter();
    let projects = projects.map(|(name, metrics)| (name.as_str(), &metrics.scores));
    let pool = results.has_pool().then_some((POOLED, &results.pooled));
    let mut rows = Vec::new();
    for (project, scores) in projects.chain(pool) {
        for (condition, curve) in &scores.recall_curve {
            rows.push(Row {
                project,
                condition,
                scores,
                curve,
            });
        }
    }
    rows.retain(|row| row.curve.all_comments.total > 0);
    rows
}

fn longest_review(rows: &[Row]) -> usize {
    let lengths = rows.iter().map(|row| row.curve.caught_within.len());
    lengths.max().unwrap_or(0)
}

fn one_match_note(rows: &[Row]) -> Option<String> {
    let projects: BTreeSet<&str> = rows
        .iter()
        .filter(|row| row.project != POOLED && row.curve.with_one_match_named > 0)
        .map(|row| row.project)
        .collect();
    if projects.is_empty() {
        return None;
    }
    Some(format!(
        "The verdicts of {} name only one matching comment, though an earlier one may match too. So recall within the \
         first comments can be too low there.",
        Vec::from_iter(projects).join(", ")
    ))
}

/// The rows of the pool, or without one those of the first project. Of many, those that catch the most.
fn plotted_rows<'a>(rows: &'a [Row<'a>]) -> Vec<&'a Row<'a>> {
    let pooled = rows.iter().find(|row| row.project == POOLED);
    let project = pooled.or(rows.first()).map(|row| row.project);
    let mut plotted: Vec<&Row> = rows
        .iter()
        .filter(|row| Some(row.project) == project)
        .collect();
    plotted.sort_by_key(|row| Reverse(row.curve.all_comments.matches));
    plotted.truncate(MOST_PLOTTED_LINES);
    plotted
}

/// `rows` are of one project, and there is at least one.
fn plot(report: &Report, rows: &[&Row]) -> Plot {
    let budget = report.results.budget().map(CommentBudget::get);
    let most_comments = MOST_PLOTTED_COMMENTS.max(budget.unwrap_or(0));
    let lengths = rows.iter().map(|row| row.curve.caught_within.len());
    let counts = 1..=lengths.max().unwrap_or(0).min(most_comments);
    let descriptions = reviewers::descriptions(report);
    let line = |row: &&Row| Line {
        label: row.condition.to_owned(),
        description: descriptions.get(row.condition).cloned(),
        rates: counts
            .clone()
            .filter_map(|count| row.recall_within(count))
            .collect(),
        mark: mark(row.scores, row.condition),
    };
    let scores = rows[0].scores;
    Plot::Curves(Curves {
        title: format!(
            "How many of {} on {} each AI reviewer caught",
            amount(scores.n_reference_comments, "review comment"),
            subject(rows[0])
        ),
        x_axis: "Comments read from each AI review".to_owned(),
        y_axis: "Share caught (recall)".to_owned(),
        lines: rows.iter().map(line).collect(),
        marked: budget.map(|budget| (budget, format!("budget of {budget}"))),
    })
}
