//! A scorecard's tables: the ranking, the scores by setting, by evaluator and by label, and the missing cases.
//! The terminal and the report show the same columns.

use std::collections::{BTreeMap, BTreeSet};

use super::ranking;
use crate::error::counted;
use crate::model::estimate::Estimate;
use crate::model::imported::DESCRIBED_BY;
use crate::model::scorecard::{Average, Row, SCORE};
use crate::view::figures::rank_range;
use crate::view::plot::{self, Figure, Intervals, Mark, NO_VALUE, Plot};
use crate::view::scorecard::{ProjectScorecard, SCORE_UNIT};
use crate::view::table::{Cell, Columns, Placement, Table};

pub fn ranking(scorecard: &ProjectScorecard) -> Table {
    let scores = scorecard.scores;
    let mut columns = model_and_setting(&scores.rows);
    columns.add("Rank", |row| Cell::count(row.rank));
    columns.add("Could rank", |row| Cell::RankRange(row.rank_range));
    columns.add("Score", |row| scorecard.score(row));
    if scores.average == Average::Mean {
        columns.add("As published", |row| {
            Cell::Number(row.as_published.value, SCORE_UNIT)
        });
    }
    columns.add("Of reviewed", |row| {
        Cell::Number(row.of_reviewed.value, SCORE_UNIT)
    });
    columns.add("Missing", |row| row.missing_cases.len());
    columns.add("Failed", |row| row.failed_cases.len());
    let caption = format!(
        "{} Means are over {}, with 95% intervals from resampling whole PRs. A missing case has no review and \
         scores 0; Of reviewed leaves those out. A failed case lacks a judge's answer, and the other reviewed cases \
         stand for it. A condition could hold any rank that its paired gaps to all others allow, {}.",
        scorecard.definition(),
        counted(scores.n_cases, "case"),
        ranking::correction(scorecard.inference),
    );
    Table::new(scorecard.table_name("scores"), scorecard.title(), columns)
        .with_caption(caption)
        .with_plot(plot(scorecard))
        .placed(Placement::Section(scorecard.title()))
        .marked_as_ranking()
}

/// All tables but the ranking.
pub fn details(scorecard: &ProjectScorecard) -> Vec<Table> {
    let Some(first) = scorecard.scores.rows.first() else {
        return Vec::new();
    };
    let mut tables = vec![by_setting(scorecard), by_evaluator(scorecard, first)];
    for facet in first.breakdowns.keys() {
        tables.push(by_label(scorecard, first, facet));
    }
    tables.push(missing_cases(scorecard));
    tables
}

fn model_and_setting(rows: &[Row]) -> Columns<'_, Row> {
    let mut columns = Columns::new(rows);
    columns.add("Model", |row| &row.model);
    columns.add("Setting", |row| &row.setting);
    columns
}

fn plot(scorecard: &ProjectScorecard) -> Plot {
    let mut rows = Vec::new();
    for row in scorecard
        .scores
        .rows
        .iter()
        .filter(|row| row.rank.is_some())
    {
        let remark = format!("rank {}", rank_range(row.rank_range));
        rows.push(
            plot::Row::new(&row.condition, scorecard.score(row), Mark::Dot).with_remark(remark),
        );
    }
    Plot::Intervals(Intervals::ungrouped("Score".to_owned(), rows))
}

/// A row for each model and a column for each setting. It has no rows if there is only one setting.
fn by_setting(scorecard: &ProjectScorecard) -> Table {
    let settings: BTreeSet<&str> = scorecard
        .scores
        .rows
        .iter()
        .map(|row| row.setting.as_str())
        .collect();
    let mut settings = Vec::from_iter(settings);
    settings.sort_by_key(|setting| *setting != "none");
    let mut models = Vec::new();
    if settings.len() > 1 {
        models.extend(scorecard.scores.by_model());
    }
    let mut columns = Columns::new(&models);
    columns.add("Model", |(model, _)| model);
    for setting in settings {
        columns.add(setting, |(_, rows)| {
            match rows.iter().find(|row| row.setting == setting) {
                Some(row) => scorecard.score(row),
                None => scorecard.figure(Estimate::default()),
            }
        });
    }
    columns.add("Best", |(_, rows)| match rows.first() {
        Some(best) if best.rank.is_some() => best.setting.as_str(),
        _ => NO_VALUE,
    });
    let heading = format!("{} by model and setting", scorecard.title());
    Table::new(scorecard.table_name("settings"), heading, columns)
        .with_caption("With 95% intervals.")
        .placed(Placement::Subsection)
}

/// Every row has the same evaluators as the first.
fn by_evaluator(scorecard: &ProjectScorecard, first: &Row) -> Table {
    let mut columns = model_and_setting(&scorecard.scores.rows);
    for (judge, parts) in &first.evaluators {
        for part in parts.keys() {
            if part == SCORE {
                columns.add(judge, |row| scorecard.figure(row.evaluators[judge][part]));
            } else {
                columns.add(format!("{judge}: {part}"), |row| {
                    Cell::Number(row.evaluators[judge][part].value, SCORE_UNIT)
                });
            }
        }
    }
    let heading = format!("{} by evaluator", scorecard.title());
    Table::new(scorecard.table_name("evaluators"), heading, columns)
        .with_caption(
            "Each judge's score, with its 95% interval, is the mean of the parts that follow it.",
        )
        .placed(Placement::Subsection)
}

/// A row for each value of the facet and a column for each condition. Every condition has the values of the first.
fn by_label(scorecard: &ProjectScorecard, first: &Row, facet: &str) -> Table {
    let conditions = &scorecard.scores.rows;
    let values: Vec<&str> = first.breakdowns[facet].keys().map(String::as_str).collect();
    let mut facet_heading = facet.to_owned();
    if let Some(initial) = facet_heading.get_mut(..1) {
        initial.make_ascii_uppercase();
    }
    let mut columns = Columns::new(&values);
    columns.add(facet_heading, |value| *value);
    columns.add("Cases", |value| {
        conditions
            .iter()
            .map(|row| row.breakdowns[facet][*value].n_cases)
            .max()
            .unwrap_or(0)
    });
    for row in conditions {
        columns.add(&row.condition, |value| {
            let group = &row.breakdowns[facet][*value];
            Figure::new(group.score, SCORE_UNIT, group.n_prs)
                .linked(scorecard.link(row).label(facet, value))
        });
    }
    let placement = if DESCRIBED_BY.contains(&facet) {
        Placement::Subsection
    } else {
        Placement::Folded
    };
    let heading = format!("{} by {facet}", scorecard.title());
    Table::new(
        scorecard.table_name(&format!("scores-{facet}")),
        heading,
        columns,
    )
    .with_caption("With 95% intervals.")
    .placed(placement)
}

fn missing_cases(scorecard: &ProjectScorecard) -> Table {
    let all_conditions = scorecard.scores.rows.len();
    let mut conditions_by_case = BTreeMap::<&str, Vec<&str>>::new();
    for row in &scorecard.scores.rows {
        for case in &row.missing_cases {
            conditions_by_case
                .entry(case.as_str())
                .or_default()
                .push(&row.condition);
        }
    }
    let rows = Vec::from_iter(conditions_by_case);
    let mut columns = Columns::new(&rows);
    columns.add("Case", |(case, _)| *case);
    columns.add("Missing in", |(_, conditions)| {
        if all_conditions > 1 && conditions.len() == all_conditions {
            "all".to_owned()
        } else {
            conditions.join(", ")
        }
    });
    let heading = format!("Missing cases of {}", scorecard.project);
    Table::new(scorecard.table_name("missing"), heading, columns)
        .with_caption("Each scores 0.")
        .placed(Placement::Folded)
}
