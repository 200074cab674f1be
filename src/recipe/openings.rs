//! The comments that open a PR's threads, as the filter and label questions show them.

use serde::Serialize;

use crate::model::case::place;
use crate::model::pull_request::{PullRequest, Thread};

#[derive(Serialize)]
pub struct Opening<'a> {
    index: usize,
    place: String,
    body: &'a str,
}

pub fn openings(pr: &PullRequest) -> Vec<Opening<'_>> {
    let comments = pr.review_threads.iter().filter_map(Thread::opening);
    comments
        .enumerate()
        .map(|(index, comment)| Opening {
            index,
            place: place(comment.file_path.as_deref(), comment.line_number),
            body: comment.body.trim(),
        })
        .collect()
}
