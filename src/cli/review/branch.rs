//! `relo review --base`

use std::ops::ControlFlow;

use crate::cli::global::Global;
use crate::cli::{derive, output};
use crate::config::{BackendChoice, Config};
use crate::error::{Error, Exit, Result, counted};
use crate::git::branch::WorkingCopy;
use crate::model::branch_review::{BranchReview, Level};
use crate::model::disclosure::listed;
use crate::model::review::Review;
use crate::pipeline::branch::reviewer::{self, Reviewer};
use crate::pipeline::branch::{ReviewOfBranch, built_in_config};
use crate::pipeline::job::Job;
use crate::pipeline::open;
use crate::source::branch_review::{markdown, rdjson, sarif};
use crate::stage::{Asking, Project, Workspace};
use crate::view;
use crate::workspace::json;

#[derive(clap::Args)]
#[group(id = "branch")]
#[command(next_help_heading = "Reviewing your branch")]
pub struct Args {
    /// Review the current branch, with its uncommitted changes, from where it left this one
    #[arg(long, value_name = "REF", conflicts_with_all = ["review_only", "judge_only", "judge", "shard", "trial"])]
    pub base: Option<String>,
    /// How to print the comments [default: text]
    #[arg(long, requires = "base", conflicts_with = "json", ignore_case = true)]
    format: Option<Format>,
    /// Exit with 1 if a comment that is shown has this level or a higher one
    #[arg(long, value_name = "LEVEL", requires = "base", ignore_case = true)]
    fail_on: Option<Level>,
    /// Use the rules as they were learned and measured, without updates and edits
    #[arg(long, requires = "base")]
    as_learned: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Markdown,
    Json,
    Sarif,
    Rdjson,
}

pub async fn run(
    global: &Global,
    args: &Args,
    base: &str,
    project: Option<&str>,
    condition: Option<&str>,
) -> Result<Exit> {
    let config = global.find_config()?;
    let clone = WorkingCopy::around(&global.path(""))?.ok_or_else(|| {
        Error::input("this folder is in no git clone")
            .hint("run this in your clone, and name a workspace outside it with `--config FILE`")
    })?;
    let workspace = global.workspace_with(match &config {
        Some(path) => Config::load(path, global.own_agent_name())?,
        None => built_in_config(&clone)?,
    })?;
    let reviewer = choose_reviewer(global, &workspace, project, condition, args.as_learned)
        .map_err(|error| match config {
            Some(_) => error,
            None => error.hint(
                "this clone has no workspace, and so only the control; make one with `relo init`, or name one with `--config FILE`",
            ),
        })?;
    global.print_warnings(reviewer.experiment.as_slice());
    let job = ReviewOfBranch::new(&workspace, &reviewer, clone, base, global.force)?;

    let mut choice = global.live_unless_named(&workspace.config)?;
    let mut asking = open::replaying(&job.workspace);
    if let BackendChoice::Live(agent) = &mut choice {
        asking.agent = Some(agent.get_or_insert_with(|| job.usual_agent()).clone());
    }
    let review = match ask(global, &job, choice, &asking).await? {
        ControlFlow::Continue(review) => review,
        ControlFlow::Break(exit) => return Ok(exit),
    };
    let outcome = job.outcome(&review, asking, global.all)?;
    print(global, args, &outcome)?;
    Ok(gate(args.fail_on, &outcome))
}

/// A condition that has learned nothing needs no project.
fn choose_reviewer<'a>(
    global: &Global,
    workspace: &'a Workspace,
    project: Option<&str>,
    named: Option<&str>,
    is_as_learned: bool,
) -> Result<Reviewer<'a>> {
    let projects = global.meant_projects(&workspace.config, project)?;
    if projects.len() != 1 {
        let condition = reviewer::condition(&workspace.config, named)?;
        if condition.snapshot().is_none() {
            return Reviewer::new(None, condition, is_as_learned);
        }
    }
    let name = reviewer::only_project(
        &projects,
        "name one, as in `relo review PROJECT --base REF`",
    )?;
    let project = Project::for_importing(workspace, name, open::replaying(workspace))?;
    let condition = reviewer::condition(project.config(), named)?;
    Reviewer::new(Some(project), condition, is_as_learned)
}

/// The review, or else the exit code of a run that has already said why there is none.
async fn ask(
    global: &Global,
    job: &ReviewOfBranch<'_>,
    choice: BackendChoice,
    replaying: &Asking,
) -> Result<ControlFlow<Exit, Review>> {
    if !job.has_changes() {
        return Ok(ControlFlow::Continue(Review::default()));
    }
    // A review that is stored needs no agent, no plan and no confirmation.
    if !global.force && !global.dry_run {
        let (derivation, stored) = job.derive(&job.workspace, replaying).await?;
        if let Some(review) = stored {
            global.print_warnings(&derivation.projects);
            global.note("this change was reviewed before, so no call was made; --force asks again");
            return Ok(ControlFlow::Continue(review));
        }
        if choice == BackendChoice::Replay && derivation.is_waiting() {
            return Err(
                Error::new(Exit::NotRecorded, "this change has not been reviewed yet")
                    .hint("ask for a review with `--backend live`"),
            );
        }
    }
    let untracked = Vec::from_iter(job.untracked_files().iter().cloned());
    if !untracked.is_empty() {
        let files = listed(&untracked);
        global.note(format_args!(
            "the change includes what git does not track yet: {files}"
        ));
    }
    if choice != BackendChoice::Replay && !global.dry_run {
        job.remember_heading()?;
    }
    let finished = derive::run_job_by(global, &job.workspace, job, choice).await?;
    Ok(match finished.output.flatten() {
        Some(review) => ControlFlow::Continue(review),
        None => ControlFlow::Break(finished.exit),
    })
}

fn print(global: &Global, args: &Args, review: &BranchReview) -> Result<()> {
    let usual = if global.json {
        Format::Json
    } else {
        Format::Text
    };
    let format = args.format.unwrap_or(usual);
    // These two have no place to say so.
    if matches!(format, Format::Sarif | Format::Rdjson)
        && let Some(unseen) = view::branch_review::unseen(review)
    {
        global.note(unseen);
    }
    match format {
        Format::Text => output::print(&view::branch_review::terminal(review, output::width())),
        Format::Markdown => output::print(&markdown::write(review)),
        Format::Json => output::print_json(&json::pretty(review)),
        Format::Sarif => output::print_json(&json::pretty(&sarif::write(review))),
        Format::Rdjson => output::print_json(&json::pretty(&rdjson::write(review))),
    }
}

fn gate(fail_on: Option<Level>, review: &BranchReview) -> Exit {
    let Some(level) = fail_on else {
        return Exit::Done;
    };
    let comments = review.comments.iter();
    match comments.filter(|comment| comment.level >= level).count() {
        0 => Exit::Done,
        count => {
            let comments = counted(count, "comment");
            output::say(format_args!(
                "failed: {comments} at --fail-on {} or above",
                level.name()
            ));
            Exit::CheckFailed
        }
    }
}
