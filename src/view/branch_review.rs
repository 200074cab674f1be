//! The review of a branch on a terminal, and the sentences that its other formats share.

use super::daily_rules::{instruction, measurement, origin};
use super::figures::shortened;
use super::wrapped::Wrapped;
use crate::error::counted;
use crate::model::branch_review::{BranchComment, BranchReview};
use crate::model::case::place;
use crate::model::daily_rules::{PastComment, RuleInUse};
use crate::model::disclosure::listed;
use crate::model::rules::one_line;

/// In characters.
const LONGEST_QUOTE: usize = 140;

/// A comment can name many past ones that say the same.
const MOST_PRECEDENTS: usize = 2;

pub fn terminal(review: &BranchReview, width: usize) -> String {
    let mut page = Wrapped::new(width);
    for comment in &review.comments {
        page.line(format!("{}: {}", heading(comment), comment.level.name()));
        let digits = comment
            .code
            .last()
            .map_or(0, |line| line.number.to_string().len());
        for line in &comment.code {
            let mark = if Some(line.number) == comment.line_number {
                '>'
            } else {
                ' '
            };
            page.line(format!("  {mark} {:>digits$} | {}", line.number, line.text));
        }
        page.paragraph("  ", &comment.comment);
        for rule in &comment.rules {
            page.paragraph("  - ", &rule_behind(rule));
        }
        for precedent in shown_precedents(comment) {
            let url = precedent.url.as_deref().unwrap_or_default();
            page.paragraph(
                "  - ",
                &format!("PR {}: {} {url}", precedent.pr_number, quote(precedent)),
            );
        }
        page.gap();
    }
    page.paragraph("", &summary(review));
    page.finish()
}

/// Its file and line, on one line.
pub fn heading(comment: &BranchComment) -> String {
    match &comment.file_path {
        Some(path) => one_line(&place(Some(path), comment.line_number)),
        None => "The whole change".to_owned(),
    }
}

/// `Rule R3 (raised in 5 PRs): Close files.`
pub fn rule_behind(rule: &RuleInUse) -> String {
    format!(
        "Rule {} ({}): {}",
        rule.rule.id,
        origin(rule),
        instruction(rule)
    )
}

pub fn shown_precedents(comment: &BranchComment) -> impl Iterator<Item = &PastComment> {
    comment.precedents.iter().take(MOST_PRECEDENTS)
}

pub fn quote(precedent: &PastComment) -> String {
    format!(
        "\"{}\"",
        shortened(&one_line(&precedent.body), LONGEST_QUOTE)
    )
}

pub fn summary(review: &BranchReview) -> String {
    let mut sentences = vec![what_was_reviewed(review)];
    sentences.extend(unseen(review));
    if !review.files.is_empty() {
        sentences.push(measurement(&review.measurement));
    }
    sentences.join(" ")
}

/// A review is silent on what its model has not seen, and that must not pass for approval.
pub fn unseen(review: &BranchReview) -> Option<String> {
    let files = [review.generated_files.as_slice(), &review.files_left_out].concat();
    if files.is_empty() {
        return None;
    }
    Some(format!(
        "The model was not shown the changes to {}.",
        listed(&files)
    ))
}

fn what_was_reviewed(review: &BranchReview) -> String {
    let since = format!("{} ({})", review.base, review.merge_base.short());
    if review.files.is_empty() {
        return format!("There is nothing to review since {since}.");
    }
    let condition = &review.condition;
    let files = format!(
        "{} changed since {since}",
        counted(review.files.len(), "file")
    );
    let shown = review.comments.len();
    let made = shown + review.comments_beyond_budget;
    if made == 0 {
        format!("{condition} has no comment on the {files}.")
    } else if shown == made {
        format!(
            "{condition} made {} on the {files}.",
            counted(made, "comment")
        )
    } else {
        format!(
            "{condition} made {made} comments on the {files}. The budget is {shown}, and `--all` shows the rest."
        )
    }
}
