//! Finds the judges that failed validation, and notes that beside the conclusions which rest on their verdicts.

use std::slice;

use super::grid::Grid;
use crate::error::Result;
use crate::judge::validation::{self, Validation};
use crate::model::basis::{Basis, Caveat, FailedValidation, LEAST_KAPPA};
use crate::model::evaluation::ByName;
use crate::model::validation::Agreement;
use crate::model::validation::manifest::Manifest;
use crate::stage::Project;

/// By project, how its first judge failed validation. `grids` are those of some of the projects.
///
/// A judge fails if it does so on all the projects that it judged together, or on this one alone.
pub fn failures(projects: &[Project], grids: &[&Grid]) -> Result<ByName<FailedValidation>> {
    let mut failures = ByName::new();
    let Some(first) = projects.first() else {
        return Ok(failures);
    };
    let Some(manifest) = validation::manifest(first.workspace)? else {
        return Ok(failures);
    };
    let judge_of = |project: &Project| {
        let grid = grids.iter().find(|grid| grid.project == project.name)?;
        grid.judged_by(grid.conditions.first()?)
    };
    let mut by_judge: Vec<Vec<&Project>> = Vec::new();
    for project in projects
        .iter()
        .filter(|project| judge_of(project).is_some())
    {
        match by_judge
            .iter_mut()
            .find(|group| judge_of(group[0]) == judge_of(project))
        {
            Some(group) => group.push(project),
            None => by_judge.push(vec![project]),
        }
    }
    for group in by_judge {
        let together = failure(&manifest, &group)?;
        for &project in &group {
            let found = match &together {
                None if group.len() > 1 => failure(&manifest, &[project])?,
                together => together.clone(),
            };
            failures.extend(found.map(|failure| (project.name.to_owned(), failure)));
        }
    }
    Ok(failures)
}

/// A person's labels are looked at first, and then a second model's.
fn failure(manifest: &Manifest, projects: &[&Project]) -> Result<Option<FailedValidation>> {
    let mut pools = Vec::new();
    for &project in projects {
        pools.extend(validation::pools(slice::from_ref(project))?);
    }
    let compared = Validation::open(manifest, &pools)?.compare(None)?;
    let failed = |agreement: &Agreement| {
        let kappa = agreement.weighted?.kappa?;
        (kappa < LEAST_KAPPA).then(|| FailedValidation {
            kappa,
            n_labeled: agreement.progress.n_labeled,
            is_model_labelled: agreement.model_labelled_by.is_some(),
            projects: projects
                .iter()
                .map(|project| project.name.to_owned())
                .collect(),
        })
    };
    let by_model = compared
        .model_labelled
        .and_then(|rater| failed(&rater.overall));
    Ok(failed(&compared.rater.overall).or(by_model))
}

pub fn note(basis: &mut Option<Basis>, failure: &FailedValidation) {
    if let Some(basis) = basis {
        basis
            .caveats
            .push(Caveat::JudgeFailedValidation(failure.clone()));
    }
}
