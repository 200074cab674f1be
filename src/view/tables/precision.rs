//! A leaderboard's precision against its recall.

use crate::model::leaderboard::Row;
use crate::view::leaderboard::ProjectLeaderboard;
use crate::view::plot::{Mark, Plot, Point, Scatter};
use crate::view::table::{Columns, Placement, Table};

pub fn table(leaderboard: &ProjectLeaderboard) -> Table {
    let mut columns = Columns::new(&leaderboard.scores.rows);
    columns.add("Condition", |row| &row.condition);
    columns.add("Precision", |row| leaderboard.tally(row).precision());
    columns.add("Recall", |row| leaderboard.tally(row).recall());
    let caption = leaderboard.caption(&format!(
        "With 95% intervals. A curve joins points of equal {}.",
        leaderboard.score_name()
    ));
    Table::new(
        leaderboard.table_name("precision"),
        "Precision against recall",
        columns,
    )
    .with_caption(caption)
    .with_plot(plot(leaderboard))
    .placed(Placement::Subsection)
}

fn plot(leaderboard: &ProjectLeaderboard) -> Plot {
    let point = |row: &Row| {
        let tally = leaderboard.tally(row);
        Point {
            label: row.condition.clone(),
            x: tally.recall(),
            y: tally.precision(),
            mark: Mark::Dot,
        }
    };
    Plot::Scatter(Scatter {
        x_axis: "Recall".to_owned(),
        y_axis: "Precision".to_owned(),
        contours: Some(leaderboard.scores.scoring.ranked_by.beta()),
        points: leaderboard.scores.rows.iter().map(point).collect(),
    })
}
