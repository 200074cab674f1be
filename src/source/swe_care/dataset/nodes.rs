//! A line of a `_graphql_prs_data` file: a PR as SWE-CARE's query to GitHub gives it.

use serde::Deserialize;

use crate::model::instance::{number, number_or_null};
use crate::model::pull_request::Sha;
use crate::model::time::Moment;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PullRequest {
    #[serde(deserialize_with = "number")]
    pub number: u64,
    pub url: String,
    pub title: String,
    pub body: Option<String>,
    pub author: Option<Account>,
    pub created_at: Moment,
    pub merged_at: Option<Moment>,
    pub base_ref_name: String,
    pub base_ref_oid: Sha,
    pub head_ref_oid: Sha,
    pub labels: List<Label>,
    pub commits: List<Pushed>,
    pub reviews: List<Review>,
    pub review_threads: List<Thread>,
    pub closing_issues_references: List<Issue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct List<T> {
    #[serde(default, deserialize_with = "number_or_null")]
    total_count: Option<u64>,
    /// GitHub gives null for what the token may not see.
    nodes: Vec<Option<T>>,
}

impl<T> List<T> {
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.nodes.iter().flatten()
    }

    /// How many entries the file lacks.
    pub fn lacking(&self) -> usize {
        self.total_count
            .map_or(self.nodes.len(), |count| count as usize)
            .saturating_sub(self.iter().count())
    }
}

#[derive(Deserialize)]
pub struct Account {
    pub login: String,
}

#[derive(Deserialize)]
pub struct Label {
    pub name: String,
}

#[derive(Deserialize)]
pub struct Object {
    pub oid: Sha,
}

#[derive(Deserialize)]
pub struct Node {
    pub id: String,
}

#[derive(Deserialize)]
pub struct Pushed {
    pub commit: Commit,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Commit {
    pub oid: Sha,
    pub message: String,
    pub authored_date: Option<Moment>,
    pub committed_date: Moment,
    #[serde(default, deserialize_with = "number_or_null")]
    pub changed_files_if_available: Option<u64>,
    pub parents: List<Object>,
}

#[derive(Deserialize)]
pub struct Review {
    pub state: Option<String>,
    pub comments: List<Post>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Post {
    pub id: String,
    pub author: Option<Account>,
    pub body: String,
    pub created_at: Moment,
    pub path: String,
    pub diff_hunk: Option<String>,
    #[serde(default, deserialize_with = "number_or_null")]
    pub line: Option<u64>,
    #[serde(default, deserialize_with = "number_or_null")]
    pub start_line: Option<u64>,
    #[serde(default, deserialize_with = "number_or_null")]
    pub original_line: Option<u64>,
    #[serde(default, deserialize_with = "number_or_null")]
    pub original_start_line: Option<u64>,
    pub reply_to: Option<Node>,
    pub minimized_reason: Option<String>,
    pub commit: Option<Object>,
    pub original_commit: Option<Object>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Thread {
    pub is_resolved: bool,
    pub is_outdated: bool,
    pub is_collapsed: bool,
    pub diff_side: Option<String>,
    /// Their texts are under `reviews`.
    pub comments: List<Node>,
}

#[derive(Deserialize)]
pub struct Issue {
    #[serde(deserialize_with = "number")]
    pub number: u64,
    pub url: Option<String>,
    pub title: String,
    pub body: Option<String>,
    pub comments: List<IssueComment>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct IssueComment {
    pub author: Option<Account>,
    pub body: String,
    pub updated_at: Moment,
}
