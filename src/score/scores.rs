//! From observations to scores. The same arithmetic serves one project and the pool of all.

use std::collections::{BTreeMap, BTreeSet};

use super::comparisons;
use super::comparisons::SetUp;
use super::observations::{Observed, ObservedCase, Outcome};
use super::sample::Sample;
use crate::cores;
use crate::metrics::{self, bootstrap, calibration};
use crate::model::condition::{Condition, GENERIC};
use crate::model::estimate::Estimate;
use crate::model::evaluation::{Counts, Estimates, Reachable, Recall, Scores, Similarity};
use crate::model::review::Review;
use crate::model::verdict::Judgment;

/// Each with its place among an outcome's similarities.
const TEXT_METRICS: [(&str, usize); 3] = [("rouge_l", 0), ("chrf", 1), ("dice", 2)];

pub fn score(conditions: &[Condition], cases: &[&ObservedCase]) -> Scores {
    let (sample, set_ups) = (
        &Sample::of(cases.iter().copied()),
        comparisons::set_ups(conditions),
    );
    let mut scores = Scores {
        conditions: conditions
            .iter()
            .map(|condition| condition.name().to_owned())
            .collect(),
        n_prs: sample.n_prs(),
        n_cases: cases.len(),
        n_reference_comments: sample.references().count(),
        ensembles: comparisons::ensembles(sample, conditions, &set_ups),
        ..Scores::default()
    };
    let figures = cores::each(conditions.len(), |at| {
        (
            estimates(sample, at),
            recall_by(sample, at, |it| &it.category),
            recall_by(sample, at, |it| &it.author_kind),
        )
    });
    for ((at, name), (estimates, by_category, by_author_kind)) in
        scores.conditions.iter().enumerate().zip(figures)
    {
        let counts = counts(sample, at);
        let [avg_rouge_l, avg_chrf, avg_dice] =
            [estimates.rouge_l, estimates.chrf, estimates.dice].map(|it| it.value);
        let similarity = Similarity {
            avg_rouge_l,
            avg_chrf,
            avg_dice,
            n_comments: counts.total,
        };
        scores
            .judge_recall
            .insert(name.clone(), estimates.recall.value);
        scores.counts.insert(name.clone(), counts);
        scores
            .reachable_recall
            .insert(name.clone(), reachable(sample, at, &estimates));
        scores.non_llm_metrics.insert(name.clone(), similarity);
        scores.estimates.insert(name.clone(), estimates);
        scores.per_category_recall.insert(name.clone(), by_category);
        scores
            .recall_by_author_kind
            .insert(name.clone(), by_author_kind);
    }
    for set_up in set_ups.iter().filter(|set_up| set_up.trials.len() > 1) {
        scores.trials.insert(
            set_up.name.clone(),
            comparisons::trials(sample, &set_up.trials),
        );
    }
    let calibrations = cores::map(&TEXT_METRICS, |(name, metric)| {
        let verdicts = sample.by_reference(|it| {
            Some(
                it.outcomes
                    .iter()
                    .flatten()
                    .filter_map(|it| Some((it.similarities?[*metric], it.is_caught)))
                    .collect::<Vec<_>>(),
            )
        });
        let verdicts: Vec<_> = verdicts.iter().map(|pr| pr.concat()).collect();
        ((*name).to_owned(), calibration::calibrate(&verdicts))
    });
    scores.threshold_calibration.extend(calibrations);
    against_baseline(&mut scores, sample, &set_ups);
    scores
}

fn against_baseline(scores: &mut Scores, sample: &Sample, set_ups: &[SetUp]) {
    let Some(baseline) = set_ups
        .iter()
        .find(|it| it.name == GENERIC)
        .or(set_ups.first())
    else {
        return;
    };
    scores.baseline = baseline.name.clone();
    let others: Vec<&SetUp> = set_ups
        .iter()
        .filter(|other| other.name != baseline.name)
        .collect();
    let compared = cores::map(&others, |other| {
        comparisons::compare(sample, baseline, other)
    });
    let overlaps: Vec<_> = others
        .iter()
        .map(|other| comparisons::overlap(sample, baseline, other))
        .collect();
    let by_pr = metrics::holm(
        &compared
            .iter()
            .map(|it| it.evidence.p_value)
            .collect::<Vec<_>>(),
    );
    let by_comment = metrics::holm(
        &overlaps
            .iter()
            .map(|it| it.test.p_value)
            .collect::<Vec<_>>(),
    );
    for (at, (mut comparison, mut overlap)) in compared.into_iter().zip(overlaps).enumerate() {
        (comparison.adjusted_p_value, overlap.test.adjusted_p_value) = (by_pr[at], by_comment[at]);
        let name = format!("{}_vs_{}", overlap.baseline, overlap.condition);
        scores.comparisons.insert(name.clone(), comparison);
        scores.mcnemar.insert(name.clone(), overlap.test.clone());
        scores.paired_overlap.insert(name, overlap);
    }
}

fn counts(sample: &Sample, at: usize) -> Counts {
    let outcomes = sample.references().filter_map(|it| it.outcomes[at]);
    let judged = sample.cases().filter_map(|case| case.judged[at].as_ref());
    Counts {
        matches: outcomes.clone().filter(|it| it.is_caught).count(),
        total: outcomes.clone().count(),
        cases: judged.clone().count(),
        failed_cases: sample
            .cases()
            .filter(|it| it.judged[at].is_none() && !it.is_not_run[at])
            .count(),
        not_run_cases: sample.cases().filter(|it| it.is_not_run[at]).count(),
        ai_comments: judged
            .clone()
            .map(|(review, _)| review.comments().count())
            .sum(),
        matched_ai_comments: judged.map(|(_, judgment)| judgment.matched().len()).sum(),
        same_line_no_match: outcomes
            .filter(|it| !it.is_caught && it.has_comment_on_its_line)
            .count(),
    }
}

fn estimates(sample: &Sample, at: usize) -> Estimates {
    let share = |see: &dyn Fn(&Observed, Outcome) -> Option<bool>| {
        bootstrap::rate(&sample.reference_sums(|it| see(it, it.outcomes[at]?).map(f64::from)))
    };
    let [rouge_l, chrf, dice] = TEXT_METRICS.map(|(_, metric)| {
        bootstrap::mean(&sample.reference_sums(|it| Some(it.outcomes[at]?.similarities?[metric])))
    });
    let sums = |see: &dyn Fn(&Review, &Judgment) -> [f64; 2]| {
        sample.case_sums(|case| {
            case.judged[at]
                .as_ref()
                .map(|(review, judgment)| see(review, judgment))
        })
    };
    let is_priced = sample
        .cases()
        .flat_map(|case| &case.judged[at])
        .all(|(review, _)| review.provenance.cost_usd.is_some());
    let cost_per = |count: fn(&Judgment) -> usize| match is_priced {
        true => bootstrap::mean(&sums(&|review, judgment| {
            [
                review.provenance.cost_usd.unwrap_or(0.0),
                count(judgment) as f64,
            ]
        })),
        false => Estimate::default(),
    };
    Estimates {
        recall: share(&|_, outcome| Some(outcome.is_caught)),
        reachable_recall: share(&|it, outcome| {
            (it.is_reachable != Some(false)).then_some(outcome.is_caught)
        }),
        rouge_l,
        chrf,
        dice,
        comments_per_case: bootstrap::mean(&sums(&|review, _| {
            [review.comments().count() as f64, 1.0]
        })),
        matched_share: bootstrap::rate(&sums(&|review, judgment| {
            [
                judgment.matched().len() as f64,
                review.comments().count() as f64,
            ]
        })),
        same_line_share: share(&|_, outcome| {
            (!outcome.is_caught).then_some(outcome.has_comment_on_its_line)
        }),
        cost_per_case: cost_per(|_| 1),
        cost_per_catch: cost_per(|judgment| {
            judgment
                .verdicts
                .iter()
                .filter(|verdict| verdict.is_match())
                .count()
        }),
    }
}

fn reachable(sample: &Sample, at: usize, estimates: &Estimates) -> Reachable {
    let judged = sample
        .references()
        .filter_map(|it| Some((it.is_reachable, it.is_caught(at)?)));
    let kept = judged
        .clone()
        .filter(|(is_reachable, _)| *is_reachable != Some(false));
    Reachable {
        reachable_recall: estimates.reachable_recall.value,
        n_reachable: kept.clone().count(),
        unreachable_excluded: judged.clone().count() - kept.clone().count(),
        matches_reachable: kept.filter(|(_, is_caught)| *is_caught).count(),
        n_unchecked: judged
            .filter(|(is_reachable, _)| is_reachable.is_none())
            .count(),
    }
}

fn recall_by<K: Ord + Clone>(
    sample: &Sample,
    at: usize,
    key: fn(&Observed) -> &K,
) -> BTreeMap<K, Recall> {
    let keys: BTreeSet<&K> = sample
        .references()
        .filter(|it| it.outcomes[at].is_some())
        .map(key)
        .collect();
    keys.into_iter()
        .map(|own| {
            (
                own.clone(),
                sample.recall(|it| it.is_caught(at).filter(|_| key(it) == own)),
            )
        })
        .collect()
}

#[cfg(test)]
mod tests;
