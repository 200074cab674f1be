//! Recognises two kinds of damaged derived file that cannot say whose they are, so that they are derived again.

use serde::Deserialize;

use super::open;
use crate::error::Result;
use crate::stage::Project;
use crate::tune::split;
use crate::view::checked;
use crate::workspace::conflict;
use crate::workspace::layout::{self, Unit};

/// Only its metadata says that a split is ours. Without that file it would count as adopted from then on, so it is
/// taken for ours if the pin still gives its lists.
pub fn reclaim_split(project: &Project) -> Result<()> {
    let unit = Unit::split();
    let files = &project.files;
    let has_metadata =
        files.path(&unit.metadata).exists() && !files.has_conflict(&unit.metadata)?;
    let is_begun = files.path(layout::PIN).exists() && files.path(layout::SPLIT).exists();
    if has_metadata || !is_begun || was_evaluated_as_adopted(project, &unit) {
        return Ok(());
    }
    let scratch = Project::open(
        project.workspace,
        project.name,
        open::replaying(project.workspace),
    )?;
    scratch.files.claim(&unit);
    if split::derive(&scratch, false).is_err() {
        return Ok(());
    }
    let changes = scratch.files.changes()?;
    if changes.iter().all(|change| change.is_repair()) {
        files.claim(&unit);
    }
    Ok(())
}

/// An evaluation that cannot be read says nothing.
fn was_evaluated_as_adopted(project: &Project, unit: &Unit) -> bool {
    #[derive(Deserialize)]
    struct Evaluated {
        adopted: Vec<String>,
    }
    match project.files.json::<Evaluated>(layout::METRICS) {
        Ok(Some(evaluated)) => evaluated.adopted.contains(&unit.name),
        Ok(None) | Err(_) => false,
    }
}

/// One side of the expected output, if it holds a merge conflict whose sides differ only in the checked block.
/// A conflict in the text around the block is the user's to resolve.
pub fn page_without_conflict(page: &str) -> Option<String> {
    let [first, second] = conflict::sides(page)?;
    let around_block = |side: &str| checked::page_with(Some(side.trim_end()), &[]);
    if around_block(&first) == around_block(&second) {
        Some(first.trim_end().to_owned())
    } else {
        None
    }
}
