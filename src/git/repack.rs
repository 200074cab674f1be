//! Has the `git` program pack a history. It copies the deltas that the clone already has, while libgit2 finds each
//! of them again, which takes twenty times as long.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, absolute};
use std::process::{Command, Stdio};

use git2::Oid;

use super::HOOK_VARIABLES;

/// Writes one pack into the folder `into`, with `commits`, their ancestors and all their files. `borrower` is a bare
/// repository of our own, which takes what it lacks from the folder `objects`. So git reads no setting of the
/// clone, and knows no remote to fetch from.
pub fn with_git(borrower: &Path, objects: &Path, commits: &[Oid], into: &Path) -> io::Result<()> {
    let mut alternates = absolute(objects)?.into_os_string().into_encoded_bytes();
    alternates.push(b'\n');
    fs::write(borrower.join("objects/info/alternates"), alternates)?;

    let mut command = Command::new(which::which("git").map_err(io::Error::other)?);
    command
        .args(["--git-dir=.", "-c", "pack.writeReverseIndex=false"])
        .args(["pack-objects", "--revs", "--delta-base-offset", "--quiet"])
        .arg(absolute(into)?.join("pack"))
        .current_dir(borrower)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    for name in HOOK_VARIABLES {
        command.env_remove(name);
    }
    let mut git = command.spawn()?;
    let list: String = commits.iter().map(|commit| format!("{commit}\n")).collect();
    let sent = git
        .stdin
        .take()
        .expect("its input is a pipe")
        .write_all(list.as_bytes());
    if git.wait()?.success() {
        sent
    } else {
        Err(io::Error::other("git could not pack them"))
    }
}
