//! Makes a PR file of a merged change. Each commented patch set is a revision, and its first parent is its base.

use std::collections::BTreeSet;

use super::events::MergedChange;
use super::message::Message;
use super::notes::{Discussion, NoteComment, NoteThread};
use crate::error::Result;
use crate::git::Repository;
use crate::model::pull_request::{Comment, PullRequest, Revision, Sha, Thread};
use crate::source::forge::anchor::{Anchor, Place, ReportedPosition};
use crate::source::forge::fetched::fields;

/// The patch sets that [`pull_request`] reads.
pub fn patch_sets_to_read(change: &MergedChange, discussion: &Discussion) -> BTreeSet<u32> {
    let commented = discussion
        .threads
        .iter()
        .map(|thread| thread.opening.key.patch_set_id);
    commented
        .chain(change.patch_sets.keys().next_back().copied())
        .collect()
}

/// A patch set that is not in `repository` is lost: its threads are kept, and it is not among the `revisions`.
pub fn pull_request(
    repository: &Repository,
    change: &MergedChange,
    discussion: &Discussion,
    project: &str,
    number: u64,
) -> Result<PullRequest> {
    let last = change.patch_sets.values().next_back();
    let message = match last.filter(|commit| repository.has_commit(commit)) {
        Some(commit) => Message::parse(&repository.message(commit)?),
        None => Message::parse(&change.subject),
    };
    let mut pr = PullRequest {
        platform: "gerrit".to_owned(),
        project: project.to_owned(),
        number,
        title: message.title,
        body: Some(message.description),
        author: account_name(&change.owner),
        merged_at: Some(change.merged_at.into()),
        base_ref: change.branch.clone(),
        final_head_sha: last.cloned(),
        other: fields([("review_thread_count", discussion.threads.len().into())]),
        ..PullRequest::default()
    };
    for noted in &discussion.threads {
        let head = change.patch_sets.get(&noted.opening.key.patch_set_id);
        pr.review_threads.push(thread(repository, noted, head)?);
    }
    let mut revisions = Vec::new();
    for head in pr.threads_by_head().into_keys() {
        revisions.extend(revision(repository, change, head)?);
    }
    pr.revisions = Some(revisions);
    Ok(pr)
}

/// The notes hold the ids of accounts, and no names.
fn account_name(id: impl std::fmt::Display) -> String {
    format!("user-{id}")
}

/// A reply can sit on a later patch set. As on the other forges, it is stored with its thread's revision and line.
fn thread(repository: &Repository, noted: &NoteThread, head: Option<&Sha>) -> Result<Thread> {
    let place = place(repository, &noted.opening, head)?;
    let mut comments = Vec::new();
    for comment in [&noted.opening].into_iter().chain(&noted.replies) {
        let mut stored = Comment {
            author: account_name(comment.author.id),
            author_type: if comment.is_by_machine() {
                Some("bot".to_owned())
            } else {
                None
            },
            body: comment.message.clone(),
            created_at: Some(comment.written_on.clone()),
            other: fields([("id", comment.key.uuid.clone().into())]),
            ..Comment::default()
        };
        place.put(&mut stored, head);
        comments.push(stored);
    }
    let last = noted.replies.last().unwrap_or(&noted.opening);
    Ok(Thread {
        is_resolved: Some(!last.unresolved),
        comments,
        ..Thread::default()
    })
}

fn place(repository: &Repository, opening: &NoteComment, head: Option<&Sha>) -> Result<Place> {
    let path = opening.key.filename.clone();
    let line = opening.line_nbr;
    if line == 0 {
        return Ok(Place {
            path,
            ..Place::default()
        });
    }
    if opening.side > 0 {
        let start_line = opening
            .range
            .as_ref()
            .map(|range| range.start_line)
            .filter(|start| *start < line);
        return Ok(Place {
            path,
            line: Some(line),
            start_line,
            ..Place::default()
        });
    }
    let without_line = Place {
        path: path.clone(),
        is_removed: true,
        ..Place::default()
    };
    let Some(head) = head else {
        return Ok(without_line);
    };
    let Some(base) = repository.first_parent(head) else {
        return Ok(without_line);
    };
    // In a merge commit, side 0 is a merge of Gerrit's own making, whose lines are in no commit.
    let is_numbered_in_base = opening.side == -1 || repository.parent_count(head) == Some(1);
    if !is_numbered_in_base {
        return Ok(without_line);
    }
    // Gerrit gives a renamed file its new name on both sides.
    let old_path = repository.path_in(head, &base, &path)?;
    let reported_position = ReportedPosition::Line {
        commit: base.clone(),
        path: old_path,
        line,
        is_old: true,
    };
    let anchor = Anchor {
        head: Some(head.clone()),
        path,
        reported_position,
    };
    anchor.place(repository, Some(&base))
}

/// `None` for a patch set that is lost, or that is the repository's first commit and so has no base.
fn revision(
    repository: &Repository,
    change: &MergedChange,
    head: &Sha,
) -> Result<Option<Revision>> {
    let Some(base) = repository.first_parent(head) else {
        return Ok(None);
    };
    let diff = repository.diff(&base, head)?;
    let message = Message::parse(&repository.message(head)?);
    Ok(Some(Revision {
        head_sha: head.clone(),
        tree: repository.tree_of(head)?,
        merge_base_sha: base,
        title: Some(message.title),
        description: Some(message.description),
        is_merged: is_only_rebased(repository, change, head, &diff)?,
        generated: repository.generated_files(head, &diff),
        diff,
    }))
}

/// Whether `head` was submitted, and the patch set that submitting added changes the same lines.
/// One that changes others was pushed past the review, and can hold fixes.
fn is_only_rebased(
    repository: &Repository,
    change: &MergedChange,
    head: &Sha,
    diff: &str,
) -> Result<bool> {
    let submitted = change
        .submitted
        .and_then(|number| change.patch_sets.get(&number));
    if submitted != Some(head) {
        return Ok(false);
    }
    let Some(last) = change.patch_sets.values().next_back() else {
        return Ok(false);
    };
    let Some(base) = repository.first_parent(last) else {
        return Ok(false);
    };
    Ok(changed_lines(&repository.diff(&base, last)?).eq(changed_lines(diff)))
}

fn changed_lines(diff: &str) -> impl Iterator<Item = &str> {
    diff.lines().filter(|line| line.starts_with(['+', '-']))
}
