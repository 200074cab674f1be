//! A repository that holds reviews as Gerrit stores them.

use std::collections::BTreeMap;

use git2::build::TreeUpdateBuilder;
use git2::{FileMode, Oid, Repository, Signature, Time};
use serde_json::{Value, json};

use crate::env::Env;

pub const OWNER: u64 = 1001;
pub const REVIEWER: u64 = 1002;
/// In every commit message's trailers.
pub const TRAILER: &str = "TRAILER-MARKER";

pub struct NoteDb {
    pub repository: Repository,
    /// The tip of the target branch.
    pub main: Oid,
    _folder: tempfile::TempDir,
}

/// Each event is an hour after the last, on the day of 2026 that has the change's number.
pub struct Change<'a> {
    notedb: &'a NoteDb,
    number: u64,
    pub patch_sets: Vec<Oid>,
    /// The notes, keyed by their paths.
    pub notes: BTreeMap<String, Value>,
    events: i64,
    comments: usize,
}

impl NoteDb {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let repository = Repository::init_bare(folder.path().join("demo.git")).unwrap();
        let mut notedb = Self {
            repository,
            main: Oid::ZERO_SHA1,
            _folder: folder,
        };
        notedb.main = notedb.commit(
            &[],
            &[("shop.txt", "one\ntwo\nthree\nfour\nfive\nsix\n")],
            "Start",
        );
        notedb
            .repository
            .reference("refs/heads/main", notedb.main, true, "")
            .unwrap();
        notedb
    }

    /// Merged changes. Each has a comment on its first patch set, and a second one that mends it.
    pub fn with_reviewed(numbers: impl IntoIterator<Item = u64>) -> Self {
        let notedb = Self::new();
        for number in numbers {
            notedb.reviewed(number).set_status("merged");
        }
        notedb
    }

    pub fn reviewed(&self, number: u64) -> Change<'_> {
        let file = format!("f{number}.txt");
        let mut change = self.change(number);
        change.upload(&format!("Add file {number}"), &[(&file, "flawed\n")]);
        change.comment(
            REVIEWER,
            1,
            &file,
            1,
            json!({"message": format!("Line {number} is flawed, please mend it.")}),
        );
        change.upload(&format!("Add file {number}"), &[(&file, "mended\n")]);
        change
    }

    pub fn change(&self, number: u64) -> Change<'_> {
        Change {
            notedb: self,
            number,
            patch_sets: Vec::new(),
            notes: BTreeMap::new(),
            events: 0,
            comments: 0,
        }
    }

    /// An empty content deletes its file.
    pub fn commit(&self, parents: &[Oid], files: &[(&str, &str)], message: &str) -> Oid {
        let base = parents
            .first()
            .map(|id| self.repository.find_commit(*id).unwrap().tree_id());
        let author = Signature::new("author", "author@example.invalid", &Time::new(0, 0)).unwrap();
        self.commit_tree(parents, self.tree(base, files), &author, message)
    }

    fn tree(&self, base: Option<Oid>, files: &[(&str, &str)]) -> Oid {
        let base =
            base.unwrap_or_else(|| self.repository.treebuilder(None).unwrap().write().unwrap());
        let mut update = TreeUpdateBuilder::new();
        for (path, content) in files {
            if content.is_empty() {
                update.remove(*path);
            } else {
                update.upsert(
                    *path,
                    self.repository.blob(content.as_bytes()).unwrap(),
                    FileMode::Blob,
                );
            }
        }
        update
            .create_updated(&self.repository, &self.repository.find_tree(base).unwrap())
            .unwrap()
    }

    fn commit_tree(&self, parents: &[Oid], tree: Oid, author: &Signature, message: &str) -> Oid {
        let parents: Vec<_> = parents
            .iter()
            .map(|id| self.repository.find_commit(*id).unwrap())
            .collect();
        let tree = self.repository.find_tree(tree).unwrap();
        self.repository
            .commit(
                None,
                author,
                author,
                message,
                &tree,
                &Vec::from_iter(&parents),
            )
            .unwrap()
    }

    pub fn delete_refs(&self, pattern: &str) {
        for reference in self.repository.references_glob(pattern).unwrap() {
            reference.unwrap().delete().unwrap();
        }
    }

    /// A workspace whose project `demo` is this repository.
    pub fn env(&self) -> Env {
        let env = Env::with_git();
        let project = format!(
            "{{platform: gerrit, clone_url: {:?}, subject_repo: clone}}",
            self.repository.path()
        );
        env.write(
            "reviewlore.yaml",
            format!("agent: relay\ncollection: {{}}\nprojects:\n  demo: {project}\n"),
        );
        env
    }
}

impl Change<'_> {
    fn ref_name(&self, last: impl std::fmt::Display) -> String {
        format!(
            "refs/changes/{:02}/{}/{last}",
            self.number % 100,
            self.number
        )
    }

    fn now(&self) -> jiff::Timestamp {
        let new_year: jiff::Timestamp = "2026-01-01T00:00:00Z".parse().unwrap();
        new_year + jiff::SignedDuration::from_hours((self.number as i64 - 1) * 24 + self.events)
    }

    pub fn event(&mut self, account: u64, text: &str, footers: &str) {
        let notedb = self.notedb;
        let meta = self.ref_name("meta");
        let time = Time::new(self.now().as_second(), 0);
        let author = Signature::new(
            &format!("Gerrit User {account}"),
            &format!("{account}@server"),
            &time,
        )
        .unwrap();
        let notes: Vec<(&str, String)> = self
            .notes
            .iter()
            .map(|(path, note)| (&**path, note.to_string()))
            .collect();
        let files: Vec<(&str, &str)> = notes.iter().map(|(path, note)| (*path, &**note)).collect();
        let parent = notedb.repository.refname_to_id(&meta).ok();
        let message = format!(
            "{text}\n\nPatch-set: {} (published)\n{footers}",
            self.patch_sets.len()
        );
        let event = notedb.commit_tree(
            parent.as_slice(),
            notedb.tree(None, &files),
            &author,
            &message,
        );
        notedb.repository.reference(&meta, event, true, "").unwrap();
        self.events += 1;
    }

    pub fn set_status(&mut self, status: &str) {
        self.event(REVIEWER, "Update patch set", &format!("Status: {status}\n"));
    }

    pub fn upload(&mut self, message: &str, files: &[(&str, &str)]) {
        self.upload_on(&[self.notedb.main], message, files, "");
    }

    pub fn upload_on(
        &mut self,
        parents: &[Oid],
        message: &str,
        files: &[(&str, &str)],
        footers: &str,
    ) {
        let trailers = format!(
            "Bug: {TRAILER}\nChange-Id: I{}\nReviewed-by: {TRAILER}\n",
            self.number
        );
        let commit = self
            .notedb
            .commit(parents, files, &format!("{message}\n\n{trailers}"));
        self.patch_sets.push(commit);
        self.notedb
            .repository
            .reference(&self.ref_name(self.patch_sets.len()), commit, true, "")
            .unwrap();
        let first = if self.events == 0 {
            "Branch: refs/heads/main\nStatus: new\n"
        } else {
            ""
        };
        let subject = message.lines().next().unwrap();
        self.event(
            OWNER,
            "Create patch set",
            &format!("Subject: {subject}\nCommit: {commit}\n{first}{footers}"),
        );
    }

    /// Publishes a comment, and returns its id. `fields` take the place of the usual ones.
    pub fn comment(
        &mut self,
        account: u64,
        patch_set: usize,
        file: &str,
        line: u64,
        fields: Value,
    ) -> String {
        self.comments += 1;
        // Later comments get smaller ids, so that no order follows from them.
        let id = format!("c{}", 99 - self.comments);
        let mut comment = json!({
            "key": {"uuid": id, "filename": file, "patchSetId": patch_set}, "lineNbr": line, "side": 1,
            "author": {"id": account}, "writtenOn": self.now().to_string(), "message": "Please mend this line.",
            "unresolved": true, "revId": self.patch_sets[patch_set - 1].to_string(),
        });
        comment
            .as_object_mut()
            .unwrap()
            .extend(fields.as_object().unwrap().clone());
        // Notes fan out into folders, by the first digits of the commit's id.
        let commit = comment["revId"].as_str().unwrap();
        let note = self
            .notes
            .entry(format!("{}/{}", &commit[..2], &commit[2..]))
            .or_insert(json!({"comments": []}));
        note["comments"].as_array_mut().unwrap().insert(0, comment);
        self.event(account, "Update patch set\n\n(1 comment)", "");
        id
    }
}
