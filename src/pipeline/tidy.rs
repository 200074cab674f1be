//! What keeps a project's folder in step with its config, once the stages are done.

use crate::error::Result;
use crate::model::judging::Judging;
use crate::model::metadata::{Metadata, entries};
use crate::model::rule_set_name::RuleSetName;
use crate::stage::Project;
use crate::tune::consolidate;
use crate::workspace::files::{Origin, Output};
use crate::workspace::layout::{self, Unit};

pub fn is_ours(project: &Project, unit: &Unit) -> Result<bool> {
    Ok(project.files.origin(unit)? == Origin::Ours)
}

pub fn remove_if_ours(project: &Project, unit: Unit) -> Result<()> {
    if is_ours(project, &unit)? {
        project.files.replace(unit, Output::default());
    }
    Ok(())
}

/// Removes what was derived for conditions that the config no longer has. Their envelopes stay.
pub fn remove_unconfigured(project: &Project) -> Result<()> {
    let wanted = project.units(&project.config().conditions);
    let snapshots = project.config().snapshots();
    let stored_conditions = project.files.conditions()?;
    let mut stored = indexmap::IndexMap::new();
    if !project.is_trial() {
        for condition in &stored_conditions {
            let rule_set =
                RuleSetName::from_name(condition.name()).in_recipe(project.config().recipe);
            let units = Unit::for_snapshot(&rule_set).into_iter().chain([
                Unit::reviews(condition),
                Unit::issues(condition),
                Unit::triage(condition),
                Unit::judgments(Judging::by_first_judge(condition)),
            ]);
            stored.extend(units.map(|unit| (unit.name.clone(), unit)));
        }
    }
    stored.retain(|name, _| wanted.iter().all(|unit| unit.name != *name));
    for unit in stored.into_values() {
        remove_if_ours(project, unit)?;
    }
    if !snapshots.contains(&consolidate::full_pass(&snapshots)) {
        remove_if_ours(project, Unit::folder("full_pass", layout::FULL_PASS))?;
    }
    Ok(())
}

/// Writes the metadata of the review stage and of the judge stage, each the sum of its conditions' metadata.
pub fn summarize(project: &Project) -> Result<()> {
    let mut reviews = Vec::new();
    let mut judgments = Vec::new();
    for condition in &project.config().conditions {
        if !condition.is_imported {
            reviews.push((condition.name(), Unit::reviews(condition)));
        }
        if !condition.first_judge.is_imported() {
            let judging = Judging::by_first_judge(condition);
            judgments.push((condition.name(), Unit::judgments(judging)));
        }
    }
    summarize_stage(
        project,
        "review",
        Unit::summary("review", layout::REVIEWS),
        &reviews,
    )?;
    summarize_stage(
        project,
        "judge",
        Unit::summary("judge", layout::JUDGMENTS),
        &judgments,
    )
}

/// Leaves the summary as it is unless every condition's unit has a ledger and no judge was singled out.
fn summarize_stage(
    project: &Project,
    step: &str,
    unit: Unit,
    by_condition: &[(&str, Unit)],
) -> Result<()> {
    let mut parts = Vec::new();
    for (name, part) in by_condition {
        // A part that this command did not derive may hold a merge conflict.
        if !project.files.has_conflict(&part.metadata)?
            && let Some(metadata) = project.files.json::<Metadata>(&part.metadata)?
            && metadata.ledger.is_some()
        {
            parts.push((*name, metadata));
        }
    }
    if parts.len() != by_condition.len() || project.workspace.judge.is_some() {
        return Ok(());
    }
    let Some((_, first)) = parts.first() else {
        return Ok(());
    };
    let mut failures = Vec::new();
    let mut processed = 0;
    let mut failed = 0;
    for (_, part) in &parts {
        processed += part.get(entries::REVISIONS_PROCESSED).unwrap_or(0);
        failed += part.get(entries::REVISIONS_FAILED).unwrap_or(0);
        failures.extend(part.failures.iter().cloned());
    }
    let names: Vec<&str> = parts.iter().map(|(name, _)| *name).collect();
    let mut summary = Metadata::new(step, project.name, failures)
        .param("conditions", names)
        .param("trial", project.is_trial())
        .with(entries::REVISIONS_PROCESSED, processed)
        .with(entries::REVISIONS_FAILED, failed);
    summary.prompt_versions = first.prompt_versions.clone();
    let mut output = Output::default();
    output.json(&unit.metadata, &summary);
    project.files.replace(unit, output);
    Ok(())
}
