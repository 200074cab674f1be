//! `relo categorize`

use super::derive;
use super::global::{Global, Projects};
use crate::error::{Exit, Result};
use crate::model::condition::Condition;
use crate::pipeline::Goal;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    projects: Projects,
    /// The rule set [default: tuned_100 if it is a condition, else every tuned condition]
    #[arg(long, value_name = "NAME")]
    snapshot: Option<Condition>,
}

pub async fn run(global: &Global, args: Args) -> Result<Exit> {
    let workspace = global.workspace()?;
    let usual = Condition::usual_snapshot();
    let configured = workspace.config.snapshots();
    let snapshots = match args.snapshot {
        Some(snapshot) => vec![snapshot],
        None if configured.is_empty() || configured.contains(&usual) => vec![usual],
        None => configured,
    };
    derive::run(
        global,
        &workspace,
        &args.projects,
        &Goal::Categorize(snapshots),
    )
    .await
}
