//! The gaps between neighbours on a leaderboard.

use super::differences;
use crate::model::comment_budget::within;
use crate::model::estimate::Inference;
use crate::view::leaderboard::ProjectLeaderboard;
use crate::view::plot::{self, Intervals, Mark, Plot};
use crate::view::table::{Cell, Columns, Layout, Placement, Spelling, Table};

pub fn table(leaderboard: &ProjectLeaderboard, layout: Layout) -> Table {
    let score = leaderboard.score_name();
    let mut columns = Columns::new(&leaderboard.scores.gaps);
    columns.add("Above", |gap| &gap.condition);
    columns.add("Below", |gap| &gap.other);
    if leaderboard.is_in_first_form() {
        columns.add("Apart", |gap| if gap.is_apart { "yes" } else { "no" });
    } else {
        let budget = leaderboard.scores.scoring.budget;
        differences::add_conclusion(&mut columns, &leaderboard.scores.gaps, budget, |gap| {
            leaderboard.statement(gap)
        });
    }
    let gap_heading = layout.choose(
        format!("{} points", leaderboard.score_heading()),
        "Gap".to_owned(),
    );
    columns
        .add(gap_heading, |gap| leaderboard.difference(gap))
        .spell(Spelling::IntervalApart);
    if layout.is_report() {
        columns.add("PRs", |gap| gap.n_prs);
    }
    columns.add("p", |gap| Cell::p_value(gap.p_value));
    columns.add("Holm p", |gap| Cell::p_value(gap.adjusted_p_value));
    let rule = match leaderboard.inference {
        Inference::Uncorrected => {
            "The conclusion goes by p. Holm p allows for the other gaps between neighbours."
        }
        Inference::Corrected => {
            "The conclusion goes by Holm p, which allows for the comparisons of all pairs."
        }
    };
    let caption = leaderboard.caption(&format!(
        "Paired gaps in {score}, in points, over the PRs that both were judged on, with 95% intervals. {rule}"
    ));
    Table::new(
        leaderboard.table_name("gaps"),
        "Gaps between neighbours",
        columns,
    )
    .with_caption(caption)
    .with_plot(plot(leaderboard))
    .placed(Placement::Subsection)
}

fn plot(leaderboard: &ProjectLeaderboard) -> Plot {
    let mut rows = Vec::new();
    for gap in &leaderboard.scores.gaps {
        let label = format!("{} over {}", gap.condition, gap.other);
        let difference = leaderboard.difference(gap);
        if gap.conclusion.is_settled() {
            let word = leaderboard.statement(gap).short_word();
            rows.push(plot::Row::new(label, difference, Mark::Dot).with_remark(word));
        } else {
            rows.push(plot::Row::new(label, difference, Mark::Ring));
        }
    }
    let score = within(&leaderboard.score_name(), leaderboard.scores.scoring.budget);
    let axis = format!("Gap in {score}, in points");
    Plot::Intervals(Intervals::ungrouped(axis, rows))
}
