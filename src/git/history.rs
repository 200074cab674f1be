//! What history says about a revision: its base, its tree and its diff.

mod keep;
mod lines;

use std::path::Path;

use git2::{DiffDelta, DiffFormat, DiffLine};

use super::{Repository, patch_options, sha};
use crate::error::{Error, Result};
use crate::model::pull_request::{PullRequest, Sha};

/// Images and fonts, which tell a reviewer nothing.
const LEFT_OUT: [&str; 8] = ["png", "jpg", "gif", "ico", "woff", "woff2", "eot", "ttf"];

impl Repository {
    pub fn has_commit(&self, commit: &Sha) -> bool {
        self.commit(commit).is_ok()
    }

    pub fn tree_of(&self, commit: &Sha) -> Result<Sha> {
        Ok(sha(self.commit(commit)?.tree_id()))
    }

    /// The head that a two-parent merge brought in.
    pub fn merged_head(&self, pr: &PullRequest) -> Result<Option<Sha>> {
        let Some(merge) = &pr.merge_commit_sha else {
            return Ok(None);
        };
        Ok(self.commit(merge)?.parent_id(1).ok().map(sha))
    }

    /// Where `head` left the branch that the PR was merged into.
    pub fn base_of(&self, pr: &PullRequest, head: &Sha) -> Result<Sha> {
        let head_id = self.commit(head)?.id();
        let merge = pr
            .merge_commit_sha
            .as_ref()
            .and_then(|merge| self.commit(merge).ok());
        // The merge's parents come first: unlike the branch, they never move.
        let parents = merge.iter().flat_map(|merge| merge.parent_ids().take(4));
        // An imported PR names no merge commit, but it does name its target.
        let stated_target = pr
            .other
            .get("target_sha")
            .and_then(|target| git2::Oid::from_str(target.as_str()?).ok());
        let branch = ["refs/heads", "refs/remotes/origin"]
            .into_iter()
            .filter_map(|refs| {
                self.inner
                    .refname_to_id(&format!("{refs}/{}", pr.base_ref))
                    .ok()
            });
        let mut bases = parents
            .chain(stated_target)
            .chain(branch)
            .filter_map(|target| self.inner.merge_base(target, head_id).ok());
        bases.find(|base| *base != head_id).map(sha).ok_or_else(|| {
            Error::in_file(
                &self.path,
                format!(
                    "commit {head} of PR {} has no merge base with `{}`",
                    pr.number, pr.base_ref
                ),
            )
            .hint("if the clone is shallow, fetch its full history")
        })
    }

    pub fn first_parent(&self, commit: &Sha) -> Option<Sha> {
        self.commit(commit).ok()?.parent_id(0).ok().map(sha)
    }

    pub fn parent_count(&self, commit: &Sha) -> Option<usize> {
        Some(self.commit(commit).ok()?.parent_count())
    }

    /// `None` if the two share no history, or one of them is not here.
    pub fn merge_base(&self, one: &Sha, other: &Sha) -> Option<Sha> {
        let one = self.commit(one).ok()?.id();
        let other = self.commit(other).ok()?;
        // This is so for every change of a single commit, and spares a walk through the history.
        if other.parent_ids().eq([one]) {
            return Some(sha(one));
        }
        self.inner.merge_base(one, other.id()).ok().map(sha)
    }

    /// The change from `base` to `head`. It needs only the two commits, so it works in a shallow clone.
    pub fn diff(&self, base: &Sha, head: &Sha) -> Result<String> {
        let old = self.commit(base)?;
        let new = self.commit(head)?;
        let patch = || {
            let diff = self.diff_with_renames(&old, &new, Some(&mut patch_options(7)))?;
            let mut patch = Vec::new();
            diff.print(DiffFormat::Patch, |delta, _, line| {
                if !is_left_out(&delta) {
                    append_line(&mut patch, &line);
                }
                true
            })?;
            Ok(String::from_utf8_lossy(&patch).into_owned())
        };
        patch().map_err(|error| self.failed(format!("the diff of {head}"), &error))
    }
}

fn is_left_out(delta: &DiffDelta) -> bool {
    // On Windows, `path()` panics at a name that is not UTF-8.
    let path = String::from_utf8_lossy(delta.new_file().path_bytes().unwrap_or_default());
    is_image_or_font(&path)
}

pub(super) fn is_image_or_font(path: &str) -> bool {
    let extension = Path::new(path).extension();
    extension.is_some_and(|extension| LEFT_OUT.iter().any(|known| extension == *known))
}

fn append_line(patch: &mut Vec<u8>, line: &DiffLine) {
    match line.origin() {
        sign @ ('+' | '-' | ' ') => {
            patch.push(sign as u8);
            patch.extend(line.content());
        }
        // Git trims a function name that it cuts short in a hunk header, and libgit2 does not.
        'H' => {
            patch.extend(line.content().trim_ascii_end());
            patch.push(b'\n');
        }
        _ => patch.extend(line.content()),
    }
}
