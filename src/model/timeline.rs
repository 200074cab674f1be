//! The history of a PR, commit by commit: what a review dataset needs beyond its threads and issues.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::pull_request::sha::Sha;
use super::time::Moment;

/// A PR file stores it under `course`, so an error in that file calls it by that name.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, expecting = "struct Course")]
pub struct Timeline {
    pub url: String,
    /// The repository's main language.
    pub language: Option<String>,
    pub labels: Vec<String>,
    /// The commit of the target branch that the forge calls the PR's base. It may be later than the merge base.
    pub target_sha: Option<Sha>,
    /// Oldest first. Those that a force push replaced are not among them.
    pub commits: Vec<Commit>,
    /// By the comment's `id`.
    pub positions: BTreeMap<String, Position>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Commit {
    pub sha: Sha,
    pub message: String,
    pub committed_at: Moment,
    pub parents: Vec<Sha>,
    /// Against its first parent. Lines are those added plus those removed.
    pub changed_files: Option<usize>,
    pub changed_lines: Option<usize>,
    /// The PR's diff as of this commit, where an import brought it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub patch: Option<String>,
    /// What an imported classification says of its commented lines.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub line_fates: Vec<LineFate>,
}

/// Whether a line had changed by the PR's last head.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LineFate {
    pub path: String,
    pub line: u64,
    pub is_changed: bool,
}

/// A comment as GitHub shows it, with nothing checked against git.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Position {
    pub diff_hunk: Option<String>,
    /// The commit that it was written on, and its lines there.
    pub original_sha: Option<Sha>,
    pub original_line: Option<u64>,
    pub original_start_line: Option<u64>,
    /// The commit that GitHub shows it on. An outdated comment has no lines there.
    pub sha: Option<Sha>,
    pub line: Option<u64>,
    pub start_line: Option<u64>,
    /// Set if it was minimised.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub minimized_reason: Option<String>,
}

impl Commit {
    /// A commit of which only what a forge's list of commits gives is known.
    pub fn listed(sha: Sha, message: String, committed_at: Moment) -> Self {
        Self {
            sha,
            message,
            committed_at,
            parents: Vec::new(),
            changed_files: None,
            changed_lines: None,
            patch: None,
            line_fates: Vec::new(),
        }
    }
}

impl Timeline {
    pub fn commit(&self, sha: &Sha) -> Option<&Commit> {
        self.commits.iter().find(|commit| commit.sha == *sha)
    }

    /// The commits outside the PR that `sha` builds on. Two commits with the same ones have the same merge base.
    pub fn roots_of<'a>(&'a self, sha: &'a Sha) -> Vec<&'a Sha> {
        let mut reached = vec![sha];
        let mut next = 0;
        while let Some(sha) = reached.get(next) {
            if let Some(commit) = self.commit(sha) {
                for parent in &commit.parents {
                    if !reached.contains(&parent) {
                        reached.push(parent);
                    }
                }
            }
            next += 1;
        }
        reached.retain(|sha| self.commit(sha).is_none());
        reached.sort();
        reached
    }
}
