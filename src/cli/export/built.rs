//! `relo export swe-care` for a repository's history: instances and classifications, built from its collected PRs.

use std::path::Path;

use serde_json::json;

use super::dataset;
use crate::cli::derive;
use crate::cli::global::Global;
use crate::describe::Describing;
use crate::error::{Error, Exit, Result, counted, shown};
use crate::model::instance::Instance;
use crate::pipeline::job::Questions;
use crate::source::swe_care::dataset::Choices;
use crate::source::swe_care::names;
use crate::stage::Project;
use crate::workspace::layout::Unit;
use crate::{source, view};

#[derive(clap::Args, Default, PartialEq)]
pub struct Flags {
    /// From collected PRs: ask no model, so domain and difficulty stay null, and so does the effort unless a PR label gives it
    #[arg(long)]
    no_metadata: bool,
    /// From collected PRs: keep one whose best commit has no comments
    #[arg(long)]
    keep_uncommented: bool,
    /// From collected PRs: the instances' language [default: the one that GitHub told `collect`]
    #[arg(long, value_name = "NAME")]
    language: Option<String>,
}

pub async fn run(
    global: &Global,
    project: &Project<'_>,
    folder: &Path,
    flags: &Flags,
    is_as_published: bool,
) -> Result<Exit> {
    if folder.is_file() {
        return Err(Error::in_file(folder, "it is a file").hint("name a folder"));
    }
    let prs = dataset::pull_requests(global, project)?;
    let choices = Choices {
        is_as_published,
        keeps_uncommented: flags.keep_uncommented,
    };
    let mut dataset = dataset::build(global, project, &prs, choices)?;
    set_language(global, &mut dataset.instances, flags.language.as_ref());
    let mut unlabelled = 0;
    if !flags.no_metadata && !dataset.instances.is_empty() {
        let describing = Describing::new(&dataset.instances);
        let job = Questions {
            project: project.name,
            unit: Unit::descriptions(),
            questions: &describing.questions,
        };
        let finished = derive::run_job(global, project.workspace, &job)
            .await
            .map_err(suggest_no_metadata)?;
        let Some(answers) = finished.output.flatten() else {
            return Ok(finished.exit);
        };
        unlabelled = describing.apply(answers, &mut dataset.instances);
    }
    if unlabelled > 0 {
        global.warn(format_args!(
            "null for want of a valid answer: {}",
            counted(unlabelled, "metadata field")
        ));
    }
    let classifications = dataset.classifications();
    if !global.dry_run {
        let name = format!("{}_pr_classification.jsonl", dataset.repo.folder());
        source::dataset::write(&folder.join(name), &classifications)?;
        source::dataset::write(
            &folder.join(format!("{}.jsonl", names::DATASET)),
            &dataset.instances,
        )?;
    }
    let summary = json!({"funnel": dataset.funnel, "classified": classifications.len(), "failed_fields": unlabelled});
    global.result(&summary, || {
        let verb = super::wrote(global);
        let instances = counted(dataset.instances.len(), "instance");
        let classifications = counted(classifications.len(), "classification");
        let closing = format!(
            "{verb} {instances} and {classifications} to {}.",
            shown(folder)
        );
        view::tasks::dataset_funnel(&dataset.funnel, closing)
    })?;
    Ok(if dataset.funnel.is_complete() && unlabelled == 0 {
        Exit::Done
    } else {
        Exit::Incomplete
    })
}

fn set_language(global: &Global, instances: &mut [Instance], language: Option<&String>) {
    if let Some(language) = language {
        for instance in instances {
            instance.language = Some(language.clone());
        }
    } else if instances.iter().any(|instance| instance.language.is_none()) {
        global.warn("`language` is null where the PRs do not tell it; --language sets it");
    }
}

/// When answers are not recorded, adds to the hint that the export can do without them.
fn suggest_no_metadata(error: Error) -> Error {
    if error.exit != Exit::NotRecorded {
        return error;
    }
    match error.hint.clone() {
        Some(hint) => error.hint(format!("{hint}; --no-metadata asks no model")),
        None => error,
    }
}
