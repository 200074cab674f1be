//! The issues that a merge request closes on GitLab.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use url::Url;

use super::notes::{Account, Note, titles};
use super::{FULL_PAGES, GitLab, Project};
use crate::error::Result;
use crate::model::pull_request::{Issue, IssueComment, Sha};
use crate::model::time::Moment;
use crate::model::timeline::{self, Timeline};
use crate::source::forge::api::Reply;
use crate::source::forge::fetched::{GHOST, Links, WantedIssue};

#[derive(Deserialize)]
struct Opened {
    project_id: u64,
    created_at: Moment,
    web_url: String,
    labels: Vec<String>,
}

#[derive(Deserialize)]
struct Commit {
    id: Sha,
    authored_date: Moment,
    committed_date: Moment,
    message: String,
}

/// An issue of an outside tracker has neither field.
#[derive(Deserialize)]
struct Reference {
    project_id: Option<u64>,
    iid: Option<u64>,
}

#[derive(Deserialize)]
struct Told {
    title: String,
    description: Option<String>,
    author: Option<Account>,
    confidential: Option<bool>,
}

impl GitLab<'_> {
    pub(in crate::source::forge) async fn links(&self, repo: &str, number: u64) -> Result<Links> {
        let below = |list| self.merge_request(repo, number, Some(list));
        let (opened, _): (Opened, _) = self.get(&self.merge_request(repo, number, None)).await?;
        let commits: Vec<Commit> = self.list(below("commits"), usize::MAX).await?;
        let mut issues = Vec::new();
        for reference in self
            .list::<Reference>(below("closes_issues"), usize::MAX)
            .await?
        {
            let Some((project, number)) = reference.project_id.zip(reference.iid) else {
                continue;
            };
            if project == opened.project_id {
                issues.push((repo.to_owned(), number));
            } else if let Some(project) = self.public_project(&project.to_string()).await? {
                issues.push((project, number));
            }
        }
        let authored = commits
            .iter()
            .map(|commit| commit.authored_date.clone())
            .collect();
        // GitLab lists the newest first.
        let commits = commits.into_iter().rev().map(|commit| {
            timeline::Commit::listed(commit.id, commit.message, commit.committed_date)
        });
        let course = Timeline {
            url: opened.web_url,
            labels: opened.labels,
            commits: commits.collect(),
            ..Timeline::default()
        };
        Ok(Links {
            created_at: opened.created_at,
            authored,
            course,
            issues,
        })
    }

    /// GitLab keeps earlier titles, but no earlier description.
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
        let repo = if is_foreign {
            self.public_project(repo).await?
        } else if self.hides_only_its_issues(repo).await? {
            (self.api.tell)(format!(
                "issue {number} is left out, since this public project shows its issues to members only"
            ));
            None
        } else {
            Some(repo.to_owned())
        };
        let Some(repo) = repo else {
            return Ok(None);
        };
        let iid = number.to_string();
        let absent: &[u16] = if is_foreign { &[403, 404] } else { &[404] };
        let issue: Option<Told> = self
            .get_unless(&self.url(&["projects", &repo, "issues", &iid], &[]), absent)
            .await?;
        let Some(issue) = issue.filter(|issue| issue.confidential != Some(true)) else {
            return Ok(None);
        };
        let query = [("order_by", "created_at"), ("sort", "asc"), FULL_PAGES];
        let mut notes: Vec<Note> = self
            .list(
                self.url(&["projects", &repo, "issues", &iid, "notes"], &query),
                usize::MAX,
            )
            .await?;
        notes.retain(|note| !note.is_internal());
        let titles = titles(&notes);
        let is_edit =
            |note: &&Note| note.is_system() && note.body.starts_with("changed the description");
        let is_body_newer = notes
            .iter()
            .filter(is_edit)
            .any(|note| note.created_at.instant() > at);
        notes.retain(|note| !note.is_system());
        let login =
            |author: Option<Account>| author.map_or(GHOST.to_owned(), |author| author.username);
        let comment = |note: Note| IssueComment {
            author: login(note.author),
            body: note.body,
            updated_at: note.updated_at.unwrap_or(note.created_at),
        };
        Ok(Some(Issue {
            repo,
            number,
            author: login(issue.author),
            title: titles.at(at).unwrap_or(issue.title),
            body: issue.description.unwrap_or_default(),
            is_body_newer,
            comments: notes.into_iter().map(comment).collect(),
        }))
    }

    /// Its PRs are stored as public, so its issues must not be stored with them.
    async fn hides_only_its_issues(&self, repo: &str) -> Result<bool> {
        let project = self.project(repo).await?;
        let has_token = self.api.token.is_set();
        Ok(project.has_public_reviews(has_token) && !project.has_public_issues(has_token))
    }

    /// The path of a project, given by its path or id, if anyone may read its issues.
    async fn public_project(&self, project: &str) -> Result<Option<String>> {
        let found: Option<Project> = self
            .get_unless(&self.url(&["projects", project], &[]), &[403, 404])
            .await?;
        Ok(found
            .filter(|found| found.has_public_issues(self.api.token.is_set()))
            .map(|found| found.path_with_namespace))
    }

    /// `None` if the reply has one of the statuses in `absent`.
    async fn get_unless<T: DeserializeOwned>(
        &self,
        url: &Url,
        absent: &[u16],
    ) -> Result<Option<T>> {
        let read = |reply: &Reply| {
            if absent.contains(&reply.status.as_u16()) {
                return Ok(None);
            }
            self.api.read(reply).map(Some)
        };
        self.get_with(url, read).await
    }
}
