//! One file for each table of the results. It alone decides which rows the table has and what stands in each cell.

pub mod acted_on;
pub mod authors;
mod baselines;
pub mod breakdowns;
pub mod calibration;
pub mod categories;
mod conditions;
pub mod curve;
pub mod differences;
pub mod ensembles;
pub mod excluded;
pub mod gaps;
mod judges;
pub mod measures;
pub mod misses;
pub mod overlap;
mod precision;
pub mod price;
pub mod ranking;
pub mod recall;
pub mod rule_use;
pub mod scores;
pub mod spend;
pub mod stratified;
pub mod triage;
pub mod trials;

pub use self::conditions::group_heading;
use super::leaderboard::ProjectLeaderboard;
use super::scorecard::ProjectScorecard;
use super::table::{Layout, Table};
use crate::model::report::Report;

/// Which figures the recall and the overlap tables give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    Corrected,
    /// As the original artifact's scripts print: nothing is unreachable, differences are of rounded
    /// percentages, and Holm's family is the projects.
    AsPublished,
}

/// The tables of a report, in the order of the page. A table that has no rows is left out.
pub fn in_report(report: &Report) -> Vec<Table> {
    let results = &report.results;
    let layout = Layout::Report(report);
    let budget = results.budget();
    let mut tables = Vec::new();
    if results.has_history() {
        tables.push(curve::table(results, layout));
    }
    tables.extend([
        differences::table(results, layout).within(budget),
        recall::table(results, layout, Reading::Corrected).within(budget),
        trials::table(results, layout).within(budget),
        ensembles::table(results, layout).within(budget),
        categories::table(results, layout).within(budget),
        price::table(results, layout).within(budget),
        triage::table(results),
        calibration::table(results, layout).within(budget),
    ]);
    for (project, metrics) in &results.projects {
        if let Some(scorecard) = ProjectScorecard::new(project, metrics) {
            tables.push(scores::ranking(&scorecard));
            tables.extend(scores::details(&scorecard));
        }
        let leaderboards = ProjectLeaderboard::in_project(project, metrics);
        for leaderboard in &leaderboards {
            tables.push(ranking::table(leaderboard, layout));
            tables.push(gaps::table(leaderboard, layout));
            if !leaderboard.is_partial() {
                tables.push(precision::table(leaderboard));
            }
            tables.extend(breakdowns::tables(leaderboard, layout));
        }
        tables.extend(judges::tables(
            report,
            &leaderboards,
            &metrics.judge_agreement,
        ));
    }
    if !results.has_history() {
        tables.push(curve::table(results, layout));
    }
    tables.push(misses::table(results).within(budget));
    tables.push(acted_on::table(results));
    tables.push(rule_use::table(results));
    tables.retain(|table| !table.is_empty());
    tables
}
