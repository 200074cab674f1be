//! Compares the recall of two reviewers on the reference comments that both were judged on.

use indexmap::IndexMap;

use super::basis::{self, Measured};
use super::grid::{Grid, GridReference};
use super::sample::GridSample;
use crate::metrics::family::{Decision, Test};
use crate::metrics::permutation::Trials;
use crate::metrics::{self, difference};
use crate::model::basis::{Caveat, Coverage, Sides};
use crate::model::condition::Condition;
use crate::model::evaluation::paired::{Catches, Paired, ShiftCounts};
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

/// Two reviewers, on the reference comments that every trial of both was judged on.
pub struct Pairing {
    pub baseline: String,
    pub condition: String,
    /// For each comment of each PR, whether each trial caught it. All have the same numbers of trials.
    pub prs: Vec<Vec<Trials<bool>>>,
    pub coverage: Coverage,
    pub has_different_judges: bool,
}

impl Pairing {
    /// Pairs all trials of two set-ups of the same sample.
    pub fn new(sample: &GridSample, baseline: &SetUp, other: &SetUp) -> Self {
        let prs = sample.references_by_pr(|reference| {
            Some(Trials {
                baseline: reference.outcomes(&baseline.trials)?,
                other: reference.outcomes(&other.trials)?,
            })
        });
        let has_different_judges = sample.cases().any(|case| {
            let judge = case.grid.judged_by(baseline.first_trial());
            let mut trials = baseline.trials.iter().chain(&other.trials);
            trials.any(|trial| case.grid.judged_by(trial) != judge)
        });
        Self {
            baseline: baseline.name.clone(),
            condition: other.name.clone(),
            prs,
            coverage: basis::coverage(sample.cases(), &baseline.trials, &other.trials),
            has_different_judges,
        }
    }

    pub fn test(&self) -> Test {
        let catches: Vec<_> = self.prs.iter().filter_map(|pr| catches(pr)).collect();
        Test::from_catches(&catches)
    }

    /// `decision` is what the pairing's test came to in its family.
    pub fn compare(&self, decision: &Decision) -> Comparison {
        let differences: Vec<Vec<i64>> = self
            .prs
            .iter()
            .map(|pr| {
                pr.iter()
                    .map(|comment| paired(comment).difference())
                    .collect()
            })
            .collect();
        let comments: Vec<Paired> = self.prs.iter().flatten().map(paired).collect();
        let scale = comments
            .first()
            .map_or(1, |paired| paired.baseline.trials * paired.other.trials);
        let mut evidence = difference::evidence(&differences, scale as i64, decision);
        let recall = |side: fn(&Paired) -> Catches| {
            rate(
                comments.iter().map(|paired| side(paired).caught).sum(),
                comments.iter().map(|paired| side(paired).trials).sum(),
            )
        };
        let measured = Measured {
            figures: Sides {
                condition: recall(|paired| paired.other),
                baseline: recall(|paired| paired.baseline),
            },
            difference: evidence.difference,
            smallest_detectable: evidence.smallest_detectable,
            coverage: self.coverage,
        };
        let mut basis = basis::explain(&measured, decision);
        if let Some(caveat) = basis::doubt_about_the_comments(&self.coverage, decision) {
            basis.caveats.insert(0, caveat);
        }
        if self.has_different_judges {
            basis.caveats.push(Caveat::DifferentJudges);
        }
        evidence.smallest_detectable = basis::smallest_detectable(&measured, &basis);
        Comparison {
            baseline: self.baseline.clone(),
            condition: self.condition.clone(),
            baseline_recall: measured.figures.baseline,
            recall: measured.figures.condition,
            evidence,
            adjusted_p_value: decision.adjusted_p_value,
            basis: Some(basis),
        }
    }
}

/// How many of a PR's comments each trial caught. It is `None` if the PR has none.
fn catches(comments: &[Trials<bool>]) -> Option<Trials<usize>> {
    let mut sums = comments.first()?.map(|_| 0);
    for comment in comments {
        let all_sums = sums.baseline.iter_mut().chain(&mut sums.other);
        for (sum, &is_caught) in all_sums.zip(comment.all()) {
            *sum += usize::from(is_caught);
        }
    }
    Some(sums)
}

fn paired(comment: &Trials<bool>) -> Paired {
    let count = |outcomes: &[bool]| Catches {
        caught: outcomes.iter().filter(|is_caught| **is_caught).count(),
        trials: outcomes.len(),
    };
    Paired {
        baseline: count(&comment.baseline),
        other: count(&comment.other),
    }
}

/// The conditions that all of the grids have.
pub fn shared_conditions(grids: &[&Grid]) -> Vec<Condition> {
    let mut shared = match grids.first() {
        Some(first) => first.conditions.clone(),
        None => Vec::new(),
    };
    shared.retain(|condition| grids.iter().all(|grid| grid.conditions.contains(condition)));
    shared
}

/// The p-value against the baseline of each set-up of the grids that a command does not show.
///
/// They were tried all the same. Without them, choosing the best of many conditions would make it look significant.
pub fn unshown_p_values(grids: &[&Grid], baseline: &SetUp, shown: &[Condition]) -> Vec<f64> {
    let all = shared_conditions(grids);
    if !baseline.trials.iter().all(|trial| all.contains(trial)) {
        return Vec::new();
    }
    let sample = GridSample::new(grids.iter().flat_map(|grid| grid.cases_under_first_judge()));
    set_ups(&all)
        .iter()
        .filter(|set_up| !set_up.trials.iter().any(|trial| shown.contains(trial)))
        .map(|set_up| Pairing::new(&sample, baseline, set_up).test().p_value)
        .collect()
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
