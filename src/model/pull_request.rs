//! A pull request with its review threads, as stages 1 to 3 store it.
//! Fields that no stage reads pass through in `other`.

pub mod sha;

use indexmap::IndexMap;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub use self::sha::Sha;
use super::metadata::Reason;
use super::time::Moment;
use super::timeline::Timeline;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PullRequest {
    pub platform: String,
    /// The repository, as `owner/name`.
    pub project: String,
    pub number: u64,
    pub title: String,
    pub body: Option<String>,
    pub author: String,
    pub merged_at: Option<Moment>,
    pub base_ref: String,
    pub merge_commit_sha: Option<Sha>,
    /// The PR's last head. Without it, the second parent of the merge commit stands in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub final_head_sha: Option<Sha>,
    pub review_threads: Vec<Thread>,
    /// The commented revisions. Only stage 1 holds them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revisions: Option<Vec<Revision>>,
    /// Set by `collection.linked_issues`. Collection writes it itself, so no later stage copies it.
    #[serde(skip_serializing)]
    pub closing: Option<Closing>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub removed_threads: Option<Vec<RemovedThread>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub filter_stats: Option<FilterStats>,
    /// Set when filtering or labelling gave no valid answer. The PR then has no threads to use.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<Reason>,
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

impl PullRequest {
    /// `pr_12`, its name in paths and slots.
    pub fn name(&self) -> String {
        pr_name(self.number)
    }

    pub fn course(&self) -> Option<&Timeline> {
        self.closing.as_ref()?.course.as_ref()
    }

    /// An undated PR is merged by no date.
    pub fn is_merged_by(&self, date: &Moment) -> bool {
        let merged = self.merged_at.as_ref();
        merged.is_some_and(|merged| merged.instant() <= date.end())
    }

    /// Sorts oldest first, with undated PRs before all others.
    pub fn merge_order(&self) -> (Option<Timestamp>, u64) {
        (self.merged_at.as_ref().map(Moment::instant), self.number)
    }

    /// Marks the PR as failed, and sets its threads aside so that no later stage takes them for data.
    pub fn fail(&mut self, reason: Reason, removal_reason: &str) {
        let threads = self.review_threads.drain(..);
        let removed = threads.map(|thread| RemovedThread {
            thread,
            removal_reason: removal_reason.to_owned(),
        });
        self.removed_threads.get_or_insert_default().extend(removed);
        self.failure = Some(reason);
    }

    /// The heads that threads were opened on, in order of appearance.
    pub fn threads_by_head(&self) -> IndexMap<&Sha, Vec<&Thread>> {
        let mut groups: IndexMap<&Sha, Vec<&Thread>> = IndexMap::new();
        for thread in &self.review_threads {
            if let Some(head) = thread.head() {
                groups.entry(head).or_default().push(thread);
            }
        }
        groups
    }
}

pub fn pr_name(number: u64) -> String {
    format!("pr_{number}")
}

/// The reverse of [`pr_name`].
pub fn pr_number_in(name: &str) -> Option<u64> {
    name.strip_prefix("pr_")?.parse().ok()
}

/// A head that drew comments, with all that git history says about it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Revision {
    pub head_sha: Sha,
    pub merge_base_sha: Sha,
    pub tree: Sha,
    pub diff: String,
    /// The diff's files that `.gitattributes` marks as `linguist-generated` at this head.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub generated: Vec<String>,
    /// The title and description at the time. Without them, the PR's own stand in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// It is not the last head, but merging only rebased it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_merged: bool,
}

/// The issues that a PR closes, and what else it takes to make a task of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Closing {
    /// When the PR was opened.
    pub created_at: Moment,
    /// The earliest author date among its commits.
    pub first_commit_at: Option<Moment>,
    /// Where its last head left the target branch. `None` if that head is lost.
    pub base_sha: Option<Sha>,
    pub issues: Vec<Issue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub course: Option<Timeline>,
}

impl Closing {
    /// When work on the fix began. Anything written from then on may give the fix away.
    pub fn fix_began(&self) -> Timestamp {
        let opened = self.created_at.instant();
        self.first_commit_at
            .as_ref()
            .map_or(opened, |first| first.instant().min(opened))
    }
}

/// Its title and body are as they stood when the fix began, or as they were first written if that was later.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Issue {
    pub repo: String,
    pub number: u64,
    pub author: String,
    pub title: String,
    pub body: String,
    /// The body was edited later, and the forge does not tell the earlier one.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_body_newer: bool,
    pub comments: Vec<IssueComment>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct IssueComment {
    pub author: String,
    pub body: String,
    /// When it was written, or last edited.
    pub updated_at: Moment,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Thread {
    pub is_resolved: Option<bool>,
    pub is_outdated: Option<bool>,
    pub comments: Vec<Comment>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resolution_signal: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub has_acknowledgment: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actionable: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actionability_reasoning: Option<String>,
    /// Set if its opening only points to another comment, as "same as above" does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeats: Option<Repeated>,
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

/// The comment that another one means.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Repeated {
    pub place: String,
    pub body: String,
}

impl Thread {
    pub fn opening(&self) -> Option<&Comment> {
        self.comments.first()
    }

    /// The revision that it was opened on.
    pub fn head(&self) -> Option<&Sha> {
        self.opening()?.commit_sha.as_ref()
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Comment {
    pub author: String,
    /// The forge's account type: `user` or `bot`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub author_type: Option<String>,
    pub body: String,
    pub file_path: Option<String>,
    pub line_number: Option<u64>,
    pub commit_sha: Option<Sha>,
    pub created_at: Option<Moment>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dimension: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub category: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label_confidence: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label_reasoning: Option<String>,
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

/// Reviewing services whose logins carry no mark, for data that lacks the account type.
const KNOWN_BOTS: [&str; 9] = [
    "coderabbitai",
    "copilot-pull-request-reviewer",
    "github-actions",
    "gemini-code-assist",
    "greptile-apps",
    "sourcery-ai",
    "cubic-dev-ai",
    "ellipsis-dev",
    "chatgpt-codex-connector",
];

impl Comment {
    /// Goes by the account type and by exact names, never by a part of a name.
    pub fn is_by_bot(&self, listed: &[String]) -> bool {
        let is_named = |name: &str| name.eq_ignore_ascii_case(&self.author);
        let is_bot_account = match &self.author_type {
            Some(kind) => kind.eq_ignore_ascii_case("bot"),
            None => KNOWN_BOTS.into_iter().any(is_named),
        };
        is_bot_account
            || self.author.ends_with("[bot]")
            || listed
                .iter()
                .any(|name| is_named(name.trim_end_matches("[bot]")))
    }

    /// Deleted accounts share one name, so it proves nothing about who wrote what.
    pub fn is_by(&self, login: &str) -> bool {
        self.author.eq_ignore_ascii_case(login)
            && !matches!(login.to_lowercase().as_str(), "ghost" | "unknown")
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RemovedThread {
    pub thread: Thread,
    pub removal_reason: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct FilterStats {
    pub total_threads: usize,
    pub stage1_kept: usize,
    pub stage1_filtered_bot: usize,
    pub stage1_filtered_self_comment: usize,
    pub stage1_filtered_too_short: usize,
    pub stage1_filtered_non_substantive: usize,
    pub stage1_filtered_empty: usize,
    pub stage3_filtered_non_actionable: usize,
    /// They point to a comment that is not there. Recipe 1 does not look for them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stage3_filtered_without_context: Option<usize>,
    pub stage3_cost_usd: Option<f64>,
}
