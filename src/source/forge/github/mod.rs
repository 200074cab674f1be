//! GitHub, through its GraphQL API.

mod graphql;
mod issues;
mod nodes;

use std::cell::Cell;
use std::collections::BTreeMap;

use serde_json::{Value, json};

use self::graphql::{Connection, PAGE_SIZE, Paged};
use super::anchor::{Anchor, Spot};
use super::api::Api;
use super::fetched::{self, Earlier, Fetched, GHOST, fields};
use super::listing::{Listed, Page};
use super::survey::Starred;
use crate::error::Result;
use crate::model::course::Position;
use crate::model::pull_request::{Comment, PullRequest, Thread};
use crate::model::time::Moment;

pub struct GitHub<'a> {
    pub(super) api: Api<'a>,
    /// How many entries of each list the next query asks for.
    size: Cell<usize>,
}

fn variables(repo: &str, mut more: Value) -> Value {
    let (owner, name) = repo.split_once('/').unwrap_or((repo, ""));
    (more["owner"], more["name"]) = (owner.into(), name.into());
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
            size: Cell::new(PAGE_SIZE),
        })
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
        let (mut found, mut after) = (Vec::new(), None);
        loop {
            let page: Connection<nodes::Starred> = self
                .query("MostStarred", json!({"search": search, "after": after}))
                .await?;
            after = page.next(after.as_deref())?;
            found.extend(page.nodes.into_iter().map(|it| Starred {
                repo: it.name_with_owner,
                stars: it.stargazer_count,
            }));
            if after.is_none() || found.len() >= limit {
                return Ok(found);
            }
        }
    }

    pub(super) async fn fetch(&self, repo: &str, number: u64) -> Result<Fetched> {
        let nodes::OnePullRequest { pull_request: pr } = self
            .query("PullRequest", variables(repo, json!({"number": number})))
            .await?;
        let (mut review_threads, mut anchors, mut positions) =
            (Vec::new(), Vec::new(), BTreeMap::new());
        for thread in self.whole(pr.review_threads, "MoreThreads", &pr.id).await? {
            if let Some((thread, anchor)) = self.thread(thread, &mut positions).await? {
                review_threads.push(thread);
                anchors.push(Some(anchor));
            }
        }
        let renames = self.whole(pr.timeline_items, "MoreRenames", &pr.id).await?;
        let edits = self
            .whole_if_any(pr.user_content_edits, "MoreEdits", &pr.id)
            .await?;
        let parents: Vec<&str> = pr
            .merge_commit
            .iter()
            .flat_map(|it| &it.parents.nodes)
            .map(|it| it.oid.as_str())
            .collect();
        let other = fields([
            ("merge_commit_parent_count", parents.len().into()),
            ("merge_commit_parent_shas", parents.into()),
        ]);
        Ok(Fetched {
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
            head_ref: format!("refs/pull/{number}/head"),
            target: Some(pr.base_ref_oid),
            bases: Vec::new(),
            retargeted_at: renames
                .iter()
                .filter(|it| it.previous_title.is_none())
                .map(|it| it.created_at.instant())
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
            .whole(thread.comments, "MoreComments", &thread.id)
            .await?;
        comments.retain(|comment| comment.state != "PENDING");
        positions.extend(
            comments
                .iter()
                .map(|comment| (comment.id.clone(), position(comment))),
        );
        let Some(opening) = comments.first() else {
            return Ok(None);
        };
        let spot = opening
            .original_line
            .filter(|_| thread.subject_type != "FILE")
            .map_or(Spot::File, |line| Spot::Hunk {
                hunk: opening.diff_hunk.clone(),
                line,
                start: opening
                    .original_start_line
                    .filter(|_| thread.start_diff_side.as_deref() != Some("LEFT")),
                is_old: thread.diff_side == "LEFT",
            });
        let anchor = Anchor {
            head: opening.original_commit.as_ref().map(|it| it.oid.clone()),
            path: thread.path,
            spot,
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
    let (author, is_bot) = node.author.map_or((GHOST.to_owned(), None), |it| {
        (it.login, Some(it.kind == "Bot"))
    });
    fetched::comment(
        node.id,
        author,
        is_bot,
        node.body,
        node.created_at,
        node.outdated,
    )
}

fn position(node: &nodes::Comment) -> Position {
    Position {
        diff_hunk: Some(node.diff_hunk.clone()),
        original_sha: node.original_commit.as_ref().map(|it| it.oid.clone()),
        original_line: node.original_line,
        original_start_line: node.original_start_line,
        sha: node.commit.as_ref().map(|it| it.oid.clone()),
        line: node.line,
        start_line: node.start_line,
        minimized_reason: node.minimized_reason.clone(),
    }
}

fn titles(renames: Vec<nodes::Rename>) -> Earlier {
    Earlier(
        renames
            .into_iter()
            .filter_map(|it| Some((it.created_at.instant(), it.previous_title?)))
            .collect(),
    )
}

/// For a version that was deleted from the history, the one before it stands in.
fn descriptions(mut edits: Vec<nodes::Edit>) -> Earlier {
    edits.retain(|edit| edit.deleted_at.is_none());
    edits.sort_by_key(|edit| edit.edited_at.instant());
    Earlier(
        edits
            .windows(2)
            .map(|pair| {
                (
                    pair[1].edited_at.instant(),
                    pair[0].diff.clone().unwrap_or_default(),
                )
            })
            .collect(),
    )
}
