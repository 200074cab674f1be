//! GitHub, through its GraphQL API.

mod graphql;
mod issues;
mod nodes;

use std::cell::Cell;
use std::collections::BTreeMap;

use serde_json::{Value, json};

use self::graphql::{Connection, PAGE_SIZE, Paged};
use super::anchor::{Anchor, ReportedPosition};
use super::api::Api;
use super::fetched::{self, EditHistory, FetchedPr, GHOST, fields};
use super::page::{Listed, Page};
use super::survey::Starred;
use crate::error::Result;
use crate::model::pull_request::{Comment, PullRequest, Thread};
use crate::model::time::Moment;
use crate::model::timeline::Position;

pub struct GitHub<'a> {
    pub(super) api: Api<'a>,
    /// How many entries of each list the next query asks for.
    page_size: Cell<usize>,
    /// How many issues and search results GitHub has listed without showing them.
    withheld: Cell<usize>,
}

fn variables(repo: &str, mut more: Value) -> Value {
    let (owner, name) = repo.split_once('/').unwrap_or((repo, ""));
    more["owner"] = owner.into();
    more["name"] = name.into();
    more
}

impl<'a> GitHub<'a> {
    pub(super) fn new(api: Api<'a>) -> Result<Self> {
        if !api.token.is_set() {
            return Err(api.token.error(format!(
                "there is no token for {}, and its API needs one",
                api.site.host()
            )));
        }
        Ok(Self {
            api,
            page_size: Cell::new(PAGE_SIZE),
            withheld: Cell::new(0),
        })
    }

    pub(super) fn withheld(&self) -> usize {
        self.withheld.get()
    }

    fn count_withheld(&self, count: usize) {
        self.withheld.set(self.withheld.get() + count);
    }

    pub(super) async fn is_public(&self, repo: &str) -> Result<bool> {
        let found: nodes::Repository = self.query("Repository", variables(repo, json!({}))).await?;
        Ok(found.visibility == "PUBLIC")
    }

    pub(super) async fn merged(&self, repo: &str, after: Option<&str>) -> Result<Page> {
        let Paged::<nodes::Merged> { page } = self
            .query("Merged", variables(repo, json!({"after": after})))
            .await?;
        let prs = page.nodes.iter().map(|pr| Listed {
            number: pr.number,
            merged_at: pr.merged_at.as_ref().map(Moment::instant),
            updated_at: pr.updated_at.instant(),
            threads_at_most: pr.review_threads.total_count,
        });
        Ok(Page {
            prs: prs.collect(),
            next: page.next(after)?,
        })
    }

    pub(super) async fn most_starred(&self, language: &str, limit: usize) -> Result<Vec<Starred>> {
        let search = format!(
            "language:\"{}\" archived:false sort:stars-desc",
            language.replace('"', "")
        );
        let mut found = Vec::new();
        let mut after = None;
        loop {
            let page: Connection<Option<nodes::Starred>> = self
                .query("MostStarred", json!({"search": search, "after": after}))
                .await?;
            after = page.next(after.as_deref())?;
            for node in page.nodes {
                if found.len() >= limit {
                    break;
                }
                match node {
                    Some(node) => found.push(Starred {
                        repo: node.name_with_owner,
                        stars: node.stargazer_count,
                    }),
                    None => self.count_withheld(1),
                }
            }
            if after.is_none() || found.len() >= limit {
                return Ok(found);
            }
        }
    }

    pub(super) async fn fetch(&self, repo: &str, number: u64) -> Result<FetchedPr> {
        let nodes::OnePullRequest { pull_request: pr } = self
            .query("PullRequest", variables(repo, json!({"number": number})))
            .await?;
        let mut review_threads = Vec::new();
        let mut anchors = Vec::new();
        let mut positions = BTreeMap::new();
        for thread in self
            .all_pages(pr.review_threads, "MoreThreads", &pr.id)
            .await?
        {
            if let Some((thread, anchor)) = self.thread(thread, &mut positions).await? {
                review_threads.push(thread);
                anchors.push(Some(anchor));
            }
        }
        let renames = self
            .all_pages(pr.timeline_items, "MoreRenames", &pr.id)
            .await?;
        let edits = self
            .all_pages_if_any(pr.user_content_edits, "MoreEdits", &pr.id)
            .await?;
        let parents: Vec<&str> = pr
            .merge_commit
            .iter()
            .flat_map(|merge| &merge.parents.nodes)
            .map(|parent| parent.oid.as_str())
            .collect();
        let other = fields([
            ("merge_commit_parent_count", parents.len().into()),
            ("merge_commit_parent_shas", parents.into()),
        ]);
        Ok(FetchedPr {
            pr: PullRequest {
                platform: self.api.site.platform.name().to_owned(),
                project: repo.to_owned(),
                number,
                title: pr.title,
                body: Some(pr.body),
                author: login(pr.author),
                merged_at: pr.merged_at,
                base_ref: pr.base_ref_name,
                merge_commit_sha: pr.merge_commit.map(|merge| merge.oid),
                final_head_sha: Some(pr.head_ref_oid),
                review_threads,
                other,
                ..PullRequest::default()
            },
            anchors,
            positions,
            head_ref: self.api.site.platform.head_ref(number),
            target: Some(pr.base_ref_oid),
            bases: Vec::new(),
            retargeted_at: renames
                .iter()
                .filter(|event| event.previous_title.is_none())
                .map(|event| event.created_at.instant())
                .max(),
            titles: titles(renames),
            descriptions: descriptions(edits),
        })
    }

    /// `None` for a thread that only the token's owner can see, in a review that is not yet submitted.
    async fn thread(
        &self,
        thread: nodes::Thread,
        positions: &mut BTreeMap<String, Position>,
    ) -> Result<Option<(Thread, Anchor)>> {
        let mut comments = self
            .all_pages(thread.comments, "MoreComments", &thread.id)
            .await?;
        comments.retain(|comment| comment.state != "PENDING");
        for comment in &comments {
            positions.insert(comment.id.clone(), position(comment));
        }
        let Some(opening) = comments.first() else {
            return Ok(None);
        };
        let starts_on_old_side = thread.start_diff_side.as_deref() == Some("LEFT");
        let reported_position = match opening.original_line {
            Some(line) if thread.subject_type != "FILE" => ReportedPosition::Hunk {
                hunk: opening.diff_hunk.clone(),
                line,
                start: if starts_on_old_side {
                    None
                } else {
                    opening.original_start_line
                },
                is_old: thread.diff_side == "LEFT",
            },
            _ => ReportedPosition::File,
        };
        let anchor = Anchor {
            head: opening
                .original_commit
                .as_ref()
                .map(|commit| commit.oid.clone()),
            path: thread.path,
            reported_position,
        };
        let thread = Thread {
            is_resolved: Some(thread.is_resolved),
            is_outdated: Some(thread.is_outdated),
            comments: comments.into_iter().map(comment).collect(),
            other: fields([("is_collapsed", thread.is_collapsed.into())]),
            ..Thread::default()
        };
        Ok(Some((thread, anchor)))
    }
}

fn login(author: Option<nodes::Account>) -> String {
    author.map_or(GHOST.to_owned(), |author| author.login)
}

fn comment(node: nodes::Comment) -> Comment {
    let is_bot = node.author.as_ref().map(|account| account.kind == "Bot");
    fetched::comment(
        node.id,
        login(node.author),
        is_bot,
        node.body,
        node.created_at,
        node.outdated,
    )
}

fn position(node: &nodes::Comment) -> Position {
    Position {
        diff_hunk: Some(node.diff_hunk.clone()),
        original_sha: node
            .original_commit
            .as_ref()
            .map(|commit| commit.oid.clone()),
        original_line: node.original_line,
        original_start_line: node.original_start_line,
        sha: node.commit.as_ref().map(|commit| commit.oid.clone()),
        line: node.line,
        start_line: node.start_line,
        minimized_reason: node.minimized_reason.clone(),
    }
}

fn titles(renames: Vec<nodes::Rename>) -> EditHistory {
    let mut replaced = Vec::new();
    for rename in renames {
        if let Some(title) = rename.previous_title {
            replaced.push((rename.created_at.instant(), title));
        }
    }
    EditHistory(replaced)
}

/// For a version that was deleted from the history, the one before it stands in.
fn descriptions(mut edits: Vec<nodes::Edit>) -> EditHistory {
    edits.retain(|edit| edit.deleted_at.is_none());
    edits.sort_by_key(|edit| edit.edited_at.instant());
    let mut replaced = Vec::new();
    for (edit, next) in edits.iter().zip(edits.iter().skip(1)) {
        replaced.push((
            next.edited_at.instant(),
            edit.diff.clone().unwrap_or_default(),
        ));
    }
    EditHistory(replaced)
}
