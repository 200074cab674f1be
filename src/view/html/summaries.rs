//! A few sentences on each scorecard and leaderboard, for the top of the page.

use serde::Serialize;

use crate::model::results::Results;
use crate::view::leaderboard::ProjectLeaderboard;
use crate::view::scorecard::ProjectScorecard;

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
    let headline = scorecard.headline();
    let definition = scorecard.definition();
    let text = if headline == answer {
        definition
    } else {
        format!("{headline} {definition}")
    };
    Summary {
        name: scorecard.table_name("scores"),
        title: scorecard.title(),
        text,
    }
}

fn summarize_leaderboard(leaderboard: &ProjectLeaderboard, answer: &str) -> Summary {
    let headline = leaderboard.headline();
    let text = match leaderboard.which_are_apart() {
        Some(gaps) if answer.ends_with(&headline) => gaps,
        gaps => format!("{headline} {}", gaps.unwrap_or_default()),
    };
    Summary {
        name: leaderboard.table_name("leaderboard"),
        title: leaderboard.title(),
        text,
    }
}
