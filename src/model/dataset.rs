//! What became of the collected PRs when a SWE-CARE dataset was built from them.

use serde::Serialize;

/// Each PR is counted in one of the fields after the first.
#[derive(Debug, Default, Serialize)]
pub struct Funnel {
    pub prs: usize,
    pub commits_not_collected: usize,
    pub patches_missing: usize,
    pub no_issue: usize,
    pub no_change: usize,
    pub no_comments: usize,
    pub instances: usize,
}

impl Funnel {
    /// Whether every PR could be classified.
    pub fn is_complete(&self) -> bool {
        self.commits_not_collected + self.patches_missing == 0
    }
}
