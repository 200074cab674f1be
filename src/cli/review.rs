//! `relo review`, and `relo judge`, which is its second half.

mod branch;

use super::derive;
use super::global::{Global, Projects};
use crate::error::{Error, Exit, Result};
use crate::pipeline::{Goal, open};

#[derive(clap::Args)]
pub struct JudgeArgs {
    #[command(flatten)]
    projects: Projects,
    /// Only this condition; can be repeated [default: all, or for a branch the config's default_condition]
    #[arg(long = "condition", value_name = "NAME")]
    conditions: Vec<String>,
    /// Only this judge [default: all]
    #[arg(long, value_name = "NAME")]
    judge: Option<String>,
}

#[derive(clap::Args)]
pub struct ReviewArgs {
    #[command(flatten)]
    chosen: JudgeArgs,
    /// Review, and do not judge
    #[arg(long, conflicts_with = "judge_only")]
    review_only: bool,
    /// Judge the reviews that are there
    #[arg(long)]
    judge_only: bool,
    #[command(flatten)]
    branch: branch::Args,
}

pub async fn review(global: &Global, args: ReviewArgs) -> Result<Exit> {
    let Some(base) = &args.branch.base else {
        return run(global, args.chosen, !args.judge_only, !args.review_only).await;
    };
    let projects = &args.chosen.projects.names;
    let conditions = &args.chosen.conditions;
    if projects.len() > 1 || conditions.len() > 1 {
        return Err(
            Error::input("a branch is reviewed by one condition of one project")
                .hint("run the command once for each"),
        );
    }
    let condition = conditions.first().map(String::as_str);
    branch::run(
        global,
        &args.branch,
        base,
        projects.first().map(String::as_str),
        condition,
    )
    .await
}

pub async fn judge(global: &Global, args: JudgeArgs) -> Result<Exit> {
    run(global, args, false, true).await
}

async fn run(global: &Global, args: JudgeArgs, reviews: bool, judges: bool) -> Result<Exit> {
    let mut workspace = global.workspace()?;
    open::choose_judge(&mut workspace, args.judge.as_deref())?;
    let conditions = workspace.config.chosen_conditions(&args.conditions)?;
    derive::run(
        global,
        &workspace,
        &args.projects,
        &Goal::Experiment {
            conditions,
            reviews,
            judges,
        },
    )
    .await
}
