//! Each commenter's acted-on rate, over all collected PRs. It needs the clone, and neither a model nor the split.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::cores;
use crate::error::Result;
use crate::git::Repository;
use crate::metrics::bootstrap;
use crate::model::acted_on::{ActedOn, ChangedShare, Commenter, CountedThread, Outcome};
use crate::model::case::AuthorKind;
use crate::model::evaluation::ByName;
use crate::model::pull_request::{Comment, PullRequest, Sha};
use crate::stage::Project;
use crate::stage::bots::bot_name;
use crate::stage::rework::Rework;

const ALL_PEOPLE: &str = "all people";
const UNNAMED_BOTS: &str = "bots with pseudonyms";

/// A comment that opens a thread, with what became of it.
struct Counted<'a> {
    pr: &'a PullRequest,
    rework: &'a Rework,
    thread: usize,
    comment: &'a Comment,
    outcome: Outcome,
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
fn review_comments<'a>((pr, rework): (&'a PullRequest, &'a Rework)) -> Vec<Counted<'a>> {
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
                rework,
                thread: index,
                comment,
                outcome: rework.outcome(thread),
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
    for in_pr in known.chunk_by(|left, right| left.pr.number == right.pr.number) {
        acted_on.push([count(in_pr, Outcome::ActedOn) as f64, in_pr.len() as f64]);
        let heads: BTreeSet<&Sha> = in_pr
            .iter()
            .filter_map(|one| one.comment.commit_sha.as_ref())
            .collect();
        let by_revision: Vec<[f64; 2]> = heads
            .into_iter()
            .map(|head| in_pr[0].rework.other_lines(head))
            .map(|lines| [lines.changed as f64, lines.total as f64])
            .collect();
        other_lines.push(bootstrap::totals(&by_revision));
    }
    Commenter {
        name: name.to_owned(),
        kind,
        n_prs: acted_on.len(),
        acted_on: share(&acted_on),
        other_lines: share(&other_lines),
        no_line: count(comments, Outcome::NoLine),
        code_not_at_hand: count(comments, Outcome::CodeNotAtHand),
    }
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
