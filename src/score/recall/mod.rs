//! Recall and the figures around it, under the first judge. The same code serves one project and the pool of all.

mod condition;
mod curve;
mod ensembles;
mod trials;

use super::comparisons::{self, Pairing, Planned};
use super::grid::{Grid, Similarities};
use super::sample::GridSample;
use crate::cores;
use crate::metrics::{self, calibration, family};
use crate::model::baseline;
use crate::model::condition::Condition;
use crate::model::estimate::{Calibration, Inference};
use crate::model::evaluation::{ByName, Comparison, Curve, Scores};

type TextMetric = fn(Similarities) -> f64;

const TEXT_METRICS: [(&str, TextMetric); 3] = [
    ("rouge_l", |similarities| similarities.rouge_l),
    ("chrf", |similarities| similarities.chrf),
    ("dice", |similarities| similarities.dice),
];

/// `whole_grids` are the sample's grids with every condition of their projects, whether or not it is to be scored.
pub fn score(
    sample: &GridSample,
    conditions: &[Condition],
    whole_grids: &[&Grid],
    inference: Inference,
) -> Scores {
    let set_ups = comparisons::set_ups(conditions);
    let mut scores = Scores {
        budget: whole_grids.first().and_then(|grid| grid.budget),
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
    // Recipe 1 stores no curve, unless its config asks for a budget.
    if inference == Inference::Corrected || scores.budget.is_some() {
        scores.recall_curve = curves(sample, conditions);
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
    let common = baseline::common(conditions);
    if let Some(baseline) = set_ups.iter().find(|it| Some(it.first_trial()) == common) {
        let unshown = comparisons::unshown_p_values(whole_grids, baseline, conditions);
        let plan = comparisons::plan(conditions);
        scores.baseline = baseline.name.clone();
        scores.comparisons = compare_all_trials(sample, &plan, &unshown, inference);
        compare_first_trials(&mut scores, sample, &plan);
    }
    scores
}

pub fn curves(sample: &GridSample, conditions: &[Condition]) -> ByName<Curve> {
    let curves = cores::map(conditions, |condition| {
        let curve = curve::measure(sample, condition);
        (condition.name().to_owned(), curve)
    });
    curves.into_iter().collect()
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

fn comparison_name(baseline: &str, other: &str) -> String {
    format!("{baseline}_vs_{other}")
}

fn compare_all_trials(
    sample: &GridSample,
    plan: &[Planned],
    unshown: &[f64],
    inference: Inference,
) -> ByName<Comparison> {
    let pairings = cores::map(plan, |Planned { baseline, other }| {
        Pairing::new(sample, baseline, other)
    });
    let tests = cores::map(&pairings, Pairing::test);
    let decisions = family::decide(&tests, unshown, inference);
    cores::each(pairings.len(), |index| {
        pairings[index].compare(&decisions[index])
    })
    .into_iter()
    .map(|comparison| {
        (
            comparison_name(&comparison.baseline, &comparison.condition),
            comparison,
        )
    })
    .collect()
}

fn compare_first_trials(scores: &mut Scores, sample: &GridSample, plan: &[Planned]) {
    let overlaps: Vec<_> = plan
        .iter()
        .map(|Planned { baseline, other }| comparisons::overlap(sample, baseline, other))
        .collect();
    let p_values: Vec<f64> = overlaps
        .iter()
        .map(|overlap| overlap.test.p_value)
        .collect();
    for (mut overlap, adjusted) in overlaps.into_iter().zip(metrics::holm(&p_values)) {
        let name = comparison_name(&overlap.baseline, &overlap.condition);
        if !scores.comparisons[&name].is_primary {
            overlap.test.adjusted_p_value = adjusted;
        }
        scores.mcnemar.insert(name.clone(), overlap.test.clone());
        scores.paired_overlap.insert(name, overlap);
    }
}

#[cfg(test)]
mod tests;
