//! The F-score, and the difference between two of them on the same PRs.

use super::bootstrap::{self, quotient};
use super::random::Random;
use super::wilson::{Z, wilson};
use crate::model::estimate::Estimate;

/// True positives, false positives and false negatives.
pub(crate) type Counts = [f64; 3];

const SWAPS: usize = 9_999;

pub(crate) fn f_score(&[tp, fp, missed]: &Counts, beta: f64) -> Option<f64> {
    let weight = beta * beta;
    quotient(
        (1.0 + weight) * tp,
        (1.0 + weight) * tp + weight * missed + fp,
    )
}

/// It rises with the share of true positives among all three counts, so it has no less doubt than that rate.
pub(crate) fn estimate(prs: &[Counts], beta: f64) -> Estimate {
    let (resampled, [tp, fp, missed]) = (
        bootstrap::estimate(prs, |counts| f_score(counts, beta)),
        bootstrap::totals(prs),
    );
    let missed_share = quotient(missed, fp + missed).unwrap_or(0.5);
    let at = |share: f64| {
        f_score(
            &[
                share,
                (1.0 - share) * (1.0 - missed_share),
                (1.0 - share) * missed_share,
            ],
            beta,
        )
    };
    let shares = resampled.value.map(|_| wilson(tp, tp + fp + missed));
    resampled.at_least(shares.and_then(|(low, high)| at(low).zip(at(high))))
}

fn gap(&[a, b, c, d, e, f]: &[f64; 6], beta: f64) -> Option<f64> {
    Some(f_score(&[a, b, c], beta)? - f_score(&[d, e, f], beta)?)
}

/// Each PR has the counts of the one, and then those of the other.
pub(crate) fn difference(prs: &[[f64; 6]], beta: f64) -> Estimate {
    let resampled = bootstrap::estimate(prs, |counts| gap(counts, beta));
    // PRs that all come out alike resample to one value. As for recall, one comment more could still have gone either way.
    let margin = Z / (bootstrap::totals(prs).iter().sum::<f64>() / 2.0 + 2.0);
    resampled.at_least(
        resampled
            .value
            .filter(|_| resampled.interval.is_some())
            .map(|gap| ((gap - margin).max(-1.0), (gap + margin).min(1.0))),
    )
}

/// Whether the interval of a difference excludes zero. With few PRs it can by chance alone.
pub(crate) fn is_apart(difference: Estimate, prs: usize) -> bool {
    prs >= super::power::FEWEST_PRS
        && difference
            .interval
            .is_some_and(|(low, high)| low > 0.0 || high < 0.0)
}

/// The sign-flip test's form for a figure that is no sum: each PR's two sides are swapped at random.
pub(crate) fn p_value(prs: &[[f64; 6]], beta: f64) -> f64 {
    let (totals, mut random) = (bootstrap::totals(prs), Random::seeded(1));
    let Some(seen) = gap(&totals, beta) else {
        return 1.0;
    };
    let mut moves: Vec<Counts> = prs
        .iter()
        .map(|pr| [pr[3] - pr[0], pr[4] - pr[1], pr[5] - pr[2]])
        .filter(|it| *it != [0.0; 3])
        .collect();
    moves.sort_by(|a, b| a.partial_cmp(b).expect("counts are numbers"));
    let is_as_far = |_: &usize| {
        let [mut x, mut y, mut z] = [0.0; 3];
        for [a, b, c] in &moves {
            // A product, since a branch on a coin is mispredicted half the time.
            let swapped = f64::from(random.below(2) as u8);
            (x, y, z) = (x + swapped * a, y + swapped * b, z + swapped * c);
        }
        let [a, b, c, d, e, f] = totals;
        gap(&[a + x, b + y, c + z, d - x, e - y, f - z], beta)
            .is_none_or(|gap| gap.abs() >= seen.abs() - 1e-12)
    };
    (1 + (0..SWAPS).filter(is_as_far).count()) as f64 / (1 + SWAPS) as f64
}

/// Kendall's tau-b of paired ranks.
pub(crate) fn kendall_tau(ranks: &[[usize; 2]]) -> Option<f64> {
    let pairs = ranks.iter().enumerate().flat_map(|(at, a)| {
        ranks[..at]
            .iter()
            .map(move |b| [0, 1].map(|side| f64::from(a[side].cmp(&b[side]) as i8)))
    });
    let [agreeing, first, second] = bootstrap::totals(
        &pairs
            .map(|[x, y]| [x * y, x * x, y * y])
            .collect::<Vec<_>>(),
    );
    quotient(agreeing, (first * second).sqrt())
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
