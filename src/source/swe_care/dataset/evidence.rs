//! Each commit's patch, size and later changes: from the PR's file, or else from the subject repository.

use super::patches::Patch;
use crate::error::Result;
use crate::git::Repository;
use crate::model::course::{Commit, Course};
use crate::model::pull_request::{PullRequest, Sha};

pub struct Evidence<'a> {
    pub pr: &'a PullRequest,
    pub course: &'a Course,
    pub repository: Option<&'a Repository>,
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
            .and_then(|it| it.patch.as_ref())
            .or(revision.map(|it| &it.diff))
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
        Ok(commit
            .filter(|it| it.changed_files == Some(0) && self.is_first(it))
            .map(|_| String::new()))
    }

    fn is_first(&self, commit: &Commit) -> bool {
        matches!(&commit.parents[..], [parent] if self.course.commit(parent).is_none())
    }

    fn have_one_base(&self, one: &Sha, other: &Sha) -> bool {
        self.course.roots_of(one) == self.course.roots_of(other)
    }

    /// The commit with its size, as far as that can be known.
    pub fn measured(&self, commit: &Commit, patch: &str) -> Result<Commit> {
        let mut commit = commit.clone();
        if let Some(repository) = self.repository.filter(|_| commit.changed_lines.is_none()) {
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

    /// For each path and line, whether the way from `commit` to the last head removes or adds a line of that
    /// number. `None` where nothing at hand tells.
    pub fn are_changed(
        &self,
        (commit, patch): (&Commit, &str),
        (head, merged_patch): (&Sha, &str),
        lines: &[(&str, Option<u64>)],
    ) -> Result<Vec<Option<bool>>> {
        if lines.is_empty() || commit.sha == *head {
            return Ok(vec![Some(false); lines.len()]);
        }
        let repository = self
            .repository
            .filter(|it| it.has_commit(&commit.sha) && it.has_commit(head));
        let direct = repository
            .map(|it| it.diff(&commit.sha, head))
            .transpose()?;
        let (direct, patch, merged) = (
            direct.as_deref().map(Patch::parse),
            Patch::parse(patch),
            Patch::parse(merged_patch),
        );
        let is_changed = |&(path, line): &(&str, Option<u64>)| {
            let Some(line) = line else { return Some(false) };
            let changed = match &direct {
                Some(direct) => Some(direct.changed_lines(path)),
                None => patch.changes_until(&merged, path, self.have_one_base(&commit.sha, head)),
            };
            let told = || {
                commit
                    .line_fates
                    .iter()
                    .find(|it| it.path == path && it.line == line)
                    .map(|it| it.is_changed)
            };
            changed
                .map(|it| it.removed.contains(&line) || it.added.contains(&line))
                .or_else(told)
        };
        Ok(lines.iter().map(is_changed).collect())
    }
}
