//! Writes one tree out as plain files: no history, no links, nothing outside the folder.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use git2::{ObjectType, Oid};

use super::Repository;
use crate::error::{Error, Result};

const EXECUTABLE: i32 = 0o100_755;

impl Repository {
    /// A symbolic link becomes a file that holds its target, and a submodule an empty folder.
    /// `.git`, and the files and folders named in `left_out`, are skipped at every depth.
    pub fn export(&self, tree: &str, into: &Path, left_out: &[&str]) -> Result<()> {
        let unreadable = |error| {
            self.failed(format!("tree {tree}"), &error).hint(
                "a clone lacks the reviewed commits of squashed and force-pushed PRs; \
                 `relo collect --commits-only` fetches them",
            )
        };
        // Below a canonical path, Windows takes a name as it is: `aux.c` is no device there.
        let top = fs::create_dir_all(into).and_then(|()| into.canonicalize());
        let top = top.map_err(|error| Error::in_file(into, error))?;
        let left_out: Vec<String> = left_out
            .iter()
            .chain(&[".git"])
            .map(|name| folded(name))
            .collect();
        let mut waiting = vec![(Oid::from_str(tree).map_err(unreadable)?, top)];
        while let Some((id, folder)) = waiting.pop() {
            fs::create_dir_all(&folder).map_err(|error| Error::in_file(&folder, error))?;
            for entry in &self.inner.find_tree(id).map_err(unreadable)? {
                let name = String::from_utf8_lossy(entry.name_bytes());
                if !is_plain_name(&name) || left_out.contains(&folded(&name)) {
                    continue;
                }
                let path = folder.join(&*name);
                let written = match entry.kind() {
                    Some(ObjectType::Tree) => {
                        waiting.push((entry.id(), path));
                        continue;
                    }
                    Some(ObjectType::Blob) => {
                        let blob = self.inner.find_blob(entry.id()).map_err(unreadable)?;
                        write_file(&path, blob.content(), entry.filemode() == EXECUTABLE)
                    }
                    _ => fs::create_dir_all(&path),
                };
                written.map_err(|error| Error::in_file(&path, error))?;
            }
        }
        Ok(())
    }
}

/// As in git's own checkout, the user's umask decides who else may run the file. Windows has no such mode.
fn write_file(path: &Path, content: &[u8], is_executable: bool) -> io::Result<()> {
    let mut options = fs::File::options();
    options.write(true).create(true).truncate(true);
    if is_executable {
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o777);
    }
    options.open(path)?.write_all(content)
}

/// libgit2 reads a tree whose entries hold anything, such as `..` or `.git/`.
fn is_plain_name(name: &str) -> bool {
    Path::new(name).file_name().is_some_and(|last| last == name)
}

/// Gives the same text for all names that Windows or macOS may treat as one file. They ignore letter
/// case, a stream after a colon, dots and spaces at the end, and marks of zero width.
fn folded(name: &str) -> String {
    let is_ignored = |c| matches!(c, '\u{200c}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{206a}'..='\u{206f}' | '\u{feff}');
    let file = name.split_once(':').map_or(name, |(file, _)| file);
    file.replace(is_ignored, "")
        .trim_end_matches(['.', ' '])
        .to_uppercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_is_exported_as_text() {
        let folder = tempfile::tempdir().unwrap();
        let repository = git2::Repository::init_bare(folder.path().join("repo")).unwrap();
        let mut tree = repository.treebuilder(None).unwrap();
        tree.insert("link", repository.blob(b"../secret").unwrap(), 0o120_000)
            .unwrap();
        let out = folder.path().join("out");
        Repository::open(repository.path())
            .unwrap()
            .export(&tree.write().unwrap().to_string(), &out, &[])
            .unwrap();
        assert!(fs::symlink_metadata(out.join("link")).unwrap().is_file());
        assert_eq!(fs::read_to_string(out.join("link")).unwrap(), "../secret");
    }

    #[cfg(unix)]
    #[test]
    fn only_a_file_that_git_records_as_executable_is_so() {
        use std::os::unix::fs::PermissionsExt;
        let folder = tempfile::tempdir().unwrap();
        let repository = git2::Repository::init_bare(folder.path().join("repo")).unwrap();
        let blob = repository.blob(b"#!/bin/sh\n").unwrap();
        let files = [
            ("script", 0o100_755, true),
            ("text", 0o100_644, false),
            ("link", 0o120_000, false),
        ];
        let mut tree = repository.treebuilder(None).unwrap();
        for (name, mode, _) in files {
            tree.insert(name, blob, mode).unwrap();
        }
        let out = folder.path().join("out");
        Repository::open(repository.path())
            .unwrap()
            .export(&tree.write().unwrap().to_string(), &out, &[])
            .unwrap();
        for (name, _, is_executable) in files {
            let mode = fs::metadata(out.join(name)).unwrap().permissions().mode();
            assert_eq!(mode & 0o100 != 0, is_executable, "{name}");
        }
    }

    /// What is written of a tree that has a folder of each of these names.
    fn exported(names: &[&str]) -> Vec<String> {
        let folder = tempfile::tempdir().unwrap();
        let repository = git2::Repository::init_bare(folder.path().join("repo")).unwrap();
        let mut inner = repository.treebuilder(None).unwrap();
        inner
            .insert("config", repository.blob(b"").unwrap(), 0o100_644)
            .unwrap();
        let inner = inner.write().unwrap();
        // A tree builder would refuse these names.
        let entry = |name: &&str| [format!("40000 {name}\0").as_bytes(), inner.as_bytes()].concat();
        let tree = Vec::from_iter(names.iter().flat_map(entry));
        let tree = repository
            .odb()
            .unwrap()
            .write(ObjectType::Tree, &tree)
            .unwrap()
            .to_string();
        let out = folder.path().join("out");
        Repository::open(repository.path())
            .unwrap()
            .export(&tree, &out, &[".agents"])
            .unwrap();
        let names_in =
            |folder: &Path| crate::workspace::text::names_where(folder, |_| true).unwrap();
        assert_eq!(names_in(folder.path()), ["out", "repo"]);
        names_in(&out)
    }

    #[test]
    fn names_that_lead_elsewhere_are_skipped() {
        assert_eq!(
            exported(&["..", ".", "a/b", "../b", "c/", "kept"]),
            ["kept"]
        );
        assert!(!is_plain_name("/etc") && !is_plain_name(""));
    }

    #[test]
    fn no_spelling_brings_in_what_is_left_out() {
        let git = [
            ".git",
            ".GIT",
            ".git/",
            ".git/.",
            ".git. ",
            ".git::$INDEX_ALLOCATION",
            ".g\u{200c}it",
            ".github",
        ];
        assert_eq!(exported(&git), [".github"]);
        assert_eq!(
            exported(&[".Agents", ".agents/", ".agent\u{17f}", "agents"]),
            ["agents"]
        );
    }
}
