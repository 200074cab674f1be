//! `relo import reviews`

use std::path::PathBuf;

use crate::cli::global::Global;
use crate::error::{Exit, Result, counted};
use crate::model::finding_scope::FindingScope;
use crate::pipeline::open;
use crate::setup::import::Summary;
use crate::setup::import::reviews::{Choices, reviews};
use crate::source;
use crate::stage::Project;

#[derive(clap::Args)]
pub struct Args {
    /// A file or a folder: JSON, JSON lines, CSV, GitHub's review comments, SARIF, rdjson or Markdown
    path: PathBuf,
    /// A key under `projects:` in the config
    #[arg(long, value_name = "NAME")]
    project: String,
    /// What to call the tool [default: the name of the file or folder]
    #[arg(long, value_name = "NAME")]
    condition: Option<String>,
    /// The case, or the PR's URL, of comments that name none [default: the name of their file]
    #[arg(long, value_name = "CASE")]
    case: Option<String>,
    /// Of GitHub's comments, only this account's
    #[arg(long, value_name = "LOGIN")]
    author: Option<String>,
    /// The folder that the repository was in when the tool ran [default: found from the paths]
    #[arg(long, value_name = "DIR")]
    root: Option<String>,
    /// Which findings count: those on lines that the diff shows, those in the changed files, or all
    #[arg(long, value_name = "diff|files|all", default_value = "all")]
    scope: FindingScope,
    /// The tool ran on every case, so where there is no review it said nothing
    #[arg(long)]
    ran_on_all: bool,
    /// The comments are long texts, for a model to divide into single issues
    #[arg(long)]
    itemize: bool,
    /// Leave out reviews of what is no case of the project
    #[arg(long)]
    skip_unknown: bool,
}

pub fn run(global: &Global, args: &Args) -> Result<Exit> {
    let workspace = global.workspace()?;
    let path = global.path(&args.path);
    let name = &args.project;
    open::projects(&workspace, std::slice::from_ref(name))?;
    let found = source::reviews::read(&path, args.case.as_deref(), args.author.as_deref())?;
    let project = Project::for_importing(&workspace, name, open::replaying(&workspace))?;
    let stem = || {
        path.file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    };
    let choices = Choices {
        condition: args.condition.clone().unwrap_or_else(stem),
        ran_on_all: args.ran_on_all,
        itemizes: args.itemize,
        skips_unknown: args.skip_unknown,
        root: args.root.clone(),
        scope: args.scope,
    };
    let (import, summary) = reviews(found, &project, &super::destination(global, name), &choices)?;
    let verb = super::apply(global, &import)?;
    for warning in &summary.warnings {
        global.warn(warning);
    }
    if let Some(first) = summary.skipped.first() {
        global.warn(format_args!(
            "left out, as they are about no case: {} from {first} on",
            counted(summary.skipped.len(), "record")
        ));
    }
    global.result(&summary, || {
        let Summary { in_prose, silent_cases, not_run_cases, .. } = summary;
        let comments = counted(summary.comments, "comment");
        let cases = counted(summary.cases, "case");
        let left_out = match summary.out_of_scope {
            Some(counts) if counts.left_out > 0 => format!("; {counts}"),
            _ => String::new(),
        };
        format!(
            "{verb} {name}: {} has {comments} on {cases} ({in_prose} in prose, {silent_cases} silent); \
             not run on {not_run_cases}{left_out}.\nNext: {}\n",
            choices.condition,
            global.command(&format!("run {name} --backend live"))
        )
    })?;
    Ok(Exit::Done)
}
