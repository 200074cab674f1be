//! The review of a branch in the formats that other programs read. A model wrote its comments from a stranger's code,
//! so each format keeps them from becoming a link, a mention or markup.

pub mod markdown;
pub mod rdjson;
pub mod sarif;

use crate::model::branch_review::{BranchComment, BranchReview};

const TOOL: &str = "ReviewLore";

/// Code scanning and reviewdog drop a comment that has no file, so one on the whole change goes to its first file.
fn file_of<'a>(comment: &'a BranchComment, review: &'a BranchReview) -> &'a str {
    let first = review.files.first();
    comment
        .file_path
        .as_ref()
        .or(first)
        .map_or("", String::as_str)
}

/// The id of the first rule behind a comment, or else `review`.
fn rule_id(comment: &BranchComment) -> &str {
    comment.rules.first().map_or("review", |rule| &rule.rule.id)
}
