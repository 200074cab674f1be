//! Brings SWE-CARE's task instances into a project as cases, and its predictions as reviews.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::Serialize;
use serde_json::json;

use super::{Destination, Import, check_cases, merged};
use crate::error::{Error, Result};
use crate::model::case::CaseId;
use crate::model::defects;
use crate::model::evaluation::ByName;
use crate::model::imported::{FORMAT, ImportedReview, StoredInstance};
use crate::model::review::Review;
use crate::source::swe_care::Prediction;
use crate::source::swe_care::read::{Found, Predictions};
use crate::stage;
use crate::workspace::layout;

#[derive(Default, Serialize)]
pub struct Summary {
    pub instances: usize,
    pub reference_comments: usize,
    pub conditions: ByName<Predicted>,
    /// These four are left out. Of a record, its place and its id are given.
    pub duplicates: Vec<String>,
    pub unknown_instances: Vec<String>,
    pub without_text: Vec<String>,
    pub skipped_files: Vec<String>,
}

/// All that a condition has, with what was imported before.
#[derive(Serialize)]
pub struct Predicted {
    pub predictions: usize,
    pub defects: usize,
    /// `<defect>` blocks that lack a path or a suggestion, and so count for nothing.
    pub ignored_blocks: usize,
    pub missing_instances: usize,
}

pub fn instances_and_predictions(mut found: Found, to: &Destination) -> Result<(Import, Summary)> {
    let project = to.project;
    let (_, config) = Import::listing(to, &[], &[])?;
    let settings = config.projects[project].clone();
    let files = to.files(config)?;
    if !settings.is_benchmark() || !files.list(layout::IMPORTED_CASES)?.is_empty() {
        let what = if settings.is_benchmark() {
            "a golden set"
        } else {
            "a repository's history"
        };
        return Err(Error::input(format!("project {project} is {what}"))
            .hint("give the instances a name of their own"));
    }
    let mut known: BTreeSet<CaseId> = stage::imported_cases(&files)?
        .into_iter()
        .map(|case| case.id)
        .collect();
    let judges = (known.is_empty() && settings.judges.is_none())
        .then(|| json!({"name": "rule", "method": "rule"}));
    check_cases(known.iter().chain(found.instances.keys()))?;
    known.extend(found.instances.keys().cloned());
    let mut summary = Summary {
        instances: found.instances.len(),
        duplicates: found.duplicates,
        without_text: found.without_text,
        skipped_files: found.skipped_files,
        ..Summary::default()
    };
    for predictions in found.predictions.values_mut() {
        predictions.all.retain(|id, (place, _)| {
            let is_known = CaseId::try_from(id.clone()).is_ok_and(|id| known.contains(&id));
            if !is_known {
                summary
                    .unknown_instances
                    .push(format!("{place}: {}", id.escape_debug()));
            }
            is_known
        });
    }
    found
        .predictions
        .retain(|_, predictions| !predictions.all.is_empty());
    let left_out = summary
        .unknown_instances
        .iter()
        .chain(&summary.without_text)
        .next();
    if found.instances.is_empty()
        && found.predictions.is_empty()
        && let Some(first) = left_out
    {
        return Err(Error::input(format!(
            "no prediction has a review of an instance of {project}: {first}"
        ))
        .hint("import the instances first, or name a folder that holds both"));
    }
    let names: Vec<String> = found.predictions.keys().cloned().collect();
    let (mut import, _) = Import::listing(to, &names, judges.as_slice())?;
    for (id, (instance, references)) in found.instances {
        let stored = StoredInstance {
            format: FORMAT,
            instance,
        };
        import.file(
            files.path(&layout::imported_instance(&id)),
            &stored,
            Some("another version of this instance"),
        )?;
        summary.reference_comments += references;
    }
    for (name, predictions) in found.predictions {
        let predicted = add(
            &mut import,
            files.path(&layout::imported_reviews(&name)),
            predictions,
            &known,
        )?;
        summary.conditions.insert(name, predicted);
    }
    Ok((import, summary))
}

fn add(
    import: &mut Import,
    path: PathBuf,
    predictions: Predictions,
    known: &BTreeSet<CaseId>,
) -> Result<Predicted> {
    let reviews = predictions
        .all
        .into_iter()
        .filter_map(|(id, (_, prediction))| Some((id.try_into().ok()?, review(prediction))));
    let (mut all, replaces) = merged(&path, reviews.collect())?;
    all.model = predictions.model.or(all.model);
    all.setting = predictions.setting.or(all.setting);
    import.file(path, &all, replaces)?;
    Ok(Predicted {
        predictions: all.reviews.len(),
        defects: all
            .reviews
            .values()
            .map(|review| review.comments.len())
            .sum(),
        ignored_blocks: all.reviews.values().map(ignored_blocks).sum(),
        missing_instances: known
            .iter()
            .filter(|id| !all.reviews.contains_key(id))
            .count(),
    })
}

fn review(prediction: Prediction) -> ImportedReview {
    let text = prediction.review_text.unwrap_or_default();
    let Review {
        inline_comments: comments,
        full_text,
        ..
    } = Review::from_defects(&text, defects::parse(&text));
    ImportedReview {
        comments,
        full_text,
        trajectory: prediction.review_trajectory,
        ..ImportedReview::default()
    }
}

fn ignored_blocks(review: &ImportedReview) -> usize {
    review.full_text.as_ref().map_or(0, |text| {
        text.matches("<defect>")
            .count()
            .saturating_sub(review.comments.len())
    })
}
