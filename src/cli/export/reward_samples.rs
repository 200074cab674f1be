//! `relo export reward-samples`

use std::num::NonZeroUsize;
use std::path::PathBuf;

use serde_json::json;

use super::dataset;
use crate::cli::global::Global;
use crate::error::{Exit, Result, counted, shown};
use crate::pipeline::open;
use crate::source::swe_care::dataset::{Choices, FileSource, Files, reward_samples};
use crate::source::{self, records};
use crate::stage::Project;

#[derive(clap::Args)]
pub struct Args {
    /// A .jsonl file, or a folder for OWNER__NAME_rm_samples.jsonl
    path: PathBuf,
    /// A key under `projects:` in the config [default: the only one that has data]
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
    /// The files that go with each comment, read at the PR's base
    #[arg(long, value_name = "NAME", value_enum, default_value_t)]
    file_source: FileSource,
    /// How many files a retrieved source gives
    #[arg(long, value_name = "N", default_value = "5")]
    max_files: NonZeroUsize,
}

pub fn run(global: &Global, args: &Args) -> Result<Exit> {
    let workspace = global.workspace()?;
    let name = open::one_project(&workspace, args.project.as_ref(), "samples")?;
    let project = Project::open(&workspace, &name, open::replaying(&workspace))?;
    let prs = dataset::pull_requests(global, &project)?;
    let clone = project.config().subject_repo(&name);
    let mut files = Files::open(
        args.file_source,
        args.max_files.get(),
        clone.as_deref(),
        global.jobs.map(usize::from),
    )?;
    // The scores only decide the order of a PR's samples. So we compute them as published, without
    // the commits' sizes, and avoid warnings about sizes that cannot be measured.
    let choices = Choices {
        is_as_published: true,
        ..Choices::default()
    };
    let dataset = dataset::build(global, &project, &prs, choices)?;
    let samples = reward_samples(&dataset, &mut files)?;
    let mut file = global.path(&args.path);
    if records::extension(&file) != "jsonl" {
        file.push(format!("{}_rm_samples.jsonl", dataset.repo.folder()));
    }
    if !global.dry_run {
        source::dataset::write(&file, &samples)?;
    }
    let classified = dataset.classifications().len();
    global.result(
        &json!({"prs": prs.len(), "classified": classified, "samples": samples.len()}),
        || {
            let verb = super::wrote(global);
            let why = if samples.is_empty() {
                " No commit has both positive and negative comments."
            } else {
                ""
            };
            let samples = counted(samples.len(), "sample");
            let prs = counted(classified, "PR");
            format!("{verb} {samples} from {prs} to {}.{why}\n", shown(&file))
        },
    )?;
    Ok(if dataset.funnel.is_complete() {
        Exit::Done
    } else {
        Exit::Incomplete
    })
}
