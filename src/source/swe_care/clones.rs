//! Clones the repositories of task instances, for the contexts that read files.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::error::{Error, Result};
use crate::git::Repository;
use crate::model::imported::ImportedCase;
use crate::source::forge::CollectOptions;
use crate::source::localization::clones;

#[derive(Serialize)]
pub struct Clones {
    pub cloned: usize,
    pub already_here: usize,
    /// The cause of each failure, by repository.
    pub failed: BTreeMap<String, String>,
}

/// One repository that is gone does not keep the others from being cloned.
pub fn fetch(
    options: &CollectOptions,
    cases: &[ImportedCase],
    tell: &dyn Fn(String),
) -> Result<Clones> {
    let folder = options.config.subject_repo(options.name).ok_or_else(|| {
        Error::input("the project has no `subject_repo`")
            .hint("set it to the folder that is to hold the clones")
    })?;
    let mut needed = Vec::new();
    for case in cases {
        if let Some(change) = &case.change
            && let Some(task) = &change.task
            && let Some(base) = &change.merge_base_sha
        {
            needed.push((&task.repo, base));
        }
    }
    let repos: BTreeSet<_> = needed.iter().map(|(repo, _)| *repo).collect();
    // A `subject_repo` that is a repository itself serves every instance.
    let missing = if Repository::open(&folder).is_ok() {
        BTreeMap::new()
    } else {
        clones::missing(needed.into_iter(), &folder)
    };
    let mut failed = BTreeMap::new();
    if !options.is_dry_run {
        for (repo, commits) in &missing {
            tell(format!("cloning {repo}"));
            if let Err(error) = clones::clone(repo, commits, &folder) {
                failed.insert(repo.to_string(), error.message);
            }
        }
    }
    Ok(Clones {
        cloned: missing.len() - failed.len(),
        already_here: repos.len() - missing.len(),
        failed,
    })
}
