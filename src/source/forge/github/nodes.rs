//! What the operations of queries.graphql give.

use serde::Deserialize;

use super::graphql::Connection;
use crate::model::pull_request::Sha;
use crate::model::time::Moment;

#[derive(Deserialize)]
pub struct Repository {
    pub visibility: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Starred {
    pub name_with_owner: String,
    pub stargazer_count: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Merged {
    pub number: u64,
    pub merged_at: Option<Moment>,
    pub updated_at: Moment,
    pub review_threads: Count,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Count {
    pub total_count: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct OnePullRequest {
    pub pull_request: PullRequest,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PullRequest {
    pub id: String,
    pub title: String,
    pub body: String,
    pub author: Option<Account>,
    pub merged_at: Option<Moment>,
    pub base_ref_name: String,
    pub base_ref_oid: Sha,
    pub head_ref_oid: Sha,
    pub merge_commit: Option<Merge>,
    pub review_threads: Connection<Thread>,
    pub user_content_edits: Option<Connection<Edit>>,
    pub timeline_items: Connection<Rename>,
}

#[derive(Deserialize)]
pub struct Account {
    #[serde(rename = "__typename")]
    pub kind: String,
    pub login: String,
}

#[derive(Deserialize)]
pub struct Merge {
    pub oid: Sha,
    pub parents: Parents,
}

#[derive(Deserialize)]
pub struct Parents {
    pub nodes: Vec<Commit>,
}

#[derive(Deserialize)]
pub struct Commit {
    pub oid: Sha,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Thread {
    pub id: String,
    pub is_resolved: bool,
    pub is_outdated: bool,
    pub is_collapsed: bool,
    pub path: String,
    pub diff_side: String,
    pub start_diff_side: Option<String>,
    pub subject_type: String,
    pub comments: Connection<Comment>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Comment {
    pub id: String,
    pub author: Option<Account>,
    pub body: String,
    pub created_at: Moment,
    pub state: String,
    pub outdated: bool,
    pub diff_hunk: String,
    pub original_line: Option<u64>,
    pub original_start_line: Option<u64>,
    pub original_commit: Option<Commit>,
    pub line: Option<u64>,
    pub start_line: Option<u64>,
    pub commit: Option<Commit>,
    pub minimized_reason: Option<String>,
}

/// One version of the description. `diff` is its whole text, and the oldest is the text that the PR opened with.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Edit {
    pub edited_at: Moment,
    pub deleted_at: Option<Moment>,
    pub diff: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Rename {
    pub created_at: Moment,
    /// Absent where it is the target branch that changed.
    pub previous_title: Option<String>,
}
