//! Clones the repositories of task instances, for the contexts that read files.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::error::{Error, Result};
use crate::git::Repository;
use crate::model::imported::ImportedCase;
use crate::source::forge::Order;
use crate::source::localization::clones;

#[derive(Serialize)]
pub struct Clones {
    pub cloned: usize,
    pub already_here: usize,
    /// By repository, the cause.
    pub failed: BTreeMap<String, String>,
}

/// One repository that is gone does not keep the others from being cloned.
pub fn fetch(order: &Order, cases: &[ImportedCase], tell: &dyn Fn(String)) -> Result<Clones> {
    let folder = order.config.subject_repo(order.name).ok_or_else(|| {
        Error::input("the project has no `subject_repo`")
            .hint("set it to the folder that is to hold the clones")
    })?;
    let needed = cases.iter().filter_map(|it| {
        Some((
            &it.task()?.repo,
            it.change.as_ref()?.merge_base_sha.as_ref()?,
        ))
    });
    let all = needed
        .clone()
        .map(|(repo, _)| repo)
        .collect::<BTreeSet<_>>()
        .len();
    // A `subject_repo` that is a repository itself serves every instance.
    let missing = clones::missing(
        needed.filter(|_| Repository::open(&folder).is_err()),
        &folder,
    );
    let mut failed = BTreeMap::new();
    for (repo, commits) in missing.iter().filter(|_| !order.is_dry_run) {
        tell(format!("cloning {repo}"));
        failed.extend(
            clones::clone(repo, commits, &folder)
                .err()
                .map(|error| (repo.to_string(), error.message)),
        );
    }
    Ok(Clones {
        cloned: missing.len() - failed.len(),
        already_here: all - missing.len(),
        failed,
    })
}
