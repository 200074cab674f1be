//! The judge that goes by rule: it pairs comments with reference comments by their places and their words.

use crate::metrics::defect_match::{Reference, Remark, Rule, Target};
use crate::model::case::{Case, Change};
use crate::model::review::Review;
use crate::model::verdict::{Finding, Judgment, Verdict};
use crate::recipe::verdicts::missed;

pub fn judge(rule: Rule, case: &Case, change: Option<&Change>, review: &Review) -> Judgment {
    let references = case.references.iter().map(|it| Reference {
        path: it.file_path.as_deref(),
        line: it
            .position
            .as_ref()
            .map_or(it.line_number, |position| position.line),
        original_line: it.line_number,
        diff_hunk: it
            .position
            .as_ref()
            .and_then(|position| position.diff_hunk.as_deref()),
        text: &it.body,
    });
    let target = Target::new(
        change.map_or("", |it| &it.diff),
        &references.collect::<Vec<_>>(),
        rule,
    );
    let (numbers, remarks): (Vec<usize>, Vec<Remark>) = review
        .comments()
        .map(|(index, it)| {
            (
                index,
                Remark {
                    path: it.file_path.as_deref(),
                    line: it.line_number,
                    text: &it.comment,
                },
            )
        })
        .unzip();
    let score = target.score(&remarks);
    let verdicts = case
        .references
        .iter()
        .enumerate()
        .map(|(index, reference)| {
            let Some(pair) = score
                .matches
                .iter()
                .find(|it| usize::try_from(it.reference_idx) == Ok(index))
            else {
                return missed(index, reference, "No comment was paired with it.");
            };
            let number = numbers[pair.predicted_idx];
            let reasoning = format!(
                "Paired with comment {number}: location {:.2}, description {:.2}, combined {:.2}.",
                pair.location_similarity, pair.description_similarity, pair.combined_score
            );
            let verdict = missed(index, reference, &reasoning);
            match pair.true_positive() {
                None => verdict,
                Some(_) => Verdict {
                    verdict: Finding::Match,
                    matched_ai_comment_index: Some(number),
                    matched_ai_comment_indices: vec![number],
                    ..verdict
                },
            }
        });
    Judgment {
        verdicts: verdicts.collect(),
        rule: Some(score),
        ..Judgment::default()
    }
}
