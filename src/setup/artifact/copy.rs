//! Copies files into an artifact, without litter and without secrets.

use std::fs;
use std::path::Path;

use crate::error::{Error, Result};
use crate::stage::is_input;
use crate::workspace::{layout, text};

/// The checkout beside a sample of verdicts. It is left out, since it can be exported again.
const CHECKOUT: &str = "worktree";

/// Copies a file or a folder of results. A link inside it could lead anywhere, so it is refused.
pub fn all(from: &Path, to: &Path) -> Result<()> {
    tree(from, to, &is_result)
}

/// As [`all`], for a project's folder. The rules for daily use are left out, since no result rests on them.
pub fn project(from: &Path, to: &Path) -> Result<()> {
    let is_wanted = |name: &str| is_result(name) && name != layout::DAILY;
    for name in text::names_where(from, is_wanted)? {
        entry(&from.join(&name), &to.join(&name), &is_result)?;
    }
    Ok(())
}

fn is_result(name: &str) -> bool {
    !name.starts_with('.') && !text::is_backup(name) && name != CHECKOUT
}

/// Copies only the files that enter a `command` agent's hash.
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
    for name in text::names_where(from, is_wanted)? {
        entry(&from.join(&name), &to.join(&name), is_wanted)?;
    }
    Ok(())
}

/// Copies one of the things in a folder.
fn entry(from: &Path, to: &Path, is_wanted: &dyn Fn(&str) -> bool) -> Result<()> {
    if from.is_symlink() {
        return Err(
            Error::in_file(from, "it is a link, which an artifact cannot hold")
                .hint("put the file itself there"),
        );
    }
    tree(from, to, is_wanted)
}

#[derive(Default)]
pub struct Size {
    pub files: usize,
    pub bytes: u64,
}

/// How many files lie at or below `path`, and how many bytes they hold.
pub fn size(path: &Path) -> Result<Size> {
    if path.is_file() {
        let metadata = path
            .metadata()
            .map_err(|error| Error::in_file(path, error))?;
        return Ok(Size {
            files: 1,
            bytes: metadata.len(),
        });
    }
    let mut total = Size::default();
    for name in text::names_where(path, |_| true)? {
        let below = size(&path.join(name))?;
        total.files += below.files;
        total.bytes += below.bytes;
    }
    Ok(total)
}
