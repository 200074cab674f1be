//! The issues that a PR closes on GitHub.

use serde::Deserialize;
use serde_json::json;

use super::graphql::Connection;
use super::nodes::{Account, Edit, Rename};
use super::{GitHub, descriptions, login, titles, variables};
use crate::error::Result;
use crate::model::pull_request::{Issue, IssueComment, Sha};
use crate::model::time::Moment;
use crate::model::timeline::{self, Timeline};
use crate::source::forge::fetched::{Links, WantedIssue};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct OnePullRequest {
    primary_language: Option<Name>,
    pull_request: PullRequest,
}

#[derive(Deserialize)]
struct Name {
    name: String,
}

#[derive(Deserialize)]
struct Labels {
    nodes: Vec<Name>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PullRequest {
    id: String,
    url: String,
    created_at: Moment,
    labels: Option<Labels>,
    commits: Connection<Pushed>,
    closing_issues_references: Option<Connection<Option<Reference>>>,
}

#[derive(Deserialize)]
struct Pushed {
    commit: Commit,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Commit {
    oid: Sha,
    authored_date: Moment,
    committed_date: Moment,
    message: String,
}

#[derive(Deserialize)]
struct Reference {
    number: u64,
    repository: Named,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Named {
    name_with_owner: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct OneIssue {
    name_with_owner: String,
    visibility: String,
    issue_or_pull_request: Numbered,
}

#[derive(Deserialize)]
#[serde(tag = "__typename")]
enum Numbered {
    Issue(Box<IssueNode>),
    PullRequest,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct IssueNode {
    id: String,
    title: String,
    body: String,
    author: Option<Account>,
    comments: Connection<Comment>,
    user_content_edits: Option<Connection<Edit>>,
    timeline_items: Connection<Rename>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Comment {
    author: Option<Account>,
    body: String,
    created_at: Moment,
    last_edited_at: Option<Moment>,
}

impl GitHub<'_> {
    pub(in crate::source::forge) async fn links(&self, repo: &str, number: u64) -> Result<Links> {
        let OnePullRequest {
            primary_language,
            pull_request: pr,
        } = self
            .query("Links", variables(repo, json!({"number": number})))
            .await?;
        let commits = self.all_pages(pr.commits, "MoreCommits", &pr.id).await?;
        let issues = self
            .all_pages_if_any(pr.closing_issues_references, "MoreClosedIssues", &pr.id)
            .await?;
        self.count_withheld(issues.iter().filter(|issue| issue.is_none()).count());
        let listed = |Pushed { commit }| {
            timeline::Commit::listed(commit.oid, commit.message, commit.committed_date)
        };
        Ok(Links {
            created_at: pr.created_at,
            authored: commits
                .iter()
                .map(|pushed| pushed.commit.authored_date.clone())
                .collect(),
            course: Timeline {
                url: pr.url,
                language: primary_language.map(|language| language.name),
                labels: pr
                    .labels
                    .into_iter()
                    .flat_map(|labels| labels.nodes)
                    .map(|label| label.name)
                    .collect(),
                commits: commits.into_iter().map(listed).collect(),
                ..Timeline::default()
            },
            issues: issues
                .into_iter()
                .flatten()
                .map(|issue| (issue.repository.name_with_owner, issue.number))
                .collect(),
        })
    }

    pub(in crate::source::forge) async fn issue(
        &self,
        wanted: WantedIssue<'_>,
    ) -> Result<Option<Issue>> {
        let WantedIssue {
            repo,
            number,
            is_foreign,
            at,
        } = wanted;
        let absent: &[&str] = if is_foreign {
            &["NOT_FOUND", "FORBIDDEN"]
        } else {
            &["NOT_FOUND"]
        };
        let found: Option<OneIssue> = self
            .query_or_null("Issue", variables(repo, json!({"number": number})), absent)
            .await?;
        let Some(found) = found.filter(|found| !is_foreign || found.visibility == "PUBLIC") else {
            return Ok(None);
        };
        let Numbered::Issue(issue) = found.issue_or_pull_request else {
            return Ok(None);
        };
        let renames = self
            .all_pages(issue.timeline_items, "MoreIssueRenames", &issue.id)
            .await?;
        let edits = self
            .all_pages_if_any(issue.user_content_edits, "MoreIssueEdits", &issue.id)
            .await?;
        let comment = |node: Comment| IssueComment {
            author: login(node.author),
            body: node.body,
            updated_at: node.last_edited_at.unwrap_or(node.created_at),
        };
        let comments = self
            .all_pages(issue.comments, "MoreIssueComments", &issue.id)
            .await?;
        let first_written = edits.iter().map(|edit| edit.edited_at.instant()).min();
        let wanted_at = at.max(first_written.unwrap_or(at));
        let was_written_by_then =
            |edit: &Edit| edit.deleted_at.is_none() && edit.edited_at.instant() <= wanted_at;
        let is_body_newer = !edits.is_empty() && !edits.iter().any(was_written_by_then);
        Ok(Some(Issue {
            repo: found.name_with_owner,
            number,
            author: login(issue.author),
            title: titles(renames).at(at).unwrap_or(issue.title),
            body: descriptions(edits).at(at).unwrap_or(issue.body),
            is_body_newer,
            comments: comments.into_iter().map(comment).collect(),
        }))
    }
}
