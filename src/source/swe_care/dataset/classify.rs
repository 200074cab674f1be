//! A PR's classification: its commits with their labelled comments and patches, the best first.

use indexmap::IndexMap;
use serde::Serialize;

use super::comments::{self, Labelled};
use super::evidence::{CommitPatch, Evidence};
use super::score::{Candidate, RuleValue};
use crate::error::Result;
use crate::model::pull_request::Sha;

#[derive(Debug, Serialize)]
pub struct Classification {
    repo_owner: String,
    repo_name: String,
    pr_number: u64,
    pub url: String,
    pub commits: Vec<ScoredCommit>,
}

#[derive(Debug, Serialize)]
pub struct ScoredCommit {
    pub commit_sha: Sha,
    pub labeled_review_comments: Vec<Labelled>,
    total_score: f64,
    rule_results: IndexMap<&'static str, RuleValue>,
    pub patch: String,
}

pub struct Classified {
    pub classification: Classification,
    pub base: Sha,
    pub head: Sha,
    pub merged_patch: String,
    pub warnings: Vec<String>,
}

/// The inner error says what the PR lacks.
pub fn classify(evidence: &Evidence, is_as_published: bool) -> Result<Result<Classified, String>> {
    let Evidence { pr, course, .. } = *evidence;
    let base = course
        .target_sha
        .as_ref()
        .or_else(|| pr.closing.as_ref()?.base_sha.as_ref());
    let head = pr.final_head_sha.as_ref();
    let (base, head) = match (base, head) {
        (Some(base), Some(head)) if !course.commits.is_empty() => (base, head),
        _ => {
            let lack = "its base, its last head or its commits are not known";
            return Ok(Err(lack.to_owned()));
        }
    };
    let no_patch = |sha: &Sha| Ok(Err(format!("there is no patch for commit {}", sha.short())));
    let Some(merged_patch) = evidence.patch(head)? else {
        return no_patch(head);
    };
    let merged = CommitPatch {
        sha: head,
        patch: &merged_patch,
    };
    let all_comments = comments::by_commit(pr, course);
    let mut commits = Vec::new();
    let mut warnings = Vec::new();
    for commit in &course.commits {
        let short = commit.sha.short();
        let Some(patch) = evidence.patch(&commit.sha)? else {
            return no_patch(&commit.sha);
        };
        let mut comments: Vec<Labelled> = all_comments
            .iter()
            .filter(|(owner, _)| *owner == Some(&commit.sha))
            .map(|(_, labelled)| labelled.clone())
            .collect();
        let are_changed = evidence.are_lines_changed(commit, &patch, merged, &comments)?;
        for (labelled, is_changed) in comments.iter_mut().zip(are_changed) {
            let Some(is_changed) = is_changed else {
                let path = &labelled.comment.path;
                return Ok(Err(format!(
                    "the patches do not tell how {path} changed after commit {short}"
                )));
            };
            labelled.labels.referenced_line_changed_in_merged_commit = is_changed;
        }
        let mut candidate = Candidate {
            commit,
            comments: &comments,
            is_base_or_head: commit.sha == *base || commit.sha == *head,
            has_comments_shown_on_it: comments::is_shown_on(pr, course, &commit.sha),
            lines: Some(0),
            files: Some(0),
        };
        if !is_as_published {
            let measured = evidence.measured(commit, &patch)?;
            candidate.lines = measured.changed_lines;
            candidate.files = measured.changed_files;
        }
        if candidate.is_size_unknown() {
            warnings.push(format!(
                "without the clone the size of commit {short} is not known, and rates as the worst"
            ));
        }
        let score = candidate.score();
        commits.push(ScoredCommit {
            commit_sha: commit.sha.clone(),
            labeled_review_comments: comments,
            total_score: score.total,
            rule_results: score.by_rule,
            patch,
        });
    }
    commits.sort_by(|a, b| b.total_score.total_cmp(&a.total_score));
    for (owner, labelled) in &all_comments {
        if owner.is_none() {
            warnings.push(format!(
                "a thread on {} is older than all of the PR's commits, and is left out",
                labelled.comment.path
            ));
        }
    }
    let (owner, name) = pr.project.rsplit_once('/').unwrap_or_default();
    let classification = Classification {
        repo_owner: owner.to_owned(),
        repo_name: name.to_owned(),
        pr_number: pr.number,
        url: course.url.clone(),
        commits,
    };
    Ok(Ok(Classified {
        classification,
        base: base.clone(),
        head: head.clone(),
        merged_patch,
        warnings,
    }))
}
