//! What came out of each scorecard and leaderboard, for the top of the page.

use serde::Serialize;

use crate::model::results::Results;
use crate::view::leaderboard::ProjectLeaderboard;
use crate::view::scorecard::ProjectScorecard;
use crate::view::tables::differences;

#[derive(Serialize)]
pub struct Summary {
    /// The anchor of its table.
    name: String,
    title: String,
    text: String,
    /// The tests behind it, which the page folds away.
    grounds: Vec<String>,
}

pub fn all(results: &Results) -> Vec<Summary> {
    let mut summaries = Vec::new();
    if !results.different_judges.is_empty() {
        // The first sentence says why nothing is pooled, and so does the page's answer.
        let sentences = differences::sentences(results).split_off(1);
        if !sentences.is_empty() {
            summaries.push(Summary {
                name: "differences".to_owned(),
                title: "Differences".to_owned(),
                text: sentences.join(" "),
                grounds: Vec::new(),
            });
        }
    }
    for scorecard in ProjectScorecard::all(results) {
        summaries.push(Summary {
            name: scorecard.table_name("scores"),
            title: scorecard.title(),
            text: format!("{} {}", scorecard.headline(), scorecard.definition()),
            grounds: scorecard.conclusions(),
        });
    }
    for leaderboard in ProjectLeaderboard::all(results) {
        if !leaderboard.scores.method.gives_rule_score() {
            summaries.push(Summary {
                name: leaderboard.table_name("leaderboard"),
                title: leaderboard.title(),
                text: leaderboard.headline(),
                grounds: leaderboard.conclusions(),
            });
        }
    }
    summaries
}
