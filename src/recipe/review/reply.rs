//! Reads a reviewer's reply, in JSON or in the defects format.

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::backend::CHECKOUT;
use crate::model::diff::Diff;
use crate::model::recipe::Recipe;
use crate::model::review::{self, AiComment, Review};
use crate::model::{defects, spelling, taxonomy};
use crate::prompt::answer;
use crate::workspace::text;

pub const LISTS: [&str; 2] = ["inline_comments", "general_comments"];
/// Recipe 2 asks for one list, in order of worth. It also reads the two lists, which a user's template may ask for.
const RANKED_OR_LISTS: [&str; 3] = ["comments", LISTS[0], LISTS[1]];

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
    #[serde(default)]
    based_on: Value,
}

/// Reads a reply in JSON as recipe 1 does.
pub fn read(reply: &str) -> Result<Review, String> {
    read_json(Recipe::One, reply, "")
}

/// A reply without its closing tag may have been cut off, and a defect lost with the rest.
pub fn read_defects(recipe: Recipe, reply: &str, diff: &str) -> Result<Review, String> {
    let is_whole = reply
        .split_once("<review>")
        .is_some_and(|(_, rest)| rest.contains("</review>"));
    if !is_whole {
        return Err("it holds no whole `<review>`".to_owned());
    }
    let text = text::normalized(reply);
    if recipe == Recipe::One {
        return Ok(Review::from_defects(&text, defects::parse(&text)));
    }
    let mut defects = defects::parse_any_spelling(&text);
    for defect in &mut defects {
        defect.path = relative(recipe, &defect.path);
    }
    let mut review = Review::from_defects(&text, defects);
    review::locate(&mut review.inline_comments, &Diff::parse(diff).into_files());
    Ok(review)
}

/// Reads a review of `diff`, and numbers its comments itself. Two empty lists are a valid review.
pub fn read_json(recipe: Recipe, reply: &str, diff: &str) -> Result<Review, String> {
    read_json_based_on(recipe, reply, diff, &[])
}

/// As [`read_json`], for a reviewer that was shown the rules and precedents with these ids. A comment keeps those
/// that it names. An id that the model made up is no evidence, and spoils no comment.
pub fn read_json_based_on(
    recipe: Recipe,
    reply: &str,
    diff: &str,
    shown: &[&str],
) -> Result<Review, String> {
    let answer: Answer = match recipe {
        Recipe::One => answer::parse(reply, &LISTS)?,
        _ => answer::parse(reply, &RANKED_OR_LISTS)?,
    };
    if recipe != Recipe::One && answer.other.get("comments").is_some_and(Value::is_array) {
        return read_ranked(recipe, answer, diff, shown);
    }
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
        review
            .inline_comments
            .push(inline_comment(recipe, index, entry)?);
    }
    for (entry, index) in general.into_iter().zip(inline_count..) {
        review.general_comments.push(general_comment(index, entry)?);
    }
    if recipe != Recipe::One {
        review::locate(&mut review.inline_comments, &Diff::parse(diff).into_files());
    }
    Ok(review)
}

fn read_ranked(
    recipe: Recipe,
    answer: Answer,
    diff: &str,
    shown: &[&str],
) -> Result<Review, String> {
    let lists = [&answer.inline_comments, &answer.general_comments];
    if lists.into_iter().flatten().any(|list| !list.is_empty()) {
        return Err("it has comments outside its list of `comments`".to_owned());
    }
    let entries: Vec<Entry> = serde_path_to_error::deserialize(&answer.other["comments"])
        .map_err(|error| format!("comments{error}"))?;
    let mut comments = Vec::new();
    for (index, entry) in entries.into_iter().enumerate() {
        let named = entry.based_on.as_array().cloned().unwrap_or_default();
        let based_on = shown
            .iter()
            .filter(|id| named.iter().any(|named| named == *id));
        comments.push(AiComment {
            based_on: based_on.map(ToString::to_string).collect(),
            ..ranked_comment(recipe, index, entry)?
        });
    }
    review::locate(&mut comments, &Diff::parse(diff).into_files());
    Ok(Review::from_comments(&comments))
}

/// In the one list, a comment that names no file is a general one.
fn ranked_comment(recipe: Recipe, index: usize, entry: Entry) -> Result<AiComment, String> {
    match &entry.file_path {
        Some(path) if !path.trim().is_empty() => inline_comment(recipe, index, entry),
        _ => general_comment(index, entry),
    }
}

fn inline_comment(recipe: Recipe, index: usize, entry: Entry) -> Result<AiComment, String> {
    let file_path = relative(recipe, entry.file_path.as_deref().unwrap_or_default());
    if file_path.is_empty() {
        return Err(blank_or_unplaced(index));
    }
    let line_number = line(recipe, &entry.line_number);
    let comment = general_comment(index, entry)?;
    Ok(AiComment {
        file_path: Some(file_path),
        line_number: line_number.map_err(|problem| format!("comment {index} {problem}"))?,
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
        span: None,
        dimension: entry
            .dimension
            .map(|name| taxonomy::dimension(&name).map_or(name, str::to_owned)),
        importance: entry
            .importance
            .map(|importance| importance.trim().to_lowercase()),
        comment: entry.comment,
        based_on: Vec::new(),
    })
}

fn blank_or_unplaced(index: usize) -> String {
    format!("comment {index} is blank, or is inline and names no file")
}

/// The path without the checkout's folder.
pub fn relative(recipe: Recipe, path: &str) -> String {
    let path = path.trim();
    let inside = match recipe {
        Recipe::One => path.strip_prefix(CHECKOUT),
        // A quote or `file://` may stand before the folder.
        _ => path.split_once(CHECKOUT).map(|(_, inside)| inside),
    };
    inside
        .map_or(path, |inside| inside.trim_start_matches(['/', '\\']))
        .trim_start_matches("./")
        .to_owned()
}

/// `None` stands for the whole file. An error completes a sentence about the comment.
pub fn line(recipe: Recipe, value: &Value) -> Result<Option<u64>, String> {
    const UNUSABLE: &str = "has no usable line number";
    let in_any_spelling = spelling::line::from_value(value);
    if recipe != Recipe::One {
        return in_any_spelling.map_err(|_| format!("{UNUSABLE}: {value}"));
    }
    let in_digits = match value {
        Value::Null => return Ok(None),
        Value::String(text) => text
            .split('-')
            .next()
            .and_then(|first| first.trim().parse().ok()),
        number => number.as_u64(),
    };
    match in_digits {
        Some(line) => Ok(Some(line)),
        None if in_any_spelling.is_ok() => Err(format!("{UNUSABLE}: only recipe 2 reads {value}")),
        None => Err(format!("{UNUSABLE}: {value}")),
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
    fn one_list_keeps_its_order_of_worth_from_recipe_2_on() {
        let reply = r#"{"comments": [{"file_path": null, "line_number": null, "comment": "No test."},
            {"file_path": "./a.rs", "line_number": 2, "comment": "Leak."}, {"file_path": "", "comment": "Why?"}]}"#;
        let review = read_json(Recipe::Two, reply, "").unwrap();
        let numbered = review.comments().map(|(index, it)| (index, &*it.comment));
        assert_eq!(
            Vec::from_iter(numbered),
            [(1, "Leak."), (0, "No test."), (2, "Why?")]
        );
        assert_eq!(review.inline_comments[0].file_path.as_deref(), Some("a.rs"));
        assert!(read(reply).is_err());

        let is_read = |reply| read_json(Recipe::Two, reply, "").is_ok();
        assert!(is_read(r#"{"comments": []}"#));
        assert!(!is_read(r#"{"comments": null}"#));
        assert!(!is_read(r#"{"comments": [{"comment": " "}]}"#));
        assert!(!is_read(
            r#"{"comments": [], "general_comments": [{"comment": "Lost."}]}"#
        ));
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
