//! `relo import swe-care`

use std::path::PathBuf;

use super::warn_left_out;
use crate::cli::global::Global;
use crate::error::{Error, Exit, Result, counted};
use crate::setup::import::swe_care::{Summary, instances_and_predictions};
use crate::source::dataset;
use crate::source::dataset::hub::{Hub, Split};
use crate::source::swe_care::read::Found;
use crate::workspace::temporary::TemporaryFolder;

#[derive(clap::Args)]
pub struct Args {
    /// A JSON lines or Parquet file, a folder of them, or a dataset's name on huggingface.co
    #[arg(value_name = "PATH|OWNER/NAME")]
    path: PathBuf,
    /// What to call the project
    #[arg(long, value_name = "NAME")]
    project: String,
    /// What to call the predictions of one file [default: MODEL__SETTING, from the file's name]
    #[arg(long, value_name = "NAME")]
    condition: Option<String>,
    /// The split of a huggingface.co dataset
    #[arg(long, value_name = "NAME", default_value = "test")]
    split: String,
}

pub async fn run(global: &Global, args: &Args) -> Result<Exit> {
    let mut found = read(global, args).await?;
    let settings = global
        .load_config()
        .ok()
        .and_then(|config| config.projects.get(&args.project).cloned());
    let repo = match settings {
        Some(project) if !project.is_benchmark() => Some(project.repo),
        _ => None,
    };
    let has_no_cases = found.instances.is_empty() && found.predictions.is_empty();
    if !found.raw_prs.is_empty() && (has_no_cases || repo.is_some()) {
        return super::raw_prs::run(global, found, &args.project, repo.as_deref());
    }
    if has_no_cases {
        let error = Error::in_file(
            &global.path(&args.path),
            "it holds no task instance and no prediction",
        );
        let hint = "classifications only add patches to raw PRs: name the `_graphql_prs_data.jsonl` beside them";
        return Err(if found.classifications.is_empty() {
            error
        } else {
            error.hint(hint)
        });
    }
    if !found.raw_prs.is_empty() {
        global.warn("raw PRs need a project of their own: name their file, and another --project");
    }
    found.skipped_files.append(&mut found.history_files);
    let (import, summary) =
        instances_and_predictions(found, &super::destination(global, &args.project))?;
    let verb = super::apply(global, &import)?;
    warn_left_out(
        global,
        &summary.duplicates,
        "record",
        "whose id came before",
    );
    warn_left_out(
        global,
        &summary.unknown_instances,
        "prediction",
        "for an unknown instance",
    );
    warn_left_out(
        global,
        &summary.without_text,
        "prediction",
        "whose text is null",
    );
    warn_left_out(global, &summary.skipped_files, "file", "of another kind");
    for (name, predicted) in &summary.conditions {
        if predicted.ignored_blocks == 0 {
            continue;
        }
        let blocks = counted(predicted.ignored_blocks, "<defect> block");
        global.warn(format_args!(
            "{name}: passed over {blocks} without `file_path:` or `suggestion:`"
        ));
    }
    global.result(&summary, || {
        format!("{verb} {}", text(global, &args.project, &summary))
    })?;
    Ok(Exit::Done)
}

async fn read(global: &Global, args: &Args) -> Result<Found> {
    let path = global.path(&args.path);
    // If the folder `results` exists, `results/run` is a path even if it is missing, and not the name of a dataset.
    let is_local = path.parent().is_some_and(|parent| parent.is_dir());
    let name = match dataset::hub_name(&args.path, &path) {
        Some(name) if !is_local => name,
        _ => return Found::in_files(&path, args.condition.as_deref()),
    };
    let folder = TemporaryFolder::new()
        .map_err(|error| Error::input(format!("cannot make a temporary folder: {error}")))?;
    let split = Split::new(name.clone(), &args.split, folder.path())?;
    global.note(format_args!(
        "downloading the `{}` split of {name}",
        args.split
    ));
    split
        .download(&Hub::from_environment(&|line| global.note(line))?)
        .await?;
    let mut records = split.records()?;
    for (index, record) in records.iter_mut().enumerate() {
        record.place = format!("{name}: row {}", index + 1);
    }
    Found::from_instances(records)
}

fn text(global: &Global, project: &str, summary: &Summary) -> String {
    let mut lines = String::new();
    if summary.instances > 0 {
        let instances = counted(summary.instances, "instance");
        let references = counted(summary.reference_comments, "reference comment");
        lines += &format!("- {instances} with {references}\n");
    }
    for (name, predicted) in &summary.conditions {
        let predictions = counted(predicted.predictions, "prediction");
        let defects = counted(predicted.defects, "defect");
        let missing = predicted.missing_instances;
        lines += &format!("- {name}: {predictions} with {defects}; {missing} missing\n");
    }
    let next = if summary.conditions.is_empty() {
        format!("import predictions the same way, or give {project} `conditions:` in the config")
    } else {
        global.command(&format!("run {project}"))
    };
    format!("{project}:\n{lines}Next: {next}\n")
}
