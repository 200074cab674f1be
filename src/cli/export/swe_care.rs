//! `relo export swe-care`

use std::path::PathBuf;

use serde_json::json;

use super::built;
use crate::cli::global::Global;
use crate::error::{Error, Exit, Result, counted, shown};
use crate::model::context::Context;
use crate::model::scorecard::Average;
use crate::pipeline::open;
use crate::setup::swe_care;
use crate::stage::Project;
use crate::workspace::{layout, text};

#[derive(clap::Args)]
pub struct Args {
    /// The folder to write into
    #[arg(value_name = "PATH")]
    folder: PathBuf,
    /// A key under `projects:` in the config [default: the only one that has data]
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
    /// Write prompt texts with these contexts, such as none,oracle,bm25_k5 [default: those of the conditions]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    context: Option<Vec<Context>>,
    /// Score as SWE-CARE's published code does, with its known faults
    #[arg(long)]
    as_published: bool,
    #[command(flatten)]
    building: built::Flags,
}

pub async fn run(global: &Global, args: &Args) -> Result<Exit> {
    let mut workspace = global.workspace()?;
    let folder = global.path(&args.folder);
    workspace.scoring.average = Average::chosen(args.as_published);
    let name = open::one_project(&workspace, args.project.as_ref(), "instances")?;
    let project = Project::open(&workspace, &name, open::replaying(&workspace))?;
    if !project.is_benchmark() {
        if args.context.is_some() {
            return Err(Error::input(format!(
                "{name} is a repository's history, and --context is for imported instances"
            ))
            .hint("export it without, and import that folder into a project of its own"));
        }
        return built::run(global, &project, &folder, &args.building, args.as_published).await;
    }
    if args.building != built::Flags::default() {
        let flags = "--no-metadata, --keep-uncommented and --language";
        return Err(Error::input(format!(
            "{name} holds imported cases, and {flags} are for collected PRs"
        )));
    }
    if project.inputs.list(layout::IMPORTED_INSTANCES)?.is_empty() {
        return Err(Error::input(format!(
            "project {name} holds no task instances"
        )));
    }
    let (files, is_complete) = swe_care::files(&project, args.context.as_deref())?;
    if !global.dry_run {
        for file in &files {
            text::write(&folder.join(&file.path), &file.text)?;
        }
    }
    for warning in project.log().all_warnings() {
        global.warn(warning);
    }
    let written: serde_json::Value = files
        .iter()
        .map(|file| (file.path.clone(), file.records))
        .collect();
    global.result(&json!({ "files": written }), || {
        let lines: String = files
            .iter()
            .map(|file| format!("- {}: {}\n", file.path, counted(file.records, "record")))
            .collect();
        format!("{} in {}:\n{lines}", super::wrote(global), shown(&folder))
    })?;
    Ok(if is_complete {
        Exit::Done
    } else {
        Exit::Incomplete
    })
}
