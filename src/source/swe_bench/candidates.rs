//! Turns the PRs that close an issue, and change both tests and other files, into task candidates.
//!
//! - `issue_numbers` has `12`, or `owner/name#12` for an issue of another repository.
//! - `problem_statement` has each issue's title and body, as they stood when the fix began.
//! - `hints_text` has each issue's comments, up to the first that was written or edited after that.
//! - `base_commit` is where the PR's last head left the target branch.
//! - `patch` and `test_patch` suit `git apply`, with binary files, renames and modes.
//! - `version` can fall back on the nearest tag, but `collect` fetches no tags.

use std::collections::HashMap;

use super::{test_files, version};
use crate::error::{Result, counted};
use crate::git::Repository;
use crate::model::pull_request::{Closing, Issue, PullRequest};
use crate::model::task::{Funnel, Task, flat_name};
use crate::workspace::json;

const NO_VERSION: &str = "0.0";

#[derive(Default)]
pub struct Candidates {
    pub tasks: Vec<Task>,
    pub funnel: Funnel,
    pub warnings: Vec<String>,
}

pub fn candidates(prs: &[PullRequest], repository: &Repository) -> Result<Candidates> {
    let mut funnel = Funnel {
        prs: prs.len(),
        ..Funnel::default()
    };
    let mut warnings = Vec::new();
    let mut dated = Vec::new();
    for pr in prs {
        let Some(closing) = &pr.closing else {
            funnel.issues_not_collected += 1;
            continue;
        };
        if closing.issues.is_empty() {
            funnel.no_issue += 1;
            continue;
        }
        let ends = closing.base_sha.as_ref().zip(pr.final_head_sha.as_ref());
        let Some((base, head)) =
            ends.filter(|(base, head)| repository.has_commit(base) && repository.has_commit(head))
        else {
            warnings.push(format!(
                "PR {}: the subject repository lacks its base or its last head",
                pr.number
            ));
            funnel.commits_missing += 1;
            continue;
        };
        let name = package_name(&pr.project);
        let package = if repository.has_path(base, "tests") {
            Some(name.as_str())
        } else {
            None
        };
        let (test_patch, patch) =
            repository.split_patch(base, head, |path| test_files::is_test(path, package))?;
        if patch.is_empty() {
            funnel.no_patch += 1;
            continue;
        }
        if test_patch.is_empty() {
            funnel.no_test_patch += 1;
            continue;
        }
        for issue in closing.issues.iter().filter(|issue| issue.is_body_newer) {
            warnings.push(format!(
                "PR {}: issue {} was edited after the fix began, and may give it away",
                pr.number, issue.number
            ));
        }
        let task = Task {
            repo: pr.project.clone(),
            instance_id: format!("{}-{}", flat_name(&pr.project), pr.number),
            base_commit: base.clone(),
            patch,
            test_patch,
            version: Some(
                version::detect(repository, base, &name).unwrap_or(NO_VERSION.to_owned()),
            ),
            environment_setup_commit: None,
            other: json::value(&Statement::new(pr, closing))
                .as_object()
                .cloned()
                .unwrap_or_default(),
        };
        dated.push((closing.created_at.instant(), task));
    }
    dated.sort_by_key(|(created, _)| *created);
    let mut tasks: Vec<Task> = dated.into_iter().map(|(_, task)| task).collect();
    set_environment_commits(&mut tasks);
    let unknown = tasks
        .iter()
        .filter(|task| task.version.as_deref() == Some(NO_VERSION))
        .count();
    if unknown > 0 {
        let those = counted(unknown, "candidate");
        warnings.push(format!(
            "{those} with the version {NO_VERSION}: fetch the repository's tags if it has releases"
        ));
    }
    funnel.candidates = tasks.len();
    Ok(Candidates {
        tasks,
        funnel,
        warnings,
    })
}

/// The usual name of the folder that holds a repository's package.
fn package_name(repo: &str) -> String {
    let name = repo.rsplit('/').next().unwrap_or_default();
    name.to_lowercase().replace('-', "_")
}

/// All tasks of one version are set up at the base of the newest of them. `tasks` are oldest first.
fn set_environment_commits(tasks: &mut [Task]) {
    let newest: HashMap<_, _> = tasks
        .iter()
        .map(|task| (task.version.clone(), task.base_commit.clone()))
        .collect();
    for task in tasks {
        task.environment_setup_commit = newest.get(&task.version).cloned();
    }
}

/// The fields that come from the forge.
#[derive(serde::Serialize)]
struct Statement {
    problem_statement: String,
    hints_text: String,
    created_at: String,
    pull_number: u64,
    issue_numbers: Vec<String>,
}

impl Statement {
    fn new(pr: &PullRequest, closing: &Closing) -> Self {
        let early = closing.issues.iter().flat_map(|issue| {
            issue
                .comments
                .iter()
                .take_while(|comment| comment.updated_at.instant() < closing.fix_began())
        });
        let number = |issue: &Issue| {
            if issue.repo.eq_ignore_ascii_case(&pr.project) {
                issue.number.to_string()
            } else {
                format!("{}#{}", issue.repo, issue.number)
            }
        };
        Self {
            problem_statement: closing
                .issues
                .iter()
                .map(|issue| format!("{}\n{}\n", issue.title, issue.body))
                .collect(),
            hints_text: early
                .map(|comment| comment.body.as_str())
                .collect::<Vec<_>>()
                .join("\n"),
            created_at: format!("{:.0}", closing.created_at.instant()),
            pull_number: pr.number,
            issue_numbers: closing.issues.iter().map(number).collect(),
        }
    }
}
