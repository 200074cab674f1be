//! The command line: parse, call the library, print. Nothing outside this folder prints.

mod case_studies;
mod categorize;
mod check_tasks;
mod collect;
mod completions;
mod daily;
mod derive;
mod diff;
mod envelopes;
mod export;
mod finish;
mod global;
mod help;
mod import;
mod init;
mod localize;
mod optimize;
mod output;
mod progress;
mod record;
mod report;
mod results;
mod review;
mod rules;
mod score;
mod scoring;
mod status;
mod survey;
#[cfg(test)]
mod tests;
mod upgrade;
mod validate;
mod verify;

use std::ffi::OsString;
use std::process::ExitCode;
use std::sync::Arc;

use clap::{Parser, Subcommand};

use self::global::{Global, Projects};
use crate::backend::Backend;
use crate::error::{Error, Exit, Result};
use crate::pipeline::Goal;

/// Makes claims about AI code review checkable: learns a project's review rules, has a model review
/// held-out changes, judges and scores the reviews, and replays it all offline.
#[derive(Parser)]
#[command(
    name = "relo",
    version,
    args_override_self = true,
    max_term_width = 100,
    after_help = "Example:\n  relo verify\n\n`relo help COMMAND` shows a command's options."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten, next_help_heading = "Common options")]
    global: Global,
}

#[derive(Subcommand)]
enum Command {
    /// Set up a workspace for a repository, or unpack the sample
    #[command(after_help = "Example:\n  relo init owner/repo")]
    Init(init::Args),
    /// Run the experiment, from recorded answers or live
    #[command(after_help = "Example:\n  relo run --backend claude-code")]
    Run(Projects),
    /// Check that every result follows from the recorded answers
    #[command(after_help = "Example:\n  relo verify")]
    Verify(verify::Args),
    /// Move the workspace to the newest recipe
    #[command(after_help = "Example:\n  relo upgrade --dry-run")]
    Upgrade,
    /// Show the results
    #[command(after_help = "Example:\n  relo results --conditions generic,tuned_100")]
    Results(results::Args),
    /// Show how far each stage has come
    #[command(after_help = "Example:\n  relo status")]
    Status(Projects),
    /// Keep the review threads that ask for a change
    #[command(after_help = "Example:\n  relo filter shelfmark")]
    Filter(Projects),
    /// Give each kept comment a category
    #[command(after_help = "Example:\n  relo label shelfmark")]
    Label(Projects),
    /// Hold out the newer PRs for testing
    #[command(after_help = "Example:\n  relo split shelfmark")]
    Split {
        #[command(flatten)]
        projects: Projects,
        /// Move the pinned cutoff, to divide all the PRs that are here now. Rules and reviews must then be recorded again
        #[arg(long)]
        resplit: bool,
    },
    /// Learn review rules from the tuning PRs
    #[command(after_help = "Example:\n  relo optimize shelfmark --mr-range most_recent_8")]
    Optimize(optimize::Args),
    /// Say how general each rule is, and if a linter could check it
    #[command(after_help = "Example:\n  relo categorize shelfmark --snapshot tuned_8")]
    Categorize(categorize::Args),
    /// Review your branch (with --base), or the held-out changes
    #[command(
        after_help = "Examples:\n  relo review --base main\n  relo review shelfmark --condition generic"
    )]
    Review(review::ReviewArgs),
    /// List and edit the rules, and learn from newer PRs
    #[command(after_help = "Example:\n  relo rules list")]
    Rules(rules::Args),
    /// Decide which reference comments each review caught
    #[command(after_help = "Example:\n  relo judge shelfmark --condition generic")]
    Judge(review::JudgeArgs),
    /// Score the verdicts
    #[command(after_help = "Example:\n  relo evaluate shelfmark")]
    Evaluate(Projects),
    /// Bring in a golden set, or any tool's reviews
    #[command(
        subcommand,
        after_help = "Example:\n  relo import golden golden.csv --project ours"
    )]
    Import(import::Command),
    /// Write a rules file, a package for a paper, or a dataset
    #[command(subcommand, after_help = "Example:\n  relo export rules REVIEW.md")]
    Export(export::Command),
    /// Compare two conditions, folders or git revisions
    #[command(
        after_help = "Examples:\n  relo diff generic tuned_all\n  relo diff origin/main . --fail-if-worse"
    )]
    Diff(diff::Args),
    /// List the comments behind a score
    #[command(
        subcommand,
        after_help = "Example:\n  relo case-studies lost-comments shelfmark --cond-b tuned_all"
    )]
    CaseStudies(case_studies::Command),
    /// Check the judge, by rating a sample of its verdicts blind
    #[command(subcommand, after_help = "Example:\n  relo validate setup --target 20")]
    Validate(validate::Command),
    /// Fetch merged PRs from GitHub, GitLab or Gerrit
    #[command(after_help = "Example:\n  relo collect widgets --merged-before 2026-06-30")]
    Collect(collect::Args),
    /// Find repositories with much human review
    #[command(after_help = "Example:\n  relo survey --language rust")]
    Survey(survey::Args),
    /// Write the results as a web page, and figures for a paper
    #[command(after_help = "Example:\n  relo report --paper figures")]
    Report(report::Args),
    /// Look into the recorded answers
    #[command(
        subcommand,
        after_help = "Example:\n  relo envelopes list --role judge"
    )]
    Envelopes(envelopes::Command),
    /// Measure how well an issue leads to the files of its fix
    #[command(after_help = "Example:\n  relo localize --dataset lite.jsonl --repo-cache repos")]
    Localize(localize::Args),
    /// Check SWE-bench tasks, by running a stranger's tests
    #[command(
        after_help = "Example:\n  relo check-tasks tasks.jsonl --specs specs.yaml --repo-cache repos --allow-exec"
    )]
    CheckTasks(check_tasks::Args),
    /// Score pairs of texts with ROUGE-L and chrF++
    #[command(after_help = "Example:\n  relo score pairs.jsonl > scores.jsonl")]
    Score(score::Args),
    /// Print completions for a shell or an editor
    #[command(
        after_help = "Examples:\n  relo completions bash > relo.bash\n  relo completions json-schema > reviewlore.schema.json"
    )]
    Completions(completions::Args),
}

impl Command {
    fn is_in_a_workspace(&self) -> bool {
        !matches!(
            self,
            Self::Init(_)
                | Self::Survey(_)
                | Self::Localize(_)
                | Self::CheckTasks(_)
                | Self::Score(_)
                | Self::Completions(_)
        )
    }
}

/// Runs the `relo` command line. The first argument is the program's name.
pub fn run(args: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    main(args.into_iter().map(Into::into).collect(), None)
}

/// As [`run`], with one more agent for the config and `--backend` to choose by `name`.
/// Its answers are recorded and replayed like any other's.
pub fn run_with_agent(
    args: impl IntoIterator<Item = impl Into<OsString>>,
    name: &str,
    agent: Arc<dyn Backend>,
) -> ExitCode {
    main(
        args.into_iter().map(Into::into).collect(),
        Some((name.to_lowercase(), agent)),
    )
}

fn main(args: Vec<OsString>, own_agent: Option<(String, Arc<dyn Backend>)>) -> ExitCode {
    let exit = match Cli::try_parse_from(&args) {
        Ok(Cli {
            command,
            mut global,
        }) => {
            global.own_agent = own_agent;
            if command.is_in_a_workspace() {
                global.look_for_config_above();
            }
            block_on(dispatch(command, &global)).unwrap_or_else(|error| {
                output::error(&error);
                error.exit
            })
        }
        Err(usage) => {
            let usage = help::improved(usage, &args);
            // If the output is closed, there is nowhere to report that printing failed.
            let _ = usage.print();
            if usage.use_stderr() {
                Exit::BadInput
            } else {
                Exit::Done
            }
        }
    };
    ExitCode::from(exit as u8)
}

async fn dispatch(command: Command, global: &Global) -> Result<Exit> {
    let derive = async |projects: Projects, goal| {
        derive::run(global, &global.workspace()?, &projects, &goal).await
    };
    match command {
        Command::Init(args) => init::run(global, &args),
        Command::Run(projects) => derive(projects, Goal::Everything).await,
        Command::Verify(args) => verify::run(global, args).await,
        Command::Upgrade => upgrade::run(global).await,
        Command::Results(args) => results::run(global, args),
        Command::Status(projects) => status::run(global, &projects),
        Command::Filter(projects) => derive(projects, Goal::Filter).await,
        Command::Label(projects) => derive(projects, Goal::Label).await,
        Command::Split { projects, resplit } => {
            derive(projects, Goal::Split { moves_pin: resplit }).await
        }
        Command::Optimize(args) => optimize::run(global, args).await,
        Command::Categorize(args) => categorize::run(global, args).await,
        Command::Review(args) => review::review(global, args).await,
        Command::Rules(args) => rules::run(global, args).await,
        Command::Judge(args) => review::judge(global, args).await,
        Command::Evaluate(projects) => derive(projects, Goal::Evaluate).await,
        Command::Envelopes(command) => envelopes::run(global, command).await,
        Command::Export(args) => export::run(global, args).await,
        Command::Diff(args) => diff::run(global, &args).await,
        Command::CaseStudies(args) => case_studies::run(global, args),
        Command::Validate(args) => validate::run(global, args).await,
        Command::Collect(args) => collect::run(global, args).await,
        Command::Survey(args) => survey::run(global, args).await,
        Command::Import(command) => import::run(global, &command).await,
        Command::Report(args) => report::run(global, &args),
        Command::Localize(args) => localize::run(global, &args).await,
        Command::CheckTasks(args) => check_tasks::run(global, &args).await,
        Command::Score(args) => score::run(global, &args),
        Command::Completions(args) => completions::run(&args),
    }
}

fn block_on(work: impl Future<Output = Result<Exit>>) -> Result<Exit> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(|error| Error::input(format!("cannot start: {error}")))?;
    runtime.block_on(work)
}
