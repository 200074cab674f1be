//! The recall of each condition.

use super::Reading;
use super::conditions::{ConditionRow, group_heading};
use crate::model::comment_budget::within;
use crate::model::results::Results;
use crate::view::link::Show;
use crate::view::plot::{self, Group, Intervals, Plot, Unit};
use crate::view::table::{Cell, Columns, Layout, Spelling, Table};

pub fn table(results: &Results, layout: Layout, reading: Reading) -> Table {
    let rows = ConditionRow::all(results);
    let mut columns = Columns::new(&rows);
    columns.add("Project", |row| row.project);
    columns.add("Condition", |row| row.condition);
    if layout.is_terminal() {
        columns.add("Cases", |row| Cell::Cases {
            judged: row.counts.cases,
            failed: row.counts.failed_cases,
            not_run: row.counts.not_run_cases,
        });
    }
    columns
        .add(within("Recall", results.budget()), |row| {
            Cell::Rate(row.recall())
        })
        .spell(Spelling::IntervalApart);
    if layout.is_report() {
        columns.add("Caught", |row| {
            Cell::linked_count(row.counts.matches, row.link().show(Show::Caught))
        });
        columns.add("Missed", |row| {
            Cell::linked_count(row.missed(), row.link().show(Show::Missed))
        });
    }
    let reachable = |row: &ConditionRow| match reading {
        Reading::Corrected => Cell::Rate(row.reachable_recall()),
        Reading::AsPublished => Cell::Rate(row.recall()),
    };
    columns
        .add("Reachable", reachable)
        .spell(Spelling::WithoutInterval);
    if layout.is_terminal() {
        add_similarities(&mut columns);
        return Table::new("recall", "Recall", columns);
    }
    columns.add("Cases", |row| row.counts.cases);
    columns.add("Failed cases", |row| {
        Cell::linked_count(row.counts.failed_cases, row.link().show(Show::Failed))
    });
    if rows.iter().any(|row| row.counts.not_run_cases > 0) {
        columns.add("Not run", |row| {
            Cell::linked_count(row.counts.not_run_cases, row.link().show(Show::NotRun))
        });
    }
    Table::new("recall", "Recall", columns)
        .with_caption(caption(results))
        .with_plot(plot(results))
}

fn add_similarities<'a>(columns: &mut Columns<'a, ConditionRow<'a>>) {
    let similarity = |row: &ConditionRow<'a>| &row.scores.non_llm_metrics[row.condition];
    let mean = |value| Cell::Number(value, Unit::Plain(4));
    columns.add("ROUGE-L", |row| mean(similarity(row).avg_rouge_l));
    columns.add("chrF++", |row| mean(similarity(row).avg_chrf));
    columns.add("Dice", |row| mean(similarity(row).avg_dice));
}

fn caption(results: &Results) -> String {
    let mut caption = "The share of reference comments that a review caught. The 95% interval shows how far it could \
                       move with other PRs. Reachable leaves out comments on files that the change does not touch. A \
                       failed case is neither caught nor missed."
        .to_owned();
    if results
        .scores()
        .any(|(_, scores)| !scores.trials.is_empty())
    {
        caption += " A name ending in @2 is a second trial.";
    }
    caption
}

fn plot(results: &Results) -> Plot {
    let mut groups = Vec::new();
    for (project, scores) in results.scores() {
        let rows = ConditionRow::in_project(project, scores)
            .map(|row| plot::Row::new(row.condition, row.recall().rate, row.mark()))
            .collect();
        groups.push(Group {
            heading: group_heading(project),
            rows,
        });
    }
    Plot::Intervals(Intervals {
        axis: "Recall".to_owned(),
        groups,
    })
}
