//! `collect` in a study that came without its inputs: exactly the PRs that it lists, as they were then.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;

use super::collected_prs::CollectedPrs;
use super::origin::Origin;
use super::{CollectOptions, Tell, pseudonyms};
use crate::config::Platform;
use crate::error::{Error, Exit, Result, shown};
use crate::model::collection::Params;
use crate::model::pull_request::{Comment, PullRequest, Sha};
use crate::model::time::Moment;
use crate::source::input_list::{InputList, ListedPr, Mismatch};
use crate::workspace::files::Files;
use crate::workspace::layout;

#[derive(Default, Serialize)]
pub struct Restored {
    pub listed: usize,
    /// In a dry run, those that would be fetched.
    pub fetched: usize,
    pub already_here: usize,
    /// Of those fetched now, the PRs that have drawn comments since the study. Those comments are not stored.
    pub commented_since: Vec<u64>,
    /// The PRs that have changed at the source, or that it no longer gives.
    pub mismatches: Vec<Mismatch>,
}

pub async fn restore(
    options: &CollectOptions<'_>,
    list: &InputList,
    tell: Tell<'_>,
) -> Result<Restored> {
    let files = Files::new(options.root.join(options.name));
    if options.merged_before.is_some() || (options.pseudonymize && !list.pseudonymized) {
        let problem = "it fixes which PRs are collected and how, so --merged-before and --pseudonymize do not apply";
        return Err(Error::in_file(&files.path(layout::INPUT_LIST), problem)
            .hint("delete it to collect freely"));
    }
    let params = Params {
        target_mrs: list.prs.len(),
        min_review_threads: options.config.collection.min_review_threads,
        pseudonymize: list.pseudonymized,
        ..Params::default()
    };
    let mut stored = CollectedPrs::open(
        files.path(layout::COLLECTED),
        &options.project().repo,
        params,
    )?;
    let is_wanted =
        |listed: &&ListedPr| options.is_forced || !stored.prs.contains_key(&listed.number);
    let wanted: Vec<&ListedPr> = list.prs.iter().filter(is_wanted).collect();
    let mut restored = Restored {
        listed: list.prs.len(),
        already_here: list.prs.len() - wanted.len(),
        ..Restored::default()
    };
    if options.is_dry_run {
        return Ok(Restored {
            fetched: wanted.len(),
            ..restored
        });
    }

    let mut refusals = BTreeMap::new();
    if !wanted.is_empty() {
        let origin = Origin::open(options, tell).await?;
        stored.describe(options.name, options.project(), origin.is_public());
        stored.begin()?;
        if let Some(gerrit) = origin.gerrit() {
            gerrit
                .prepare(wanted.iter().map(|listed| listed.number).collect())
                .await?;
        }
        for (listed, count) in wanted.iter().zip(1..) {
            let mut pr = match origin.fetch(listed.number, 0, false).await {
                Ok(pr) => pr.expect("no PR has fewer than 0 threads"),
                // One PR that is gone does not keep the others from being fetched.
                Err(error) if error.exit == Exit::BadInput => {
                    refusals.insert(format!("PR {}", listed.number), error.message);
                    continue;
                }
                Err(error) => return Err(error),
            };
            // This comes before pseudonymizing, since a new commenter would shift the pseudonyms.
            if drop_comments_after(&mut pr, listed.last_comment_at.as_ref()) {
                restored.commented_since.push(pr.number);
            }
            if list.pseudonymized {
                pseudonyms::apply(&mut pr, options.config, options.name);
            }
            stored.put(&pr, &origin.token())?;
            restored.fetched += 1;
            tell(format!("[{count}/{}] PR {}", wanted.len(), pr.number));
        }
        stored.finish(Timestamp::MAX)?;
    }
    restored.mismatches = list.mismatches(&files)?;
    for mismatch in &mut restored.mismatches {
        if let Some(refusal) = refusals.get(&mismatch.input) {
            mismatch.problem = format!(
                "cannot be fetched: {}",
                refusal.trim_start_matches(&format!("{}: ", mismatch.input))
            );
        }
    }
    Ok(restored)
}

/// Drops the comments that are newer than `last`, and the revisions that only they were on. Returns whether there
/// were any.
fn drop_comments_after(pr: &mut PullRequest, last: Option<&Moment>) -> bool {
    let is_later = |comment: &Comment| {
        comment.created_at.as_ref().map(Moment::instant) > last.map(Moment::instant)
    };
    let mut comments = pr.review_threads.iter().flat_map(|thread| &thread.comments);
    if !comments.any(is_later) {
        return false;
    }
    pr.review_threads
        .retain(|thread| !thread.opening().is_some_and(is_later));
    for thread in &mut pr.review_threads {
        thread.comments.retain(|comment| !is_later(comment));
    }
    pr.other.insert(
        "review_thread_count".to_owned(),
        pr.review_threads.len().into(),
    );
    let heads: Vec<Sha> = pr.threads_by_head().into_keys().cloned().collect();
    if let Some(revisions) = &mut pr.revisions {
        revisions.retain(|revision| heads.contains(&revision.head_sha));
    }
    true
}

/// A study comes from a stranger, and so does its config. These are the things that it would have `collect` do which
/// its reader must first agree to.
pub fn cautions(options: &CollectOptions) -> Vec<String> {
    let project = options.project();
    let mut cautions = Vec::new();
    let may_send_token = match project.platform() {
        Platform::GitHub | Platform::GitLab | Platform::Imported => true,
        Platform::Gerrit => false,
    };
    if may_send_token && (project.url.is_some() || project.token_env.is_some()) {
        let variable = match &project.token_env {
            Some(name) => format!("the value of {name}"),
            None => "your token".to_owned(),
        };
        cautions.push(format!(
            "send {variable} to {}",
            project.url.as_deref().unwrap_or("the forge")
        ));
    }
    if let Some(clone) = options.config.subject_repo(options.name) {
        if clone.exists() {
            cautions.push(format!(
                "run git in {}, with any hooks and settings that are there",
                shown(&clone)
            ));
        } else if project.subject_repo != format!("{}/{}", layout::SUBJECT_REPOS, options.name) {
            cautions.push(format!("make a repository at {}", shown(&clone)));
        }
    }
    cautions
}
