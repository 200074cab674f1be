//! A subject repository, read through libgit2. Only collection changes it, by adding objects and refs of its own.

mod alignment;
mod attributes;
mod changes;
pub mod clones;
mod cut;
mod enclosing;
mod export;
mod history;
mod names;
pub mod objects;
mod patch;
mod refs;
mod repack;
mod rework;
mod tasks;
mod two_commits;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use git2::{
    Blob, Diff, DiffFindOptions, DiffOptions, ErrorClass, ErrorCode, Oid, RepositoryOpenFlags,
    TreeEntry,
};
use regex::Regex;

pub use self::alignment::Alignment;
pub use self::changes::ChangedLines;
pub use self::patch::{Agreement, Ends};
pub use self::refs::LogEntry;
use crate::cores;
use crate::error::{Error, Result};
use crate::model::pull_request::Sha;

/// Git sets these for a hook. They would lead a `git` that this program starts into the hook's own repository.
pub const HOOK_VARIABLES: [&str; 6] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_NAMESPACE",
    "GIT_INDEX_FILE",
];

/// Whether a remote is an address and not a path. By git's own rule, an address has a colon before any slash.
pub fn is_address(remote: &str) -> bool {
    !Path::new(remote).is_absolute()
        && remote
            .split('/')
            .next()
            .is_some_and(|start| start.contains(':'))
}

/// `text` without the `user:password@` of any address in it.
pub fn without_logins(text: &str) -> String {
    static LOGIN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"://[^/\s]*@").expect("the pattern is valid"));
    LOGIN.replace_all(text, "://").into_owned()
}

pub struct Repository {
    inner: git2::Repository,
    path: PathBuf,
    recent_files: patch::RecentFiles,
}

impl Repository {
    pub fn open(path: &Path) -> Result<Self> {
        // Without NO_SEARCH, an empty folder would open the repository around the workspace.
        let opened =
            git2::Repository::open_ext(path, RepositoryOpenFlags::NO_SEARCH, [] as [&Path; 0]);
        // In a container the owner is often another user. Git refuses that for the sake of hooks, and libgit2 runs none.
        let opened = opened.or_else(|error| match error.code() {
            ErrorCode::Owner if path.join(".git").is_dir() => {
                git2::Repository::open_bare(path.join(".git"))
            }
            ErrorCode::Owner => git2::Repository::open_bare(path),
            _ => Err(error),
        });
        let inner = opened.map_err(|error| {
            let cause = if path.exists() {
                error.message()
            } else {
                "no such folder"
            };
            unusable(
                path,
                &format!("cannot open the subject repository: {cause}"),
                &error,
            )
        })?;
        Ok(Self {
            inner,
            path: path.to_owned(),
            recent_files: patch::RecentFiles::default(),
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Does `work` for each item, on every core. A handle serves one thread, so each core opens its own.
    pub fn map_on_cores<T: Sync, U: Send>(
        &self,
        items: &[T],
        work: impl Fn(&Self, &T) -> U + Sync,
    ) -> Result<Vec<U>> {
        self.map_on_threads(cores::count(), items, work)
    }

    /// The same, on at most so many threads.
    pub fn map_on_threads<T: Sync, U: Send>(
        &self,
        threads: usize,
        items: &[T],
        work: impl Fn(&Self, &T) -> U + Sync,
    ) -> Result<Vec<U>> {
        let path = &self.path;
        let chunks: Vec<&[T]> = items.chunks(items.len().div_ceil(threads).max(1)).collect();
        // The work is long, and would keep the pool from whatever runs beside it.
        let done = cores::on_threads(&chunks, |chunk| {
            Self::open(path).map(|repository| {
                chunk
                    .iter()
                    .map(|item| work(&repository, item))
                    .collect::<Vec<_>>()
            })
        });
        let done: Vec<Vec<U>> = done.into_iter().collect::<Result<_>>()?;
        Ok(done.into_iter().flatten().collect())
    }

    fn failed(&self, what: impl std::fmt::Display, error: &git2::Error) -> Error {
        Error::in_file(
            &self.path,
            format!("cannot read {what}: {}", error.message()),
        )
        .hint("fetch the repository's full history, with its pull request refs")
    }

    fn commit(&self, sha: &Sha) -> Result<git2::Commit<'_>> {
        let found = Oid::from_str(sha.as_str()).and_then(|id| self.inner.find_commit(id));
        found.map_err(|error| self.failed(format!("commit {sha}"), &error))
    }

    /// `None` if the tree has no such entry, or if `path` is not a valid path in a tree.
    fn entry(&self, commit: &Sha, path: &str) -> Result<Option<TreeEntry<'static>>> {
        let tree = self
            .commit(commit)?
            .tree()
            .map_err(|error| self.failed(format!("{path} at {commit}"), &error))?;
        Ok(tree.get_path(Path::new(path)).ok())
    }

    /// The content of a file or a link. `None` if the path holds neither.
    fn blob(&self, commit: &Sha, path: &str) -> Result<Option<Blob<'_>>> {
        let file = self
            .entry(commit, path)?
            .filter(|entry| entry.kind() == Some(git2::ObjectType::Blob));
        let blob = file.map(|file| self.inner.find_blob(file.id())).transpose();
        blob.map_err(|error| self.failed(format!("{path} at {commit}"), &error))
    }

    fn diff_with_renames(
        &self,
        old: &git2::Commit,
        new: &git2::Commit,
        options: Option<&mut DiffOptions>,
    ) -> Result<Diff<'_>, git2::Error> {
        with_renames(self.inner.diff_tree_to_tree(
            Some(&old.tree()?),
            Some(&new.tree()?),
            options,
        )?)
    }
}

/// libgit2 opens no repository unless it can look for the user's git config, and only `unsafe` code can turn that off.
fn unusable(path: &Path, problem: &str, error: &git2::Error) -> Error {
    if error.class() != ErrorClass::Config {
        return Error::in_file(path, problem)
            .hint("clone it there, or correct the project's `subject_repo`");
    }
    // The advice goes into the message, since a list of failed instances shows no hints.
    let cause = "that git config is damaged, or in a folder that you may not enter";
    Error::in_file(
        path,
        format!("{problem}: {cause} (if it is below HOME, set HOME to an empty folder)"),
    )
}

fn with_renames(mut diff: Diff) -> Result<Diff, git2::Error> {
    diff.find_similar(Some(
        DiffFindOptions::new().renames(true).rename_limit(1000),
    ))?;
    Ok(diff)
}

/// Fixes each option of a patch that the user's git config could otherwise set.
fn patch_options(id_length: u16) -> DiffOptions {
    let mut options = DiffOptions::new();
    options
        .context_lines(3)
        .interhunk_lines(0)
        .id_abbrev(id_length)
        .old_prefix("a/")
        .new_prefix("b/");
    options
}

fn sha(id: Oid) -> Sha {
    Sha::try_from(id.to_string()).expect("libgit2 prints full object ids")
}
