//! `relo import swe-care` of raw PRs.

use super::warn_left_out;
use crate::cli::global::Global;
use crate::error::{Exit, Result, counted};
use crate::setup::import::raw_prs::{Summary, raw_prs};
use crate::source::swe_care::dataset::RawPrs;
use crate::source::swe_care::read::Found;

/// `repo` is the project's repository, if the project already holds a repository's history.
pub fn run(global: &Global, found: Found, project: &str, repo: Option<&str>) -> Result<Exit> {
    let raw = RawPrs::read(&found.raw_prs, &found.classifications, repo)?;
    let (import, summary) = raw_prs(raw, &super::destination(global, project))?;
    let summary = Summary {
        skipped_files: [found.benchmark_files, found.skipped_files].concat(),
        ..summary
    };
    let verb = super::apply(global, &import)?;
    warn_left_out(
        global,
        &summary.duplicates,
        "record",
        "whose PR came before",
    );
    warn_left_out(
        global,
        &summary.unknown_prs,
        "classification",
        "without a raw PR",
    );
    warn_left_out(
        global,
        &Vec::from_iter(summary.other_repos.clone()),
        "repo",
        "other than the project's",
    );
    warn_left_out(global, &summary.skipped_files, "file", "without raw PRs");
    for warning in &summary.cut_short {
        global.warn(warning);
    }
    if let Some(first) = summary.without_patches.first() {
        global.warn(format_args!(
            "{} without all patches, such as PR {first}: the export needs the commits in `subject_repo`, \
             or an import with the `_pr_classification.jsonl` beside the raw file",
            counted(summary.without_patches.len(), "PR")
        ));
    }
    global.result(&summary, || {
        let commits = counted(summary.commits, "commit");
        let threads = counted(summary.threads, "thread");
        let prs = counted(summary.prs, "PR");
        let next = format!("export swe-care DIR --project {project} --backend live");
        format!(
            "{verb} {project}: {prs} of {}, with {commits} and {threads}.\nNext: {}\n",
            summary.repo,
            global.command(&next)
        )
    })?;
    Ok(Exit::Done)
}
