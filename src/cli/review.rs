//! `relo review`, and `relo judge`, which is its second half.

use super::derive;
use super::global::{Global, Projects};
use crate::error::{Exit, Result};
use crate::pipeline::{Goal, open};

#[derive(clap::Args)]
pub struct JudgeArgs {
    #[command(flatten)]
    projects: Projects,
    /// Only this condition; can be repeated [default: all]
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
}

pub async fn review(global: &Global, args: ReviewArgs) -> Result<Exit> {
    run(global, args.chosen, !args.judge_only, !args.review_only).await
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
