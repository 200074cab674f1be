//! `relo export`

mod artifact;
mod built;
mod dataset;
mod reward_samples;
mod rules;
mod swe_bench;
mod swe_care;

use super::global::Global;
use crate::error::{Exit, Result};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write a condition's rules into the file that a review tool reads
    #[command(
        after_help = "Examples:\n  relo export rules ../app/REVIEW.md\n  relo export rules ../app --for agents,coderabbit\n  relo export rules ../app/RULES.md --condition thorough"
    )]
    Rules(Box<rules::Args>),
    /// Write the package for a paper, and verify it
    #[command(after_help = "Example:\n  relo export artifact ../artifact")]
    Artifact(artifact::Args),
    /// Write the collected PRs that close an issue as SWE-bench task candidates
    #[command(after_help = "Example:\n  relo export swe-bench candidates.jsonl --project widgets")]
    SweBench(swe_bench::Args),
    /// Write instances, prompt texts, predictions and results as SWE-CARE's files, or build instances from collected PRs
    #[command(after_help = "Example:\n  relo export swe-care out --project care")]
    SweCare(swe_care::Args),
    /// Write the collected PRs' comments as SWE-CARE's samples for a reward model
    #[command(
        after_help = "Example:\n  relo export reward-samples out --project widgets --file-source reviewed_file"
    )]
    RewardSamples(reward_samples::Args),
}

pub async fn run(global: &Global, command: Command) -> Result<Exit> {
    match command {
        Command::Rules(args) => rules::run(global, &args),
        Command::Artifact(args) => artifact::run(global, &args).await,
        Command::SweBench(args) => swe_bench::run(global, &args),
        Command::SweCare(args) => swe_care::run(global, &args).await,
        Command::RewardSamples(args) => reward_samples::run(global, &args),
    }
}

/// The verb that opens an export's summary.
fn wrote(global: &Global) -> &'static str {
    if global.dry_run {
        "Would write"
    } else {
        "Wrote"
    }
}

/// The hint for PRs that were collected without their issues and commits.
fn collect_again(global: &Global, name: &str) -> String {
    format!(
        "set `collection.linked_issues: true`, and run `{}`",
        global.command(&format!("collect {name} --force"))
    )
}
