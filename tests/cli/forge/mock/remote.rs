//! The git repository behind a mock, and the history that each merge workflow leaves in it.

use git2::{Oid, Repository, Signature, Time};

use super::pr::{Files, On, Pr, Thread, Workflow, files};

pub struct Remote {
    pub repository: Repository,
    main: Oid,
}

#[derive(Clone)]
pub struct Commits {
    pub base: Oid,
    /// One for each push.
    pub heads: Vec<Oid>,
    /// The target branch after the merge.
    pub merged: Oid,
}

impl Commits {
    pub fn last(&self) -> Oid {
        *self.heads.last().unwrap()
    }
}

impl Remote {
    pub fn new(path: &std::path::Path) -> Self {
        let mut remote = Self {
            repository: Repository::init_bare(path).unwrap(),
            main: Oid::ZERO_SHA1,
        };
        remote.main = remote.commit(&[], &files(&[("README", "demo\n")]), "start");
        remote
    }

    fn commit(&self, parents: &[Oid], files: &Files, message: &str) -> Oid {
        let parents: Vec<_> = parents
            .iter()
            .map(|id| self.repository.find_commit(*id).unwrap())
            .collect();
        let mut tree = self
            .repository
            .treebuilder(
                parents
                    .first()
                    .map(|parent| parent.tree().unwrap())
                    .as_ref(),
            )
            .unwrap();
        for (path, content) in files {
            tree.insert(
                path,
                self.repository.blob(content.as_bytes()).unwrap(),
                0o100_644,
            )
            .unwrap();
            if content.is_empty() {
                tree.remove(path).unwrap();
            }
        }
        let tree = self.repository.find_tree(tree.write().unwrap()).unwrap();
        let committer =
            Signature::new("committer", "committer@example.invalid", &Time::new(0, 0)).unwrap();
        self.repository
            .commit(
                None,
                &committer,
                &committer,
                message,
                &tree,
                &parents.iter().collect::<Vec<_>>(),
            )
            .unwrap()
    }

    pub fn merge(&mut self, pr: &Pr, head_ref: &str) -> Commits {
        let base = self.commit(&[self.main], &pr.before, "before");
        let mut branch = vec![base];
        let mut heads = Vec::new();
        for (push, files) in pr.pushes.iter().enumerate() {
            if pr.forced == Some(push) {
                branch.pop();
            }
            let parent = *branch.last().unwrap();
            let head = self.commit(&[parent], files, &format!("push {push}"));
            branch.push(head);
            heads.push(head);
        }
        let last = *heads.last().unwrap();
        let all = pr.pushes.concat();
        let moved_on = || {
            self.commit(
                &[base],
                &files(&[("meanwhile.txt", &format!("{}\n", pr.number))]),
                "meanwhile",
            )
        };
        self.main = match pr.workflow {
            Workflow::Merge => self.commit(&[moved_on(), last], &all, "merge"),
            Workflow::Squash => self.commit(&[moved_on()], &all, "squash"),
            Workflow::Rebase => pr.pushes.iter().fold(moved_on(), |tip, files| {
                self.commit(&[tip], files, "rebased")
            }),
            Workflow::FastForward => last,
        };
        self.repository
            .reference("refs/heads/main", self.main, true, "")
            .unwrap();
        self.repository.reference(head_ref, last, true, "").unwrap();
        Commits {
            base,
            heads,
            merged: self.main,
        }
    }

    pub fn parents(&self, commit: Oid) -> Vec<Oid> {
        self.repository
            .find_commit(commit)
            .unwrap()
            .parent_ids()
            .collect()
    }

    /// The old side of the diff that the thread's author was looking at.
    pub fn viewed(&self, commits: &Commits, thread: &Thread) -> Oid {
        if thread.is_on_commit {
            self.parents(commits.heads[thread.push])[0]
        } else {
            commits.base
        }
    }

    pub fn file(&self, commit: Oid, path: &str) -> String {
        let tree = self.repository.find_commit(commit).unwrap().tree().unwrap();
        let blob = tree
            .get_name(path)
            .map(|entry| self.repository.find_blob(entry.id()).unwrap());
        blob.map_or(String::new(), |blob| {
            String::from_utf8_lossy(blob.content()).into_owned()
        })
    }

    /// The viewed hunk, down to the thread's line. Empty if the diff does not show that line.
    pub fn hunk(&self, commits: &Commits, thread: &Thread) -> String {
        let old = self.file(self.viewed(commits, thread), &thread.path);
        let new = self.file(commits.heads[thread.push], &thread.path);
        let mut patch =
            git2::Patch::from_buffers(old.as_bytes(), None, new.as_bytes(), None, None).unwrap();
        let mut hunk = String::new();
        let mut found = String::new();
        let mut take = |_: git2::DiffDelta, _: Option<git2::DiffHunk>, line: git2::DiffLine| {
            let text = String::from_utf8_lossy(line.content());
            hunk = if line.origin() == 'H' {
                text.into_owned()
            } else {
                format!("{hunk}{}{text}", line.origin())
            };
            let is_on_new_side = line.new_lineno().map(On::New) == Some(thread.on);
            let is_on_old_side = line.old_lineno().map(On::Old) == Some(thread.on);
            if is_on_new_side || is_on_old_side {
                hunk.trim_end_matches('\n').clone_into(&mut found);
            }
            true
        };
        patch.print(&mut take).unwrap();
        found
    }
}
