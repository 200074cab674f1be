//! Finds the case that a review is about, from the name that it gives its PR.

use crate::error::{Error, Result};
use crate::model::case::{Case, CaseId};
use crate::model::task::flat_name;
use crate::source::records::{self, PrName};

pub struct CaseFinder<'a> {
    cases: &'a [Case],
    /// A history's repository.
    repo: &'a str,
    /// For each case, the PR that its id names, if it names one.
    prs: Vec<Option<PrName>>,
}

impl<'a> CaseFinder<'a> {
    pub fn new(cases: &'a [Case], repo: &'a str) -> Self {
        let pr = |case: &Case| {
            let pr = PrName::parse(case.id.pr())?;
            let labelled = case
                .labels()
                .get("repository")
                .and_then(|names| names.first());
            if pr.repo.is_empty() {
                Some(PrName::new(
                    labelled.map_or(repo, String::as_str),
                    pr.number,
                ))
            } else {
                Some(pr)
            }
        };
        Self {
            cases,
            repo,
            prs: cases.iter().map(pr).collect(),
        }
    }

    /// The one case that a name and perhaps a commit mean.
    pub fn find(&mut self, name: &str, commit: Option<&str>) -> Result<Option<&'a CaseId>> {
        let mut found = self.by_id(name, commit);
        if found.is_empty()
            && let Some(pr) = PrName::parse(name)
        {
            found = self.by_pr(&pr, commit);
        }
        if found.is_empty() {
            found = self.by_commit(commit.unwrap_or(name));
        }
        match found[..] {
            [first, second, ..] => Err(Error::input(format!(
                "`{name}` could be {} or {}",
                first.id, second.id
            ))
            .hint("give the whole name, or the `commit`")),
            _ => Ok(found.first().map(|case| &case.id)),
        }
    }

    fn by_id(&self, name: &str, commit: Option<&str>) -> Vec<&'a Case> {
        let Ok(id) = records::case_id(name) else {
            return Vec::new();
        };
        let id = id.as_str().to_lowercase();
        let own_prefix = format!("{}-", flat_name(self.repo).to_lowercase());
        let in_history = id
            .strip_prefix(&own_prefix)
            .map(|number| format!("pr_{number}"));
        let is_meant = |case: &&Case| {
            let pr = case.id.pr().to_lowercase();
            let is_its_pr = pr == id || (case.revision().is_some() && Some(pr) == in_history);
            case.id.as_str() == name || (is_its_pr && is_at(case, commit))
        };
        self.cases.iter().filter(is_meant).collect()
    }

    /// The cases that are named after their commits, as `commit_840d9ffe` is, and whose head has this id.
    fn by_commit(&self, commit: &str) -> Vec<&'a Case> {
        let commit = commit.trim().to_lowercase();
        let is_at_it = |case: &&Case| {
            let words: Vec<&str> = case.id.as_str().split('_').collect();
            match words[..] {
                ["commit", head] | ["range", _, head] => {
                    commit.starts_with(head) || (commit.len() >= 7 && head.starts_with(&commit))
                }
                _ => false,
            }
        };
        self.cases.iter().filter(is_at_it).collect()
    }

    /// A case whose repository was unknown gets that of the first name to mean it. So the same number in a second
    /// repository does not join it.
    fn by_pr(&mut self, named: &PrName, commit: Option<&str>) -> Vec<&'a Case> {
        let mut found = Vec::new();
        for (case, pr) in self.cases.iter().zip(&mut self.prs) {
            if let Some(pr) = pr
                && pr.agrees_with(named)
                && is_at(case, commit)
            {
                if pr.is_short_for(named) {
                    pr.clone_from(named);
                }
                found.push(case);
            }
        }
        found
    }
}

fn is_at(case: &Case, commit: Option<&str>) -> bool {
    let Some(commit) = commit.map(str::to_lowercase) else {
        return true;
    };
    match case.revision() {
        Some(revision) => revision.head_sha.as_str().starts_with(&commit),
        // A task instance's id ends in the start of its commit.
        None => {
            let head = case
                .id
                .as_str()
                .split_once('@')
                .map_or("", |(_, head)| head);
            commit.starts_with(head)
        }
    }
}
