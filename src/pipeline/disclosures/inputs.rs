//! Disclosures about a project's inputs: those that are lacking, excluded, taken as given or synthetic.

use serde::Deserialize;

use super::exclusion_name;
use crate::error::{Result, counted};
use crate::model::collection::Record;
use crate::model::disclosure::{Disclosure, Kind};
use crate::model::pull_request::pr_name;
use crate::model::recipe::Recipe;
use crate::review::promoted;
use crate::stage::{self, Project};
use crate::view::notes;
use crate::workspace::layout;

/// Compares the PR files with what the collection says that it stored. Excluded PRs have their own disclosure.
pub fn against_the_collection(project: &Project) -> Result<Vec<Disclosure>> {
    let path = layout::metadata(layout::COLLECTED);
    let Some(Record { outputs, .. }) = project.inputs.json(&path)? else {
        return Ok(Vec::new());
    };
    let name = project.name;
    let lacking = |text: &str| {
        Disclosure::new(
            Kind::LackingInputs,
            format!("{name}/inputs"),
            &format!("{name}: {text}"),
        )
    };
    let here = stage::numbers_in(&project.inputs, layout::COLLECTED)?;
    let mut accounted_for = here.clone();
    accounted_for.extend(project.exclusions().numbers());

    let mut found = Vec::new();
    let missing = pr_names(outputs.collected.difference(&accounted_for));
    if !missing.is_empty() {
        let count = counted(missing.len(), "PR");
        found.push(lacking(&format!("the collection lists and lacks {count}")).listing(missing));
    } else if outputs.total_mrs > accounted_for.len() {
        // An older collection has only the count.
        found.push(lacking(&format!(
            "the collection counts {}, and lacks {} of them",
            counted(outputs.total_mrs, "PR"),
            outputs.total_mrs - accounted_for.len()
        )));
    }
    let added = pr_names(here.difference(&outputs.collected));
    if !outputs.collected.is_empty() && !added.is_empty() {
        let count = counted(added.len(), "PR file");
        found.push(lacking(&format!("the collection does not list {count}")).listing(added));
    } else if outputs.total_mrs > 0 && here.len() > outputs.total_mrs {
        found.push(lacking(&format!(
            "the collection counts {}, but there are {} PR files",
            counted(outputs.total_mrs, "PR"),
            here.len()
        )));
    }
    Ok(found)
}

/// The PRs that were collected after the last run, and so are in no figure yet.
pub fn awaiting_a_run(project: &Project) -> Result<Option<Disclosure>> {
    let Some(newer) = project.prs_awaiting_a_run()? else {
        return Ok(None);
    };
    let name = project.name;
    let count = counted(newer.numbers.len(), "newer PR");
    let text = format!("{name}: the figures leave out {count}, collected since the last run");
    let disclosure = Disclosure::new(Kind::Exclusion, format!("{name}/newer"), &text);
    Ok(Some(disclosure.listing(pr_names(newer.numbers.iter()))))
}

fn pr_names<'a>(numbers: impl Iterator<Item = &'a u64>) -> Vec<String> {
    numbers.copied().map(pr_name).collect()
}

/// The PRs in `exclude`, and those in `skip_prs`.
pub fn exclusions(project: &Project) -> Vec<Disclosure> {
    let name = project.name;
    let mut found = Vec::new();
    for key in project.exclusions().reasons().keys() {
        let text = notes::is_excluded(name, key);
        found.push(Disclosure::new(
            Kind::Exclusion,
            exclusion_name(name, key),
            &text,
        ));
    }
    let skipped = pr_names(project.config().projects[name].skip_prs.iter());
    if !skipped.is_empty() {
        let count = counted(skipped.len(), "PR");
        let text = format!("{name}: `skip_prs` keeps {count} from being collected");
        let disclosure = Disclosure::new(Kind::Exclusion, format!("{name}/skipped"), &text);
        found.push(disclosure.listing(skipped));
    }
    found
}

/// Imported reviews and verdicts rest on no recorded answer, so an edit to them leaves no trace.
pub fn imported(project: &Project) -> Vec<Disclosure> {
    let name = project.name;
    let config = project.config();
    let mut reviewers = Vec::new();
    for condition in &config.conditions {
        if condition.has_imported_file() {
            reviewers.push(condition.name().to_owned());
        }
    }
    let mut judges = Vec::new();
    for judge in &config.judges {
        if judge.is_imported() {
            judges.push(judge.name.clone());
        }
    }
    let mut found = Vec::new();
    for (what, names) in [("reviews", reviewers), ("verdicts", judges)] {
        if !names.is_empty() {
            let text =
                format!("{name}: imported {what} have no raw answer, and are taken as given");
            let disclosure =
                Disclosure::new(Kind::NotChecked, format!("{name}/imported/{what}"), &text);
            found.push(disclosure.listing(names));
        }
    }
    found
}

/// A judge that asks no model leaves no answer, and recipe 1's digest covers only answers.
pub fn outside_the_digest(project: &Project) -> Option<Disclosure> {
    let config = project.config();
    let mut judges = Vec::new();
    for judge in &config.judges {
        if !judge.is_imported() && judge.method().is_computed() {
            judges.push(judge.name.clone());
        }
    }
    if config.recipe != Recipe::One || judges.is_empty() {
        return None;
    }
    let name = project.name;
    let text = format!(
        "{name}: in recipe 1, the digest does not cover the reference comments that a judge without a model goes by"
    );
    Some(Disclosure::new(Kind::NotChecked, format!("{name}/digest"), &text).listing(judges))
}

pub fn synthetic(projects: &[Project]) -> Result<Option<Disclosure>> {
    #[derive(Deserialize)]
    struct Source {
        synthetic: Option<bool>,
    }
    let mut names = Vec::new();
    for project in projects {
        let stage = if project.is_benchmark() {
            layout::IMPORTED
        } else {
            layout::COLLECTED
        };
        let source = project.inputs.json::<Source>(&layout::metadata(stage))?;
        if source.is_some_and(|source| source.synthetic == Some(true)) {
            names.push(project.name.to_owned());
        }
    }
    if names.is_empty() {
        return Ok(None);
    }
    let text = format!(
        "{}: the changes and the reference comments are synthetic and model-written, so the figures say nothing about real code review",
        names.join(", ")
    );
    Ok(Some(
        Disclosure::new(Kind::Synthetic, "synthetic", &text).about(names),
    ))
}

/// What people have added by looking at the triage.
pub fn from_triage(project: &Project) -> Result<Vec<Disclosure>> {
    let name = project.name;
    let mut found = Vec::new();
    let promotions = promoted::load(project)?;
    if !promotions.is_empty() {
        let text = format!(
            "{name}: {} promoted from a condition's review, which favours that condition",
            counted(promotions.len(), "reference comment")
        );
        let items = promotions
            .iter()
            .map(|promotion| format!("{} from {}", promotion.comment.case, promotion.found_by))
            .collect();
        found.push(
            Disclosure::new(Kind::Promotion, format!("{name}/promoted"), &text).listing(items),
        );
    }
    if project.inputs.path(layout::TRIAGE_LABELS).exists() {
        let text = format!(
            "{name}: the labels in {} are taken as given: no check can show who gave them",
            layout::TRIAGE_LABELS
        );
        found.push(Disclosure::new(
            Kind::NotChecked,
            format!("{name}/triage_labels"),
            &text,
        ));
    }
    Ok(found)
}
