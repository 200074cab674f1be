//! Case studies: where judge and text similarity disagree, what a condition lost, and misses on the same line.

mod judged;
mod save;

use std::collections::BTreeMap;

pub use judged::{Judged, Judgments};
pub use save::{save, save_study};

use crate::metrics::Reference;
use crate::model::case_studies::{
    Bucket, Candidate, CommentKey, Lost, LostComments, Misses, Nearest, OnTheLine,
    RecallVsSimilarity, Record, SameLine, SameLineAudit, THRESHOLDS,
};
use crate::model::condition::Condition;
use crate::model::evaluation::ByName;
use crate::model::review::Review;
use crate::model::verdict::Verdict;

pub const RECALL_VS_SIMILARITY: &str = "recall_vs_similarity.json";
pub const LOST_COMMENTS: &str = "lost_comments.json";
pub const SAME_LINE_AUDIT: &str = "same_line_no_match_audit.json";

pub fn recall_vs_similarity(judgments: &Judgments) -> RecallVsSimilarity {
    let all_records = by_condition(judgments, |verdicts| {
        verdicts.iter().map(|(it, of)| record(it, of)).collect()
    });
    RecallVsSimilarity {
        project: judgments.project.name.to_owned(),
        thresholds: THRESHOLDS,
        conditions: judgments.condition_names(),
        buckets: all_records
            .iter()
            .map(|(name, all): (_, &Vec<_>)| (name.clone(), buckets(all)))
            .collect(),
        all_records,
    }
}

fn by_condition<T>(
    judgments: &Judgments,
    study: impl Fn(&[(&Judged, &Verdict)]) -> T,
) -> ByName<T> {
    let of = |condition: &Condition| {
        let verdicts = judgments
            .under(condition)
            .flat_map(|it| it.verdicts.iter().map(move |verdict| (it, verdict)));
        (
            condition.name().to_owned(),
            study(&verdicts.collect::<Vec<_>>()),
        )
    };
    judgments.conditions.iter().map(of).collect()
}

/// Each bucket has its most extreme record first.
fn buckets(records: &[Record]) -> BTreeMap<Bucket, Vec<Record>> {
    let filled = |(bucket, direction): (Bucket, f64)| {
        let mut own: Vec<Record> = records
            .iter()
            .filter(|record| record.bucket() == bucket)
            .cloned()
            .collect();
        own.sort_by(|a, b| {
            (direction * a.top_rouge.score).total_cmp(&(direction * b.top_rouge.score))
        });
        (bucket, own)
    };
    [
        (Bucket::A, 1.0),
        (Bucket::B, -1.0),
        (Bucket::C, -1.0),
        (Bucket::D, 1.0),
    ]
    .map(filled)
    .into()
}

fn record(judged: &Judged, verdict: &Verdict) -> Record {
    let (review, text) = (
        &judged.review,
        &judged.case.references[verdict.human_comment_index].body,
    );
    let prepared = Reference::new(text);
    let matched = review
        .comments()
        .find(|(index, _)| Some(*index) == verdict.matched_ai_comment_index);
    Record {
        key: CommentKey::of(&judged.case, verdict.human_comment_index),
        human_text: text.clone(),
        judge_verdict: verdict.verdict,
        matched_ai_comment_index: verdict.matched_ai_comment_index,
        judge_reasoning: verdict.reasoning.clone(),
        matched_ai: matched
            .map(|(_, comment)| comment.into())
            .unwrap_or_default(),
        top_rouge: nearest(review, |text| prepared.rouge_l(text)),
        top_chrf: nearest(review, |text| prepared.chrf(text)),
        n_ai_comments: review.comments().count(),
    }
}

/// Of equal scores, the first.
fn nearest(review: &Review, score: impl Fn(&str) -> f64) -> Nearest {
    let scored = review
        .comments()
        .map(|(index, comment)| (score(&comment.comment), index, comment));
    let best = scored.reduce(|best, next| if next.0 > best.0 { next } else { best });
    best.map(|(score, index, comment)| Nearest {
        score,
        ai_index: Some(index),
        comment: comment.into(),
    })
    .unwrap_or_default()
}

/// The comments that `a` caught and `b` missed. A case that either lacks verdicts for is neither.
pub fn lost_comments(judgments: &Judgments, a: &Condition, b: &Condition) -> LostComments {
    let (mut n_paired, mut lost_cases) = (0, Vec::new());
    for (first, second) in judgments
        .under(a)
        .filter_map(|it| Some((it, judgments.find(b, &it.case.id)?)))
    {
        n_paired += first.verdicts.len();
        for ((caught, missed), reference) in first
            .verdicts
            .iter()
            .zip(&second.verdicts)
            .zip(&first.case.references)
        {
            let side = |judged: &Judged, verdict| {
                (
                    judged.condition.name().to_owned(),
                    record(judged, verdict).into(),
                )
            };
            lost_cases.extend((caught.is_match() && !missed.is_match()).then(|| Lost {
                key: CommentKey::of(&first.case, caught.human_comment_index),
                human_text: reference.body.clone(),
                category: reference.category.clone(),
                dimension: reference.dimension.clone(),
                sides: [side(first, caught), side(second, missed)].into(),
            }));
        }
    }
    LostComments {
        project: judgments.project.name.to_owned(),
        comparison: format!("{}_vs_{}", a.name(), b.name()),
        n_paired,
        n_lost: lost_cases.len(),
        lost_cases,
    }
}

pub fn same_line_audit(judgments: &Judgments) -> SameLineAudit {
    let by_condition = by_condition(judgments, |verdicts| {
        let misses = verdicts.iter().filter(|(_, verdict)| !verdict.is_match());
        let candidates: Vec<_> = misses
            .clone()
            .filter_map(|(judged, verdict)| candidate(judged, verdict))
            .collect();
        SameLine {
            counts: Misses {
                n_no_match: misses.count(),
                n_same_line_candidates: candidates.len(),
            },
            candidates,
        }
    });
    SameLineAudit {
        project: judgments.project.name.to_owned(),
        conditions: judgments.condition_names(),
        pooled: by_condition.values().map(|it| it.counts).sum(),
        by_condition,
    }
}

fn candidate(judged: &Judged, verdict: &Verdict) -> Option<Candidate> {
    let place = (&verdict.human_file, Some(verdict.human_line?));
    let there = judged
        .review
        .comments()
        .filter(|(_, comment)| (&comment.file_path, comment.line_number) == place);
    let there: Vec<_> = there
        .map(|(ai_comment_index, it)| OnTheLine {
            ai_comment_index,
            ai_comment: it.comment.clone(),
        })
        .collect();
    (!there.is_empty()).then(|| Candidate {
        key: CommentKey::of(&judged.case, verdict.human_comment_index),
        human_text: judged.case.references[verdict.human_comment_index]
            .body
            .clone(),
        human_summary: verdict.human_summary.clone(),
        judge_reasoning: verdict.reasoning.clone(),
        same_line_ai_comments: there,
    })
}
