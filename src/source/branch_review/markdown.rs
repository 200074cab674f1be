//! A review as Markdown, for a pull request or the summary of a job.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use crate::model::branch_review::{BranchComment, BranchReview};
use crate::source::rule_files::inert;
use crate::view::branch_review::{heading, quote, rule_behind, shown_precedents, summary};
use crate::view::screen::printable;

pub fn write(review: &BranchReview) -> String {
    let mut blocks = Vec::new();
    for comment in &review.comments {
        let place = match comment.file_path {
            Some(_) => code_span(&heading(comment)),
            None => heading(comment),
        };
        blocks.push(format!("### {place} ({})", comment.level.name()));
        if !comment.code.is_empty() {
            let lines = comment
                .code
                .iter()
                .map(|line| format!("{:>4} {}\n", line.number, line.text));
            blocks.push(fenced(&String::from_iter(lines)));
        }
        blocks.push(body(comment));
    }
    blocks.push(inert(&summary(review)));
    blocks.join("\n\n") + "\n"
}

/// A comment's text, and a list of what is behind it.
pub(super) fn body(comment: &BranchComment) -> String {
    let mut blocks = inert_blocks(&comment.comment);
    let mut behind = Vec::new();
    for rule in &comment.rules {
        behind.push(format!("- {}", inert(&rule_behind(rule))));
    }
    for precedent in shown_precedents(comment) {
        let number = precedent.pr_number;
        let name = match &precedent.url {
            Some(url) => format!("[PR {number}](<{url}>)"),
            None => format!("PR {number}"),
        };
        behind.push(format!("- {name}: {}", inert(&quote(precedent))));
    }
    if !behind.is_empty() {
        blocks.push(behind.join("\n"));
    }
    blocks.join("\n\n")
}

/// Code blocks stay code, and lose their language, which could make them a suggestion or a diagram. Each other line
/// becomes a paragraph of plain text.
fn inert_blocks(text: &str) -> Vec<String> {
    let prose = |text: &str| -> Vec<String> {
        let lines = text.lines().filter(|line| !line.trim().is_empty());
        lines.map(inert).collect()
    };
    let mut blocks = Vec::new();
    let mut prose_start = 0;
    let mut code = None;
    for (event, range) in Parser::new(text).into_offset_iter() {
        match (event, &mut code) {
            (Event::Start(Tag::CodeBlock(_)), _) => {
                blocks.extend(prose(&text[prose_start..range.start]));
                code = Some(String::new());
            }
            (Event::Text(lines), Some(code)) => *code += &lines,
            (Event::End(TagEnd::CodeBlock), _) => {
                blocks.push(fenced(&code.take().unwrap_or_default()));
                prose_start = range.end;
            }
            _ => {}
        }
    }
    blocks.extend(prose(&text[prose_start..]));
    blocks
}

/// More backticks than any run in `text` has.
fn ticks_around(text: &str, least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

fn fenced(code: &str) -> String {
    let fence = ticks_around(code, 3);
    format!("{fence}\n{}\n{fence}", printable(code.trim_end()))
}

fn code_span(line: &str) -> String {
    let ticks = ticks_around(line, 1);
    let padding = if line.contains('`') { " " } else { "" };
    format!("{ticks}{padding}{line}{padding}{ticks}")
}
