//! Exact tests of whether two conditions differ, from what each of their trials scored on each PR.
//!
//! If the conditions were alike, a PR's trials could as well have had each other's labels. Every way to deal the
//! labels is counted, so there is no random number and no smallest p-value.

use super::sign_flip;

/// One value for each trial of the two sides of a comparison.
#[derive(Clone, Debug)]
pub(crate) struct Trials<T> {
    pub baseline: Vec<T>,
    pub other: Vec<T>,
}

impl<T> Trials<T> {
    pub fn map<U>(&self, convert: impl Fn(&T) -> U) -> Trials<U> {
        Trials {
            baseline: self.baseline.iter().map(&convert).collect(),
            other: self.other.iter().map(&convert).collect(),
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &T> {
        self.baseline.iter().chain(&self.other)
    }
}

impl Trials<usize> {
    /// The other side's mean less the baseline's, times both numbers of trials, so that it is a whole number.
    pub fn net_gain(&self) -> i64 {
        let other = self.other.iter().sum::<usize>() * self.baseline.len();
        let baseline = self.baseline.iter().sum::<usize>() * self.other.len();
        other as i64 - baseline as i64
    }
}

impl Trials<f64> {
    /// The other side's mean less the baseline's.
    pub fn mean_gain(&self) -> f64 {
        let mean = |scores: &[f64]| scores.iter().sum::<f64>() / scores.len() as f64;
        mean(&self.other) - mean(&self.baseline)
    }
}

/// The two-sided p-value for counts, such as catches. All PRs must have the same numbers of trials.
///
/// With equal numbers of trials, swapping a PR's two sides is a way to deal the labels, so the sign-flip test is exact.
/// With unequal numbers it is not, and single trials change sides. That test alone would take ten trials that repeat
/// one review for ten pieces of evidence, and settle a comparison on two PRs. So both tests must agree.
pub(crate) fn p_value(prs: &[Trials<usize>]) -> f64 {
    let by_sides = sign_flip_p_value(prs);
    if prs.iter().all(|pr| pr.baseline.len() == pr.other.len()) {
        by_sides
    } else {
        by_sides.max(relabelling_p_value(prs))
    }
}

/// The test that swaps each PR's two sides as wholes.
pub(crate) fn sign_flip_p_value(prs: &[Trials<usize>]) -> f64 {
    let nets: Vec<i64> = prs.iter().map(Trials::net_gain).collect();
    sign_flip::p_value(&nets)
}

/// Twice the smaller tail of the sum of one side's counts, over all ways to deal each PR's trials to the sides.
fn relabelling_p_value(prs: &[Trials<usize>]) -> f64 {
    // `chances[sum]` is the chance that the side with fewer trials has this sum over the PRs so far.
    let mut chances = vec![1.0];
    let mut seen = 0;
    for pr in prs {
        let least = pr.all().copied().min().unwrap_or(0);
        let counts: Vec<usize> = pr.all().map(|count| count - least).collect();
        let fewer = if pr.baseline.len() < pr.other.len() {
            &pr.baseline
        } else {
            &pr.other
        };
        seen += fewer.iter().map(|count| count - least).sum::<usize>();
        chances = convolve(&chances, &chances_of_sums(&counts, fewer.len()));
    }
    let at_most: f64 = chances[..=seen].iter().sum();
    let at_least: f64 = chances[seen..].iter().sum();
    (2.0 * at_most.min(at_least)).min(1.0)
}

/// The chance of each sum, when `drawn` of the counts are drawn at random.
fn chances_of_sums(counts: &[usize], drawn: usize) -> Vec<f64> {
    let largest = counts.iter().copied().max().unwrap_or(0) * drawn;
    // `ways[size][sum]` is the number of sets of the counts so far that have this size and this sum.
    let mut ways = vec![vec![0.0; largest + 1]; drawn + 1];
    ways[0][0] = 1.0;
    for &count in counts {
        for size in (1..=drawn).rev() {
            for sum in count..=largest {
                ways[size][sum] += ways[size - 1][sum - count];
            }
        }
    }
    let all_ways: f64 = ways[drawn].iter().sum();
    ways[drawn].iter().map(|ways| ways / all_ways).collect()
}

/// The chances of the sum of two independent counts.
fn convolve(first: &[f64], second: &[f64]) -> Vec<f64> {
    let mut chances = vec![0.0; first.len() + second.len() - 1];
    for (shift, &weight) in second.iter().enumerate() {
        if weight == 0.0 {
            continue;
        }
        for (chance, earlier) in chances[shift..].iter_mut().zip(first) {
            *chance += earlier * weight;
        }
    }
    chances
}

/// The two-sided p-value for scores that are not whole numbers.
///
/// They are rounded to steps and tested as counts. The rounding does not look at the labels, so the test stays exact.
pub(crate) fn p_value_of_scores(prs: &[Trials<f64>]) -> f64 {
    let least = |pr: &Trials<f64>| pr.all().copied().fold(f64::INFINITY, f64::min);
    let mut widest: f64 = 0.0;
    for pr in prs {
        let most = pr.all().copied().fold(f64::NEG_INFINITY, f64::max);
        widest = widest.max(most - least(pr));
    }
    if widest < 1e-12 {
        return 1.0;
    }
    // The work grows with the steps and the square of the PRs. With many PRs the rounding errors cancel anyway.
    let steps = (10_000 / prs.len()).clamp(32, 256) as f64;
    let mut counts = Vec::new();
    for pr in prs {
        let least = least(pr);
        counts.push(pr.map(|score| ((score - least) / widest * steps).round() as usize));
    }
    let gain: f64 = prs.iter().map(Trials::mean_gain).sum();
    let rounded_gain: i64 = counts.iter().map(Trials::net_gain).sum();
    // If rounding has turned the difference round, the test would speak for the wrong side.
    if gain * rounded_gain as f64 <= 0.0 {
        return 1.0;
    }
    p_value(&counts)
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::metrics::{assert_close, seeded};

    fn trials<T: Clone>(baseline: &[T], other: &[T]) -> Trials<T> {
        Trials {
            baseline: baseline.to_vec(),
            other: other.to_vec(),
        }
    }

    #[test]
    fn a_single_trial_that_misses_less_often_than_five_is_no_surprise() {
        let prs = vec![trials(&[1, 1, 1, 1, 0], &[1]); 7];
        assert_eq!(sign_flip_p_value(&prs), 2.0 / 128.0);
        assert_close(p_value(&prs), 2.0 * (5.0_f64 / 6.0).powi(7));
    }

    #[test]
    fn trials_that_repeat_one_review_add_no_evidence() {
        let prs = vec![trials(&[0; 10], &[1]); 2];
        assert_close(relabelling_p_value(&prs), 2.0 / 121.0);
        assert_eq!(p_value(&prs), 0.5);
        assert_eq!(p_value(&vec![trials(&[0; 5], &[1; 5]); 2]), 0.5);
    }

    #[test]
    fn scores_are_tested_as_counts_are() {
        let mut prs = vec![trials(&[0.25], &[0.55]); 8];
        prs.push(trials(&[0.4], &[0.1]));
        assert_eq!(p_value_of_scores(&prs), 20.0 / 512.0);
        assert_eq!(p_value_of_scores(&[trials(&[0.3], &[0.3])]), 1.0);
        assert_eq!(p_value_of_scores(&[]), 1.0);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn it_counts_every_way_to_deal_two_of_five_trials(counts in vec(vec(0..4_usize, 5), 1..4)) {
            let mut sums = vec![0];
            for pr in &counts {
                let pairs: Vec<usize> = (0..5).flat_map(|a| (0..a).map(move |b| pr[a] + pr[b])).collect();
                sums = sums.iter().flat_map(|sum| pairs.iter().map(move |pair| sum + pair)).collect();
            }
            let seen: usize = counts.iter().map(|pr| pr[0] + pr[1]).sum();
            let at_most = sums.iter().filter(|sum| **sum <= seen).count();
            let at_least = sums.iter().filter(|sum| **sum >= seen).count();
            let expected = (2.0 * at_most.min(at_least) as f64 / sums.len() as f64).min(1.0);

            let prs: Vec<_> = counts.iter().map(|pr| trials(&pr[..2], &pr[2..])).collect();
            let mirrored: Vec<_> = counts.iter().map(|pr| trials(&pr[2..], &pr[..2])).collect();
            assert_close(relabelling_p_value(&prs), expected);
            assert_close(relabelling_p_value(&mirrored), expected);
        }
    }
}
