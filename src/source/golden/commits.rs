//! The commits that a golden record names, and what the project's clones have of them.
//!
//! A commit may be given as its id, at least its first seven digits, a tag, a branch, or its address on a forge. In a
//! folder of clones, a record finds its own by its PR's address, or by a `repository` of the form `owner/name`.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::error::{Error, Result, shown};
use crate::git::{Repository, clones};
use crate::model::imported::Commits;
use crate::model::localization::FullName;
use crate::source::commit_change::CommitChange;
use crate::source::records::{self, Oddities, REPOSITORY, Record};

/// Beside an `introducing_commit`, a plain `commit` is more likely the fix.
pub const COMMIT: &[&str] = &[
    "introducing_commit",
    "commit",
    "commit_sha",
    "commit_hash",
    "sha",
];
pub const BASE: &[&str] = &["base_sha", "base_commit"];
pub const HEAD: &[&str] = &["head_sha", "head_commit"];

/// What became of a record's commits.
#[derive(Clone)]
pub enum Lookup {
    Read(Box<CommitChange>),
    /// They are not at hand, and the case can do without them until they are.
    Absent(Commits),
}

impl Lookup {
    pub fn commits(&self) -> &Commits {
        match self {
            Self::Read(read) => &read.commits,
            Self::Absent(commits) => commits,
        }
    }
}

/// `None` if the record names no change. One end of a range names none.
pub fn named_by(record: &Record, oddities: &mut Oddities) -> Result<Option<Commits>> {
    let single = record.optional(COMMIT)?;
    if let Some(first) = COMMIT.iter().position(|name| record.has(&[name])) {
        oddities.note_unused(record, &COMMIT[first + 1..]);
    }
    let base = record.optional(BASE)?;
    let (base, head) = match (base, record.optional(HEAD)?, single) {
        (Some(base), Some(head), _) => {
            oddities.note_unused(record, COMMIT);
            (Some(base), head)
        }
        (base, _, Some(commit)) => {
            oddities.note_unused(record, HEAD);
            (base, commit)
        }
        _ => {
            oddities.note_unused(record, &[BASE, HEAD].concat());
            return Ok(None);
        }
    };
    Ok(Some(Commits {
        repo: repo(record, &head)?,
        base: base.as_deref().map(plain_name),
        head: plain_name(&head),
    }))
}

/// The address of a commit on a forge, with its repository and its id.
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r"(?i)\Ahttps?://[^/]+/(.+?)/(?:-/|pull/[0-9]+/)?commits?/([0-9a-f]+)(?:[/?#].*)?\z";
    Regex::new(pattern).expect("the pattern is valid")
});

/// Without the marks that a sheet or a ticket puts around an id.
fn plain_name(written: &str) -> String {
    let name = written.trim().trim_matches(['`', '\'']);
    match ADDRESS.captures(name) {
        Some(address) => address[2].to_owned(),
        None => name.to_owned(),
    }
}

fn repo(record: &Record, head: &str) -> Result<Option<FullName>> {
    let of_pr = record.pr_url().and_then(records::pr_address);
    let candidates = [
        of_pr.map(|address| address.repo),
        ADDRESS.captures(head).map(|address| address[1].to_owned()),
        record.optional(REPOSITORY)?,
    ];
    let mut names = candidates.into_iter().flatten();
    Ok(names.find_map(|name| name.try_into().ok()))
}

/// Reads each change once, however many records name it.
pub struct Clones<'a> {
    subject: Option<&'a Path>,
    read: BTreeMap<Commits, Box<CommitChange>>,
}

impl<'a> Clones<'a> {
    pub fn new(subject: Option<&'a Path>) -> Self {
        Self {
            subject,
            read: BTreeMap::new(),
        }
    }

    /// A case that has a name of its own can wait for its clone, and for commits that `collect` can fetch.
    pub fn look_up(&mut self, record: &Record, commits: Commits, is_named: bool) -> Result<Lookup> {
        if let Some(known) = self.read.get(&commits) {
            return Ok(Lookup::Read(known.clone()));
        }
        let found = self
            .subject
            .and_then(|subject| clones::find(subject, commits.repo.as_ref()));
        let Some(clone) = found else {
            if is_named {
                return Ok(Lookup::Absent(commits));
            }
            return Err(self.no_clone(&commits));
        };
        let repository = Repository::open(&clone)?;
        if record.pr_url().is_some()
            && let Some(ids) = commits.full_ids()
            && !ids.iter().all(|id| repository.has_commit(id))
        {
            return Ok(Lookup::Absent(commits));
        }
        let read = Box::new(CommitChange::read(&repository, &commits)?);
        self.read.insert(commits, read.clone());
        Ok(Lookup::Read(read))
    }

    fn no_clone(&self, commits: &Commits) -> Error {
        let error = Error::input(format!("there is no clone to read `{commits}` from"));
        match (self.subject, &commits.repo) {
            (Some(subject), Some(repo)) if clones::is_folder_of_clones(subject) => {
                let own = subject.join(repo.folder());
                error.hint(format!("clone {repo} to {}", shown(&own)))
            }
            (Some(subject), None) if clones::is_folder_of_clones(subject) => {
                error.hint("the project has several clones, so give its `repository` as owner/name")
            }
            _ => error.hint("name one with --subject-repo DIR"),
        }
    }
}
