//! `relo import golden`

use std::path::PathBuf;

use crate::cli::global::Global;
use crate::error::{Exit, Result, counted};
use crate::setup::import::Summary;
use crate::setup::import::golden::{Choices, golden};
use crate::workspace::layout;

#[derive(clap::Args)]
pub struct Args {
    /// A JSON, JSON lines or CSV file, a folder of them, or a public benchmark's folder
    path: PathBuf,
    /// What to call the project
    #[arg(long, value_name = "NAME")]
    project: String,
    /// The clone that the records' commits are read from, or a folder with a clone at owner__name for each repository
    #[arg(long, value_name = "DIR")]
    subject_repo: Option<PathBuf>,
    /// The set lists only some of each change's flaws, as a list of escaped bugs does, so go by recall
    #[arg(long)]
    partial: bool,
    /// Give the project a condition to run: generic, or one of the config's agents
    #[arg(long = "condition", value_name = "NAME", value_delimiter = ',')]
    conditions: Vec<String>,
    /// Leave out each case whose change cannot be read from its commits
    #[arg(long)]
    skip_unreadable: bool,
}

pub fn run(global: &Global, args: &Args) -> Result<Exit> {
    let project = &args.project;
    let choices = Choices {
        subject_repo: args.subject_repo.as_ref().map(|clone| global.path(clone)),
        is_partial: args.partial,
        conditions: args.conditions.clone(),
        skips_unreadable: args.skip_unreadable,
    };
    let to = super::destination(global, project);
    let (import, summary) = golden(&global.path(&args.path), &to, &choices)?;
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
    let why = "whose change cannot be read";
    super::warn_left_out(global, &summary.skipped, "record", why);
    if let Some(first) = summary.without_commits.first() {
        let count = counted(summary.without_commits.len(), "case");
        global.warn(format_args!(
            "no clone has the commits of {count}, such as {first}, so they have no checkout; \
             import again with --subject-repo DIR, or fetch them with `{}`",
            global.command(&format!("collect {project}"))
        ));
    }
    global.result(&summary, || {
        let next = global.command(&next_command(&summary, project));
        format!("{verb} {project}: {}.\nNext: {next}\n", counts(&summary))
    })?;
    Ok(Exit::Done)
}

fn counts(summary: &Summary) -> String {
    let cases = match summary.from_commits {
        Some(read) => format!(
            "{} ({read} read from commits)",
            counted(summary.cases, "case")
        ),
        None => counted(summary.cases, "PR"),
    };
    let counts = [
        cases,
        counted(summary.golden_comments, "golden comment"),
        counted(summary.conditions.len(), "tool"),
        counted(summary.judges.len(), "judge"),
    ];
    counts.join(", ")
}

fn next_command(summary: &Summary, project: &str) -> String {
    if summary.conditions.is_empty() && !summary.has_own_condition {
        format!("import reviews PATH --project {project}")
    } else if summary.judges.is_empty() {
        format!("run {project} --backend live")
    } else {
        format!("results {project}")
    }
}
