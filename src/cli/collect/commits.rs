//! The part of `relo collect` that brings the clone up to the stored files.

use crate::backend::agents::process;
use crate::error::{Result, counted};
use crate::model::imported::ImportedCase;
use crate::source::forge::{CollectOptions, FetchedCommits, MissingCommits, Tell};
use crate::stage;
use crate::view::document::Document;
use crate::workspace::files::Files;

/// A project that has a history has none.
pub fn imported_cases(options: &CollectOptions) -> Result<Vec<ImportedCase>> {
    if !options.config.projects[options.name].is_benchmark() {
        return Ok(Vec::new());
    }
    stage::imported_cases(&Files::new(options.root.join(options.name)))
}

pub fn find(options: &CollectOptions) -> Result<MissingCommits> {
    let cases = imported_cases(options)?;
    MissingCommits::find(options, &cases).map_err(|error| error.at(options.name))
}

pub async fn fetch(
    missing: &MissingCommits,
    options: &CollectOptions<'_>,
    tell: Tell<'_>,
) -> Result<FetchedCommits> {
    let fetched = process::unless_interrupted(missing.fetch(options, tell)).await;
    fetched.map_err(|error| error.at(options.name))
}

pub fn describe(document: &mut Document, name: &str, commits: &FetchedCommits, verb: &str) {
    document.paragraph(format!(
        "{name}: {} {verb} into the clone.",
        counted(commits.fetched, "commit")
    ));
    if !commits.lost.is_empty() {
        document.paragraph(format!(
            "The remote lacks commits of {}. Replay does not need them, but a live review of such a PR does. \
             Use the clone that they were collected with, or list them in the project's `exclude`.",
            commits.lost.join(", ")
        ));
    }
}
