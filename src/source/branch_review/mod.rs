//! The review of a branch in the formats that other programs read. A model wrote its comments from a stranger's code,
//! so each format keeps them from becoming a link, a mention or markup.

pub mod markdown;
pub mod rdjson;
pub mod sarif;

use crate::model::branch_review::BranchComment;

const TOOL: &str = "ReviewLore";

/// The id of the first rule behind a comment, or else `review`.
fn rule_id(comment: &BranchComment) -> &str {
    comment.rules.first().map_or("review", |rule| &rule.rule.id)
}
