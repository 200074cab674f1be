//! Adds to a fetched PR what needs git history: each commented revision's base, tree and diff, and each comment's line.

use indexmap::IndexMap;
use jiff::Timestamp;

use super::anchor::Anchor;
use super::fetched::FetchedPr;
use super::local_clone::LocalClone;
use crate::error::{Error, Result};
use crate::git::Repository;
use crate::model::pull_request::{PullRequest, Revision, Sha, Thread};

/// The merge base of each commented head, which is `None` if the revision is lost.
type MergeBases = IndexMap<Sha, Option<Sha>>;

impl FetchedPr {
    /// The PR as it is stored. A revision that the server no longer has is not among its `revisions`.
    pub async fn complete_from_git(mut self, local_clone: &LocalClone) -> Result<PullRequest> {
        self.fetch_commits(local_clone)
            .await
            .map_err(|error| error.at(format_args!("PR {}", self.pr.number)))?;
        let repository = &local_clone.repository;
        let bases = self.merge_bases(repository);
        self.place_comments(repository, &bases)?;
        self.pr.revisions = Some(self.revisions(repository, &bases)?);
        self.complete_closing(repository)?;

        let mut pr = self.pr;
        let merge = pr.merge_commit_sha.as_ref();
        let parents = merge.and_then(|merge| repository.parent_count(merge));
        pr.other
            .entry("merge_commit_parent_count")
            .or_insert(parents.unwrap_or(0).into());
        let threads = pr.review_threads.len();
        pr.other
            .insert("review_thread_count".to_owned(), threads.into());
        Ok(pr)
    }

    fn merge_bases(&self, repository: &Repository) -> MergeBases {
        let mut bases = MergeBases::new();
        for anchor in self.anchors.iter().flatten() {
            if let Some(head) = &anchor.head {
                bases
                    .entry(head.clone())
                    .or_insert_with(|| self.base_of(repository, head));
            }
        }
        bases
    }

    fn place_comments(&mut self, repository: &Repository, bases: &MergeBases) -> Result<()> {
        for (thread, anchor) in self.pr.review_threads.iter_mut().zip(&self.anchors) {
            let Some(anchor) = anchor else { continue };
            let head = anchor.head.as_ref();
            let base = head.and_then(|head| bases.get(head)?.as_ref());
            let place = anchor.place(repository, base)?;
            for comment in &mut thread.comments {
                place.put(comment, head);
                if !self.bases.is_empty() {
                    let base_sha = base.map(Sha::as_str).into();
                    comment.other.insert("base_sha".to_owned(), base_sha);
                }
            }
        }
        Ok(())
    }

    fn revisions(&self, repository: &Repository, bases: &MergeBases) -> Result<Vec<Revision>> {
        let mut revisions = Vec::new();
        for (head, threads) in self.pr.threads_by_head() {
            let Some(Some(base)) = bases.get(head) else {
                continue;
            };
            repository.keep(head)?;
            revisions.push(self.revision(repository, head, base, &threads)?);
        }
        Ok(revisions)
    }

    /// If the PR's issues were collected, adds the base of its last head and the sizes of its commits.
    fn complete_closing(&mut self, repository: &Repository) -> Result<()> {
        let Some(mut closing) = self.pr.closing.take() else {
            return Ok(());
        };
        if let Some(head) = &self.pr.final_head_sha {
            closing.base_sha = self.base_of(repository, head);
            if closing.base_sha.is_some() {
                repository.keep(head)?;
            }
        }
        if let Some(course) = &mut closing.course {
            course.target_sha = self.target.take();
            course.positions = std::mem::take(&mut self.positions);
            if let Some(target) = &course.target_sha
                && repository.has_commit(target)
            {
                repository.keep(target)?;
            }
            for commit in &mut course.commits {
                repository.measure(commit)?;
            }
        }
        self.pr.closing = Some(closing);
        Ok(())
    }

    async fn fetch_commits(&self, local_clone: &LocalClone) -> Result<()> {
        let pr = &self.pr;
        let ends: Vec<&Sha> = pr
            .final_head_sha
            .iter()
            .chain(&pr.merge_commit_sha)
            .collect();
        let anchors = self.anchors.iter().flatten();
        let mut wanted: Vec<&Sha> = anchors.flat_map(Anchor::commits).collect();
        let mut bases = Vec::new();
        for (head, base) in &self.bases {
            if wanted.contains(&head) {
                bases.push(base);
            }
        }
        wanted.extend(&ends);
        wanted.extend(bases);
        wanted.extend(&self.target);
        local_clone.fetch(pr, &self.head_ref, &wanted).await?;
        // A force push loses single commits. A remote that lacks both of these is the wrong one, or out of date.
        if !ends.is_empty()
            && !ends
                .iter()
                .any(|end| local_clone.repository.has_commit(end))
        {
            return Err(
                Error::input("the git remote has neither its last head nor its merge")
                    .hint("check that `clone_url` is this repository, and up to date"),
            );
        }
        Ok(())
    }

    /// Where `head` left the target branch. `None` if the revision is lost.
    fn base_of(&self, repository: &Repository, head: &Sha) -> Option<Sha> {
        // A stacked PR was reviewed against its parent's branch. Against today's target, its diff would hold the parent too.
        let threads = self.pr.review_threads.iter().zip(&self.anchors);
        let on_head = threads.filter(|(_, anchor)| {
            anchor
                .as_ref()
                .is_some_and(|anchor| anchor.head.as_ref() == Some(head))
        });
        let reviewed = first_review(on_head.map(|(thread, _)| thread));
        if reviewed.is_some() && reviewed < self.retargeted_at {
            return None;
        }
        let merge = self.pr.merge_commit_sha.as_ref();
        let last = self.pr.final_head_sha.as_ref();
        // After a fast-forward, what lies before the merge is the PR itself.
        let is_clear_of_pr = |before: &Sha| {
            last.is_none_or(|last| {
                merge != Some(last) && repository.merge_base(before, last).as_ref() != Some(last)
            })
        };
        let before_merge = merge
            .and_then(|merge| repository.first_parent(merge))
            .filter(is_clear_of_pr);
        let bases = self
            .reported_bases(head)
            .chain(&before_merge)
            .chain(&self.target)
            .filter_map(|candidate| repository.merge_base(candidate, head));
        // A head that was on the target branch all along is its own base, and has an empty diff.
        bases.min_by_key(|base| base == head)
    }

    fn revision(
        &self,
        repository: &Repository,
        head: &Sha,
        base: &Sha,
        threads: &[&Thread],
    ) -> Result<Revision> {
        let reviewed = first_review(threads.iter().copied());
        let description = reviewed.and_then(|time| self.descriptions.at(time));
        let diff = repository.diff(base, head)?;
        Ok(Revision {
            head_sha: head.clone(),
            merge_base_sha: base.clone(),
            tree: repository.tree_of(head)?,
            generated: repository.generated_files(head, &diff),
            diff,
            title: reviewed
                .and_then(|time| self.titles.at(time))
                .filter(|title| *title != self.pr.title),
            description: description
                .filter(|text| text != self.pr.body.as_deref().unwrap_or_default()),
            is_merged: false,
        })
    }
}

fn first_review<'a>(threads: impl Iterator<Item = &'a Thread>) -> Option<Timestamp> {
    threads
        .filter_map(|thread| Some(thread.opening()?.created_at.as_ref()?.instant()))
        .min()
}
