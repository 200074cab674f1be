//! A leaderboard within each value of a facet, such as the language or the severity.

use std::collections::HashSet;

use crate::model::case::Case;
use crate::model::evaluation::ByName;
use crate::model::leaderboard::Tally;
use crate::model::report::Report;
use crate::view::leaderboard::{LinkedTally, ProjectLeaderboard};
use crate::view::table::{Cell, Columns, Fraction, Layout, Placement, Spelling, Table};

const SEVERITY: &str = "severity";

/// One table for each facet.
pub fn tables(leaderboard: &ProjectLeaderboard, layout: Layout) -> Vec<Table> {
    let breakdowns = &leaderboard.scores.breakdowns;
    breakdowns
        .iter()
        .map(|(facet, values)| table(leaderboard, layout, facet, values))
        .collect()
}

fn table(
    leaderboard: &ProjectLeaderboard,
    layout: Layout,
    facet: &str,
    values: &ByName<ByName<Tally>>,
) -> Table {
    // A facet of reference comments says nothing of false positives, so it has no F-score.
    let is_of_comments = values
        .values()
        .flat_map(ByName::values)
        .any(|tally| tally.fp.is_none());
    let is_recall = is_of_comments || leaderboard.is_partial();
    let measure = if is_recall {
        "Recall".to_owned()
    } else {
        leaderboard.score_heading()
    };
    let heading = format!("{measure} by {facet}");

    let mut columns = Columns::new(&leaderboard.scores.rows);
    columns.add(layout.choose(heading.as_str(), "Condition"), |row| {
        &row.condition
    });
    for (value, tallies) in values {
        let is_unscored = facet == SEVERITY && value == "Low" && leaderboard.is_low_neutral();
        if is_unscored && layout.is_report() {
            continue;
        }
        let prs = match layout {
            Layout::Terminal => leaderboard.scores.n_prs,
            Layout::Report(report) => prs_with(report, leaderboard.project, facet, value),
        };
        let column = columns.add(value, |row| {
            let link = leaderboard.link_to_comments(&[&row.condition]);
            let link = if facet == SEVERITY {
                link.severity(&value.to_lowercase())
            } else {
                link.label(facet, value)
            };
            let tally = &tallies[&row.condition];
            let linked = LinkedTally {
                tally,
                prs: prs.min(row.cases),
                link,
            };
            if is_recall {
                Cell::Fraction(Fraction {
                    part: tally.tp,
                    whole: tally.tp + tally.missed,
                    rate: linked.recall(),
                })
            } else {
                Cell::Figure(linked.score())
            }
        });
        column.spell(Spelling::WithoutPercentSign);
    }
    let mut caption = "With 95% intervals.".to_owned();
    if is_of_comments && !leaderboard.is_partial() {
        caption += &format!(" A false positive has no golden {facet}, so this is recall alone.");
    }
    Table::new(leaderboard.table_name(facet), heading, columns)
        .with_label_columns(1)
        .with_caption(leaderboard.caption(&caption))
        .placed(Placement::Folded)
}

/// How many of the project's PRs have a case with this value of the facet.
fn prs_with(report: &Report, project: &str, facet: &str, value: &String) -> usize {
    let mut prs = HashSet::new();
    for reported in report.cases_of(project) {
        if has_value(&reported.case, facet, value) {
            prs.insert(reported.case.id.pr());
        }
    }
    prs.len()
}

fn has_value(case: &Case, facet: &str, value: &String) -> bool {
    if facet == SEVERITY {
        let mut severities = case
            .references
            .iter()
            .filter_map(|reference| reference.severity);
        severities.any(|severity| format!("{severity:?}") == *value)
    } else {
        case.labels()
            .get(facet)
            .is_some_and(|values| values.contains(value))
    }
}
