//! Each condition against its baseline, comment by comment, with McNemar's test.

use super::Reading;
use super::baselines::Baselines;
use crate::model::evaluation::{Overlap, rate};
use crate::model::results::Results;
use crate::view::plot::Unit;
use crate::view::table::{Cell, Columns, Table};

const POINTS: &str = "Points";

struct Row<'a> {
    project: &'a str,
    /// `<baseline>_vs_<condition>`
    key: &'a str,
    overlap: &'a Overlap,
}

pub fn table(results: &Results, reading: Reading) -> Table {
    let baselines = Baselines::new(results);
    let mut rows = Vec::new();
    for (project, scores) in results.scores() {
        for (key, overlap) in &scores.paired_overlap {
            rows.push(Row {
                project,
                key,
                overlap,
            });
        }
    }
    let mut columns = Columns::new(&rows);
    columns.add("Project", |row| row.project);
    columns.add("Condition", |row| {
        baselines.row_label(&row.overlap.condition, &row.overlap.baseline)
    });
    columns.add("Both", |row| row.overlap.both);
    columns.add("Lost", |row| row.overlap.test.discordant_b as usize);
    columns.add("Gained", |row| row.overlap.test.discordant_c as usize);
    columns.add("Neither", |row| row.overlap.neither);
    columns.add(POINTS, |row| match reading {
        Reading::Corrected => Cell::Number(row.overlap.test.difference, Unit::Points),
        Reading::AsPublished => Cell::Number(rounded_difference(row.overlap), Unit::Points),
    });
    columns.add("Odds", |row| {
        Cell::Number(row.overlap.test.odds_ratio, Unit::Plain(2))
    });
    columns.add("p", |row| Cell::p_value(row.overlap.test.p_value));
    columns.add("Holm p", |row| match reading {
        Reading::Corrected => Cell::p_value(row.overlap.test.adjusted_p_value),
        Reading::AsPublished => Cell::PValue(adjusted_over_projects(results, row)),
    });

    let trials = if baselines.has_trials {
        " of the first trials"
    } else {
        ""
    };
    let family = match reading {
        Reading::Corrected => "conditions",
        Reading::AsPublished => "projects",
    };
    let heading = format!("Comment by comment, against {}", baselines.in_heading());
    Table::new("overlap", heading, columns).with_caption(format!(
        "Odds are gained over lost. p is McNemar's exact test{trials}, and Holm adjusts it over the {family}."
    ))
}

/// The same table. The conclusions go by the mean of all trials, so its points can differ from theirs, and say why.
pub fn naming_its_trials(results: &Results) -> Table {
    let mut table = table(results, Reading::Corrected);
    if Baselines::new(results).has_trials
        && let Some(points) = table.columns.iter_mut().find(|it| it.heading == POINTS)
    {
        points.heading += " in trial 1";
    }
    table
}

fn adjusted_over_projects(results: &Results, row: &Row) -> Option<f64> {
    let stratified = results.stratified.get(row.key)?;
    stratified.adjusted_over_projects.get(row.project).copied()
}

/// The difference of the two recalls, after each is rounded to a tenth of a percent.
fn rounded_difference(overlap: &Overlap) -> Option<f64> {
    let thousandths = |caught_alone: u64| {
        let recall = rate(
            overlap.both + caught_alone as usize,
            overlap.test.n_complete,
        )?;
        Some((recall * 1000.0).round_ties_even())
    };
    let condition = thousandths(overlap.test.discordant_c)?;
    let baseline = thousandths(overlap.test.discordant_b)?;
    Some((condition - baseline) / 1000.0)
}
