//! Counts true positives, false positives and misses, and turns them into F-scores and the gaps between those.
//!
//! Counts are passed as arrays, because that is the form in which PRs are summed and resampled.

use std::slice;

use crate::metrics::bootstrap;
use crate::metrics::f_score::{self, Counts};
use crate::metrics::family::Test;
use crate::metrics::permutation::Trials;
use crate::model::basis::{Coverage, Sides};
use crate::model::case::{ReferenceComment, Severity};
use crate::model::condition::Condition;
use crate::model::leaderboard::{RankedBy, Scoring, SeverityRule, Tally};
use crate::score::gaps::Lead;
use crate::score::grid::GridCase;

/// The counts of one case, summed over these trials. It is `None` unless all of them were judged.
pub fn count(case: GridCase, trials: &[Condition], scoring: &Scoring) -> Option<Counts> {
    count_only(case, trials, scoring, |_| true)
}

/// As [`count`], but only the golden comments that are wanted can be caught or missed.
pub fn count_only(
    case: GridCase,
    trials: &[Condition],
    scoring: &Scoring,
    is_wanted: impl Fn(&ReferenceComment) -> bool,
) -> Option<Counts> {
    let ignores_low = scoring.severity == SeverityRule::LowNeutral;
    let mut caught = 0.0;
    let mut unmatched = 0.0;
    let mut missed = 0.0;
    for trial in trials {
        let judged = case.judged(trial)?;
        for (reference, verdict) in case.case.references.iter().zip(&judged.judgment.verdicts) {
            if is_ignored(reference, scoring) || !is_wanted(reference) {
                continue;
            }
            if verdict.is_match() {
                caught += 1.0;
            } else {
                missed += 1.0;
            }
        }
        let matched = judged.judgment.matched();
        for (index, comment) in judged.counted_comments() {
            let is_ignored = ignores_low && comment.importance.as_deref() == Some("low");
            if !is_ignored && !matched.contains(&index) {
                unmatched += 1.0;
            }
        }
    }
    Some([caught, unmatched, missed])
}

fn is_ignored(reference: &ReferenceComment, scoring: &Scoring) -> bool {
    let is_too_low =
        scoring.severity == SeverityRule::LowNeutral && reference.severity == Some(Severity::Low);
    let is_outside = scoring
        .profile
        .is_some_and(|profile| !profile.has(&reference.category));
    is_too_low || is_outside
}

/// The counts of a review that says nothing on the case.
pub fn count_silence(case: GridCase, scoring: &Scoring) -> Counts {
    let references = case.case.references.iter();
    let missed = references.filter(|reference| !is_ignored(reference, scoring));
    [0.0, 0.0, missed.count() as f64]
}

/// The counts of one case in each of these trials. It is `None` unless all of them were judged.
pub fn count_each(case: GridCase, trials: &[Condition], scoring: &Scoring) -> Option<Vec<Counts>> {
    trials
        .iter()
        .map(|trial| count(case, slice::from_ref(trial), scoring))
        .collect()
}

/// `prs` holds the counts of each PR.
pub fn from_sums(prs: &[Counts], ranked_by: RankedBy) -> Tally {
    let [caught, unmatched, missed] = bootstrap::totals(prs);
    let for_precision: Vec<[f64; 2]> = prs
        .iter()
        .map(|&[caught, unmatched, _]| [caught, caught + unmatched])
        .collect();
    let for_recall: Vec<[f64; 2]> = prs
        .iter()
        .map(|&[caught, _, missed]| [caught, caught + missed])
        .collect();
    let (precision, f_score) = match ranked_by {
        RankedBy::FScore { beta } => (
            bootstrap::rate(&for_precision),
            f_score::estimate(prs, beta),
        ),
        RankedBy::Recall => Default::default(),
    };
    Tally {
        tp: caught as usize,
        fp: Some(unmatched as usize),
        missed: missed as usize,
        precision,
        recall: bootstrap::rate(&for_recall),
        f_score,
        is_partial: ranked_by == RankedBy::Recall,
    }
}

/// The counts of two reviewers, on the cases that every trial of both was judged on.
pub struct PairedTallies {
    /// The sums of each PR that has such a case.
    prs: Vec<Trials<Counts>>,
    beta: f64,
}

impl PairedTallies {
    /// `prs` holds the counts of each case of each PR. All must have the same numbers of trials.
    pub fn new(prs: &[Vec<Trials<Counts>>], ranked_by: RankedBy) -> Self {
        Self {
            prs: prs.iter().filter_map(|cases| sum_cases(cases)).collect(),
            beta: ranked_by.beta(),
        }
    }

    /// It leaves out recipe 1's own test, which is slow. [`Self::with_first_test`] adds that.
    pub fn test(&self) -> Test {
        Test::from_scores(&f_score::as_scores(&self.prs, self.beta))
    }

    pub fn with_first_test(&self, test: Test) -> Test {
        Test {
            first_p_value: f_score::p_value(&self.side_by_side(), self.beta),
            ..test
        }
    }

    /// The lead of the side that is not the baseline.
    pub fn lead(&self, condition: &str, baseline: &str, coverage: Coverage) -> Lead {
        let prs = self.side_by_side();
        let [tp, fp, missed, baseline_tp, baseline_fp, baseline_missed] = bootstrap::totals(&prs);
        Lead {
            condition: condition.to_owned(),
            other: baseline.to_owned(),
            figures: Sides {
                condition: f_score::f_score(&[tp, fp, missed], self.beta),
                baseline: f_score::f_score(&[baseline_tp, baseline_fp, baseline_missed], self.beta),
            },
            difference: f_score::difference(&prs, self.beta),
            n_prs: prs.len(),
            coverage,
            is_recall: self.beta.is_infinite(),
        }
    }

    /// For each PR, the other side's counts and then the baseline's. Each is weighted by the opposite side's number
    /// of trials, so that they are on one scale.
    fn side_by_side(&self) -> Vec<[f64; 6]> {
        let weighted = |own: &[Counts], opposite: &[Counts]| {
            bootstrap::totals(own).map(|count| count * opposite.len() as f64)
        };
        let mut prs = Vec::new();
        for pr in &self.prs {
            let [tp, fp, missed] = weighted(&pr.other, &pr.baseline);
            let [baseline_tp, baseline_fp, baseline_missed] = weighted(&pr.baseline, &pr.other);
            prs.push([tp, fp, missed, baseline_tp, baseline_fp, baseline_missed]);
        }
        prs
    }
}

fn sum_cases(cases: &[Trials<Counts>]) -> Option<Trials<Counts>> {
    let mut sums = cases.first()?.map(|_| [0.0; 3]);
    for case in cases {
        let all_sums = sums.baseline.iter_mut().chain(&mut sums.other);
        for (sum, counts) in all_sums.zip(case.all()) {
            *sum = bootstrap::totals(&[*sum, *counts]);
        }
    }
    Some(sums)
}
