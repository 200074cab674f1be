//! What keeps a project's folder in step with its config, once the stages are done.

use crate::error::Result;
use crate::model::condition::Condition;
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
    let (wanted, snapshots) = (
        project.units(&project.config().conditions),
        project.config().snapshots(),
    );
    let mut stored = indexmap::IndexMap::new();
    for it in project
        .files
        .conditions()?
        .iter()
        .filter(|_| !project.is_trial())
    {
        let rule_set = RuleSetName::from_name(it.name());
        let units = Unit::of_snapshot(&rule_set).into_iter().chain([
            Unit::reviews(it),
            Unit::issues(it),
            Unit::judgments(Judging::by_first_judge(it)),
        ]);
        stored.extend(units.map(|unit| (unit.name.clone(), unit)));
    }
    stored.retain(|name, _| wanted.iter().all(|unit| unit.name != *name));
    stored
        .into_values()
        .try_for_each(|unit| remove_if_ours(project, unit))?;
    if !snapshots.contains(&consolidate::full_pass(&snapshots)) {
        remove_if_ours(project, Unit::folder("full_pass", layout::FULL_PASS))?;
    }
    Ok(())
}

/// The metadata above the conditions of the review and judge stages: the sum of theirs.
pub fn summarize(project: &Project) -> Result<()> {
    for (step, stage) in [("review", layout::REVIEWS), ("judge", layout::JUDGMENTS)] {
        let is_made_here = |it: &&Condition| {
            if stage == layout::REVIEWS {
                !it.is_imported
            } else {
                !it.first_judge.is_imported()
            }
        };
        let (conditions, mut parts) = (
            project.config().conditions.iter().filter(is_made_here),
            Vec::new(),
        );
        for condition in conditions.clone() {
            let unit = if stage == layout::REVIEWS {
                Unit::reviews(condition)
            } else {
                Unit::judgments(Judging::by_first_judge(condition))
            };
            let metadata = project.files.json::<Metadata>(&unit.metadata)?;
            parts.extend(
                metadata
                    .filter(|metadata| metadata.ledger.is_some())
                    .map(|metadata| (condition.name(), metadata)),
            );
        }
        let unit = Unit::summary(step, stage);
        let Some((_, first)) = parts
            .first()
            .filter(|_| parts.len() == conditions.count() && project.workspace.judge.is_none())
        else {
            continue;
        };
        let mut processed = 0;
        let mut failed = 0;
        for (_, part) in &parts {
            processed += part.get(entries::REVISIONS_PROCESSED).unwrap_or(0);
            failed += part.get(entries::REVISIONS_FAILED).unwrap_or(0);
        }
        let mut summary = Metadata::new(
            step,
            project.name,
            parts
                .iter()
                .flat_map(|(_, part)| part.failures.clone())
                .collect(),
        )
        .param(
            "conditions",
            parts.iter().map(|(name, _)| name).collect::<Vec<_>>(),
        )
        .param("trial", project.is_trial())
        .with(entries::REVISIONS_PROCESSED, processed)
        .with(entries::REVISIONS_FAILED, failed);
        summary.prompt_versions = first.prompt_versions.clone();
        let mut output = Output::default();
        output.json(&unit.metadata, &summary);
        project.files.replace(unit, output);
    }
    Ok(())
}
