//! A few sentences on each scorecard and leaderboard, for the top of the page.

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
}

/// `answer` is the page's first sentence. A summary does not repeat it.
pub fn all(results: &Results, answer: &str) -> Vec<Summary> {
    let mut summaries = Vec::new();
    if !results.different_judges.is_empty() {
        let mut sentences = differences::sentences(results);
        sentences.retain(|sentence| sentence != answer);
        if !sentences.is_empty() {
            summaries.push(Summary {
                name: "differences".to_owned(),
                title: "Differences".to_owned(),
                text: sentences.join(" "),
            });
        }
    }
    for scorecard in ProjectScorecard::all(results) {
        summaries.push(summarize_scorecard(&scorecard, answer));
    }
    for leaderboard in ProjectLeaderboard::all(results) {
        if !leaderboard.scores.method.gives_rule_score() {
            summaries.push(summarize_leaderboard(&leaderboard, answer));
        }
    }
    summaries
}

fn summarize_scorecard(scorecard: &ProjectScorecard, answer: &str) -> Summary {
    let mut sentences = scorecard.conclusions();
    if sentences.is_empty() && scorecard.headline() != answer {
        sentences.push(scorecard.headline());
    }
    sentences.push(scorecard.definition());
    Summary {
        name: scorecard.table_name("scores"),
        title: scorecard.title(),
        text: sentences.join(" "),
    }
}

fn summarize_leaderboard(leaderboard: &ProjectLeaderboard, answer: &str) -> Summary {
    let mut sentences = leaderboard.conclusions();
    if sentences.is_empty() && !answer.ends_with(&leaderboard.headline()) {
        sentences.push(leaderboard.headline());
    }
    Summary {
        name: leaderboard.table_name("leaderboard"),
        title: leaderboard.title(),
        text: sentences.join(" "),
    }
}
