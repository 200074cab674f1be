//! A repository for a review tool to run in, which holds a change and nothing else.

use std::fs;
use std::path::Path;

use git2::{Oid, RepositoryInitOptions, Signature, Time};

use super::{Ends, Repository, sha};
use crate::error::{Error, Result};
use crate::model::pull_request::Sha;

/// Links are written as plain files, and no setting may convert a file's bytes. So git finds the checkout clean.
const CONFIG: &str = "[core]\n\trepositoryformatversion = 0\n\tbare = false\n\tsymlinks = false\n";
const ATTRIBUTES: &str = "* -text -filter -ident -working-tree-encoding\n";

impl Repository {
    /// Makes a repository with two commits: `main` has the files of `base`, and `change` has `tree` and is checked
    /// out. Both are made anew, without parents, authors or dates, so their ids are the same on every machine.
    /// Nothing in it leads back here.
    pub fn check_out_change(
        &self,
        base: &Sha,
        tree: &str,
        message: &str,
        into: &Path,
    ) -> Result<Ends> {
        let base_tree = self.tree_of(&self.commit_or_stand_in(base)?)?;
        self.export(tree, into, &[])?;
        let git = into.join(".git");
        let write = || -> Result<Ends, Box<dyn std::error::Error>> {
            git2::Repository::init_opts(
                into,
                RepositoryInitOptions::new().external_template(false),
            )?;
            let old_tree = Oid::from_str(base_tree.as_str())?;
            let new_tree = Oid::from_str(tree)?;
            let mut pack = self.inner.packbuilder()?;
            pack.insert_tree(new_tree)?;
            pack.insert_tree(old_tree)?;
            pack.write(&git.join("objects/pack"), 0)?;

            let own = git2::Repository::open(into)?;
            let old_tree = own.find_tree(old_tree)?;
            let new_tree = own.find_tree(new_tree)?;
            let author =
                Signature::new("reviewlore", "reviewlore@example.invalid", &Time::new(0, 0))?;
            let old = own.commit(None, &author, &author, "Base\n", &old_tree, &[])?;
            let new = own.commit(
                None,
                &author,
                &author,
                message,
                &new_tree,
                &[&own.find_commit(old)?],
            )?;
            let mut index = own.index()?;
            index.read_tree(&new_tree)?;
            index.write()?;

            fs::create_dir_all(git.join("info"))?;
            fs::write(git.join("info/attributes"), ATTRIBUTES)?;
            fs::write(git.join("config"), CONFIG)?;
            fs::write(git.join("refs/heads/main"), format!("{old}\n"))?;
            fs::write(git.join("refs/heads/change"), format!("{new}\n"))?;
            fs::write(git.join("HEAD"), "ref: refs/heads/change\n")?;
            Ok(Ends {
                old: sha(old),
                new: sha(new),
            })
        };
        write().map_err(|error| {
            Error::in_file(
                &self.path,
                format!("cannot check out tree {tree} on {base}: {error}"),
            )
        })
    }
}
