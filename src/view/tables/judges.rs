//! How far the judges of a project agree, and how the ranking moves between them.

use indexmap::IndexSet;

use crate::model::leaderboard::{JudgeAgreement, Row};
use crate::view::leaderboard::{ProjectLeaderboard, agreement_sentence, judges_heading};
use crate::view::plot::{Figure, Unit};
use crate::view::table::{Cell, Columns, Placement, Table};

/// `leaderboards` are those of one project. There are tables only if it has several judges.
pub fn tables(leaderboards: &[ProjectLeaderboard], agreements: &[JudgeAgreement]) -> Vec<Table> {
    if leaderboards.len() < 2 {
        return Vec::new();
    }
    vec![agreement(&leaderboards[0], agreements), ranks(leaderboards)]
}

fn agreement(first: &ProjectLeaderboard, agreements: &[JudgeAgreement]) -> Table {
    let project = first.project;
    let prs = first.scores.n_prs;
    let mut columns = Columns::new(agreements);
    columns.add("Judges", |pair| pair.judges.join(" and "));
    columns.add("Verdicts", |pair| pair.n_verdicts);
    columns.add("Agreement", |pair| {
        Figure::new(pair.agreement, Unit::Percent, prs)
    });
    columns.add("Kappa", |pair| Figure::new(pair.kappa, Unit::Plain(2), prs));
    columns.add("Tau", |pair| Cell::Number(pair.kendall_tau, Unit::Plain(2)));
    let sentences: Vec<String> = agreements.iter().map(agreement_sentence).collect();
    let caption = format!(
        "A verdict is whether one condition caught one reference comment. {}",
        sentences.join(" ")
    );
    Table::new(
        format!("judges-{project}"),
        judges_heading(project),
        columns,
    )
    .with_caption(caption)
    .placed(Placement::Section(format!("Judges of {project}")))
}

fn ranks(leaderboards: &[ProjectLeaderboard]) -> Table {
    let conditions: IndexSet<&str> = leaderboards
        .iter()
        .flat_map(|leaderboard| &leaderboard.scores.rows)
        .map(|row| row.condition.as_str())
        .collect();
    let conditions = Vec::from_iter(conditions);
    let mut columns = Columns::new(&conditions);
    columns.add("Condition", |condition| *condition);
    for leaderboard in leaderboards {
        columns.add(leaderboard.judge, |condition| {
            let row = find_row(leaderboard, condition);
            Cell::RankWithScore {
                rank: row.and_then(|row| row.rank),
                score: row.and_then(|row| row.tally.score().value),
                is_recall: leaderboard.is_partial(),
            }
        });
    }
    columns.add("Places moved", |condition| {
        Cell::count(places_moved(leaderboards, condition))
    });
    let first = &leaderboards[0];
    let caption = format!(
        "Each condition's rank among those that the judge scored, with its {}.",
        first.score_name()
    );
    Table::new(
        format!("ranks-{}", first.project),
        "Ranks under each judge",
        columns,
    )
    .with_caption(caption)
    .placed(Placement::Subsection)
}

fn find_row<'a>(leaderboard: &ProjectLeaderboard<'a>, condition: &str) -> Option<&'a Row> {
    leaderboard
        .scores
        .rows
        .iter()
        .find(|row| row.condition == condition)
}

/// `None` unless at least two judges rank the condition.
fn places_moved(leaderboards: &[ProjectLeaderboard], condition: &str) -> Option<usize> {
    let mut ranks: Vec<usize> = leaderboards
        .iter()
        .filter_map(|leaderboard| find_row(leaderboard, condition)?.rank)
        .collect();
    ranks.sort_unstable();
    match ranks[..] {
        [best, .., worst] => Some(worst - best),
        _ => None,
    }
}
