//! The F-score, and the difference between two of them on the same PRs.

use super::bootstrap::{self, quotient};
use super::permutation::Trials;
use super::random::Random;
use super::wilson::wilson;
use crate::model::estimate::Estimate;

/// True positives, false positives and false negatives.
pub(crate) type Counts = [f64; 3];

const SWAPS: usize = 9_999;

/// With an infinite `beta` it is the recall, here and in every function below but [`estimate`].
pub(crate) fn f_score(counts: &Counts, beta: f64) -> Option<f64> {
    let (numerator, denominator) = fraction(counts, beta);
    quotient(numerator, denominator)
}

fn fraction(&[tp, fp, missed]: &Counts, beta: f64) -> (f64, f64) {
    if beta.is_infinite() {
        return (tp, tp + missed);
    }
    let weight = beta * beta;
    let numerator = (1.0 + weight) * tp;
    (numerator, numerator + weight * missed + fp)
}

/// The F-score with its interval.
///
/// The score rises with the share of true positives among all three counts, so it is at least as
/// uncertain as that share. We widen the bootstrap interval to include the scores at both ends of
/// the share's Wilson interval.
pub(crate) fn estimate(prs: &[Counts], beta: f64) -> Estimate {
    let resampled = bootstrap::estimate(prs, |counts| f_score(counts, beta));
    if resampled.value.is_none() {
        return resampled;
    }
    let [tp, fp, missed] = bootstrap::totals(prs);
    let missed_share = quotient(missed, fp + missed).unwrap_or(0.5);
    let score_at = |share: f64| {
        let errors = 1.0 - share;
        f_score(
            &[share, errors * (1.0 - missed_share), errors * missed_share],
            beta,
        )
    };
    let (low_share, high_share) = wilson(tp, tp + fp + missed);
    match (score_at(low_share), score_at(high_share)) {
        (Some(low), Some(high)) => resampled.widened_to((low, high)),
        _ => resampled,
    }
}

/// The [`Counts`] of one condition, followed by those of the condition that it is compared with.
type PairedCounts = [f64; 6];

fn sides(&[tp, fp, missed, other_tp, other_fp, other_missed]: &PairedCounts) -> (Counts, Counts) {
    ([tp, fp, missed], [other_tp, other_fp, other_missed])
}

fn gap(first: &Counts, second: &Counts, beta: f64) -> Option<f64> {
    Some(f_score(first, beta)? - f_score(second, beta)?)
}

/// The first condition's F-score minus the second's, with its interval.
pub(crate) fn difference(prs: &[PairedCounts], beta: f64) -> Estimate {
    let resampled = bootstrap::estimate(prs, |counts| {
        let (first, second) = sides(counts);
        gap(&first, &second, beta)
    });
    let (first, second) = sides(&bootstrap::totals(prs));
    let size = |[tp, fp, missed]: Counts| {
        if beta.is_infinite() {
            tp + missed
        } else {
            tp + fp + missed
        }
    };
    resampled.with_least_width((size(first) + size(second)) / 2.0)
}

/// Whether the interval of a difference excludes zero. With few PRs that can happen by chance
/// alone, so it does not count.
pub(crate) fn is_apart(difference: Estimate, prs: usize) -> bool {
    prs >= super::power::FEWEST_PRS && difference.excludes_zero()
}

/// Gives each trial a score on each PR, such that the side with the higher mean has the higher F-score.
///
/// The score is the F-score's numerator, less its denominator times the F-score of all trials together. That last
/// figure does not depend on which trial is whose, so the scores can be given to a permutation test.
pub(crate) fn as_scores(prs: &[Trials<Counts>], beta: f64) -> Vec<Trials<f64>> {
    let all: Vec<Counts> = prs.iter().flat_map(Trials::all).copied().collect();
    let together = f_score(&bootstrap::totals(&all), beta).unwrap_or(0.0);
    let score = |counts: &Counts| {
        let (numerator, denominator) = fraction(counts, beta);
        numerator - together * denominator
    };
    prs.iter().map(|pr| pr.map(score)).collect()
}

/// Recipe 1's permutation test of the difference. It swaps each PR's two sides at random.
pub(crate) fn p_value(prs: &[PairedCounts], beta: f64) -> f64 {
    let (first, second) = sides(&bootstrap::totals(prs));
    let Some(seen) = gap(&first, &second, beta) else {
        return 1.0;
    };
    // Swapping a PR adds its shift to the first condition's counts and takes it from the second's.
    let mut shifts: Vec<Counts> = prs
        .iter()
        .map(|pr| [pr[3] - pr[0], pr[4] - pr[1], pr[5] - pr[2]])
        .filter(|shift| *shift != [0.0; 3])
        .collect();
    shifts.sort_by(|a, b| a.partial_cmp(b).expect("counts are numbers"));

    let mut random = Random::seeded(1);
    let mut as_extreme: usize = 0;
    for _ in 0..SWAPS {
        let [tp, fp, missed] = sum_of_random_half(&shifts, &mut random);
        let swapped_first = [first[0] + tp, first[1] + fp, first[2] + missed];
        let swapped_second = [second[0] - tp, second[1] - fp, second[2] - missed];
        let swapped_gap = gap(&swapped_first, &swapped_second, beta);
        if swapped_gap.is_none_or(|gap| gap.abs() >= seen.abs() - 1e-12) {
            as_extreme += 1;
        }
    }
    (1 + as_extreme) as f64 / (1 + SWAPS) as f64
}

/// Tosses a coin for each shift, and adds up those that it picks.
fn sum_of_random_half(shifts: &[Counts], random: &mut Random) -> Counts {
    let mut sum = [0.0; 3];
    for [tp, fp, missed] in shifts {
        // We multiply by 0 or 1, since a branch on a coin is mispredicted half the time.
        let picked = f64::from(random.below(2) as u8);
        sum[0] += picked * tp;
        sum[1] += picked * fp;
        sum[2] += picked * missed;
    }
    sum
}

/// Kendall's tau-b of paired ranks.
pub(crate) fn kendall_tau(ranks: &[[usize; 2]]) -> Option<f64> {
    let sign = |a: usize, b: usize| f64::from(a.cmp(&b) as i8);
    let mut net_concordant = 0.0;
    let mut untied_in_first = 0.0;
    let mut untied_in_second = 0.0;
    for (index, &[first, second]) in ranks.iter().enumerate() {
        for &[earlier_first, earlier_second] in &ranks[..index] {
            let first_sign = sign(first, earlier_first);
            let second_sign = sign(second, earlier_second);
            net_concordant += first_sign * second_sign;
            untied_in_first += first_sign * first_sign;
            untied_in_second += second_sign * second_sign;
        }
    }
    quotient(net_concordant, (untied_in_first * untied_in_second).sqrt())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn beta_weighs_recall_against_precision() {
        let counts = [6.0, 2.0, 6.0];
        assert_eq!(
            [0.0, 1.0, 2.0].map(|beta| f_score(&counts, beta)),
            [0.75, 0.6, 30.0 / 56.0].map(Some)
        );
        assert_eq!(
            (f_score(&[0.0; 3], 1.0), f_score(&[0.0, 0.0, 2.0], 1.0)),
            (None, Some(0.0))
        );
        assert!(estimate(&[[0.0, 1.0, 1.0]; 3], 1.0).interval.unwrap().1 > 0.3);
    }

    #[test]
    fn swapping_agrees_with_the_exact_test_where_both_apply() {
        // Without false positives, F rises with recall. Eight of nine PRs gain, so the exact p is 20/512.
        let mut prs = vec![[1.0, 0.0, 0.0, 0.0, 0.0, 1.0]; 8];
        prs.push([0.0, 0.0, 1.0, 1.0, 0.0, 0.0]);
        assert!((p_value(&prs, 1.0) - 20.0 / 512.0).abs() < 0.005);
        assert_eq!(p_value(&[[1.0; 6]; 9], 1.0), 1.0);
    }

    proptest::proptest! {
        #![proptest_config(crate::metrics::seeded())]

        #[test]
        fn the_side_with_the_higher_scores_has_the_higher_f_score(
            counts in proptest::collection::vec([[0..4_u8, 0..4_u8, 1..4_u8], [0..4_u8, 0..4_u8, 1..4_u8], [0..4_u8, 0..4_u8, 1..4_u8]], 1..6),
        ) {
            let mut prs = Vec::new();
            for pr in counts {
                let [first, second, other] = pr.map(|counts| counts.map(f64::from));
                prs.push(Trials { baseline: vec![first, second], other: vec![other] });
            }
            let baseline: Vec<Counts> = prs.iter().flat_map(|pr| pr.baseline.clone()).collect();
            let other: Vec<Counts> = prs.iter().flat_map(|pr| pr.other.clone()).collect();
            let gap = gap(&bootstrap::totals(&other), &bootstrap::totals(&baseline), 2.0).unwrap();
            let gain: f64 = as_scores(&prs, 2.0).iter().map(Trials::mean_gain).sum();
            proptest::prop_assert!(gap * gain > 0.0 || (gap.abs() < 1e-9 && gain.abs() < 1e-9), "{gap} {gain}");
        }
    }

    #[test]
    fn prs_that_are_all_alike_still_leave_doubt() {
        let (low, high) = estimate(&[[1.0, 0.0, 1.0]; 8], 1.0).interval.unwrap();
        assert!(low < 0.45 && high > 0.83, "{low} {high}");
        assert!(difference(&[[1.0; 6]; 8], 1.0).interval.unwrap().1 > 0.07);
        let ahead = |prs| {
            is_apart(
                difference(&vec![[2.0, 0.0, 0.0, 0.0, 0.0, 2.0]; prs], 1.0),
                prs,
            )
        };
        assert!(!ahead(5) && ahead(6));
    }

    #[test]
    fn tau_counts_the_pairs_that_keep_their_order() {
        assert_eq!(kendall_tau(&[[1, 1], [2, 3], [3, 2]]), Some(1.0 / 3.0));
        assert_eq!(kendall_tau(&[[1, 1]]), None);
    }
}
