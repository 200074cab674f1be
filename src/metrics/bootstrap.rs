//! 95% intervals by resampling whole PRs, since the comments of one PR are not independent.
//!
//! A PR enters as its sums, such as `[matches, comments]`, and a figure is a function of their totals.

use std::cmp::Ordering;

use super::resamples::{RESAMPLES, resampled_totals};
use super::wilson::{Z, wilson};
use crate::model::estimate::Estimate;

pub(crate) fn totals<const N: usize>(prs: &[[f64; N]]) -> [f64; N] {
    std::array::from_fn(|column| prs.iter().fold(0.0, |sum, pr| sum + pr[column]))
}

fn lexicographic_order<const N: usize>(a: &[f64; N], b: &[f64; N]) -> Ordering {
    for (a, b) in a.iter().zip(b) {
        let order = a.total_cmp(b);
        if order.is_ne() {
            return order;
        }
    }
    Ordering::Equal
}

/// The percentile interval. The order of `prs` makes no difference, and a single PR gives no interval.
pub(crate) fn estimate<const N: usize>(
    prs: &[[f64; N]],
    figure: impl Fn(&[f64; N]) -> Option<f64>,
) -> Estimate {
    let mut prs = prs.to_vec();
    prs.sort_by(lexicographic_order);
    let value = figure(&totals(&prs));
    if value.is_none() || prs.len() < 2 {
        return Estimate {
            value,
            interval: None,
        };
    }
    let sums = resampled_totals(&prs);
    let mut figures: Vec<f64> = (0..RESAMPLES)
        .filter_map(|resample| figure(&std::array::from_fn(|column| sums[column][resample])))
        .collect();
    let tail = RESAMPLES / 40;
    let count = figures.len();
    // A figure can be undefined in a resample, as a cost per catch is without catches. If that
    // happens often enough to fill a 2.5% tail, the interval has no bound.
    let interval = if count > RESAMPLES - tail {
        let mut ranked = |rank| *figures.select_nth_unstable_by(rank, f64::total_cmp).1;
        Some((ranked(tail - 1), ranked(count - tail)))
    } else {
        None
    };
    Estimate { value, interval }
}

pub(crate) fn quotient(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole)
}

/// Estimates a mean, such as comments per case. Each PR is given as `[sum, count]`.
pub(crate) fn mean(prs: &[[f64; 2]]) -> Estimate {
    let counted: Vec<[f64; 2]> = prs.iter().copied().filter(|pr| *pr != [0.0; 2]).collect();
    estimate(&counted, |[sum, count]| quotient(*sum, *count))
}

/// Estimates how often something occurs in a case. Each PR is given as `[occurrences, cases]`.
///
/// If it never occurred, every resample gives 0 and the interval has no width. So we widen it to include the score
/// interval of a Poisson count.
pub(crate) fn count_per_case(prs: &[[f64; 2]]) -> Estimate {
    let [count, cases] = totals(prs);
    let estimate = mean(prs);
    if cases == 0.0 {
        return estimate;
    }
    let centre = count + Z * Z / 2.0;
    let margin = Z * (count + Z * Z / 4.0).sqrt();
    let low = if count == 0.0 { 0.0 } else { centre - margin };
    estimate.widened_to((low / cases, (centre + margin) / cases))
}

/// Estimates a rate. Each PR is given as `[hits, tries]`.
///
/// If nothing was hit, every resample gives 0% and the interval has no width. So we widen it to
/// include the Wilson interval.
pub(crate) fn rate(prs: &[[f64; 2]]) -> Estimate {
    let [hits, tries] = totals(prs);
    let estimate = mean(prs);
    if tries > 0.0 {
        estimate.widened_to(wilson(hits, tries))
    } else {
        estimate
    }
}

impl Estimate {
    /// Gives the interval of a difference over `n` items a least width, if it has an interval.
    ///
    /// If all PRs come out alike, every resample gives the same value. One more item could still have gone either way.
    pub(crate) fn with_least_width(self, n: f64) -> Self {
        let (Some(difference), Some(_)) = (self.value, self.interval) else {
            return self;
        };
        let margin = Z / (n + 2.0);
        self.widened_to((
            (difference - margin).max(-1.0),
            (difference + margin).min(1.0),
        ))
    }

    /// Widens the interval to include the given one, which it takes over if it has none.
    pub(super) fn widened_to(self, (low, high): (f64, f64)) -> Self {
        let interval = match self.interval {
            Some((own_low, own_high)) => (own_low.min(low), own_high.max(high)),
            None => (low, high),
        };
        Self {
            interval: Some(interval),
            ..self
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::metrics::wilson_95;

    #[test]
    fn comments_that_go_together_widen_the_interval() {
        let apart: Vec<[f64; 2]> = (0..100).map(|index| [f64::from(index % 2), 1.0]).collect();
        let together: Vec<[f64; 2]> = (0..10)
            .map(|index| [f64::from(index % 2 * 10), 10.0])
            .collect();
        assert_eq!(
            rate(&apart),
            Estimate {
                value: Some(0.5),
                interval: Some((0.4, 0.61))
            }
        );
        assert_eq!(
            rate(&together),
            Estimate {
                value: Some(0.5),
                interval: Some((0.2, 0.8))
            }
        );
    }

    #[test]
    fn the_order_of_the_prs_makes_no_difference() {
        let mut prs: Vec<[f64; 2]> = (1..20)
            .map(|index| [f64::from(index % 7) / 7.0, f64::from(index)])
            .collect();
        let forwards = mean(&prs);
        prs.reverse();
        assert_eq!(mean(&prs), forwards);
    }

    #[test]
    fn no_sample_is_certain_and_nothing_is_no_rate() {
        assert_eq!(rate(&[[0.0, 2.0], [0.0, 3.0]]).interval, wilson_95(0, 5));
        assert_eq!(rate(&[[3.0, 4.0]]).interval, wilson_95(3, 4));
        assert_eq!(rate(&[[0.0, 0.0]]), Estimate::default());
        assert_eq!(
            mean(&[[1.0, 0.0], [1.0, 2.0]]),
            Estimate {
                value: Some(1.0),
                interval: None
            }
        );
    }

    #[test]
    fn what_never_occurred_could_still_occur() {
        let (low, high) = count_per_case(&[[0.0, 1.0]; 10]).interval.unwrap();
        assert_eq!(low, 0.0);
        crate::metrics::assert_close(high, Z * Z / 10.0);
    }

    proptest! {
        #![proptest_config(crate::metrics::seeded())]

        #[test]
        fn a_rate_lies_in_its_interval_and_that_from_0_to_1(prs in prop::collection::vec((0..4_u8, 1..4_u8), 1..8)) {
            let prs: Vec<[f64; 2]> = prs.iter().map(|(hits, more)| [f64::from(*hits), f64::from(hits + more - 1).max(1.0)]).collect();
            let Estimate { value, interval } = rate(&prs);
            let (value, (low, high)) = (value.unwrap(), interval.unwrap());
            prop_assert!(0.0 <= low && low <= value && value <= high && high <= 1.0, "{low} {value} {high}");
        }
    }
}
