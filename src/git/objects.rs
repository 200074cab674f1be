//! Files and history at any commit, straight from the object store.

use std::collections::{BinaryHeap, HashSet};
use std::path::Path;

use git2::{ErrorCode, Oid, Tree};

use super::Repository;
use crate::error::Result;
use crate::model::pull_request::Sha;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ObjectId(Oid);

pub struct File {
    pub path: String,
    pub blob: ObjectId,
}

/// A commit's message, and the files that it added or changed.
pub struct Change {
    pub message: String,
    pub paths: Vec<String>,
}

const TREE: i32 = 0o040_000;
const REGULAR: [i32; 2] = [0o100_644, 0o100_755];

impl Repository {
    /// In the order of their paths. Links, submodules and paths that are not UTF-8 are left out.
    pub fn files(&self, commit: &Sha) -> Result<Vec<File>> {
        let files = self
            .commit(commit)?
            .tree()
            .and_then(|tree| self.files_not_in(None, tree));
        files.map_err(|error| self.failed(format!("the files of commit {commit}"), &error))
    }

    /// As [`Self::files`].
    pub fn files_in_tree(&self, tree: &Sha) -> Result<Vec<File>> {
        let found = Oid::from_str(tree.as_str()).and_then(|id| self.inner.find_tree(id));
        let files = found.and_then(|tree| self.files_not_in(None, tree));
        files.map_err(|error| self.failed(format!("the files of tree {tree}"), &error))
    }

    /// Bytes that are not valid text become U+FFFD.
    pub fn blob_text(&self, id: ObjectId) -> Result<String> {
        let blob = self
            .inner
            .find_blob(id.0)
            .map_err(|error| self.failed(format!("blob {}", id.0), &error))?;
        Ok(encoding_rs::UTF_8.decode(blob.content()).0.into_owned())
    }

    /// `None` if the commit has no regular file there.
    pub fn file_text(&self, commit: &Sha, path: &str) -> Result<Option<String>> {
        match self
            .commit(commit)?
            .tree()
            .and_then(|tree| tree.get_path(Path::new(path)))
        {
            Ok(entry) if REGULAR.contains(&entry.filemode()) => {
                self.blob_text(ObjectId(entry.id())).map(Some)
            }
            Err(error) if error.code() != ErrorCode::NotFound => Err(self.failed(path, &error)),
            _ => Ok(None),
        }
    }

    /// At most `most` of `commit` and its ancestors, newest first. Merges, roots and the edge of a shallow clone
    /// are passed over, since they have no change of their own.
    pub fn ancestors(&self, commit: &Sha, most: usize) -> Result<Vec<ObjectId>> {
        // A revwalk is not used, since libgit2 may change its order among commits of the same second.
        let start = self.commit(commit)?;
        let mut waiting = BinaryHeap::from([(0, start.id())]);
        let mut seen = HashSet::new();
        let mut found = Vec::new();
        while found.len() < most
            && let Some((_, id)) = waiting.pop()
        {
            let unreadable = |error| self.failed(format!("the history of commit {commit}"), &error);
            let current = self.inner.find_commit(id).map_err(unreadable)?;
            for parent in current.parent_ids() {
                let time = match self.inner.find_commit(parent) {
                    Err(error) if error.code() == ErrorCode::NotFound => continue,
                    other => other.map_err(unreadable)?.time().seconds(),
                };
                if current.parent_count() == 1 {
                    found.push(ObjectId(id));
                }
                if seen.insert(parent) {
                    waiting.push((time, parent));
                }
            }
        }
        Ok(found)
    }

    /// What one of [`Self::ancestors`] did.
    pub fn change(&self, id: ObjectId) -> Result<Change> {
        let read = || {
            let commit = self.inner.find_commit(id.0)?;
            let files = self.files_not_in(Some(commit.parent(0)?.tree()?), commit.tree()?)?;
            let message = String::from_utf8_lossy(commit.message_bytes()).into_owned();
            Ok(Change {
                message,
                paths: files.into_iter().map(|file| file.path).collect(),
            })
        };
        read().map_err(|error| self.failed(format!("commit {}", id.0), &error))
    }

    /// Unlike libgit2's diff, this never opens a folder that both trees share.
    fn files_not_in<'a>(
        &'a self,
        old: Option<Tree<'a>>,
        new: Tree<'a>,
    ) -> Result<Vec<File>, git2::Error> {
        let mut folders = vec![(String::new(), old, new)];
        let mut files = Vec::new();
        while let Some((folder, old, new)) = folders.pop() {
            for entry in &new {
                let Ok(name) = entry.name() else { continue };
                let before = old
                    .as_ref()
                    .and_then(|old| old.get_name_bytes(name.as_bytes()));
                if before
                    .as_ref()
                    .is_some_and(|before| before.id() == entry.id())
                {
                    continue;
                }
                if entry.filemode() == TREE {
                    let before = match before {
                        Some(before) if before.filemode() == TREE => {
                            Some(self.inner.find_tree(before.id())?)
                        }
                        _ => None,
                    };
                    folders.push((
                        format!("{folder}{name}/"),
                        before,
                        self.inner.find_tree(entry.id())?,
                    ));
                } else if REGULAR.contains(&entry.filemode()) {
                    files.push(File {
                        path: format!("{folder}{name}"),
                        blob: ObjectId(entry.id()),
                    });
                }
            }
        }
        files.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(files)
    }
}
