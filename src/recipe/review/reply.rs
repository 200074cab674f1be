//! Reads a reviewer's reply in JSON.

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::backend::CHECKOUT;
use crate::model::review::{AiComment, Review};
use crate::model::taxonomy;
use crate::prompt::answer;

pub const LISTS: [&str; 2] = ["inline_comments", "general_comments"];

#[derive(Deserialize)]
struct Answer {
    inline_comments: Option<Vec<Entry>>,
    general_comments: Option<Vec<Entry>>,
    #[serde(flatten)]
    other: Map<String, Value>,
}

#[derive(Deserialize)]
struct Entry {
    file_path: Option<String>,
    #[serde(default)]
    line_number: Value,
    dimension: Option<String>,
    importance: Option<String>,
    comment: String,
}

/// Reads a reviewer's reply, and numbers its comments itself. Two empty lists are a valid review.
pub fn read(reply: &str) -> Result<Review, String> {
    let answer: Answer = answer::parse(reply, &LISTS)?;
    let has_both = answer.inline_comments.is_some() && answer.general_comments.is_some();
    let inline = answer.inline_comments.unwrap_or_default();
    let general = answer.general_comments.unwrap_or_default();
    // A list may be left out only where it is plain that no comment is lost with it.
    let has_another_list = answer
        .other
        .values()
        .any(|value| value.as_array().is_some_and(|list| !list.is_empty()));
    if !has_both && (has_another_list || inline.is_empty() && general.is_empty()) {
        return Err("it lacks one of its two lists".to_owned());
    }
    let mut review = Review::default();
    let inline_count = inline.len();
    for (index, entry) in inline.into_iter().enumerate() {
        review.inline_comments.push(inline_comment(index, entry)?);
    }
    for (entry, index) in general.into_iter().zip(inline_count..) {
        review.general_comments.push(general_comment(index, entry)?);
    }
    Ok(review)
}

fn inline_comment(index: usize, entry: Entry) -> Result<AiComment, String> {
    let file_path = relative(entry.file_path.as_deref().unwrap_or_default());
    if file_path.is_empty() {
        return Err(blank_or_unplaced(index));
    }
    let line_number = line(&entry.line_number);
    let comment = general_comment(index, entry)?;
    Ok(AiComment {
        file_path: Some(file_path),
        line_number: line_number
            .ok_or_else(|| format!("comment {index} has no usable line number"))?,
        ..comment
    })
}

/// Any file and line that the entry names are ignored.
fn general_comment(index: usize, entry: Entry) -> Result<AiComment, String> {
    if entry.comment.trim().is_empty() {
        return Err(blank_or_unplaced(index));
    }
    Ok(AiComment {
        index: Some(index),
        file_path: None,
        line_number: None,
        dimension: entry
            .dimension
            .map(|name| taxonomy::dimension(&name).map_or(name, str::to_owned)),
        importance: entry
            .importance
            .map(|importance| importance.trim().to_lowercase()),
        comment: entry.comment,
    })
}

fn blank_or_unplaced(index: usize) -> String {
    format!("comment {index} is blank, or is inline and names no file")
}

/// The path without the checkout's folder.
pub fn relative(path: &str) -> String {
    let path = path.trim();
    path.strip_prefix(CHECKOUT)
        .map_or(path, |inside| inside.trim_start_matches(['/', '\\']))
        .trim_start_matches("./")
        .to_owned()
}

/// `None` if the value is no line number. Null stands for the whole file. Of a range in a string, the first line counts.
pub fn line(value: &Value) -> Option<Option<u64>> {
    match value {
        Value::Null => Some(None),
        Value::String(text) => text.split('-').next()?.trim().parse().ok().map(Some),
        number => number.as_u64().map(Some),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn comments_get_our_numbers_and_relative_paths() {
        let review = read(
            r#"{"general_comments": [{"index": 0, "comment": "No test."}], "inline_comments": [
                {"index": 7, "file_path": "<checkout>/src/a.rs", "line_number": "12-14", "importance": "Major", "dimension": "code defect", "comment": "Leak."}]}"#,
        )
        .unwrap();
        assert_eq!(
            json!([review.inline_comments, review.general_comments]),
            json!([
                [{"index": 0, "file_path": "src/a.rs", "line_number": 12, "dimension": "Code Defect", "importance": "major", "comment": "Leak."}],
                [{"index": 1, "dimension": null, "importance": null, "comment": "No test."}],
            ])
        );
    }

    #[test]
    fn a_missing_list_is_never_read_as_silence() {
        assert!(read(r#"{"general_comments": []}"#).is_err());
        assert!(
            read(
                r#"{"inlineComments": [{"comment": "a"}], "general_comments": [{"comment": "b"}]}"#
            )
            .is_err()
        );
    }

    #[test]
    fn one_bad_comment_spoils_the_answer_and_is_not_dropped() {
        for comment in [
            json!({"file_path": "a", "line_number": 1, "comment": " "}),
            json!({"file_path": "a", "line_number": 1}),
            json!({"line_number": 1, "comment": "x"}),
            json!({"file_path": "a", "line_number": -1, "comment": "x"}),
        ] {
            assert!(
                read(&json!({"inline_comments": [comment]}).to_string()).is_err(),
                "{comment}"
            );
        }
    }
}
