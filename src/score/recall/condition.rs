//! The figures of one condition by itself: its recall, how much it says, and what it costs.

use std::collections::{BTreeMap, BTreeSet};

use super::TextMetric;
use crate::metrics::bootstrap;
use crate::model::case::{AuthorKind, ReferenceComment};
use crate::model::condition::Condition;
use crate::model::estimate::Estimate;
use crate::model::evaluation::{Counts, Estimates, Reachable, Recall, Scores, Similarity};
use crate::score::grid::{Cell, GridReference, JudgedReview};
use crate::score::sample::GridSample;

pub struct Figures {
    condition: String,
    counts: Counts,
    reachable: Reachable,
    estimates: Estimates,
    by_category: BTreeMap<String, Recall>,
    by_author_kind: BTreeMap<AuthorKind, Recall>,
}

pub fn measure(sample: &GridSample, condition: &Condition) -> Figures {
    let estimates = estimates(sample, condition);
    Figures {
        condition: condition.name().to_owned(),
        counts: counts(sample, condition),
        reachable: reachable(sample, condition, estimates.reachable_recall),
        estimates,
        by_category: recall_by(sample, condition, |comment| &comment.category),
        by_author_kind: recall_by(sample, condition, |comment| &comment.author_kind),
    }
}

impl Figures {
    pub fn add_to(self, scores: &mut Scores) {
        let name = || self.condition.clone();
        let similarity = Similarity {
            avg_rouge_l: self.estimates.rouge_l.value,
            avg_chrf: self.estimates.chrf.value,
            avg_dice: self.estimates.dice.value,
            n_comments: self.counts.total,
        };
        scores.conditions.push(name());
        scores
            .judge_recall
            .insert(name(), self.estimates.recall.value);
        scores.counts.insert(name(), self.counts);
        scores.reachable_recall.insert(name(), self.reachable);
        scores.non_llm_metrics.insert(name(), similarity);
        scores.estimates.insert(name(), self.estimates);
        scores.per_category_recall.insert(name(), self.by_category);
        scores
            .recall_by_author_kind
            .insert(name(), self.by_author_kind);
    }
}

fn counts(sample: &GridSample, condition: &Condition) -> Counts {
    let mut counts = Counts::default();
    for case in sample.cases() {
        match case.cell(condition) {
            Cell::Failed => counts.failed_cases += 1,
            Cell::NotRun => counts.not_run_cases += 1,
            Cell::Judged(judged) => {
                counts.cases += 1;
                counts.total += case.case.references.len();
                counts.matches += n_caught(judged);
                counts.ai_comments += judged.n_comments();
                counts.matched_ai_comments += judged.judgment.matched().len();
            }
        }
    }
    counts.same_line_no_match = sample
        .references()
        .filter(|reference| is_miss_on_the_same_line(*reference, condition) == Some(true))
        .count();
    counts
}

fn n_caught(judged: &JudgedReview) -> usize {
    let verdicts = judged.judgment.verdicts.iter();
    verdicts.filter(|verdict| verdict.is_match()).count()
}

/// Whether a missed comment had an AI comment on its line. It is `None` for any other comment.
fn is_miss_on_the_same_line(reference: GridReference, condition: &Condition) -> Option<bool> {
    if reference.is_caught(condition)? {
        return None;
    }
    reference.has_ai_comment_on_its_line(condition)
}

fn estimates(sample: &GridSample, condition: &Condition) -> Estimates {
    let share = |holds: fn(GridReference, &Condition) -> Option<bool>| {
        bootstrap::rate(
            &sample.reference_sums(|reference| holds(reference, condition).map(f64::from)),
        )
    };
    let mean_similarity = |metric: TextMetric| {
        bootstrap::mean(
            &sample.reference_sums(|reference| reference.similarities(condition).map(metric)),
        )
    };
    let comments_and_cases = review_sums(sample, condition, |judged| {
        [judged.n_comments() as f64, 1.0]
    });
    let matched_and_all_comments = review_sums(sample, condition, |judged| {
        [
            judged.judgment.matched().len() as f64,
            judged.n_comments() as f64,
        ]
    });
    Estimates {
        recall: share(|reference, condition| reference.is_caught(condition)),
        reachable_recall: share(is_caught_if_reachable),
        rouge_l: mean_similarity(|similarities| similarities.rouge_l),
        chrf: mean_similarity(|similarities| similarities.chrf),
        dice: mean_similarity(|similarities| similarities.dice),
        comments_per_case: bootstrap::mean(&comments_and_cases),
        matched_share: bootstrap::rate(&matched_and_all_comments),
        same_line_share: share(is_miss_on_the_same_line),
        cost_per_case: cost_per(sample, condition, |_| 1),
        cost_per_catch: cost_per(sample, condition, n_caught),
    }
}

/// For each PR, the sums of what `count` gives for its judged reviews.
fn review_sums(
    sample: &GridSample,
    condition: &Condition,
    count: impl Fn(&JudgedReview) -> [f64; 2],
) -> Vec<[f64; 2]> {
    sample.case_sums(|case| case.judged(condition).map(&count))
}

/// The cost of the reviews for each thing that `count` counts. It is unknown if any review's cost is.
fn cost_per(
    sample: &GridSample,
    condition: &Condition,
    count: fn(&JudgedReview) -> usize,
) -> Estimate {
    let cost = |judged: &JudgedReview| judged.review.provenance.cost_usd;
    let mut reviews = sample.cases().filter_map(|case| case.judged(condition));
    if reviews.any(|judged| cost(judged).is_none()) {
        return Estimate::default();
    }
    bootstrap::mean(&review_sums(sample, condition, |judged| {
        [cost(judged).unwrap_or(0.0), count(judged) as f64]
    }))
}

/// A comment counts as reachable unless its case's diff shows that it is not.
fn is_caught_if_reachable(reference: GridReference, condition: &Condition) -> Option<bool> {
    if reference.is_reachable() == Some(false) {
        return None;
    }
    reference.is_caught(condition)
}

fn reachable(sample: &GridSample, condition: &Condition, recall: Estimate) -> Reachable {
    let mut reachable = Reachable {
        reachable_recall: recall.value,
        ..Reachable::default()
    };
    for reference in sample.references() {
        let Some(is_caught) = reference.is_caught(condition) else {
            continue;
        };
        let is_reachable = reference.is_reachable();
        if is_reachable == Some(false) {
            reachable.unreachable_excluded += 1;
            continue;
        }
        reachable.n_reachable += 1;
        if is_caught {
            reachable.matches_reachable += 1;
        }
        if is_reachable.is_none() {
            reachable.n_unchecked += 1;
        }
    }
    reachable
}

/// The recall within each group of reference comments that have the same key.
fn recall_by<K: Ord + Clone>(
    sample: &GridSample,
    condition: &Condition,
    key_of: fn(&ReferenceComment) -> &K,
) -> BTreeMap<K, Recall> {
    let keys: BTreeSet<&K> = sample
        .references()
        .filter(|reference| reference.verdict(condition).is_some())
        .map(|reference| key_of(reference.comment))
        .collect();
    let mut recalls = BTreeMap::new();
    for key in keys {
        let recall = sample.recall(|reference| {
            if key_of(reference.comment) != key {
                return None;
            }
            reference.is_caught(condition)
        });
        recalls.insert(key.clone(), recall);
    }
    recalls
}
