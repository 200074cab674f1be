//! A small repository that holds some trees of another, and unless asked for, nothing of its history or its authors.

use std::fs;
use std::path::Path;

use git2::{Oid, Signature, Time};

use super::Repository;
use crate::error::{Error, Result};
use crate::model::pull_request::Sha;

impl Repository {
    pub fn has_tree(&self, tree: &Sha) -> bool {
        Oid::from_str(tree.as_str())
            .and_then(|id| self.inner.find_tree(id))
            .is_ok()
    }

    /// The branch on which a cut repository keeps the tree of a commit that it does not have.
    pub fn stand_in(commit: &Sha) -> String {
        format!("bases/{commit}")
    }

    /// A commit with the files of `commit`.
    pub fn commit_or_stand_in(&self, commit: &Sha) -> Result<Sha> {
        let stand_in = || {
            self.inner
                .refname_to_id(&format!("refs/heads/{}", Self::stand_in(commit)))
        };
        self.commit(commit)
            .map(|it| it.id())
            .or_else(|error| stand_in().map_err(|_| error))
            .map(super::sha)
    }

    /// Writes a bare, packed repository with one parentless commit for each `(branch, tree)`, and with each of
    /// `histories` and its ancestors as they are.
    pub fn cut(&self, trees: &[(String, Sha)], histories: &[Sha], into: &Path) -> Result<()> {
        let unwritable = |error| Error::in_file(into, error);
        let scratch = tempfile::tempdir().map_err(unwritable)?;
        let pack = into.join("objects/pack");
        fs::create_dir_all(&pack).map_err(unwritable)?;
        let shallow = crate::workspace::text::read(&self.inner.commondir().join("shallow"))?;
        let write = || {
            // The new commits go to a scratch repository that borrows our objects, so ours is not changed.
            let borrower = git2::Repository::init_bare(scratch.path())?;
            borrower
                .odb()?
                .add_disk_alternate(&self.inner.commondir().join("objects").to_string_lossy())?;
            let author =
                Signature::new("reviewlore", "reviewlore@example.invalid", &Time::new(0, 0))?;
            let (mut packer, mut branches) = (borrower.packbuilder()?, Vec::new());
            for (name, tree) in trees {
                let tree = borrower.find_tree(Oid::from_str(tree.as_str())?)?;
                let commit = borrower.commit(None, &author, &author, name, &tree, &[])?;
                packer.insert_commit(commit)?;
                branches.push((format!("refs/heads/{name}"), format!("{commit}\n")));
            }
            let mut ancestors = self.inner.revwalk()?;
            for commit in histories {
                ancestors.push(Oid::from_str(commit.as_str())?)?;
                branches.push((
                    format!("refs/heads/{}", Self::stand_in(commit)),
                    format!("{commit}\n"),
                ));
            }
            ancestors.try_for_each(|commit| packer.insert_commit(commit?))?;
            packer.write(&pack, 0).map(|()| branches)
        };
        let mut files =
            write().map_err(|error| self.failed("the trees of the test PRs", &error))?;
        // Git keeps no empty folder, so the refs are files of their own and not packed.
        files.extend(
            files
                .first()
                .map(|(branch, _)| ("HEAD".to_owned(), format!("ref: {branch}\n"))),
        );
        files.extend(
            shallow
                .filter(|_| !histories.is_empty())
                .map(|edges| ("shallow".to_owned(), edges)),
        );
        files.push((
            "config".to_owned(),
            "[core]\n\trepositoryformatversion = 0\n\tbare = true\n".to_owned(),
        ));
        files.iter().try_for_each(|(path, content)| {
            crate::workspace::text::write(&into.join(path), content)
        })
    }
}
