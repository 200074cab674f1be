//! The repository that a folder lies in: the user's own, and not a subject.

use std::path::Path;

use super::Repository;
use crate::error::{Error, Result};

impl Repository {
    pub fn around(folder: &Path) -> Option<Self> {
        let inner = git2::Repository::discover(Path::new(".").join(folder)).ok()?;
        Some(Self {
            path: inner.workdir()?.to_owned(),
            recent_files: Default::default(),
            inner,
        })
    }

    /// Whether git ignores this file of the working tree, and does not track it either.
    pub fn ignores(&self, file: &Path) -> bool {
        let inside = || {
            let top = self.path.canonicalize().ok()?;
            Some(file.canonicalize().ok()?.strip_prefix(top).ok()?.to_owned())
        };
        let is_untracked = |path: &Path| {
            self.inner
                .index()
                .is_ok_and(|index| index.get_path(path, 0).is_none())
        };
        inside().is_some_and(|path| {
            self.inner.is_path_ignored(&path).unwrap_or(false) && is_untracked(&path)
        })
    }

    /// The remote that has the PRs. In a fork that is `upstream`, and otherwise `origin`.
    pub fn remote_url(&self) -> Option<String> {
        // Read from the config, since a remote would apply `insteadOf` and hide the forge's name.
        let config = self.inner.config().ok()?;
        ["upstream", "origin"]
            .iter()
            .find_map(|name| config.get_string(&format!("remote.{name}.url")).ok())
    }

    /// The id of the tree that `folder` had at a revision. `None` if there is no such revision.
    pub fn tree_at(&self, revision: &str, folder: &Path) -> Result<Option<String>> {
        let Ok(tree) = self
            .inner
            .revparse_single(revision)
            .and_then(|object| object.peel_to_tree())
        else {
            return Ok(None);
        };
        let real = |path: &Path| {
            Path::new(".")
                .join(path)
                .canonicalize()
                .map_err(|error| Error::in_file(path, error))
        };
        let folder = real(folder)?;
        let root = real(&self.path)?;
        let id = match folder.strip_prefix(root).unwrap_or(&folder) {
            inside if inside.as_os_str().is_empty() => tree.id(),
            inside => tree
                .get_path(inside)
                .map_err(|_| {
                    Error::in_file(&folder, format!("revision {revision} has no such folder"))
                })?
                .id(),
        };
        Ok(Some(id.to_string()))
    }
}
