//! `relo import golden`

use std::path::PathBuf;

use crate::cli::global::Global;
use crate::error::{Exit, Result, counted};
use crate::setup::import::golden::golden;
use crate::source;
use crate::workspace::layout;

#[derive(clap::Args)]
pub struct Args {
    /// A JSON, JSON lines or CSV file, a folder of them, or the public benchmark's folder
    path: PathBuf,
    /// What to call the project
    #[arg(long, value_name = "NAME")]
    project: String,
}

pub fn run(global: &Global, Args { path, project }: &Args) -> Result<Exit> {
    let found = source::golden::read(&global.path(path))?;
    let (import, summary) = golden(found, &super::destination(global, project))?;
    let verb = super::apply(global, &import)?;
    for warning in &summary.warnings {
        global.warn(warning);
    }
    if let Some(first) = summary.other_cases.first() {
        let count = counted(summary.other_cases.len(), "other case");
        global.warn(format_args!(
            "{project} still has {count}, such as {first}; to drop one, delete its file in {}",
            layout::IMPORTED_CASES
        ));
    }
    global.result(&summary, || {
        let tools = summary.conditions.len();
        let judges = summary.judges.len();
        let counts = [
            (summary.cases, "PR"),
            (summary.golden_comments, "golden comment"),
            (tools, "tool"),
            (judges, "judge"),
        ];
        let what = counts.map(|(count, noun)| counted(count, noun)).join(", ");
        let next = if tools == 0 {
            format!("import reviews PATH --project {project}")
        } else if judges == 0 {
            format!("run {project} --backend live")
        } else {
            format!("results {project}")
        };
        format!(
            "{verb} {project}: {what}.\nNext: {}\n",
            global.command(&next)
        )
    })?;
    Ok(Exit::Done)
}
