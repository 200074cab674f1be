//! Stage 4: older PRs are for tuning, and the commented revisions of newer ones are held out.
//!
//! The cut is also made by comment time. Tuning sees nothing written after its last PR was merged,
//! and a revision is held out only if it was first commented on after all that tuning sees.
//!
//! With `split.cases: first`, only a PR's first revision with a kept thread can be a case. If that one is left out
//! for another reason, the PR has no case. Unlike in the original artifact, squash-merged PRs are kept.

use jiff::Timestamp;

use super::partition::{self, Partition};
use crate::config::Cases;
use crate::cores;
use crate::error::{Error, Result, counted};
use crate::model::case::TestableRevision;
use crate::model::funnel::LeftOut;
use crate::model::metadata::{Metadata, entries};
use crate::model::pull_request::{Comment, PullRequest, Thread};
use crate::model::time::Moment;
use crate::stage::Project;
use crate::stage::history::History;
use crate::workspace::files::Output;
use crate::workspace::layout::{self, Unit};
use crate::workspace::pin::Boundary;

pub fn derive(project: &Project, moves_pin: bool) -> Result<()> {
    let unit = Unit::split();
    let settings = &project.config().split;
    if project.keeps(&unit)? {
        if settings.tuning_until.is_some()
            || settings.test_until.is_some()
            || settings.cases != Cases::All
        {
            project.warn(
                "the split is adopted, so the dates and `cases` under `split:` do not change it",
            );
        }
        if moves_pin {
            let error = Error::in_file(
                &project.files.path(layout::SPLIT),
                "this split is adopted, so it has no pin to move",
            );
            return Err(error.hint(format!(
                "replace it with `relo split {} --backend live --force`",
                project.name
            )));
        }
        return Ok(());
    }
    let prs = project.pull_requests(layout::LABELED, &project.run_first("label"))?;
    let mut partition = partition::divide(project, prs, moves_pin)?;
    let held_out = held_out(project, &mut partition)?;
    let HeldOut { testable, left_out } = &held_out;
    let Partition {
        tuning,
        test,
        unused,
        boundary,
        cutoff,
        new_pin,
    } = &partition;
    for (count, why) in [
        (left_out.lost, "no longer in the repository"),
        (
            left_out.predates_tuning,
            "reviewed before tuning's last comment",
        ),
    ] {
        if count > 0 {
            project.warn(format!(
                "split leaves out {}, {why}",
                counted(count, "revision")
            ));
        }
    }
    if let Some(pin) = new_pin {
        partition::require_whole_collection(project)?;
        project.pin(pin.clone())?;
    }

    let mut output = Output::default();
    let list = |prs: &[PullRequest]| {
        prs.iter()
            .map(|pr| format!("{}\n", pr.number))
            .collect::<String>()
    };
    output.text(layout::TUNING_LIST, list(tuning));
    output.text(layout::TEST_LIST, list(test));
    output.json(layout::TESTABLE_REVISIONS, testable);
    let mut metadata = Metadata::new("split", project.name, Vec::new());
    metadata = match boundary {
        Boundary::TuningRatio(ratio) => metadata.param("tuning_ratio", ratio),
        Boundary::TuningUntil(date) => metadata.param("tuning_until", date.end().to_string()),
    };
    if let Some(date) = &settings.test_until {
        metadata = metadata.param("test_until", date.end().to_string());
    }
    if settings.cases != Cases::All {
        metadata = metadata.param("cases", settings.cases);
    }
    let metadata = metadata
        .param("trial", project.is_trial())
        .with(entries::TUNING_PRS, tuning.len())
        .with(entries::TEST_PRS, test.len())
        .output("unused_count", unused)
        .with(entries::TESTABLE_REVISIONS, testable.len())
        .output("testable_mrs", held_out.testable_prs())
        .with(entries::CUTOFF, cutoff.map(|cutoff| cutoff.to_string()))
        .output("revisions_left_out", left_out);
    project.finish(unit, output, &metadata);
    Ok(())
}

pub(super) struct HeldOut {
    pub testable: Vec<TestableRevision>,
    pub left_out: LeftOut,
}

impl HeldOut {
    pub fn testable_prs(&self) -> usize {
        self.testable
            .chunk_by(|left, right| left.pr_number == right.pr_number)
            .count()
    }
}

pub(super) fn held_out(project: &Project, partition: &mut Partition) -> Result<HeldOut> {
    cut_at(&mut partition.tuning, partition.cutoff);
    let threads = partition.tuning.iter().flat_map(|pr| &pr.review_threads);
    let last_tuning_comment = threads
        .flat_map(|thread| &thread.comments)
        .filter_map(written)
        .max();
    let history = History::new(project);
    let mut left_out = LeftOut::default();
    let mut testable = Vec::new();
    for pr in &partition.test {
        testable.extend(revisions(
            project,
            pr,
            &history,
            last_tuning_comment,
            &mut left_out,
        )?);
    }
    Ok(HeldOut { testable, left_out })
}

fn written(comment: &Comment) -> Option<Timestamp> {
    comment.created_at.as_ref().map(Moment::instant)
}

fn first_comment(threads: &[&Thread]) -> Option<Timestamp> {
    threads
        .iter()
        .filter_map(|thread| written(thread.opening()?))
        .min()
}

/// Removes what was written after `cutoff`.
fn cut_at(prs: &mut [PullRequest], cutoff: Option<Timestamp>) {
    let Some(cutoff) = cutoff else { return };
    let is_in_time = |comment: &Comment| written(comment).is_none_or(|time| time <= cutoff);
    for pr in prs {
        pr.review_threads
            .retain(|thread| thread.opening().is_some_and(is_in_time));
        for thread in &mut pr.review_threads {
            thread.comments.retain(is_in_time);
        }
    }
}

fn revisions(
    project: &Project,
    pr: &PullRequest,
    history: &History,
    last_tuning_comment: Option<Timestamp>,
    left_out: &mut LeftOut,
) -> Result<Vec<TestableRevision>> {
    let threads_by_head = pr.threads_by_head();
    if threads_by_head.is_empty() {
        return Ok(Vec::new());
    }
    let commented = history.commented(pr)?;
    let final_head = history.final_head(pr)?;
    if final_head.is_none() {
        project.warn(format!(
            "PR {} has no `final_head_sha`, so its merged revision may be among the cases",
            pr.number
        ));
    }
    let earliest = threads_by_head
        .iter()
        .min_by_key(|(_, threads)| first_comment(threads))
        .map(|(head, _)| *head);
    let takes_all = project.config().split.cases == Cases::All;
    let mut testable = Vec::new();
    for (head, threads) in threads_by_head {
        let first_comment = first_comment(&threads);
        if final_head.as_ref() == Some(head) {
            left_out.final_revision += 1;
            continue;
        }
        match commented.iter().find(|revision| revision.head_sha == *head) {
            None => left_out.lost += 1,
            Some(revision) if revision.is_merged => left_out.final_revision += 1,
            Some(revision) if revision.diff.trim().is_empty() => left_out.empty_diff += 1,
            Some(_) if first_comment.is_some() && first_comment < last_tuning_comment => {
                left_out.predates_tuning += 1
            }
            Some(_) if !takes_all && earliest != Some(head) => left_out.later_revision += 1,
            Some(revision) => testable.push(TestableRevision {
                pr_number: pr.number,
                head_sha: head.clone(),
                merge_base_sha: revision.merge_base_sha.clone(),
                thread_count: threads.len(),
                is_final_revision: false,
            }),
        }
    }
    Ok(testable)
}

/// The numbers of the tuning PRs, checked to hold no test PR.
pub(super) fn tuning_numbers(project: &Project) -> Result<Vec<u64>> {
    let tuning = project.split_list(layout::TUNING_LIST)?;
    let test = project.split_list(layout::TEST_LIST)?;
    let revisions = project.testable_revisions()?;
    let revision_prs = revisions.iter().map(|revision| revision.pr_number);
    let mut held_out = test.into_iter().chain(revision_prs);
    match held_out.find(|number| tuning.contains(number)) {
        Some(number) => Err(Error::in_file(
            &project.files.path(layout::TUNING_LIST),
            format!("PR {number} is also a test PR"),
        )),
        None => Ok(tuning),
    }
}

/// The tuning PRs within the optimizer's dates that have a thread, or whose threads could not be read.
pub(super) fn prs_to_learn_from(project: &Project) -> Result<Vec<PullRequest>> {
    let optimizer = &project.config().optimizer;
    let after = optimizer.merged_after.as_ref();
    let before = optimizer.merged_before.as_ref();
    let mut prs = tuning_prs(project)?;
    prs.retain(|pr| {
        (pr.failure.is_some() || !pr.review_threads.is_empty())
            && is_merged_within(pr, after, before)
    });
    Ok(prs)
}

/// Both ends are inclusive. If either is set, a PR without a merge date is left out.
fn is_merged_within(pr: &PullRequest, after: Option<&Moment>, before: Option<&Moment>) -> bool {
    let merged = pr.merged_at.as_ref().map(Moment::instant);
    after.is_none_or(|after| merged.is_some_and(|merged| merged >= after.instant()))
        && before.is_none_or(|before| merged.is_some_and(|merged| merged <= before.end()))
}

/// All that tuning may see, oldest first.
fn tuning_prs(project: &Project) -> Result<Vec<PullRequest>> {
    let mut prs = cores::try_map(&tuning_numbers(project)?, |number| project.labeled(*number))?;
    prs.sort_by_key(PullRequest::merge_order);
    prs.dedup_by_key(|pr| pr.number);
    let threads = |prs: &[PullRequest]| prs.iter().map(|pr| pr.review_threads.len()).sum::<usize>();
    let before = threads(&prs);
    let cutoff = partition::last_merge(&prs).max(cutoff_with_excluded(project)?);
    cut_at(&mut prs, cutoff);
    if before > threads(&prs) {
        project.warn(format!(
            "tuning leaves out {} opened after its last PR was merged",
            counted(before - threads(&prs), "thread")
        ));
    }
    Ok(prs)
}

/// The last tuning PR may be excluded. Tuning still ends at its merge, which the split has noted.
fn cutoff_with_excluded(project: &Project) -> Result<Option<Timestamp>> {
    if project.exclusions().is_empty() {
        return Ok(None);
    }
    let metadata = project
        .files
        .json::<Metadata>(&Unit::split().metadata)?
        .unwrap_or_default();
    Ok(metadata
        .get(entries::CUTOFF)
        .flatten()
        .and_then(|cutoff| cutoff.parse().ok()))
}
