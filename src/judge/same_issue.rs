//! The judge of golden-comment benchmarks: it finds every pair of texts that describe the same issue.
//!
//! The comments are shown in the order of their texts, so the order that a tool gave them in changes no request.

use crate::model::case::ReferenceComment;
use crate::model::judge::Calls;
use crate::model::review::Review;
use crate::model::role::Scope;
use crate::model::verdict::Verdict;
use crate::recipe::same_issue::SameIssue;
use crate::recipe::verdicts::missed;
use crate::stage::{self, Answered, Halt, Project};

pub async fn judge(
    project: &Project<'_>,
    scope: &Scope,
    item: &str,
    references: &[ReferenceComment],
    review: &Review,
) -> Result<Answered<Vec<Verdict>>, Halt> {
    let mut golden: Vec<usize> = (0..references.len()).collect();
    golden.sort_by_key(|at| references[*at].body.trim());
    let mut texts: Vec<&str> = review.comments().map(|(_, it)| it.comment.trim()).collect();
    texts.sort_unstable();
    texts.dedup();
    let is_by_pair = project
        .config()
        .judge(scope)
        .is_some_and(|it| it.calls == Calls::Pair);
    let calls: Vec<(&[usize], &[&str])> = match is_by_pair {
        true => golden
            .chunks(1)
            .flat_map(|golden| texts.chunks(1).map(move |text| (golden, text)))
            .collect(),
        false => vec![(&golden, &texts)],
    };
    let ask = async |(number, (golden, texts)): (usize, &(&[usize], &[&str]))| {
        let shown: Vec<ReferenceComment> =
            golden.iter().map(|at| references[*at].clone()).collect();
        let slot_item = if is_by_pair {
            format!("{item}/pair_{}", number + 1)
        } else {
            item.to_owned()
        };
        let question = SameIssue::new(&shown, texts);
        project
            .asker
            .ask_in_group(scope, item, &slot_item, &question)
            .await
    };
    let answers = stage::all(calls.iter().enumerate().map(ask)).await?;
    Ok(
        Answered::joined(scope.slot(project.name, item), answers).map(|answers| {
            let mut verdicts: Vec<Verdict> = references
                .iter()
                .enumerate()
                .map(|(at, it)| missed(at, it, ""))
                .collect();
            for ((golden, texts), found) in calls.iter().zip(answers) {
                golden
                    .iter()
                    .zip(found)
                    .for_each(|(at, found)| merge(&mut verdicts[*at], found, texts, review));
            }
            verdicts
        }),
    )
}

/// Adds what one call found, in the review's own numbering. The reasoning kept is that of the first match, if there is one.
fn merge(verdict: &mut Verdict, found: Verdict, texts: &[&str], review: &Review) {
    let own_numbers = |shown: usize| {
        review
            .comments()
            .filter(move |(_, it)| it.comment.trim() == texts[shown])
            .map(|(index, _)| index)
    };
    verdict
        .matched_ai_comment_indices
        .extend(found.matched().into_iter().flat_map(own_numbers));
    verdict.matched_ai_comment_indices.sort_unstable();
    if verdict.reasoning.is_empty() || found.is_match() && !verdict.is_match() {
        verdict.matched_ai_comment_index = found
            .matched_ai_comment_index
            .and_then(|shown| own_numbers(shown).next());
        (verdict.verdict, verdict.human_summary, verdict.reasoning) =
            (found.verdict, found.human_summary, found.reasoning);
    }
}
