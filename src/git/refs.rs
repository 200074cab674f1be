//! Refs, and the commits behind them as a log shows them. Gerrit keeps its reviews in this form.

use git2::Commit;

use super::{Repository, sha};
use crate::error::Result;
use crate::model::pull_request::Sha;

pub struct LogEntry {
    pub author_email: String,
    /// When the author wrote it, in seconds since 1970.
    pub seconds: i64,
    pub message: String,
}

impl Repository {
    /// The refs that match a pattern such as `refs/changes/*/meta`, each with the object that it names.
    pub fn refs_matching(&self, pattern: &str) -> Result<Vec<(String, Sha)>> {
        let unreadable = |error| self.failed(pattern, &error);
        let mut found = Vec::new();
        for reference in self.inner.references_glob(pattern).map_err(unreadable)? {
            let reference = reference.map_err(unreadable)?;
            if let (Ok(name), Some(target)) = (reference.name(), reference.target()) {
                found.push((name.to_owned(), sha(target)));
            }
        }
        Ok(found)
    }

    /// `tip` and its first parents, oldest first.
    pub fn log(&self, tip: &Sha) -> Result<Vec<LogEntry>> {
        let mut commit = self.commit(tip)?;
        let mut entries = vec![log_entry(&commit)];
        while commit.parent_count() > 0 {
            commit = commit
                .parent(0)
                .map_err(|error| self.failed(format!("the history of commit {tip}"), &error))?;
            entries.push(log_entry(&commit));
        }
        entries.reverse();
        Ok(entries)
    }

    pub fn message(&self, commit: &Sha) -> Result<String> {
        Ok(log_entry(&self.commit(commit)?).message)
    }
}

fn log_entry(commit: &Commit) -> LogEntry {
    let author = commit.author();
    LogEntry {
        author_email: String::from_utf8_lossy(author.email_bytes()).into_owned(),
        seconds: author.when().seconds(),
        message: String::from_utf8_lossy(commit.message_bytes()).into_owned(),
    }
}
