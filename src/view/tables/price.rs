//! What the recall took, in comments and in money.

use super::conditions::{ConditionRow, projects_or_pool};
use crate::model::results::Results;
use crate::view::link::Show;
use crate::view::plot::{Figure, Plot, Point, Scatter, Unit};
use crate::view::table::{Cell, Columns, Layout, Table};

pub fn table(results: &Results, layout: Layout) -> Table {
    let mut rows = Vec::new();
    for (project, scores) in projects_or_pool(results, layout) {
        rows.extend(ConditionRow::in_project(project, scores));
    }
    if layout.is_report() {
        rows.retain(|row| row.counts.cases > 0);
    }
    let mut columns = Columns::new(&rows);
    if layout.is_terminal() {
        columns.add("Project", |row| row.project);
    }
    columns.add("Condition", |row| row.condition);
    if layout.is_report() {
        columns.add("Recall", |row| Cell::Rate(row.recall()));
    }
    columns.add("Comments a case", |row| {
        comments_per_case(row).linked(row.link())
    });
    columns.add("Matched", matched_share);

    if layout.is_terminal() {
        columns.add("Dollars a catch", cost_per_catch);
        columns.add("Misses with one on the line", |row| {
            row.fraction(
                row.counts.same_line_no_match,
                row.missed(),
                row.estimates.same_line_share,
            )
        });
        return Table::new("cost", "The price of recall", columns).with_caption(
            "An AI comment that matched no reference comment is unmatched. It need not be wrong.",
        );
    }
    if rows.iter().any(is_cost_known) {
        columns.add("Cost a case", |row| cost_per_case(row).linked(row.link()));
        columns.add("Cost a catch", cost_per_catch);
    }
    let table = if rows.iter().all(is_cost_known) {
        Table::new("cost", "Recall against cost", columns).with_plot(plot(
            &rows,
            "Cost of a review, in US dollars",
            cost_per_case,
        ))
    } else {
        Table::new("cost", "Recall against comments a case", columns).with_plot(plot(
            &rows,
            "AI comments a case",
            comments_per_case,
        ))
    };
    table.with_caption(caption(&rows))
}

/// A condition without a judged case has no mean cost, but no price is missing either.
fn is_cost_known(row: &ConditionRow) -> bool {
    row.estimates.cost_per_case.value.is_some() || row.counts.cases == 0
}

fn comments_per_case(row: &ConditionRow) -> Figure {
    row.figure(row.estimates.comments_per_case, Unit::Plain(1))
}

fn matched_share(row: &ConditionRow) -> Cell {
    let matched = row.fraction(
        row.counts.matched_ai_comments,
        row.counts.ai_comments,
        row.estimates.matched_share,
    );
    Cell::Rate(matched.linked(row.link().show(Show::Caught)))
}

fn cost_per_case(row: &ConditionRow) -> Figure {
    row.figure(row.estimates.cost_per_case, Unit::Dollars)
}

fn cost_per_catch(row: &ConditionRow) -> Cell {
    let figure = row.figure(row.estimates.cost_per_catch, Unit::Dollars);
    Cell::MeanCost {
        figure: figure.linked(row.link().show(Show::Caught)),
        is_known: is_cost_known(row),
    }
}

fn caption(rows: &[ConditionRow]) -> String {
    let unpriced: Vec<&str> = rows
        .iter()
        .filter(|row| !is_cost_known(row))
        .map(|row| row.condition)
        .collect();
    let basis = if unpriced.is_empty() {
        "Costs are of the reviews alone, without learning and judging.".to_owned()
    } else {
        let whose = if unpriced.len() == rows.len() {
            "the reviews".to_owned()
        } else {
            unpriced.join(", ")
        };
        format!("The cost of {whose} is unknown, so the number of comments stands in for it.")
    };
    format!(
        "Over all histories, with 95% intervals. {basis} Matched is the share of AI comments that matched a reference \
         comment. The rest are unmatched, and need not be wrong."
    )
}

fn plot(rows: &[ConditionRow], x_axis: &str, price: fn(&ConditionRow) -> Figure) -> Plot {
    let point = |row: &ConditionRow| Point {
        label: row.condition.to_owned(),
        x: price(row),
        y: row.recall().rate,
        mark: row.mark(),
    };
    Plot::Scatter(Scatter {
        x_axis: x_axis.to_owned(),
        y_axis: "Recall".to_owned(),
        contours: None,
        points: rows.iter().map(point).collect(),
    })
}
