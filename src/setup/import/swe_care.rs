//! Brings SWE-CARE's task instances into a project as cases, and its predictions as reviews.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::json;

use super::{Import, merged};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::model::case::CaseId;
use crate::model::evaluation::ByName;
use crate::model::imported::{FORMAT, ImportedReview, StoredInstance};
use crate::model::review::Review;
use crate::source::swe_care::Prediction;
use crate::source::swe_care::read::{Found, Predictions};
use crate::stage;
use crate::workspace::files::Files;
use crate::workspace::layout;

#[derive(Default, Serialize)]
pub struct Summary {
    pub instances: usize,
    pub reference_comments: usize,
    pub conditions: ByName<Predicted>,
    /// These three are left out. Of a record, its place and its id are given.
    pub duplicates: Vec<String>,
    pub unknown_instances: Vec<String>,
    pub skipped_files: Vec<String>,
}

/// All that a condition has, with what was imported before.
#[derive(Serialize)]
pub struct Predicted {
    pub predictions: usize,
    pub defects: usize,
    pub missing_instances: usize,
}

/// `root` gives the data root of a config.
pub fn instances_and_predictions(
    found: Found,
    config_path: &Path,
    project: &str,
    is_forced: bool,
    root: impl Fn(Config) -> Result<PathBuf>,
) -> Result<(Import, Summary)> {
    let names: Vec<String> = found.predictions.keys().cloned().collect();
    let (_, config) = Import::new(config_path, project, &names, &[], is_forced)?;
    let settings = config.projects[project].clone();
    let files = Files::new(root(config)?.join(project));
    if !settings.is_benchmark() || !files.list(layout::IMPORTED_CASES)?.is_empty() {
        let what = if settings.is_benchmark() { "a golden set" } else { "a repository's history" };
        return Err(Error::input(format!("project {project} is {what}")).hint("give the instances a name of their own"));
    }
    let mut known: BTreeSet<CaseId> = stage::imported_cases(&files)?.into_iter().map(|it| it.id).collect();
    let judges = (known.is_empty() && settings.judges.is_none()).then(|| json!({"name": "rule", "method": "rule"}));
    let (mut import, _) = Import::new(config_path, project, &names, judges.as_slice(), is_forced)?;
    let mut summary = Summary {
        instances: found.instances.len(),
        duplicates: found.duplicates,
        skipped_files: found.skipped_files,
        ..Summary::default()
    };
    for (id, (instance, references)) in found.instances {
        let stored = StoredInstance { format: FORMAT, instance };
        import.file(files.path(&layout::imported_instance(&id)), &stored, Some("another version of this instance"))?;
        summary.reference_comments += references;
        known.insert(id);
    }
    for (name, predictions) in found.predictions {
        let path = files.path(&layout::imported_reviews(&name));
        let predicted = add(&mut import, path, predictions, &known, &mut summary.unknown_instances)
            .map_err(|error| error.at(project))?;
        summary.conditions.insert(name, predicted);
    }
    Ok((import, summary))
}

fn add(
    import: &mut Import,
    path: PathBuf,
    predictions: Predictions,
    known: &BTreeSet<CaseId>,
    unknown: &mut Vec<String>,
) -> Result<Predicted> {
    let (mut reviews, first_unknown) = (Vec::new(), unknown.len());
    for (id, (place, prediction)) in predictions.all {
        match CaseId::try_from(id.clone()).ok().filter(|id| known.contains(id)) {
            Some(id) => reviews.push((id, review(prediction))),
            None => unknown.push(format!("{place}: {}", id.escape_debug())),
        }
    }
    if reviews.is_empty() {
        let problem = format!("no prediction of this file is for one of its instances: {}", unknown[first_unknown]);
        return Err(Error::input(problem).hint("import the instances first, or name a folder that holds both"));
    }
    let (mut all, replaces) = merged(&path, reviews.into_iter().collect())?;
    (all.model, all.setting) = (predictions.model.or(all.model), predictions.setting.or(all.setting));
    import.file(path, &all, replaces)?;
    Ok(Predicted {
        predictions: all.reviews.len(),
        defects: all.reviews.values().map(|it| it.comments.len()).sum(),
        missing_instances: known.iter().filter(|id| !all.reviews.contains_key(id)).count(),
    })
}

fn review(prediction: Prediction) -> ImportedReview {
    let Review { inline_comments: comments, full_text, .. } = Review::of_defects(&prediction.review_text);
    ImportedReview { comments, full_text, trajectory: prediction.review_trajectory, text: None }
}
