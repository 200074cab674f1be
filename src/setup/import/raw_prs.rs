//! Brings SWE-CARE's raw PRs into a project as collected PRs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{Import, NEW_CONFIG};
use crate::config::{Config, edit};
use crate::error::{Error, Result, shown};
use crate::model::condition;
use crate::source::forge;
use crate::source::swe_care::dataset::RawPrs;
use crate::workspace::layout;
use crate::workspace::saved::{self, Saved};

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

/// `root` gives the data root of a config.
pub fn raw_prs(
    raw: RawPrs,
    config_path: &Path,
    project: &str,
    is_forced: bool,
    root: impl Fn(Config) -> Result<PathBuf>,
) -> Result<(Import, Summary)> {
    condition::check_project_name(project).map_err(Error::input)?;
    let saved = Saved::read(saved::real_path(config_path)?)?;
    let old = if saved.text.trim().is_empty() { NEW_CONFIG } else { &saved.text };
    let new = edit::with_history(old, project, &raw.repo)
        .map_err(|error| Config::parse(config_path, old, None).err().unwrap_or(error.at(shown(config_path))))?;
    let config = Config::parse(config_path, &new, None)?;
    if config.projects[project].is_benchmark() {
        return Err(Error::input(format!("project {project} holds imported cases"))
            .hint("give the raw PRs a project of their own"));
    }
    let summary = Summary {
        prs: raw.prs.len(),
        commits: raw.prs.iter().filter_map(|pr| pr.course()).map(|course| course.commits.len()).sum(),
        threads: raw.prs.iter().map(|pr| pr.review_threads.len()).sum(),
        without_patches: raw.without_patches(),
        repo: raw.repo,
        cut_short: raw.cut_short,
        duplicates: raw.duplicates,
        unknown_prs: raw.unknown_prs,
        other_repos: raw.other_repos,
        skipped_files: Vec::new(),
    };
    let folder = root(config.clone())?.join(project).join(layout::COLLECTED);
    let ((path, record), prs) = forge::brought_in(raw.prs, folder, &config, project)?;
    let mut import = Import { config: (saved, new), files: Vec::new(), is_forced };
    // The record comes first, so that no pseudonymized PR is ever stored without it.
    import.file(path, &record, None)?;
    for (path, pr) in prs {
        import.file(path, &pr, Some("another version of this PR"))?;
    }
    Ok((import, summary))
}
