//! Reads the change that some commits make, with what their author said of it.
//!
//! Nothing is read from a later commit, so a reviewer cannot learn how a bug was found or fixed.

use std::sync::LazyLock;

use regex::Regex;

use crate::error::{Error, Result};
use crate::git::Repository;
use crate::model::imported::{Commits, ImportedCase, ImportedChange};
use crate::model::pull_request::Sha;
use crate::workspace::text;

#[derive(Clone)]
pub struct CommitChange {
    /// With their full ids.
    pub commits: Commits,
    pub change: ImportedChange,
    title: String,
}

impl CommitChange {
    pub fn read(repository: &Repository, commits: &Commits) -> Result<Self> {
        let head = repository.commit_named(&commits.head)?;
        let base = match &commits.base {
            Some(name) => Some(repository.commit_named(name)?),
            None => None,
        };
        let start = match &base {
            Some(base) => merge_base(repository, base, &head)?,
            None => parent(repository, &head)?,
        };
        let diff = repository.diff(&start, &head)?;
        if diff.trim().is_empty() {
            let problem = format!("`{commits}` changes nothing that a reviewer is shown");
            return Err(Error::input(problem).hint("give the commit that changed the code"));
        }
        let messages = match &base {
            Some(base) => repository.messages_between(base, &head)?,
            None => vec![repository.message(&head)?],
        };
        let (title, description) = title_and_description(&messages);
        Ok(Self {
            commits: Commits {
                repo: commits.repo.clone(),
                base: base.as_ref().map(Sha::to_string),
                head: head.to_string(),
            },
            change: ImportedChange {
                description,
                diff,
                tree: Some(repository.tree_of(&head)?),
                head_sha: Some(head),
                merge_base_sha: Some(start),
                task: None,
            },
            title,
        })
    }

    /// A title or a description that the case has already is kept.
    pub fn give_to(mut self, case: &mut ImportedCase) {
        if !case.has_own_title() && !self.title.is_empty() {
            case.title = self.title;
        }
        if let Some(own) = case.change.take().and_then(|change| change.description) {
            self.change.description = Some(own);
        }
        case.change = Some(self.change);
        case.commits = Some(self.commits);
    }
}

/// The first parent. So the change of a merge is all that it brought into its branch.
fn parent(repository: &Repository, commit: &Sha) -> Result<Sha> {
    repository.first_parent(commit).ok_or_else(|| {
        let problem = format!("commit {} has no parent to compare it with", commit.short());
        let otherwise = "a repository's first commit cannot be a case";
        Error::input(problem).hint(hint_for_history(repository, otherwise))
    })
}

fn merge_base(repository: &Repository, base: &Sha, head: &Sha) -> Result<Sha> {
    let both = format!("the base {} and the head {}", base.short(), head.short());
    match repository.merge_base(base, head) {
        None => Err(Error::input(format!("{both} share no history"))
            .hint(hint_for_history(repository, "correct one of them"))),
        Some(start) if start == *head => Err(Error::input(format!(
            "there is no change between {both}, as the base already holds the head"
        ))
        .hint("swap them, or give a base from before the merge")),
        Some(start) => Ok(start),
    }
}

fn hint_for_history(repository: &Repository, otherwise: &'static str) -> &'static str {
    if repository.is_shallow() {
        "the clone is shallow; run `git fetch --unshallow` in it"
    } else {
        otherwise
    }
}

/// The first line of the oldest message, and then all the rest. Lines such as `Signed-off-by:` only name people.
fn title_and_description(messages: &[String]) -> (String, Option<String>) {
    static CREDIT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?im)^[a-z-]+-by: .*\n?").expect("the pattern is valid"));
    let cleaned: Vec<String> = messages
        .iter()
        .map(|message| text::normalized(&CREDIT.replace_all(message, "")))
        .collect();
    let whole = cleaned.join("\n\n");
    let whole = whole.trim();
    let (title, rest) = whole.split_once('\n').unwrap_or((whole, ""));
    let description = Some(rest.trim().to_owned()).filter(|rest| !rest.is_empty());
    (title.trim().to_owned(), description)
}
