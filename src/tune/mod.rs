//! Tuning: from collected PRs to a project's review rules.

pub mod categorize;
pub mod consolidate;
pub mod extract;
pub mod filter;
mod fold;
pub mod funnel;
pub mod label;
pub mod partition;
mod screen;
pub mod split;

use serde_json::{Value, json};

use crate::model::case::place;
use crate::model::pull_request::{PullRequest, Thread};

/// The opening comment of each thread, numbered, as the filter and label templates get them.
fn openings(pr: &PullRequest) -> Vec<Value> {
    let comments = pr
        .review_threads
        .iter()
        .filter_map(Thread::opening)
        .enumerate();
    comments
        .map(|(index, comment)| {
            json!({"index": index, "place": place(comment.file_path.as_deref(), comment.line_number), "body": comment.body.trim()})
        })
        .collect()
}
