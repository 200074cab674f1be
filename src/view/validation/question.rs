//! The screen on which one verdict is rated.

use crate::model::case::place;
use crate::model::diff::Diff;
use crate::model::validation::{Label, Question};

pub const NO_DIFF: &str = "The diff is not at hand.";

/// The reference comment comes last, so that a long review does not push it off the screen.
pub fn screen(
    question: &Question,
    position: usize,
    count: usize,
    diff: Option<&Diff>,
    given: Option<Label>,
) -> String {
    let title = question.title.replace('\n', " ");
    let mut blocks = vec![format!(
        "\n==== {position} of {count}, {}: {title}",
        question.sample
    )];
    for (index, comment) in &question.comments {
        blocks.push(format!(
            "[{index}] {}\n{}",
            place(comment.file_path.as_deref(), comment.line_number),
            quoted(&comment.comment)
        ));
    }
    if question.comments.is_empty() {
        blocks.push("The review has no comments.".to_owned());
    }
    let file = question.reference.file_path.as_deref();
    let line = question.reference.line_number;
    blocks.push(format!("---- Reference comment, {}", place(file, line)));
    blocks.push(excerpt(diff, file, line));
    blocks.push(quoted(&question.reference.body));
    if let Some(label) = given {
        blocks.push(format!("Your verdict so far: {}.", said(label)));
    }
    blocks.join("\n\n") + "\n"
}

pub(super) fn excerpt(diff: Option<&Diff>, file: Option<&str>, line: Option<u64>) -> String {
    let Some(diff) = diff else {
        return NO_DIFF.to_owned();
    };
    let excerpt = file
        .zip(line)
        .and_then(|(file, line)| diff.excerpt(file, line));
    excerpt.unwrap_or_else(|| "It is on no line of the diff.".to_owned())
}

pub fn said(label: Label) -> String {
    match label {
        Label::Match(Some(index)) => format!("caught by [{index}]"),
        Label::Match(None) => "caught".to_owned(),
        Label::NoMatch => "no match".to_owned(),
    }
}

/// Each line gets a margin, so that no comment can pass for a part of the screen.
pub(super) fn quoted(text: &str) -> String {
    text.trim()
        .lines()
        .map(|line| format!("  | {line}").trim_end().to_owned())
        .collect::<Vec<_>>()
        .join("\n")
}
