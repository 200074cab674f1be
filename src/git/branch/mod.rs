//! The user's branch with its uncommitted changes, as two commits in a temporary repository.
//!
//! That repository borrows the clone's objects and takes all new ones, so nothing in the clone is written.

mod withheld;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use git2::{
    AttrCheckFlags, Commit, Delta, DiffOptions, ErrorCode, Index, IndexEntryExtendedFlag, Oid,
    RepositoryInitOptions, Signature, Sort, Time,
};

pub use self::withheld::Withheld;
use super::{Ends, Repository, sha};
use crate::error::{Error, Result};
use crate::model::pull_request::Sha;
use crate::workspace::temporary::TemporaryFolder;

/// The clone that the user works in.
pub struct WorkingCopy {
    inner: git2::Repository,
    /// The top of its working tree.
    pub top: PathBuf,
}

pub struct Branch {
    /// It has `ends`, neither of which holds a withheld file.
    pub repository: Repository,
    pub ends: Ends,
    /// The commit where the branch left its base.
    pub fork: Sha,
    /// Those of its own commits that are no merges, oldest first.
    pub messages: Vec<String>,
    pub files: NotableFiles,
    folder: TemporaryFolder,
}

/// What the user should know of a branch's files before a model is shown it.
#[derive(Default)]
pub struct NotableFiles {
    /// The changed files that are left out, since they could hold a secret, or are committed files of the workspace.
    pub left_out: BTreeSet<String>,
    /// The files that are taken in, although git does not track them yet.
    pub untracked: BTreeSet<String>,
}

impl Branch {
    pub fn repository_path(&self) -> &Path {
        self.folder.path()
    }
}

impl WorkingCopy {
    /// `None` if the folder is in no clone with a working tree.
    pub fn around(folder: &Path) -> Result<Option<Self>> {
        let inner = match git2::Repository::discover(Path::new(".").join(folder)) {
            Ok(inner) => inner,
            Err(error) if error.code() == ErrorCode::NotFound => return Ok(None),
            Err(error) => return Err(unreadable(&error)),
        };
        let top = inner.workdir().and_then(|top| top.canonicalize().ok());
        Ok(top.map(|top| Self { inner, top }))
    }

    /// Git's own folder, which all working trees of the clone share.
    pub fn git_folder(&self) -> &Path {
        self.inner.commondir()
    }

    /// The files of this name that git tracks.
    pub fn tracked_files_named(&self, name: &str) -> Result<Vec<PathBuf>> {
        let index = self.inner.index().map_err(|error| unreadable(&error))?;
        let mut found = Vec::new();
        for entry in index.iter() {
            let path = PathBuf::from(&*String::from_utf8_lossy(&entry.path));
            if path.ends_with(name) {
                found.push(self.top.join(path));
            }
        }
        Ok(found)
    }

    /// What differs between the working tree and the commit where HEAD left `base`.
    pub fn branch(self, base: &str, withheld: &Withheld) -> Result<Branch> {
        let head = self.inner.head().and_then(|head| head.peel_to_commit());
        let head = head.map(|head| head.id()).map_err(|_| {
            Error::input("this branch has no commit yet, so it has no base")
                .hint("make a first commit")
        })?;
        let base_tip = self.commit_named(base)?;
        let fork = self.inner.merge_base(base_tip, head).map_err(|_| {
            Error::input(format!("this branch shares no history with `{base}`")).hint(
                "if the clone is shallow, run `git fetch --unshallow`; in GitHub Actions, check out with `fetch-depth: 0`",
            )
        })?;
        let folder =
            TemporaryFolder::new().map_err(|error| Error::in_file(&std::env::temp_dir(), error))?;
        let repository = self.lend_objects_to(folder.path())?;
        let mut files = NotableFiles::default();
        let ends = self.commit_both_ends(&repository.inner, fork, withheld, &mut files)?;
        let messages = self.messages(head, base_tip);
        Ok(Branch {
            repository,
            ends,
            fork: sha(fork),
            messages: messages.map_err(|error| unreadable(&error))?,
            files,
            folder,
        })
    }

    fn commit_named(&self, name: &str) -> Result<Oid> {
        let found = self.inner.revparse_single(name);
        if let Ok(commit) = found.and_then(|object| object.peel_to_commit()) {
            return Ok(commit.id());
        }
        let usual = [&format!("origin/{name}"), "main", "master", "origin/HEAD"];
        let mut known = usual.iter();
        let hint = match known.find(|other| self.inner.revparse_single(other).is_ok()) {
            _ if name == "origin/HEAD" => {
                "set it with `git remote set-head origin --auto`".to_owned()
            }
            Some(other) => format!("did you mean `{other}`?"),
            None => {
                "name the branch that this one is to be merged into, and fetch it if it is not here"
                    .to_owned()
            }
        };
        Err(Error::input(format!("this clone has no branch or commit `{name}`")).hint(hint))
    }

    /// Makes an empty repository that reads this one's objects.
    fn lend_objects_to(&self, folder: &Path) -> Result<Repository> {
        let make = || -> Result<(), Box<dyn std::error::Error>> {
            let mut options = RepositoryInitOptions::new();
            git2::Repository::init_opts(folder, options.bare(true).external_template(false))?;
            let objects = std::path::absolute(self.git_folder().join("objects"))?;
            let line = [objects.as_os_str().as_encoded_bytes(), b"\n"].concat();
            fs::write(folder.join("objects/info/alternates"), line)?;
            let shallow = self.git_folder().join("shallow");
            if shallow.exists() {
                fs::copy(shallow, folder.join("shallow"))?;
            }
            Ok(())
        };
        make().map_err(|error| Error::in_file(folder, error))?;
        Repository::open(folder)
    }

    fn commit_both_ends(
        &self,
        own: &git2::Repository,
        fork: Oid,
        withheld: &Withheld,
        files: &mut NotableFiles,
    ) -> Result<Ends> {
        let mut index = self.inner.index().map_err(|error| unreadable(&error))?;
        if index.has_conflicts() {
            return Err(Error::input("some files still have merge conflicts")
                .hint("resolve them and `git add` them first"));
        }
        let mut commit = || -> Result<Ends, git2::Error> {
            // From here on, whatever libgit2 adds to the index in memory is stored in the temporary repository.
            self.inner.set_odb(&own.odb()?)?;
            let fork = own.find_commit(fork)?;
            let staged = own.diff_tree_to_index(Some(&fork.tree()?), Some(&index), None)?;
            for delta in staged.deltas() {
                let path = text_of(delta.new_file().path_bytes());
                if withheld::is_secret(&path) || withheld.is_of_workspace(&path) {
                    files.left_out.insert(path);
                }
            }
            self.add_unstaged(&mut index, withheld, files)?;
            let new_tree = tree_without(&mut index, withheld, own)?;

            let mut old_index = Index::new()?;
            old_index.read_tree(&fork.tree()?)?;
            let old_tree = tree_without(&mut old_index, withheld, own)?;
            // The base keeps its parents, since a `code` context ranks files by their history.
            let old = if old_tree == fork.tree_id() {
                fork
            } else {
                let parents: Vec<Commit> = fork.parents().collect();
                anonymous_commit(own, old_tree, &Vec::from_iter(&parents))?
            };
            let new = anonymous_commit(own, new_tree, &[&old])?;
            Ok(Ends {
                old: sha(old.id()),
                new: sha(new.id()),
            })
        };
        commit().map_err(|error| unreadable(&error))
    }

    /// Does to the index in memory what `git add --all` would, so ignored files stay out.
    fn add_unstaged(
        &self,
        index: &mut Index,
        withheld: &Withheld,
        files: &mut NotableFiles,
    ) -> Result<(), git2::Error> {
        let mut options = DiffOptions::new();
        options
            .include_untracked(true)
            .recurse_untracked_dirs(true)
            .include_typechange(true)
            .ignore_submodules(true);
        let unstaged = self
            .inner
            .diff_index_to_workdir(Some(index), Some(&mut options))?;
        for delta in unstaged.deltas() {
            let name = text_of(delta.new_file().path_bytes());
            let Some(path) = delta.new_file().path() else {
                continue;
            };
            // An untracked folder is listed as one only if it is a repository of its own.
            let is_passed_over = name.ends_with('/') || withheld.has_untracked(&name);
            if withheld.is_of_workspace(&name)
                || (delta.status() == Delta::Untracked && is_passed_over)
            {
                continue;
            }
            if delta.status() == Delta::Deleted {
                if !is_outside_sparse_checkout(index, path) {
                    index.remove_path(path)?;
                }
            } else if withheld::is_secret(&name) || self.has_filter(path)? {
                files.left_out.insert(name);
            } else {
                index.add_path(path)?;
                if delta.status() == Delta::Untracked {
                    files.untracked.insert(name);
                }
            }
        }
        Ok(())
    }

    /// libgit2 runs no filter program. So it would store in the clear what git-crypt encrypts, and the whole of what
    /// Git LFS replaces by a pointer. What is staged has been through the filter, and is safe.
    fn has_filter(&self, path: &Path) -> Result<bool, git2::Error> {
        let filter = self
            .inner
            .get_attr(path, "filter", AttrCheckFlags::default())?;
        Ok(matches!(
            git2::AttrValue::from_string(filter),
            git2::AttrValue::String(_)
        ))
    }

    fn messages(&self, head: Oid, base: Oid) -> Result<Vec<String>, git2::Error> {
        let mut walk = self.inner.revwalk()?;
        walk.set_sorting(Sort::TOPOLOGICAL | Sort::REVERSE)?;
        walk.push(head)?;
        walk.hide(base)?;
        let mut messages = Vec::new();
        for id in walk {
            let commit = self.inner.find_commit(id?)?;
            if commit.parent_count() < 2 {
                messages.push(text_of(Some(commit.message_bytes())));
            }
        }
        Ok(messages)
    }
}

/// libgit2 takes such a file for a deleted one.
fn is_outside_sparse_checkout(index: &Index, path: &Path) -> bool {
    let flags = index
        .get_path(path, 0)
        .map_or(0, |entry| entry.flags_extended);
    IndexEntryExtendedFlag::from_bits_truncate(flags).is_skip_worktree()
}

fn tree_without(
    index: &mut Index,
    withheld: &Withheld,
    own: &git2::Repository,
) -> Result<Oid, git2::Error> {
    const REMOVE: i32 = 0;
    const KEEP: i32 = 1;
    let mut decide = |path: &Path, _: &[u8]| {
        let path = path.to_string_lossy();
        if withheld::is_secret(&path) || withheld.is_of_workspace(&path) {
            REMOVE
        } else {
            KEEP
        }
    };
    index.remove_all(["*"], Some(&mut decide))?;
    index.write_tree_to(own)
}

/// It has no author or date of its own, so the same files give the same id.
fn anonymous_commit<'a>(
    own: &'a git2::Repository,
    tree: Oid,
    parents: &[&Commit],
) -> Result<Commit<'a>, git2::Error> {
    let author = Signature::new("reviewlore", "reviewlore@example.invalid", &Time::new(0, 0))?;
    own.find_commit(own.commit(None, &author, &author, "", &own.find_tree(tree)?, parents)?)
}

fn text_of(bytes: Option<&[u8]>) -> String {
    String::from_utf8_lossy(bytes.unwrap_or_default()).into_owned()
}

fn unreadable(error: &git2::Error) -> Error {
    let problem = Error::input(format!("cannot read this clone: {}", error.message()));
    if error.message().contains("mandatory extension") {
        return problem.hint(
            "a split or sparse index cannot be read; turn it off with `git update-index --no-split-index` \
             or `git sparse-checkout reapply --no-sparse-index`",
        );
    }
    problem
}
