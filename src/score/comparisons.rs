//! Compares the recall of two reviewers on the reference comments that both were judged on.

use indexmap::IndexMap;

use super::basis::{self, Measured};
use super::control;
use super::grid::{Grid, GridReference};
use super::sample::GridSample;
use crate::metrics::family::{self, Decision, Test};
use crate::metrics::permutation::Trials;
use crate::metrics::{self, difference};
use crate::model::baseline;
use crate::model::basis::{Caveat, Coverage, Sides};
use crate::model::comment_budget::CommentBudget;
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

/// Two set-ups that the results compare.
pub struct Planned {
    pub baseline: SetUp,
    pub other: SetUp,
}

/// Each set-up that has a baseline among these conditions, with that baseline.
pub fn plan(conditions: &[Condition]) -> Vec<Planned> {
    let set_ups = set_ups(conditions);
    let with_baseline = |other: &SetUp| {
        let first_trial = baseline::for_condition(other.first_trial(), conditions)?;
        let mut all = set_ups.iter();
        Some(Planned {
            baseline: all.find(|it| it.trials.contains(first_trial))?.clone(),
            other: other.clone(),
        })
    };
    set_ups.iter().filter_map(with_baseline).collect()
}

/// Whether these two make the primary comparison in each of the grids, of which there must be one.
pub fn is_primary(grids: &[&Grid], first: &Condition, second: &Condition) -> bool {
    let is_its_primary = |grid: &&Grid| {
        let primary = grid.primary.as_ref();
        primary.is_some_and(|primary| primary.is_between(first, second))
    };
    !grids.is_empty() && grids.iter().all(is_its_primary)
}

/// Two reviewers, on the reference comments that every trial of both was judged on.
pub struct Pairing {
    pub baseline: String,
    pub condition: String,
    /// For each comment of each PR, whether each trial caught it. All have the same numbers of trials.
    pub prs: Vec<Vec<Trials<bool>>>,
    pub coverage: Coverage,
    pub has_different_judges: bool,
    pub budget: Option<CommentBudget>,
    /// On the same reference comments, whatever the budget.
    pub recall_over_all_comments: Sides,
    pub is_primary: bool,
    /// It applies if the condition turns out to gain.
    pub control_caveat: Option<Caveat>,
}

/// The share of trials that caught these reference comments with any comment. All must have been judged.
pub fn recall_over_all_comments<'a>(
    judged: impl Iterator<Item = (GridReference<'a>, &'a [Condition])>,
) -> Option<f64> {
    let mut n_caught = 0;
    let mut n_verdicts = 0;
    for (reference, trials) in judged {
        for trial in trials {
            n_verdicts += 1;
            if reference.is_caught_at_all(trial)? {
                n_caught += 1;
            }
        }
    }
    rate(n_caught, n_verdicts)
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
        let over_all_comments = |side: &SetUp| {
            let shared = sample.references().filter(|reference| {
                reference.catches(&baseline.trials).is_some()
                    && reference.catches(&other.trials).is_some()
            });
            recall_over_all_comments(shared.map(|reference| (reference, &side.trials[..])))
        };
        let grids: Vec<&Grid> = sample.cases().map(|case| case.grid).collect();
        let has_control = grids.iter().any(|grid| grid.has_control);
        Self {
            baseline: baseline.name.clone(),
            condition: other.name.clone(),
            prs,
            coverage: basis::coverage(sample.cases(), &baseline.trials, &other.trials),
            has_different_judges,
            budget: grids.first().and_then(|grid| grid.budget),
            recall_over_all_comments: Sides {
                condition: over_all_comments(other),
                baseline: over_all_comments(baseline),
            },
            is_primary: is_primary(&grids, baseline.first_trial(), other.first_trial()),
            control_caveat: control::caveat(
                baseline.first_trial(),
                other.first_trial(),
                has_control,
            ),
        }
    }

    /// The primary comparison was chosen before any result was known, so it stands alone. The others still allow for it.
    fn alone_if_primary(&self, in_family: Decision) -> Decision {
        if self.is_primary {
            family::decide(&[in_family.test], &[], in_family.inference)[0]
        } else {
            in_family
        }
    }

    pub fn test(&self) -> Test {
        let catches: Vec<_> = self.prs.iter().filter_map(|pr| catches(pr)).collect();
        Test::from_catches(&catches)
    }

    /// `decision` is what the pairing's test came to in its family.
    pub fn compare(&self, decision: &Decision) -> Comparison {
        let decision = &self.alone_if_primary(*decision);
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
        control::qualify(
            &mut evidence.conclusion,
            &mut basis,
            self.control_caveat.clone(),
        );
        evidence.smallest_detectable = basis::smallest_detectable(&measured, &basis);
        Comparison {
            baseline: self.baseline.clone(),
            condition: self.condition.clone(),
            baseline_recall: measured.figures.baseline,
            recall: measured.figures.condition,
            budget: self.budget,
            recall_over_all_comments: self.budget.map(|_| self.recall_over_all_comments),
            is_primary: self.is_primary,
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

/// The p-value of each comparison in the grids that a command does not show. `baseline` is that of the command.
///
/// They were tried all the same. Without them, choosing the best of many conditions would make it look significant.
pub fn unshown_p_values(grids: &[&Grid], baseline: &SetUp, shown: &[Condition]) -> Vec<f64> {
    let all = shared_conditions(grids);
    if !baseline.trials.iter().all(|trial| all.contains(trial)) {
        return Vec::new();
    }
    let sample = GridSample::new(grids.iter().flat_map(|grid| grid.cases_under_first_judge()));
    let is_shown = |set_up: &SetUp| set_up.trials.iter().any(|trial| shown.contains(trial));
    let p_value =
        |baseline: &SetUp, other: &SetUp| Pairing::new(&sample, baseline, other).test().p_value;
    if all.iter().any(Condition::is_control) {
        // There are several baselines, so the command's own cannot stand for them.
        return plan(&all)
            .iter()
            .filter(|planned| !(is_shown(&planned.baseline) && is_shown(&planned.other)))
            .map(|planned| p_value(&planned.baseline, &planned.other))
            .collect();
    }
    set_ups(&all)
        .iter()
        .filter(|set_up| !is_shown(set_up))
        .map(|set_up| p_value(baseline, set_up))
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
