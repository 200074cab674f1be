//! `relo import swe-care`

use std::path::PathBuf;

use super::warn_left_out;
use crate::cli::global::Global;
use crate::error::{Error, Exit, Result, counted};
use crate::setup::import::swe_care::{Summary, instances_and_predictions};
use crate::source::dataset;
use crate::source::dataset::hub::{Hub, Split};
use crate::source::swe_care::read::Found;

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
    let repo = settings.filter(|it| !it.is_benchmark()).map(|it| it.repo);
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
    for (name, predicted) in summary
        .conditions
        .iter()
        .filter(|(_, it)| it.ignored_blocks > 0)
    {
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
    // `results/run` is a folder that is missing, and no dataset, where `results` exists.
    let is_local = path.parent().is_some_and(|parent| parent.is_dir());
    let Some(name) = dataset::hub_name(&args.path, &path).filter(|_| !is_local) else {
        return Found::in_files(&path, args.condition.as_deref());
    };
    let folder = tempfile::tempdir()
        .map_err(|error| Error::input(format!("cannot make a temporary folder: {error}")))?;
    let split = Split::new(name.clone(), &args.split, folder.path())?;
    global.note(format_args!(
        "downloading the `{}` split of {name}",
        args.split
    ));
    split.download(&Hub::from_environment()?).await?;
    let mut records = split.records()?;
    records
        .iter_mut()
        .zip(1..)
        .for_each(|(record, row): (_, usize)| record.place = format!("{name}: row {row}"));
    Found::from_instances(records)
}

fn text(global: &Global, project: &str, summary: &Summary) -> String {
    let instances = (summary.instances > 0).then(|| {
        let references = counted(summary.reference_comments, "reference comment");
        format!(
            "{} with {references}",
            counted(summary.instances, "instance")
        )
    });
    let conditions = summary.conditions.iter().map(|(name, it)| {
        let (predictions, defects) = (
            counted(it.predictions, "prediction"),
            counted(it.defects, "defect"),
        );
        format!(
            "{name}: {predictions} with {defects}; {} missing",
            it.missing_instances
        )
    });
    let lines: String = instances
        .into_iter()
        .chain(conditions)
        .map(|line| format!("- {line}\n"))
        .collect();
    let next = match summary.conditions.is_empty() {
        true => format!(
            "import predictions the same way, or give {project} `conditions:` in the config"
        ),
        false => global.command(&format!("run {project}")),
    };
    format!("{project}:\n{lines}Next: {next}\n")
}
