//! Recall and the figures around it, under the first judge. The same code serves one project and the pool of all.

mod condition;
mod ensembles;
mod trials;

use super::comparisons::{self, SetUp};
use super::grid::Similarities;
use super::sample::GridSample;
use crate::cores;
use crate::metrics::{self, calibration};
use crate::model::condition::{Condition, GENERIC};
use crate::model::estimate::Calibration;
use crate::model::evaluation::Scores;

type TextMetric = fn(Similarities) -> f64;

const TEXT_METRICS: [(&str, TextMetric); 3] = [
    ("rouge_l", |similarities| similarities.rouge_l),
    ("chrf", |similarities| similarities.chrf),
    ("dice", |similarities| similarities.dice),
];

pub fn score(sample: &GridSample, conditions: &[Condition]) -> Scores {
    let set_ups = comparisons::set_ups(conditions);
    let mut scores = Scores {
        n_prs: sample.n_prs(),
        n_cases: sample.cases().count(),
        n_reference_comments: sample.references().count(),
        ensembles: ensembles::measure(sample, &set_ups),
        ..Scores::default()
    };
    for figures in cores::map(conditions, |condition| {
        condition::measure(sample, condition)
    }) {
        figures.add_to(&mut scores);
    }
    for set_up in &set_ups {
        if set_up.trials.len() > 1 {
            let noise = trials::measure(sample, &set_up.trials);
            scores.trials.insert(set_up.name.clone(), noise);
        }
    }
    let calibrations = cores::map(&TEXT_METRICS, |(name, metric)| {
        ((*name).to_owned(), calibrate(sample, conditions, *metric))
    });
    scores.threshold_calibration.extend(calibrations);
    compare_with_baseline(&mut scores, sample, &set_ups);
    scores
}

/// How well a text metric predicts the verdicts of all conditions.
fn calibrate(
    sample: &GridSample,
    conditions: &[Condition],
    metric: TextMetric,
) -> Option<Calibration> {
    let verdicts = sample.references_by_pr(|reference| {
        conditions.iter().filter_map(move |condition| {
            let similarity = metric(reference.similarities(condition)?);
            Some((similarity, reference.is_caught(condition)?))
        })
    });
    calibration::calibrate(&verdicts)
}

/// The baseline is `generic`, or without it the first condition.
fn compare_with_baseline(scores: &mut Scores, sample: &GridSample, set_ups: &[SetUp]) {
    let generic = set_ups.iter().find(|set_up| set_up.name == GENERIC);
    let Some(baseline) = generic.or(set_ups.first()) else {
        return;
    };
    scores.baseline = baseline.name.clone();
    let others: Vec<&SetUp> = set_ups
        .iter()
        .filter(|other| other.name != baseline.name)
        .collect();
    let name_of = |other: &str| format!("{}_vs_{other}", baseline.name);

    let compared = cores::map(&others, |other| {
        comparisons::compare_set_ups(sample, baseline, other)
    });
    let p_values: Vec<f64> = compared
        .iter()
        .map(|comparison| comparison.evidence.p_value)
        .collect();
    for (mut comparison, adjusted) in compared.into_iter().zip(metrics::holm(&p_values)) {
        comparison.adjusted_p_value = adjusted;
        let name = name_of(&comparison.condition);
        scores.comparisons.insert(name, comparison);
    }

    let overlaps: Vec<_> = others
        .iter()
        .map(|other| comparisons::overlap(sample, baseline, other))
        .collect();
    let p_values: Vec<f64> = overlaps
        .iter()
        .map(|overlap| overlap.test.p_value)
        .collect();
    for (mut overlap, adjusted) in overlaps.into_iter().zip(metrics::holm(&p_values)) {
        overlap.test.adjusted_p_value = adjusted;
        let name = name_of(&overlap.condition);
        scores.mcnemar.insert(name.clone(), overlap.test.clone());
        scores.paired_overlap.insert(name, overlap);
    }
}

#[cfg(test)]
mod tests;
