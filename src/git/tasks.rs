//! What tasks need of a repository: patches that `git apply` takes, and a checkout to run them in.

use std::fs;
use std::path::Path;

use git2::build::CheckoutBuilder;
use git2::{Delta, DescribeFormatOptions, DescribeOptions, Diff, Patch, RepositoryInitOptions};

use super::{Repository, patch_options, with_renames};
use crate::error::{Error, Result};
use crate::model::pull_request::Sha;

impl Repository {
    /// The change from `base` to `head` as two patches: of the paths that `is_chosen` takes, and of the others.
    pub fn split_patch(
        &self,
        base: &Sha,
        head: &Sha,
        is_chosen: impl Fn(&str) -> bool,
    ) -> Result<(String, String)> {
        let old = self.commit(base)?;
        let new = self.commit(head)?;
        let split = || {
            let trees = Trees {
                old: old.tree()?,
                new: new.tree()?,
            };
            let all = self
                .inner
                .diff_tree_to_tree(Some(&trees.old), Some(&trees.new), None)?;
            let paths = all
                .deltas()
                .filter_map(|delta| delta.new_file().path_bytes());
            let (chosen, others): (Vec<_>, Vec<_>) =
                paths.partition(|path| is_chosen(&String::from_utf8_lossy(path)));
            Ok((self.patch(&trees, &chosen)?, self.patch(&trees, &others)?))
        };
        split().map_err(|error| self.failed(format!("the diff of {head}"), &error))
    }

    /// Renames are found among `paths` alone, so neither patch touches a file of the other.
    fn patch(&self, trees: &Trees, paths: &[&[u8]]) -> Result<String, git2::Error> {
        if paths.is_empty() {
            return Ok(String::new());
        }
        let diff = with_renames(self.diff_of(trees, paths, false)?)?;
        let mut files = Vec::new();
        for (index, delta) in diff.deltas().enumerate() {
            let file = FilePatch::from_diff(&diff, index)?;
            // JSON cannot hold text in another encoding, and git refuses what libgit2 prints for a rename of a
            // binary file or to a new mode. Those are written again, as binary and with no rename.
            let old = delta.old_file();
            let new = delta.new_file();
            let is_misprinted =
                delta.status() == Delta::Renamed && (file.is_binary || old.mode() != new.mode());
            if is_misprinted || str::from_utf8(&file.text).is_err() {
                let plain = self.diff_of(
                    trees,
                    &Vec::from_iter(old.path_bytes().into_iter().chain(new.path_bytes())),
                    true,
                )?;
                for index in 0..plain.deltas().len() {
                    files.push(FilePatch::from_diff(&plain, index)?);
                }
            } else {
                files.push(file);
            }
        }
        // Where a link takes a file's place, git needs the deletion first.
        files.sort_by_key(|file| !file.is_deletion);
        Ok(files
            .iter()
            .map(|file| String::from_utf8_lossy(&file.text))
            .collect())
    }

    fn diff_of(
        &self,
        trees: &Trees,
        paths: &[&[u8]],
        as_binary: bool,
    ) -> Result<Diff<'_>, git2::Error> {
        // Git applies a binary patch only if it has the full ids.
        let mut options = patch_options(40);
        options
            .show_binary(true)
            .force_binary(as_binary)
            .disable_pathspec_match(true);
        for path in paths {
            options.pathspec(*path);
        }
        self.inner
            .diff_tree_to_tree(Some(&trees.old), Some(&trees.new), Some(&mut options))
    }

    pub fn has_path(&self, commit: &Sha, path: &str) -> bool {
        self.entry(commit, path).is_ok_and(|entry| entry.is_some())
    }

    /// `None` if that is no file.
    pub fn text_at(&self, commit: &Sha, path: &str) -> Option<String> {
        let Ok(Some(blob)) = self.blob(commit, path) else {
            return None;
        };
        Some(String::from_utf8_lossy(blob.content()).into_owned())
    }

    /// The nearest tag before `commit` that has a dotted number in its name.
    pub fn release_before(&self, commit: &Sha) -> Option<String> {
        let commit = self.commit(commit).ok()?;
        let found = commit
            .as_object()
            .describe(
                DescribeOptions::new()
                    .describe_tags()
                    .pattern("*[0-9].[0-9]*"),
            )
            .ok()?;
        found
            .format(Some(DescribeFormatOptions::new().abbreviated_size(0)))
            .ok()
    }

    /// Makes a repository that holds this one commit, with its links and executable bits. Nothing in it leads back here.
    pub fn check_out(&self, commit: &Sha, into: &Path) -> Result<()> {
        let id = self.commit(commit)?.id();
        let check_out = || -> Result<(), Box<dyn std::error::Error>> {
            git2::Repository::init_opts(
                into,
                RepositoryInitOptions::new().external_template(false),
            )?;
            let git = into.join(".git");
            let mut pack = self.inner.packbuilder()?;
            pack.insert_commit(id)?;
            pack.write(&git.join("objects/pack"), 0)?;
            fs::write(git.join("shallow"), format!("{id}\n"))?;
            fs::write(git.join("HEAD"), format!("{id}\n"))?;
            // Patches are made from the stored bytes, so no setting may convert them.
            fs::create_dir_all(git.join("info"))?;
            fs::write(
                git.join("info/attributes"),
                "* -text -filter -ident -working-tree-encoding\n",
            )?;
            Ok(git2::Repository::open(into)?
                .checkout_head(Some(CheckoutBuilder::new().force().disable_filters(true)))?)
        };
        check_out().map_err(|error| {
            Error::in_file(&self.path, format!("cannot check out {commit}: {error}"))
        })
    }
}

/// The two sides of a diff.
struct Trees<'a> {
    old: git2::Tree<'a>,
    new: git2::Tree<'a>,
}

#[derive(Default)]
struct FilePatch {
    text: Vec<u8>,
    is_binary: bool,
    is_deletion: bool,
}

impl FilePatch {
    fn from_diff(diff: &Diff, index: usize) -> Result<Self, git2::Error> {
        let Some(mut patch) = Patch::from_diff(diff, index)? else {
            return Ok(Self::default());
        };
        let is_binary = patch.delta().flags().is_binary();
        let is_deletion = patch.delta().status() == Delta::Deleted;
        Ok(Self {
            text: patch.to_buf()?.to_vec(),
            is_binary,
            is_deletion,
        })
    }
}
