//! The threads of the tuning PRs, each with its code, as `lore` learns from them.

use crate::error::Result;
use crate::model::diff::Diff;
use crate::model::precedent::Precedent;
use crate::model::pull_request::{PullRequest, Thread};
use crate::prompt;
use crate::recipe::distill::{PastThread, Reply};
use crate::stage::Project;
use crate::stage::history::History;

/// These are in characters.
const LINE_LIMIT: usize = 200;
const CODE_LIMIT: usize = 1_000;
const COMMENT_LIMIT: usize = 600;
const REPLY_LIMIT: usize = 200;

/// A thread's last replies say how it ended.
const MOST_REPLIES: usize = 2;

/// In the order of `prs`. A thread that only repeats another adds nothing, and is left out.
pub fn from_prs(project: &Project, prs: &[PullRequest]) -> Result<Vec<PastThread>> {
    let history = History::new(project);
    let bots = &project.config().filter.bot_usernames;
    let mut past = Vec::new();
    for pr in prs {
        let revisions = history.commented(pr)?;
        let diffs: Vec<_> = revisions
            .iter()
            .map(|revision| (&revision.head_sha, Diff::parse(&revision.diff)))
            .collect();
        for (thread, number) in pr.review_threads.iter().zip(1..) {
            let Some(opening) = thread.opening() else {
                continue;
            };
            if thread.repeats.is_some() {
                continue;
            }
            let mut precedent = Precedent {
                body: shortened(&opening.body, COMMENT_LIMIT),
                ..Precedent::new(pr.number, number, opening)
            };
            if let Some((_, diff)) = diffs.iter().find(|(head, _)| thread.head() == Some(head))
                && let Some(path) = &opening.file_path
                && let Some(line) = opening.line_number
            {
                precedent.line = shortened(diff.line(path, line).unwrap_or_default(), LINE_LIMIT);
                precedent.code =
                    shortened(&diff.excerpt(path, line).unwrap_or_default(), CODE_LIMIT);
            }
            past.push(PastThread {
                precedent,
                replies: last_replies(thread, pr, bots),
            });
        }
    }
    Ok(past)
}

fn last_replies(thread: &Thread, pr: &PullRequest, bots: &[String]) -> Vec<Reply> {
    let mut replies = Vec::new();
    for post in thread.comments.iter().skip(1) {
        if !post.is_by_bot(bots) {
            replies.push(Reply {
                by: if post.is_by(&pr.author) {
                    "author"
                } else {
                    "reviewer"
                },
                body: shortened(&post.body, REPLY_LIMIT),
            });
        }
    }
    replies.split_off(replies.len().saturating_sub(MOST_REPLIES))
}

fn shortened(text: &str, limit: usize) -> String {
    match prompt::cut(text.trim(), limit) {
        (start, true) => format!("{start} [...]"),
        (whole, false) => whole.to_owned(),
    }
}
