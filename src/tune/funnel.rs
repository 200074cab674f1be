//! What the collected PRs will give, by the same rules as filter and split, before any model is asked.

use super::{filter, partition, split};
use crate::error::Result;
use crate::model::case::TestableRevision;
use crate::model::funnel::Funnel;
use crate::stage::Project;

pub fn count(project: &Project) -> Result<Funnel> {
    let collected = filter::collected(project)?;
    let split = &project.config().split;
    let merged_after_test_until = collected.iter().filter(|pr| split.is_after_end(pr)).count();
    let prs = filter::screened(project, collected)?;
    let pr_count = prs.len();
    let threads = filter::summed(&prs, None);
    let mut partition = partition::divide(project, prs, false)?;
    let held_out = split::held_out(project, &mut partition)?;
    let test_threads = partition.test.iter().flat_map(|pr| &pr.review_threads);
    Ok(Funnel {
        prs: pr_count,
        excluded: project.exclusions().reasons().clone(),
        merged_after_test_until,
        threads,
        tuning_prs: partition.tuning.len(),
        tuning_threads: partition
            .tuning
            .iter()
            .map(|pr| pr.review_threads.len())
            .sum(),
        test_prs: partition.test.len(),
        unused_prs: partition.unused,
        threads_without_revision: test_threads
            .filter(|thread| thread.head().is_none())
            .count(),
        testable_prs: held_out.testable_prs(),
        revisions_left_out: held_out.left_out,
        testable_revisions: held_out.testable.len(),
        reference_comments: held_out
            .testable
            .iter()
            .map(|revision| revision.thread_count)
            .sum(),
    })
}

/// The cases, if a model were to keep every thread that the filter's first pass keeps.
pub fn expected_cases(project: &Project) -> Result<Vec<TestableRevision>> {
    let prs = filter::screened(project, filter::collected(project)?)?;
    let mut partition = partition::divide(project, prs, false)?;
    let held_out = split::held_out(project, &mut partition)?;
    Ok(held_out.testable)
}
