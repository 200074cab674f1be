//! `relo import`

mod golden;
mod raw_prs;
mod reviews;
mod swe_care;

use super::global::Global;
use crate::error::{Exit, Result, counted};
use crate::setup::import::{Destination, Import};

/// How many of the things left out a warning lists. `--json` lists them all.
const MAX_LISTED: usize = 5;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add a golden set as a project, with any tools' comments and saved judgments that come with it
    #[command(
        after_help = "Examples:\n  relo import golden golden.csv --project ours\n  relo import golden bugs.csv --project bugs --subject-repo ../app --partial --condition generic"
    )]
    Golden(golden::Args),
    /// Add a tool's reviews to a project, as a condition
    #[command(
        after_help = "Example:\n  relo import reviews findings/ --project ours --condition linter"
    )]
    Reviews(reviews::Args),
    /// Add SWE-CARE's task instances and predictions as a project, or its raw PRs as a history
    #[command(
        after_help = "Examples:\n  relo import swe-care results/ --project care\n  relo import swe-care inclusionAI/SWE-CARE --project care"
    )]
    SweCare(swe_care::Args),
}

pub async fn run(global: &Global, command: &Command) -> Result<Exit> {
    match command {
        Command::Golden(args) => golden::run(global, args),
        Command::Reviews(args) => reviews::run(global, args),
        Command::SweCare(args) => swe_care::run(global, args).await,
    }
}

fn destination<'a>(global: &'a Global, project: &'a str) -> Destination<'a> {
    let root = Box::new(|config| Ok(global.workspace_with(config)?.root));
    Destination {
        config: global.config_path(),
        project,
        is_forced: global.force,
        root,
    }
}

/// Writes the import unless this is a dry run. Returns the words that open the summary.
fn apply(global: &Global, import: &Import) -> Result<&'static str> {
    if global.dry_run {
        Ok("Would import into")
    } else {
        import.apply()?;
        Ok("Imported into")
    }
}

fn warn_left_out(global: &Global, places: &[String], noun: &str, why: &str) {
    if places.is_empty() {
        return;
    }
    let mut warning = format!("left out {} {why}:", counted(places.len(), noun));
    for place in places.iter().take(MAX_LISTED) {
        warning += &format!("\n  {place}");
    }
    if places.len() > MAX_LISTED {
        warning += "\n  --json lists them all";
    }
    global.warn(warning);
}
