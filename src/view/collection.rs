//! What a collection and a survey found.

use super::document::Document;
use crate::error::counted;
use crate::model::collection::{Summary, Surveyed};

pub fn project(document: &mut Document, name: &str, summary: &Summary, is_dry_run: bool) {
    let left_out = [
        ("merged after the cutoff", summary.merged_after_cutoff),
        ("in `skip_prs`", summary.skipped),
        ("without a merge date", summary.undated),
        ("with too few review threads", summary.too_few_threads),
    ];
    let row = |what: &str, count: usize| vec![what.to_owned(), count.to_string()];
    let mut rows = vec![row("looked at", summary.looked_at)];
    for (reason, count) in left_out {
        if count > 0 {
            rows.push(row(reason, count));
        }
    }
    rows.push(row("already here", summary.already_here));
    let fetched = if is_dry_run { "to fetch" } else { "fetched" };
    rows.push(row(fetched, summary.fetched));
    document.section(name, &["Merged PRs", "Count"], 1, rows);
    let stored = summary.stored;
    document.paragraph(format!(
        "Stored: {} with {} and {}. Lost: {}.",
        counted(stored.prs, "PR"),
        counted(stored.threads, "thread"),
        counted(stored.revisions, "revision"),
        counted(stored.lost_revisions, "revision"),
    ));
    if let Some(count @ 1..) = summary.comments_on_no_file {
        let comments = counted(count, "comment");
        document.paragraph(format!(
            "Not stored: {comments} on a commit message, or on a change as a whole."
        ));
    }
    if let Some(count) = summary.withheld_issues {
        let issues = counted(count, "linked issue");
        document.paragraph(format!("Not stored: {issues} that the token may not read."));
    }
    if let Some(count @ 1..) = summary.beyond_target {
        let older = counted(count, "older reviewed PR");
        document.paragraph(format!(
            "A higher `collection.target_mrs` would add up to {older}."
        ));
    }
}

pub fn survey(repositories: &[Surveyed]) -> String {
    let row = |surveyed: &Surveyed| {
        vec![
            surveyed.repo.clone(),
            surveyed.stars.to_string(),
            surveyed.sampled_prs.to_string(),
            surveyed.reviewed_prs.to_string(),
            surveyed.human_threads.to_string(),
        ]
    };
    let mut document = Document::default();
    document.table(
        &[
            "Repository",
            "Stars",
            "Sampled PRs",
            "Reviewed PRs",
            "Human threads",
        ],
        1,
        repositories.iter().map(row),
    );
    document.paragraph(
        "A PR counts as reviewed if a person other than its author opened an inline thread.",
    );
    document.markdown()
}
