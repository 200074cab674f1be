//! `relo import`

mod raw_prs;
mod swe_care;

use std::path::PathBuf;

use super::global::Global;
use crate::error::{Exit, Result, counted};
use crate::experiment;
use crate::pipeline::open;
use crate::setup::import::{self, Import, ReviewChoices, Summary};
use crate::source::{golden, reviews};
use crate::stage::Project;
use crate::workspace::layout;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add a golden set as a project, with any tools' comments and saved judgments that come with it
    #[command(after_help = "Example:\n  relo import golden golden.csv --project ours")]
    Golden {
        /// A JSON, JSON lines or CSV file, a folder of them, or the public benchmark's folder
        path: PathBuf,
        /// What to call the project
        #[arg(long, value_name = "NAME")]
        project: String,
    },
    /// Add a tool's reviews to a project, as a condition
    #[command(after_help = "Example:\n  relo import reviews findings/ --project ours --condition linter")]
    Reviews(ReviewsArgs),
    /// Add SWE-CARE's task instances and predictions as a project, or its raw PRs as a history
    #[command(
        after_help = "Examples:\n  relo import swe-care results/ --project care\n  relo import swe-care inclusionAI/SWE-CARE --project care"
    )]
    SweCare(swe_care::Args),
}

#[derive(clap::Args)]
pub struct ReviewsArgs {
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

pub async fn run(global: &Global, command: &Command) -> Result<Exit> {
    let (project, (import, summary)) = match command {
        Command::Golden { path, project } => {
            let root = |config| Ok(global.workspace_with(config)?.root);
            (
                project,
                import::golden(golden::read(&global.path(path))?, &global.config_path(), project, global.force, root)?,
            )
        }
        Command::Reviews(args) => (&args.project, of_reviews(global, args)?),
        Command::SweCare(args) => return swe_care::run(global, args).await,
    };
    if !global.dry_run {
        import.apply()?;
    }
    if let Some(first) = summary.skipped.first() {
        global.warn(format_args!(
            "left out, as they are about no case: {} from {first} on",
            counted(summary.skipped.len(), "record")
        ));
    }
    if let Some(first) = summary.other_cases.first() {
        let count = counted(summary.other_cases.len(), "other case");
        global.warn(format_args!(
            "{project} still has {count}, such as {first}; to drop one, delete its file in {}",
            layout::IMPORTED_CASES
        ));
    }
    global.result(&summary, || {
        let Summary { cases, conditions, judges, comments, .. } = &summary;
        let (what, next) = match command {
            Command::Golden { .. } => {
                let counts = [(*cases, "PR"), (summary.golden_comments, "golden comment"), (conditions.len(), "tool"), (judges.len(), "judge")];
                let next = match (conditions.len(), judges.len()) {
                    (0, _) => format!("import reviews PATH --project {project}"),
                    (_, 0) => format!("run {project} --backend live"),
                    _ => format!("results {project}"),
                };
                (counts.map(|(count, noun)| counted(count, noun)).join(", "), next)
            }
            _ => {
                let Summary { in_prose, silent_cases, not_run_cases, .. } = summary;
                let (comments, cases) = (counted(*comments, "comment"), counted(*cases, "case"));
                let what = format!("{} has {comments} on {cases} ({in_prose} in prose, {silent_cases} silent); not run on {not_run_cases}", conditions[0]);
                (what, format!("run {project} --backend live"))
            }
        };
        format!("{} {project}: {what}.\nNext: {}\n", if global.dry_run { "Would import into" } else { "Imported into" }, global.command(&next))
    })?;
    Ok(Exit::Done)
}

fn of_reviews(global: &Global, args: &ReviewsArgs) -> Result<(Import, Summary)> {
    let (workspace, path) = (global.workspace()?, global.path(&args.path));
    open::projects(&workspace, std::slice::from_ref(&args.project))?;
    let found = reviews::read(&path, args.case.as_deref(), args.author.as_deref())?;
    let project = Project::for_importing(&workspace, &args.project, open::replaying(&workspace))?;
    let choices = ReviewChoices {
        condition: &args
            .condition
            .clone()
            .unwrap_or_else(|| path.file_stem().unwrap_or_default().to_string_lossy().into_owned()),
        ran_on_all: args.ran_on_all,
        itemizes: args.itemize,
        skips_unknown: args.skip_unknown,
        is_forced: global.force,
    };
    import::reviews(found, &project, &experiment::cases(&project)?.all, &choices)
}
