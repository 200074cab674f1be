//! A report's tables and plots. The page shows them, and a paper takes them as files.

mod board;
mod breakdowns;
mod categories;
mod differences;
mod excluded;
pub(super) mod exhibit;
mod formats;
mod judges;
pub(super) mod link;
mod price;
mod recall;
mod scorecard;

pub(super) use self::board::Board;
use self::exhibit::Exhibit;
pub(super) use self::scorecard::Card;
use super::plot::Medium;
use crate::model::report::Report;

/// In the order of the page. One that has no rows is left out.
pub(super) fn exhibits(report: &Report) -> impl Iterator<Item = Exhibit> {
    let all = [
        differences::exhibit,
        recall::by_condition,
        recall::trials,
        recall::ensembles,
        categories::exhibit,
        price::of_recall,
        price::calibration,
    ];
    let ranked = report
        .results
        .projects
        .iter()
        .flat_map(|(project, metrics)| {
            let boards: Vec<Board> = Board::all(&report.results)
                .filter(|it| it.project == project)
                .collect();
            let own = boards.iter().flat_map(|it| {
                [it.ranking(), it.gaps(), it.scatter()]
                    .into_iter()
                    .chain(breakdowns::of(report, it))
            });
            let card = metrics
                .scorecard
                .as_ref()
                .map(|scores| Card { project, scores });
            let scores = card
                .iter()
                .flat_map(|it| [it.ranking()].into_iter().chain(it.details()));
            scores
                .chain(own)
                .chain(judges::exhibits(project, &metrics.judge_agreement, &boards))
                .collect::<Vec<_>>()
        });
    all.into_iter()
        .map(|exhibit| exhibit(report))
        .chain(ranked)
        .filter(|exhibit| !exhibit.rows.is_empty())
}

/// Each file's name and content.
pub fn files(report: &Report) -> impl Iterator<Item = (String, String)> {
    exhibits(report)
        .chain(excluded::exhibit(report))
        .flat_map(|it| {
            let tables = [
                ("md", formats::markdown(&it)),
                ("csv", formats::csv(&it)),
                ("tex", formats::latex(&it)),
            ];
            let plot = it
                .plot
                .as_ref()
                .map(|plot| ("svg", plot.svg(&it.heading, Medium::Paper)));
            tables
                .into_iter()
                .chain(plot)
                .map(move |(extension, content)| (format!("{}.{extension}", it.name), content))
        })
}
