//! A leaderboard by repository, language and severity.

use super::board::Board;
use super::exhibit::{Cell, Exhibit, Standing, cells};
use super::link::Show;
use crate::model::evaluation::ByName;
use crate::model::leaderboard::Tally;
use crate::model::report::Report;
use crate::view::plot::{Figure, Unit};

const SEVERITY: &str = "severity";

pub fn of(report: &Report, board: &Board) -> Vec<Exhibit> {
    board
        .scores
        .breakdowns
        .iter()
        .map(|(facet, values)| exhibit(report, board, facet, values))
        .collect()
}

fn exhibit(report: &Report, board: &Board, facet: &str, values: &ByName<ByName<Tally>>) -> Exhibit {
    let prs = |value: &String| {
        let cases = report
            .cases_of(board.project)
            .map(|it| &it.case)
            .filter(|case| match facet {
                SEVERITY => case
                    .references
                    .iter()
                    .filter_map(|it| it.severity)
                    .any(|it| format!("{it:?}") == *value),
                _ => case
                    .labels
                    .get(facet)
                    .is_some_and(|own| own.contains(value)),
            });
        cases
            .map(|case| case.id.pr())
            .collect::<std::collections::HashSet<_>>()
            .len()
    };
    let counted = values
        .iter()
        .filter(|(value, _)| !(facet == SEVERITY && *value == "Low" && board.is_low_neutral()));
    let columns: Vec<_> = counted
        .map(|(value, tallies)| (value, tallies, prs(value)))
        .collect();
    let rows = board.scores.rows.iter().map(|row| {
        let link = board.comments(&[&row.condition]);
        let mut all = cells!["Condition" => &*row.condition];
        all.extend(columns.iter().map(|&(value, tallies, prs)| {
            let (tally, rate) = (&tallies[&row.condition], |it| {
                Figure::new(it, Unit::Percent, prs.min(row.cases))
            });
            let cell = if facet == SEVERITY {
                let link = link.severity(&value.to_lowercase()).show(Show::Caught);
                Cell::fraction(
                    tally.tp,
                    tally.tp + tally.missed,
                    rate(tally.recall).linked(link),
                )
            } else {
                rate(tally.f_score).linked(link.label(facet, value)).into()
            };
            (value.clone(), cell)
        }));
        all
    });
    let (measure, why) = match facet {
        SEVERITY => (
            "Recall".to_owned(),
            " A false positive has no golden severity, so this is recall alone.",
        ),
        _ => (board.f_name(), ""),
    };
    let caption = board.caption(&format!("With 95% intervals.{why}"));
    Exhibit::new(
        &board.name(facet),
        &format!("{measure} by {facet}"),
        &caption,
        rows,
    )
    .standing(Standing::Folded)
}
