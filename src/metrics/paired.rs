//! Compares two conditions on the same items. Only discordant pairs carry evidence: those `lost`
//! (matched under the first condition only) and those `gained` (under the second only).

/// Up to this many pairs, binomial coefficients are computed within a `u128`.
const INTEGER_LIMIT: u64 = 120;

/// Up to this many pairs, summing the distribution takes a fraction of a second.
const SUMMING_LIMIT: u64 = 1 << 40;

/// The two-sided p-value of McNemar's exact test on `lost` and `gained` discordant pairs.
///
/// This is twice the chance of at most `min(lost, gained)` heads in `lost + gained` fair tosses,
/// capped at 1. It is 1 when there is no pair. Beyond 2^40 pairs the normal approximation with
/// continuity correction stands in.
pub fn mcnemar_exact(lost: u64, gained: u64) -> f64 {
    let fewer = lost.min(gained);
    let gap = lost.abs_diff(gained);
    if gap <= 1 {
        return 1.0;
    }
    match lost.saturating_add(gained) {
        pairs if pairs <= INTEGER_LIMIT => 2.0 * tail_by_counting(fewer, pairs),
        pairs if pairs <= SUMMING_LIMIT => 2.0 * tail_by_summing(fewer, pairs),
        _ => normal_p_value((gap - 1) as f64 / (lost as f64 + gained as f64).sqrt()),
    }
}

/// The chance of at most `heads` in `tosses`, correctly rounded.
fn tail_by_counting(heads: u64, tosses: u64) -> f64 {
    let mut ways = 1_u128;
    let mut tail = 1;
    for k in 1..=heads {
        ways = ways * u128::from(tosses - k + 1) / u128::from(k);
        tail += ways;
    }
    tail as f64 / (1_u128 << tosses) as f64
}

/// The chance of at most `heads`, fewer than half of `tosses`.
///
/// Walks down from the middle of the distribution, where weights are largest, until they vanish.
fn tail_by_summing(heads: u64, tosses: u64) -> f64 {
    // The scale cancels. A large one keeps every weight that matters clear of underflow.
    let mut weight = 1e40;
    let mut tail = 0.0;
    let mut total = 0.0;
    for k in (0..=tosses / 2).rev() {
        // Every outcome but an even split has a mirror image in the upper half.
        total += if 2 * k == tosses {
            weight
        } else {
            2.0 * weight
        };
        if k <= heads {
            tail += weight;
        }
        weight *= k as f64 / (tosses - k + 1) as f64;
        if weight < f64::MIN_POSITIVE {
            break;
        }
    }
    tail / total
}

/// The odds ratio of paired verdicts, `gained / lost`. `None` when `lost` is 0.
pub fn odds_ratio(lost: u64, gained: u64) -> Option<f64> {
    (lost > 0).then(|| gained as f64 / lost as f64)
}

/// The two-sided p-value of the Cochran-Mantel-Haenszel test on strata of `(lost, gained)` pairs.
///
/// With the counts summed over the strata, `(gained - lost) / sqrt(gained + lost)` is taken as
/// standard normal, without continuity correction. It is 1 when there is no discordant pair.
pub fn paired_cmh(strata: &[(u64, u64)]) -> f64 {
    let lost: u128 = strata.iter().map(|&(lost, _)| u128::from(lost)).sum();
    let gained: u128 = strata.iter().map(|&(_, gained)| u128::from(gained)).sum();
    if lost == gained {
        return 1.0;
    }
    normal_p_value(lost.abs_diff(gained) as f64 / ((lost + gained) as f64).sqrt())
}

/// The chance that a standard normal variable is at least as far from 0 as `z`.
pub(super) fn normal_p_value(z: f64) -> f64 {
    libm::erfc((z * z / 2.0).sqrt())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::metrics::{assert_close, seeded};

    #[test]
    fn small_mcnemar_tests_are_exact() {
        for (lost, gained, expected) in [
            (0, 0, 1.0),
            (3, 4, 1.0),
            (0, 2, 0.5),
            (6, 1, 0.125),
            (2, 8, 0.109375),
        ] {
            assert_eq!(mcnemar_exact(lost, gained), expected);
        }
    }

    #[test]
    fn large_mcnemar_tests_are_those_of_scipy() {
        for (lost, gained, expected) in [
            (59, 61, 0.9273150210898833),
            (50, 71, 0.06859363812061438),
            (300, 400, 0.00017847631448562445),
            (2, 1000, 2.3448435067617075e-296),
            (49000, 51000, 2.5887160383468943e-10),
        ] {
            assert_close(mcnemar_exact(lost, gained), expected);
        }
    }

    #[test]
    fn normal_tails_are_those_of_scipy() {
        for (z, expected) in [
            (0.0, 1.0),
            (0.5, 0.6170750774519738),
            (-1.0, 0.31731050786291415),
            (2.12, 0.034006045295265575),
            (2.13, 0.03317161336721002),
            (5.0, 5.733031437583866e-07),
            (20.0, 5.507248237212311e-89),
            (37.0, 1.1451142445047853e-299),
            (1000000000.0, 0.0),
        ] {
            assert_close(normal_p_value(z), expected);
        }
    }

    #[test]
    fn cmh_pools_the_strata() {
        assert_eq!(paired_cmh(&[]), 1.0);
        assert_eq!(paired_cmh(&[(0, 0), (4, 1), (1, 4)]), 1.0);
        assert_eq!(paired_cmh(&[(1, 5), (3, 7)]), normal_p_value(2.0));
    }

    #[test]
    fn odds_need_a_loss() {
        assert_eq!(odds_ratio(4, 6), Some(1.5));
        assert_eq!(odds_ratio(4, 0), Some(0.0));
        assert_eq!(odds_ratio(0, 6), None);
    }

    #[test]
    fn huge_counts_do_not_overflow() {
        assert_eq!(mcnemar_exact(0, u64::MAX), 0.0);
        assert!(mcnemar_exact(u64::MAX - 2, u64::MAX) > 0.999);
        assert_eq!(paired_cmh(&[(u64::MAX, 1); 3]), 0.0);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn summing_agrees_with_counting(heads in 0..60_u64, gap in 1..=INTEGER_LIMIT) {
            let tosses = (2 * heads + gap).min(INTEGER_LIMIT);
            assert_close(tail_by_summing(heads, tosses), tail_by_counting(heads, tosses));
        }

        #[test]
        fn mcnemar_is_symmetric_and_falls_as_the_gap_widens(fewer in 0..200_u64, gap in 0..200_u64) {
            let p = mcnemar_exact(fewer, fewer + gap);
            prop_assert_eq!(p, mcnemar_exact(fewer + gap, fewer));
            prop_assert!(mcnemar_exact(fewer, fewer + gap + 1) <= p && p <= 1.0);
        }
    }
}
