//! A classified PR as a task instance.
//!
//! Of commits with equal scores, the earliest is the best. The statement is the titles and bodies of the issues that
//! the PR closes, and the hints are their comments from before that commit.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Map;

use super::classify::Classified;
use crate::error::{Error, Result};
use crate::model::instance::{CommitToReview, Description, Instance, ResolvedIssue};
use crate::model::localization::FullName;
use crate::model::pull_request::{Closing, Issue, PullRequest};
use crate::model::timeline::Timeline;

pub fn statement(issues: &[Issue]) -> String {
    joined(
        issues
            .iter()
            .map(|issue| format!("{}\n{}\n", issue.title, issue.body)),
    )
}

fn joined(texts: impl Iterator<Item = String>) -> String {
    texts.collect::<Vec<_>>().join("\n").trim().to_owned()
}

/// The folders of a GitLab group become part of the owner's name.
pub fn full_name(repo: &str) -> Result<FullName> {
    let (owner, name) = repo.rsplit_once('/').unwrap_or_default();
    format!("{}/{name}", owner.replace('/', "__"))
        .try_into()
        .map_err(Error::input)
}

/// The best commit is the one to review. Of the metadata, only an effort that a PR label gives is filled in.
pub fn instance(
    pr: &PullRequest,
    closing: &Closing,
    course: &Timeline,
    classified: &Classified,
) -> Result<Instance> {
    let best = &classified.classification.commits[0];
    let commit = course
        .commit(&best.commit_sha)
        .expect("a scored commit is one of the PR's");
    let comments = closing.issues.iter().flat_map(|issue| &issue.comments);
    let hints =
        comments.filter(|comment| comment.updated_at.instant() < commit.committed_at.instant());
    let resolved = |issue: &Issue| ResolvedIssue {
        number: issue.number,
        title: issue.title.clone(),
        body: Some(issue.body.clone()),
    };
    let repo = full_name(&pr.project)?;
    let id = format!(
        "{}-{}@{}",
        repo.folder(),
        pr.number,
        &commit.sha.as_str()[..7]
    );
    Ok(Instance {
        instance_id: id.try_into().map_err(Error::input)?,
        repo,
        language: course.language.clone(),
        pull_number: pr.number,
        title: pr.title.clone(),
        body: Some(pr.body.clone().unwrap_or_default()),
        created_at: Some(format!("{:.0}", closing.created_at.instant())),
        problem_statement: statement(&closing.issues),
        hints_text: Some(joined(hints.map(|comment| comment.body.clone()))),
        resolved_issues: closing.issues.iter().map(resolved).collect(),
        base_commit: classified.base.clone(),
        commit_to_review: CommitToReview {
            head_commit: commit.sha.clone(),
            head_commit_message: commit.message.clone(),
            patch_to_review: best.patch.clone(),
        },
        reference_review_comments: best
            .labeled_review_comments
            .iter()
            .map(|labelled| labelled.comment.clone())
            .collect(),
        merged_commit: Some(classified.head.to_string()),
        merged_patch: Some(classified.merged_patch.clone()),
        metadata: Description {
            estimated_review_effort: course.labels.iter().find_map(|label| effort(label)),
            ..Description::default()
        },
        other: Map::new(),
    })
}

fn effort(label: &str) -> Option<u64> {
    static EFFORT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)\Areview[ -]effort\s*(?:\[1-5\])?:?\s*([1-5])(?:\s*/\s*5)?\z")
            .expect("the pattern is valid")
    });
    EFFORT.captures(label.trim())?[1].parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_gives_the_effort() {
        for label in [
            "Review effort 3/5",
            "review effort: 3",
            "Review effort [1-5]: 3",
        ] {
            assert_eq!(effort(label), Some(3), "{label}");
        }
        for label in [
            "Review effort 7/5",
            "Review effort 3/10",
            "Review effort [1-5]",
            "effort 3/5",
        ] {
            assert_eq!(effort(label), None, "{label}");
        }
    }

    #[test]
    fn a_nested_group_is_one_owner() {
        assert_eq!(full_name("a/b/c").unwrap().to_string(), "a__b/c");
    }
}
