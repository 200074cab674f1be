//! What a collection and a survey found, and the `metadata.json` of the collected PRs.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::time::Moment;

/// One run of `collect` on one project. Each PR that was looked at is counted in one of the next five fields.
#[derive(Debug, Default, Serialize)]
pub struct Summary {
    pub looked_at: usize,
    pub merged_after_cutoff: usize,
    pub undated: usize,
    pub too_few_threads: usize,
    pub skipped: usize,
    pub already_here: usize,
    /// Written in this run. In a dry run, those that would be fetched.
    pub fetched: usize,
    /// All that the project holds now, from any run.
    pub stored: StoredCounts,
    /// Gerrit only: the comments of the stored PRs that are on no file, and so are not stored.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comments_on_no_file: Option<usize>,
    /// Gerrit only: the older PRs that a higher `target_mrs` would take.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub beyond_target: Option<usize>,
    /// GitHub only: the linked issues that the token may not read, if this run met any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub withheld_issues: Option<usize>,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct StoredCounts {
    pub prs: usize,
    pub threads: usize,
    pub revisions: usize,
    pub lost_revisions: usize,
}

impl std::iter::Sum for StoredCounts {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |sum, one| Self {
            prs: sum.prs + one.prs,
            threads: sum.threads + one.threads,
            revisions: sum.revisions + one.revisions,
            lost_revisions: sum.lost_revisions + one.lost_revisions,
        })
    }
}

/// `1_collected/metadata.json`.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub step: String,
    pub project: String,
    pub platform: String,
    pub repo: String,
    /// `public`, or `private` for anything else.
    pub visibility: String,
    /// `incomplete` until a run succeeds, and then `complete`.
    pub status: String,
    /// When the last run that changed something ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub completed_at: Option<String>,
    pub params: Params,
    pub outputs: Outputs,
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

impl Record {
    pub fn is_from_gitlab(&self) -> bool {
        self.platform.eq_ignore_ascii_case("gitlab")
    }

    /// How many PRs may have brought internal notes into the workspace. The first release stored those.
    pub fn prs_with_possible_internal_notes(&self) -> usize {
        let is_synthetic = self.other.get("synthetic") == Some(&Value::Bool(true));
        if !self.is_from_gitlab() || self.step != "collect" || is_synthetic {
            return 0;
        }
        // An older record has only the count.
        let ever_stored = self.outputs.collected.len().max(self.outputs.total_mrs);
        ever_stored.saturating_sub(self.outputs.without_internal_notes.len())
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Params {
    pub target_mrs: usize,
    pub min_review_threads: usize,
    pub trial: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub merged_before: Option<Moment>,
    pub pseudonymize: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub linked_issues: bool,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Outputs {
    pub total_mrs: usize,
    /// Every PR that was ever stored, so that one whose file is lost is fetched again.
    pub collected: BTreeSet<u64>,
    /// The next run fetches every PR that was merged since. Only a successful run advances it, so that an
    /// interrupted run leaves no gap.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub complete_until: Option<Moment>,
    /// PRs that had to be fetched to see that they have too few threads, and close no issue.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub passed_over: BTreeSet<u64>,
    /// GitLab only: the PRs whose files are known never to have held an internal note. A release that stores such
    /// notes drops this field when it writes the record.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub without_internal_notes: BTreeSet<u64>,
    /// GitLab only: the PRs whose earlier files may have held one, and have been replaced since.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub held_internal_notes: BTreeSet<u64>,
}

/// How much human inline review a repository's latest merged PRs had.
#[derive(Debug, Serialize)]
pub struct Surveyed {
    pub repo: String,
    pub stars: u64,
    pub sampled_prs: usize,
    /// Those with one or more of `human_threads`.
    pub reviewed_prs: usize,
    /// Inline threads that neither a bot nor the PR's author opened.
    pub human_threads: usize,
}
