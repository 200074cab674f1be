//! Writes a small repository that holds some trees of another. History and authors are left out
//! unless they are asked for.

use std::fs;
use std::path::Path;

use git2::{Oid, Signature, Time};

use super::{Ends, Repository, repack};
use crate::error::{Error, Result};
use crate::model::pull_request::Sha;
use crate::workspace::temporary::TemporaryFolder;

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

    /// `commit` itself if it is here, or else the commit that stands in for it with the same files.
    pub fn commit_or_stand_in(&self, commit: &Sha) -> Result<Sha> {
        let error = match self.commit(commit) {
            Ok(found) => return Ok(super::sha(found.id())),
            Err(error) => error,
        };
        let branch = format!("refs/heads/{}", Self::stand_in(commit));
        match self.inner.refname_to_id(&branch) {
            Ok(id) => Ok(super::sha(id)),
            Err(_) => Err(error),
        }
    }

    /// The branches on which a cut repository keeps the old and the new tree of the change from `base` to `head`.
    pub fn stand_ins_for_change(base: &Sha, head: &Sha) -> [String; 2] {
        ["old", "new"].map(|side| format!("diffs/{base}-{head}-{side}"))
    }

    /// The commits that stand in for the two ends of a change, if this is a cut repository that keeps them.
    pub fn stand_in_ends(&self, base: &Sha, head: &Sha) -> Option<Ends> {
        let [old, new] = Self::stand_ins_for_change(base, head).map(|branch| {
            let found = self.inner.refname_to_id(&format!("refs/heads/{branch}"));
            found.ok().map(super::sha)
        });
        Some(Ends {
            old: old?,
            new: new?,
        })
    }

    /// Writes a bare, packed repository with one parentless commit for each `(branch, tree)`, and with each of
    /// `histories` and its ancestors as they are.
    pub fn cut(&self, trees: &[(String, Sha)], histories: &[Sha], into: &Path) -> Result<()> {
        let unwritable = |error| Error::in_file(into, error);
        let pack = into.join("objects/pack");
        fs::create_dir_all(&pack).map_err(unwritable)?;
        // Git moves its pack into place, which works only within one file system.
        let scratch = TemporaryFolder::within(into).map_err(unwritable)?;
        let shallow = crate::workspace::text::read(&self.inner.commondir().join("shallow"))?;
        let objects = self.inner.commondir().join("objects");
        let write = || {
            // The new commits go to a scratch repository that borrows our objects, so ours is not changed.
            let borrower = git2::Repository::init_bare(scratch.path())?;
            borrower
                .odb()?
                .add_disk_alternate(&objects.to_string_lossy())?;
            let author =
                Signature::new("reviewlore", "reviewlore@example.invalid", &Time::new(0, 0))?;
            let mut stand_ins = Vec::new();
            let mut branches = Vec::new();
            for (name, tree) in trees {
                let tree = borrower.find_tree(Oid::from_str(tree.as_str())?)?;
                let commit = borrower.commit(None, &author, &author, name, &tree, &[])?;
                stand_ins.push(commit);
                branches.push((format!("refs/heads/{name}"), format!("{commit}\n")));
            }
            let mut tips = Vec::new();
            for commit in histories {
                tips.push(Oid::from_str(commit.as_str())?);
                branches.push((
                    format!("refs/heads/{}", Self::stand_in(commit)),
                    format!("{commit}\n"),
                ));
            }
            let pack_with_git = || {
                if let Some(edges) = &shallow {
                    fs::write(scratch.path().join("shallow"), edges)?;
                }
                let commits = [stand_ins.as_slice(), &tips].concat();
                repack::with_git(scratch.path(), &objects, &commits, &pack)
            };
            // An export does not need git. If git is not there or fails, libgit2 does the work or says what is wrong.
            if tips.is_empty() || pack_with_git().is_err() {
                self.pack(&borrower, &stand_ins, &tips, &pack)?;
            }
            Ok(branches)
        };
        let mut files =
            write().map_err(|error| self.failed("the trees that the artifact needs", &error))?;
        // Git keeps no empty folder, so the refs are files of their own and not packed.
        if let Some((branch, _)) = files.first() {
            files.push(("HEAD".to_owned(), format!("ref: {branch}\n")));
        }
        if !histories.is_empty()
            && let Some(edges) = shallow
        {
            files.push(("shallow".to_owned(), edges));
        }
        files.push((
            "config".to_owned(),
            "[core]\n\trepositoryformatversion = 0\n\tbare = true\n".to_owned(),
        ));
        for (path, content) in &files {
            crate::workspace::text::write(&into.join(path), content)?;
        }
        Ok(())
    }

    /// `stand_ins` are commits of `borrower`, and `tips` are ours, which bring their ancestors.
    fn pack(
        &self,
        borrower: &git2::Repository,
        stand_ins: &[Oid],
        tips: &[Oid],
        into: &Path,
    ) -> Result<(), git2::Error> {
        let mut packer = borrower.packbuilder()?;
        for commit in stand_ins {
            packer.insert_commit(*commit)?;
        }
        let mut ancestors = self.inner.revwalk()?;
        for tip in tips {
            ancestors.push(*tip)?;
        }
        ancestors.try_for_each(|commit| packer.insert_commit(commit?))?;
        packer.write(into, 0)
    }
}
