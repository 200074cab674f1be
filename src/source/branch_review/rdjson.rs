//! A review in reviewdog's diagnostic format. reviewdog posts each message as Markdown.

use serde_json::{Value, json};

use super::{TOOL, file_of, markdown, rule_id};
use crate::model::branch_review::{BranchReview, Level};

pub fn write(review: &BranchReview) -> Value {
    let mut diagnostics = Vec::new();
    for comment in &review.comments {
        let mut location = json!({"path": file_of(comment, review)});
        if let Some(line) = comment.line_number {
            location["range"] = json!({"start": {"line": line}});
        }
        diagnostics.push(json!({
            "message": markdown::body(comment),
            "location": location,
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
