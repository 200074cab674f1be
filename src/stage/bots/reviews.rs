//! Makes a review of each commented revision from a bot's threads.
//!
//! It is what the bot had said of that code: its comments on the revision, and those on earlier pushes that still stood.
//! It reads only the PR files, so a replay needs no repository.
//!
//! A push is earlier if the bot commented on it before the revision drew its first comment, and it is not the one
//! that was merged. A comment from it moves to its line's new number, or has no line if the stored diffs cannot tell.
//! Replies, summaries that are not on the diff, and comments on later pushes never count.

use std::collections::BTreeMap;

use jiff::Timestamp;

use crate::git::Alignment;
use crate::model::bot;
use crate::model::case::CaseId;
use crate::model::diff::Diff;
use crate::model::imported::ImportedReview;
use crate::model::pull_request::{Comment, PullRequest, Revision, Sha, Thread};
use crate::model::review::AiComment;

#[derive(Default)]
pub struct BotReview {
    pub review: ImportedReview,
    /// How many of its comments were written on an earlier push.
    pub carried_over: usize,
    /// How many comments on an earlier push are left out, because their lines had changed.
    pub outdated: usize,
    /// Whether a person commented on the revision after the bot had commented on it, or on an earlier push.
    pub is_before_a_person: bool,
    /// Whether the bot commented on the revision after a person had.
    pub is_after_a_person: bool,
}

/// A bot that finds nothing leaves no thread. So between its first thread and its last, on any PR, a revision without
/// one has an empty review. Outside that time it has none.
pub fn by_case(
    prs: &[PullRequest],
    author: &str,
    listed_bots: &[String],
) -> BTreeMap<CaseId, BotReview> {
    let is_own = |comment: &&Comment| {
        bot::is_meant_by(author, &comment.author, comment.is_by_bot(listed_bots))
    };
    let times = || super::openings(prs).filter(is_own).filter_map(written);
    let active = times().min().zip(times().max());

    let mut reviews = BTreeMap::new();
    for pr in prs {
        let openings = pr.review_threads.iter().filter_map(Thread::opening);
        let own: Vec<&Comment> = openings.filter(is_own).collect();
        for (head, threads) in pr.threads_by_head() {
            let on_head = threads.iter().filter_map(|thread| thread.opening());
            let began = on_head.clone().filter_map(written).min();
            let by_people: Vec<Timestamp> = on_head
                .filter(|comment| !comment.is_by_bot(listed_bots) && !comment.is_by(&pr.author))
                .filter_map(written)
                .collect();
            let mut so_far = own.clone();
            so_far.retain(|comment| {
                comment.commit_sha.as_ref() == Some(head) || is_on_earlier_push(pr, comment, began)
            });
            let was_active = active
                .zip(began)
                .is_some_and(|((first, last), began)| (first..=last).contains(&began));
            if was_active || !so_far.is_empty() {
                let case = CaseId::of_revision(pr.number, head);
                reviews.insert(case, review(pr, head, &so_far, &by_people));
            }
        }
    }
    reviews
}

fn written(comment: &Comment) -> Option<Timestamp> {
    Some(comment.created_at.as_ref()?.instant())
}

/// The PR files do not give the order of the pushes, so we go by when a revision drew its first comment, `began`.
fn is_on_earlier_push(pr: &PullRequest, comment: &Comment, began: Option<Timestamp>) -> bool {
    let Some(head) = &comment.commit_sha else {
        return false;
    };
    let is_last_push = pr.final_head_sha.as_ref() == Some(head)
        || revision(pr, head).is_some_and(|revision| revision.is_merged);
    !is_last_push && written(comment).is_some_and(|time| Some(time) < began)
}

fn revision<'a>(pr: &'a PullRequest, head: &Sha) -> Option<&'a Revision> {
    let mut revisions = pr.revisions.iter().flatten();
    revisions.find(|revision| revision.head_sha == *head)
}

/// `by_people` are the times at which people opened threads on `head`.
fn review(pr: &PullRequest, head: &Sha, own: &[&Comment], by_people: &[Timestamp]) -> BotReview {
    let mut review = BotReview::default();
    for comment in own {
        if let Some(time) = written(comment) {
            review.is_before_a_person |= by_people.iter().any(|person| time < *person);
            review.is_after_a_person |= by_people.iter().any(|person| *person < time);
        }
        if comment.body.trim().is_empty() {
            continue;
        }
        let mut line_number = comment.line_number;
        if comment.commit_sha.as_ref() != Some(head) {
            line_number = match carry_line(pr, comment, head) {
                Some(CarriedLine::Stands(line)) => Some(line),
                Some(CarriedLine::Changed) => {
                    review.outdated += 1;
                    continue;
                }
                None => None,
            };
            review.carried_over += 1;
        }
        review.review.comments.push(AiComment {
            file_path: comment.file_path.clone(),
            line_number,
            comment: comment.body.clone(),
            ..AiComment::default()
        });
    }
    review
}

enum CarriedLine {
    Stands(u64),
    Changed,
}

/// Follows a comment's line from the diff of its own push to that of `head`. `None` if the two diffs cannot tell.
fn carry_line(pr: &PullRequest, comment: &Comment, head: &Sha) -> Option<CarriedLine> {
    let path = comment.file_path.as_deref()?;
    let earlier = Diff::parse(&revision(pr, comment.commit_sha.as_ref()?)?.diff);
    let later = Diff::parse(&revision(pr, head)?.diff);
    let (old_numbers, old_lines) = shown_lines(&earlier, path);
    let (new_numbers, new_lines) = shown_lines(&later, path);
    let index = old_numbers
        .iter()
        .position(|number| Some(*number) == comment.line_number)?;
    match Alignment::between(&old_lines, &new_lines).new_line(index) {
        Some(new_index) => Some(CarriedLine::Stands(new_numbers[new_index])),
        None => Some(CarriedLine::Changed),
    }
}

/// The numbers and the texts of the lines that a diff shows of a new file.
fn shown_lines<'a>(diff: &'a Diff, path: &str) -> (Vec<u64>, Vec<&'a str>) {
    let hunks = diff.hunks().into_iter().filter(|hunk| hunk.path == path);
    hunks
        .flat_map(|hunk| hunk.lines)
        .filter_map(|(number, line)| Some((number?, line.get(1..).unwrap_or_default())))
        .unzip()
}
