//! What a sample can detect, and how large one would have to be: 80% power, at a two-sided 5%.
//!
//! `variance` is that of one reference comment's change in recall. For independent comments and one
//! trial, it is the share of comments that are lost or gained.

use super::wilson::Z;
use crate::model::estimate::Needed;

/// The 80th percentile of the standard normal distribution.
const Z_POWER: f64 = 0.841_621_233_572_914_3;

/// The sign-flip test cannot reach p < 0.05 unless so many PRs differ.
pub(super) const FEWEST_PRS: usize = 6;
/// If so many are expected to differ, six do four times in five.
const FEWEST_CHANGES: f64 = 8.0;

/// What to plan for where no difference was seen.
const WORTH_KNOWING: f64 = 0.05;

/// The variance to expect before any review is made. The original ReviewLore study had 45 of 242.
pub(crate) const USUAL_VARIANCE: f64 = 0.2;

/// `sizes` holds each PR's number of comments, and `seen` is the difference that `variance` includes.
pub(crate) fn smallest_detectable(variance: f64, seen: f64, sizes: &[usize]) -> Option<f64> {
    if sizes.len() < FEWEST_PRS {
        return None;
    }
    let (n, prs) = (sizes.iter().sum::<usize>() as f64, sizes.len() as f64);
    let unevenness = sizes.iter().map(|size| size * size).sum::<usize>() as f64 - n * n / prs;
    // The test judges the total by the PRs' own sizes, as a t-test does, so few PRs raise the bar.
    let bar = Z * (prs / (prs - Z * Z)).sqrt();
    let is_detected = |difference: &f64| {
        // A larger difference is made of more changed comments, which bring noise of their own.
        let more = (difference - seen.abs()).max(0.0);
        let noise = ((variance - seen * seen).max(0.0) + more * (1.0 - more)) * n
            + difference * difference * unevenness;
        // One comment more corrects for the steps of an exact test.
        difference * n >= (bar + Z_POWER) * noise.sqrt() + 1.0
    };
    (FEWEST_CHANGES as usize..=n as usize)
        .map(|net| net as f64 / n)
        .find(is_detected)
}

/// The same for any figure, from the width of its interval.
pub(crate) fn detectable_from((low, high): (f64, f64), prs: usize) -> Option<f64> {
    (prs >= FEWEST_PRS && low < high).then(|| (high - low) / (2.0 * Z) * (Z + Z_POWER))
}

/// Connor's formula for paired proportions, with the continuity correction, to two significant digits.
pub(crate) fn needed(variance: f64, seen: f64, comments_a_pr: f64) -> Needed {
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
        .max(FEWEST_CHANGES * comments_a_pr)
        .ceil() as u64;
    let unit = 10_u64.pow(comments.max(10).ilog10() - 1);
    Needed {
        comments: (comments + unit / 2) / unit * unit,
        difference,
    }
}
