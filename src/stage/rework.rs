//! Whether a thread was acted on: whether its lines changed between the revision that it is on and the merged one.
//!
//! It reads the commits that the PR's file names from the subject repository. What cannot be read there is unknown,
//! and never counts as unchanged.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::RangeInclusive;

use serde_json::Value;

use crate::git::{Ends, Repository};
use crate::model::acted_on::Outcome;
use crate::model::diff::Diff;
use crate::model::generated;
use crate::model::pull_request::{PullRequest, Sha, Thread};
use crate::model::recipe::Recipe;

/// What became of each commented revision of one PR. The default knows of none, as when there is no clone.
#[derive(Default)]
pub struct Rework {
    by_head: HashMap<Sha, ReworkedRevision>,
}

struct ReworkedRevision {
    /// By path, whether each line was reworked.
    files: BTreeMap<String, Vec<bool>>,
    other_lines: LineCounts,
}

#[derive(Clone, Copy, Default)]
pub struct LineCounts {
    pub changed: usize,
    pub total: usize,
}

impl Rework {
    /// `pr` is as it was collected, with its revisions and all its threads.
    pub fn read(repository: &Repository, pr: &PullRequest) -> Self {
        let mut by_head = HashMap::new();
        for (head, threads) in pr.threads_by_head() {
            if let Some(revision) = ReworkedRevision::read(repository, pr, head, &threads) {
                by_head.insert(head.clone(), revision);
            }
        }
        Self { by_head }
    }

    /// A thread on several lines was acted on if any of them changed.
    pub fn outcome(&self, thread: &Thread) -> Outcome {
        let Some((path, lines)) = place(thread) else {
            return Outcome::NoLine;
        };
        let Some(revision) = thread.head().and_then(|head| self.by_head.get(head)) else {
            return Outcome::CodeNotAtHand;
        };
        if revision.is_reworked(path, *lines.end()).is_none() {
            return Outcome::NoLine;
        }
        if lines
            .into_iter()
            .any(|line| revision.is_reworked(path, line) == Some(true))
        {
            Outcome::ActedOn
        } else {
            Outcome::NotActedOn
        }
    }

    /// The lines that the thread's revision adds and that no thread is on, outside lock files and generated files.
    pub fn other_lines(&self, thread: &Thread) -> LineCounts {
        let revision = thread.head().and_then(|head| self.by_head.get(head));
        revision.map_or(LineCounts::default(), |revision| revision.other_lines)
    }
}

impl ReworkedRevision {
    fn read(
        repository: &Repository,
        pr: &PullRequest,
        head: &Sha,
        threads: &[&Thread],
    ) -> Option<Self> {
        let (reviewed, added) = reviewed_change(repository, pr, head)?;
        let merged = merged_change(repository, pr, &reviewed)?;
        let commented: Vec<_> = threads.iter().copied().filter_map(place).collect();
        let mut paths: BTreeSet<&str> = added.keys().map(String::as_str).collect();
        paths.extend(commented.iter().map(|(path, _)| *path));

        let mut revision = Self {
            files: BTreeMap::new(),
            other_lines: LineCounts::default(),
        };
        for path in paths {
            let lines = repository.reworked_lines(&reviewed, &merged, path).ok()?;
            revision.files.insert(path.to_owned(), lines);
        }
        for (path, lines) in &added {
            for &line in lines {
                let is_commented = commented
                    .iter()
                    .any(|(file, lines)| file == path && lines.contains(&line));
                if !is_commented && let Some(is_reworked) = revision.is_reworked(path, line) {
                    revision.other_lines.total += 1;
                    if is_reworked {
                        revision.other_lines.changed += 1;
                    }
                }
            }
        }
        Some(revision)
    }

    /// `None` if the revision has no such line.
    fn is_reworked(&self, path: &str, line: u64) -> Option<bool> {
        let index = usize::try_from(line.checked_sub(1)?).ok()?;
        self.files.get(path)?.get(index).copied()
    }
}

/// The file and the lines that a thread was opened on.
fn place(thread: &Thread) -> Option<(&str, RangeInclusive<u64>)> {
    let opening = thread.opening()?;
    let last = opening.line_number?;
    let first = opening.other.get("start_line").and_then(Value::as_u64);
    let first = first.map_or(last, |first| first.min(last));
    Some((opening.file_path.as_deref()?, first..=last))
}

/// By path, the numbers of the lines that a change adds.
type AddedLines = BTreeMap<String, Vec<u64>>;

fn reviewed_change(
    repository: &Repository,
    pr: &PullRequest,
    head: &Sha,
) -> Option<(Ends, AddedLines)> {
    let (base, added) = match &pr.revisions {
        Some(revisions) => {
            let revision = revisions.iter().find(|it| it.head_sha == *head)?;
            let added = added_lines(&revision.diff, &revision.generated);
            (revision.merge_base_sha.clone(), added)
        }
        None => {
            let base = repository.base_of(pr, head).ok()?;
            let diff = repository.diff(&base, head).ok()?;
            let added = added_lines(&diff, &repository.generated_files(head, &diff));
            (base, added)
        }
    };
    let ends = Ends {
        old: base,
        new: head.clone(),
    };
    Some((ends, added))
}

/// Lock files and generated files are left out under every recipe, since this enters no request.
fn added_lines(diff: &str, marked_as_generated: &[String]) -> AddedLines {
    let shortened = generated::shorten(Recipe::Two, diff, marked_as_generated);
    let diff = Diff::parse(shortened.as_ref().map_or(diff, |shortened| &shortened.text));
    let mut added = AddedLines::new();
    for hunk in diff.hunks() {
        let lines = hunk.lines.iter().filter(|(_, text)| text.starts_with('+'));
        let numbers = lines.filter_map(|(number, _)| *number);
        added
            .entry(hunk.path.to_owned())
            .or_default()
            .extend(numbers);
    }
    added
}

/// The PR's last head, and where it left the target branch. Without that base, a rebase would pass for rework.
fn merged_change(repository: &Repository, pr: &PullRequest, reviewed: &Ends) -> Option<Ends> {
    let last = match &pr.final_head_sha {
        Some(last) => last.clone(),
        None => repository.merged_head(pr).ok()??,
    };
    if !repository.has_commit(&last) {
        return None;
    }
    let base = if pr.platform == "gerrit" {
        repository.first_parent(&last)?
    } else if let Some(base) = base_before_merge(repository, pr, &last) {
        base
    } else {
        // A fast-forward leaves no trace of the base. We know it only if it has not moved since the review.
        let is_amended = repository.first_parent(&last).as_ref() == Some(&reviewed.old);
        if !is_amended && !repository.continues(&reviewed.new, &last) {
            return None;
        }
        reviewed.old.clone()
    };
    Some(Ends {
        old: base,
        new: last,
    })
}

fn base_before_merge(repository: &Repository, pr: &PullRequest, last: &Sha) -> Option<Sha> {
    let mut revisions = pr.revisions.iter().flatten();
    if let Some(revision) = revisions.find(|revision| revision.head_sha == *last) {
        return Some(revision.merge_base_sha.clone());
    }
    let merge = pr
        .merge_commit_sha
        .as_ref()
        .filter(|merge| *merge != last)?;
    let base = repository.merge_base(&repository.first_parent(merge)?, last)?;
    if base == *last { None } else { Some(base) }
}
