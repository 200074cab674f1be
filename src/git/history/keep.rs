//! All that collection changes in a clone, besides fetching into it: it makes one, and adds refs of its own.

use std::path::Path;

use crate::error::{Error, Result};
use crate::git::{Repository, unusable};
use crate::model::pull_request::Sha;

impl Repository {
    /// No ref outside this folder is ever written.
    pub const OWN_REFS: &str = "refs/reviewlore";

    /// Makes a bare repository where there is nothing, or an empty folder.
    pub fn open_or_create(path: &Path) -> Result<Self> {
        let is_empty = path
            .read_dir()
            .is_ok_and(|mut entries| entries.next().is_none());
        if !path.exists() || is_empty {
            git2::Repository::init_bare(path).map_err(|error| {
                unusable(
                    path,
                    &format!("cannot make a repository: {}", error.message()),
                    &error,
                )
            })?;
        }
        // Git checks each object as it arrives. Hashing it again at every read would take a third of a collection's time.
        git2::opts::strict_hash_verification(false);
        let repository = Self::open(path)?;
        if repository.inner.is_shallow() {
            return Err(Error::in_file(
                path,
                "the clone is shallow, so it cannot tell where a revision branched off",
            )
            .hint("run `git fetch --unshallow` in it, or set `subject_repo` to a new folder"));
        }
        Ok(repository)
    }

    pub fn git_folder(&self) -> &Path {
        self.inner.path()
    }

    pub fn is_ref_name(name: &str) -> bool {
        git2::Reference::is_valid_name(name)
    }

    /// Where the copy of a remote's ref is kept.
    pub fn own_ref(name: &str) -> String {
        format!("{}/{}", Self::OWN_REFS, name.trim_start_matches("refs/"))
    }

    /// The ref that keeps `git gc` from pruning a commit.
    pub fn keep_ref(commit: &Sha) -> String {
        format!("{}/commits/{commit}", Self::OWN_REFS)
    }

    pub fn keep(&self, commit: &Sha) -> Result<()> {
        let name = Self::keep_ref(commit);
        let kept = self
            .inner
            .reference(&name, self.commit(commit)?.id(), true, "collected");
        kept.map(drop).map_err(|error| {
            Error::in_file(
                &self.path,
                format!("cannot write {name}: {}", error.message()),
            )
        })
    }
}
