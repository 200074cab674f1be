//! Writes one tree out as plain files: no history, no links, nothing outside the folder.

use std::fs;
use std::path::{Component, Path};

use git2::{ObjectType, Oid};

use super::Repository;
use crate::error::{Error, Result};

impl Repository {
    /// A symbolic link becomes a file that holds its target, and a submodule an empty folder.
    /// Files and folders named in `left_out` are skipped at every depth.
    pub fn export(&self, tree: &str, into: &Path, left_out: &[&str]) -> Result<()> {
        let unreadable = |error| self.failed(format!("tree {tree}"), &error);
        let mut waiting = vec![(Oid::from_str(tree).map_err(unreadable)?, into.to_owned())];
        while let Some((id, folder)) = waiting.pop() {
            fs::create_dir_all(&folder).map_err(|error| Error::in_file(&folder, error))?;
            for entry in &self.inner.find_tree(id).map_err(unreadable)? {
                let name = String::from_utf8_lossy(entry.name_bytes());
                if !is_plain_name(&name) || left_out.iter().any(|it| it.eq_ignore_ascii_case(&name)) {
                    continue;
                }
                let path = folder.join(&*name);
                let written = match entry.kind() {
                    Some(ObjectType::Tree) => {
                        waiting.push((entry.id(), path));
                        continue;
                    }
                    Some(ObjectType::Blob) => {
                        fs::write(&path, self.inner.find_blob(entry.id()).map_err(unreadable)?.content())
                    }
                    _ => fs::create_dir_all(&path),
                };
                written.map_err(|error| Error::in_file(&path, error))?;
            }
        }
        Ok(())
    }
}

fn is_plain_name(name: &str) -> bool {
    let mut parts = Path::new(name).components();
    matches!((parts.next(), parts.next()), (Some(Component::Normal(_)), None)) && !name.eq_ignore_ascii_case(".git")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_is_exported_as_text() {
        let folder = tempfile::tempdir().unwrap();
        let repository = git2::Repository::init_bare(folder.path().join("repo")).unwrap();
        let mut tree = repository.treebuilder(None).unwrap();
        tree.insert("link", repository.blob(b"../secret").unwrap(), 0o120_000).unwrap();
        let out = folder.path().join("out");
        Repository::open(repository.path()).unwrap().export(&tree.write().unwrap().to_string(), &out, &[]).unwrap();
        assert!(fs::symlink_metadata(out.join("link")).unwrap().is_file());
        assert_eq!(fs::read_to_string(out.join("link")).unwrap(), "../secret");
    }

    #[test]
    fn names_that_lead_elsewhere_are_skipped() {
        for name in ["..", ".", "a/b", "/etc", ".git", ".GIT", ""] {
            assert!(!is_plain_name(name), "{name}");
        }
        assert!(is_plain_name(".github"));
    }
}
