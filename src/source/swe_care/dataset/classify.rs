//! A PR's classification: its commits with their labelled comments and patches, the best first.

use indexmap::IndexMap;
use serde::Serialize;

use super::comments::{self, Labelled};
use super::evidence::Evidence;
use super::score::{Candidate, Value};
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
    rule_results: IndexMap<&'static str, Value>,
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
    let Some((base, head)) = base
        .zip(pr.final_head_sha.as_ref())
        .filter(|_| !course.commits.is_empty())
    else {
        return Ok(Err(
            "its base, its last head or its commits are not known".to_owned()
        ));
    };
    let no_patch = |sha: &Sha| Ok(Err(format!("there is no patch for commit {}", sha.short())));
    let Some(merged_patch) = evidence.patch(head)? else {
        return no_patch(head);
    };
    let (all, mut commits, mut warnings) = (comments::of(pr, course), Vec::new(), Vec::new());
    for commit in &course.commits {
        let Some(patch) = evidence.patch(&commit.sha)? else {
            return no_patch(&commit.sha);
        };
        let own = all.iter().filter(|(owner, _)| *owner == Some(&commit.sha));
        let lines: Vec<_> = own
            .clone()
            .map(|(_, it)| (&*it.comment.path, it.comment.anchor()))
            .collect();
        let mut comments: Vec<Labelled> = own.map(|(_, it)| it.clone()).collect();
        for (it, is_changed) in comments.iter_mut().zip(evidence.are_changed(
            (commit, &patch),
            (head, &merged_patch),
            &lines,
        )?) {
            let Some(is_changed) = is_changed else {
                let (path, short) = (&it.comment.path, commit.sha.short());
                return Ok(Err(format!(
                    "the patches do not tell how {path} changed after commit {short}"
                )));
            };
            it.labels.referenced_line_changed_in_merged_commit = is_changed;
        }
        let (lines, files) = match is_as_published {
            true => (Some(0), Some(0)),
            false => evidence
                .measured(commit, &patch)
                .map(|it| (it.changed_lines, it.changed_files))?,
        };
        let candidate = Candidate {
            commit,
            comments: &comments,
            is_an_end: [base, head].contains(&&commit.sha),
            has_comments_shown_on_it: comments::is_shown_on(pr, course, &commit.sha),
            lines,
            files,
        };
        if candidate.is_size_unknown() {
            let short = commit.sha.short();
            warnings.push(format!(
                "without the clone the size of commit {short} is not known, and rates as the worst"
            ));
        }
        let (total_score, rule_results) = candidate.score();
        let commit_sha = commit.sha.clone();
        commits.push(ScoredCommit {
            commit_sha,
            labeled_review_comments: comments,
            total_score,
            rule_results,
            patch,
        });
    }
    commits.sort_by(|a, b| b.total_score.total_cmp(&a.total_score));
    for (_, Labelled { comment, .. }) in all.iter().filter(|(owner, _)| owner.is_none()) {
        warnings.push(format!(
            "a thread on {} is older than all of the PR's commits, and is left out",
            comment.path
        ));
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
