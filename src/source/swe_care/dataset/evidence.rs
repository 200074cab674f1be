//! Each commit's patch, size and later changes: from the PR's file, or else from the subject repository.
//!
//! A commit's patch is the PR's diff as of that commit, from its merge base. It comes from an imported
//! classification, or else a stored revision, or else the repository. The last two leave out images and fonts.
//!
//! Without the repository, the change between two commits is worked out from their patches. If those have different
//! bases, the commit's size is unknown. Whether a commented line changed is then known only if both patches start
//! from the same version of its file. Otherwise the classification's own label counts, and without one the PR is left
//! out.

use super::comments::Labelled;
use super::patches::Patch;
use crate::error::Result;
use crate::git::Repository;
use crate::model::pull_request::{PullRequest, Sha};
use crate::model::timeline::{Commit, Timeline};

pub struct Evidence<'a> {
    pub pr: &'a PullRequest,
    pub course: &'a Timeline,
    pub repository: Option<&'a Repository>,
}

/// A commit, and the PR's diff as of that commit.
#[derive(Clone, Copy)]
pub struct CommitPatch<'a> {
    pub sha: &'a Sha,
    pub patch: &'a str,
}

impl Evidence<'_> {
    /// The PR's diff as of this commit. `None` if nothing at hand has it.
    pub fn patch(&self, sha: &Sha) -> Result<Option<String>> {
        let commit = self.course.commit(sha);
        let revision = self
            .pr
            .revisions
            .iter()
            .flatten()
            .find(|revision| revision.head_sha == *sha);
        if let Some(stored) = commit
            .and_then(|commit| commit.patch.as_ref())
            .or(revision.map(|revision| &revision.diff))
        {
            return Ok(Some(stored.clone()));
        }
        let merge_base = self
            .pr
            .closing
            .as_ref()
            .and_then(|closing| closing.base_sha.as_ref());
        if let Some(repository) = self.repository
            && let Some(base) = self
                .course
                .target_sha
                .iter()
                .chain(merge_base)
                .find_map(|base| repository.merge_base(base, sha))
        {
            return repository.diff(&base, sha).map(Some);
        }
        match commit {
            Some(commit) if commit.changed_files == Some(0) && self.is_first(commit) => {
                Ok(Some(String::new()))
            }
            _ => Ok(None),
        }
    }

    /// Whether the commit's only parent is outside the PR.
    fn is_first(&self, commit: &Commit) -> bool {
        matches!(&commit.parents[..], [parent] if self.course.commit(parent).is_none())
    }

    fn have_one_base(&self, one: &Sha, other: &Sha) -> bool {
        self.course.roots_of(one) == self.course.roots_of(other)
    }

    /// The commit with its size, as far as that can be known.
    pub fn measured(&self, commit: &Commit, patch: &str) -> Result<Commit> {
        let mut commit = commit.clone();
        if commit.changed_lines.is_none()
            && let Some(repository) = self.repository
        {
            repository.measure(&mut commit)?;
        }
        if commit.changed_lines.is_none() {
            let before = match commit.parents.first() {
                Some(_) if self.is_first(&commit) => Some(String::new()),
                Some(parent) if self.have_one_base(parent, &commit.sha) => self.patch(parent)?,
                _ => None,
            };
            commit.changed_lines =
                before.and_then(|before| Patch::parse(&before).distance_to(&Patch::parse(patch)));
        }
        Ok(commit)
    }

    /// For each comment, whether the diff from `commit` to the last head removes or adds a line with the number of
    /// its line. `None` where nothing at hand tells.
    pub fn are_lines_changed(
        &self,
        commit: &Commit,
        patch: &str,
        merged: CommitPatch,
        comments: &[Labelled],
    ) -> Result<Vec<Option<bool>>> {
        let head = merged.sha;
        if comments.is_empty() || commit.sha == *head {
            return Ok(vec![Some(false); comments.len()]);
        }
        let direct = match self.repository {
            Some(repository)
                if repository.has_commit(&commit.sha) && repository.has_commit(head) =>
            {
                Some(repository.diff(&commit.sha, head)?)
            }
            _ => None,
        };
        let direct = direct.as_deref().map(Patch::parse);
        let patch = Patch::parse(patch);
        let merged = Patch::parse(merged.patch);
        let is_changed = |labelled: &Labelled| {
            let path = labelled.comment.path.as_str();
            let Some(line) = labelled.comment.anchor() else {
                return Some(false);
            };
            let changed = match &direct {
                Some(direct) => Some(direct.changed_lines(path)),
                None => patch.changes_until(&merged, path, self.have_one_base(&commit.sha, head)),
            };
            if let Some(changed) = changed {
                return Some(changed.removed.contains(&line) || changed.added.contains(&line));
            }
            let mut imported = commit.line_fates.iter();
            let fate = imported.find(|fate| fate.path == path && fate.line == line)?;
            Some(fate.is_changed)
        };
        Ok(comments.iter().map(is_changed).collect())
    }
}
