//! The gap between two rows of a leaderboard or a scorecard, or between the two sides of a benchmark's `diff`.

use serde::Serialize;

use super::basis::Basis;
use super::estimate::{Conclusion, Estimate};

/// The F-score or score of `condition` less that of `other`, over the cases that both were judged on.
#[derive(Clone, Debug, Serialize)]
pub struct Gap {
    pub condition: String,
    pub other: String,
    pub n_prs: usize,
    pub difference: Estimate,
    /// In recipe 1, whether the interval excludes zero. From recipe 2 on, whether the conclusion is settled.
    pub is_apart: bool,
    /// By a two-sided permutation test over PRs, before any correction.
    pub p_value: f64,
    /// Adjusted by Holm's method: in recipe 1 over the gaps between neighbours, and from recipe 2 on over all pairs.
    pub adjusted_p_value: f64,
    pub conclusion: Conclusion,
    pub smallest_detectable: Option<f64>,
    /// Absent in a stored file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub basis: Option<Basis>,
}
