//! A SWE-bench task, what became of each PR in an export, and what became of each candidate in a check.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::pull_request::Sha;

/// A candidate, or a published instance. Fields that no check reads pass through in `other`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Task {
    pub repo: String,
    pub instance_id: String,
    pub base_commit: Sha,
    pub patch: String,
    pub test_patch: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub environment_setup_commit: Option<Sha>,
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

/// A repository's name as it stands in an instance's id and in a cache of clones.
pub fn flat_name(repo: &str) -> String {
    repo.replace('/', "__")
}

/// Each PR is counted in one of the fields after `prs`.
#[derive(Debug, Default, Serialize)]
pub struct Funnel {
    pub prs: usize,
    pub issues_not_collected: usize,
    pub no_issue: usize,
    pub commits_missing: usize,
    pub no_patch: usize,
    pub no_test_patch: usize,
    pub candidates: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Valid,
    NoFailingTest,
    PatchFails,
    TestPatchFails,
    InstallFails,
    Timeout,
    Flaky,
    /// The candidate could not be checked, so nothing is known of it.
    Error,
}

impl Outcome {
    pub const ALL: [Self; 8] = [
        Self::Valid,
        Self::NoFailingTest,
        Self::PatchFails,
        Self::TestPatchFails,
        Self::InstallFails,
        Self::Timeout,
        Self::Flaky,
        Self::Error,
    ];
}

#[derive(Debug, Serialize)]
pub struct Checked {
    pub instance_id: String,
    #[serde(flatten)]
    pub finding: Finding,
    /// `None` if the check ended before the candidate was checked out.
    pub log: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Finding {
    pub outcome: Outcome,
    /// Why it is not valid.
    pub reason: Option<String>,
    pub fail_to_pass: Vec<String>,
    pub pass_to_pass: Vec<String>,
    pub flaky: Vec<String>,
}

impl Finding {
    pub fn not_valid(outcome: Outcome, reason: impl Into<String>) -> Self {
        let reason = Some(reason.into());
        Self {
            outcome,
            reason,
            fail_to_pass: Vec::new(),
            pass_to_pass: Vec::new(),
            flaky: Vec::new(),
        }
    }
}

/// The commands that the candidates of one repository and version would run.
#[derive(Debug, Serialize)]
pub struct Planned {
    pub repo: String,
    pub version: Option<String>,
    pub candidates: usize,
    pub commands: Vec<String>,
    /// Why they cannot be checked.
    pub error: Option<String>,
}
