//! A raw PR in the format of `1_collected`.

use indexmap::IndexMap;

use super::nodes::{self, Account, List, Post};
use crate::error::counted;
use crate::model::course::{Commit, Course, Position};
use crate::model::pull_request::{Closing, Comment, Issue, IssueComment, PullRequest, Thread};
use crate::model::time::Moment;
use crate::source::forge::{self, GHOST, fields};

/// It has no `revisions`, so the stages read them from the subject repository.
pub fn pull_request(raw: &nodes::PullRequest, repo: &str) -> PullRequest {
    let submitted = raw
        .reviews
        .iter()
        .filter(|review| !is_word(&review.state, "PENDING"));
    let posts: Vec<&Post> = submitted
        .flat_map(|review| review.comments.iter())
        .collect();
    let course = Course {
        url: raw.url.clone(),
        language: None,
        labels: raw.labels.iter().map(|label| label.name.clone()).collect(),
        target_sha: Some(raw.base_ref_oid.clone()),
        commits: raw
            .commits
            .iter()
            .map(|pushed| commit(&pushed.commit))
            .collect(),
        positions: posts
            .iter()
            .map(|post| (post.id.clone(), position(post)))
            .collect(),
    };
    let base_sha = match &course.roots_of(&raw.head_ref_oid)[..] {
        [only] if **only != raw.head_ref_oid => Some((*only).clone()),
        roots => roots
            .contains(&&raw.base_ref_oid)
            .then(|| raw.base_ref_oid.clone()),
    };
    let authored = raw
        .commits
        .iter()
        .filter_map(|pushed| pushed.commit.authored_date.clone());
    let review_threads = threads(&raw.review_threads, &posts);
    PullRequest {
        platform: "github".to_owned(),
        project: repo.to_owned(),
        number: raw.number,
        title: raw.title.clone(),
        body: raw.body.clone(),
        author: login(raw.author.as_ref()),
        merged_at: raw.merged_at.clone(),
        base_ref: raw.base_ref_name.clone(),
        final_head_sha: Some(raw.head_ref_oid.clone()),
        closing: Some(Closing {
            created_at: raw.created_at.clone(),
            first_commit_at: authored.min_by_key(Moment::instant),
            base_sha,
            issues: raw
                .closing_issues_references
                .iter()
                .map(|it| issue(it, repo))
                .collect(),
            course: Some(course),
        }),
        other: fields([
            ("target_sha", raw.base_ref_oid.as_str().into()),
            ("review_thread_count", review_threads.len().into()),
        ]),
        review_threads,
        ..PullRequest::default()
    }
}

/// What the file lacks of the lists that it counts, such as `2 commits`.
pub fn lacking(raw: &nodes::PullRequest) -> Vec<String> {
    let issues = &raw.closing_issues_references;
    let lists = [
        (raw.labels.lacking(), "label"),
        (raw.commits.lacking(), "commit"),
        (raw.reviews.lacking(), "review"),
        (raw.review_threads.lacking(), "thread"),
        (
            raw.reviews
                .iter()
                .map(|review| review.comments.lacking())
                .fold(0, usize::saturating_add),
            "review comment",
        ),
        (issues.lacking(), "issue"),
        (
            issues
                .iter()
                .map(|issue| issue.comments.lacking())
                .fold(0, usize::saturating_add),
            "issue comment",
        ),
    ];
    lists
        .into_iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, noun)| counted(count, noun))
        .collect()
}

fn is_word(value: &Option<String>, word: &str) -> bool {
    value
        .as_ref()
        .is_some_and(|value| value.eq_ignore_ascii_case(word))
}

fn login(account: Option<&Account>) -> String {
    account.map_or(GHOST, |account| &account.login).to_owned()
}

fn commit(raw: &nodes::Commit) -> Commit {
    Commit {
        parents: raw
            .parents
            .iter()
            .map(|parent| parent.oid.clone())
            .collect(),
        changed_files: raw.changed_files_if_available.map(|count| count as usize),
        ..Commit::listed(
            raw.oid.clone(),
            raw.message.clone(),
            raw.committed_date.clone(),
        )
    }
}

fn position(post: &Post) -> Position {
    Position {
        diff_hunk: post.diff_hunk.clone(),
        original_sha: post.original_commit.as_ref().map(|it| it.oid.clone()),
        original_line: post.original_line,
        original_start_line: post.original_start_line,
        sha: post.commit.as_ref().map(|it| it.oid.clone()),
        line: post.line,
        start_line: post.start_line,
        minimized_reason: post.minimized_reason.clone(),
    }
}

/// A post that no thread lists joins the one that it replies to, or else opens one whose state is not known.
fn threads(listed: &List<nodes::Thread>, posts: &[&Post]) -> Vec<Thread> {
    let listed: Vec<&nodes::Thread> = listed.iter().collect();
    let listing = |id: &str| {
        listed
            .iter()
            .position(|thread| thread.comments.iter().any(|it| it.id == id))
    };
    let mut groups: IndexMap<Result<usize, &str>, Vec<&Post>> =
        (0..listed.len()).map(|at| (Ok(at), vec![])).collect();
    for post in posts {
        let opening = post.reply_to.as_ref().map_or(&post.id, |it| &it.id);
        groups
            .entry(
                listing(&post.id)
                    .or_else(|| listing(opening))
                    .ok_or(opening),
            )
            .or_default()
            .push(post);
    }
    groups
        .into_iter()
        .filter_map(|(key, posts)| thread(key.ok().map(|at| listed[at]), posts))
        .collect()
}

fn thread(listed: Option<&nodes::Thread>, mut posts: Vec<&Post>) -> Option<Thread> {
    posts.sort_by_key(|post| post.created_at.instant());
    let opening = *posts.first()?;
    let is_old = listed.is_some_and(|thread| is_word(&thread.diff_side, "LEFT"));
    let is_outdated = listed.map(|thread| thread.is_outdated);
    let comment = |post: &&Post| {
        let (id, body, at) = (post.id.clone(), post.body.clone(), post.created_at.clone());
        let mut comment = Comment {
            file_path: Some(opening.path.clone()),
            // With its commit gone, GitHub may give the number in a later one.
            line_number: opening
                .original_line
                .filter(|_| !is_old && opening.original_commit.is_some()),
            commit_sha: opening.original_commit.as_ref().map(|it| it.oid.clone()),
            ..forge::comment(
                id,
                login(post.author.as_ref()),
                None,
                body,
                at,
                is_outdated == Some(true),
            )
        };
        comment.other.extend(match is_old {
            true => fields([
                ("side", "old".into()),
                ("old_line_number", opening.original_line.into()),
            ]),
            false => fields([(
                "start_line",
                comment.line_number.and(opening.original_start_line).into(),
            )]),
        });
        comment
    };
    Some(Thread {
        is_resolved: listed.map(|thread| thread.is_resolved),
        is_outdated,
        comments: posts.iter().map(comment).collect(),
        other: fields([(
            "is_collapsed",
            listed.map(|thread| thread.is_collapsed).into(),
        )]),
        ..Thread::default()
    })
}

fn issue(raw: &nodes::Issue, own: &str) -> Issue {
    let place = raw
        .url
        .as_deref()
        .and_then(|url| url.rsplit_once("/issues/")?.0.splitn(4, '/').nth(3));
    let comment = |it: &nodes::IssueComment| IssueComment {
        author: login(it.author.as_ref()),
        body: it.body.clone(),
        updated_at: it.updated_at.clone(),
    };
    Issue {
        repo: place.unwrap_or(own).to_owned(),
        number: raw.number,
        author: GHOST.to_owned(),
        title: raw.title.clone(),
        body: raw.body.clone().unwrap_or_default(),
        is_body_newer: false,
        comments: raw.comments.iter().map(comment).collect(),
    }
}
