//! From collected PRs to cases: how many are left at each step, and why the rest fell out.

use serde::{Deserialize, Serialize};

use super::evaluation::ByName;
use super::pull_request::FilterStats;

/// As far as it is known without a model, whose filter can only lower the later counts.
#[derive(Debug, Serialize)]
pub struct Funnel {
    /// Without the next two.
    pub prs: usize,
    /// By PR, the reasons in the project's `exclude`.
    #[serde(skip_serializing_if = "ByName::is_empty")]
    pub excluded: ByName<String>,
    #[serde(skip_serializing_if = "is_zero")]
    pub merged_after_test_until: usize,
    pub threads: FilterStats,
    pub tuning_prs: usize,
    pub tuning_threads: usize,
    pub test_prs: usize,
    /// Merged before the pinned cutoff, and collected after it was pinned.
    pub unused_prs: usize,
    /// Kept threads of test PRs that sit on no revision, such as a merge request's general discussion.
    pub threads_without_revision: usize,
    pub revisions_left_out: LeftOut,
    pub testable_prs: usize,
    pub testable_revisions: usize,
    pub reference_comments: usize,
}

/// Why commented revisions of test PRs are not cases.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct LeftOut {
    /// What was said of the merged revision was not acted on, or was moved there by the forge.
    pub final_revision: usize,
    /// Its commit is neither stored nor in the repository.
    pub lost: usize,
    pub empty_diff: usize,
    /// It was first commented on before the last comment that tuning sees.
    pub predates_tuning: usize,
    /// With `split.cases: first`.
    #[serde(skip_serializing_if = "is_zero")]
    pub later_revision: usize,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}
