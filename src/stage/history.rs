//! A PR's revisions: from its collected file, or else from the subject repository.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

use serde::Deserialize;

use super::Project;
use crate::error::{Error, Result};
use crate::git::Repository;
use crate::model::case::TestableRevision;
use crate::model::pull_request::{PullRequest, Revision, Sha};
use crate::workspace::layout;

/// By PR, the revisions of the collected files that have been read, so that none is read twice.
#[derive(Default)]
pub struct Revisions(Mutex<BTreeMap<u64, Option<Arc<[Revision]>>>>);

impl Revisions {
    fn known(&self) -> MutexGuard<'_, BTreeMap<u64, Option<Arc<[Revision]>>>> {
        self.0.lock().expect("no holder of the lock panics")
    }

    pub(super) fn note(&self, pr: &PullRequest) {
        let revisions = pr.revisions.as_deref().map(Arc::from);
        self.known().insert(pr.number, revisions);
    }

    pub fn forget(&self) {
        self.known().clear();
    }
}

/// Opens the repository only for a PR whose file does not hold its revisions.
pub struct History<'a> {
    project: &'a Project<'a>,
    repository: OnceCell<Result<Repository>>,
}

impl<'a> History<'a> {
    pub fn new(project: &'a Project<'a>) -> Self {
        Self {
            project,
            repository: OnceCell::new(),
        }
    }

    fn repository(&self, number: u64) -> Result<&Repository> {
        let open = || {
            let path = self
                .project
                .config()
                .subject_repo(self.project.name)
                .ok_or_else(|| {
                    Error::input("the project has no `subject_repo`")
                        .hint("set it to a clone of the project's repository")
                })?;
            Repository::open(&path)
        };
        let why = || {
            format!(
                "{}: the file of PR {number} holds no `revisions`, so they must come from git",
                self.project.name
            )
        };
        self.repository
            .get_or_init(open)
            .as_ref()
            .map_err(|error| error.clone().at(why()))
    }

    /// The revisions in the PR's collected file, if it has them.
    fn stored(&self, number: u64) -> Result<Option<Arc<[Revision]>>> {
        #[derive(Deserialize)]
        struct Collected {
            revisions: Option<Vec<Revision>>,
        }
        if let Some(known) = self.project.revisions.known().get(&number) {
            return Ok(known.clone());
        }
        let collected = self
            .project
            .inputs
            .json::<Collected>(&layout::pull_request(layout::COLLECTED, number))?;
        Ok(collected
            .and_then(|collected| collected.revisions)
            .map(Arc::from))
    }

    /// The revisions that `pr`'s threads were opened on, in order of appearance. A lost one is left out.
    pub fn commented(&self, pr: &PullRequest) -> Result<Vec<Revision>> {
        let heads = pr.threads_by_head().into_keys();
        if let Some(stored) = self.stored(pr.number)? {
            return Ok(heads
                .filter_map(|head| {
                    stored
                        .iter()
                        .find(|revision| revision.head_sha == *head)
                        .cloned()
                })
                .collect());
        }
        let mut revisions = Vec::new();
        for head in heads {
            let repository = self.repository(pr.number)?;
            if repository.has_commit(head) {
                let base = repository.base_of(pr, head)?;
                let diff = repository.diff(&base, head)?;
                revisions.push(revision(repository, head, &base, diff)?);
            } else {
                // A force push loses single commits. A clone that lacks the merge too is the wrong one.
                repository.merged_head(pr)?;
            }
        }
        Ok(revisions)
    }

    /// The PR's last head, if it can be known.
    pub fn final_head(&self, pr: &PullRequest) -> Result<Option<Sha>> {
        let second_parent = pr
            .other
            .get("merge_commit_parent_shas")
            .and_then(|parents| Sha::deserialize(parents.get(1)?).ok());
        match pr.final_head_sha.clone().or(second_parent) {
            None if self.stored(pr.number)?.is_none() => {
                self.repository(pr.number)?.merged_head(pr)
            }
            known => Ok(known),
        }
    }

    /// A revision that the split chose. `saved_diff` serves where the repository lacks its base.
    pub fn testable(
        &self,
        chosen: &TestableRevision,
        saved_diff: impl FnOnce() -> Result<Option<String>>,
    ) -> Result<Revision> {
        let head = &chosen.head_sha;
        let base = &chosen.merge_base_sha;
        let stored = self.stored(chosen.pr_number)?.unwrap_or_default();
        if let Some(found) = stored.iter().find(|revision| revision.head_sha == *head) {
            return Ok(found.clone());
        }
        let repository = self.repository(chosen.pr_number)?;
        let diff = repository
            .diff(base, head)
            .or_else(|error| saved_diff()?.ok_or(error))?;
        revision(repository, head, base, diff)
    }
}

fn revision(repository: &Repository, head: &Sha, base: &Sha, diff: String) -> Result<Revision> {
    let tree = repository.tree_of(head)?;
    Ok(Revision {
        head_sha: head.clone(),
        merge_base_sha: base.clone(),
        tree,
        generated: repository.generated_files(head, &diff),
        diff,
        title: None,
        description: None,
        is_merged: false,
    })
}
