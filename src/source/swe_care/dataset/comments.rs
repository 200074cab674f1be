//! A PR's threads as SWE-CARE's comments: one text for each thread and commit, with labels.
//!
//! Writers and mentions become `@author`, `@user1` and so on, or `@unknown` for a deleted account. GitLab reports no
//! hunk, current line, collapsing or minimising, so its comments have `original_line` alone.

use std::sync::LazyLock;

use indexmap::{IndexMap, IndexSet};
use regex::{Captures, Regex};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::instance::ThreadComment;
use crate::model::pull_request::{Comment, PullRequest, Sha, Thread};
use crate::model::time::Moment;
use crate::model::timeline::{Position, Timeline};
use crate::source::forge::GHOST;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Labelled {
    #[serde(flatten)]
    pub comment: ThreadComment,
    pub labels: Labels,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Labels {
    /// The diff from the comment's commit to the last head removes or adds a line of that number in that file.
    pub referenced_line_changed_in_merged_commit: bool,
    pub is_resolved: bool,
    pub is_outdated: bool,
    pub is_collapsed: bool,
    /// A post was minimised, for a reason other than being resolved.
    pub marked_as_dismissed: bool,
}

/// GitLab gives no position of this kind, so the line that collection worked out stands in.
fn position(course: &Timeline, comment: &Comment) -> Position {
    let reported = comment
        .other
        .get("id")
        .and_then(|id| course.positions.get(id.as_str()?));
    reported.cloned().unwrap_or_else(|| Position {
        original_sha: comment.commit_sha.clone(),
        original_line: comment
            .other
            .get("old_line_number")
            .and_then(Value::as_u64)
            .or(comment.line_number),
        sha: comment.commit_sha.clone(),
        ..Position::default()
    })
}

/// Whether GitHub shows some comment on this commit.
pub fn is_shown_on(pr: &PullRequest, course: &Timeline, sha: &Sha) -> bool {
    let mut comments = pr.review_threads.iter().flat_map(|thread| &thread.comments);
    comments.any(|comment| position(course, comment).sha.as_ref() == Some(sha))
}

/// The PR's comments, each with the commit that it belongs to, or `None` if it is older than all of the PR's commits.
/// The label that says whether its line changed is still to be filled in.
pub fn by_commit<'a>(pr: &PullRequest, course: &'a Timeline) -> Vec<(Option<&'a Sha>, Labelled)> {
    let mut all = Vec::new();
    for thread in &pr.review_threads {
        let Some(path) = thread
            .opening()
            .and_then(|opening| opening.file_path.as_ref())
        else {
            continue;
        };
        let mut posts: Vec<_> = thread
            .comments
            .iter()
            .map(|comment| (comment, position(course, comment)))
            .collect();
        posts.sort_by_key(|(post, _)| post.created_at.as_ref().map(Moment::instant));
        let mut by_commit: IndexMap<_, Vec<_>> = IndexMap::new();
        for (post, position) in posts {
            by_commit
                .entry(owner(course, post, &position))
                .or_default()
                .push((post, position));
        }
        for (commit, posts) in by_commit {
            all.push((commit, labelled(pr, thread, path, &posts)));
        }
    }
    all
}

/// The commit that a post was written on. If that is gone, the last commit from before the post stands in.
fn owner<'a>(course: &'a Timeline, post: &Comment, position: &Position) -> Option<&'a Sha> {
    let latest_before = || {
        let written = post.created_at.as_ref()?.instant();
        let earlier = course
            .commits
            .iter()
            .filter(|commit| commit.committed_at.instant() < written);
        earlier.max_by_key(|commit| commit.committed_at.instant())
    };
    position
        .original_sha
        .as_ref()
        .and_then(|sha| course.commit(sha))
        .or_else(latest_before)
        .map(|commit| &commit.sha)
}

fn labelled(
    pr: &PullRequest,
    thread: &Thread,
    path: &str,
    posts: &[(&Comment, Position)],
) -> Labelled {
    let (_, first) = &posts[0];
    let mut reasons = posts
        .iter()
        .filter_map(|(_, position)| position.minimized_reason.as_ref());
    Labelled {
        comment: ThreadComment {
            text: conversation(
                &pr.author,
                posts.iter().map(|(post, _)| (&*post.author, &*post.body)),
            ),
            path: path.to_owned(),
            diff_hunk: first.diff_hunk.clone(),
            line: first.line,
            start_line: first.start_line,
            original_line: first.original_line,
            original_start_line: first.original_start_line,
        },
        labels: Labels {
            referenced_line_changed_in_merged_commit: false,
            is_resolved: thread.is_resolved == Some(true),
            is_outdated: thread.is_outdated == Some(true),
            is_collapsed: thread.other.get("is_collapsed") == Some(&Value::Bool(true)),
            marked_as_dismissed: reasons.any(|reason| !reason.eq_ignore_ascii_case("resolved")),
        },
    }
}

/// `posts` are writers and texts. As in the published data, an `@word` in code counts as a mention too.
fn conversation<'a>(author: &str, posts: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    static MENTION: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\B@([[:word:]][[:word:]-]*)").expect("the pattern is valid"));
    let mut users = IndexSet::new();
    let mut name = |login: &str| match login.to_lowercase() {
        login if login == GHOST => "@unknown".to_owned(),
        login if login == author.to_lowercase() => "@author".to_owned(),
        login => {
            let (index, _) = users.insert_full(login);
            format!("@user{}", index + 1)
        }
    };
    let mut texts = Vec::new();
    for (writer, body) in posts {
        // Those whom a post mentions are numbered before its writer.
        let body = MENTION.replace_all(body, |found: &Captures| name(&found[1]));
        texts.push(format!("{}:\n{body}\n", name(writer)));
    }
    texts.join("\n").trim().to_owned()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn mentions_are_numbered_before_their_writer() {
        let posts = [
            ("rev-1", "Ask @Rev-2, at x@example.com"),
            ("Author-1", "@rev-1 ok "),
            (GHOST, "@author-1?\n"),
        ];
        assert_eq!(
            conversation("author-1", posts.into_iter()),
            "@user2:\nAsk @user1, at x@example.com\n\n@author:\n@user2 ok \n\n@unknown:\n@author?"
        );
    }

    #[test]
    fn a_post_whose_commit_is_gone_goes_to_the_last_one_before_it() {
        let [first, second, gone] = ["1", "2", "f"].map(|digit| digit.repeat(40));
        let at = |hour: u8| format!("2026-01-01T0{hour}:00:00Z");
        let commit =
            |sha, hour| json!({"sha": sha, "message": "", "committed_at": at(hour), "parents": []});
        let course: Timeline = serde_json::from_value(json!({
            "commits": [commit(&first, 2), commit(&second, 4)],
            "positions": {
                "early": {"original_sha": gone}, "kept": {"original_sha": first, "original_line": 7},
                "moved": {"original_sha": gone, "original_line": 8, "minimized_reason": "RESOLVED"},
                "late": {"original_sha": gone, "original_line": 9, "minimized_reason": "outdated"},
            },
        }))
        .unwrap();
        let post = |id, hour| json!({"id": id, "author": "r", "body": id, "file_path": "f", "created_at": at(hour)});
        let comments = [
            post("kept", 6),
            post("late", 5),
            post("moved", 3),
            post("early", 1),
        ];
        let thread = serde_json::from_value(json!({"comments": comments})).unwrap();
        let pr = PullRequest {
            review_threads: vec![thread],
            ..PullRequest::default()
        };
        let found =
            by_commit(&pr, &course)
                .into_iter()
                .map(|(sha, Labelled { comment, labels })| {
                    json!([
                        sha,
                        comment.text,
                        comment.original_line,
                        labels.marked_as_dismissed
                    ])
                });
        let expected = json!([
            [null, "@user1:\nearly", null, false],
            [first, "@user1:\nmoved\n\n@user1:\nkept", 8, false],
            [second, "@user1:\nlate", 9, true],
        ]);
        assert_eq!(Value::from_iter(found), expected);
    }
}
