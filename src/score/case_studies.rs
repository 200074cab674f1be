//! The comments behind the scores: where the judge and text similarity disagree, and what a condition lost.

use std::collections::BTreeMap;

use super::comparisons;
use super::grid::{Grid, GridReference};
use crate::error::Result;
use crate::judge::case_studies::require_verdicts;
use crate::metrics::Reference;
use crate::model::case_studies::{
    Bucket, CommentKey, Lost, LostComments, Nearest, Quoted, RecallVsSimilarity, Record, THRESHOLDS,
};
use crate::model::condition::Condition;
use crate::model::evaluation::ByName;
use crate::model::evaluation::paired::Shift;
use crate::model::review::Review;
use crate::review;
use crate::stage::Project;

pub const RECALL_VS_SIMILARITY: &str = "recall_vs_similarity.json";
pub const LOST_COMMENTS: &str = "lost_comments.json";

/// The verdicts that a study is made from.
pub struct Verdicts {
    pub grid: Grid,
    /// Whether every review that should have verdicts has them.
    pub is_complete: bool,
}

/// Fails if there are no verdicts at all, and warns of the reviews that have none.
pub fn load(project: &Project, conditions: &[Condition]) -> Result<Verdicts> {
    let cases = review::cases::cases(project)?;
    let mut failures = Vec::new();
    let grid = Grid::load_verdicts(project, &cases, conditions, &mut failures)?;
    let has_verdicts = grid.cases_under_first_judge().any(|case| {
        conditions
            .iter()
            .any(|condition| case.judged(condition).is_some())
    });
    let lacking: Vec<String> = failures.into_iter().map(|failure| failure.slot).collect();
    require_verdicts(project, conditions, has_verdicts, &lacking)?;
    Ok(Verdicts {
        grid,
        is_complete: lacking.is_empty(),
    })
}

pub fn recall_vs_similarity(grid: &Grid) -> RecallVsSimilarity {
    let mut study = RecallVsSimilarity {
        project: grid.project.clone(),
        thresholds: THRESHOLDS,
        conditions: Vec::new(),
        all_records: ByName::new(),
        buckets: ByName::new(),
    };
    for condition in &grid.conditions {
        let name = condition.name().to_owned();
        let records: Vec<Record> = grid
            .references()
            .filter_map(|reference| record(reference, condition))
            .collect();
        study.conditions.push(name.clone());
        study.buckets.insert(name.clone(), buckets(&records));
        study.all_records.insert(name, records);
    }
    study
}

/// Each bucket has its most extreme record first.
fn buckets(records: &[Record]) -> BTreeMap<Bucket, Vec<Record>> {
    let mut buckets = BTreeMap::new();
    for bucket in [Bucket::A, Bucket::B, Bucket::C, Bucket::D] {
        let mut members: Vec<Record> = records
            .iter()
            .filter(|record| record.bucket() == bucket)
            .cloned()
            .collect();
        members.sort_by(|a, b| {
            let rising = a.top_rouge.score.total_cmp(&b.top_rouge.score);
            match bucket {
                Bucket::A | Bucket::D => rising,
                Bucket::B | Bucket::C => rising.reverse(),
            }
        });
        buckets.insert(bucket, members);
    }
    buckets
}

/// It is `None` if the case was not judged under this condition.
fn record(reference: GridReference, condition: &Condition) -> Option<Record> {
    let judged = reference.case.judged(condition)?;
    let verdict = reference.verdict(condition)?;
    let prepared = Reference::new(&reference.comment.body);
    Some(Record {
        key: CommentKey::new(reference.case.case, reference.index),
        human_text: reference.comment.body.clone(),
        judge_verdict: verdict.verdict,
        matched_ai_comment_index: verdict.matched_ai_comment_index,
        judge_reasoning: verdict.reasoning.clone(),
        matched_ai: judged
            .matched_comment(verdict)
            .map(Quoted::from)
            .unwrap_or_default(),
        top_rouge: nearest(&judged.review, |text| prepared.rouge_l(text)),
        top_chrf: nearest(&judged.review, |text| prepared.chrf(text)),
        n_ai_comments: judged.n_comments(),
    })
}

/// The comment with the highest score. If several have it, the first is taken.
fn nearest(review: &Review, score: impl Fn(&str) -> f64) -> Nearest {
    let mut best = Nearest::default();
    for (index, comment) in review.comments() {
        let score = score(&comment.comment);
        if best.ai_index.is_none() || score > best.score {
            best = Nearest {
                score,
                ai_index: Some(index),
                comment: comment.into(),
            };
        }
    }
    best
}

/// The comments that `baseline` caught and `other` missed, among the cases that both were judged on.
pub fn lost_comments(grid: &Grid, baseline: &Condition, other: &Condition) -> LostComments {
    let mut n_paired = 0;
    let mut lost_cases = Vec::new();
    for reference in grid.references() {
        let Some(paired) = comparisons::pair(reference, baseline, other) else {
            continue;
        };
        n_paired += 1;
        if paired.shift() != Shift::Lost {
            continue;
        }
        let side = |condition: &Condition| {
            Some((
                condition.name().to_owned(),
                record(reference, condition)?.into(),
            ))
        };
        lost_cases.push(Lost {
            key: CommentKey::new(reference.case.case, reference.index),
            human_text: reference.comment.body.clone(),
            category: reference.comment.category.clone(),
            dimension: reference.comment.dimension.clone(),
            sides: [baseline, other].into_iter().filter_map(side).collect(),
        });
    }
    LostComments {
        project: grid.project.clone(),
        comparison: format!("{}_vs_{}", baseline.name(), other.name()),
        n_paired,
        n_lost: lost_cases.len(),
        lost_cases,
    }
}
