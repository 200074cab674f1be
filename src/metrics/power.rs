//! What a sample can detect, and how large one would have to be: 80% power, at a two-sided 5%.
//!
//! `variance` is that of one reference comment's change in recall. For independent comments and one
//! trial, it is the share of comments that are lost or gained.

use super::wilson::Z;
use crate::model::estimate::Needed;

/// The 80th percentile of the standard normal distribution.
const Z_POWER: f64 = 0.841_621_233_572_914_3;

/// The sign-flip test cannot reach p < 0.05 unless at least this many PRs differ.
pub(super) const FEWEST_PRS: usize = 6;
/// If this many PRs are expected to differ, then at least six do in four samples out of five.
const FEWEST_CHANGES: f64 = 8.0;

/// The difference to plan for when none was seen.
const WORTH_KNOWING: f64 = 0.05;

/// The variance to expect before any review is made. The original ReviewLore study had 45 of 242.
pub(crate) const USUAL_VARIANCE: f64 = 0.2;

/// The smallest difference in recall that a sample of this shape would detect.
///
/// `sizes` holds each PR's number of comments, and `seen` is the difference that `variance` includes.
pub(crate) fn smallest_detectable(variance: f64, seen: f64, sizes: &[usize]) -> Option<f64> {
    if sizes.len() < FEWEST_PRS {
        return None;
    }
    let n = sizes.iter().sum::<usize>() as f64;
    let prs = sizes.len() as f64;
    let unevenness = sizes.iter().map(|size| size * size).sum::<usize>() as f64 - n * n / prs;
    // Like a t-test, the test estimates the noise from the PRs themselves. So with few PRs the
    // critical value is higher.
    let critical_value = Z * (prs / (prs - Z * Z)).sqrt();
    let is_detected = |difference: &f64| {
        // A larger difference is made of more changed comments, which bring noise of their own.
        let more = (difference - seen.abs()).max(0.0);
        let noise = ((variance - seen * seen).max(0.0) + more * (1.0 - more)) * n
            + difference * difference * unevenness;
        // The extra comment is a continuity correction, since an exact test moves in steps.
        difference * n >= (critical_value + Z_POWER) * noise.sqrt() + 1.0
    };
    (FEWEST_CHANGES as usize..=n as usize)
        .map(|net| net as f64 / n)
        .find(is_detected)
}

/// The smallest detectable difference in any figure, estimated from the width of its interval.
pub(crate) fn detectable_from((low, high): (f64, f64), prs: usize) -> Option<f64> {
    if prs >= FEWEST_PRS && low < high {
        let standard_error = (high - low) / (2.0 * Z);
        Some(standard_error * (Z + Z_POWER))
    } else {
        None
    }
}

/// Connor's formula for paired proportions, with the continuity correction, to two significant digits.
pub(crate) fn needed(variance: f64, seen: f64, comments_per_pr: f64) -> Needed {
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
        Z * variance.sqrt() + Z_POWER * (variance - difference * difference).max(0.0).sqrt();
    let comments = spread * spread / (difference * difference) + 2.0 / difference;
    let comments = comments
        .max(FEWEST_CHANGES / difference)
        .max(FEWEST_CHANGES * comments_per_pr)
        .ceil() as u64;
    let unit = 10_u64.pow(comments.max(10).ilog10() - 1);
    Needed {
        comments: (comments + unit / 2) / unit * unit,
        difference,
    }
}
