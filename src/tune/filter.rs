//! Stage 2: keeps the threads that ask for a change.
//!
//! From recipe 2 on, a comment that only points to another is followed by the text that it means. If that text is not
//! among the PR's threads, the comment is left out and counted as `stage3_filtered_without_context`.

use serde_json::json;

use super::screen::{self, Removal};
use crate::config::FilterSettings;
use crate::error::{Result, counted};
use crate::model::case::place;
use crate::model::metadata::entries;
use crate::model::pull_request::{FilterStats, PullRequest, RemovedThread, Repeated};
use crate::model::role::Role;
use crate::model::slot::Scope;
use crate::model::spend;
use crate::recipe::filter::{Classification, Concern, Filter};
use crate::stage::{Answered, Halt, Project, Tally};
use crate::workspace::files::Output;
use crate::workspace::layout::{self, Unit};

const TRIAL_PRS: usize = 10;

pub async fn derive(project: &Project<'_>) -> Result<(), Halt> {
    let unit = Unit::filter();
    if project.keeps(&unit)? {
        return Ok(());
    }
    if !project.is_trial() && !project.files.path(layout::PIN).exists() {
        super::partition::require_whole_collection(project)?;
    }
    let mut prs = screened(project, collected(project)?)?;
    if project.is_eager() {
        warn_of_pinned_end(project)?;
    }
    let mut output = Output::default();
    let tally = keep_what_asks_for_a_change(project, &mut prs).await?;
    output.json_of_each(&prs, |pr| {
        (layout::pull_request(layout::FILTERED, pr.number), pr)
    });
    let stats = summed(&prs, spend::total_cost(&tally.ledger));
    if let Some(count) = stats.stage3_filtered_without_context {
        project.warn(format!(
            "filter leaves out {} whose point is in a comment that is not there, such as \"same as above\"",
            counted(count, "thread")
        ));
    }
    let metadata = project
        .metadata("filter", &Scope::for_role(Role::Filter), tally)?
        .with(entries::PR_COUNT, prs.len())
        .field("aggregate_stats", stats);
    project.finish(unit, output, &metadata);
    Ok(())
}

/// Whoever collects more and records again may expect more cases.
fn warn_of_pinned_end(project: &Project) -> Result<()> {
    if project.config().split.test_until.is_none()
        && let Some(end) = project.pinned_end()
        && let Some(newer) = project.newer_prs()?
    {
        project.warn(format!(
            "since `relo rules update`, the experiment ends at {end}, and leaves out {}; a later `split.test_until` takes them in",
            counted(newer.numbers.len(), "newer PR")
        ));
    }
    Ok(())
}

/// Asks a model about each of the screened `prs`, and takes out the other threads.
pub(super) async fn keep_what_asks_for_a_change(
    project: &Project<'_>,
    prs: &mut [PullRequest],
) -> Result<Tally, Halt> {
    let answers = project
        .each(prs, async |pr| classify(project, pr).await)
        .await?;
    let mut tally = Tally::default();
    for (pr, answered) in prs.iter_mut().zip(answers) {
        match tally.count(answered) {
            Ok((classifications, provenance)) => {
                keep_actionable(pr, classifications);
                pr.filter_stats.get_or_insert_default().stage3_cost_usd = provenance.cost_usd;
                pr.other
                    .insert("filter_envelope".to_owned(), json!(provenance.envelope));
            }
            Err(reason) => pr.fail(reason, "filter_failed"),
        }
    }
    Ok(tally)
}

pub(super) fn collected(project: &Project) -> Result<Vec<PullRequest>> {
    project.pull_requests(layout::COLLECTED, &project.run_first("collect"))
}

/// The PRs that the study covers, without the threads that plainly ask for nothing.
pub(super) fn screened(project: &Project, collected: Vec<PullRequest>) -> Result<Vec<PullRequest>> {
    let mut prs = super::partition::within_study(project, collected)?;
    if project.is_trial() {
        prs.sort_by_key(PullRequest::merge_order);
        prs.drain(..prs.len().saturating_sub(TRIAL_PRS));
    }
    for pr in &mut prs {
        screen(pr, &project.config().filter);
    }
    Ok(prs)
}

pub(super) fn screen(pr: &mut PullRequest, settings: &FilterSettings) {
    let mut stats = FilterStats {
        total_threads: pr.review_threads.len(),
        ..FilterStats::default()
    };
    let mut removed = Vec::new();
    for mut thread in std::mem::take(&mut pr.review_threads) {
        let (reason, count) = match screen::removal(&thread, &pr.author, settings) {
            Some(Removal::Empty) => ("stage1_empty", &mut stats.stage1_filtered_empty),
            Some(Removal::Bot) => ("stage1_bot", &mut stats.stage1_filtered_bot),
            Some(Removal::SelfComment) => (
                "stage1_self_comment",
                &mut stats.stage1_filtered_self_comment,
            ),
            Some(Removal::TooShort) => ("stage1_too_short", &mut stats.stage1_filtered_too_short),
            Some(Removal::NonSubstantive) => (
                "stage1_non_substantive",
                &mut stats.stage1_filtered_non_substantive,
            ),
            None => {
                screen::tag(&mut thread);
                pr.review_threads.push(thread);
                continue;
            }
        };
        *count += 1;
        removed.push(RemovedThread {
            thread,
            removal_reason: reason.to_owned(),
        });
    }
    stats.stage1_kept = pr.review_threads.len();
    pr.revisions = None;
    pr.removed_threads = Some(removed);
    pr.filter_stats = Some(stats);
}

async fn classify(
    project: &Project<'_>,
    pr: &PullRequest,
) -> Result<Answered<Vec<Classification>>, Halt> {
    let scope = Scope::for_role(Role::Filter);
    let item = pr.name();
    if pr.review_threads.is_empty() {
        return Ok(Answered::without_call(
            scope.slot(project.name, &item),
            Ok(Vec::new()),
        ));
    }
    project.asker.ask(&scope, &item, &Filter::new(pr)).await
}

fn keep_actionable(pr: &mut PullRequest, classifications: Vec<Classification>) {
    let mut threads = std::mem::take(&mut pr.review_threads);
    for (repeating, classification) in classifications.iter().enumerate() {
        if let Concern::In(index) = classification.concern {
            threads[repeating].repeats = threads[index].opening().map(|meant| Repeated {
                place: place(meant.file_path.as_deref(), meant.line_number),
                body: meant.body.trim().to_owned(),
            });
        }
    }
    let stats = pr.filter_stats.get_or_insert_default();
    for (mut thread, classification) in threads.into_iter().zip(classifications) {
        thread.actionable = Some(classification.actionable);
        thread.actionability_reasoning = Some(classification.reasoning);
        let removal_reason = if classification.concern == Concern::Unknown {
            *stats.stage3_filtered_without_context.get_or_insert(0) += 1;
            "stage3_without_context"
        } else if !classification.actionable {
            stats.stage3_filtered_non_actionable += 1;
            "stage3_non_actionable"
        } else {
            pr.review_threads.push(thread);
            continue;
        };
        pr.removed_threads
            .get_or_insert_default()
            .push(RemovedThread {
                thread,
                removal_reason: removal_reason.to_owned(),
            });
    }
}

pub(super) fn summed(prs: &[PullRequest], cost: Option<f64>) -> FilterStats {
    let sum = |count: fn(&FilterStats) -> usize| {
        prs.iter()
            .filter_map(|pr| pr.filter_stats.as_ref())
            .map(count)
            .sum()
    };
    FilterStats {
        total_threads: sum(|stats| stats.total_threads),
        stage1_kept: sum(|stats| stats.stage1_kept),
        stage1_filtered_bot: sum(|stats| stats.stage1_filtered_bot),
        stage1_filtered_self_comment: sum(|stats| stats.stage1_filtered_self_comment),
        stage1_filtered_too_short: sum(|stats| stats.stage1_filtered_too_short),
        stage1_filtered_non_substantive: sum(|stats| stats.stage1_filtered_non_substantive),
        stage1_filtered_empty: sum(|stats| stats.stage1_filtered_empty),
        stage3_filtered_non_actionable: sum(|stats| stats.stage3_filtered_non_actionable),
        stage3_filtered_without_context: prs
            .iter()
            .filter_map(|pr| pr.filter_stats.as_ref()?.stage3_filtered_without_context)
            .reduce(|sum, count| sum + count),
        stage3_cost_usd: cost,
    }
}
