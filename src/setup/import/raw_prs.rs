//! Brings SWE-CARE's raw PRs into a project as collected PRs.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{Destination, Import};
use crate::config::edit;
use crate::error::{Error, Result};
use crate::source::forge;
use crate::source::swe_care::dataset::RawPrs;
use crate::workspace::layout;

#[derive(Serialize)]
pub struct Summary {
    pub repo: String,
    pub prs: usize,
    pub commits: usize,
    pub threads: usize,
    /// The numbers of the PRs that need the clone for a patch.
    pub without_patches: Vec<u64>,
    pub cut_short: Vec<String>,
    /// These four are left out.
    pub duplicates: Vec<String>,
    pub unknown_prs: Vec<String>,
    pub other_repos: BTreeSet<String>,
    pub skipped_files: Vec<String>,
}

pub fn raw_prs(raw: RawPrs, to: &Destination) -> Result<(Import, Summary)> {
    let project = to.project;
    let (mut import, config) =
        Import::new(to, |old, _| edit::with_history(old, project, &raw.repo))?;
    if config.projects[project].is_benchmark() {
        return Err(
            Error::input(format!("project {project} holds imported cases"))
                .hint("give the raw PRs a project of their own"),
        );
    }
    let summary = Summary {
        prs: raw.prs.len(),
        commits: raw
            .prs
            .iter()
            .filter_map(|pr| pr.course())
            .map(|course| course.commits.len())
            .sum(),
        threads: raw.prs.iter().map(|pr| pr.review_threads.len()).sum(),
        without_patches: raw.without_patches(),
        repo: raw.repo,
        cut_short: raw.cut_short,
        duplicates: raw.duplicates,
        unknown_prs: raw.unknown_prs,
        other_repos: raw.other_repos,
        skipped_files: Vec::new(),
    };
    let folder = to.files(config.clone())?.path(layout::COLLECTED);
    let ((path, record), prs) = forge::import_prs(raw.prs, folder, &config, project)?;
    // The record comes first, so that no pseudonymized PR is ever stored without it.
    import.file(path, &record, None)?;
    for (path, pr) in prs {
        import.file(path, &pr, Some("another version of this PR"))?;
    }
    Ok((import, summary))
}
