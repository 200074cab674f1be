//! A subject repository, read through libgit2. Only collection changes it, by adding objects and refs of its own.

mod changes;
mod cut;
mod enclosing;
mod export;
mod history;
pub mod objects;
mod tasks;

use std::path::{Path, PathBuf};

use git2::{Oid, RepositoryOpenFlags};

pub use self::changes::ChangedLines;
use crate::error::{Error, Result};
use crate::model::pull_request::Sha;

pub struct Repository {
    inner: git2::Repository,
    path: PathBuf,
}

impl Repository {
    pub fn open(path: &Path) -> Result<Self> {
        // Without NO_SEARCH, an empty folder would open the repository around the workspace.
        let opened = git2::Repository::open_ext(path, RepositoryOpenFlags::NO_SEARCH, [] as [&Path; 0]);
        // In a container the owner is often another user. Git refuses that for the sake of hooks, and libgit2 runs none.
        let opened = opened.or_else(|error| match error.code() {
            git2::ErrorCode::Owner => {
                git2::Repository::open_bare(path.join(".git")).or_else(|_| git2::Repository::open_bare(path))
            }
            _ => Err(error),
        });
        let inner = opened.map_err(|error| {
            let cause = if path.exists() { error.message() } else { "no such folder" };
            Error::in_file(path, format!("cannot open the subject repository: {cause}"))
                .hint("clone it there, or correct the project's `subject_repo`")
        })?;
        Ok(Self { inner, path: path.to_owned() })
    }

    fn failed(&self, what: impl std::fmt::Display, error: &git2::Error) -> Error {
        Error::in_file(&self.path, format!("cannot read {what}: {}", error.message()))
            .hint("fetch the repository's full history, with its pull request refs")
    }

    fn commit(&self, sha: &Sha) -> Result<git2::Commit<'_>> {
        let found = Oid::from_str(sha.as_str()).and_then(|id| self.inner.find_commit(id));
        found.map_err(|error| self.failed(format!("commit {sha}"), &error))
    }
}

fn sha(id: Oid) -> Sha {
    Sha::try_from(id.to_string()).expect("libgit2 prints full object ids")
}
