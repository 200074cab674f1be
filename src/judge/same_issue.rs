//! The judge of golden-comment benchmarks: it finds every pair of texts that describe the same issue.
//!
//! The comments are shown in the order of their texts, so the order that a tool gave them in changes no request.

use crate::model::case::ReferenceComment;
use crate::model::judge::Calls;
use crate::model::review::Review;
use crate::model::slot::Scope;
use crate::model::verdict::Verdict;
use crate::recipe::same_issue::SameIssue;
use crate::recipe::verdicts::missed;
use crate::stage::{self, Answered, Halt, Project};

/// What one call compares.
struct Comparison<'a> {
    /// Indices into the case's reference comments.
    references: &'a [usize],
    ai_texts: &'a [&'a str],
}

pub async fn judge(
    project: &Project<'_>,
    scope: &Scope,
    item: &str,
    references: &[ReferenceComment],
    review: &Review,
) -> Result<Answered<Vec<Verdict>>, Halt> {
    let mut reference_order: Vec<usize> = (0..references.len()).collect();
    reference_order.sort_by_key(|index| references[*index].body.trim());
    let mut ai_texts: Vec<&str> = review
        .comments()
        .map(|(_, comment)| comment.comment.trim())
        .collect();
    ai_texts.sort_unstable();
    ai_texts.dedup();

    let calls = project
        .config()
        .judge(scope)
        .map_or(Calls::Review, |judge| judge.calls);
    let comparisons = comparisons(calls, &reference_order, &ai_texts);
    let ask = async |(index, comparison): (usize, &Comparison)| {
        let shown: Vec<ReferenceComment> = comparison
            .references
            .iter()
            .map(|index| references[*index].clone())
            .collect();
        let question = SameIssue::new(&shown, comparison.ai_texts);
        let call_item = match calls {
            Calls::Review => item.to_owned(),
            Calls::Pair => format!("{item}/pair_{}", index + 1),
        };
        project
            .asker
            .ask_in_group(scope, item, &call_item, &question)
            .await
    };
    let answers = stage::all(comparisons.iter().enumerate().map(ask)).await?;

    let answered = Answered::joined(scope.slot(project.name, item), answers);
    Ok(answered.map(|answers| {
        let mut verdicts = Vec::new();
        for (index, reference) in references.iter().enumerate() {
            verdicts.push(missed(index, reference, ""));
        }
        for (comparison, answer) in comparisons.iter().zip(answers) {
            for (index, found) in comparison.references.iter().zip(answer) {
                merge(&mut verdicts[*index], found, comparison.ai_texts, review);
            }
        }
        verdicts
    }))
}

fn comparisons<'a>(
    calls: Calls,
    references: &'a [usize],
    ai_texts: &'a [&'a str],
) -> Vec<Comparison<'a>> {
    match calls {
        Calls::Review => vec![Comparison {
            references,
            ai_texts,
        }],
        Calls::Pair => {
            let mut pairs = Vec::new();
            for references in references.chunks(1) {
                for ai_texts in ai_texts.chunks(1) {
                    pairs.push(Comparison {
                        references,
                        ai_texts,
                    });
                }
            }
            pairs
        }
    }
}

/// Adds what one call found, in the review's own numbering. The reasoning kept is that of the first match, if there is one.
fn merge(verdict: &mut Verdict, found: Verdict, texts: &[&str], review: &Review) {
    let own_numbers = |shown: usize| {
        review
            .comments()
            .filter(move |(_, comment)| comment.comment.trim() == texts[shown])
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
        verdict.verdict = found.verdict;
        verdict.human_summary = found.human_summary;
        verdict.reasoning = found.reasoning;
    }
}
