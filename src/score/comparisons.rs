//! Compares the recall of two reviewers on the reference comments that both were judged on.

use indexmap::IndexMap;

use super::grid::GridReference;
use super::sample::GridSample;
use crate::metrics::{self, difference};
use crate::model::condition::Condition;
use crate::model::evaluation::paired::{Paired, ShiftCounts};
use crate::model::evaluation::{Comparison, McNemar, Overlap, rate};

/// A condition as the config names it, with its trials. It has at least one.
#[derive(Clone, Debug)]
pub struct SetUp {
    pub name: String,
    pub trials: Vec<Condition>,
}

impl SetUp {
    pub fn first_trial(&self) -> &Condition {
        &self.trials[0]
    }
}

pub fn set_ups(conditions: &[Condition]) -> Vec<SetUp> {
    let mut set_ups: IndexMap<&str, SetUp> = IndexMap::new();
    for condition in conditions {
        let set_up = set_ups.entry(condition.set_up()).or_insert_with(|| SetUp {
            name: condition.name().to_owned(),
            trials: Vec::new(),
        });
        set_up.trials.push(condition.clone());
    }
    set_ups.into_values().collect()
}

/// Compares all trials of two set-ups of the same sample.
pub fn compare_set_ups(sample: &GridSample, baseline: &SetUp, other: &SetUp) -> Comparison {
    let prs = sample.references_by_pr(|reference| {
        Some(Paired {
            baseline: reference.catches(&baseline.trials)?,
            other: reference.catches(&other.trials)?,
        })
    });
    compare(&baseline.name, &other.name, &prs)
}

/// `prs` holds the paired comments of each PR. All must have the same numbers of trials.
pub fn compare(baseline: &str, other: &str, prs: &[Vec<Paired>]) -> Comparison {
    let comments = || prs.iter().flatten();
    let differences: Vec<Vec<i64>> = prs
        .iter()
        .map(|pr| pr.iter().map(|paired| paired.difference()).collect())
        .collect();
    let scale = comments()
        .next()
        .map_or(1, |paired| paired.baseline.trials * paired.other.trials);
    let evidence = difference::evidence(&differences, scale as i64);
    Comparison {
        baseline: baseline.to_owned(),
        condition: other.to_owned(),
        baseline_recall: rate(
            comments().map(|paired| paired.baseline.caught).sum(),
            comments().map(|paired| paired.baseline.trials).sum(),
        ),
        recall: rate(
            comments().map(|paired| paired.other.caught).sum(),
            comments().map(|paired| paired.other.trials).sum(),
        ),
        adjusted_p_value: evidence.p_value,
        evidence,
    }
}

/// One comment under two single trials. It is `None` unless both were judged.
pub fn pair(reference: GridReference, baseline: &Condition, other: &Condition) -> Option<Paired> {
    Some(Paired::from_verdicts(
        reference.is_caught(baseline)?,
        reference.is_caught(other)?,
    ))
}

/// Compares the first trials alone, by McNemar's test.
pub fn overlap(sample: &GridSample, baseline: &SetUp, other: &SetUp) -> Overlap {
    let mut shifts = ShiftCounts::default();
    for reference in sample.references() {
        if let Some(paired) = pair(reference, baseline.first_trial(), other.first_trial()) {
            shifts.add(paired);
        }
    }
    let lost = shifts.lost as u64;
    let gained = shifts.gained as u64;
    let n_paired = shifts.total();
    let p_value = metrics::mcnemar_exact(lost, gained);
    Overlap {
        baseline: baseline.name.clone(),
        condition: other.name.clone(),
        both: shifts.both,
        neither: shifts.neither,
        test: McNemar {
            n_complete: n_paired,
            discordant_b: lost,
            discordant_c: gained,
            difference: (n_paired > 0).then(|| (gained as f64 - lost as f64) / n_paired as f64),
            p_value,
            odds_ratio: metrics::odds_ratio(lost, gained),
            adjusted_p_value: p_value,
        },
    }
}
