//! The funnel from collected PRs to cases.

use super::document::Document;
use crate::model::funnel::{Funnel, LeftOut};

pub fn section(document: &mut Document, project: &str, funnel: &Funnel) {
    let threads = &funnel.threads;
    let removed = [
        (threads.stage1_filtered_bot, "by bots"),
        (threads.stage1_filtered_self_comment, "by the author"),
        (threads.stage1_filtered_too_short, "too short"),
        (threads.stage1_filtered_non_substantive, "pleasantries"),
        (threads.stage1_filtered_empty, "empty"),
    ];
    let untestable = revisions_left_out(&funnel.revisions_left_out);
    let rows = [
        row(
            "PRs",
            funnel.prs,
            &[(
                funnel.merged_after_test_until,
                "merged after the experiment's end",
            )],
        ),
        row("Threads", threads.total_threads, &[]),
        row("Kept threads", threads.stage1_kept, &removed),
        row(
            "Tuning PRs",
            funnel.tuning_prs,
            &[(funnel.unused_prs, "collected after the split was pinned")],
        ),
        row("Test PRs", funnel.test_prs, &[]),
        row("Testable revisions", funnel.testable_revisions, &untestable),
        row(
            "Reference comments",
            funnel.reference_comments,
            &[(funnel.threads_without_revision, "on no revision")],
        ),
    ];
    document.section(
        &format!("What {project} has to test on"),
        &["Step", "Left out", "Count"],
        2,
        rows,
    );
    document.list(super::notes::exclusions(project, &funnel.excluded));
    if funnel.reference_comments == 0 {
        document.paragraph("Nothing can be tested yet: collect more PRs, or lower `split.tuning_ratio` or `split.tuning_until`.");
    } else {
        document.paragraph(
            "A model then drops the threads that ask for no change, so the cases can be fewer.",
        );
    }
}

/// `left_out` has a count for each reason. A reason that applied to nothing is not shown.
fn row(step: &str, count: usize, left_out: &[(usize, &str)]) -> Vec<String> {
    let reasons: Vec<String> = left_out
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, reason)| format!("{reason}: {count}"))
        .collect();
    vec![step.to_owned(), reasons.join(", "), count.to_string()]
}

/// Each count with its reason in words.
pub fn revisions_left_out(left_out: &LeftOut) -> [(usize, &'static str); 5] {
    [
        (left_out.final_revision, "the merged revision"),
        (left_out.predates_tuning, "reviewed before tuning ends"),
        (left_out.lost, "lost"),
        (left_out.empty_diff, "empty diff"),
        (left_out.later_revision, "not the first of their PR"),
    ]
}
