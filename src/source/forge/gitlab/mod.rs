//! GitLab, through its REST API.

mod issues;
mod notes;
mod project;

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use url::Url;

use self::notes::{Account, Discussion, MergeRequest, Note, Version, titles};
use self::project::Project;
use super::api::{Api, Attempts, Reply, RequestFailure, incomplete};
use super::fetched::{self, EditHistory, FetchedPr, GHOST, fields};
use super::page::{Listed, Page};
use super::survey::Starred;
use crate::error::{Exit, Result};
use crate::model::pull_request::{PullRequest, Thread};
use crate::model::time::Moment;

const FULL_PAGES: (&str, &str) = ("per_page", "100");

pub struct GitLab<'a> {
    pub(super) api: Api<'a>,
    /// By user id. `None` where GitLab does not tell.
    bots: RefCell<HashMap<u64, Option<bool>>>,
    /// By path.
    projects: RefCell<HashMap<String, Project>>,
}

impl<'a> GitLab<'a> {
    pub(super) fn new(api: Api<'a>) -> Self {
        Self {
            api,
            bots: RefCell::default(),
            projects: RefCell::default(),
        }
    }

    fn url(&self, path: &[&str], query: &[(&str, &str)]) -> Url {
        let mut url = self.api.site.api();
        url.path_segments_mut()
            .expect("an http address has a path")
            .extend(path);
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        url
    }

    /// The address of a merge request, or of a list below it.
    fn merge_request(&self, repo: &str, number: u64, list: Option<&str>) -> Url {
        let iid = number.to_string();
        match list {
            Some(list) => self.url(
                &["projects", repo, "merge_requests", &iid, list],
                &[FULL_PAGES],
            ),
            None => self.url(&["projects", repo, "merge_requests", &iid], &[]),
        }
    }

    async fn get_with<T>(
        &self,
        url: &Url,
        read: impl Fn(&Reply) -> Result<T, RequestFailure>,
    ) -> Result<T> {
        let mut attempts = Attempts::default();
        loop {
            let reply = self.api.send(url.clone(), None).await;
            match reply.and_then(|reply| read(&reply)) {
                Ok(found) => return Ok(found),
                Err(failure) => self.api.back_off(failure, &mut attempts).await?,
            }
        }
    }

    /// Gets a value, and the address of the next page if it is a list that goes on.
    async fn get<T: DeserializeOwned>(&self, url: &Url) -> Result<(T, Option<Url>)> {
        self.get_with(url, |reply| Ok((self.api.read(reply)?, reply.next_page())))
            .await
    }

    /// Reads a list to its end, or until it has `enough` entries.
    async fn list<T: DeserializeOwned>(&self, first: Url, enough: usize) -> Result<Vec<T>> {
        let mut all = Vec::new();
        let mut next = Some(first);
        let mut visited = HashSet::new();
        while let Some(url) = next
            && all.len() < enough
        {
            let (page, following) = self.get::<Vec<T>>(&url).await?;
            all.extend(page);
            next = following;
            if !visited.insert(url) {
                return Err(incomplete("the pages of a list lead in a circle"));
            }
        }
        Ok(all)
    }

    async fn project(&self, repo: &str) -> Result<Project> {
        if let Some(known) = self.projects.borrow().get(repo) {
            return Ok(known.clone());
        }
        let (project, _): (Project, _) = self.get(&self.url(&["projects", repo], &[])).await?;
        self.projects
            .borrow_mut()
            .insert(repo.to_owned(), project.clone());
        Ok(project)
    }

    pub(super) async fn is_public(&self, repo: &str) -> Result<bool> {
        let project = self.project(repo).await?;
        Ok(project.has_public_reviews(self.api.token.is_set()))
    }

    pub(super) async fn merged(&self, repo: &str, after: Option<&str>) -> Result<Page> {
        let query = [
            ("state", "merged"),
            ("order_by", "updated_at"),
            ("sort", "desc"),
            FULL_PAGES,
        ];
        let url = after
            .and_then(|url| url.parse().ok())
            .unwrap_or_else(|| self.url(&["projects", repo, "merge_requests"], &query));
        let (page, next): (Vec<MergeRequest>, _) = self.get(&url).await?;
        let prs = page.iter().map(|mr| Listed {
            number: mr.iid,
            merged_at: mr.merged_at.as_ref().map(Moment::instant),
            updated_at: mr.updated_at.instant(),
            threads_at_most: mr.user_notes_count.unwrap_or(usize::MAX),
        });
        Ok(Page {
            prs: prs.collect(),
            next: next.map(Into::into),
        })
    }

    pub(super) async fn most_starred(&self, language: &str, limit: usize) -> Result<Vec<Starred>> {
        let query = [
            ("with_programming_language", language),
            ("with_merge_requests_enabled", "true"),
            ("archived", "false"),
            ("order_by", "star_count"),
            ("sort", "desc"),
            FULL_PAGES,
        ];
        let projects: Vec<Project> = self.list(self.url(&["projects"], &query), limit).await?;
        Ok(projects
            .into_iter()
            .map(|project| Starred {
                repo: project.path_with_namespace,
                stars: project.star_count,
            })
            .collect())
    }

    pub(super) async fn fetch(&self, repo: &str, number: u64) -> Result<FetchedPr> {
        let below = |list| self.merge_request(repo, number, Some(list));
        let (mr, _): (MergeRequest, _) = self.get(&self.merge_request(repo, number, None)).await?;
        let discussions = self.discussions(below("discussions")).await?;
        let notes = || discussions.iter().flat_map(|discussion| &discussion.notes);
        let titles = titles(notes());
        let is_inline = notes().any(|note| note.position.is_some());
        let versions: Vec<Version> = if is_inline {
            self.list(below("versions"), usize::MAX).await?
        } else {
            Vec::new()
        };

        let mut review_threads = Vec::new();
        let mut anchors = Vec::new();
        for Discussion { notes, .. } in discussions {
            let Some(opening) = notes.first().filter(|note| !note.is_system()) else {
                continue;
            };
            let anchor = opening.anchor(&versions);
            review_threads.push(self.thread(notes, anchor.is_some()).await?);
            anchors.push(anchor);
        }
        Ok(FetchedPr {
            pr: PullRequest {
                platform: self.api.site.platform.name().to_owned(),
                project: repo.to_owned(),
                number,
                title: mr.title,
                body: mr.description,
                author: mr
                    .author
                    .filter(|author| !self.is_ghost(author))
                    .map_or(GHOST.to_owned(), |author| author.username),
                merged_at: mr.merged_at,
                base_ref: mr.target_branch,
                merge_commit_sha: mr.merge_commit_sha.or(mr.squash_commit_sha),
                final_head_sha: mr.sha,
                review_threads,
                ..PullRequest::default()
            },
            anchors,
            positions: Default::default(),
            head_ref: self.api.site.platform.head_ref(number),
            target: mr.diff_refs.and_then(|refs| refs.base_sha),
            bases: versions
                .into_iter()
                .filter_map(|version| version.head_commit_sha.zip(version.base_commit_sha))
                .collect(),
            retargeted_at: None,
            titles,
            descriptions: EditHistory::default(),
        })
    }

    /// The discussions at this address, without their internal notes.
    async fn discussions(&self, url: Url) -> Result<Vec<Discussion>> {
        let mut discussions: Vec<Discussion> = match self.list(url, usize::MAX).await {
            Err(error) if error.exit == Exit::BadInput && !self.api.token.is_set() => {
                return Err(self.api.token.error(format!(
                    "{}; GitLab shows discussions only to a token, even in a public project",
                    error.message
                )));
            }
            listed => listed?,
        };
        // Pages go by offset, so a discussion that is added meanwhile makes another appear twice.
        let mut ids = HashSet::new();
        discussions.retain(|discussion| ids.insert(discussion.id.clone()));
        for discussion in &mut discussions {
            discussion.drop_internal_notes();
        }
        Ok(discussions)
    }

    /// On gitlab.com, the account that stands in for deleted ones is `ghost1`.
    fn is_ghost(&self, account: &Account) -> bool {
        account.username == GHOST || account.username == "ghost1" && self.api.site.is_public()
    }

    async fn thread(&self, notes: Vec<Note>, is_inline: bool) -> Result<Thread> {
        let is_resolved = Some(
            notes
                .first()
                .is_some_and(|note| note.resolved == Some(true)),
        );
        let is_outdated = notes
            .iter()
            .any(|note| note.is_system() && note.body.starts_with("changed this line in"));
        let mut comments = Vec::new();
        for note in notes.into_iter().filter(|note| !note.is_system()) {
            let (author, is_bot) = match note.author.filter(|author| !self.is_ghost(author)) {
                Some(author) => (author.username.clone(), self.is_bot(&author).await?),
                None => (GHOST.to_owned(), None),
            };
            comments.push(fetched::comment(
                note.id.to_string(),
                author,
                is_bot,
                note.body,
                note.created_at,
                is_outdated,
            ));
        }
        let other = fields([("is_inline", is_inline.into())]);
        Ok(Thread {
            is_resolved,
            is_outdated: Some(is_outdated),
            comments,
            other,
            ..Thread::default()
        })
    }

    async fn is_bot(&self, account: &Account) -> Result<Option<bool>> {
        #[derive(Deserialize)]
        struct User {
            bot: Option<bool>,
        }
        if let Some(known) = self.bots.borrow().get(&account.id) {
            return Ok(*known);
        }
        let read = |reply: &Reply| match reply.status.as_u16() {
            401 if !self.api.token.is_set() => Ok(None),
            403 | 404 => Ok(None),
            _ => Ok(Some(self.api.read::<User>(reply)?.bot == Some(true))),
        };
        let is_bot = self
            .get_with(&self.url(&["users", &account.id.to_string()], &[]), read)
            .await?;
        if is_bot.is_none() && self.bots.borrow().values().all(Option::is_some) {
            (self.api.tell)(
                "GitLab does not tell of some accounts whether they are bots; `filter.bot_usernames` can".to_owned(),
            );
        }
        self.bots.borrow_mut().insert(account.id, is_bot);
        Ok(is_bot)
    }
}
