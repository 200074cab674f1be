//! An artifact without its inputs: it lists them by their hashes, and holds each answer without its request.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::config::{self, Repositories};
use super::{Artifact, DATA, copy, data, passages};
use crate::envelope::Key;
use crate::envelope::answers::{self, Answer};
use crate::error::{Error, Result};
use crate::model::collection::Record;
use crate::model::disclosure::Disclosure;
use crate::model::pull_request::{PullRequest, Sha};
use crate::model::slot::Slot;
use crate::pipeline::verify::Verification;
use crate::pipeline::{gc, open, pages};
use crate::source::input_list::{self, InputList, ListedPr};
use crate::stage::{self, Project, Workspace};
use crate::tune::partition;
use crate::workspace::files::Files;
use crate::workspace::layout::{self, Unit};
use crate::workspace::manifest;

pub async fn pack(
    workspace: &Workspace,
    names: &[String],
    of_source: &[Disclosure],
    folder: &Path,
    artifact: &mut Artifact,
) -> Result<Verification> {
    let projects = open::for_reading(workspace, names)?;
    for project in &projects {
        let packed = Files::new(folder.join(DATA).join(project.name));
        copy_own_files(project, &packed)?;
        list_inputs(project, &mut artifact.warnings)?.store(&packed)?;
    }
    let (answers, trees) = answers_and_trees(workspace, names)?;
    answers::write(&folder.join(DATA).join(layout::ANSWERS), answers.values())?;
    artifact.envelopes = answers.len();
    artifact.warnings.extend(config::write(
        workspace,
        names,
        &Repositories::AtSource,
        folder,
    )?);
    if workspace.root.join(layout::VALIDATION).exists() {
        artifact.warnings.push(format!(
            "{} is left out, as it holds PR text",
            layout::VALIDATION
        ));
    }

    let verification = verify_with_inputs(workspace, &projects, of_source, folder).await?;
    super::write_git_settings(fetched_or_derived(), folder)?;
    artifact.passages = Some(passages::find(
        &projects,
        &answers,
        &trees,
        folder,
        &mut artifact.warnings,
    )?);
    Ok(verification)
}

/// For `.gitignore`, so that whoever collects and runs in the study does not commit its inputs.
fn fetched_or_derived() -> Vec<String> {
    vec![
        format!("/{DATA}/envelopes/"),
        format!("/{DATA}/*/1_collected/"),
        format!("/{DATA}/*/1_imported/*"),
        format!("/{DATA}/*/[2-9]_*/"),
        format!("!/{DATA}/*/1_imported/reviews/"),
        format!("/{}/", layout::SUBJECT_REPOS),
        "/report*.html".to_owned(),
    ]
}

/// Copies what the study's author made and no stage derives: the pin, the takes, promotions, labels, imported reviews
/// and supplied rules.
fn copy_own_files(project: &Project, packed: &Files) -> Result<()> {
    let conditions = &project.config().conditions;
    let own = [
        layout::PIN,
        layout::TAKES,
        layout::PROMOTED,
        layout::TRIAGE_LABELS,
    ];
    let mut paths = Vec::from(own.map(str::to_owned));
    let imported = conditions
        .iter()
        .filter(|condition| condition.has_imported_file());
    paths.extend(imported.map(|condition| layout::imported_reviews(condition.name())));
    for unit in project
        .units(conditions)
        .into_iter()
        .chain([Unit::evaluation()])
    {
        if unit.is_supplied {
            paths.extend(unit.paths);
        } else if project.is_adopted(&unit)? {
            let problem = format!(
                "{}: {} is adopted, so no recorded answer can derive it",
                project.name, unit.name
            );
            return Err(Error::input(problem).hint(
                "leave out --answers-only, or record it with `relo run --backend live --force`",
            ));
        }
    }
    for path in paths
        .iter()
        .filter(|path| project.files.path(path).exists())
    {
        copy::all(&project.files.path(path), &packed.path(path))?;
    }
    Ok(())
}

fn list_inputs(project: &Project, warnings: &mut Vec<String>) -> Result<InputList> {
    let mut paths = Vec::new();
    let mut prs = Vec::new();
    let record: Record = project
        .inputs
        .json(&layout::metadata(layout::COLLECTED))?
        .unwrap_or_default();
    if project.is_benchmark() {
        for case in project.without_excluded(stage::imported_cases(&project.inputs)?)? {
            let is_instance = case.task().is_some();
            paths.push(if is_instance {
                layout::imported_instance(&case.id)
            } else {
                layout::imported_case(&case.id)
            });
        }
    } else {
        prs = partition::within_study(project, project.pull_requests(layout::COLLECTED, "")?)?;
        prs.sort_by_key(PullRequest::merge_order);
        if record.step != "collect" {
            let doubt = "its PR files were not made by `collect`, so what a reader collects may not have their hashes";
            warnings.push(format!("{}: {doubt}", project.name));
        }
    }
    let saved_judges = project
        .config()
        .judges
        .iter()
        .filter(|judge| judge.is_imported());
    paths.extend(saved_judges.map(|judge| layout::imported_judgments(&judge.name)));
    let mut files = BTreeMap::new();
    for path in paths {
        if let Some(hash) = input_list::file_hash(&project.inputs, &path)? {
            files.insert(path, hash);
        }
    }
    Ok(InputList::new(
        record.params.pseudonymize,
        prs.iter().map(ListedPr::new).collect(),
        files,
    ))
}

/// The answers to pass on, and the trees that their agents could read.
fn answers_and_trees(
    workspace: &Workspace,
    names: &[String],
) -> Result<(BTreeMap<Key, Answer>, BTreeSet<Sha>)> {
    let is_in_study =
        |slot: &str| Slot::parse(slot).is_some_and(|slot| names.contains(&slot.project));
    let mut answers = workspace.store.carried()?.clone();
    answers.retain(|_, answer| is_in_study(&answer.notes.slot));
    let mut trees = BTreeSet::new();
    for entry in data::envelopes(workspace, names)?
        .into_iter()
        .filter(|entry| !entry.is_rival)
    {
        let envelope = entry.load()?;
        trees.extend(Sha::try_from(envelope.request().tree.clone()));
        answers.insert(entry.key, Answer::without_request(envelope));
    }
    answers.retain(|_, answer| match Slot::parse(&answer.notes.slot) {
        Some(slot) if names.contains(&slot.project) => !gc::is_of_excluded_pr(workspace, &slot),
        _ => true,
    });
    Ok((answers, trees))
}

/// Does what a reader will do, in a copy that is given the listed inputs. The artifact takes the checked block and
/// the pages from it.
async fn verify_with_inputs(
    workspace: &Workspace,
    projects: &[Project<'_>],
    of_source: &[Disclosure],
    folder: &Path,
) -> Result<Verification> {
    let trial = folder.with_file_name("with-inputs");
    copy::input(folder, &trial)?;
    let mut with_inputs = super::open_packed(workspace, &trial)?;
    for project in projects {
        let files = Files::new(with_inputs.root.join(project.name));
        for path in InputList::load(&files)?.iter().flat_map(InputList::paths) {
            copy::all(&project.inputs.path(&path), &files.path(&path))?;
        }
        let clone = workspace
            .config
            .subject_repo(project.name)
            .and_then(|clone| std::path::absolute(clone).ok());
        with_inputs.config.projects[project.name].subject_repo =
            clone.unwrap_or_default().display().to_string();
    }
    let verification = super::settle_and_verify(&with_inputs, of_source).await?;
    let mut made = Vec::from(
        [
            layout::EXPECTED_OUTPUT,
            manifest::FILE_NAME,
            pages::README,
            pages::RESULTS,
        ]
        .map(str::to_owned),
    );
    made.extend(
        projects
            .iter()
            .map(|project| format!("{DATA}/{}/{}", project.name, layout::PIN)),
    );
    for path in made.iter().filter(|path| trial.join(path).exists()) {
        copy::all(&trial.join(path), &folder.join(path))?;
    }
    Ok(verification)
}
