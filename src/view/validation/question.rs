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
    for (index, it) in &question.comments {
        blocks.push(format!(
            "[{index}] {}\n{}",
            place(it.file_path.as_deref(), it.line_number),
            quoted(&it.comment)
        ));
    }
    if question.comments.is_empty() {
        blocks.push("The review has no comments.".to_owned());
    }
    let (file, line) = (
        question.reference.file_path.as_deref(),
        question.reference.line_number,
    );
    blocks.push(format!("---- Reference comment, {}", place(file, line)));
    blocks.push(match diff.map(|diff| diff.excerpt(file?, line?)) {
        Some(Some(excerpt)) => excerpt,
        Some(None) => "It is on no line of the diff.".to_owned(),
        None => NO_DIFF.to_owned(),
    });
    blocks.push(quoted(&question.reference.body));
    blocks.extend(given.map(|label| format!("Your verdict so far: {}.", said(label))));
    blocks.join("\n\n") + "\n"
}

pub fn said(label: Label) -> String {
    match label {
        Label::Match(Some(index)) => format!("caught by [{index}]"),
        Label::Match(None) => "caught".to_owned(),
        Label::NoMatch => "no match".to_owned(),
    }
}

/// Marked, so that no comment can pass for a part of the screen.
fn quoted(text: &str) -> String {
    text.trim()
        .lines()
        .map(|line| format!("  | {line}").trim_end().to_owned())
        .collect::<Vec<_>>()
        .join("\n")
}
