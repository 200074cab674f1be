//! Counts true positives, false positives and misses, and turns them into F-scores and the gaps between those.
//!
//! Counts are passed as arrays, because that is the form in which PRs are summed and resampled.

use crate::metrics::f_score::{self, Counts};
use crate::metrics::{bootstrap, power};
use crate::model::case::{ReferenceComment, Severity};
use crate::model::condition::Condition;
use crate::model::estimate::Conclusion;
use crate::model::leaderboard::{Gap, Scoring, SeverityRule, Tally};
use crate::score::grid::GridCase;

/// The [`Counts`] of one side, followed by those of the other.
pub type PairedCounts = [f64; 6];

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
            let is_ignored = ignores_low && reference.severity == Some(Severity::Low);
            if is_ignored || !is_wanted(reference) {
                continue;
            }
            if verdict.is_match() {
                caught += 1.0;
            } else {
                missed += 1.0;
            }
        }
        let matched = judged.judgment.matched();
        for (index, comment) in judged.review.comments() {
            let is_ignored = ignores_low && comment.importance.as_deref() == Some("low");
            if !is_ignored && !matched.contains(&index) {
                unmatched += 1.0;
            }
        }
    }
    Some([caught, unmatched, missed])
}

/// `prs` holds the counts of each PR.
pub fn from_sums(prs: &[Counts], beta: f64) -> Tally {
    let [caught, unmatched, missed] = bootstrap::totals(prs);
    let for_precision: Vec<[f64; 2]> = prs
        .iter()
        .map(|&[caught, unmatched, _]| [caught, caught + unmatched])
        .collect();
    let for_recall: Vec<[f64; 2]> = prs
        .iter()
        .map(|&[caught, _, missed]| [caught, caught + missed])
        .collect();
    Tally {
        tp: caught as usize,
        fp: Some(unmatched as usize),
        missed: missed as usize,
        precision: bootstrap::rate(&for_precision),
        recall: bootstrap::rate(&for_recall),
        f_score: f_score::estimate(prs, beta),
    }
}

pub fn side_by_side(one: Counts, other: Counts) -> PairedCounts {
    [one[0], one[1], one[2], other[0], other[1], other[2]]
}

/// The F-score of `condition` minus that of `other`. `prs` holds the counts of both for each PR, in that order.
pub fn gap(condition: &str, other: &str, prs: &[PairedCounts], beta: f64) -> Gap {
    let difference = f_score::difference(prs, beta);
    let p_value = f_score::p_value(prs, beta);
    Gap {
        condition: condition.to_owned(),
        other: other.to_owned(),
        n_prs: prs.len(),
        difference,
        is_apart: f_score::is_apart(difference, prs.len()),
        p_value,
        adjusted_p_value: p_value,
        conclusion: Conclusion::from_test(difference.value.unwrap_or(0.0), p_value),
        smallest_detectable: difference
            .interval
            .and_then(|interval| power::detectable_from(interval, prs.len())),
    }
}
