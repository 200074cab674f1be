//! The commit that a person's name for it means, and the messages of a range of commits.

use git2::{ErrorCode, Sort};

use super::{Repository, sha};
use crate::error::{Error, Result, shown};
use crate::model::pull_request::Sha;

/// Git accepts four digits. But so few may be a PR's number, and still name some commit by chance.
const FEWEST_DIGITS: usize = 7;

impl Repository {
    /// `name` is an id, the start of one, a tag, a branch, or anything else that `git rev-parse` takes.
    pub fn commit_named(&self, name: &str) -> Result<Sha> {
        let clone = shown(&self.path);
        let object = self.inner.revparse_single(name).map_err(|error| {
            if error.code() == ErrorCode::Ambiguous {
                Error::input(format!("`{name}` starts several ids in {clone}"))
                    .hint("give the full id")
            } else {
                Error::input(format!("{clone} has no commit `{name}`"))
                    .hint("fetch it into the clone, or correct it")
            }
        })?;
        if name.len() < FEWEST_DIGITS && object.id().to_string().starts_with(&name.to_lowercase()) {
            return Err(
                Error::input(format!("`{name}` is too short to name a commit"))
                    .hint(format!("give at least {FEWEST_DIGITS} digits of its id")),
            );
        }
        match object.peel_to_commit() {
            Ok(commit) => Ok(sha(commit.id())),
            Err(_) => Err(Error::input(format!("`{name}` is no commit in {clone}"))
                .hint("give a commit's id, a tag or a branch")),
        }
    }

    pub fn is_shallow(&self) -> bool {
        self.inner.is_shallow()
    }

    /// The messages of the commits that `head` has and `base` lacks, oldest first and without merges.
    pub fn messages_between(&self, base: &Sha, head: &Sha) -> Result<Vec<String>> {
        let base_id = self.commit(base)?.id();
        let head_id = self.commit(head)?.id();
        let read = || {
            let mut walk = self.inner.revwalk()?;
            walk.set_sorting(Sort::TOPOLOGICAL | Sort::TIME | Sort::REVERSE)?;
            walk.push(head_id)?;
            walk.hide(base_id)?;
            let mut messages = Vec::new();
            for id in walk {
                let commit = self.inner.find_commit(id?)?;
                if commit.parent_count() < 2 {
                    messages.push(String::from_utf8_lossy(commit.message_bytes()).into_owned());
                }
            }
            Ok(messages)
        };
        read().map_err(|error| self.failed(format!("the history of commit {head}"), &error))
    }
}
