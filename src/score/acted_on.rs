//! Each commenter's acted-on rate, over all collected PRs. It needs the clone, and neither a model nor the split.
//!
//! No filter applies, so praise and questions count too. A comment on the revision that was merged was not acted on.
//! A comment on several lines has a somewhat better chance of counting than one of the single lines that it is
//! compared with. The rates are not stored, and an artifact leaves them out because it lacks the merged revisions.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::cores;
use crate::error::Result;
use crate::git::Repository;
use crate::metrics::bootstrap;
use crate::model::acted_on::{ActedOn, ChangedShare, Commenter, CountedThread, Outcome};
use crate::model::case::AuthorKind;
use crate::model::evaluation::{ByName, rate};
use crate::model::pull_request::{Comment, PullRequest};
use crate::stage::Project;
use crate::stage::bots::bot_name;
use crate::stage::rework::{LineCounts, Rework};

const ALL_PEOPLE: &str = "all people";
const UNNAMED_BOTS: &str = "bots with pseudonyms";

/// A comment that opens a thread, with what became of it.
struct Counted<'a> {
    pr: &'a PullRequest,
    thread: usize,
    comment: &'a Comment,
    outcome: Outcome,
    /// Those of its revision.
    other_lines: LineCounts,
}

/// By project, for the histories that have a comment to count.
pub fn by_project(projects: &[Project]) -> Result<ByName<ActedOn>> {
    let mut all = ByName::new();
    for project in projects.iter().filter(|project| !project.is_benchmark()) {
        let acted_on = measure(project)?;
        if !acted_on.threads.is_empty() {
            all.insert(project.name.to_owned(), acted_on);
        }
    }
    Ok(all)
}

fn measure(project: &Project) -> Result<ActedOn> {
    let prs = project.prs_with_bots_named()?;
    let path = project.config().subject_repo(project.name);
    let reworks = match path.and_then(|path| Repository::open(&path).ok()) {
        Some(repository) => repository.map_on_cores(&prs, Rework::read)?,
        None => prs.iter().map(|_| Rework::default()).collect(),
    };
    let counted: Vec<Counted> = prs.iter().zip(&reworks).flat_map(review_comments).collect();

    let is_pseudonymized = project.is_pseudonymized()?;
    let listed_bots = &project.config().filter.bot_usernames;
    let mut people = Vec::new();
    let mut by_commenter: BTreeMap<(AuthorKind, String), Vec<&Counted>> = BTreeMap::new();
    for one in &counted {
        if one.comment.is_by_bot(listed_bots) {
            let name = bot_name(one.pr, one.comment, is_pseudonymized);
            let key = (AuthorKind::Bot, name.unwrap_or(UNNAMED_BOTS.to_owned()));
            by_commenter.entry(key).or_default().push(one);
            continue;
        }
        people.push(one);
        // A pseudonym holds within one PR, so comments cannot be counted by it.
        if !is_pseudonymized {
            let key = (AuthorKind::Human, one.comment.author.clone());
            by_commenter.entry(key).or_default().push(one);
        }
    }
    let mut groups = Vec::from_iter(by_commenter);
    groups.sort_by_key(|((kind, _), comments)| Reverse((*kind, comments.len())));
    let threads = counted.iter().map(|one| CountedThread {
        pr: one.pr.number,
        thread: one.thread,
        outcome: one.outcome,
    });
    Ok(ActedOn {
        n_prs: prs.len(),
        people: (!people.is_empty()).then(|| commenter(ALL_PEOPLE, AuthorKind::Human, &people)),
        commenters: cores::map(&groups, |((kind, name), comments)| {
            commenter(name, *kind, comments)
        }),
        threads: threads.collect(),
    })
}

/// A reply raises no new point, the author's own comment is no review, and one after the merge came too late.
fn review_comments<'a>((pr, rework): (&'a PullRequest, &Rework)) -> Vec<Counted<'a>> {
    let mut counted = Vec::new();
    for (index, thread) in pr.review_threads.iter().enumerate() {
        let Some(comment) = thread.opening() else {
            continue;
        };
        let is_after_merge = match (&comment.created_at, &pr.merged_at) {
            (Some(written), Some(merged)) => written.instant() > merged.end(),
            _ => false,
        };
        if !comment.is_by(&pr.author) && !is_after_merge {
            counted.push(Counted {
                pr,
                thread: index,
                comment,
                outcome: rework.outcome(thread),
                other_lines: rework.other_lines(thread),
            });
        }
    }
    counted
}

/// `comments` are in the order of their PRs.
fn commenter(name: &str, kind: AuthorKind, comments: &[&Counted]) -> Commenter {
    let count = |among: &[&Counted], outcome| {
        let found = among.iter().filter(|one| one.outcome == outcome);
        found.count()
    };
    let mut known = comments.to_vec();
    known.retain(|one| matches!(one.outcome, Outcome::ActedOn | Outcome::NotActedOn));
    let mut acted_on = Vec::new();
    let mut other_lines = Vec::new();
    let mut by_comment = Vec::new();
    for in_pr in known.chunk_by(|left, right| left.pr.number == right.pr.number) {
        acted_on.push([count(in_pr, Outcome::ActedOn) as f64, in_pr.len() as f64]);
        other_lines.push(other_line_sums(in_pr));
        by_comment.push(other_line_shares(in_pr));
    }
    Commenter {
        name: name.to_owned(),
        kind,
        n_prs: acted_on.len(),
        acted_on: share(&acted_on),
        other_lines: share(&other_lines),
        other_lines_by_comment: bootstrap::mean(&by_comment),
        no_line: count(comments, Outcome::NoLine),
        code_not_at_hand: count(comments, Outcome::CodeNotAtHand),
    }
}

/// `[changed, total]` of the other lines, over the revisions that these comments of one PR are on.
fn other_line_sums(comments: &[&Counted]) -> [f64; 2] {
    let mut by_revision = BTreeMap::new();
    for one in comments {
        let lines = one.other_lines;
        let sums = [lines.changed as f64, lines.total as f64];
        by_revision.insert(&one.comment.commit_sha, sums);
    }
    bootstrap::totals(&Vec::from_iter(by_revision.into_values()))
}

/// `[sum, count]` of each comment's share of changed other lines. A revision without other lines gives no share.
fn other_line_shares(comments: &[&Counted]) -> [f64; 2] {
    let shares: Vec<[f64; 2]> = comments
        .iter()
        .filter_map(|one| rate(one.other_lines.changed, one.other_lines.total))
        .map(|share| [share, 1.0])
        .collect();
    bootstrap::totals(&shares)
}

/// Each PR is given as `[changed, total]`.
fn share(prs: &[[f64; 2]]) -> ChangedShare {
    let [changed, total] = bootstrap::totals(prs);
    ChangedShare {
        changed: changed as usize,
        total: total as usize,
        rate: bootstrap::rate(prs),
    }
}
