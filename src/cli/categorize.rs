//! `relo categorize`

use super::derive;
use super::global::{Global, Projects};
use crate::error::{Exit, Result};
use crate::model::rule_set_name::RuleSetName;
use crate::pipeline::Goal;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    projects: Projects,
    /// The rule set [default: tuned_100 if it is a condition, else every tuned condition]
    #[arg(long, value_name = "NAME")]
    snapshot: Option<RuleSetName>,
}

pub async fn run(global: &Global, args: Args) -> Result<Exit> {
    let workspace = global.workspace()?;
    let usual = RuleSetName::usual();
    let configured = workspace.config.snapshots();
    let snapshots = match args.snapshot {
        Some(snapshot) => vec![snapshot.in_recipe(workspace.config.recipe)],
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
