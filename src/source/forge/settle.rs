//! Settles what needs git history: each commented revision's base, tree and diff, and each comment's line.

use indexmap::IndexMap;
use jiff::Timestamp;

use super::anchor::Anchor;
use super::fetched::Fetched;
use super::subject::Subject;
use crate::error::{Error, Result};
use crate::git::Repository;
use crate::model::pull_request::{PullRequest, Revision, Sha, Thread};

impl Fetched {
    /// The PR as it is stored. A revision that the server no longer has is not among its `revisions`.
    pub async fn settle(mut self, subject: &Subject) -> Result<PullRequest> {
        self.fetch_commits(subject)
            .await
            .map_err(|error| error.at(format_args!("PR {}", self.pr.number)))?;
        let repository = &subject.repository;
        let heads = self
            .anchors
            .iter()
            .flatten()
            .filter_map(|anchor| anchor.head.as_ref());
        let mut bases: IndexMap<Sha, Option<Sha>> = IndexMap::new();
        for head in heads {
            bases
                .entry(head.clone())
                .or_insert_with(|| self.base_of(repository, head));
        }
        for (thread, anchor) in self.pr.review_threads.iter_mut().zip(&self.anchors) {
            let Some(anchor) = anchor else { continue };
            let base = anchor
                .head
                .as_ref()
                .and_then(|head| bases.get(head)?.as_ref());
            let place = anchor.place(repository, base)?;
            for comment in &mut thread.comments {
                place.put(comment, anchor.head.as_ref());
                if !self.bases.is_empty() {
                    comment
                        .other
                        .insert("base_sha".to_owned(), base.map(Sha::as_str).into());
                }
            }
        }
        let mut revisions = Vec::new();
        for (head, threads) in self.pr.threads_by_head() {
            let Some(Some(base)) = bases.get(head) else {
                continue;
            };
            repository.keep(head)?;
            revisions.push(self.revision(repository, head, base, &threads)?);
        }
        self.pr.revisions = Some(revisions);
        if let Some(head) = self
            .pr
            .final_head_sha
            .as_ref()
            .filter(|_| self.pr.closing.is_some())
        {
            let base = self.base_of(repository, head);
            if base.is_some() {
                repository.keep(head)?;
            }
            self.pr
                .closing
                .iter_mut()
                .for_each(|closing| closing.base_sha.clone_from(&base));
        }
        if let Some(course) = self
            .pr
            .closing
            .as_mut()
            .and_then(|closing| closing.course.as_mut())
        {
            (course.target_sha, course.positions) = (self.target, self.positions);
            course
                .target_sha
                .iter()
                .filter(|it| repository.has_commit(it))
                .try_for_each(|it| repository.keep(it))?;
            course
                .commits
                .iter_mut()
                .try_for_each(|commit| repository.measure(commit))?;
        }
        let parents = self
            .pr
            .merge_commit_sha
            .as_ref()
            .and_then(|merge| repository.parent_count(merge));
        self.pr
            .other
            .entry("merge_commit_parent_count")
            .or_insert(parents.unwrap_or(0).into());
        self.pr.other.insert(
            "review_thread_count".to_owned(),
            self.pr.review_threads.len().into(),
        );
        Ok(self.pr)
    }

    async fn fetch_commits(&self, subject: &Subject) -> Result<()> {
        let pr = &self.pr;
        let ends: Vec<&Sha> = pr
            .final_head_sha
            .iter()
            .chain(&pr.merge_commit_sha)
            .collect();
        let mut wanted: Vec<&Sha> = self
            .anchors
            .iter()
            .flatten()
            .flat_map(Anchor::commits)
            .collect();
        let bases: Vec<&Sha> = self
            .bases
            .iter()
            .filter(|(head, _)| wanted.contains(&head))
            .map(|(_, base)| base)
            .collect();
        wanted.extend(ends.iter().copied().chain(bases).chain(&self.target));
        subject.fetch(pr, &self.head_ref, &wanted).await?;
        // A force push loses single commits. A remote that lacks both ends is another one, or out of date.
        if !ends.is_empty() && !ends.iter().any(|end| subject.repository.has_commit(end)) {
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
                .is_some_and(|it| it.head.as_ref() == Some(head))
        });
        let reviewed = first_review(on_head.map(|(thread, _)| thread));
        if reviewed.is_some() && reviewed < self.retargeted_at {
            return None;
        }
        let told = self.told_bases(head);
        let (merge, last) = (
            self.pr.merge_commit_sha.as_ref(),
            self.pr.final_head_sha.as_ref(),
        );
        // After a fast-forward, what lies before the merge is the PR itself.
        let is_clear_of_pr = |before: &Sha| {
            last.is_none_or(|last| {
                merge != Some(last) && repository.merge_base(before, last).as_ref() != Some(last)
            })
        };
        let before_merge = merge
            .and_then(|merge| repository.first_parent(merge))
            .filter(is_clear_of_pr);
        let bases = told
            .chain(&before_merge)
            .chain(&self.target)
            .filter_map(|it| repository.merge_base(it, head));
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
        Ok(Revision {
            head_sha: head.clone(),
            merge_base_sha: base.clone(),
            tree: repository.tree_of(head)?,
            diff: repository.diff(base, head)?,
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
