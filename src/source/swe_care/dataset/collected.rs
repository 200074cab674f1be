//! A raw PR in the format of `1_collected`.
//!
//! A raw PR has each issue as it was last edited, and names neither an issue's author nor the repository's language.

use indexmap::IndexMap;

use super::nodes::{self, Account, List, Post};
use crate::error::counted;
use crate::model::pull_request::{Closing, Issue, IssueComment, PullRequest, Thread};
use crate::model::time::Moment;
use crate::model::timeline::{Commit, Position, Timeline};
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
    let course = Timeline {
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
        roots if roots.contains(&&raw.base_ref_oid) => Some(raw.base_ref_oid.clone()),
        _ => None,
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
                .map(|node| issue(node, repo))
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
        original_sha: post
            .original_commit
            .as_ref()
            .map(|commit| commit.oid.clone()),
        original_line: post.original_line,
        original_start_line: post.original_start_line,
        sha: post.commit.as_ref().map(|commit| commit.oid.clone()),
        line: post.line,
        start_line: post.start_line,
        minimized_reason: post.minimized_reason.clone(),
    }
}

#[derive(PartialEq, Eq, Hash)]
enum ThreadKey<'a> {
    /// The index of a thread that the file lists.
    Listed(usize),
    /// The id of the post that opens a thread which the file does not list.
    Unlisted(&'a str),
}

/// A post that no thread lists joins the thread of the post that it replies to. Failing that, it opens a thread whose
/// state is not known.
fn threads(listed: &List<nodes::Thread>, posts: &[&Post]) -> Vec<Thread> {
    let listed: Vec<&nodes::Thread> = listed.iter().collect();
    let thread_index = |id: &str| {
        listed
            .iter()
            .position(|thread| thread.comments.iter().any(|comment| comment.id == id))
    };
    let mut groups: IndexMap<ThreadKey, Vec<&Post>> = IndexMap::new();
    for index in 0..listed.len() {
        groups.insert(ThreadKey::Listed(index), Vec::new());
    }
    for post in posts {
        let opening = post.reply_to.as_ref().map_or(&post.id, |parent| &parent.id);
        let key = match thread_index(&post.id).or_else(|| thread_index(opening)) {
            Some(index) => ThreadKey::Listed(index),
            None => ThreadKey::Unlisted(opening),
        };
        groups.entry(key).or_default().push(post);
    }
    let mut threads = Vec::new();
    for (key, posts) in groups {
        let node = match key {
            ThreadKey::Listed(index) => Some(listed[index]),
            ThreadKey::Unlisted(_) => None,
        };
        threads.extend(thread(node, posts));
    }
    threads
}

fn thread(listed: Option<&nodes::Thread>, mut posts: Vec<&Post>) -> Option<Thread> {
    posts.sort_by_key(|post| post.created_at.instant());
    let opening = *posts.first()?;
    let is_old = listed.is_some_and(|thread| is_word(&thread.diff_side, "LEFT"));
    let is_outdated = listed.map(|thread| thread.is_outdated);
    // If its commit is gone, GitHub may give the number in a later one.
    let line_number = if is_old || opening.original_commit.is_none() {
        None
    } else {
        opening.original_line
    };
    let position_fields = if is_old {
        fields([
            ("side", "old".into()),
            ("old_line_number", opening.original_line.into()),
        ])
    } else {
        fields([(
            "start_line",
            line_number.and(opening.original_start_line).into(),
        )])
    };
    let comment = |post: &&Post| {
        let mut comment = forge::comment(
            post.id.clone(),
            login(post.author.as_ref()),
            None,
            post.body.clone(),
            post.created_at.clone(),
            is_outdated == Some(true),
        );
        comment.file_path = Some(opening.path.clone());
        comment.line_number = line_number;
        comment.commit_sha = opening
            .original_commit
            .as_ref()
            .map(|commit| commit.oid.clone());
        comment.other.extend(position_fields.clone());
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
    let repo = raw
        .url
        .as_deref()
        .and_then(|url| url.rsplit_once("/issues/")?.0.splitn(4, '/').nth(3));
    let comment = |node: &nodes::IssueComment| IssueComment {
        author: login(node.author.as_ref()),
        body: node.body.clone(),
        updated_at: node.updated_at.clone(),
    };
    Issue {
        repo: repo.unwrap_or(own).to_owned(),
        number: raw.number,
        author: GHOST.to_owned(),
        title: raw.title.clone(),
        body: raw.body.clone().unwrap_or_default(),
        is_body_newer: false,
        comments: raw.comments.iter().map(comment).collect(),
    }
}
