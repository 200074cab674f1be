//! A review in reviewdog's diagnostic format. reviewdog posts each message as Markdown.

use serde_json::{Value, json};

use super::{TOOL, markdown, rule_id};
use crate::model::branch_review::{Anchor, BranchReview, Level};

pub fn write(review: &BranchReview) -> Value {
    let mut diagnostics = Vec::new();
    for comment in &review.comments {
        let Anchor { path, line } = &comment.anchor;
        diagnostics.push(json!({
            "message": markdown::body(comment),
            "location": {"path": path, "range": {"start": {"line": line}}},
            "severity": match comment.level {
                Level::Critical | Level::Major => "ERROR",
                Level::Medium => "WARNING",
                Level::Minor => "INFO",
            },
            "code": {"value": rule_id(comment)},
        }));
    }
    json!({"source": {"name": TOOL}, "diagnostics": diagnostics})
}
