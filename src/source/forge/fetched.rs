//! A PR as the API of GitHub or GitLab gives it, before anything is looked up in git.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde_json::{Map, Value};

use super::anchor::Anchor;
use crate::model::pull_request::{Comment, PullRequest, Sha, Thread};
use crate::model::time::Moment;
use crate::model::timeline::{Position, Timeline};

/// The name of every deleted account.
pub const GHOST: &str = "ghost";

pub struct FetchedPr {
    /// Its comments have no place yet, and it has no revisions.
    pub pr: PullRequest,
    /// One for each thread. A thread that is not on the diff has none.
    pub anchors: Vec<Option<Anchor>>,
    /// By comment id, where the forge tells them.
    pub positions: BTreeMap<String, Position>,
    /// Where the forge keeps the last head.
    pub head_ref: String,
    /// A commit of the target branch from before the merge.
    pub target: Option<Sha>,
    /// Heads with their bases, where the forge tells them.
    pub bases: Vec<(Sha, Sha)>,
    /// When the target branch last changed, if the forge does not tell the bases from before.
    pub retargeted_at: Option<Timestamp>,
    pub titles: EditHistory,
    pub descriptions: EditHistory,
}

impl FetchedPr {
    pub fn inline_threads(&self) -> impl Iterator<Item = &Thread> {
        self.pr
            .review_threads
            .iter()
            .zip(&self.anchors)
            .filter(|(_, anchor)| anchor.is_some())
            .map(|(thread, _)| thread)
    }

    /// The bases that the forge gives for this head.
    pub fn reported_bases<'a>(&'a self, head: &'a Sha) -> impl Iterator<Item = &'a Sha> {
        self.bases
            .iter()
            .filter(move |(known_head, _)| known_head == head)
            .map(|(_, base)| base)
    }
}

/// What a forge says of a PR's commits and of the issues that it closes.
pub struct Links {
    pub created_at: Moment,
    /// Each commit's author date.
    pub authored: Vec<Moment>,
    /// It still lacks what comes from git and from the threads.
    pub course: Timeline,
    /// The issues that the forge itself says it closes, by repository and number.
    pub issues: Vec<(String, u64)>,
}

#[derive(Clone, Copy)]
pub struct WantedIssue<'a> {
    pub repo: &'a str,
    pub number: u64,
    /// Whether it is in another repository than the PR.
    pub is_foreign: bool,
    /// The issue's title and body are wanted as they stood at this time.
    pub at: Timestamp,
}

/// Texts that were replaced, each with the time until which it stood.
#[derive(Default)]
pub struct EditHistory(pub Vec<(Timestamp, String)>);

impl EditHistory {
    /// The text that stood at this time, or `None` if that is the current text.
    pub fn at(&self, time: Timestamp) -> Option<String> {
        let later = self.0.iter().filter(|(until, _)| *until > time);
        later
            .min_by_key(|(until, _)| *until)
            .map(|(_, text)| text.clone())
    }
}

/// Fields of the stored files that no stage reads.
pub fn fields<const N: usize>(fields: [(&str, Value); N]) -> Map<String, Value> {
    fields
        .into_iter()
        .map(|(name, value)| (name.to_owned(), value))
        .collect()
}

/// `is_bot` is `None` where the forge does not tell.
pub fn comment(
    id: String,
    author: String,
    is_bot: Option<bool>,
    body: String,
    created_at: Moment,
    is_outdated: bool,
) -> Comment {
    Comment {
        author,
        author_type: is_bot.map(|is_bot| if is_bot { "bot" } else { "user" }.to_owned()),
        body,
        created_at: Some(created_at),
        other: fields([("id", id.into()), ("is_outdated", is_outdated.into())]),
        ..Comment::default()
    }
}
