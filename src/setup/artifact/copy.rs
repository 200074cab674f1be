//! Copies files into an artifact, without litter and without secrets.

use std::fs;
use std::path::Path;

use crate::error::{Error, Result};
use crate::stage::is_input;
use crate::workspace::text;

/// Exported beside a sample of verdicts for whoever rates it, and exported again on request.
const CHECKOUT: &str = "worktree";

/// A file or a folder of results. A link inside it could lead anywhere, so it is refused.
pub fn all(from: &Path, to: &Path) -> Result<()> {
    tree(from, to, &|name| {
        !name.starts_with('.') && !text::is_backup(name) && name != CHECKOUT
    })
}

/// Just the files that enter a `command` agent's hash.
pub fn input(from: &Path, to: &Path) -> Result<()> {
    tree(from, to, &is_input)
}

fn tree(from: &Path, to: &Path, is_wanted: &dyn Fn(&str) -> bool) -> Result<()> {
    if !from.is_dir() {
        let copied = to
            .parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| fs::copy(from, to));
        copied.map_err(|error| Error::in_file(from, format!("cannot copy it: {error}")))?;
        return Ok(());
    }
    text::names_where(from, is_wanted)?
        .iter()
        .try_for_each(|name| match from.join(name) {
            link if link.is_symlink() => Err(Error::in_file(
                &link,
                "it is a link, which an artifact cannot hold",
            )
            .hint("put the file itself there")),
            path => tree(&path, &to.join(name), is_wanted),
        })
}

/// How many files lie at or below `path`, and how many bytes they hold.
pub fn size(path: &Path) -> Result<(usize, u64)> {
    if path.is_file() {
        return Ok((
            1,
            path.metadata()
                .map_err(|error| Error::in_file(path, error))?
                .len(),
        ));
    }
    text::names_where(path, |_| true)?
        .iter()
        .try_fold((0, 0), |(files, bytes), name| {
            size(&path.join(name))
                .map(|(more_files, more_bytes)| (files + more_files, bytes + more_bytes))
        })
}
