//! `relo export swe-bench`

use std::path::PathBuf;

use crate::cli::global::Global;
use crate::error::{Error, Exit, Result, counted, shown};
use crate::git::Repository;
use crate::pipeline::open;
use crate::source::swe_bench;
use crate::stage::Project;
use crate::view;
use crate::workspace::layout;

#[derive(clap::Args)]
pub struct Args {
    /// The JSONL file to write
    #[arg(value_name = "PATH")]
    file: PathBuf,
    /// A key under `projects:` in the config [default: the only one that has data]
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
}

pub fn run(global: &Global, args: &Args) -> Result<Exit> {
    let workspace = global.workspace()?;
    let file = global.path(&args.file);
    let name = &open::one_project(&workspace, args.project.as_ref(), "tasks")?;
    let project = Project::open(&workspace, name, open::replaying(&workspace))?;
    let prs = project.pull_requests(layout::COLLECTED, &project.run_first("collect"))?;
    if prs.iter().all(|pr| pr.closing.is_none()) {
        return Err(Error::input(format!(
            "the PRs of {name} were collected without their issues"
        ))
        .hint(super::collect_again(global, name)));
    }
    let clone = workspace.config.subject_repo(name).ok_or_else(|| {
        Error::input(format!("{name} has no `subject_repo`"))
            .hint("set it to the clone that `collect` filled")
    })?;
    let found = swe_bench::candidates(&prs, &Repository::open(&clone)?)?;
    for warning in &found.warnings {
        global.warn(warning);
    }
    if !global.dry_run && !found.tasks.is_empty() {
        swe_bench::write(&file, &found.tasks)?;
    }
    global.result(&found.funnel, || {
        let verb = super::wrote(global);
        let closing = match found.tasks.len() {
            0 => "No PR makes a task, so nothing was written.".to_owned(),
            count => format!(
                "{verb} {} to {}. Next: relo check-tasks",
                counted(count, "candidate"),
                shown(&file)
            ),
        };
        view::tasks::funnel(&found.funnel, closing)
    })?;
    Ok(if found.funnel.commits_missing > 0 {
        Exit::Incomplete
    } else {
        Exit::Done
    })
}
