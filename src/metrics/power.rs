//! What a sample can detect, and how large one would have to be: 80% power, at a two-sided 5% or a share of it.
//!
//! `variance` is that of one reference comment's change in recall. For independent comments and one
//! trial, it is the share of comments that are lost or gained.

use super::paired::normal_p_value;
use super::wilson::Z;
use crate::model::estimate::{Needed, SIGNIFICANCE_LEVEL};

/// The 80th percentile of the standard normal distribution.
const Z_POWER: f64 = 0.841_621_233_572_914_3;

/// The sign-flip test cannot reach p < 0.05 unless at least this many PRs differ.
pub(super) const FEWEST_PRS: usize = 6;

/// The difference to plan for when none was seen.
const WORTH_KNOWING: f64 = 0.05;

/// The variance to expect before any review is made. The original ReviewLore study had 45 of 242.
pub(crate) const USUAL_VARIANCE: f64 = 0.2;

/// What a test must reach to settle a comparison.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Level {
    /// The critical value of the standard normal distribution.
    z: f64,
    /// The sign-flip test cannot reach the level unless at least this many PRs differ.
    fewest_prs: usize,
}

impl Level {
    /// The level of a comparison that stands alone.
    pub(crate) const SINGLE: Self = Self {
        z: Z,
        fewest_prs: FEWEST_PRS,
    };

    /// The level that Holm's method sets for the only true difference among so many comparisons.
    pub(crate) fn shared_by(comparisons: usize) -> Self {
        if comparisons <= 1 {
            return Self::SINGLE;
        }
        let level = SIGNIFICANCE_LEVEL / comparisons as f64;
        let mut low = Z;
        let mut high = 10.0;
        for _ in 0..50 {
            let middle = (low + high) / 2.0;
            if normal_p_value(middle) < level {
                high = middle;
            } else {
                low = middle;
            }
        }
        // If `k` PRs all differ the same way, p is 2 over 2 to the power of `k`.
        let fewest_prs = (40 * comparisons).ilog2() as usize + 1;
        Self {
            z: high,
            fewest_prs,
        }
    }

    /// If this many PRs are expected to differ, then enough do in four samples out of five.
    fn fewest_changes(self) -> usize {
        (self.fewest_prs * 4).div_ceil(3)
    }

    /// By how much a sample that just fails to reach the level must grow, to reach it four times in five.
    pub(crate) fn least_growth(self) -> f64 {
        let factor = (self.z + Z_POWER) / self.z;
        factor * factor
    }
}

/// The smallest difference in recall that a sample of this shape would detect.
///
/// `sizes` holds each PR's number of comments, and `seen` is the difference that `variance` includes.
pub(crate) fn smallest_detectable(
    variance: f64,
    seen: f64,
    sizes: &[usize],
    level: Level,
) -> Option<f64> {
    if sizes.len() < level.fewest_prs {
        return None;
    }
    let n = sizes.iter().sum::<usize>() as f64;
    let prs = sizes.len() as f64;
    let unevenness = sizes.iter().map(|size| size * size).sum::<usize>() as f64 - n * n / prs;
    // Like a t-test, the test estimates the noise from the PRs themselves. So with few PRs the
    // critical value is higher.
    let critical_value = level.z * (prs / (prs - level.z * level.z)).sqrt();
    let is_detected = |difference: &f64| {
        // A larger difference is made of more changed comments, which bring noise of their own.
        let more = (difference - seen.abs()).max(0.0);
        let noise = ((variance - seen * seen).max(0.0) + more * (1.0 - more)) * n
            + difference * difference * unevenness;
        // The extra comment is a continuity correction, since an exact test moves in steps.
        difference * n >= (critical_value + Z_POWER) * noise.sqrt() + 1.0
    };
    (level.fewest_changes()..=n as usize)
        .map(|net| net as f64 / n)
        .find(is_detected)
}

/// The smallest detectable difference in any figure, estimated from the width of its interval.
pub(crate) fn detectable_from((low, high): (f64, f64), prs: usize, level: Level) -> Option<f64> {
    if prs >= level.fewest_prs && low < high {
        let standard_error = (high - low) / (2.0 * Z);
        Some(standard_error * (level.z + Z_POWER))
    } else {
        None
    }
}

/// Connor's formula for paired proportions, with the continuity correction, to two significant digits.
/// It is not less than `at_least`, but for that rounding.
pub(crate) fn needed(
    variance: f64,
    seen: f64,
    comments_per_pr: f64,
    level: Level,
    at_least: f64,
) -> Needed {
    let difference = if seen == 0.0 {
        WORTH_KNOWING
    } else {
        seen.abs()
    };
    let variance = if seen == 0.0 {
        variance + difference
    } else {
        variance
    };
    let spread =
        level.z * variance.sqrt() + Z_POWER * (variance - difference * difference).max(0.0).sqrt();
    let comments = spread * spread / (difference * difference) + 2.0 / difference;
    let fewest_changes = level.fewest_changes() as f64;
    let comments = comments
        .max(fewest_changes / difference)
        .max(fewest_changes * comments_per_pr)
        .max(at_least)
        .ceil() as u64;
    let unit = 10_u64.pow(comments.max(10).ilog10() - 1);
    Needed {
        comments: (comments + unit / 2) / unit * unit,
        difference,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::metrics::sign_flip;

    #[test]
    fn a_shared_level_takes_more_prs_and_a_larger_z() {
        for comparisons in 1..70 {
            let fewest = Level::shared_by(comparisons).fewest_prs;
            let corrected = |prs| sign_flip::p_value(&vec![1; prs]) * comparisons as f64;
            assert!(corrected(fewest) < 0.05 && corrected(fewest - 1) >= 0.05);
        }
        // The 99.5th percentile of the standard normal distribution.
        assert!((Level::shared_by(5).z - 2.575_829).abs() < 1e-6);
    }
}
