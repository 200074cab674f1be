//! Clones a dataset's repositories from GitHub, with the user's own `git` and its settings.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::{Command, Stdio};

use crate::error::{Error, Result};
use crate::git::{HOOK_VARIABLES, Repository};
use crate::model::localization::FullName;
use crate::model::pull_request::Sha;
use crate::workspace::temporary::{self, TemporaryFolder};

/// The repositories that `cache` lacks, each with the commits that are needed of it.
pub fn missing<'a>(
    needed: impl Iterator<Item = (&'a FullName, &'a Sha)>,
    cache: &Path,
) -> BTreeMap<&'a FullName, BTreeSet<&'a Sha>> {
    let mut missing = BTreeMap::<_, BTreeSet<_>>::new();
    for (repo, commit) in needed.filter(|(repo, _)| !cache.join(repo.folder()).exists()) {
        missing.entry(repo).or_default().insert(commit);
    }
    missing
}

/// The clone is bare, and gets its name only once it is complete.
pub fn clone(repo: &FullName, commits: &BTreeSet<&Sha>, cache: &Path) -> Result<()> {
    let unwritable = |error| Error::in_file(cache, format!("cannot write: {error}"));
    std::fs::create_dir_all(cache).map_err(unwritable)?;
    temporary::sweep(cache);
    let scratch = TemporaryFolder::within(cache).map_err(unwritable)?;
    let url = format!("https://github.com/{repo}.git");
    let clone = scratch.path().join("clone");
    git(
        scratch.path(),
        &["clone", "--bare", "--quiet", "--", &url, "clone"],
    )?;
    let repository = Repository::open(&clone)?;
    let on_no_branch: Vec<_> = commits
        .iter()
        .filter(|commit| !repository.has_commit(commit))
        .collect();
    drop(repository);
    for commit in on_no_branch {
        // If the forge has lost the commit too, only its own instance fails, later.
        let _ = git(
            &clone,
            &[
                "--git-dir=.",
                "fetch",
                "--quiet",
                "--",
                &url,
                &format!("{commit}:refs/bases/{commit}"),
            ],
        );
    }
    std::fs::rename(&clone, cache.join(repo.folder())).map_err(unwritable)
}

fn git(folder: &Path, arguments: &[&str]) -> Result<()> {
    let mut command = Command::new("git");
    // GitHub asks for a password where a repository does not exist.
    command
        .args(arguments)
        .current_dir(folder)
        .env("GIT_TERMINAL_PROMPT", "0")
        .stdin(Stdio::null());
    for name in HOOK_VARIABLES {
        command.env_remove(name);
    }
    let output = command.output().map_err(|error| {
        Error::input(format!("cannot run git: {error}"))
            .hint("install git, or put a clone into the cache yourself")
    })?;
    if output.status.success() {
        return Ok(());
    }
    let stderr = String::from_utf8_lossy(&output.stderr);
    Err(Error::input(stderr.lines().next().unwrap_or("git failed")))
}
