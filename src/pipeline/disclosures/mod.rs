//! Finds what a reader of a study must be told, because the figures alone could mislead.
//!
//! All that is found here follows from the study's files, so it is the same on every machine, and can stand in the
//! report and the artifact. `verify` adds what it could not check in the copy before it.
//!
//! The config's `reasons` knows the disclosures by these names:
//!
//! - `PROJECT/unused/prs`: answers about PRs or revisions that are no longer among the cases or inputs.
//! - `PROJECT/unused/CONDITION`: answers of a condition or trial that the config lacks, of another take, to an
//!   earlier prompt or model, or that adopted files replace. It is `PROJECT/unused/stages` for a stage without
//!   conditions.
//! - `PROJECT/unused/deleted` and `unused`: answers that `envelopes gc` deleted, and those of absent projects.
//! - `PROJECT/repeats`: cases that add and remove the same lines as an earlier case of their pool.
//! - `PROJECT/inputs`: PRs that the collection lists and lacks, and PR files that it does not list.
//! - `PROJECT/excluded/PR`, `PROJECT/skipped` and `PROJECT/newer`: the PRs in `exclude`, those in `skip_prs`, and
//!   those collected since the last run.
//! - `PROJECT/promoted` and `PROJECT/triage_labels`: promoted reference comments, and labels of triaged comments.
//! - `PROJECT/takes/STAGE`: a stage past its first take, or answered by another agent than the config's.
//! - `PROJECT/adopted/...` and `PROJECT/imported/...`: adopted files, and imported reviews and verdicts.
//! - `validation` and `PROJECT/ratings`: the judge's validation, and ratings that no longer follow from their
//!   answers.
//! - `PROJECT/updates`: updated rules that do not follow from their answers.
//! - `PROJECT/digest`: in recipe 1, a judge that asks no model, whose inputs the digest does not cover.
//! - `PROJECT/diffs`, `PROJECT/data`, `pages`, `readme` and `block`: what `verify` could not check in this copy.
//! - `projects`: an export that took only some of its workspace's projects.
//! - `synthetic`: data that says it is synthetic.

mod inputs;
mod repeats;
mod unused;

use super::audit;
use crate::config::Config;
use crate::cores;
use crate::error::Result;
use crate::judge::validation;
use crate::model::disclosure::{Disclosure, Kind, plain_line};
use crate::review::cases::{self, Cases};
use crate::stage::{Project, Workspace};
use crate::workspace::layout;
use crate::workspace::manifest::Manifest;

/// A project with its cases.
struct Subject<'a> {
    project: &'a Project<'a>,
    cases: Cases<'a>,
}

/// The disclosures about these projects, each with the config's reason if it gives one.
pub fn gather(workspace: &Workspace, projects: &[Project]) -> Result<Vec<Disclosure>> {
    let subjects = cores::try_map(projects, |project| {
        cases::cases(project).map(|cases| Subject { project, cases })
    })?;
    let mut all = unused::answers(workspace, &subjects)?;
    all.extend(repeats::changes(&subjects)?);
    for project in projects {
        all.extend(inputs::against_the_collection(project)?);
        all.extend(inputs::exclusions(project));
        all.extend(inputs::awaiting_a_run(project)?);
        all.extend(takes(project));
        all.extend(adopted_files(project));
        all.extend(inputs::imported(project));
        all.extend(inputs::from_triage(project)?);
        all.extend(inputs::outside_the_digest(project));
    }
    all.extend(judge_validation(workspace));
    all.extend(inputs::synthetic(projects)?);
    all.extend(carried(&workspace.config, projects, &all)?);
    all.sort_by_key(|disclosure| disclosure.kind);
    give_reasons(&workspace.config, &mut all);
    Ok(all)
}

/// An exclusion has its reason in `exclude`, and that also explains the answers about its PR.
pub fn give_reasons(config: &Config, disclosures: &mut [Disclosure]) {
    for disclosure in disclosures {
        let name = &disclosure.name;
        if !disclosure.can_have_a_reason() {
            continue;
        }
        let reason = reason_for_exclusion(config, name).or(config.reasons.get(name));
        disclosure.reason = reason.map(plain_line);
    }
}

fn exclusion_name(project: &str, key: &str) -> String {
    format!("{project}/excluded/{key}")
}

fn reason_for_exclusion<'a>(config: &'a Config, name: &str) -> Option<&'a str> {
    let (project, key) = name.split_once("/excluded/")?;
    let reason = config.projects.get(project)?.exclude.reasons().get(key)?;
    Some(reason)
}

/// `verify` stops at adopted files that are too incomplete to check, but a report of them can still be made.
fn adopted_files(project: &Project) -> Vec<Disclosure> {
    match audit::inputs(project) {
        Ok(findings) => findings.not_checked,
        Err(_) => {
            let name = project.name;
            let text =
                format!("{name}: its adopted files cannot be checked; `relo verify` says why");
            vec![Disclosure::new(
                Kind::NotChecked,
                format!("{name}/adopted"),
                &text,
            )]
        }
    }
}

/// What was recorded again, or by an agent other than the config's.
fn takes(project: &Project) -> Vec<Disclosure> {
    let name = project.name;
    let mut takes = Vec::new();
    for (unit, take) in project.takes.iter() {
        let mut text = format!("{name}: {unit} is on take {}", take.number());
        if let Some(agent) = &take.agent {
            text += &format!(", answered by {agent}");
        }
        takes.push(Disclosure::new(
            Kind::Take,
            format!("{name}/takes/{unit}"),
            &text,
        ));
    }
    takes
}

fn judge_validation(workspace: &Workspace) -> Option<Disclosure> {
    if !validation::home(workspace).is_dir() {
        return None;
    }
    let text = format!(
        "the judge's validation is taken as given: no check can show how the sample in {} was drawn, or who labelled it",
        layout::VALIDATION
    );
    Some(Disclosure::new(Kind::NotChecked, "validation", &text))
}

/// What an artifact's export found in its source, and what the artifact's own files no longer show.
fn carried(config: &Config, projects: &[Project], found: &[Disclosure]) -> Result<Vec<Disclosure>> {
    let Some(manifest) = Manifest::load(&config.folder)? else {
        return Ok(Vec::new());
    };
    let is_of_another_project = |disclosure: &Disclosure| {
        let Some((owner, _)) = disclosure.name.split_once('/') else {
            return false;
        };
        config.projects.contains_key(owner) && !projects.iter().any(|project| project.name == owner)
    };
    let mut carried = manifest.disclosures;
    carried.retain(|disclosure| !is_of_another_project(disclosure) && !is_among(disclosure, found));
    Ok(carried)
}

/// Whether one of `all` says the same.
pub fn is_among(disclosure: &Disclosure, all: &[Disclosure]) -> bool {
    all.iter()
        .any(|other| other.name == disclosure.name && other.text == disclosure.text)
}
