//! Finds a clone in a project's `subject_repo`, which is one repository or a folder with a clone at `owner__name` for each.

use std::path::{Path, PathBuf};

use git2::Oid;

use super::Repository;
use crate::error::{Error, Result};
use crate::model::localization::FullName;
use crate::workspace::text;

fn is_repository(path: &Path) -> bool {
    path.join("HEAD").exists() || path.join(".git").exists()
}

/// Where the clone of `repo` is. A `subject` that is a repository itself serves every `repo` that has no clone in it.
pub fn find(subject: &Path, repo: Option<&FullName>) -> Option<PathBuf> {
    if let Some(repo) = repo {
        let own = subject.join(repo.folder());
        if own.exists() {
            return Some(own);
        }
    }
    is_repository(subject).then(|| subject.to_owned())
}

/// The clones in `subject`, unless it is a repository itself.
fn inside(subject: &Path) -> Vec<PathBuf> {
    if is_repository(subject) {
        return Vec::new();
    }
    let names = text::names_in(subject).unwrap_or_default();
    let paths = names.iter().map(|name| subject.join(name));
    paths.filter(|path| is_repository(path)).collect()
}

pub fn is_folder_of_clones(subject: &Path) -> bool {
    !inside(subject).is_empty()
}

/// Each repository that opens: `subject`, or those in it.
pub fn all(subject: &Path) -> impl Iterator<Item = Repository> + use<> {
    let mut paths = inside(subject);
    if paths.is_empty() {
        paths.push(subject.to_owned());
    }
    paths
        .into_iter()
        .filter_map(|path| Repository::open(&path).ok())
}

/// The repository to read `tree` from. A tree's id is the hash of its files, so any clone that has it will do.
pub fn with_tree(subject: &Path, tree: &str) -> Result<Repository> {
    if !is_folder_of_clones(subject) {
        return Repository::open(subject);
    }
    let has_tree =
        |clone: &Repository| Oid::from_str(tree).is_ok_and(|id| clone.inner.find_tree(id).is_ok());
    all(subject).find(has_tree).ok_or_else(|| {
        Error::in_file(subject, format!("none of the clones in it has tree {tree}"))
            .hint("put the case's clone there as owner__name, or fetch it with `relo collect`")
    })
}
