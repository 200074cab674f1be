//! Checks the judge: a sample of its verdicts is rated blind, by a person or by a second model.

mod compare;
mod entries;
mod folder;
mod labels;
mod second_model;
pub mod setup;

use std::collections::BTreeMap;
use std::path::PathBuf;

pub use compare::agreement;
pub use folder::Folder;
pub use second_model::{rate_by_model, shared_with_judge};

use super::case_studies::{Judged, Judgments};
use crate::error::{Error, Result};
use crate::judge;
use crate::model::validation::manifest::{Manifest, Sample};
use crate::stage::{Project, Workspace};
use crate::workspace::{json, layout, text};

const MANIFEST: &str = "manifest.json";
const SAMPLES: &str = "samples";
/// A sample's checkout, within its folder.
const WORKTREE: &str = "worktree";
pub const AGREEMENT: &str = "agreement.json";
pub const AGREEMENT_REPORT: &str = "agreement_report.md";

pub fn home(workspace: &Workspace) -> PathBuf {
    workspace.root.join(layout::VALIDATION)
}

/// `None` if no sample is drawn.
pub fn manifest(workspace: &Workspace) -> Result<Option<Manifest>> {
    let path = home(workspace).join(MANIFEST);
    let Some(content) = text::read(&path)? else {
        return Ok(None);
    };
    let manifest = json::parse::<Manifest>(&path, &content).and_then(|manifest| {
        manifest
            .check()
            .map(|()| manifest)
            .map_err(|problem| Error::in_file(&path, problem))
    });
    manifest
        .map(Some)
        .map_err(|error| error.hint(format!("restore the file, or {}", start_again())))
}

pub fn required_manifest(workspace: &Workspace) -> Result<Manifest> {
    manifest(workspace)?.ok_or_else(|| {
        Error::in_file(&home(workspace).join(MANIFEST), "not found")
            .hint("draw a sample with `relo validate setup`")
    })
}

fn start_again() -> String {
    format!(
        "move {} away, with its labels, and draw a new sample with `relo validate setup`",
        layout::VALIDATION
    )
}

/// The verdicts of every configured condition.
pub fn pools<'a>(projects: &'a [Project<'a>]) -> Result<Vec<Judgments<'a>>> {
    projects
        .iter()
        .map(|project| Judgments::load(project, &project.config().conditions))
        .collect()
}

/// As [`pools`], for a command that has nothing to do without verdicts.
pub fn required_pools<'a>(projects: &'a [Project<'a>]) -> Result<Vec<Judgments<'a>>> {
    projects
        .iter()
        .map(|project| Judgments::require(project, &project.config().conditions))
        .collect()
}

/// The name with which the keys of a review's sample begin.
fn review_name(project: &Project, judged: &Judged) -> String {
    format!(
        "{}/{}/{}",
        project.name,
        judged.condition.name(),
        judged.case.id
    )
}

/// A manifest, joined with the reviews as they are now. Samples of other projects are not part of it.
pub struct Validation<'a> {
    manifest: &'a Manifest,
    /// The samples whose review is still the one that was drawn.
    pub folders: Vec<Folder<'a>>,
    outdated: Vec<&'a Sample>,
}

impl<'a> Validation<'a> {
    pub fn open(manifest: &'a Manifest, pools: &'a [Judgments<'a>]) -> Result<Self> {
        let mut folders = Vec::new();
        let mut outdated = Vec::new();
        for pool in pools {
            let reviews: BTreeMap<_, _> = pool
                .all
                .iter()
                .map(|judged| (review_name(pool.project, judged), judged))
                .collect();
            let mut changed = Vec::new();
            let mut rejudged = Vec::new();
            for sample in manifest
                .samples
                .iter()
                .filter(|sample| sample.project == pool.project.name)
            {
                let folder = reviews
                    .get(sample.review())
                    .map(|judged| Folder::new(sample, pool, judged))
                    .transpose()?;
                match folder {
                    Some(folder) if is_as_drawn(&folder)? => {
                        if has_changed_verdict(&folder) {
                            rejudged.push(sample.name());
                        }
                        folders.push(folder);
                    }
                    _ => {
                        changed.push(sample.name());
                        outdated.push(sample);
                    }
                }
            }
            for (samples, what) in [
                (
                    changed,
                    "the review has changed or gone since it was drawn, so its labels are not counted",
                ),
                (
                    rejudged,
                    "a verdict has changed since it was drawn; labels are compared with the present one",
                ),
            ] {
                if !samples.is_empty() {
                    pool.project.warn(format!("{}: {what}", samples.join(", ")));
                }
            }
        }
        folders.sort_by_key(|folder| folder.sample.sample_id);
        Ok(Self {
            manifest,
            folders,
            outdated,
        })
    }
}

fn has_changed_verdict(folder: &Folder) -> bool {
    folder.sample.verdicts.iter().any(|drawn| {
        let current = &folder.judged.verdicts[drawn.human_comment_index];
        current.verdict != drawn.judge_verdict_at_sampling
    })
}

fn is_as_drawn(folder: &Folder) -> Result<bool> {
    let sample = folder.sample;
    let Judged { case, review, .. } = folder.judged;
    if let Some(hash) = &sample.review_sha256
        && *hash != judge::review_hash(review)
    {
        return Ok(false);
    }
    if let Some(hash) = &sample.references_sha256
        && *hash != judge::references_hash(case)
    {
        return Ok(false);
    }
    let has_every_reference = sample
        .verdicts
        .iter()
        .all(|drawn| drawn.human_comment_index < case.references.len());
    Ok(has_every_reference && folder.has_current_copies()?)
}
