//! Which candidate rules can be learned from the review of one PR?

use serde::{Deserialize, Serialize};

use super::{Question, Recipe, Unusable};
use crate::model::case::place;
use crate::model::pull_request::{PullRequest, Revision, Thread};
use crate::model::role::Role;
use crate::model::rules::{RuleEntry, one_line};
use crate::prompt::{self, Templates, answer, description, templates};

const DESCRIPTION_LIMIT: usize = 2_000;
/// A PR's revisions get equal shares of it.
const DIFF_LIMIT: usize = 60_000;

/// Each thread stands beside the revision that it was written on, and not beside the code that fixed it.
#[derive(Serialize)]
pub struct Extract<'a> {
    project: &'a str,
    title: String,
    description: String,
    revisions: Vec<ShownRevision<'a>>,
    /// The threads that were written on none of the revisions.
    other_threads: Vec<ShownThread<'a>>,
}

#[derive(Serialize)]
struct ShownRevision<'a> {
    diff: String,
    diff_is_cut: bool,
    threads: Vec<ShownThread<'a>>,
}

#[derive(Serialize)]
struct ShownThread<'a> {
    place: Option<String>,
    posts: Vec<Post<'a>>,
}

#[derive(Serialize)]
struct Post<'a> {
    by: String,
    body: &'a str,
}

impl<'a> Extract<'a> {
    /// `revisions` are those that were commented on. Replies by `bots` are left out.
    pub fn new(pr: &'a PullRequest, revisions: &[Revision], bots: &[String]) -> Self {
        let is_on =
            |thread: &Thread, revision: &Revision| thread.head() == Some(&revision.head_sha);
        let threads_where = |is_wanted: &dyn Fn(&Thread) -> bool| {
            pr.review_threads
                .iter()
                .filter(|thread| is_wanted(thread))
                .map(|thread| ShownThread::new(thread, pr, bots))
                .collect()
        };

        let mut shown_revisions = Vec::new();
        for revision in revisions {
            let whole_diff = revision.diff.trim_end_matches('\n');
            let (diff, diff_is_cut) = prompt::cut(whole_diff, DIFF_LIMIT / revisions.len());
            shown_revisions.push(ShownRevision {
                diff: diff.to_owned(),
                diff_is_cut,
                threads: threads_where(&|thread| is_on(thread, revision)),
            });
        }
        let other_threads =
            threads_where(&|thread| !revisions.iter().any(|revision| is_on(thread, revision)));

        let first = revisions.first();
        let first_title = first.and_then(|revision| revision.title.as_ref());
        let first_description = first.and_then(|revision| revision.description.as_deref());
        let whole_description = description::by_author(first_description.or(pr.body.as_deref()));
        let (description, _) = prompt::cut(&whole_description, DESCRIPTION_LIMIT);
        Self {
            project: &pr.project,
            title: first_title.unwrap_or(&pr.title).clone(),
            description: description.to_owned(),
            revisions: shown_revisions,
            other_threads,
        }
    }
}

impl<'a> ShownThread<'a> {
    fn new(thread: &'a Thread, pr: &PullRequest, bots: &[String]) -> Self {
        let mut posts = Vec::new();
        for (index, post) in thread.comments.iter().enumerate() {
            if index > 0 && post.is_by_bot(bots) {
                continue;
            }
            let part = if post.is_by(&pr.author) {
                "author"
            } else {
                "reviewer"
            };
            posts.push(Post {
                by: format!("{} ({part})", post.author),
                body: post.body.trim(),
            });
        }
        let place = thread
            .opening()
            .map(|opening| place(opening.file_path.as_deref(), opening.line_number));
        Self { place, posts }
    }
}

impl Question for Extract<'_> {
    /// The candidate rules, each on one line.
    type Answer = Vec<String>;
    const ROLE: Role = Role::Extract;

    fn templates(_: Recipe) -> Templates {
        templates!("optimizer_extract", "optimizer_extract_user")
    }

    fn read(&self, _: Recipe, reply: &str) -> Result<Self::Answer, Unusable> {
        #[derive(Deserialize)]
        struct Answer {
            candidates: Vec<RuleEntry>,
        }
        let answer: Answer = answer::parse(reply, &["candidates"])?;
        let texts = answer.candidates.iter().map(|entry| one_line(entry.text()));
        Ok(texts.filter(|text| !text.is_empty()).collect())
    }
}
