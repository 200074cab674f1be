//! Reads a PR of AACR-Bench as a record with our own names for its fields.
//!
//! Its names are no aliases for other files: its `source_commit` is the base, which on a forge is called the target.

use serde_json::{Map, Value, json};

use super::Record;
use crate::error::Result;

const URL: &str = "githubPrUrl";
const PR_FIELDS: [(&str, &str); 4] = [
    (URL, "pr_url"),
    ("source_commit", "base_sha"),
    ("target_commit", "head_sha"),
    ("project_main_language", "language"),
];

/// A value that is no PR of AACR-Bench is read as it is.
pub(super) fn record(place: String, mut value: Value) -> Result<Record> {
    let is_aacr = value.get(URL).is_some() && value["comments"].is_array();
    if is_aacr && let Some(pr) = value.as_object_mut() {
        rename_pr(pr);
    }
    let mut record = Record::new(place, value)?;
    record.is_from_aacr = is_aacr;
    Ok(record)
}

fn rename_pr(pr: &mut Map<String, Value>) {
    for (theirs, ours) in PR_FIELDS {
        rename(pr, theirs, ours);
    }
    if let Some(category) = pr.remove("category") {
        pr.insert("labels".to_owned(), json!({"pr_category": category}));
    }
    let comments = pr["comments"].as_array_mut().into_iter().flatten();
    for comment in comments.filter_map(Value::as_object_mut) {
        rename(comment, "note", "comment");
        let model = comment.remove("source_model").filter(|model| *model != "");
        let writer = match comment
            .remove("is_ai_comment")
            .and_then(|flag| flag.as_bool())
        {
            Some(true) => model.or(Some(json!("a model"))),
            Some(false) => Some(json!("a person")),
            None => model,
        };
        let labels = json!({"context": comment.remove("context"), "written_by": writer});
        comment.insert("labels".to_owned(), labels);
    }
}

fn rename(fields: &mut Map<String, Value>, theirs: &str, ours: &str) {
    if let Some(value) = fields.remove(theirs) {
        fields.insert(ours.to_owned(), value);
    }
}
