//! AACR-Bench's way of matching: two comments are at the same place, a model finds the same issue in them, and
//! neither has matched another.
//!
//! A place is a file, a side and a range of lines. Our own conditions give one line and no side. An imported review
//! can give a range, with `end_line` or `to_line`.

use super::same_issue;
use crate::model::case::ReferenceComment;
use crate::model::review::{AiComment, Review};
use crate::model::slot::Scope;
use crate::model::span::Span;
use crate::model::verdict::{Finding, Verdict};
use crate::recipe::verdicts::missed;
use crate::stage::{Answered, Halt, Project};

/// Two ranges are at the same place if they overlap, or if one starts this many lines after the other's last.
const GREATEST_DISTANCE: u64 = 1;

/// Where a comment stands, as far as it says.
struct Place<'a> {
    file: Option<&'a str>,
    first_line: Option<u64>,
    span: Span,
}

impl Place<'_> {
    fn lines(&self) -> Option<(u64, u64)> {
        let first = self.first_line?;
        Some((first, self.span.last_line.unwrap_or(first)))
    }

    /// What one of the two does not say is not compared.
    fn is_near(&self, other: &Self) -> bool {
        let are_close = |((first, last), (other_first, other_last)): ((u64, u64), (u64, u64))| {
            first.saturating_sub(other_last) <= GREATEST_DISTANCE
                && other_first.saturating_sub(last) <= GREATEST_DISTANCE
        };
        self.file.zip(other.file).is_none_or(|(a, b)| a == b)
            && self
                .span
                .side
                .zip(other.span.side)
                .is_none_or(|(a, b)| a == b)
            && self.lines().zip(other.lines()).is_none_or(are_close)
    }
}

fn are_at_same_place(reference: &ReferenceComment, comment: &AiComment) -> bool {
    let of_reference = Place {
        file: reference.file_path.as_deref(),
        first_line: reference.line_number,
        span: reference.span.unwrap_or_default(),
    };
    of_reference.is_near(&Place {
        file: comment.file_path.as_deref(),
        first_line: comment.line_number,
        span: comment.span.unwrap_or_default(),
    })
}

/// The model is shown only the comments that have a counterpart at their place, and is not asked if there are none.
pub async fn judge(
    project: &Project<'_>,
    scope: &Scope,
    item: &str,
    references: &[ReferenceComment],
    review: &Review,
) -> Result<Answered<Vec<Verdict>>, Halt> {
    let mut near_comments = Review::default();
    for (index, comment) in review.comments() {
        if references
            .iter()
            .any(|reference| are_at_same_place(reference, comment))
        {
            near_comments.inline_comments.push(AiComment {
                index: Some(index),
                ..comment.clone()
            });
        }
    }
    near_comments
        .inline_comments
        .sort_by_key(|comment| comment.index);

    let mut verdicts = Vec::new();
    let mut near_indices = Vec::new();
    let mut near_references = Vec::new();
    for (index, reference) in references.iter().enumerate() {
        verdicts.push(missed(index, reference, "No comment stands at its place."));
        if review
            .comments()
            .any(|(_, comment)| are_at_same_place(reference, comment))
        {
            near_indices.push(index);
            near_references.push(reference.clone());
        }
    }
    if near_references.is_empty() {
        return Ok(Answered::without_call(
            scope.slot(project.name, item),
            Ok(verdicts),
        ));
    }

    let answered =
        same_issue::judge(project, scope, item, &near_references, &near_comments).await?;
    Ok(answered.map(|by_text| {
        let partners = partners(&near_references, &by_text, &near_comments);
        for ((index, found), partner) in near_indices.into_iter().zip(by_text).zip(partners) {
            verdicts[index] = with_only(found, partner);
            verdicts[index].human_comment_index = index;
        }
        verdicts
    }))
}

/// For each reference comment, the AI comment that it is matched with. Each AI comment, in the review's order, takes
/// the first reference comment that it matches and that is still free.
fn partners(
    references: &[ReferenceComment],
    by_text: &[Verdict],
    review: &Review,
) -> Vec<Option<usize>> {
    let mut partners = vec![None; references.len()];
    for (comment_index, comment) in review.comments() {
        let free = (0..references.len()).find(|&index| {
            partners[index].is_none()
                && by_text[index].matched().contains(&comment_index)
                && are_at_same_place(&references[index], comment)
        });
        if let Some(index) = free {
            partners[index] = Some(comment_index);
        }
    }
    partners
}

fn with_only(mut verdict: Verdict, partner: Option<usize>) -> Verdict {
    if verdict.is_match() && partner.is_none() {
        verdict.verdict = Finding::NoMatch;
        verdict.reasoning =
            "Each comment on the same issue stands elsewhere, or matches another golden comment."
                .to_owned();
    }
    verdict.matched_ai_comment_index = partner;
    verdict.matched_ai_comment_indices = partner.into_iter().collect();
    verdict
}
