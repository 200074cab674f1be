//! How far the judges of a project agree, and how the ranking moves between them.

use super::board::Board;
use super::exhibit::{Cell, Exhibit, Standing, cells};
use crate::model::leaderboard::{JudgeAgreement, Row};
use crate::view::leaderboard::agreement;
use crate::view::plot::{Figure, Unit};

pub fn exhibits(project: &str, pairs: &[JudgeAgreement], boards: &[Board]) -> Vec<Exhibit> {
    let [first, _, ..] = boards else {
        return Vec::new();
    };
    let figure = |estimate, unit| Figure::new(estimate, unit, first.scores.n_prs);
    let rows = pairs.iter().map(|it| {
        cells![
            "Judges" => &*it.judges.join(" and "),
            "Verdicts" => it.n_verdicts,
            "Agreement" => figure(it.agreement, Unit::Percent),
            "Kappa" => figure(it.kappa, Unit::Plain(2)),
            "Tau" => Cell::number(it.kendall_tau, Unit::Plain(2)),
        ]
    });
    let caption = format!(
        "A verdict is whether one condition caught one reference comment. {}",
        pairs.iter().map(agreement).collect::<Vec<_>>().join(" ")
    );
    let judges = Exhibit::new(
        &format!("judges-{project}"),
        &format!("The judges of {project}"),
        &caption,
        rows,
    );

    let names: indexmap::IndexSet<_> = boards
        .iter()
        .flat_map(|it| &it.scores.rows)
        .map(|it| &it.condition)
        .collect();
    let rows = names.into_iter().map(|name| {
        let own = boards.iter().map(|board| {
            (
                board,
                board.scores.rows.iter().find(|row| row.condition == *name),
            )
        });
        let ranks = own.clone().filter_map(|(_, row)| row?.rank);
        let moved = ranks
            .clone()
            .max()
            .zip(ranks.clone().min())
            .filter(|_| ranks.count() > 1);
        let mut row = cells!["Condition" => &**name];
        row.extend(own.map(|(board, row)| (board.judge.to_owned(), rank(row))));
        row.extend(
            cells!["Places moved" => Cell::count(moved.map(|(worst, best)| (worst - best) as u64))],
        );
        row
    });
    let caption = format!(
        "Each condition's rank among those that the judge scored, with its {}.",
        first.f_name()
    );
    let ranks = Exhibit::new(
        &format!("ranks-{project}"),
        "Ranks under each judge",
        &caption,
        rows,
    );
    vec![
        judges.standing(Standing::Section(format!("Judges of {project}"))),
        ranks.standing(Standing::Part),
    ]
}

fn rank(row: Option<&Row>) -> Cell {
    let score = row.and_then(|row| row.tally.f_score.value);
    let mut cell = Cell::count(row.and_then(|row| row.rank).map(|rank| rank as u64));
    cell.aside = score
        .map(|score| format!("({})", Unit::Percent.written(score)))
        .unwrap_or_default();
    cell.numbers.push(("_f_score", score));
    cell
}
